"""How work and resources are shared among Spark's tasks. No cluster is started."""

import gzip
import os
import random
from collections import Counter
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pyarrow as pa
import pytest
from results import counts
from support import count_words

import gpumr
from gpumr import _arrow, _engine

MIB, GIB = 2**20, 2**30


def share(path, slots=1, tasks=0):
    settings = _engine.Settings()
    settings.add_path(os.fsencode(path))
    return settings.share_files(slots, tasks)[0]


def count_ranges(ranges):
    settings = _engine.Settings()
    for each in ranges:
        settings.add_range(*each)
    schema = _arrow.result_schema(binary=True)
    with closing(_engine.Job(settings)) as job:
        batches = [_arrow.record_batch(batch, schema) for batch in iter(job.next, None)]
    return counts(pa.Table.from_batches(batches, schema))


@pytest.mark.parametrize("seed", range(8))
def test_the_shares_hold_each_word_once(seed, here, text):
    rng = random.Random(seed)
    expected = Counter()
    for number in range(rng.randint(1, 6)):
        part = text[: rng.choice([0, 3, 5000, 40_000])]
        expected += count_words(part)
        Path(str(number)).write_bytes(rng.choice([bytes, gzip.compress])(part))
    tasks = rng.randint(1, 30)
    shares = share(".", tasks=tasks)
    assert 1 <= len(shares) <= tasks and all(shares)
    assert sum(map(Counter, map(count_ranges, shares)), Counter()) == expected


@pytest.mark.parametrize(("size", "tasks"), [(MIB, 1), (40 * MIB, 3), (GIB, 4), (17 * GIB, 8)])
def test_tasks_fill_the_slots_evenly_and_are_neither_tiny_nor_huge(size, tasks, here):
    with open("sparse", "wb") as file:
        file.truncate(size)
    sizes = [end - begin for [(_, begin, end)] in share("sparse", slots=4)]
    assert sizes == pytest.approx([size / tasks] * tasks, rel=0.01)


def test_a_pipe_cannot_be_shared(here):
    os.mkfifo("pipe")
    with pytest.raises(gpumr.UsageError, match="pipe"):
        share("pipe")


@pytest.mark.parametrize(
    ("head", "cause"),
    [("a".encode("utf-16"), "UTF-16"), (gzip.compress(b"a"), "gzip"), (b"PAR1\x15\0", "Parquet")],
)
def test_lines_that_are_not_text_are_refused(head, cause):
    _engine.check_lines(b"words", b"decoded.gz")
    with pytest.raises(gpumr.Error, match=f"name: holds .*{cause}"):
        _engine.check_lines(head, b"name")


@pytest.fixture
def options_for(monkeypatch):
    """A task's options, on a machine of 16 cores, 64 GiB of free memory and cards of 80 GiB."""
    pytest.importorskip("pyspark", reason="PySpark is not installed")
    from gpumr.spark._resources import Cluster

    monkeypatch.setattr(_engine, "usable_cpus", lambda: 16)
    monkeypatch.setattr(_engine, "free_memory_bytes", lambda: 64 * GIB)
    monkeypatch.setattr(_engine, "probe_gpu", lambda device: (80 * GIB, ""))
    monkeypatch.setenv("SPARK_LOCAL_DIRS", "/a,/b")

    def options(conf, gpu=None, **asked):
        resources = {"gpu": SimpleNamespace(addresses=[gpu])} if gpu else {}
        task = SimpleNamespace(cpus=lambda: 2, partitionId=lambda: 3, resources=lambda: resources)
        conf = {f"spark.{key}": value for key, value in {"task.cpus": "2", **conf}.items()}
        return Cluster.of(conf).task_options(task, asked)

    return options


def test_a_task_without_a_gpu_keeps_to_its_cores(options_for):
    assert options_for({}) == {"threads": 2, "memory": 4 * GIB, "temp_dir": "/b", "backend": "cpu"}
    asked = {"threads": 5, "memory": "1G", "temp_dir": "/c", "backend": "cpu"}
    assert options_for({}, gpu="1", **asked) == asked
    for gpu in None, "MIG-1":
        with pytest.raises(gpumr.Error, match="Spark"):
            options_for({}, gpu, backend="gpu")


def test_tasks_that_share_a_card_divide_its_memory(options_for):
    whole = options_for({"task.resource.gpu.amount": "1"}, gpu="3")
    assert whole["device"] == 3 and not whole.keys() & {"backend", "gpu_memory"}
    assert options_for({"task.resource.gpu.amount": "0.25"}, "3")["gpu_memory"] == 17.5 * GIB
    assert options_for({"task.resource.gpu.amount": "0.001"}, "3")["backend"] == "cpu"
    assert options_for({"task.resource.gpu.amount": "0.5"}, "3", gpu_memory=9)["gpu_memory"] == 9


@pytest.mark.parametrize(
    ("conf", "memory"),
    [
        ({"executor.pyspark.memory": "8G"}, 2 * GIB),
        ({"master": "yarn", "executor.memory": "20gb"}, 512 * MIB),
        ({"master": "yarn"}, 96 * MIB),
        ({"master": "k8s://cluster", "executor.memoryOverhead": "4096"}, GIB),
        ({"master": "yarn", "executor.memoryOverhead": "100m"}, 64 * MIB),
    ],
)
def test_memory_stays_inside_the_executors_container(conf, memory, options_for):
    assert options_for({"executor.cores": "4", **conf})["memory"] == memory
