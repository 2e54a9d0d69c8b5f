"""The Python package's calls against the command."""

import json

from bench import peers
from bench.harness.bench import Bench

_CALLS = {
    "path": "word_count",
    "arrow": "count_texts, Arrow lines",
    "list": "count_texts, a list of str",
}


def run(bench: Bench) -> None:
    text = bench.corpora.packaged("real")
    for job, tokenizer in ("Words", "whitespace"), ("Unicode words", "unicode"):
        case = bench.case(job, text)
        ours = case.wordcount("auto", "--tokenizer", tokenizer)
        keywords = json.dumps({"tokenizer": tokenizer})
        for form, name in _CALLS.items():
            command = peers.with_package(case, "python_count", form, text, bench.stats, keywords)
            call = case.time(f"gpumr.{name}", command, own_clock=True)
            if form != "list":
                bench.at_most(
                    f"{job}: {name}, time over the command's", call.seconds / ours.seconds, 1.1
                )
    bench.note("A call's time leaves out starting Python and loading the texts.")
