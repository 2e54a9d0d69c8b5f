"""Real text, taken from Debian packages that are downloaded but not installed."""

import gzip
import html
import re
import subprocess
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Source:
    package: str
    members: str  # a regular expression that is searched for in each file's path
    stands_for: str = ""  # in a package that only names the current version: that dependency


def _dictionary(name: str) -> Source:
    return Source(f"dict-{name}", r"\.dict\.dz$")


PROSE = (Source("anarchism", r"/markdown/sec"),)
DICTIONARIES_AND_MANUALS = (
    _dictionary("gcide"),
    Source("linux-doc", r"/Documentation/.*\.(rst|txt|yaml)(\.gz)?$", r"linux-doc-[\d.]+"),
    _dictionary("wn"),
    Source("perl-doc", r"\.pod$"),
    Source("python3-doc", r"/_sources/", r"python3\.\d+-doc"),
    *PROSE,
    *map(_dictionary, ["foldoc", "jargon"]),
    *(
        _dictionary(f"freedict-{pair}")
        for pair in ["deu-eng", "jpn-eng", "eng-hun", "eng-fin", "deu-fra", "eng-deu"]
    ),
)
SOURCE_CODE = (
    Source("golang-src", r"\.(go|s)$", r"golang-[\d.]+-src"),
    Source("libboost-dev", r"\.[hi]pp$", r"libboost[\d.]+-dev"),
)
CHINESE = (
    Source("fortunes-zh", r"/(chinese|tang300|song100)$"),
    Source("debian-reference-zh-cn", r"\.txt\.gz$"),
    Source("debian-handbook", r"/zh-CN/.*\.html$"),
    Source("libreoffice-help-zh-cn", r"\.html$"),
    Source("manpages-zh", r"/zh_CN/.*\.gz$"),
)

# Without these, DuckDB reads a line as one field and orders n-grams as it orders their bytes.
_CONTROL_BYTES = bytes(byte for byte in range(32) if byte not in b"\t\n")


def _download(source: Source, cache: Path) -> Path:
    name = source.package
    if source.stands_for:
        listing = subprocess.check_output(["apt-cache", "depends", name], text=True)
        name = re.findall(rf"Depends: ({source.stands_for})$", listing, re.MULTILINE)[0]
    if not any(cache.glob(f"{name}_*.deb")):
        cache.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", name], cwd=cache, check=True, capture_output=True)
    return max(cache.glob(f"{name}_*.deb"))


def _plain_text(name: str, data: bytes) -> bytes:
    if name.endswith((".gz", ".dz")):
        data = gzip.decompress(data)
    text = data.decode(errors="ignore")
    if name.endswith(".html"):
        text = html.unescape(re.sub(r"<[^>]*>", "", text))
    text = re.sub(r"\x1b\[[\d;]*m", "", text).replace("\ufeff", "")
    return text.encode().translate(None, _CONTROL_BYTES).rstrip(b"\n") + b"\n"


def texts(sources: tuple[Source, ...], cache: Path) -> Iterator[bytes]:
    """Yields each file as UTF-8 whose only control characters are tab and line feed."""
    for source in sources:
        unpack = ["dpkg-deb", "--fsys-tarfile", str(_download(source, cache))]
        with (
            subprocess.Popen(unpack, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child,
            tarfile.open(fileobj=child.stdout, mode="r|") as archive,
        ):
            for member in archive:
                wanted = member.isfile() and re.search(source.members, member.name)
                if wanted and (file := archive.extractfile(member)):
                    yield _plain_text(member.name, file.read())


def chinese_lines(cache: Path) -> Iterator[bytes]:
    """Yields each line of the Chinese packages that is mostly Chinese, once."""
    seen = set()
    for text in texts(CHINESE, cache):
        for line in text.decode().split("\n"):
            line = line.strip()
            if 2 * len(re.findall(r"[\u4e00-\u9fff]", line)) > len(line) and line not in seen:
                seen.add(line)
                yield f"{line}\n".encode()
