"""Runs a command and measures it from outside."""

import os
import resource
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[object]  # each word is passed through str()


class CommandError(Exception):
    pass


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float  # with its children
    peak_bytes: int  # of its largest process


def shell(script: str, *arguments: object) -> Command:
    """A bash script that gets the arguments as $1, $2 and so on."""
    return ["bash", "-o", "pipefail", "-c", script, "bash", *arguments]


def call(command: Command) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, stdout=subprocess.PIPE, text=True, check=True).stdout


def _children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: Command, stdout: Path, peak_file: Path, temp_dir: Path) -> Usage:
    # A child's peak starts at its parent's, so the parent is the small GNU time and not Python.
    words = ["time", "--format=%M", f"--output={peak_file}", *map(str, command)]
    environment = os.environ | {"TMPDIR": str(temp_dir), "LC_ALL": "C", "PYTHONUTF8": "1"}
    with stdout.open("wb") as file:
        cpu_before, start = _children_cpu_seconds(), time.perf_counter()
        done = subprocess.run(
            words, stdin=subprocess.DEVNULL, stdout=file, stderr=subprocess.PIPE, env=environment
        )
        seconds = time.perf_counter() - start
    if done.returncode:
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise CommandError(f"status {done.returncode}: {last_words[:200]}")
    return Usage(seconds, _children_cpu_seconds() - cpu_before, 1024 * int(peak_file.read_text()))


def checksum(output: Path, rewrite: str = "cat") -> str:
    """The CRC and size of a file, or of a folder's part files, after the filter `rewrite`."""
    files = sorted(output.glob("part-*")) if output.is_dir() else [output]
    return call(shell(f'export LC_ALL=C; cat /dev/null "$@" | {rewrite} | cksum', *files)).strip()


def load_into_cache(path: Path) -> None:
    call(shell('find "$1" -type f -exec cat {} + >/dev/null', path))


def drop_from_cache(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file)
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
