"""Keyword arguments, spelled as the command line's options so that the engine checks them."""

import difflib
import operator
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypedDict

from gpumr import _engine
from gpumr._errors import UsageError

AnyPath = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Words = AnyPath | Iterable[str]
Size = int | str


class SharedOptions(TypedDict, total=False):
    """What every call takes. None leaves an option at its default."""

    tokenizer: Literal["whitespace", "space", "line", "unicode", "ik", "jieba"] | None
    fields: int | str | Iterable[int] | None
    delimiter: str | None
    json_field: str | None
    ignore_case: bool | None
    stopwords: Words | None
    min_length: int | None
    ngram: int | None
    dict: Words | None
    user_dict: Words | None
    quantifiers: Words | None
    no_hmm: bool | None
    skip_invalid: bool | None
    encoding: str | None

    top: int | None
    min_count: int | None
    sort: Literal["key", "count"] | None

    backend: Literal["auto", "gpu", "cpu"] | None
    threads: int | None
    memory: Size | None
    gpu_memory: Size | None
    temp_dir: AnyPath | None
    tune: str | Iterable[str] | None
    quiet: bool | None


class Options(SharedOptions, total=False):
    """What the calls that run in this process take."""

    chart: bool | None
    reducers: int | None
    partitioner: Literal["hash", "alphabet", "range"] | None
    device: int | None
    stats: AnyPath | None


class WordList(NamedTuple):
    """The bytes of a dictionary or a stop list, in place of its path."""

    name: str
    content: bytes


_KNOWN = {name.replace("-", "_"): (group, kind) for group, name, kind, _ in _engine.list_options()}
WORD_LISTS = frozenset(name for name, known in _KNOWN.items() if known == ("Keys", "FILE"))


def is_path(value: object) -> bool:
    return isinstance(value, str | bytes | os.PathLike)


def encode_path(path: AnyPath) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise UsageError(f"{path!r}: a path cannot hold a NUL")
    return encoded


def encode_paths(paths: AnyPath | Iterable[AnyPath]) -> list[bytes]:
    many = [paths] if isinstance(paths, str | bytes | os.PathLike) else paths
    if not isinstance(many, Iterable) or hasattr(many, "read"):
        raise TypeError(f"expected paths, not {type(paths).__name__}; count_texts takes texts")
    return [encode_path(path) for path in many]


def given(options: Mapping[str, object]) -> dict[str, Any]:
    """The options that are set, with words in memory turned into a WordList."""
    for name in options.keys() - _KNOWN.keys():
        if name in ("output", "overwrite"):
            raise TypeError(f"{name}: the result is returned; the gpumr command writes part files")
        close = difflib.get_close_matches(name, _KNOWN, 1)
        hint = f"; did you mean {close[0]!r}?" if close else ""
        raise TypeError(f"unexpected keyword argument {name!r}{hint}")
    return {name: _gathered(name, value) for name, value in options.items() if value is not None}


def _gathered(name: str, value: object) -> object:
    if is_path(value) or isinstance(value, WordList) or not isinstance(value, Iterable):
        return value
    items = list(value)
    if name not in WORD_LISTS:
        return items
    for word in items:
        if not isinstance(word, str):
            raise TypeError(f"{name}: expected a path or words, not {type(word).__name__} items")
        if len(_encode(word).splitlines()) > 1:
            raise UsageError(f"{name}: {word!r} is more than one line")
    return WordList(name, b"".join(_encode(word.rstrip("\r\n")) + b"\n" for word in items))


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _spell(name: str, value: Any) -> list[bytes]:
    """The option's value each time that it would stand on a command line."""
    kind = _KNOWN[name][1]
    if not kind:
        if value in (True, False):
            return [b""] if value else []
    elif kind in ("FILE", "DIR"):
        if is_path(value):
            return [encode_path(value)]
    elif isinstance(value, str):
        return [_encode(value)]
    elif isinstance(value, list) and kind in ("LIST", "SETTING"):
        items = [word for item in value for word in _spell(name, item)]
        return [b",".join(items)] if kind == "LIST" else items
    elif kind in ("N", "SIZE", "LIST") and hasattr(value, "__index__") and type(value) is not bool:
        return [b"%d" % operator.index(value)]
    raise TypeError(f"{name}: cannot be the {type(value).__name__} {value!r:.80}")


@contextmanager
def engine_settings(options: Mapping[str, Any]) -> Iterator[_engine.Settings]:
    """Settings for the result of given(). The files that they name last until the block ends."""
    settings = _engine.Settings()
    with ExitStack() as scratch:
        for name, value in options.items():
            if isinstance(value, WordList):
                folder = scratch.enter_context(tempfile.TemporaryDirectory(prefix="gpumr-"))
                Path(folder, value.name).write_bytes(value.content)
                value = Path(folder, value.name)
            for word in _spell(name, value):
                settings.set(name.replace("_", "-"), word)
        yield settings
