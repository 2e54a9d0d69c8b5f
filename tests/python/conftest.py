"""Tests the package in the build folder that GPUMR_BUILD names, made with -DGPUMR_PYTHON=ON."""

import os
import random
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from cluster_settings import cluster_settings
from results import BOOKS

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GPUMR_BUILD", SOURCE / "build")).resolve()

sys.path[:0] = [
    str(BUILD / "python"),
    str(SOURCE),
    str(SOURCE / "tests/cli"),
    str(SOURCE / "tests/install"),
]
# For child interpreters, Spark's workers among them.
os.environ["PYTHONPATH"] = str(BUILD / "python")
os.environ["PATH"] = f"{BUILD}{os.pathsep}{os.environ['PATH']}"

from support import Program, zipf_text  # noqa: E402


@pytest.fixture(scope="session")
def cli():
    return Program(BUILD / "gpumr")


@pytest.fixture(scope="session")
def text():
    return zipf_text(random.Random(7), 20_000)


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    """A folder with the files that the docs name."""
    folder = tmp_path_factory.mktemp("samples")
    (folder / "books").mkdir()
    for number, book in enumerate(BOOKS):
        (folder / f"books/{number}.txt").write_text(book)
    pq.write_table(pa.table({"id": [1, 2, 3], "text": [*BOOKS, None]}), folder / "pages.parquet")
    return folder


@pytest.fixture(scope="session")
def spark(samples):
    """One cluster for all tests, since it takes longer to start than they take to run."""
    pytest.importorskip("pyspark", reason="PySpark is not installed")
    from bench.peers.spark_cluster import java_problem, local_cluster

    if problem := java_problem():
        pytest.skip(problem)
    with local_cluster(samples, cluster_settings(samples)) as session:
        yield session


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path
