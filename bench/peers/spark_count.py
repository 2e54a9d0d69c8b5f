"""spark_count.py METHOD INPUT OUTPUT STATS counts the pieces between spaces on Spark.

The job runs twice, so that Java's compilers have finished. The clock is on the second run, and
stops when the part files are written.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

import gpumr.spark
from bench.peers.spark_cluster import local_cluster


def explode(spark: SparkSession, path: str) -> DataFrame:
    words = spark.read.text(path).select(sql.explode(sql.split("value", " ")).alias("word"))
    return words.groupBy("word").count()


METHODS: dict[str, Callable[[SparkSession, str], DataFrame]] = {
    "explode": explode,
    "word_count": lambda spark, path: gpumr.spark.word_count(spark, path, tokenizer="space"),
    "count_texts": lambda spark, path: gpumr.spark.count_texts(
        spark.read.text(path), "value", tokenizer="space"
    ),
}


def main(method: str, source: str, output: str, stats: str) -> None:
    # The default of 200 shuffle partitions suits a large cluster, and slows every method here.
    settings = {"spark.sql.shuffle.partitions": 8}
    with TemporaryDirectory() as folder, local_cluster(Path(folder), settings) as spark:
        for _ in range(2):
            start = time.perf_counter()
            lines = METHODS[method](spark, source).select(sql.concat_ws("\t", "word", "count"))
            lines.write.mode("overwrite").text(output)
            seconds = time.perf_counter() - start
    Path(stats).write_text(json.dumps({"seconds": {"total": seconds}}))


if __name__ == "__main__":
    main(*sys.argv[1:])
