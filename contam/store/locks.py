"""Let one process at a time write to a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from contam.errors import ContamError

_GRACE_SECONDS = 0.3  # for the workers of a process that was just killed


@contextmanager
def sole_writer(folder: Path, wait: bool = False) -> Iterator[None]:
    """Make and lock `folder`. The lock dies with its process, and a moment later with that process's workers."""
    from filelock import FileLock, Timeout

    if folder.is_file():
        raise ContamError(f"{folder}: is a file. Give a folder to write to.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(timeout=-1 if wait else _GRACE_SECONDS)
    except Timeout as error:
        raise ContamError(f"{folder}: another contam command is writing here. Wait for it to end.") from error
    with lock:
        yield
