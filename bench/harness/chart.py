"""Draws the headline comparisons."""

import math
from pathlib import Path

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bench.harness.report import number, size
from bench.harness.results import Results, Timing

_OURS, _THEIRS = "#1a7f37", "#9aa4af"


def _draw_bars(axes: Axes, title: str, timings: list[Timing]) -> None:
    speeds = [timing.mb_per_second for timing in timings]
    ours = [timing.program.startswith("gpumr") for timing in timings]
    best_peer = max(speed for speed, is_ours in zip(speeds, ours, strict=True) if not is_ours)
    colours = [_OURS if is_ours else _THEIRS for is_ours in ours]
    bars = axes.barh([timing.program for timing in timings], speeds, color=colours)
    labels = [
        f"{number(speed)} MB/s" + f"  ({speed / best_peer:.1f}x)" * is_ours
        for speed, is_ours in zip(speeds, ours, strict=True)
    ]
    axes.bar_label(bars, labels, padding=4)
    axes.set_title(title, loc="left", fontsize=10, fontweight="bold")
    axes.set(xlim=(0, 1.35 * max(speeds)), xticks=[], frame_on=False)
    axes.tick_params(length=0)
    axes.invert_yaxis()


def draw(all_results: list[Results], path: Path) -> None:
    panels = [
        (f"{each.job}: {size(each.timings[0].input_bytes)} of {each.corpus}", each.timings)
        for results in all_results
        for each in results.comparisons
        if each.headline and not any(math.isnan(timing.seconds) for timing in each.timings)
    ]
    if not panels:
        raise SystemExit("bench: nothing to draw; run the suites `words` and `keys` first")
    machine = all_results[0].machine
    heights = [len(timings) for _, timings in panels]
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "gpumr"}):
        inches = (7.5, 0.3 + 0.24 * sum(heights) + 0.36 * len(panels))
        figure = Figure(figsize=inches, layout="constrained")
        grid = figure.subplots(len(panels), squeeze=False, height_ratios=heights)
        for axes, (title, timings) in zip(grid[:, 0], panels, strict=True):
            _draw_bars(axes, title, timings)
        gpu = "no GPU" if machine["GPU"].startswith("none") else machine["GPU"]
        figure.supxlabel(f"{machine['CPU']}; {gpu}", fontsize=8, color="#57606a")
        figure.savefig(path, metadata={"Date": None})
