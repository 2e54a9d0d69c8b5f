"""What a suite measured, as it is saved. A figure that was not measured is NaN, or null in JSON."""

import json
import math
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class Timing:
    """One program on one input: the fastest of its runs."""

    program: str
    input_bytes: float = math.nan
    seconds: float = math.nan
    cpu_seconds: float = math.nan
    peak_bytes: float = math.nan
    runs: int = 0
    stats: dict[str, Any] = field(default_factory=dict)  # what it wrote for --stats
    checksum: str = ""  # of its output; empty if that is not to be compared
    output_bytes: float = math.nan
    problem: str = ""  # why there is no figure, or why the figure is void
    failed: bool = False  # the problem is a fault

    @property
    def mb_per_second(self) -> float:
        return self.input_bytes / self.seconds / 1e6


@dataclass
class Comparison:
    job: str
    corpus: str
    headline: bool = False  # shown in the chart
    timings: list[Timing] = field(default_factory=list)


@dataclass
class Target:
    name: str
    value: float
    bound: float
    at_least: bool
    unit: str
    why_unmeasured: str  # if the value is NaN

    @property
    def verdict(self) -> str:
        if math.isnan(self.value):
            return f"not measured: {self.why_unmeasured}"
        met = self.value >= self.bound if self.at_least else self.value <= self.bound
        return "met" if met else "MISSED"


@dataclass
class Results:
    suite: str
    machine: dict[str, str]
    as_grid: bool = False  # a row for each job and program, a column for each size
    comparisons: list[Comparison] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def failed(self) -> bool:
        return any(timing.failed for each in self.comparisons for timing in each.timings)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        with_nulls = json.loads(json.dumps(asdict(self)), parse_constant=lambda _: None)
        (folder / f"{self.suite}.json").write_text(json.dumps(with_nulls, indent=1) + "\n")

    @staticmethod
    def load(path: Path) -> "Results":
        def with_nans(fields: dict[str, Any]) -> dict[str, Any]:
            return {name: math.nan if value is None else value for name, value in fields.items()}

        saved = json.loads(path.read_text(), object_hook=with_nans)
        saved["targets"] = [Target(**target) for target in saved["targets"]]
        saved["comparisons"] = [
            Comparison(**each | {"timings": [Timing(**timing) for timing in each["timings"]]})
            for each in saved["comparisons"]
        ]
        return Results(**saved)
