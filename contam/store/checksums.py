"""Tell whether a folder's files are still what was written."""

from collections.abc import Mapping
from pathlib import Path

from isal import isal_zlib

Checksums = dict[str, int]  # CRC-32, by path below the folder

_READ_BYTES = 1 << 18


def checksums_of(folder: Path) -> Checksums:
    files = sorted(path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))
    return {path.relative_to(folder).as_posix(): _checksum(path) for path in files}


def damaged_files(folder: Path, checksums: Mapping[str, int]) -> list[str]:
    """Name the files that are missing, or differ from their checksums."""
    return [
        name
        for name, expected in checksums.items()
        if not (folder / name).is_file() or _checksum(folder / name) != expected
    ]


def _checksum(path: Path) -> int:
    value = 0
    with path.open("rb", buffering=0) as file:
        while data := file.read(_READ_BYTES):
            value = isal_zlib.crc32(data, value)
    return value
