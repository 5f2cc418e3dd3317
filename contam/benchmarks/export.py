"""Give back a benchmark's own files without some of their items."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from contam.benchmarks.load import BenchmarkFile
from contam.benchmarks.spec import Spec
from contam.benchmarks.table import RecordTable
from contam.corpus.compression import UNCOMPRESSED, Compression, compression_of


@dataclass(frozen=True, slots=True)
class Contents:
    data: bytes
    compression: Compression = UNCOMPRESSED  # to be applied

    def write(self, path: Path) -> None:
        with path.open("wb") as file, self.compression.pack(file) as packed:
            packed.write(self.data)


def files_without(spec: Spec, parts: Sequence[BenchmarkFile], ids: Container[str]) -> Iterator[tuple[Path, Contents]]:
    """Yield each file's name below the benchmark's folder, and its new contents. Files of answers stay in step."""
    root = Path(spec.path) if Path(spec.path).is_dir() else Path(spec.path).parent
    for part in parts:
        positions = {position for position, item in enumerate(part.items) if item.id in ids}
        for table in filter(None, (part.table, part.table.beside)):
            if spec.path:
                yield _name_below(root, table.path), _stored(table, positions)
            else:  # from the Hub
                yield table.path, Contents(table.without(positions))


def _name_below(root: Path, path: Path) -> Path:
    is_inside = path.is_relative_to(root) and ".." not in path.parts
    return path.relative_to(root) if is_inside else Path(path.name)


def _stored(table: RecordTable, positions: set[int]) -> Contents:
    """Return a file less some records, compressed as it was. With none to remove, it keeps its very bytes."""
    original = table.path.read_bytes()
    if not positions:
        return Contents(original)
    return Contents(table.without(positions), compression_of(original))
