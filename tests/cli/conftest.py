"""Fixtures for tests that run the built programs. GPUMR_BUILD names the build folder."""

import os
import subprocess
from pathlib import Path

import pytest
from support import SOURCE, Program


@pytest.fixture(scope="session")
def build():
    return Path(os.environ.get("GPUMR_BUILD", SOURCE / "build")).resolve()


@pytest.fixture(scope="session")
def gpu_problem(build):
    """Why no real GPU can be used, or None."""
    probe = [build / "gpumr", "wordcount", os.devnull, "--backend", "gpu"]
    result = subprocess.run(probe, capture_output=True, text=True, check=False)
    return result.stderr.strip() if result.returncode else None


@pytest.fixture
def unsanitized(build):
    """For tests of what the sanitizers take over: allocation and the C library's calls."""
    if "GPUMR_SANITIZE:BOOL=OFF" not in (build / "CMakeCache.txt").read_text():
        pytest.skip("it cannot run under the sanitizers")


@pytest.fixture
def gpumr(build, tmp_path, monkeypatch):
    """The program with its default backend, run in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return Program(build / "gpumr")


@pytest.fixture(params=["cpu", "emulated-gpu", "gpu"])
def backend(request, build, gpu_problem):
    if request.param == "gpu" and gpu_problem:
        pytest.skip(gpu_problem)
    if request.param == "emulated-gpu" and not (build / "tests/gpumr-emulated").exists():
        pytest.skip("the emulator needs Thrust's headers")
    return request.param


@pytest.fixture
def each_backend(backend, build, gpumr):
    """The program on each backend in turn. The emulator maps under 1 MB a second."""
    path = build / "tests/gpumr-emulated" if backend == "emulated-gpu" else gpumr.path
    return Program(path, ["--backend", backend.removeprefix("emulated-")])
