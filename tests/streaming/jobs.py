"""Runs Streaming jobs from `in` to `out` in the working folder."""

import json
import shlex
import shutil
from pathlib import Path

from support import read_parts

COMPARATOR = (
    "-D mapreduce.job.output.key.comparator.class="
    "org.apache.hadoop.mapred.lib.KeyFieldBasedComparator"
)
PARTITIONER = "-partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner"


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def lines(items):
    return b"".join(item + b"\n" for item in items)


class Jobs:
    """`flags` are shell words, `more` are words as they are, and `text` becomes the file `in`."""

    def __init__(self, program):
        self.program = program
        self.stderr = ""

    def words(self, flags, *more, text=None):
        if text is not None:
            write("in", text)
        shutil.rmtree("out", ignore_errors=True)
        paths = [] if "-input " in flags else ["-input", "in"]
        return ["streaming", *paths, "-output", "out", *shlex.split(flags), *more]

    def run(self, flags, *more, text=None, status=0, **options):
        result = self.program.run(*self.words(flags, *more, text=text), **options)
        self.stderr = result.stderr.decode(errors="replace")
        assert result.returncode == status, self.stderr[-2000:]
        assert not list(Path().glob(".gpumr*"))

    def parts(self, flags, *more, **options):
        self.run(flags, *more, **options)
        return read_parts("out")

    def __call__(self, flags, *more, **options):
        """The only part."""
        (part,) = self.parts(flags, *more, **options)
        return part

    def stats(self, flags, *more, **options):
        self.run(flags, *more, "--stats", "stats.json", **options)
        return json.loads(Path("stats.json").read_text())

    def fails(self, flags, *more, text=b"a\n", status=1, **options):
        """The message of a job that must leave nothing behind."""
        self.run(flags, *more, text=text, status=status, **options)
        assert not Path("out").exists()
        return self.stderr[self.stderr.rindex("gpumr: ") :]
