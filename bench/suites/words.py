"""Word count against DuckDB: real and generated text, a small file, threads and a cold disk."""

from functools import partial
from pathlib import Path

from bench import peers
from bench.corpora import GB, KB, MB
from bench.harness.bench import Bench
from bench.harness.process import drop_from_cache, shell


def against_duckdb(bench: Bench) -> None:
    case = bench.case("Words", bench.corpora.packaged("real"), headline=True)
    ours = case.wordcount("cpu")
    case.wordcount("gpu")
    duckdb = peers.duckdb(case, peers.WORDS)
    bench.at_least("Real text: speed over DuckDB's", duckdb.seconds / ours.seconds, 10)
    bench.at_most("Real text: memory over DuckDB's", ours.peak_bytes / duckdb.peak_bytes, 1)

    sizes = {"zipf": 500 * MB, "hot": 200 * MB, "hot-long": 200 * MB, "distinct": 200 * MB}
    for kind, size in sizes.items():
        case = bench.case("Words", bench.corpora.generated(kind, size))
        for backend in bench.backends:
            case.wordcount(backend)
            if kind == "zipf":
                case.wordcount(backend, "--tune", "no_table", variant="no combining table")
        peers.duckdb(case, peers.WORDS)


def small_file(bench: Bench) -> None:
    novel = bench.corpora.packaged("prose", 600 * KB)
    whole = bench.case("Words", novel).wordcount("auto")
    bench.at_most("600 KB of prose, default backend", 1000 * whole.seconds, 20, "ms")

    case = bench.case("Top 10 words", novel)
    ours = case.wordcount("auto", "--top", 10)
    words = r"""tr -s ' \t' '\n' <"$1" | sed 1{/^$/d}"""
    top = "| { sort -srn || true; } | head"  # head closes the pipe early
    pipeline = peers.sort_uniq(case, words, top, "tr | sort | uniq -c | sort -rn | head")
    bench.at_least("Its top 10: speed over the pipeline's", pipeline.seconds / ours.seconds, 2)


def thread_scaling(bench: Bench) -> None:
    cores = bench.machine.physical_cores
    case = bench.case("Words, by threads", bench.corpora.generated("zipf", max(2, cores // 2) * GB))
    counts = sorted({cores, *(2**power for power in range(cores.bit_length()))})
    times = [case.wordcount("cpu", "--threads", n, variant=f"--threads {n}") for n in counts]
    share = 100 * times[0].seconds / times[-1].seconds / cores
    bench.at_least(f"Share of linear scaling on {cores} cores", share, 70, "%")


def cold_disk(bench: Bench) -> None:
    text = bench.corpora.generated("zipf", 2 * GB)
    case = bench.case("Words, read from disk", text)
    drop = partial(drop_from_cache, Path(text))
    case.time("gpumr (auto)", bench.wordcount(text, "--stats", bench.stats), before_each_run=drop)
    case.time("cat", shell('cat "$1" >/dev/null', text), rewrite=None, before_each_run=drop)


def run(bench: Bench) -> None:
    against_duckdb(bench)
    small_file(bench)
    thread_scaling(bench)
    cold_disk(bench)
