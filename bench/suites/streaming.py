"""Hadoop Streaming: the shuffle against sort, and what gpumr adds to the scripts' own time."""

import math
import shlex
import sys

from bench.corpora import GB, KB, MB
from bench.harness.bench import SOURCE, Bench
from bench.harness.process import shell

SCRIPTS = [
    shlex.join([sys.executable, str(SOURCE / "examples/streaming" / name)])
    for name in ("map.py", "reduce.py")
]


def identity(bench: Bench) -> None:
    text = bench.corpora.generated("zipf", GB)
    case = bench.case("cat as mapper and reducer, in 1 GiB", text)
    command = [*bench.streaming(text, "cat", "cat"), "--memory", "1G"]
    ours = case.on_backend("gpumr", command, "cpu")
    case.on_backend("gpumr", command, "gpu")
    command = ["sort", f"--parallel={bench.machine.threads}", "--buffer-size=1G", text]
    sort = case.time("sort --parallel", command, rewrite=r"sed 's/$/\t/'")
    bench.at_least("With cat: speed over sort's", sort.seconds / ours.seconds, 3)


def python_scripts(bench: Bench) -> None:
    # The scripts would take minutes over a gigabyte. In ASCII, their words are the built-in's.
    text = bench.corpora.generated("zipf", 100 * MB)
    case = bench.case("Word count in Python scripts", text)
    log = bench.scratch / "script-times"
    timed = shlex.join(["time", "--append", f"--output={log}", "--format=%U %S"])
    command = bench.streaming(text, *(f"{timed} {script}" for script in SCRIPTS))
    # One run, so that the log holds the scripts' times of the run that is reported.
    ours = case.once.on_backend("gpumr", command, "cpu")
    case.wordcount("cpu", variant="built-in word count")
    scripts = 0 if ours.problem else sum(map(float, log.read_text().split()))
    share = 100 * (ours.cpu_seconds - scripts) / (scripts or math.nan)
    bench.at_most("gpumr's CPU time, of the scripts'", share, 15, "%")


def tiny_job(bench: Bench) -> None:
    text = bench.corpora.packaged("prose", KB)
    case = bench.case("Word count in Python scripts", text)
    ours = case.on_backend("gpumr", bench.streaming(text, *SCRIPTS), "auto")
    in_turn = shell(
        f'{SCRIPTS[0]} <"$1" | sort >"$2" && {SCRIPTS[1]} <"$2"', text, bench.scratch / "pairs"
    )
    alone = case.time("mapper | sort; reducer", in_turn)
    bench.at_most("1 KB: time beyond the scripts", 1000 * (ours.seconds - alone.seconds), 50, "ms")


def run(bench: Bench) -> None:
    identity(bench)
    python_scripts(bench)
    tiny_job(bench)
