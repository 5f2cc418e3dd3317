"""The records of one benchmark file, whatever its format."""

from codecs import BOM_UTF8
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from contam.errors import ContamError

Record = dict[str, Any]


@dataclass(frozen=True, slots=True)
class RecordTable:
    path: Path
    records: Sequence[Record]
    without: Callable[[Container[int]], bytes]  # the file's uncompressed bytes, less the records at these positions
    lines: Sequence[int] = ()  # where each record starts, if the format has lines
    names: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by field: what its integers stand for
    typed: bool = True  # false if the format cannot tell 2 from "2"
    beside: "RecordTable | None" = None  # the file of answers that goes with it

    def place(self, position: int) -> str:
        return f"{self.path}:{self.lines[position]}" if self.lines else f"{self.path}: item {position + 1}"

    def error(self, position: int, message: str) -> ContamError:
        return ContamError(f"{self.place(position)}: {message}")


def line_cutter(data: bytes, firsts: Sequence[int], lasts: Sequence[int]) -> Callable[[Container[int]], bytes]:
    """Return `RecordTable.without` for records that take up lines `firsts[i]` to `lasts[i]`, counted from 1."""

    def without(positions: Container[int]) -> bytes:
        cut: set[int] = set()
        for position, (first, last) in enumerate(zip(firsts, lasts, strict=True)):
            if position in positions:
                cut.update(range(first, last + 1))
        mark = BOM_UTF8 if data.startswith(BOM_UTF8) else b""
        lines = data.removeprefix(mark).splitlines(keepends=True)
        return mark + b"".join(line for number, line in enumerate(lines, 1) if number not in cut)

    return without
