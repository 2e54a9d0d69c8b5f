"""How long a user's job takes to compile and link against the installed library."""

import math
import re
import shutil
import time

from bench.harness.bench import SOURCE, Bench
from bench.harness.process import call


def seconds_to_build(bench: Bench, name: str, *settings: str) -> float:
    project = bench.temp_dir / name
    shutil.copytree(SOURCE / "tests/install/consumer", project)
    shutil.copy(SOURCE / "examples/word_count.cpp", project / name)
    found_in = f"-DCMAKE_PREFIX_PATH={bench.temp_dir / 'installed'}"
    configure = ["cmake", "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release", found_in, f"-DJOB={name}"]
    call([*configure, *settings, "-S", project, "-B", project / "build"])
    start = time.perf_counter()
    call(["cmake", "--build", project / "build"])
    return time.perf_counter() - start


def run(bench: Bench) -> None:
    call(["cmake", "--install", bench.build, "--prefix", bench.temp_dir / "installed"])
    bench.at_most("examples/word_count.cpp with g++", seconds_to_build(bench, "job.cpp"), 15, "s")

    seconds = math.nan
    if any(bench.temp_dir.glob("installed/lib*/**/libgpumr_cuda.a")):
        cache = (bench.build / "CMakeCache.txt").read_text()
        same = re.findall(r"^CMAKE_CUDA_(?:COMPILER|ARCHITECTURES):[^;\n]*", cache, re.MULTILINE)
        seconds = seconds_to_build(bench, "job.cu", *(f"-D{line}" for line in same))
    name = "The same with nvcc, for one architecture"
    bench.at_most(name, seconds, 60, "s", why="this build has no GPU backend")
