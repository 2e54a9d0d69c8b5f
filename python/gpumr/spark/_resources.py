"""Turns what Spark gave a task into the engine's options."""

import os
import re
import resource
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyspark import TaskContext

from gpumr import _engine
from gpumr._errors import Error

MIB = 2**20
LEAST_MEMORY_BYTES = 64 * MIB
LEAST_OVERHEAD_BYTES = 384 * MIB
# Each task is a process, whose CUDA context is outside the engine's ceiling.
CUDA_CONTEXT_BYTES = 512 * MIB


def _size(text: str) -> int:
    """Spark's memory settings are in MiB unless they name a unit."""
    number, unit = re.findall(r"^(\d+)([kmgtpb]?)", text.strip().lower())[0]
    return int(number) << 10 * "bkmgtp".index(unit or "m")


@dataclass(frozen=True)
class Cluster:
    """What the driver knows of every task."""

    task_cpus: float = 1
    gpu_share: float = 1
    # What an executor's container leaves for each Python worker; None for the whole machine.
    worker_bytes: int | None = None

    @staticmethod
    def of(conf: Mapping[str, str]) -> "Cluster":
        task_cpus = float(conf.get("spark.task.cpus", 1))
        contained = conf.get("spark.master", "").startswith(("yarn", "k8s"))
        cores = conf.get("spark.executor.cores", 1 if contained else _engine.usable_cpus())
        slots = max(int(int(cores) / task_cpus), 1)
        spare = _size(conf.get("spark.executor.pyspark.memory", "0"))
        if contained and not spare:
            factor = float(conf.get("spark.executor.memoryOverheadFactor", 0.1))
            heap = _size(conf.get("spark.executor.memory", "1g"))
            spare = _size(conf.get("spark.executor.memoryOverhead", "0"))
            spare = spare or max(int(heap * factor), LEAST_OVERHEAD_BYTES)
        gpus = float(conf.get("spark.task.resource.gpu.amount", 1))
        return Cluster(task_cpus, min(gpus, 1), spare // slots if spare else None)

    def task_options(self, task: TaskContext, asked: Mapping[str, Any]) -> dict[str, Any]:
        """The user's options, and Spark's resources for those that were left out."""
        options = {"threads": task.cpus(), "memory": self._memory(), **asked}
        if folders := os.environ.get("SPARK_LOCAL_DIRS"):
            choices = folders.split(",")
            options.setdefault("temp_dir", choices[task.partitionId() % len(choices)])
        if options.get("backend") != "cpu":
            options.update(self._gpu(task, options))
        return options

    def _memory(self) -> int:
        machine_share = min(self.task_cpus / _engine.usable_cpus(), 1)
        spare = self.worker_bytes or int(_engine.free_memory_bytes() * machine_share)
        # Spark enforces spark.executor.pyspark.memory on the address space, which Arrow has used.
        limit = resource.getrlimit(resource.RLIMIT_AS)[0]
        if limit != resource.RLIM_INFINITY:
            pages = int(Path("/proc/self/statm").read_text().split()[0])
            spare = min(spare, limit - pages * resource.getpagesize())
        # The other half is for Python, Arrow and the JVM.
        return max(spare // 2, LEAST_MEMORY_BYTES)

    def _gpu(self, task: TaskContext, options: Mapping[str, Any]) -> dict[str, Any]:
        assigned = task.resources().get("gpu")
        address = assigned.addresses[0] if assigned else None
        if address is None:
            problem = "Spark assigned the task no GPU; set spark.task.resource.gpu.amount"
        elif not address.isdecimal():
            problem = f"Spark names the GPU {address!r}, which is not a CUDA device number"
        else:
            card_bytes, problem = _engine.probe_gpu(int(address))
            if not problem and self.gpu_share == 1:
                return {"device": int(address)}
            share_bytes = int(card_bytes * self.gpu_share * 0.9) - CUDA_CONTEXT_BYTES
            ceiling = options.get("gpu_memory", share_bytes)
            if not problem and (share_bytes > 0 or "gpu_memory" in options):
                return {"device": int(address), "gpu_memory": ceiling}
            problem = problem or "too many tasks share it; raise spark.task.resource.gpu.amount"
        if options.get("backend") == "gpu":
            raise Error(f'backend="gpu": {problem}')
        return {"backend": "cpu"}
