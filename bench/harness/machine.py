"""The hardware and software that the figures belong to."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from bench.harness.process import call


@dataclass(frozen=True)
class Machine:
    threads: int
    physical_cores: int
    no_gpu: str  # why GPU rows are skipped; empty if they are not
    description: dict[str, str]


def _first(pattern: str, text: str) -> str:
    found = re.search(pattern, text, re.MULTILINE)
    return found[1] if found else ""


def inspect(gpumr: Path) -> Machine:
    info = call([gpumr, "info"])
    threads = int(_first(r"^CPU: (\d+)", info))
    siblings = {
        Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list").read_text()
        for cpu in os.sched_getaffinity(0)
    }
    cores = min(threads, len(siblings))
    gpu = _first(r"^GPU 0: (.*), usable$", info)
    model = _first(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or os.uname().machine
    memory_bytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    why = _first("unusable: (.*)", info)
    return Machine(
        threads,
        cores,
        "" if gpu else "no usable GPU",
        {
            "Program": info.partition("\n")[0],
            "CPU": f"{model}, {cores} cores, {_first('^CPU: (.*)', info)}",
            "Memory": f"{memory_bytes / 2**30:.0f} GiB",
            "GPU": gpu or f"none, so GPU rows are skipped ({why})",
        },
    )
