"""Real Hadoop's output for each case in tests/conformance."""

import shlex

import pytest
from support import SOURCE, read_folder

CASES = sorted((SOURCE / "tests/conformance").glob("*/*/args"))


@pytest.mark.parametrize("args", CASES, ids=lambda args: "/".join(args.parts[-3:-1]))
def test_matches_hadoop(each_backend, args, tmp_path):
    paths = {"IN": "in", "OUT": tmp_path / "out"}
    each_backend(
        *(paths.get(word, word) for word in shlex.split(args.read_text())), cwd=args.parent
    )
    assert read_folder(paths["OUT"]) == read_folder(args.parent / "expected")
