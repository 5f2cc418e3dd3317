"""Permissions do not stop root, so these tests make a folder unusable by putting a file in its place."""

import os
import shutil
import subprocess
import sys

import pytest

from contam.text.cache_folders import cache_folders

KERNEL = """
from contam.text.jit import kernel
from steps.size import STEP

@kernel
def stepped(value):
    return value + STEP
"""
CALL = "from stepping import stepped; print(stepped(1), 'loaded' if stepped.stats.cache_hits else 'compiled')"
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"


class Installation:
    """A package with one kernel, and a home and a temporary directory of its own."""

    def __init__(self, root):
        self.package = root / "package"
        self.home = root / "home"
        self.temporary = root / "tmp"
        self.private = self.temporary / f"contam-kernels-{os.geteuid()}"
        for folder in (self.package / "steps", self.home, self.temporary):
            folder.mkdir(parents=True)
        (self.package / "stepping.py").write_text(KERNEL)
        (self.package / "steps" / "size.py").write_text("STEP = 1")

    def run(self, first="pass", **variables):
        environment = os.environ | {"HOME": str(self.home), "TMPDIR": str(self.temporary)}
        environment.pop("NUMBA_CACHE_DIR", None)
        environment.pop("XDG_CACHE_HOME", None)
        command = [sys.executable, "-Bc", f"{first}; {CALL}"]
        return subprocess.check_output(command, cwd=self.package, env=environment | variables, text=True).strip()

    def block_usual_folders(self):
        (self.package / "__pycache__").touch()
        self.home.rmdir()
        self.home.touch()

    def cached_files(self):
        return list(self.package.parent.rglob("*.kernel*"))


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path)


def test_a_cached_kernel_is_reused_until_a_file_below_its_package_changes(installation):
    assert installation.run() == "2 compiled"
    assert installation.run() == "2 loaded"
    (installation.package / "steps" / "size.py").write_text("STEP = 5")
    assert installation.run() == "6 compiled"
    assert len(installation.cached_files()) == 1


def test_without_a_usual_folder_the_cache_is_private_and_temporary(installation):
    installation.block_usual_folders()
    assert installation.run() == "2 compiled"
    assert installation.run() == "2 loaded"
    assert installation.private.stat().st_mode & 0o777 == 0o700


def test_a_temporary_folder_that_others_can_write_is_neither_read_nor_written(installation):
    installation.block_usual_folders()
    installation.run()
    (cached,) = installation.cached_files()
    inode = cached.stat().st_ino
    installation.private.chmod(0o777)
    assert installation.run() == "2 compiled"
    assert cached.stat().st_ino == inode


@pytest.mark.parametrize("flaw", ["link", "other owner"])
def test_a_temporary_folder_must_be_the_users_own(tmp_path, monkeypatch, flaw):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    if flaw == "link":
        folder = tmp_path / f"contam-kernels-{os.geteuid()}"
        folder.symlink_to(tmp_path)
    else:
        other_user = os.geteuid() + 1
        monkeypatch.setattr(os, "geteuid", lambda: other_user)
        folder = tmp_path / f"contam-kernels-{other_user}"
        folder.mkdir(mode=0o700)
    assert folder not in [path.parent for path in cache_folders(tmp_path / "package", writing=True)]


def test_a_cache_that_ships_with_an_installation_is_loaded_with_nowhere_to_write(installation, tmp_path):
    installation.run()
    installation.package = shutil.move(installation.package, tmp_path / "image")
    (installation.package / "__pycache__").chmod(0o555)
    assert installation.run(HOME=os.devnull, TMPDIR=os.devnull) == "2 loaded"


def test_a_full_disk_costs_only_the_cache(installation):
    assert installation.run(FULL_DISK) == "2 compiled"
    assert installation.cached_files() == []


def test_a_damaged_file_is_compiled_again_and_replaced(installation):
    installation.run()
    (cached,) = installation.cached_files()
    sound = cached.read_bytes()
    middle = len(sound) // 2
    for damaged in (b"", sound[:middle] + b"damage" + sound[middle + 6 :]):
        cached.write_bytes(damaged)
        assert installation.run() == "2 compiled"
    assert installation.run() == "2 loaded"


def test_two_processors_share_a_folder_but_never_their_code(installation):
    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    installation.run()
    (for_host,) = installation.cached_files()
    assert installation.run(**generic) == "2 compiled"
    assert installation.run() == "2 loaded"

    (for_generic,) = set(installation.cached_files()) - {for_host}
    shutil.copy(for_host, for_generic)
    assert installation.run(**generic) == "2 compiled"
