"""Give back a benchmark's own files without some of their items."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from contam.benchmarks.load import Part
from contam.benchmarks.spec import Spec
from contam.benchmarks.table import Table
from contam.corpus.compression import UNCOMPRESSED, Compression, compression_of


@dataclass(frozen=True, slots=True)
class Contents:
    data: bytes
    compression: Compression = UNCOMPRESSED  # to be applied

    def write(self, path: Path) -> None:
        with path.open("wb") as file, self.compression.pack(file) as packed:
            packed.write(self.data)


def files_without(spec: Spec, parts: Sequence[Part], ids: Container[str]) -> Iterator[tuple[Path, Contents]]:
    """Yield each file's name below the benchmark's folder, and its new contents. Files of answers stay in step."""
    root = Path(spec.path) if Path(spec.path).is_dir() else Path(spec.path).parent
    for part in parts:
        positions = {position for position, item in enumerate(part.items) if item.id in ids}
        for table in filter(None, (part.table, part.table.beside)):
            if not spec.path:
                yield table.path, Contents(table.without(positions))
            else:
                inside = table.path.is_relative_to(root) and ".." not in table.path.parts
                yield table.path.relative_to(root) if inside else Path(table.path.name), _stored(table, positions)


def _stored(table: Table, positions: set[int]) -> Contents:
    before = table.path.read_bytes()
    return Contents(table.without(positions), compression_of(before)) if positions else Contents(before)
