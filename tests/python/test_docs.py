"""Runs the code in docs/python.md and docs/spark.md."""

import doctest
import re
import shlex
from collections import Counter

import pytest
from results import BOOKS, as_bytes, counts, pairs, parse_tsv
from support import SOURCE, by_count, count_words, read_parts

SPACED = Counter(
    w for book in BOOKS for line in book.encode().splitlines() for w in line.split(b" ")
)


@pytest.fixture(autouse=True)
def among_samples(samples, monkeypatch):
    monkeypatch.chdir(samples)


def blocks(language):
    page = (SOURCE / "docs/spark.md").read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL)


def run_sql(spark, block):
    """The last statement's result."""
    return [spark.sql(statement) for statement in block.split(";")[:-1]][-1]


def rows(frame):
    return [(as_bytes(word), count) for word, count in frame.collect()]


def test_the_python_page():
    failed, attempted = doctest.testfile(str(SOURCE / "docs/python.md"), module_relative=False)
    assert attempted > 0 and failed == 0


def test_the_streaming_job_runs_under_gpumrs_own_streaming(cli, tmp_path):
    (line,) = re.findall(r"^\$ mapred (.*)", "".join(blocks("console")), re.MULTILINE)
    paths = {"/books": "books", "/counts": tmp_path / "out"}
    cli(*(paths.get(word, word) for word in shlex.split(line)), "-numReduceTasks", 3)
    found = parse_tsv(b"".join(read_parts(tmp_path / "out")))
    assert sorted(found) == sorted(count_words("".join(BOOKS).encode()).items())


def test_the_pyspark_forms_agree(spark):
    names = {"spark": spark}
    for block in blocks("python"):
        exec(block, names)
    assert dict(rows(names["classic"])) == SPACED
    assert counts(names["counts"]) == SPACED
    assert pairs(names["top"]) == [(b"the", 3), (b"tide", 2)]
    piped = "".join(line + "\n" for line in names["piped"].collect()).encode()
    assert sorted(parse_tsv(piped)) == sorted(count_words("".join(BOOKS).encode()).items())


def test_the_hiveql_forms_agree(spark, cli):
    classic, transform, for_any_text, load = blocks("sql")
    exploded = run_sql(spark, classic)
    assert sorted(rows(exploded)) == sorted(SPACED.items())
    assert sorted(rows(run_sql(spark, transform))) == sorted(SPACED.items())

    exploded.createOrReplaceTempView("exploded")
    top = rows(spark.sql("SELECT * FROM exploded ORDER BY cnt DESC, word LIMIT 5"))
    assert top == by_count(SPACED.items())[:5]
    assert top == parse_tsv(cli("wordcount", "books", "--tokenizer", "space", "--top", 5))

    odd = "a\t5 \\N a\t5 \t tide"
    spark.sql("INSERT INTO docs VALUES (?), (NULL)", [odd])
    with_odd = SPACED + Counter(odd.encode().split(b" "))
    assert sorted(rows(run_sql(spark, for_any_text))) == sorted(with_odd.items())

    cli("wordcount", "books/", "counts/", "--tokenizer", "space", "--reducers", 2)
    assert sorted(rows(run_sql(spark, load))) == sorted(SPACED.items())
