"""Write and read the JSON files that describe runs, indexes and chunks."""

import hashlib
from pathlib import Path
from typing import TypeVar

import msgspec

from contam.errors import ContamError

T = TypeVar("T")


class _Versioned(msgspec.Struct):
    format: int


def digest(value: object) -> str:
    """Name a value by its content."""
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:20]


def write_json(path: Path, value: object) -> None:
    path.write_bytes(msgspec.json.format(msgspec.json.encode(value)) + b"\n")


def read_if_sound(path: Path, kind: type[T]) -> T | None:
    """Return None for a file that is lost or damaged, so that the caller can do its work again."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (FileNotFoundError, NotADirectoryError, msgspec.DecodeError, UnicodeDecodeError):
        return None


def load_versioned(path: Path, kind: type[T], newest: int) -> T:
    """Read a file that states its format, and refuse one that is newer than `newest`."""
    try:
        data = path.read_bytes()
        found = msgspec.json.decode(data, type=_Versioned).format
        if found > newest:
            raise ContamError(
                f"{path}: written by a newer contam, in format {found}; this one reads up to {newest}. Upgrade contam."
            )
        return msgspec.json.decode(data, type=kind)
    except FileNotFoundError as error:
        raise ContamError(f"{path}: lost. Restore it, or start again in another folder.") from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise ContamError(
            f"{path}: damaged, or not contam's ({error}). Restore it, or start again in another folder."
        ) from error
