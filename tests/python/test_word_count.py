"""gpumr.word_count, and the options and results that count_texts shares."""

import errno
import gzip
import json
import pickle
import re
import typing
from pathlib import Path

import pyarrow as pa
import pytest
from results import command_words, counts, pairs, parse_tsv
from support import by_count, count_words, hadoop_partition

import gpumr

CHINESE = "中华人民共和国成立了 他来到了网易杭研大厦 三个苹果\n".encode()


@pytest.fixture
def book(here, text):
    Path("book.txt").write_bytes(text)
    return "book.txt"


def test_the_result_is_a_table_in_key_order(book, text):
    table = gpumr.word_count(book)
    table.validate(full=True)
    assert table.schema == pa.schema([("word", pa.string()), ("count", pa.int64())])
    assert pairs(table) == sorted(count_words(text).items())


def test_paths_are_files_folders_and_globs_of_any_type(here):
    Path("in/deep").mkdir(parents=True)
    Path("in/a.txt").write_bytes(b"\xef\xbb\xbfa b\r\n")
    Path("in/deep/b.gz").write_bytes(gzip.compress(b"b"))
    Path("-n\udcff").write_bytes(b"c")
    found = gpumr.word_count(iter([Path("in"), "in/*.txt", b"-n\xff"]))
    assert counts(found) == {b"a": 2, b"b": 3, b"c": 1}


@pytest.mark.parametrize(
    "options",
    [
        {"tokenizer": "unicode", "ignore_case": True, "top": 30},
        {"tokenizer": "space", "min_count": 3, "sort": "count"},
        {"tokenizer": "line", "threads": 1, "backend": "cpu"},
        {"ngram": 3, "min_length": 2, "stopwords": "stop.txt"},
        {"fields": "1", "delimiter": "/", "memory": "64M", "quiet": True},
        {"tokenizer": "ik", "user_dict": "words.txt", "quantifiers": "words.txt"},
        {"tokenizer": "jieba", "dict": "words.txt", "no_hmm": True},
    ],
    ids=str,
)
def test_both_calls_give_what_the_command_prints(options, here, cli, text):
    text = text + b"\n" + CHINESE
    Path("in.txt").write_bytes(text)
    Path("stop.txt").write_text("Tide1\n潮2\n")
    Path("words.txt").write_text("杭研大厦\n苹果\n")
    expected = parse_tsv(cli("wordcount", "in.txt", *command_words(options)))
    assert pairs(gpumr.word_count("in.txt", **options)) == expected
    assert pairs(gpumr.count_texts(text.splitlines(), **options)) == expected


def test_the_typed_options_are_the_commands(cli):
    names = re.findall("--([a-z-]+)", cli("wordcount", "--help").decode())
    listed = {name.replace("-", "_") for name in names}
    hints = typing.get_type_hints(gpumr.Options)
    assert set(hints) - {"tune"} == listed - {"output", "overwrite", "help"}
    for _, name, _, choices in gpumr._engine.list_options():
        if choices:
            assert list(hints[name].__args__[0].__args__) == choices


def test_values_may_be_python_objects(here):
    assert counts(gpumr.count_texts("a b c d", fields=[1, 3])) == {b"a c": 1}
    assert counts(gpumr.count_texts("a b c d", fields=2, memory=2**26, top=None)) == {b"b": 1}
    assert counts(gpumr.count_texts("a B", stopwords={"a", "b"}, ignore_case=False)) == {b"B": 1}
    assert counts(gpumr.count_texts("a", stopwords=[])) == {b"a": 1}
    found = gpumr.count_texts("杭研大厦", tokenizer="jieba", user_dict=(w for w in ["杭研大厦"]))
    assert counts(found) == {"杭研大厦".encode(): 1}


def test_encoding_converts_files(here):
    Path("gbk.txt").write_bytes("潮水 潮水".encode("gbk"))
    assert counts(gpumr.word_count("gbk.txt", encoding="GBK")) == {"潮水".encode(): 2}


def test_reducers_add_the_part_that_hadoop_would_write(book, text):
    table = gpumr.word_count(book, reducers=3, sort="count")
    rows = by_count(count_words(text).items())
    rows.sort(key=lambda row: hadoop_partition(row[0], 3))
    assert pairs(table) == rows
    assert table["part"].to_pylist() == [hadoop_partition(word, 3) for word, _ in rows]


def test_chart_prints_what_the_command_draws(book, cli, capsys):
    assert gpumr.word_count(book, top=3, chart=True).num_rows == 3
    assert capsys.readouterr().out.encode() == cli("wordcount", book, "--top", 3, "--chart")


def test_a_spilled_result_is_the_same_and_leaves_no_file(book, text):
    Path("spill").mkdir()
    tune = ["spill_bytes=16K", "block_bytes=4K", "range_bytes=4K"]
    table = gpumr.word_count(book, tune=tune, temp_dir="spill", stats=Path("stats.json"))
    assert pairs(table) == sorted(count_words(text).items())
    stats = json.loads(Path("stats.json").read_text())
    assert stats["spilled_bytes"] > 0
    assert stats["reduce_output_records"] == table.num_rows
    assert not list(Path("spill").iterdir())


@pytest.mark.parametrize("keys", [[b"caf\xe9", b"caf\xe8", b"ok"], [b"a\xc3", b"\xa9"]])
def test_keys_that_are_not_utf8_stay_apart_as_bytes(keys):
    with pytest.warns(gpumr.Notice, match="not UTF-8"):
        table = gpumr.count_texts(keys)
    assert table["word"].type == pa.binary()
    assert counts(table) == dict.fromkeys(keys, 1)


def test_binary_always_gives_bytes_and_no_warning():
    assert gpumr.count_texts(["a"], binary=True)["word"].to_pylist() == [b"a"]
    assert gpumr.count_texts(["\udcff"], binary=True)["word"].to_pylist() == [b"\xff"]


def test_what_was_skipped_is_a_warning_at_the_callers_line(here):
    with pytest.warns(gpumr.Notice, match="skipped 1 line") as caught:
        assert counts(gpumr.count_texts(["a b", "c"], fields=2)) == {b"b": 1}
    assert caught[0].filename == __file__
    for nothing in [], ".":
        with pytest.warns(gpumr.Notice, match="no input file"):
            assert gpumr.word_count(nothing).num_rows == 0


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"tokeniser": "ik"}, TypeError, "did you mean 'tokenizer'"),
        ({"output": "out"}, TypeError, "the gpumr command"),
        ({"top": True}, TypeError, "top"),
        ({"top": 2.5}, TypeError, "top"),
        ({"ignore_case": "no"}, TypeError, "ignore_case"),
        ({"stopwords": [1]}, TypeError, "stopwords"),
        ({"stopwords": ["a\nb"]}, ValueError, "more than one line"),
        ({"stopwords": "a\0b"}, ValueError, "NUL"),
        ({"stopwords": "missing"}, FileNotFoundError, "missing"),
        ({"top": -1}, gpumr.UsageError, "--top"),
        ({"tokenizer": "nope"}, ValueError, "whitespace"),
        ({"no_hmm": True}, gpumr.UsageError, "jieba"),
        ({"backend": "gpu", "device": 999}, gpumr.Error, "--backend gpu"),
    ],
    ids=str,
)
def test_a_bad_option_is_an_ordinary_exception(options, kind, message, book):
    with pytest.raises(kind, match=message):
        gpumr.word_count(book, **options)


def test_bad_input_is_an_ordinary_exception(here):
    with pytest.raises(FileNotFoundError, match="nowhere") as missing:
        gpumr.word_count("nowhere")
    assert missing.value.errno == errno.ENOENT
    Path("cut.gz").write_bytes(gzip.compress(b"a b c" * 100)[:-9])
    with pytest.raises(gpumr.Error, match=r"cut\.gz") as corrupt:
        gpumr.word_count("cut.gz")
    assert pickle.loads(pickle.dumps(corrupt.value)).args == corrupt.value.args
    with open("cut.gz") as file, pytest.raises(TypeError, match="count_texts"):
        gpumr.word_count(file)
