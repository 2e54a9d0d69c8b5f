"""Builds the DataFrames, on the driver."""

from __future__ import annotations

import dataclasses
import functools
import os
import warnings
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as sql
from pyspark.sql.types import BinaryType, NullType, StringType

from gpumr import _engine
from gpumr._count import refuse_encoding
from gpumr._errors import Notice, UsageError
from gpumr._options import (
    WORD_LISTS,
    AnyPath,
    SharedOptions,
    WordList,
    engine_settings,
    given,
    is_path,
)
from gpumr.spark import _input
from gpumr.spark._resources import Cluster
from gpumr.spark._task import SPARK_SCHEMA, NoticeLog, Task

if TYPE_CHECKING:
    from typing_extensions import Unpack

_AFTER_ADDING = ("top", "min_count", "sort")
_MOST_TOP = 2**31 - 1


def word_count(
    spark: SparkSession,
    paths: AnyPath | Iterable[AnyPath],
    *,
    tasks: int | None = None,
    binary: bool = False,
    **options: Unpack[SharedOptions],
) -> DataFrame:
    """Counts the keys of any files that Spark can read, as a DataFrame of `word` and `count`.

    Executors read local and mounted files themselves. `tasks` is the most tasks that count; other
    keyword arguments are those of gpumr.word_count.
    """
    asked = _checked(options, tasks)
    task = _task(spark, asked, binary)
    slots = _slots(spark, task)
    local, remote = _input.by_file_system(spark, paths)
    partials = []
    if local or not remote:
        with engine_settings(given({"encoding": asked.get("encoding")})) as settings:
            for path in local:
                settings.add_path(path)
            shares, for_hadoop, notices = settings.share_files(slots, tasks or 0)
        for notice in notices:
            warnings.warn(notice, Notice, stacklevel=2)
        remote += map(_input.literal_url, for_hadoop)
        count_shares = dataclasses.replace(task, shares=shares).count_shares
        numbers = _input.task_numbers(spark, len(shares))
        partials.append(numbers.mapInArrow(count_shares, SPARK_SCHEMA))
    if remote:
        refuse_encoding(asked.get("encoding"))
        lines = _input.in_large_tasks(_input.read_lines(spark, remote), slots, tasks)
        partials.append(lines.mapInArrow(task.count_lines, SPARK_SCHEMA))
    return _added(functools.reduce(DataFrame.union, partials), asked, binary)


def count_texts(
    frame: DataFrame,
    column: str | Column,
    *,
    tasks: int | None = None,
    binary: bool = False,
    **options: Unpack[SharedOptions],
) -> DataFrame:
    """Counts the keys of a string or binary column, as a DataFrame of `word` and `count`.

    Rows never join, and nulls are skipped. Keyword arguments are those of word_count.
    """
    refuse_encoding(options.get("encoding"))
    asked = _checked(options, tasks)
    if isinstance(column, str) and column in frame.columns:
        column = "`" + column.replace("`", "``") + "`"
    texts = frame.select(column)
    kinds = [field.dataType for field in texts.schema]
    if len(kinds) != 1 or not isinstance(kinds[0], StringType | BinaryType | NullType):
        raise TypeError(f"expected one string or binary column, not {texts.schema.simpleString()}")
    texts = texts.toDF("text")
    if kinds[0] != StringType():  # a plain string crosses as its bytes, and a cast would copy them
        texts = texts.select(sql.col("text").cast("binary"))
    task = _task(frame.sparkSession, asked, binary)
    texts = _input.in_large_tasks(texts, _slots(frame.sparkSession, task), tasks)
    return _added(texts.mapInArrow(task.count_column, SPARK_SCHEMA), asked, binary)


def _checked(options: Mapping[str, object], tasks: int | None) -> dict[str, Any]:
    """The options, with word lists read. An empty job finds mistakes before any task does."""
    if tasks is not None and tasks < 1:
        raise UsageError(f"tasks: {tasks} is not 1 or more")
    asked = given(options)
    for name in asked.keys() - SharedOptions.__annotations__.keys():
        raise TypeError(f"{name}: does not apply on Spark, which places tasks and writes results")
    for name in WORD_LISTS & asked.keys():
        if is_path(asked[name]):
            path = Path(os.fsdecode(asked[name]))
            asked[name] = WordList(path.name, path.read_bytes())
    # The driver may have neither the executors' GPUs nor their folders.
    with engine_settings(given({**asked, "temp_dir": None})) as settings:
        settings.set("backend", b"cpu")
        settings.read_texts(0)
        with closing(_engine.Job(settings)) as job:
            job.next()
    if int(asked.get("top", 0)) > _MOST_TOP:
        raise UsageError(f'top: Spark keeps at most {_MOST_TOP} rows; use sort="count"')
    return asked


def _task(spark: SparkSession, asked: Mapping[str, Any], binary: bool) -> Task:
    context = spark.sparkContext
    options = {name: value for name, value in asked.items() if name not in _AFTER_ADDING}
    cluster = Cluster.of(dict(context.getConf().getAll()))
    return Task(options, cluster, context.accumulator(list[str](), NoticeLog()), binary)


def _slots(spark: SparkSession, task: Task) -> int:
    return max(int(spark.sparkContext.defaultParallelism / task.cluster.task_cpus), 1)


def _added(partials: DataFrame, asked: Mapping[str, Any], binary: bool) -> DataFrame:
    """Adds the tasks' counts, and applies the options that need the totals."""
    word, count = sql.col("word"), sql.col("count")
    if not binary:
        partials = partials.select(word.cast("string").alias("word"), count)
    # A task's keys are distinct already, so they are shuffled before Spark groups them.
    totals = partials.repartition(word).groupBy(word).agg(sql.sum(count).alias("count"))
    wanted = count >= int(asked.get("min_count", 0))
    if "json_field" in asked:
        message = f"gpumr: no record has a string field {asked['json_field']!r}; check json_field"
        on_tally = sql.when(count > 0, False).otherwise(sql.raise_error(sql.lit(message)))
        totals = totals.where(sql.when(word.isNull(), on_tally).otherwise(wanted))
    elif "min_count" in asked:
        totals = totals.where(wanted)
    if "top" in asked:
        top = totals.orderBy(count.desc(), word).limit(int(asked["top"]))
        return top.orderBy(word) if asked.get("sort") == "key" else top
    if "sort" in asked:
        return totals.orderBy(*([count.desc()] if asked["sort"] == "count" else []), word)
    return totals
