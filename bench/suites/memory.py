"""Counting in a tenth of the memory that the job would like, and keeping to the ceiling."""

import math

from bench import peers
from bench.corpora import MB
from bench.harness.bench import Bench
from bench.harness.process import shell

LEAST_MIB = 128  # the ceiling is kept from here up
BIGRAMS = ("--ngram", 2)


def run(bench: Bench) -> None:
    text = bench.corpora.generated("zipf", 600 * MB)
    case = bench.case("2-grams", text)
    free = case.wordcount("cpu", *BIGRAMS)
    wanted_mib = 0 if math.isnan(free.peak_bytes) else free.peak_bytes / 2**20
    mib = max(LEAST_MIB, round(wanted_mib / 10))
    bounded = {"variant": f"{mib} MiB"}
    options = [*BIGRAMS, "--memory", f"{mib}M"]
    tight = case.wordcount("cpu", *options, **bounded)
    case.wordcount("gpu", *options, "--gpu-memory", f"{mib}M", **bounded)
    duckdb = peers.duckdb(case, peers.ngrams(2), mib)
    bench.at_most(
        f"In {mib} of {wanted_mib:.0f} MiB: time over the unbounded job's",
        tight.seconds / free.seconds,
        2,
    )
    bench.at_least(
        f"In {mib} MiB: speed over DuckDB's",
        duckdb.seconds / tight.seconds,
        3,
        why=duckdb.problem and "DuckDB does not finish",
    )
    if duckdb.problem:
        peers.duckdb(case, peers.ngrams(2))

    case = bench.case("2-grams", bench.corpora.generated("zipf", 60 * MB))
    tenth = case.wordcount("cpu", *options, **bounded)
    bench.at_most(f"In {mib} MiB: time for ten times the input", tight.seconds / tenth.seconds, 12)

    case = bench.case("2-grams, 1,000 reducers, 64 open files", text)
    command = bench.wordcount(text, *BIGRAMS, "--memory", f"{LEAST_MIB}M", "--reducers", 1000)
    limited = shell('ulimit -n 64 && exec "$@"', *command)
    parts = case.on_backend(f"gpumr, {LEAST_MIB} MiB", limited, "cpu", rewrite=None)
    worst = max(parts.peak_bytes / LEAST_MIB, tight.peak_bytes / mib) / 2**20
    bench.at_most("Peak resident memory over --memory", worst, 1.25)
