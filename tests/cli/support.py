"""Runs programs, and states what they should print without using them."""

import re
import subprocess
from collections import Counter
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
# Makes some kilobytes of text spill many runs, which then merge in levels.
SPILLING = ["--tune=block_bytes=700", "--tune=spill_bytes=1000", "--tune=range_bytes=400"]


class Program:
    def __init__(self, path, options=()):
        self.path = path
        self.options = list(options)

    def command(self, *words):
        return [str(word) for word in (self.path, *words, *self.options)]

    def run(self, *words, stdin=b"", timeout=120, **more):
        """The finished process, whatever its status."""
        return subprocess.run(
            self.command(*words),
            input=stdin,
            capture_output=True,
            timeout=timeout,
            check=False,
            **more,
        )

    def __call__(self, *words, **more):
        """The standard output of a run that must succeed."""
        result = self.run(*words, **more)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def fails(self, *words, status=1, **more):
        """The one-line message of a run that must fail."""
        result = self.run(*words, **more)
        message = result.stderr.decode()
        assert result.returncode == status, message
        assert re.fullmatch("gpumr: .*\n", message)
        return message


def count_words(text):
    return Counter(re.findall(rb"[^ \t\n\r\f]+", text))


def tsv(counts):
    """The lines for a mapping, in key order, or for pairs, in their order."""
    pairs = sorted(counts.items()) if isinstance(counts, dict) else counts
    return b"".join(b"%s\t%d\n" % pair for pair in pairs)


def by_count(pairs):
    return sorted(pairs, key=lambda pair: (-pair[1], pair[0]))


def hadoop_partition(key, parts):
    code = 1
    for byte in key:
        code = (31 * code + (byte - 256 if byte > 127 else byte)) & 0xFFFFFFFF
    return (code & 0x7FFFFFFF) % parts


def read_folder(folder):
    return {path.name: path.read_bytes() for path in sorted(Path(folder).iterdir())}


def read_parts(folder):
    files = read_folder(folder)
    assert files.pop("_SUCCESS") == b""
    return list(files.values())


def zipf_text(rng, words):
    """Seeded text with frequent and rare words, short and long, some of them not ASCII."""
    stems = [
        b"",
        b"Tide",
        b"\xe6\xbd\xae",
        b"net",
        b"https://example.org/a/long/shared/prefix/",
        b"[",
    ]
    ranks = (int(rng.paretovariate(0.3)) for _ in range(words))
    return b"".join(
        b"%s%x%s" % (stems[rank % 6], rank, rng.choice((b" ", b" ", b"\n"))) for rank in ranks
    )
