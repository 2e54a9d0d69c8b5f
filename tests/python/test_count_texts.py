"""What gpumr.count_texts reads."""

import itertools
import json
import random
import sys
import tracemalloc
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from results import counts, pairs
from support import count_words

import gpumr

TEXTS = ["skipped", "ebb tide", None, "", "潮 tide\n", "a text longer than twelve bytes\r", "ebb"]
LINES = Counter(
    line for text in TEXTS[1:] if text is not None for line in text.encode().splitlines() or [b""]
)
TYPES = [
    pa.string(),
    pa.large_string(),
    pa.string_view(),
    pa.binary(),
    pa.large_binary(),
    pa.binary_view(),
]


@pytest.mark.parametrize("kind", TYPES, ids=str)
def test_a_slice_of_each_arrow_layout(kind):
    assert counts(gpumr.count_texts(pa.array(TEXTS, kind)[1:], tokenizer="line")) == LINES


@pytest.mark.parametrize("index", [pa.int8(), pa.uint16(), pa.int32(), pa.int64()], ids=str)
def test_a_dictionary_column(index):
    indices = pa.array([0, None, *range(1, len(TEXTS))], index)
    column = pa.DictionaryArray.from_arrays(indices, pa.array(TEXTS))[1:]
    assert counts(gpumr.count_texts(column, tokenizer="line")) == LINES


class OnlyAStream:
    def __init__(self, data):
        self.__arrow_c_stream__ = data.__arrow_c_stream__


CONTAINERS = {
    "list": list,
    "iterator": iter,
    "bytes": lambda texts: [text and text.encode() for text in texts],
    "chunks": lambda texts: pa.chunked_array([texts[:2], [], texts[2:]], pa.string()),
    "table": lambda texts: pa.table({"text": texts}),
    "batch": lambda texts: pa.record_batch({"text": texts}),
    "batches": lambda texts: pa.table({"text": texts}).to_batches(2),
    "reader": lambda texts: pa.table({"text": texts}).to_reader(2),
    "dicts": lambda texts: [{"text": texts[:1]}, *({"text": text} for text in texts[1:])],
    "scalars": lambda texts: list(pa.array(texts)),
    "mixed": lambda texts: [texts[0], pa.array(texts[1:3]), pa.nulls(2), *texts[3:]],
    "foreign column": lambda texts: OnlyAStream(pa.chunked_array([texts])),
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_each_container(name):
    assert counts(gpumr.count_texts(CONTAINERS[name](TEXTS[1:]), tokenizer="line")) == LINES


def test_pandas_with_its_kinds_of_null():
    pandas = pytest.importorskip("pandas", reason="pandas is not installed")
    frame = pandas.DataFrame({"text": TEXTS, "other": object()}).iloc[[6, 5, 4, 3, 2, 1]]
    series = frame["text"]
    strings = series.astype("string")
    for texts in frame, [frame], series.astype(object), strings, list(series), list(strings):
        assert counts(gpumr.count_texts(texts, "text", tokenizer="line")) == LINES


@pytest.mark.parametrize("mode", ["r", "rb"])
def test_an_open_file_counts_as_its_path_does(mode, here):
    for content, lines in (b"\xef\xbb\xbfa\r\n\r\na", {b"a": 2, b"": 1}), (b"\xef\xbb\xbf", {}):
        Path("in.txt").write_bytes(content)
        with open("in.txt", mode) as file:
            assert counts(gpumr.count_texts(file, tokenizer="line")) == lines


def test_a_column_is_picked_by_name():
    table = pa.table({"id": [1], "text": ["a a"]})
    assert counts(gpumr.count_texts(table, "text")) == {b"a": 2}
    assert counts(gpumr.count_texts(table.to_pydict(), "text")) == {b"a": 2}
    for ambiguous in table, table.to_pydict():
        with pytest.raises(TypeError, match="column="):
            gpumr.count_texts(ambiguous)
    with pytest.raises(KeyError, match="2 columns"):
        gpumr.count_texts(table.rename_columns(["text", "text"]), "text")
    with pytest.raises(KeyError, match="body"):
        gpumr.count_texts(table[:0], "body")


def test_nothing_to_count_gives_an_empty_table():
    for nothing in [], [None], pa.array([], pa.string()), " ":
        assert gpumr.count_texts(nothing).to_pydict() == {"word": [], "count": []}
    assert pairs(gpumr.count_texts("", tokenizer="space")) == [(b"", 1)]


@pytest.mark.parametrize("texts", [[1], [["a"]], pa.array([1]), 7, None, Path("book.txt")], ids=str)
def test_other_things_are_refused(texts):
    with pytest.raises(TypeError):
        gpumr.count_texts(texts)


def test_encoding_is_refused_rather_than_ignored():
    with pytest.raises(gpumr.UsageError, match="encoding"):
        gpumr.count_texts([b"\xb3\xb1"], encoding="GBK")


@pytest.mark.parametrize("seed", range(12))
def test_texts_of_any_length_are_cut_into_blocks_and_never_join(seed):
    rng = random.Random(seed)
    pieces = [b"a", b"bc", b"\xe6\xbd\xae", b"x" * 700, b" ", b" ", b" ", b"\t"]
    pieces += [b"\n", b"\r", b"\r\n"] * (seed % 2)
    sizes = rng.choices([0, 1, 5, 400], k=60)
    texts = [b"".join(rng.choices(pieces, k=size)) for size in sizes]
    lines = [line for text in texts for line in text.splitlines() or [b""]]
    n = 1 + seed % 3
    ngrams = Counter(
        b" ".join(words[at : at + n])
        for words in map(bytes.split, lines)
        for at in range(len(words) - n + 1)
    )
    column = pa.array(texts, rng.choice(TYPES))
    tune = f"block_bytes={rng.choice([256, 1000, 5000])}"
    assert counts(gpumr.count_texts(column, ngram=n, tune=tune)) == ngrams
    assert counts(gpumr.count_texts(texts, tokenizer="line", tune=tune)) == Counter(lines)


@pytest.mark.parametrize("tokenizer", ["space", "unicode", "ik", "jieba"])
def test_long_texts_count_as_the_lines_of_a_file_do(tokenizer, here):
    rng = random.Random(tokenizer)
    pieces = ["中华", "人民", "共和国", "三个", "。", "can't", "3.14", "é", " ", "x" * 300]
    texts = ["".join(rng.choices(pieces, k=rng.choice([0, 2, 900]))) for _ in range(30)]
    Path("in.txt").write_text("".join(text + "\n" for text in texts))
    options = {"tokenizer": tokenizer, "ngram": 2}
    expected = gpumr.word_count("in.txt", **options)
    assert gpumr.count_texts(texts, tune="block_bytes=512", **options) == expected


def test_json_records():
    records = [json.dumps({"text": "潮 a\nb"}), None, '{"text": "a"}']
    assert counts(gpumr.count_texts(records, json_field="text")) == count_words("潮 a b a".encode())
    with pytest.raises(gpumr.Error, match="no record has"):
        gpumr.count_texts(records, json_field="body")


def test_a_failure_ends_an_endless_input():
    with pytest.raises(gpumr.Error, match="byte 3 is not UTF-8"):
        gpumr.count_texts(
            itertools.chain([b"ok", b"\xff"], itertools.repeat("a")), tokenizer="unicode"
        )
    with pytest.raises(gpumr.Error, match="longer than the limit"):
        gpumr.count_texts(["x" * (2**24 + 1)])


def test_an_exception_from_the_iterable_comes_through():
    def texts():
        yield from ["a b"] * 300_000
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        gpumr.count_texts(texts())


def test_parquet_batches_are_let_go_and_never_become_python_objects(here, text):
    copies = 200
    with pq.ParquetWriter("in.parquet", pa.schema([("text", pa.string())])) as writer:
        table = pa.table({"text": text.decode().splitlines()})
        for _ in range(copies):
            writer.write_table(table)
    held = []

    def batches():
        for batch in pq.ParquetFile("in.parquet", pre_buffer=False).iter_batches(5000):
            held.append(pa.total_allocated_bytes())
            yield batch

    tracemalloc.start()
    result = gpumr.count_texts(batches())
    python_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert counts(result) == {word: count * copies for word, count in count_words(text).items()}
    assert python_bytes < len(text) * copies / 50
    assert max(held) < len(text) * copies / 3


def test_the_result_is_the_engines_memory_and_the_input_is_left_alone(text):
    word = "潮" * 100
    size, references = sys.getsizeof(word), sys.getrefcount(word)
    before = pa.total_allocated_bytes()
    words = gpumr.count_texts([text, word])["word"]
    assert pa.total_allocated_bytes() <= before
    assert (sys.getsizeof(word), sys.getrefcount(word)) == (size, references)
    gpumr.count_texts(text.upper())  # would reuse the memory, had it been freed
    assert {each.encode() for each in words.to_pylist()} == {*count_words(text), word.encode()}
