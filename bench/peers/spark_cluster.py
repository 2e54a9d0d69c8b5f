"""A Spark cluster of two executor processes on 127.0.0.1, for benchmarks and tests."""

import os
import shutil
import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import pyspark
from pyspark.sql import SparkSession

_MARK = "GPUMR_LOCAL_CLUSTER"


def java_problem() -> str:
    home = os.environ.get("JAVA_HOME")  # as Spark's launcher looks for it
    found = shutil.which(f"{home}/bin/java" if home else "java")
    return "" if found else "Spark needs Java 17 or later, which is not installed"


def cluster_processes(main_class: str = "") -> list[int]:
    """The ids of the processes of this process's cluster, which inherit its mark."""
    mark = f"{_MARK}={os.getpid()}\0".encode()
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            is_ours = mark in (process / "environ").read_bytes()
            if is_ours and main_class.encode() in (process / "cmdline").read_bytes():
                found.append(int(process.name))
    return found


@contextmanager
def _starting_in(folder: Path) -> Iterator[None]:
    # Workers write under SPARK_HOME, which should not be the installed package.
    home = folder / "home"
    home.mkdir()
    for name in "bin", "jars", "python":
        (home / name).symlink_to(Path(pyspark.__file__).parent / name)
    before = Path.cwd(), dict(os.environ)
    os.chdir(folder)
    os.environ |= {
        _MARK: str(os.getpid()),
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
        "PYSPARK_PYTHON": sys.executable,
    }
    try:
        yield
    finally:
        os.chdir(before[0])
        os.environ.clear()
        os.environ |= before[1]


@contextmanager
def local_cluster(folder: Path, settings: Mapping[str, object]) -> Iterator[SparkSession]:
    """The driver runs in `folder`. No process outlives the block."""
    builder = SparkSession.builder.master("local-cluster[2,1,1024]")
    for key, value in {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.local.dir": folder / "local",
        "spark.scheduler.minRegisteredResourcesRatio": 1,
        "spark.cores.max": 2,
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.log.level": "ERROR",
        **settings,
    }.items():
        builder = builder.config(key, str(value))
    try:
        with _starting_in(folder):
            session = builder.getOrCreate()
        with session:
            yield session
    finally:
        for process in cluster_processes():
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)
