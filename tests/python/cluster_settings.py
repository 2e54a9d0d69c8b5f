"""What the tests' Spark cluster needs beyond the benchmarks'."""

# The jobs are tiny, so compiling them well would take longer than running them.
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xverify:none"


def cluster_settings(folder):
    """With Hive support, and with the folder's parent as viewfs://cluster/data."""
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
        "spark.driver.extraJavaOptions": QUICK_JVM,
        "spark.executor.extraJavaOptions": QUICK_JVM,
        "spark.locality.wait": 0,
        "spark.sql.shuffle.partitions": 2,
        "spark.sql.adaptive.enabled": False,
        "spark.sql.codegen.wholeStage": False,
        "spark.sql.catalogImplementation": "hive",
        "spark.hadoop.hive.exec.scratchdir": folder / "hive",
        "spark.hadoop.javax.jdo.option.ConnectionURL": "jdbc:derby:memory:hive;create=true",
    }
