"""The inputs. Each is made when it is first needed, and kept."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bench.corpora import debian

KB, MB, GB = 10**3, 10**6, 10**9

GENERATED = {
    "zipf": "Zipf text",
    "hot": "one short word",
    "hot-long": "one long word",
    "distinct": "all-distinct keys",
    "sorted": "sorted keys",
    "stations": "stations",
    "logs": "web logs",
    "urls": "URLs",
    "counts": "words with counts",
}
PACKAGED: dict[str, tuple[str, Callable[[Path], Iterable[bytes]]]] = {
    "real": ("real text", lambda cache: debian.texts(debian.DICTIONARIES_AND_MANUALS, cache)),
    "prose": ("prose", lambda cache: debian.texts(debian.PROSE, cache)),
    "code": ("source code", lambda cache: debian.texts(debian.SOURCE_CODE, cache)),
    "chinese": ("Chinese", debian.chinese_lines),
}
COMPRESSORS = {"gz": ["gzip", "-3"], "zst": ["zstd", "-q"], "bz2": ["bzip2"], "xz": ["xz", "-1"]}


@dataclass(frozen=True)
class Corpus:
    """A file or a folder. Using it as a path makes it."""

    label: str
    location: Path
    make: Callable[[Path], object]
    holds: "Corpus | None" = None  # the plain text, if this is another form of it

    def __fspath__(self) -> str:
        if not self.location.exists():
            unfinished = self.location.with_name(f".{self.location.name}")
            remove(unfinished)
            self.location.parent.mkdir(parents=True, exist_ok=True)
            self.make(unfinished)
            unfinished.rename(self.location)
            os.sync()  # or the write-back would disturb the timings
        return str(self.location)

    def __str__(self) -> str:
        return os.fspath(self)

    @property
    def text_bytes(self) -> int:
        return os.path.getsize(self.holds or self)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def _write(path: Path, pieces: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(pieces)


def _pieces(text: Corpus, piece_bytes: int) -> Iterator[bytes]:
    """Yields whole lines. The n-th piece ends with the line that reaches n * piece_bytes."""
    with open(text, "rb") as file:
        end = 0
        while piece := file.read(max(1, (end := end + piece_bytes) - file.tell())):
            yield piece if piece.endswith(b"\n") else piece + file.readline()


def _cut_or_repeat(text: Corpus, size: int) -> Iterator[bytes]:
    while size > 0:
        for piece in _pieces(text, min(size, MB)):
            yield piece
            if (size := size - len(piece)) <= 0:
                return


@dataclass(frozen=True)
class Corpora:
    folder: Path
    generator: Path
    scale: float

    def scaled(self, size: int) -> int:
        """Sizes up to a megabyte stand for small jobs, and never grow."""
        scale = min(self.scale, 1) if size <= MB else self.scale
        return max(KB, round(size * scale))

    def generated(self, kind: str, size: int) -> Corpus:
        """A kind of made-up text: see generate.cpp."""
        size = self.scaled(size)

        def make(path: Path) -> None:
            with path.open("wb") as file:
                subprocess.run([self.generator, kind, str(size)], stdout=file, check=True)

        return Corpus(GENERATED[kind], self.folder / f"{kind}-{size}.txt", make)

    def packaged(self, kind: str, size: int | None = None, *, repeat: bool = False) -> Corpus:
        """Real text: all of it, or its first `size` bytes, or with `repeat` that many in any case.

        The whole of "real" is about 390 MB, "code" 200, "prose" 8 and "chinese" 5.
        """
        label, texts = PACKAGED[kind]
        packages = self.folder / "packages"
        whole = Corpus(label, self.folder / f"{kind}.txt", lambda to: _write(to, texts(packages)))
        if size is None and self.scale >= 1:
            return whole

        def make(path: Path) -> None:
            wanted = self.scaled(size or whole.text_bytes)
            _write(path, _cut_or_repeat(whole, wanted if repeat else min(wanted, whole.text_bytes)))

        name = f"{kind}-{'repeated-' * repeat}{self.scaled(size) if size else self.scale}.txt"
        return Corpus(label + ", repeated" * repeat, self.folder / name, make)

    def json_lines(self, text: Corpus) -> Corpus:
        """Records that hold about 2 KB of the text each, as the field "text"."""

        def records() -> Iterator[bytes]:
            for number, piece in enumerate(_pieces(text, 2 * KB)):
                url = f"https://example.org/{number}"
                record = {"id": number, "meta": {"url": url}, "text": piece.decode()[:-1]}
                yield f"{json.dumps(record, ensure_ascii=False)}\n".encode()

        location = text.location.with_suffix(".jsonl")
        return Corpus(f"{text.label} in JSON", location, lambda to: _write(to, records()), text)

    def shards(self, text: Corpus, suffix: str) -> Corpus:
        """A folder of compressed files, four for each core or more."""
        count = max(16, 4 * len(os.sched_getaffinity(0)))

        def make(folder: Path) -> None:
            def compress(number: int, piece: bytes) -> None:
                with (folder / f"{number:04}.txt.{suffix}").open("wb") as file:
                    subprocess.run(COMPRESSORS[suffix], input=piece, stdout=file, check=True)

            folder.mkdir()
            with ThreadPoolExecutor(count // 4) as pool:
                list(pool.map(compress, range(count), _pieces(text, text.text_bytes // count + 1)))

        location = text.location.with_suffix(f".{count}-{suffix}")
        return Corpus(f"{text.label} in .{suffix} shards", location, make, text)

    def small_files(self, text: Corpus) -> Corpus:
        """A file for each kilobyte, a thousand to a folder."""

        def make(folder: Path) -> None:
            for number, piece in enumerate(_pieces(text, KB)):
                path = folder / f"{number // 1000:03}" / f"{number:06}.txt"
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(piece)

        location = text.location.with_suffix(".files")
        return Corpus(f"{text.label} in 1 KB files", location, make, text)
