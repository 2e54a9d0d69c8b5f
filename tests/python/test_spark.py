"""gpumr.spark, on a cluster of two executors."""

import bz2
import gzip
import json
import lzma
import os
import signal
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from results import command_words, counts, pairs, parse_tsv
from support import count_words

import gpumr

pytest.importorskip("pyspark", reason="PySpark is not installed")
from pyspark.errors import PySparkException
from pyspark.sql import functions as sql
from pyspark.sql.types import StringType, StructType

from bench.peers.spark_cluster import cluster_processes


@pytest.fixture
def remote(here):
    """The working folder, on a file system that only Hadoop can open."""
    return f"viewfs://cluster/data/{here.name}"


@pytest.fixture
def frame_of(spark, here):
    """Makes a DataFrame with a partition for each list of texts."""

    def make(*partitions, name="text"):
        folder = here / f"frame{len(list(here.iterdir()))}"
        folder.mkdir()
        for number, texts in enumerate(partitions):
            pq.write_table(pa.table({name: pa.array(texts, pa.string())}), folder / str(number))
        frame = spark.read.schema(StructType().add(name, StringType())).parquet(str(folder))
        assert frame.rdd.getNumPartitions() == len(partitions)
        return frame

    return make


def test_local_files_in_ranges_equal_the_command(spark, here, cli, text):
    folder = Path("a b%20[1]{x}*:'")
    (folder / "deep").mkdir(parents=True)
    (folder / "plain").write_bytes(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
    (folder / "deep/packed.xz").write_bytes(lzma.compress(text[:9000]))
    (folder / "wide").write_text("潮1 潮2 潮1", "utf-16")
    (folder / "_hidden").write_bytes(text)
    Path("stop.gz").write_bytes(gzip.compress(b"tide1\n"))
    options = {
        "ngram": 2,
        "ignore_case": True,
        "stopwords": "stop.gz",
        "min_count": 2,
        "sort": "key",
    }
    expected = parse_tsv(cli("wordcount", folder, *command_words(options)))
    result = gpumr.spark.word_count(spark, f"file://{here / folder}", tasks=4, **options)
    os.remove("stop.gz")
    assert result.dtypes == [("word", "string"), ("count", "bigint")]
    assert pairs(result) == expected
    # Spark would broadcast, in a join, a frame that it took for small.
    assert int(str(result._jdf.queryExecution().optimizedPlan().stats().sizeInBytes())) > 2**40


def test_other_file_systems_and_codecs_go_through_spark(spark, remote, text):
    Path("far/deep").mkdir(parents=True)
    Path("far/plain").write_bytes(b"\xef\xbb\xbf" + text + b" caf\xe9\r\ncaf\xe8")
    Path("far/deep/a.gz").write_bytes(gzip.compress(b"gz"))
    Path("far/b.bz2").write_bytes(bz2.compress(b"bz2"))
    Path("far/empty").touch()
    Path("near").mkdir()
    Path("near/[c] {d}*.deflate").write_bytes(zlib.compress(b"deflate"))
    Path("near/plain").write_bytes(b"gz")
    result = gpumr.spark.word_count(spark, [f"{remote}/far", Path("near")], binary=True)
    assert counts(result) == count_words(text + b" caf\xe9 caf\xe8 gz bz2 deflate gz")


def test_a_file_that_spark_would_misread_fails_the_job(spark, remote):
    Path("a.txt").write_bytes(b"words\n" * 100)
    Path("b.xz").write_bytes(lzma.compress(b"words"))
    with pytest.raises(PySparkException, match=r"b\.xz: holds xz"):
        gpumr.spark.word_count(spark, remote).collect()


def test_top_and_min_count_apply_to_the_totals(frame_of):
    name = "it's a `text`.x; --"
    frame = frame_of(["a a a both both", None], ["b b b both both", "c"], name=name)
    assert pairs(gpumr.spark.count_texts(frame, name, top=2)) == [(b"both", 4), (b"a", 3)]
    top = gpumr.spark.count_texts(frame, name, top=2, sort="key")
    assert pairs(top) == [(b"a", 3), (b"both", 4)]
    assert pairs(gpumr.spark.count_texts(frame, name, min_count=4)) == [(b"both", 4)]


def test_dictionaries_reach_the_executors(frame_of, cli):
    lines = ["他来到了网易杭研大厦", "网易杭研大厦的三个苹果"]
    Path("words.txt").write_text("杭研大厦\n")
    Path("stop.txt").write_text("的\n了\n")
    options = {"tokenizer": "ik", "user_dict": "words.txt", "sort": "count"}
    words = [*command_words(options), "--stopwords", "stop.txt"]
    expected = parse_tsv(cli("wordcount", "-", *words, stdin="\n".join(lines).encode()))
    frame = frame_of(lines[:1], lines[1:])
    result = gpumr.spark.count_texts(frame, frame.text, stopwords=["的", "了"], **options)
    os.remove("words.txt")
    assert ("杭研大厦".encode(), 2) in expected
    assert pairs(result) == expected


def test_keys_that_are_not_utf8_keep_their_bytes_in_a_string_column(spark, caplog):
    frame = spark.range(1, numPartitions=1).select(sql.lit(b"caf\xe9 caf\xe8 caf\xe9").alias("x"))
    result = gpumr.spark.count_texts(frame, "x")
    exact = result.withColumn("word", result.word.cast("binary"))
    assert counts(exact) == {b"caf\xe9": 2, b"caf\xe8": 1}
    assert "not UTF-8" in caplog.text


def test_a_json_field_must_be_in_some_partition_but_not_in_each(frame_of, caplog):
    field = 'it\'s "x" \\ ${a}'
    frame = frame_of([json.dumps({field: "a a"})], ["{}", "{}"])
    assert pairs(gpumr.spark.count_texts(frame, "text", json_field=field)) == [(b"a", 2)]
    assert "skipped 2 records" in caplog.text
    with pytest.raises(PySparkException, match="no record has a string field"):
        gpumr.spark.count_texts(frame, "text", json_field=field + "?", min_count=2).collect()


def test_only_a_plain_scan_has_its_partitions_joined(spark, here, text):
    def tasks_for(frame, tasks=None):
        return gpumr.spark._input.in_large_tasks(frame, 2, tasks).rdd.getNumPartitions()

    Path("in.txt").write_bytes(text)
    session = spark.newSession()
    session.conf.set("spark.sql.files.maxPartitionBytes", len(text) // 9)
    lines = session.read.text(str(here))
    assert tasks_for(lines.where("value > ''").select(sql.upper("value"))) == 2
    assert tasks_for(lines, tasks=5) == 5
    assert tasks_for(lines.repartition(7)) == 7
    assert tasks_for(lines.select(sql.udf(str.upper)("value"))) >= 9


def test_no_input_gives_no_rows(spark, here, remote):
    with pytest.warns(gpumr.Notice, match="no input file"):
        gpumr.spark.word_count(spark, remote)
    with pytest.warns(gpumr.Notice, match="no input file"):
        assert gpumr.spark.word_count(spark, here).collect() == []


def test_mistakes_raise_before_any_task_runs(spark, remote):
    frame = spark.range(1).withColumn("text", sql.lit("a"))
    with pytest.raises(TypeError, match="string or binary"):
        gpumr.spark.count_texts(frame, "id")
    with pytest.raises(TypeError, match="reducers"):
        gpumr.spark.count_texts(frame, "text", reducers=2)
    with pytest.raises(gpumr.UsageError, match="--user-dict"):
        gpumr.spark.count_texts(frame, "text", user_dict=["a"])
    with pytest.raises(gpumr.UsageError, match="encoding"):
        gpumr.spark.word_count(spark, remote, encoding="GBK")
    with pytest.raises(FileNotFoundError):
        gpumr.spark.word_count(spark, "missing")


def test_a_task_sees_the_gpu_that_spark_assigned(frame_of):
    result = gpumr.spark.count_texts(frame_of(["a a"]), "text", backend="gpu")
    _, problem = gpumr._engine.probe_gpu(0)
    if not problem:
        assert counts(result) == {b"a": 2}
        return
    with pytest.raises(PySparkException) as failure:
        result.collect()
    assert problem in str(failure.value)


def test_the_counts_survive_a_killed_executor(spark, here, text):
    """One executor dies in mid-task, and takes the finished tasks of both calls with it."""
    Path("in.txt").write_bytes(text)
    waiting, killed = here / "waiting", here / "killed"

    def stall(batches):
        for batch in batches:
            yield pa.record_batch({"text": [text] * len(batch)})
            if batch["id"][0].as_py() == 3 and not killed.exists():
                # The worker's parent is PySpark's daemon, whose parent is the executor.
                status = Path(f"/proc/{os.getppid()}/stat").read_text()
                waiting.with_suffix(".new").write_text(status.split()[3])
                waiting.with_suffix(".new").rename(waiting)
                while not killed.exists():
                    time.sleep(0.05)
                os._exit(1)

    texts = spark.range(4, numPartitions=4).mapInArrow(stall, "text binary")
    by_files = gpumr.spark.word_count(spark, "in.txt", tasks=4).withColumn("call", sql.lit(1))
    by_texts = gpumr.spark.count_texts(texts, "text").withColumn("call", sql.lit(4))
    with ThreadPoolExecutor() as pool:
        result = pool.submit(by_files.union(by_texts).collect)
        try:
            while not (waiting.exists() or result.done()):
                time.sleep(0.05)
            executor = int(waiting.read_text())
            assert executor in cluster_processes("CoarseGrainedExecutorBackend")
            os.kill(executor, signal.SIGKILL)
        finally:
            killed.touch()
        found = [(word.encode(), count, copies) for word, count, copies in result.result()]
    expected = [(w, count * n, n) for w, count in count_words(text).items() for n in (1, 4)]
    assert sorted(found) == sorted(expected)
