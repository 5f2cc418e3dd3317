import os

import pytest

from contam.resources import default_workers

GB = 1 << 30
VERSION_1 = "4:memory:/slurm/job_7\n2:cpu,cpuacct:/slurm/job_7\n1:name=systemd:/\n0::/\n"


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch):
    """A machine of 16 cores, whose control groups are files below `tmp_path`."""
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    monkeypatch.setattr("contam.resources._OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr("contam.resources._GROUPS", tmp_path)
    for name in [name for name in os.environ if name.startswith("SLURM_")]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize(
    ("variables", "workers"),
    [
        ({}, 16),
        ({"CPUS_PER_TASK": 3}, 3),
        ({"MEM_PER_NODE": 1500}, 1),
        ({"MEM_PER_NODE": 0}, 16),
        ({"MEM_PER_CPU": 512, "CPUS_PER_TASK": 8}, 4),
        ({"MEM_PER_CPU": 4096, "CPUS_PER_TASK": 8}, 8),
        ({"MEM_PER_CPU": 512}, 8),
        ({"MEM_PER_CPU": 512, "CPUS_ON_NODE": 4}, 2),
    ],
)
def test_workers_are_sized_from_the_allocation(monkeypatch, variables, workers):
    for name, value in variables.items():
        monkeypatch.setenv(f"SLURM_{name}", str(value))
    assert default_workers() == workers


@pytest.mark.parametrize(
    ("own", "files", "workers"),
    [
        ("0::/a/b\n", {"a/memory.max": 3 * GB, "a/b/memory.max": "max"}, 3),
        ("0::/\n", {"cpu.max": "250000 100000", "memory.max": "max"}, 3),
        ("0::/\n", {"cpu.max": "max 100000"}, 16),
        (VERSION_1, {"memory/slurm/job_7/memory.limit_in_bytes": 5 * GB, "memory/memory.limit_in_bytes": 9 * GB}, 5),
        (VERSION_1, {"memory/memory.limit_in_bytes": 2 * GB}, 2),
        (VERSION_1, {"memory/memory.limit_in_bytes": 9223372036854771712}, 16),
        (VERSION_1, {"cpu/slurm/cpu.cfs_quota_us": 400_000, "cpu/slurm/cpu.cfs_period_us": 100_000}, 4),
        (VERSION_1, {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100_000}, 16),
    ],
)
def test_workers_are_sized_from_control_groups(tmp_path, own, files, workers):
    for name, content in (files | {"own": own.rstrip()}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    assert default_workers() == workers
