"""Benchmarks that a Python caller holds. Each becomes a file, so that it gives the items that a file would."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeAlias

from contam.benchmarks import usual
from contam.corpus.links import Inputs
from contam.errors import ContamError
from contam.shipped import shipped
from contam.store.atomic import building

if TYPE_CHECKING:
    from contam.corpus.memory.containers import InMemory

Benchmarks: TypeAlias = "Inputs | InMemory | Mapping[str, str | Path | InMemory]"

_UNNAMED = "benchmark"
_LONGEST_STEM = 80


@dataclass(frozen=True, slots=True)
class RenamedBenchmark:
    name: str
    source: str

    def __str__(self) -> str:
        return self.source


@dataclass(frozen=True, slots=True)
class HeldBenchmark:
    name: str
    suffix: str
    contents: bytes

    def __str__(self) -> str:
        return f"{self.name} (in memory)"

    def place_in(self, folder: Path) -> Path:
        """Its content names its place, so no other benchmark can be taken for it."""
        digest = hashlib.sha256(self.name.encode() + b"\0" + self.contents).hexdigest()[:16]
        stem = re.sub(r"[^\w-]+", "_", self.name)[:_LONGEST_STEM]
        return folder.resolve() / digest / f"{stem}{self.suffix}"

    def save_in(self, folder: Path) -> None:
        with building(self.place_in(folder)) as draft:
            draft.write_bytes(self.contents)

    @contextmanager
    def as_file(self) -> Iterator[Path]:
        """Yield a temporary file. An error about it names the benchmark instead."""
        with TemporaryDirectory(prefix="contam-") as folder:
            path = Path(folder, self.place_in(Path()).name)
            path.write_bytes(self.contents)
            try:
                yield path
            except ContamError as error:
                raise ContamError(str(error).replace(str(path), str(self))) from None


BenchmarkSource = str | Path | RenamedBenchmark | HeldBenchmark


def benchmark_sources(given: Benchmarks) -> list[BenchmarkSource]:
    """Return each benchmark of an argument: paths or names, one benchmark's data, or a dict of either by name."""
    if isinstance(given, str | Path):
        return [given]
    if isinstance(given, Mapping):
        sources: list[BenchmarkSource] = [_named(name, one) for name, one in given.items()]
    else:
        sources = _paths_or_held(_UNNAMED, given)
    if not sources:
        raise ContamError("No benchmark was given. Name a file, a folder, a spec or a built-in benchmark.")
    return sources


def _named(name: object, given: Any) -> BenchmarkSource:
    if not isinstance(name, str) or not name.strip():
        raise ContamError(f"{name!r} is no name for a benchmark. Give each key of the dict as a string.")
    if usual.plain(name) in usual.INPUTS:
        raise ContamError(
            f"{name!r} is the name of a field, but a dict holds benchmarks by their names. "
            "Give one benchmark as a list of records, or as a table."
        )
    sources = _paths_or_held(name, given)
    if len(sources) != 1:
        raise ContamError(f"{name}: give one path, or items: whole questions, records or a table.")
    return sources[0] if isinstance(sources[0], HeldBenchmark) else RenamedBenchmark(name, str(sources[0]))


def _paths_or_held(name: str, given: Any) -> list[BenchmarkSource]:
    from contam.corpus.arrow_records import ArrowRecords
    from contam.corpus.layouts import Layout
    from contam.corpus.memory.containers import records_of
    from contam.corpus.memory.paths_or_texts import Held, paths_or_data

    sorted_out = paths_or_data(given, names=shipped("benchmarks"))
    if not isinstance(sorted_out, Held):
        return list(sorted_out)
    pieces = list(records_of(sorted_out.data, Layout()))
    if batches := [piece.rows for piece in pieces if isinstance(piece, ArrowRecords)]:
        return [HeldBenchmark(name, ".parquet", _parquet(batches))]
    return [HeldBenchmark(name, ".jsonl", _json_lines(name, [one for piece in pieces for one in piece.parsed()]))]


def _parquet(batches: Sequence[Any]) -> bytes:
    """Parquet keeps the names that `datasets` gives to integer labels."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    file = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_batches(batches), file)
    return bytes(file.getvalue())


def _json_lines(name: str, records: Sequence[Any]) -> bytes:
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise ContamError(f"{name}: entry {number:,} is no item: {record}. Give several benchmarks as a dict.")
    lines = (json.dumps(record, default=lambda data: data.decode(errors="replace")) + "\n" for record in records)
    return "".join(lines).encode()
