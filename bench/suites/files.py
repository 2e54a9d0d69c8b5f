"""Compressed shards against their decoders, and 100,000 small files against cat."""

from pathlib import Path

from bench.corpora import MB
from bench.harness.bench import Bench
from bench.harness.process import shell

# The fastest decoder of each format, and how much text it gets through in about a second.
DECODERS = {
    "zst": ("zstd", None),
    "gz": ("igzip", None),
    "xz": ("xz", 100 * MB),
    "bz2": ("bzip2", 50 * MB),
}


def shards(bench: Bench, suffix: str) -> None:
    decoder, size = DECODERS[suffix]
    text = bench.corpora.packaged("real", size)
    folder = bench.corpora.shards(text, suffix)
    case = bench.case("Words", folder)
    ours = case.wordcount("cpu")
    counting = case.on_backend("gpumr, on the plain text", bench.wordcount(text), "cpu")
    script = r"""printf '%s\0' "${@:3}" | xargs -0 -n 1 -P "$1" "$2" -t"""
    command = shell(script, bench.machine.threads, decoder, *sorted(Path(folder).iterdir()))
    decoding = case.time(f"{decoder} -t on all cores", command, rewrite=None)
    share = 100 * (decoding.seconds + counting.seconds) / ours.seconds
    bench.at_least(f".{suffix}: of the speed that decoding and counting allow", share, 80, "%")


def small_files(bench: Bench) -> None:
    text = bench.corpora.packaged("real", 100 * MB)
    folder = bench.corpora.small_files(text)
    case = bench.case("Words", folder)
    ours = case.wordcount("cpu")
    case.on_backend("gpumr, on one file", bench.wordcount(text), "cpu")
    command = shell('find "$1" -type f -exec cat {} + >/dev/null', folder)
    cat = case.time("find -exec cat", command, rewrite=None)
    bench.at_most("Small files: time over cat's", ours.seconds / cat.seconds, 1)


def run(bench: Bench) -> None:
    for suffix in DECODERS:
        shards(bench, suffix)
    small_files(bench)
