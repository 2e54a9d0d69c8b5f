"""A Spark cluster of two executor processes on 127.0.0.1, with Hive support."""

import os
import shutil
import signal
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pyspark
import pytest
from pyspark.sql import SparkSession

MARK = "GPUMR_TEST_CLUSTER"
# The jobs are tiny, so compiling them well would take longer than running them.
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xverify:none"


def java_problem():
    found = shutil.which("java") or shutil.which(f"{os.environ.get('JAVA_HOME')}/bin/java")
    return None if found else "Spark needs Java 17 or later, which is not installed"


def cluster_processes(session, main_class=""):
    """The ids of the processes that this session started, which inherit its mark."""
    mark = f"{MARK}={session.conf.get('spark.app.name')}\0".encode()
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            is_ours = mark in (process / "environ").read_bytes()
            if is_ours and main_class.encode() in (process / "cmdline").read_bytes():
                found.append(int(process.name))
    return found


def settings(folder):
    # Spark assigns this GPU whether or not the machine has one.
    discover = folder / "discover-gpu"
    discover.write_text('#!/bin/sh\necho \'{"name": "gpu", "addresses": ["0"]}\'\n')
    discover.chmod(0o755)
    return {
        "spark.worker.resource.gpu.amount": 1,
        "spark.worker.resource.gpu.discoveryScript": discover,
        "spark.executor.resource.gpu.amount": 1,
        "spark.task.resource.gpu.amount": 0.5,
        "spark.hadoop.fs.viewfs.mounttable.cluster.link./data": folder.parent.as_uri(),
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": QUICK_JVM,
        "spark.executor.extraJavaOptions": QUICK_JVM,
        "spark.local.dir": folder / "local",
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.log.level": "ERROR",
        "spark.locality.wait": 0,
        "spark.sql.shuffle.partitions": 2,
        "spark.sql.adaptive.enabled": False,
        "spark.sql.codegen.wholeStage": False,
        "spark.sql.warehouse.dir": folder / "warehouse",
        "spark.sql.legacy.createHiveTableByDefault": True,
        "spark.hadoop.hive.exec.scratchdir": folder / "hive",
        "spark.hadoop.javax.jdo.option.ConnectionURL": "jdbc:derby:memory:hive;create=true",
    }


@contextmanager
def local_cluster(folder):
    """The driver runs in `folder`, whose parent is also viewfs://cluster/data."""
    # Workers write under SPARK_HOME, which should not be the installed package.
    home = folder / "home"
    home.mkdir()
    for name in "bin", "jars", "python":
        (home / name).symlink_to(Path(pyspark.__file__).parent / name)
    name = f"gpumr-{os.getpid()}"
    environment = {
        MARK: name,
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
        "PYSPARK_PYTHON": sys.executable,
    }
    builder = SparkSession.builder.master("local-cluster[2,1,1024]").appName(name)
    for key, value in settings(folder).items():
        builder = builder.config(key, str(value))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for key, value in environment.items():
            patch.setenv(key, value)
        session = builder.enableHiveSupport().getOrCreate()
    try:
        yield session
    finally:
        processes = cluster_processes(session)
        session.stop()
        for process in processes:
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)
