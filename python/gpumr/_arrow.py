"""Hands Arrow data to a job and takes its result, copying neither."""

import codecs
import io
import itertools
import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

from gpumr import _engine


def expected_bytes(texts: object) -> int | None:
    """About how much text there is, where that is known without reading it."""
    is_column = isinstance(texts, pa.Array | pa.ChunkedArray)
    column: Any = texts
    return _size(column) if is_column and not pa.types.is_dictionary(column.type) else None


def _size(data: Any) -> int:
    try:
        return int(data.nbytes)
    except pa.ArrowTypeError:  # an older pyarrow cannot measure views, which Polars exports
        return int(data.get_total_buffer_size())


def feed(job: _engine.Job, texts: Any, column: str | None) -> None:
    if isinstance(texts, str | bytes):
        job.feed_items(iter([texts]))
    elif isinstance(texts, io.IOBase):
        mark: Any = "\ufeff" if isinstance(texts, io.TextIOBase) else codecs.BOM_UTF8
        first = texts.readline().removeprefix(mark)
        _feed_items(job, itertools.chain([first] if first else [], texts), column)
    elif isinstance(texts, Mapping) or (_is_pandas(texts) and texts.ndim == 2):
        picked = texts[_column_name(list(texts), column)]  # iterating would count the names
        feed(job, picked if _is_arrow(picked) or isinstance(picked, Iterable) else [picked], None)
    elif _is_arrow(texts):
        _feed_arrow(job, texts, column)
    elif isinstance(texts, Iterable):
        _feed_items(job, texts, column)
    else:
        hint = "; word_count reads files" if isinstance(texts, os.PathLike) else ""
        raise TypeError(f"cannot count the texts of a {type(texts).__name__}{hint}")


def _is_pandas(texts: object) -> bool:
    return hasattr(type(texts), "iloc")


def _is_arrow(texts: Any) -> bool:
    if _is_pandas(texts):
        return bool(texts.dtype != object)  # Arrow would copy all those objects at once
    return hasattr(texts, "__arrow_c_stream__") or hasattr(texts, "__arrow_c_array__")


def _feed_items(job: _engine.Job, texts: Iterable[object], column: str | None) -> None:
    items = iter(texts)
    while (item := job.feed_items(items)) is not None:
        if isinstance(item, Mapping) or _is_pandas(item) or _is_arrow(item):
            feed(job, item, column)
        elif isinstance(item, pa.Scalar):
            _feed_items(job, [item.as_py()], column)
        elif item is not getattr(sys.modules.get("pandas"), "NA", None):
            raise TypeError(f"texts are str, bytes or Arrow data, not {type(item).__name__}")


def _feed_arrow(job: _engine.Job, data: Any, column: str | None) -> None:
    if isinstance(data, pa.RecordBatch):
        _feed_array(job, data.column(_column_name(data.schema.names, column)), _size(data))
    elif isinstance(data, pa.Array):
        _feed_array(job, data, _size(data))
    elif not hasattr(data, "__arrow_c_stream__"):
        _feed_arrow(job, pa.array(data), column)
    elif hasattr(type(data), "schema") or hasattr(type(data), "columns"):
        reader = data
        if not isinstance(data, pa.RecordBatchReader):
            reader = pa.RecordBatchReader.from_stream(data)
        _column_name(reader.schema.names, column)
        for batch in reader:
            _feed_arrow(job, batch, column)
    else:
        for chunk in pa.chunked_array(data).chunks:
            _feed_arrow(job, chunk, column)


def _column_name(names: list[str], column: str | None) -> str:
    if column is None and len(names) == 1:
        return names[0]
    if column is None:
        raise TypeError(f"name one of the columns with column=: {names!s:.400}")
    if names.count(column) != 1:
        raise KeyError(f"{names.count(column)} columns are called {column!r}: {names!s:.400}")
    return column


def _feed_array(job: _engine.Job, array: pa.Array, held_bytes: int) -> None:
    if array.null_count == len(array):
        return
    schema, data = array.__arrow_c_array__()
    if not job.feed_array(schema, data, held_bytes):
        raise TypeError(f"texts are strings or binary, not {array.type}")


def result_schema(*, binary: bool, parts: bool = False) -> pa.Schema:
    fields = [("word", pa.binary() if binary else pa.string()), ("count", pa.int64())]
    return pa.schema([*fields, ("part", pa.int32())] if parts else fields)


def record_batch(batch: _engine.Batch, schema: pa.Schema) -> pa.RecordBatch:
    offsets, keys, counts, parts = (pa.foreign_buffer(*at, batch) for at in batch.buffers())
    layouts = [[None, offsets, keys], [None, counts], [None, parts]]
    arrays = [
        pa.Array.from_buffers(kind, batch.rows, buffers, null_count=0)
        for kind, buffers in zip(schema.types, layouts, strict=False)
    ]
    return pa.RecordBatch.from_arrays(arrays, schema=schema)
