"""What runs in an executor's Python worker."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from pyspark import Accumulator, AccumulatorParam, TaskContext

from gpumr import _arrow, _engine
from gpumr._options import engine_settings
from gpumr.spark._resources import Cluster

log = logging.getLogger("gpumr")

Range = tuple[bytes, int, int]
SCHEMA = _arrow.result_schema(binary=True)
SPARK_SCHEMA = "word binary, count long"
HEAD_BYTES = 512


class NoticeLog(AccumulatorParam[list[str]]):
    """Logs the notices of the first tasks on the driver, as they end."""

    MOST = 20

    def zero(self, value: list[str]) -> list[str]:
        return []

    def addInPlace(self, value1: list[str], value2: list[str]) -> list[str]:
        if TaskContext.get() is not None:
            return value1 + value2
        for notice in value2[: self.MOST - len(value1)]:
            value1.append(notice)
            log.warning("gpumr: %s", notice)
            if len(value1) == self.MOST:
                log.warning("gpumr: any further notices are in the executors' logs")
        return value1


@dataclass(frozen=True)
class Task:
    """Counts one partition. Each key comes out once.

    Under json_field, a row with a null word counts the records that had the field.
    """

    options: dict[str, Any]
    cluster: Cluster
    notices: Accumulator[list[str]]
    binary: bool
    shares: Sequence[Sequence[Range]] = ()

    def count_shares(self, numbers: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in numbers:
            for number in batch.column(0).to_pylist():
                yield from self._count(self.shares[number], ())

    def count_column(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        return self._count((), (batch.column(0) for batch in batches))

    def count_lines(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """The second column names the file of each line in a file's first split."""
        return self._count((), _checked_lines(batches))

    def _count(
        self, ranges: Sequence[Range], texts: Iterable[pa.Array]
    ) -> Iterator[pa.RecordBatch]:
        task = TaskContext.get()
        assert task is not None
        with engine_settings(self.cluster.task_options(task, self.options)) as settings:
            settings.make_partial()
            for each in ranges:
                settings.add_range(*each)
            if not ranges:
                settings.read_texts(None)
            with closing(_engine.Job(settings)) as job:
                _arrow.feed(job, texts, None)
                is_utf8 = True
                for batch in iter(job.next, None):
                    is_utf8 &= batch.is_utf8
                    yield _arrow.record_batch(batch, SCHEMA)
                counters, notices = job.counters(), job.notices()
        if "json_field" in self.options and any(counters.values()):
            yield pa.record_batch([[None], [counters["records_with_field"]]], schema=SCHEMA)
        if not (is_utf8 or self.binary):
            notices.append("some keys are not UTF-8; set binary=True to collect their exact bytes")
        for notice in notices:
            log.warning("gpumr: %s", notice)
            self.notices.add([f"partition {task.partitionId()}: {notice}"])


def _checked_lines(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Array]:
    """Spark reads any file as lines. This refuses those that the gpumr command would not."""
    import pyarrow.compute  # slow to import, and other tasks do without

    last_name = None
    for batch in batches:
        lines, names = batch.columns
        runs = pyarrow.compute.run_end_encode(names)
        starts = [0, *runs.run_ends.to_pylist()]
        for name, start, end in zip(runs.values.to_pylist(), starts, starts[1:], strict=False):
            if name not in (None, last_name):
                first = lines[start:end][:8]
                head = b"\n".join(line.as_buffer()[:HEAD_BYTES].to_pybytes() for line in first)
                _engine.check_lines(head, os.fsencode(name))
            last_name = name
        yield lines
