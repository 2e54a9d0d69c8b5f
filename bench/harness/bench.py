"""What a suite is given, to time programs side by side and to state targets."""

import json
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from bench.corpora import Corpora, Corpus, remove
from bench.harness import process
from bench.harness.machine import Machine
from bench.harness.process import Command, CommandError, Usage
from bench.harness.results import Comparison, Results, Target, Timing

SOURCE = Path(__file__).resolve().parents[2]

# Without --repeats, a program runs until it has used the time that goes with its number of runs.
_ENOUGH_SECONDS = {1: 4.0, 2: 1.0, 5: 0.15, 30: 0.0}


@dataclass(frozen=True)
class Bench:
    build: Path
    machine: Machine
    corpora: Corpora
    repeats: int | None
    scratch: Path  # on a RAM disk, where there is one
    temp_dir: Path  # on the corpora's disk, and every program's TMPDIR
    results: Results

    @property
    def output(self) -> Path:
        """The file or folder that a command makes. If it makes neither, its stdout counts."""
        return self.scratch / "output"

    @property
    def stats(self) -> Path:
        """Where a command may write JSON, in the form of gpumr's --stats."""
        return self.scratch / "stats.json"

    @property
    def backends(self) -> list[str]:
        return ["cpu"] if self.machine.no_gpu else ["cpu", "gpu"]

    def case(
        self, job: str, corpus: Corpus, *, needs_gpu: bool = False, headline: bool = False
    ) -> "Case":
        """With `needs_gpu` and no GPU, nothing is made or run and every figure is NaN."""
        comparison = Comparison(job, corpus.label, headline)
        skipped = self.machine.no_gpu if needs_gpu else ""
        if not skipped:
            self.results.comparisons.append(comparison)
            process.load_into_cache(Path(corpus))
        return Case(self, corpus, comparison, skipped)

    def wordcount(self, *arguments: object) -> Command:
        return [self.build / "gpumr", "wordcount", *arguments, "-o", self.output]

    def streaming(self, text: Corpus, mapper: str, reducer: str) -> Command:
        job = ["-input", text, "-output", self.output, "-mapper", mapper, "-reducer", reducer]
        return [self.build / "gpumr", "streaming", *job]

    def at_least(
        self, name: str, value: float, bound: float, unit: str = "x", why: str = ""
    ) -> None:
        """States a target. `why` explains a value of NaN, unless a program failed or the name
        starts with "GPU" and there is none."""
        self.results.targets.append(Target(name, value, bound, True, unit, self._why(name, why)))

    def at_most(
        self, name: str, value: float, bound: float, unit: str = "x", why: str = ""
    ) -> None:
        self.results.targets.append(Target(name, value, bound, False, unit, self._why(name, why)))

    def note(self, text: str) -> None:
        self.results.notes.append(text)

    def _why(self, name: str, given: str) -> str:
        return (
            (self.machine.no_gpu if name.startswith("GPU") else "") or given or "a program failed"
        )


@dataclass(frozen=True)
class Case:
    """One job on one corpus. All of its programs must give the same output."""

    bench: Bench
    corpus: Corpus
    comparison: Comparison
    skipped: str

    @property
    def once(self) -> "Case":
        """The same case, running each program a single time."""
        return replace(self, bench=replace(self.bench, repeats=1))

    def wordcount(self, backend: str, *options: object, variant: str = "") -> Timing:
        command = self.bench.wordcount(self.corpus, *options)
        return self.on_backend(f"gpumr{variant and ', '}{variant}", command, backend)

    def example(self, name: str, backend: str) -> Timing:
        program = self.bench.build / "examples" / (f"{name}_gpu" if backend == "gpu" else name)
        command = [program, self.corpus, self.bench.output]
        return self.on_backend(f"gpumr, examples/{name}.cpp", command, backend)

    def on_backend(
        self, program: str, command: Command, backend: str, *, rewrite: str | None = "cat"
    ) -> Timing:
        """Times a program that takes gpumr's options, given last."""
        name = f"{program} ({backend})"
        if backend == "gpu" and self.bench.machine.no_gpu:
            return Timing(name, problem=self.bench.machine.no_gpu)
        options = ["--backend", backend, "--stats", self.bench.stats]
        return self.time(name, [*command, *options], rewrite=rewrite)

    def time(
        self,
        program: str,
        command: Command,
        *,
        rewrite: str | None = "cat",
        own_clock: bool = False,
        may_fail: bool = False,
        before_each_run: Callable[[], object] = lambda: None,
    ) -> Timing:
        """Times the whole process, or with `own_clock` takes seconds.total from `bench.stats`.

        `rewrite` is a shell filter, not timed, that puts the output in gpumr's form. With None,
        the output is not compared.
        """
        timing = Timing(program, problem=self.skipped)
        if self.skipped:
            return timing
        bench, stdout = self.bench, self.bench.scratch / "stdout"
        spent = 0.0
        try:
            while not self._is_enough(timing.runs, spent):
                for path in (bench.output, bench.stats, stdout):
                    remove(path)
                before_each_run()
                usage = process.measure(command, stdout, bench.scratch / "peak", bench.temp_dir)
                spent += usage.seconds
                self._keep_if_fastest(timing, usage, own_clock)
        except CommandError as error:
            timing = Timing(program, problem=str(error), failed=not may_fail)
        output = bench.output if bench.output.exists() else stdout
        return self.record(timing, None if timing.problem else output, rewrite)

    def record(self, timing: Timing, output: Path | None, rewrite: str | None = "cat") -> Timing:
        """Adds a timing, which a suite may have taken itself, and checks its output."""
        timing.input_bytes = self.corpus.text_bytes
        if output and rewrite:
            timing.checksum = process.checksum(output, rewrite)
            timing.output_bytes = int(timing.checksum.split()[1])
            first = next((each for each in self.comparison.timings if each.checksum), timing)
            if timing.checksum != first.checksum:
                for each in (first, timing):  # either may be the wrong one
                    each.problem = f"{first.program} and {timing.program} DIFFER"
                    each.seconds, each.failed = math.nan, True
        self.comparison.timings.append(timing)
        outcome = timing.problem or f"{timing.seconds:.3f} s"
        where = f"{self.comparison.job}; {self.corpus.label}; {timing.program}"
        print(f"{where}: {outcome}", file=sys.stderr)
        return timing

    def _is_enough(self, runs: int, seconds: float) -> bool:
        if self.bench.repeats:
            return runs >= self.bench.repeats
        return any(runs >= least and seconds >= time for least, time in _ENOUGH_SECONDS.items())

    def _keep_if_fastest(self, timing: Timing, usage: Usage, own_clock: bool) -> None:
        stats = json.loads(self.bench.stats.read_text()) if self.bench.stats.exists() else {}
        seconds = stats["seconds"]["total"] if own_clock else usage.seconds
        timing.runs += 1
        timing.peak_bytes = max(usage.peak_bytes, timing.peak_bytes if timing.runs > 1 else 0)
        if timing.runs == 1 or seconds < timing.seconds:
            timing.seconds, timing.cpu_seconds, timing.stats = seconds, usage.cpu_seconds, stats
