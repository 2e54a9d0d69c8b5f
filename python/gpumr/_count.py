"""The calls that count in this process."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterable
from contextlib import closing
from typing import TYPE_CHECKING, Protocol

import pyarrow as pa

from gpumr import _arrow, _engine
from gpumr._errors import Notice, UsageError
from gpumr._options import AnyPath, Options, encode_paths, engine_settings, given

if TYPE_CHECKING:
    from typing_extensions import Unpack


class ArrowArray(Protocol):
    def __arrow_c_array__(self) -> object: ...


class ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...


Texts = str | bytes | ArrowArray | ArrowStream


def word_count(
    paths: AnyPath | Iterable[AnyPath], *, binary: bool = False, **options: Unpack[Options]
) -> pa.Table:
    """Counts the keys of files, folders and globs, as `gpumr wordcount` does.

    Returns a table of `word` and `count`, in the command's order. `word` holds bytes if `binary` is
    set or some key is not UTF-8. Other keyword arguments are the command's options, with _ for -.
    """
    with engine_settings(given(options)) as settings:
        for path in encode_paths(paths):
            settings.add_path(path)
        with closing(_engine.Job(settings)) as job:
            return _result(job, binary)


def count_texts(
    texts: Texts | Iterable[Texts | None],
    column: str | None = None,
    *,
    binary: bool = False,
    **options: Unpack[Options],
) -> pa.Table:
    """Counts the keys of texts in memory or in a stream, with word_count's options and result.

    `texts` is Arrow data, or an iterable of str, bytes or Arrow data. `column` picks one column of
    a table or of batches. Texts never join, and nulls are skipped.
    """
    refuse_encoding(options.get("encoding"))
    with engine_settings(given(options)) as settings:
        settings.read_texts(_arrow.expected_bytes(texts))
        with closing(_engine.Job(settings)) as job:
            _arrow.feed(job, texts, column)
            return _result(job, binary)


def refuse_encoding(encoding: str | None) -> None:
    if encoding is not None:
        raise UsageError("encoding: applies to local files only; decode other texts first")


def _result(job: _engine.Job, binary: bool) -> pa.Table:
    batches = list(iter(job.next, None))
    notices = job.notices()
    if not binary and not all(batch.is_utf8 for batch in batches):
        binary = True
        notices.append(
            "some keys are not UTF-8, so the column `word` holds bytes; "
            "decode the input (encoding= does so for files), or set binary=True"
        )
    for notice in notices:
        warnings.warn(notice, Notice, stacklevel=3)
    if chart := job.chart():
        sys.stdout.write(chart)
    schema = _arrow.result_schema(binary=binary, parts=job.partitions() > 1)
    return pa.Table.from_batches([_arrow.record_batch(batch, schema) for batch in batches], schema)
