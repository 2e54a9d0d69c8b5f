#!/usr/bin/env python3
"""tidy.py BUILD [PATH]... runs clang-tidy on every C++ and CUDA file, or on those under the paths.

It reads the units that the build compiles, most of them a whole folder, since parsing the headers
again for each file would take several times as long.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

SOURCE = Path(__file__).resolve().parents[1]


def clang_arguments(command: str, file: str, build: str) -> list[str]:
    words = shlex.split(command)
    if not file.endswith(".cu"):
        return [word for word in words if word != "-Werror"]  # GCC's options may be unknown
    cache = Path(build, "CMakeCache.txt").read_text()
    toolkit = re.findall(r"^CMAKE_CUDA_COMPILER:\w+=(.*)/bin/nvcc$", cache, re.MULTILINE)[0]
    joined = shlex.split(re.sub("-isystem[ =]", "-isystem", command))
    return [
        *["clang++", "-x", "cuda", "-std=c++20", "--cuda-host-only", "-nocudalib"],
        *[f"--cuda-path={toolkit}", f"-isystem{toolkit}/include/cccl", "-Wno-unknown-cuda-version"],
        *(word for word in joined if word.startswith(("-I", "-D", "-isystem"))),
        file,
    ]


def files_in(unit: Path) -> set[Path]:
    """A unit that CMake wrote only includes other files; one that we generate may not be there."""
    text = unit.read_text() if unit.exists() else ""
    return {unit, *map(Path, re.findall(r'^#include "(/.*)"$', text, re.MULTILINE))}


def main(build: str, *paths: str) -> int:
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *paths]
    names = subprocess.check_output(listing, cwd=SOURCE, text=True).split("\0")
    left = {SOURCE / name for name in names if name.endswith((".cpp", ".cu"))}
    entries = json.loads(Path(build, "compile_commands.json").read_text())
    for entry in entries:
        entry["arguments"] = clang_arguments(entry.pop("command"), entry["file"], build)
    # A .cu file is read as CUDA where there is nvcc, and otherwise as the emulator's C++.
    entries.sort(key=lambda entry: not entry["file"].endswith(".cu"))
    units = {}
    for entry in entries:
        if held := files_in(Path(entry["file"])) & left:
            units[entry["file"]] = entry
            left -= held
    # What this build leaves out, such as the fuzzers, gets the options of its neighbours.
    others = sorted(str(path) for path in left if path.suffix == ".cpp")
    for path in sorted(path for path in left if path.suffix == ".cu"):
        print(f"not checked, since this build does not compile it: {path}")

    with TemporaryDirectory() as folder, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        Path(folder, "compile_commands.json").write_text(
            json.dumps(list(units.values()) or entries)
        )

        def passes(unit: str) -> bool:
            tidy = ["clang-tidy-22", "--quiet", "-p", folder, f"--config-file={SOURCE}/.clang-tidy"]
            headers = f"--extra-arg=-I{Path(build, 'include').resolve()}"
            done = subprocess.run([*tidy, headers, unit], capture_output=True, text=True)
            if done.returncode:
                print(done.stdout or done.stderr, flush=True)
            return done.returncode == 0

        return int(not all(list(pool.map(passes, [*units, *others]))))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:] else __doc__)
