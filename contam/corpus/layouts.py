"""The options that decide which documents a corpus gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from contam.corpus.selection import Selection

Record = Mapping[str, Any]

RECORD_MB = 256.0
EVERY_FIELD = "every field"


@dataclass(frozen=True, slots=True)
class Layout:
    """With neither field, every field is read. Dots reach into objects and through lists; commas join fields."""

    text_field: str | None = None
    source_field: str | None = None

    @property
    def fields(self) -> str:
        """Say which fields are read."""
        return self.text_field or EVERY_FIELD

    @property
    def text_paths(self) -> list[str]:
        return [name.strip() for name in self.text_field.split(",")] if self.text_field else []


@dataclass(frozen=True, slots=True)
class ReadOptions:
    layout: Layout = field(default_factory=Layout)
    record_mb: float = RECORD_MB
    selection: Selection = field(default_factory=Selection)
    tokenizer: str | None = None  # for token ids

    @property
    def record_bytes(self) -> int:
        return int(self.record_mb * 1e6)


def reach(value: Any, path: str) -> Any:
    """Return what a dotted path leads to, or None. Through a list, it leads to a list."""
    if isinstance(value, list):
        found = [inner for member in value if (inner := reach(member, path)) is not None]
        return found or None
    if not isinstance(value, Mapping):
        return None
    if path in value:
        return value[path]
    key, dot, rest = path.partition(".")
    return reach(value.get(key), rest) if dot else None


def first_key(path: str) -> str:
    return path.partition(".")[0]
