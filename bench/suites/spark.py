"""gpumr.spark against Spark SQL's explode and group-by, on two executors of one core each."""

from bench import peers
from bench.corpora import GB
from bench.harness.bench import Bench
from bench.harness.results import Timing


def run(bench: Bench) -> None:
    text = bench.corpora.generated("zipf", 2 * GB)
    case = bench.case("Pieces between spaces", text)

    def on_spark(name: str, method: str) -> Timing:
        files = text, bench.output, bench.stats
        command = peers.with_package(case, "spark_count", method, *files)
        return case.time(name, command, rewrite="sort", own_clock=True)

    case.time("gpumr, without Spark", bench.wordcount(text, "--tokenizer", "space"), rewrite="sort")
    theirs = on_spark("Spark SQL", "explode")
    for call, factor in ("word_count", 5), ("count_texts", 3):
        ours = on_spark(f"gpumr.spark.{call}", call)
        bench.at_least(f"{call}: speed over Spark SQL's", theirs.seconds / ours.seconds, factor)
    bench.note(
        "Spark's times leave out its start and a first run of the same job. "
        "Its CPU seconds and peak memory miss some of its processes, so they do not compare."
    )
