"""Jobs that want far more than --memory stay within 1.25 times it, and lose no record."""

import json
import os
import re
import resource
import subprocess
from pathlib import Path

import pytest
from support import SPILLING

MEMORY = 128 * 2**20
# Shell commands that print distinct lines. The test itself holds none of them, since a child starts
# with its parent's peak.
NUMBERS = "seq 10000000 15999999"


def lines_of(width, lines):
    return f"for n in $(seq 1000 {999 + lines}); do printf '%0{width}d\\n' $n; done"


# The source, the job, and its result's lines and bytes.
JOBS = {
    "words": (NUMBERS, "wordcount --threads=2", 6_000_000, 11),
    "ranges by count": (NUMBERS, "wordcount --partitioner=range --sort=count", 6_000_000, 11),
    "n-grams": ("seq -s ' ' 1000000 2200015", "wordcount --ngram=16", 1_200_001, 130),
    "merge": (f"{NUMBERS} | paste - <(yes 7 | head -6000000)", "merge", 6_000_000, 11),
    "long keys": (lines_of(40_000, 4000), "wordcount", 4000, 40_003),
    "longest keys": (lines_of(MEMORY // 32, 40), "wordcount", 40, MEMORY // 32 + 3),
}


def run_bounded(gpumr, source, job):
    """The statistics and the bytes written, once the peak has been checked."""

    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))

    command, *options = job.split()
    words = [command, "-", "--threads=64", "--reducers=1000", "--memory=128M", "--backend=cpu"]
    words += [*options, "-o", "-", "--stats=stats", "--temp-dir=."]
    with subprocess.Popen(["bash", "-c", source], stdout=subprocess.PIPE) as feed:
        pipes = {"stdin": feed.stdout, "stdout": subprocess.PIPE}
        with subprocess.Popen(gpumr.command(*words), preexec_fn=limit, **pipes) as process:
            written = sum(map(len, iter(lambda: process.stdout.read(2**20), b"")))
            _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    assert usage.ru_maxrss * 1024 <= 1.25 * MEMORY
    return json.loads(Path("stats").read_text()), written


@pytest.mark.parametrize("name", JOBS)
def test_the_peak_is_bounded(gpumr, unsanitized, name):
    source, job, lines, line_bytes = JOBS[name]
    stats, written = run_bounded(gpumr, source, job)
    assert (stats["reduce_output_records"], written) == (lines, lines * line_bytes)
    assert stats["spilled_bytes"] > 0
    assert os.listdir() == ["stats"]


@pytest.mark.parametrize(
    "first", ["true", 'yes "$(seq 3000)" | head -200000000'], ids=["alone", "after repeats"]
)
def test_hot_keys_after_distinct_ones_are_still_combined(gpumr, unsanitized, first):
    source = f"{first}; seq 400000; yes 'ebb tide' | head -4000000"
    # So large a table is no limit, and the cache gets one slot, which the two words contend for.
    job = "wordcount --threads=1 --reducers=1 --tune=table_slots=100000000"
    stats, _ = run_bounded(gpumr, source, job)
    assert (stats["reduce_output_records"], stats["spilled_bytes"]) == (400_002, 0)


def test_the_windows_of_many_shards_are_bounded(gpumr, unsanitized):
    shard = "(seq 10000000 10999999; head -c 30M <(yes ' ')) | zstd -1 --long=25 > shard.zst"
    subprocess.run(["bash", "-c", shard], check=True)
    stats, written = run_bounded(gpumr, "true", "wordcount" + " shard.zst" * 8)
    assert (stats["map_output_records"], written) == (8_000_000, 11_000_000)


def test_a_window_that_cannot_fit_names_the_memory_that_it_needs(gpumr):
    subprocess.run(
        "head -c 33M /dev/zero | tr '\\0' ' ' | zstd -1 --long=25 > in", shell=True, check=True
    )
    message = gpumr.fails("wordcount", "in", "--memory=64M")
    assert "in: its zstd window needs 32" in message
    assert "use --memory 98M or more" in message
    assert gpumr("wordcount", "in", "--memory=98M") == b""


@pytest.mark.parametrize(
    ("options", "variable", "folder"),
    [(["--temp-dir=given"], "set", "given"), ([], "set", "set"), ([], "", "beside")],
)
def test_spills_go_to_the_chosen_folder_and_have_no_name(gpumr, options, variable, folder):
    for name in ("given", "set", "beside"):
        os.mkdir(name)
    command = gpumr.command("wordcount", "-", "beside/out", "--threads=1", *SPILLING, *options)
    environment = os.environ | {"TMPDIR": variable}
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment) as job:
        # More than a pipe holds, so that the job has read and spilled some when this returns.
        job.stdin.write(b"".join(b"%05000d\n" % number for number in range(9)) + b" " * 2**21)
        job.stdin.flush()
        files = [os.readlink(link) for link in Path(f"/proc/{job.pid}/fd").iterdir()]
    assert job.returncode == 0
    here = os.getcwd()
    nameless = [Path(f).parent for f in files if f.startswith(here) and f.endswith("(deleted)")]
    assert nameless == [Path(here, folder)]


def test_a_list_of_files_that_cannot_fit_names_the_memory_that_it_needs(gpumr):
    folder = Path(*["d" * 200] * 15)
    folder.mkdir(parents=True)
    for number in range(100):
        (folder / str(number)).write_bytes(b"a")
    job = ["wordcount", *["d" * 200] * 40, "-o", "-", "--memory"]
    needed = re.search(r"list of 4000 input files .* --memory (\d+M)", gpumr.fails(*job, "64M"))[1]
    assert gpumr(*job, needed) == b"a\t4000\n"
