"""N-grams, Unicode and Chinese words, JSON Lines, lines and fields, each against its peer."""

from bench import peers
from bench.corpora import GB, MB
from bench.harness.bench import Bench


def ngrams(bench: Bench) -> None:
    for length, size, factor in [(2, None, 5), (5, 150 * MB, 4)]:
        case = bench.case(f"{length}-grams", bench.corpora.packaged("real", size), headline=True)
        ours = case.wordcount("cpu", "--ngram", length)
        case.wordcount("gpu", "--ngram", length)
        duckdb = peers.duckdb(case, peers.ngrams(length))
        bench.at_least(
            f"{length}-grams: speed over DuckDB's", duckdb.seconds / ours.seconds, factor
        )


def chinese(bench: Bench) -> None:
    text = bench.corpora.packaged("chinese")
    ours = {}
    for tokenizer in ("ik", "jieba"):
        case = bench.case(f"{tokenizer}, one thread", text, headline=tokenizer == "jieba")
        ours[tokenizer] = case.wordcount("cpu", "--tokenizer", tokenizer, "--threads", 1)
    python = peers.jieba(case)
    for tokenizer, timing in ours.items():
        bench.at_least(f"{tokenizer}: speed on one core", timing.mb_per_second, 60, "MB/s")
        bench.at_least(f"{tokenizer}: over Python jieba's", python.seconds / timing.seconds, 50)


def unicode_words(bench: Bench) -> None:
    text = bench.corpora.packaged("real", 100 * MB)
    case = bench.case("unicode -i, one thread", text, headline=True)
    ours = case.wordcount("cpu", "--tokenizer", "unicode", "-i", "--threads", 1)
    icu = case.time("ICU and a hash map", [bench.build / "bench/icu_count", text], rewrite=None)
    bench.at_least("unicode -i: speed over ICU's", icu.seconds / ours.seconds, 8)
    bench.note("ICU tailors Unicode's word rules, so its counts differ a little.")


def json_lines(bench: Bench) -> None:
    text = bench.corpora.packaged("real")
    records = bench.corpora.json_lines(text)
    case = bench.case("Words, plain and in JSON Lines", text)
    plain = case.wordcount("cpu")
    command = bench.wordcount(records, "--json-field", "text")
    in_json = case.on_backend("gpumr, --json-field", command, "cpu")
    bench.at_least("--json-field: of plain speed", 100 * plain.seconds / in_json.seconds, 70, "%")


def lines_and_fields(bench: Bench) -> None:
    case = bench.case("Lines", bench.corpora.packaged("real"))
    ours, pipeline = case.wordcount("cpu", "--tokenizer", "line"), peers.sort_uniq(case)
    bench.at_least("line: speed over sort | uniq -c", pipeline.seconds / ours.seconds, 10)

    case = bench.case("Field 7", bench.corpora.generated("logs", GB // 2), headline=True)
    ours = case.wordcount("cpu", "--fields", 7)
    pipeline = peers.sort_uniq(case, """cut -d ' ' -f 7 "$1" """, name="cut | sort | uniq -c")
    bench.at_least("--fields: speed over cut | sort | uniq -c", pipeline.seconds / ours.seconds, 10)


def run(bench: Bench) -> None:
    ngrams(bench)
    chinese(bench)
    unicode_words(bench)
    json_lines(bench)
    lines_and_fields(bench)
