"""The extension module, built from python/native."""

from collections.abc import Iterator

version: str

_Buffer = tuple[int, int]  # address, bytes
_Range = tuple[bytes, int, int]  # path, begin, end

def list_options() -> list[tuple[str, str, str, list[str]]]:
    """Each option's group, name, kind of value (empty for a flag) and choices."""

def probe_gpu(device: int, /) -> tuple[int, str]:
    """The card's memory in bytes, and why it cannot be used, if so."""

def check_lines(head: bytes, name: bytes, /) -> None:
    """Raises unless the first lines that Hadoop's reader made of a file are plain text."""

def free_memory_bytes() -> int: ...
def usable_cpus() -> int: ...

class Settings:
    def set(self, name: str, value: bytes, /) -> None: ...
    def add_path(self, path: bytes, /) -> None: ...
    def add_range(self, path: bytes, begin: int, end: int, /) -> None: ...
    def read_texts(self, expected_bytes: int | None, /) -> None: ...
    def make_partial(self) -> None: ...
    def share_files(
        self, slots: int, tasks: int, /
    ) -> tuple[list[list[_Range]], list[bytes], list[str]]:
        """Each task's ranges, the files that only Hadoop decodes, and notices."""

class Batch:
    @property
    def rows(self) -> int: ...
    @property
    def is_utf8(self) -> bool: ...
    def buffers(self) -> tuple[_Buffer, _Buffer, _Buffer, _Buffer]:
        """Offsets, keys, counts and parts, which live as long as the batch."""

class Job:
    def __init__(self, settings: Settings, /) -> None: ...
    def feed_array(self, schema: object, array: object, held_bytes: int, /) -> bool:
        """Takes the capsules of an Arrow array. False if it does not hold text."""

    def feed_items(self, items: Iterator[object], /) -> object | None:
        """Feeds texts and skips nulls. Returns the first other item, or None at the end."""

    def next(self) -> Batch | None:
        """Ends the input, and takes the next rows of the result."""

    def close(self) -> None: ...
    def notices(self) -> list[str]: ...
    def counters(self) -> dict[str, int]: ...
    def chart(self) -> str: ...
    def partitions(self) -> int: ...
