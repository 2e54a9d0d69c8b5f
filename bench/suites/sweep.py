"""Every command and tokenizer on many kinds of input at three sizes, with `auto` beside them."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from bench.corpora import GB, GENERATED, MB, Corpus
from bench.harness.bench import Bench
from bench.harness.process import Command, shell


@dataclass(frozen=True)
class Job:
    name: str
    kind: str  # of corpus; or of text, in shards or in JSON Lines
    large: int  # a few seconds' work for two cores
    make_command: Callable[[Bench, Corpus], Command]


def count(kind: str, large: int, options: str = "") -> Job:
    name = f"wordcount {options}".strip()
    return Job(name, kind, large, lambda bench, text: bench.wordcount(text, *options.split()))


def from_pipe(bench: Bench, text: Corpus) -> Command:
    return shell('cat "$1" | "${@:2}"', text, *bench.wordcount("-"))


def merge(bench: Bench, counts: Corpus) -> Command:
    return [bench.build / "gpumr", "merge", counts, bench.output]


JOBS = [
    *(count(kind, 2 * GB) for kind in ("zipf", "code", "logs", "hot", "hot-long")),
    *(count(kind, GB) for kind in ("urls", "sorted", "distinct")),
    count("zipf shards", 2 * GB),
    Job("wordcount -", "zipf", 2 * GB, from_pipe),
    count("zipf", 2 * GB, "--reducers 1000"),
    count("zipf", 2 * GB, "--sort count"),
    count("zipf", 2 * GB, "--tokenizer space"),
    count("zipf json", GB // 2, "--json-field text"),
    count("logs", 2 * GB, "--fields 1,7 --top 10"),
    count("logs", GB, "--tokenizer line"),
    count("code", GB, "--tokenizer unicode -i"),
    count("zipf", GB // 2, "--ngram 3"),
    count("chinese", GB // 2, "--tokenizer ik"),
    count("chinese", GB // 2, "--tokenizer jieba"),
    Job("merge", "counts", GB // 2, merge),
    Job("streaming with cat", "urls", GB, lambda bench, text: bench.streaming(text, "cat", "cat")),
]


def corpus(bench: Bench, kind: str, size: int) -> Corpus:
    corpora = bench.corpora
    kind, _, form = kind.partition(" ")
    if kind not in GENERATED:
        return corpora.packaged(kind, size, repeat=True)
    text = corpora.generated(kind, size)
    if form == "shards":
        return corpora.shards(text, "zst")
    return corpora.json_lines(text) if form == "json" else text


def run(bench: Bench) -> None:
    bench.results.as_grid = True
    has_choice = len(bench.backends) > 1
    worst = (0.0, "")
    for job in JOBS:
        for size in (MB, 100 * MB, job.large * (4 if has_choice else 1)):
            case = bench.case(job.name, corpus(bench, job.kind, size))
            command = job.make_command(bench, case.corpus)
            if not has_choice and size > 100 * MB:  # `auto` would only repeat this long run
                case.once.on_backend("gpumr", command, "cpu", rewrite=None)
                continue
            best = min(case.on_backend("gpumr", command, name).seconds for name in bench.backends)
            ratio = case.on_backend("gpumr", command, "auto").seconds / best
            if math.isnan(ratio) or ratio > worst[0]:
                worst = (ratio, f"{job.name}, {bench.corpora.scaled(size) / MB:g} MB of {job.kind}")
    bench.at_most(f"auto: time over the better backend's, at worst ({worst[1]})", worst[0], 1.15)
