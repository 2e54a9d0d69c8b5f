"""The command line's fixtures, and a way to run a Streaming job."""

import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).resolve().parents[1]
sys.path += [str(TESTS), str(TESTS / "cli")]

from cli.conftest import backend, build, each_backend, gpu_problem, gpumr  # noqa: E402, F401
from jobs import Jobs  # noqa: E402


@pytest.fixture
def job(gpumr, monkeypatch):  # noqa: F811
    """Runs jobs in an empty folder, where their scratch files go too."""
    monkeypatch.delenv("TMPDIR", raising=False)
    return Jobs(gpumr)


@pytest.fixture
def job_on_each_backend(each_backend):  # noqa: F811
    return Jobs(each_backend)
