"""Finds a job's input on the driver, and divides it among tasks."""

import math
import os
import re
import warnings
from collections.abc import Iterable

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

from gpumr._errors import Notice
from gpumr._options import AnyPath, encode_paths

# As stored. Text that passes through the JVM is slow, so a retry can bear less of it.
MOST_TASK_BYTES = 2**30
MOST_PARTITIONS = 2**31 - 1


def by_file_system(
    spark: SparkSession, paths: AnyPath | Iterable[AnyPath]
) -> tuple[list[bytes], list[str]]:
    """The local paths, and the others. As in Spark, one with no scheme is on fs.defaultFS."""
    hadoop = spark._jsparkSession.sessionState().newHadoopConf()
    default_is_local = hadoop.get("fs.defaultFS", "file:").startswith("file:")
    local, remote = [], []
    for path in encode_paths(paths):
        if scheme := re.match(rb"file:(//(localhost)?)?(?=/)", path, re.IGNORECASE):
            local.append(path[scheme.end() :])
        elif default_is_local and not re.match(rb"[a-zA-Z][\w+.-]*:/", path):
            local.append(path)
        else:
            remote.append(os.fsdecode(path))
    return local, remote


def literal_url(path: bytes) -> str:
    """Names a local file to Hadoop, which would take some of its characters for a glob."""
    return "file:" + re.sub(r"[][\\{}*?]", r"\\\g<0>", os.fsdecode(path))


def task_numbers(spark: SparkSession, tasks: int) -> DataFrame:
    """A row for each task, in a frame of unknown size.

    A plain range would make Spark take the counts for a few bytes, and broadcast them in a join.
    """
    numbers = spark.range(0, tasks, 1, max(tasks, 1))._jdf.toDF()
    return DataFrame(spark._jsparkSession.createDataFrame(numbers.rdd(), numbers.schema()), spark)


def read_lines(spark: SparkSession, paths: list[str]) -> DataFrame:
    """Each line's bytes, and in a file's first split, the file's name."""
    lines = spark.read.text(paths, recursiveFileLookup=True)
    if len(lines._jdf.inputFiles()) == 0:
        message = "no input file was found; Spark skips names that start with _ or ."
        warnings.warn(message, Notice, stacklevel=3)
    name = sql.when(sql.col("_metadata.file_block_start") == 0, sql.col("_metadata.file_name"))
    return lines.select("value", name.alias("name"))


def in_large_tasks(frame: DataFrame, slots: int, tasks: int | None) -> DataFrame:
    """Joins the partitions of a plain scan, since each task shuffles all its distinct keys.

    Any other frame keeps its partitions, which may be what spreads costly work before the count.
    """
    if tasks is not None:
        return frame.coalesce(tasks)
    plan = frame._jdf.queryExecution().optimizedPlan()
    while plan.nodeName() in ("Project", "Filter"):
        plan = plan.child()
    if plan.nodeName() not in ("LogicalRelation", "HiveTableRelation"):
        return frame
    waves = math.ceil(int(str(plan.stats().sizeInBytes())) / (MOST_TASK_BYTES * slots))
    return frame.coalesce(min(max(waves, 1) * slots, MOST_PARTITIONS))
