"""Results as Markdown."""

import math
from collections.abc import Iterable, Sequence

from bench.harness.results import Comparison, Results, Target, Timing


def number(value: float) -> str:
    """Three significant digits, or all that stand before the point."""
    if math.isnan(value):
        return ""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def size(count: float) -> str:
    unit, name = (1e9, "GB") if count >= 1e9 else (1e6, "MB") if count >= 1e6 else (1e3, "KB")
    return f"{number(float(f'{count / unit:.2g}') if count >= 1e9 else count / unit)} {name}"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    cells = [[cell.replace("|", r"\|") for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)


def _phases(timing: Timing) -> str:
    phases = timing.stats.get("seconds", {})
    text = ", ".join(
        f"{name} {number(seconds)}"
        for name, seconds in phases.items()
        if name != "total" and seconds >= 0.02 * phases["total"]
    )
    for name, label in [("spilled_bytes", "spilled"), ("peak_gpu_memory_bytes", "on the GPU")]:
        if timing.stats.get(name):
            text += f"; {size(timing.stats[name])} {label}"
    return text


def _check(timing: Timing, comparison: Comparison) -> str:
    equals = sum(each.checksum == timing.checksum for each in comparison.timings)
    return timing.problem or ("same" if timing.checksum and equals > 1 else "not compared")


def _timings(comparisons: list[Comparison]) -> str:
    header = ["Job", "Input", "Program", "Seconds", "MB/s", "CPU s", "Peak MiB", "Output", "Phases"]
    rows = []
    for each in comparisons:
        for at, timing in enumerate(each.timings):
            titles = [each.job, f"{each.corpus}, {size(timing.input_bytes)}"]
            speed = [timing.seconds, timing.mb_per_second]
            figures = map(number, [*speed, timing.cpu_seconds, timing.peak_bytes / 2**20])
            remarks = [_check(timing, each), _phases(timing)]
            rows.append([*(["", ""] if at else titles), timing.program, *figures, *remarks])
    return _table(header, rows)


def _grid(comparisons: list[Comparison]) -> str:
    rows: dict[tuple[str, ...], list[str]] = {}
    for each in comparisons:
        for timing in each.timings:
            speed = f"{number(timing.mb_per_second)} ({size(timing.input_bytes)})"
            cells = rows.setdefault((each.job, each.corpus, timing.program), [])
            cells.append(timing.problem or speed)
    header = ["Job", "Input", "Program", "MB/s, small", "MB/s, medium", "MB/s, large"]
    return _table(
        header, [[*names, *cells, "", ""][: len(header)] for names, cells in rows.items()]
    )


def _targets(targets: list[Target]) -> str:
    def row(target: Target) -> list[str]:
        unit = target.unit if target.unit in ("x", "%") else f" {target.unit}"
        goal = f"at {'least' if target.at_least else 'most'} {number(target.bound)}{unit}"
        measured = number(target.value)
        return [target.name, goal, measured and measured + unit, target.verdict]

    return _table(["Target", "Goal", "Measured", "Verdict"], map(row, targets))


def markdown(results: Results) -> str:
    parts = [
        f"## {results.suite}",
        "; ".join(f"{name}: {value}" for name, value in results.machine.items()),
    ]
    if results.comparisons:
        parts.append((_grid if results.as_grid else _timings)(results.comparisons))
    if results.targets:
        parts.append(_targets(results.targets))
    return "\n\n".join([*parts, *results.notes]) + "\n"
