"""Size the work from what this process was allotted, not from the machine."""

import gc
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_WORKER_BYTES = 1 << 30
_M_ARENA_MAX = -8  # as in glibc's malloc.h


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quotas = [math.ceil(int(quota) / int(period)) for quota, period in _limits("cpu.max")]
    return min(cores, *quotas, int(os.environ.get("SLURM_CPUS_PER_TASK") or cores))


def usable_memory() -> int | None:
    """Return the bytes that a container or Slurm allows, if either sets a limit."""
    limits = [int(limit) for (limit,) in _limits("memory.max")]
    if megabytes := int(os.environ.get("SLURM_MEM_PER_NODE") or 0):
        limits.append(megabytes << 20)
    return min(limits, default=None)


def default_workers() -> int:
    memory = usable_memory()
    return usable_cores() if memory is None else max(1, min(usable_cores(), memory // _WORKER_BYTES))


def share_one_arena() -> None:
    """Keep glibc from giving each thread a heap of its own, which it never frees; indexing starts many threads.

    It changes the whole process for good, so it is only for those that contam started. Call it early.
    """
    import ctypes

    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)


def _limits(name: str) -> list[list[str]]:
    """Read one limit of this process's control group, and of each group above it."""
    limits = []
    with suppress(OSError):
        group = Path(Path("/proc/self/cgroup").read_text().rpartition("::/")[2].strip())
        for folder in group, *group.parents:
            file = "/sys/fs/cgroup" / folder / name
            words = file.read_text().split() if file.exists() else ["max"]
            if words[0] != "max":
                limits.append(words)
    return limits


@contextmanager
def garbage_collection_paused() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
