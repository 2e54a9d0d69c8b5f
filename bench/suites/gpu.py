"""The GPU backend at the sizes that it is for: against its floor, the CPU backend and DuckDB.

It needs about 130 GB of disk for its inputs, and the memory to keep 40 GB in the page cache.
"""

import math

from bench import peers
from bench.corpora import GB, Corpus
from bench.harness.bench import Bench, Case
from bench.harness.process import call, shell
from bench.harness.results import Timing


def probe(case: Case, name: str, *command: object, own_clock: bool = False) -> Timing:
    """Runs one of bench/*.cu, which print their phases."""
    program, *arguments = command
    bench = case.bench
    printing = shell('"${@:2}" >"$1"', bench.stats, bench.build / f"bench/{program}", *arguments)
    return case.time(name, printing, rewrite=None, own_clock=own_clock)


def context_seconds(case: Case) -> float:
    return probe(case, "floor: a context alone", "gpu_floor").seconds


def working_seconds(timing: Timing, context: float) -> float:
    return timing.seconds - context if timing.seconds > context else math.nan


def floor_seconds(case: Case, ours: Timing) -> float:
    """Creating and destroying a context, moving the file to the device, and writing the output."""
    if math.isnan(ours.seconds):
        return math.nan
    copy = probe(case, "floor: context, read and copy", "gpu_floor", case.corpus)
    as_many = [f"count={ours.output_bytes}", "iflag=count_bytes", "bs=1M", "status=none"]
    write = case.time("floor: writing the output", ["dd", "if=/dev/zero", *as_many], rewrite=None)
    return copy.seconds + write.seconds


def word_count(bench: Bench) -> None:
    for size in (4, 16, 40):
        text = bench.corpora.generated("zipf", size * GB)
        case = bench.case("Words", text, needs_gpu=True, headline=size == 40)
        ours, on_cpu = case.wordcount("gpu"), case.wordcount("cpu")
        duckdb = peers.duckdb(case, peers.WORDS)
        floor = floor_seconds(bench.case("Words: the floor", text, needs_gpu=True), ours)
        bench.at_most(f"GPU, {size} GB: time over the floor", ours.seconds / floor, 1.15)
        if size == 4:
            case.wordcount("gpu", "--tune", "no_table", variant="no combining table")
    bench.at_least("GPU, 40 GB: speed over DuckDB's", duckdb.seconds / ours.seconds, 40)
    bench.at_least("GPU, 40 GB: speed over the CPU backend's", on_cpu.seconds / ours.seconds, 3)

    case = bench.case("2-grams", bench.corpora.generated("zipf", 2 * GB), needs_gpu=True)
    ours, duckdb = case.wordcount("gpu", "--ngram", 2), peers.duckdb(case, peers.ngrams(2))
    bench.at_least("GPU, 2-grams of 2 GB: speed over DuckDB's", duckdb.seconds / ours.seconds, 15)


def map_stage(bench: Bench) -> None:
    for kind in ("zipf", "hot", "hot-long"):
        text = bench.corpora.generated(kind, 4 * GB)
        case = bench.case("The map stage, on the device", text, needs_gpu=True)
        ours = probe(case, "gpumr", "gpu_map", text, own_clock=True)
        probe(case, "gpumr, no combining table", "gpu_map", text, "no_table", own_clock=True)
        bench.at_least(f"GPU map stage, {text.label}", ours.mb_per_second / 1000, 150, "GB/s")


def keys(bench: Bench) -> None:
    def against_cpu(text: Corpus, options: str, factor: float) -> None:
        case = bench.case(options, text, needs_gpu=True)
        ours, on_cpu = (case.wordcount(backend, *options.split()) for backend in ("gpu", "cpu"))
        speed = on_cpu.seconds / working_seconds(ours, context_seconds(case))
        bench.at_least(f"GPU, {options}: over the CPU backend, context aside", speed, factor)

    corpora = bench.corpora
    chinese, real = (corpora.packaged(kind, 8 * GB, repeat=True) for kind in ("chinese", "real"))
    logs = corpora.generated("logs", 8 * GB)
    against_cpu(chinese, "--tokenizer ik", 10)
    against_cpu(chinese, "--tokenizer jieba", 10)
    against_cpu(corpora.generated("zipf", 8 * GB), "--ngram 2 --min-count 2", 8)
    against_cpu(corpora.generated("zipf", 2 * GB), "--ngram 5 --min-count 2", 8)
    against_cpu(real, "--tokenizer unicode -i", 4)
    against_cpu(real, "--tokenizer line", 1)
    against_cpu(logs, "--fields 7", 1)

    case = bench.case("Words, plain and in JSON Lines", real, needs_gpu=True)
    plain, context = case.wordcount("gpu"), context_seconds(case)
    command = bench.wordcount(corpora.json_lines(real), "--json-field", "text")
    in_json = case.on_backend("gpumr, --json-field", command, "gpu")
    share = 100 * working_seconds(plain, context) / working_seconds(in_json, context)
    bench.at_least("GPU, --json-field: of plain speed, context aside", share, 70, "%")


def examples(bench: Bench) -> None:
    if not bench.machine.no_gpu:
        call(["cmake", "--build", bench.build, "--target", "word_count_gpu", "stations_gpu"])
    case = bench.case("Words", bench.corpora.generated("zipf", 16 * GB), needs_gpu=True)
    share = 100 * case.wordcount("gpu").seconds / case.example("word_count", "gpu").seconds
    bench.at_least("GPU, example word count: of the built-in's speed", share, 50, "%")

    stations = bench.corpora.generated("stations", 13 * GB)
    case = bench.case("Minimum, mean, maximum", stations, needs_gpu=True)
    ours = working_seconds(case.example("stations", "gpu"), context_seconds(case))
    speed = peers.duckdb(case, peers.STATIONS).seconds / ours
    bench.at_least("GPU, stations: speed over DuckDB's, context aside", speed, 5)


def run(bench: Bench) -> None:
    word_count(bench)
    map_stage(bench)
    keys(bench)
    examples(bench)
