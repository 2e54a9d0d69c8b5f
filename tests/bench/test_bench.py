"""The benchmarks' harness, on tiny inputs. It needs the target gpumr_bench and DuckDB."""

import json
import math
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest

from bench.corpora import GENERATED, KB, MB, Corpora
from bench.harness import machine, report
from bench.harness.bench import SOURCE, Bench
from bench.harness.process import shell
from bench.harness.results import Results

BUILD = Path(os.environ.get("GPUMR_BUILD", SOURCE / "build")).resolve()


@pytest.fixture
def corpora(tmp_path):
    return Corpora(tmp_path / "it's here", BUILD / "bench/generate", 1)


@pytest.fixture
def bench(corpora, tmp_path):
    here = machine.Machine(2, 2, "no usable GPU", {})
    return Bench(BUILD, here, corpora, 1, tmp_path, tmp_path, Results("test", {}))


@pytest.fixture
def case(bench):
    return bench.case("Job", bench.corpora.generated("zipf", KB))


@pytest.mark.parametrize("kind", GENERATED)
def test_generated_text_is_whole_lines_and_the_start_of_any_longer_text(corpora, kind):
    short, long = (Path(corpora.generated(kind, size * MB)).read_bytes() for size in (2, 3))
    assert 2 * MB <= len(short) < 2 * MB + 2 * KB
    assert short.endswith(b"\n")
    assert long.startswith(short)


def test_generated_keys_repeat_as_their_kind_says(corpora):
    def words(kind, size=3 * MB):
        return Path(corpora.generated(kind, size)).read_bytes().split()

    assert max(Counter(words("distinct")).values()) == 1
    assert len(set(words("hot"))) == len(set(words("hot-long"))) == 1
    assert words("sorted") == sorted(words("sorted"))
    assert len(set(words("zipf", 4 * MB))) > 2 * len(set(words("zipf", MB)))


def test_different_outputs_void_both_timings(bench, case):
    first, second = case.time("one", ["echo", "a"]), case.time("two", ["echo", "b"])
    bench.at_least("Speed", first.seconds / second.seconds, 0)
    assert bench.results.failed
    assert bench.results.targets[0].verdict == "not measured: a program failed"
    assert "one and two DIFFER" in report.markdown(bench.results)


def test_an_earlier_programs_output_is_not_taken_for_the_next_ones(bench, case):
    case.wordcount("cpu")
    assert case.time("idle", ["true"]).failed


@pytest.mark.parametrize("may_fail", [False, True])
def test_a_failed_program_has_no_figure(bench, case, may_fail):
    timing = case.time("peer", shell("echo no room >&2; exit 3"), may_fail=may_fail)
    assert math.isnan(timing.seconds)
    assert timing.problem == "status 3: no room"
    assert bench.results.failed != may_fail


def test_the_peak_is_the_programs_own(case):
    greedy = case.time("greedy", [sys.executable, "-c", "b'x' * 100_000_000"])
    assert 100 * MB < greedy.peak_bytes < 150 * MB
    assert case.time("small", ["true"]).peak_bytes < 10 * MB


def test_verdicts_survive_saving_and_gpu_rows_make_no_corpus(bench, tmp_path):
    huge = bench.corpora.generated("zipf", MB)
    skipped = bench.case("Words", huge, needs_gpu=True).wordcount("gpu")
    bench.at_most("GPU: time", skipped.seconds, 1)
    for state in (bench.at_least, bench.at_most):
        state("Speed", 3, 2)
    bench.results.save(tmp_path)
    assert "NaN" not in (tmp_path / "test.json").read_text()
    verdicts = [target.verdict for target in Results.load(tmp_path / "test.json").targets]
    assert verdicts == [
        "not measured: no usable GPU",
        "met",
        "MISSED",
    ]
    assert not huge.location.exists()


def test_the_suites_agree_with_their_peers_and_draw_the_chart(corpora, tmp_path):
    # In place of the text from Debian's packages, which would have to be downloaded.
    made_up = Path(corpora.generated("zipf", 200 * KB)).read_bytes()
    for name in ("real", "prose", "code"):
        (corpora.folder / f"{name}.txt").write_bytes(made_up)
    (corpora.folder / "chinese.txt").write_text(
        "今天的潮水比昨天高 3 米。\n" * 100, encoding="utf-8"
    )

    suites = ["words", "keys", "jobs", "files", "memory", "streaming", "sweep", "gpu"]
    folders = ["--build", BUILD, "--corpora", corpora.folder, "--results", tmp_path]
    command = [sys.executable, "-m", "bench", *suites, *folders]
    options = {"cwd": SOURCE, "stdout": subprocess.PIPE, "text": True}
    done = subprocess.run([*command, "--scale", "0.0001", "--repeats", "1"], **options)
    assert done.returncode == 0, done.stdout
    ours, *_, duckdb = json.loads((tmp_path / "words.json").read_text())["comparisons"][0][
        "timings"
    ]
    assert duckdb["program"] == "DuckDB"
    assert ours["output_bytes"] > 0
    assert ours["checksum"] == duckdb["checksum"]

    again = subprocess.run([*command, "--report", "--chart", tmp_path / "chart.svg"], **options)
    assert again.stdout == done.stdout
    assert "DuckDB" in ElementTree.parse(tmp_path / "chart.svg").getroot().itertext()
