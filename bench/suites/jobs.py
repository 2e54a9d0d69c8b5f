"""The example C++ jobs against the built-in word count and DuckDB."""

from bench import peers
from bench.corpora import GB
from bench.harness.bench import Bench


def run(bench: Bench) -> None:
    text = bench.corpora.packaged("real")
    case = bench.case("Words", text)
    built_in = case.wordcount("cpu")
    example = case.example("word_count", "cpu")
    share = 100 * built_in.seconds / example.seconds
    bench.at_least("Example word count: of the built-in's speed", share, 50, "%")

    case = bench.case("Minimum, mean, maximum", bench.corpora.generated("stations", GB))
    ours, duckdb = case.example("stations", "cpu"), peers.duckdb(case, peers.STATIONS)
    bench.at_least("Stations: speed over DuckDB's", duckdb.seconds / ours.seconds, 2)
