"""The manual's commands run, its C++ comes from examples/, and its links lead somewhere."""

import json
import os
import random
import re
import shutil
import subprocess

import pytest
from support import SOURCE, zipf_text

PAGES = sorted([*SOURCE.glob("*.md"), *SOURCE.glob("docs/*.md")])


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, language)]


@pytest.fixture
def home(tmp_path):
    """The files that the manual's commands speak of."""
    rng = random.Random(1)
    record = json.dumps({"text": "the tide comes in", "meta": {"url": "https://example.org/"}})
    files = {
        "books/a.txt": zipf_text(rng, 500),
        "books/b.txt": zipf_text(rng, 500),
        "novel.txt": b"The tide came in. The tide went out, and the harbour slept.\n" * 3,
        "news/today.txt": "两国人民关注中美关系。\n".encode(),
        "reviews.tsv": b"1\t5\ttea\tA very good tea\n",
        "access.log": b'10.0.0.1 - - [01/Jan/2027:00:00:00 +0000] "GET /a HTTP/1.1" 200 5\n' * 3,
        "shards/0.jsonl": f"{record}\n".encode() * 6,
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    subprocess.run(["zstd", "-q", "--rm", tmp_path / "shards/0.jsonl"], check=True)
    shutil.copytree(SOURCE / "examples", tmp_path / "examples")
    return tmp_path


@pytest.mark.parametrize("page", pages_with("sh"))
def test_commands_run(page, build, home):
    env = {**os.environ, "PATH": f"{build}:{os.environ['PATH']}"}
    for command in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        if re.search(r"\bgpumr .*\bout\b", command):
            shutil.rmtree(home / "out", ignore_errors=True)
        result = subprocess.run(
            ["bash", "-c", command], cwd=home, env=env, capture_output=True, timeout=60, check=False
        )
        assert result.returncode == 0, (command, result.stderr)


@pytest.mark.parametrize("page", pages_with("cpp"))
def test_cpp_comes_from_the_examples(page):
    examples = ["".join(path.read_text().split()) for path in SOURCE.glob("examples/*.cpp")]
    for block in blocks(page, "cpp"):
        assert any("".join(block.split()) in example for example in examples), block


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)# ]+)[#)]", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
