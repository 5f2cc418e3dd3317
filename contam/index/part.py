"""One part of an index, for reading: its documents, its postings and its account of them."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from contam.errors import ContamError
from contam.index import layout
from contam.index.manifest import PartRecord

if TYPE_CHECKING:
    from contam.corpus.batch import Batch
    from contam.corpus.problem import Problem
    from contam.finders.finder import Lookup


class DamagedPartError(ContamError):
    pass


@contextmanager
def damage_in_parts(folders: Sequence[Path]) -> Iterator[None]:
    """Turn what Tantivy and Arrow raise for a damaged part into a plain error."""
    try:
        yield
    except BaseException as error:
        # A Rust panic is no Exception, and its class cannot be imported.
        if isinstance(error, OSError | ValueError) or type(error).__name__ == "PanicException":
            others = f", or one of the next {len(folders) - 1}," if len(folders) > 1 else ""
            raise DamagedPartError(
                f"{folders[0]}: this part of the index{others} cannot be read ({error}). "
                "Run contam index again to rebuild it."
            ) from None
        raise


@dataclass(frozen=True, slots=True)
class IndexPart:
    """Its methods import what they need, so that a search for totals waits for neither Arrow nor NumPy."""

    folder: Path
    record: PartRecord

    def reading(self) -> AbstractContextManager[None]:
        return damage_in_parts([self.folder])

    @property
    def has_filter(self) -> bool:
        from contam.index.triples import open_filter

        return open_filter(self.folder) is not None

    def batches(self, rows: Sequence[int] | None = None) -> Iterator["Batch"]:
        """Yield its documents, or only some rows, which must be in order."""
        from contam.index.texts import read_texts

        with self.reading():
            yield from read_texts(self.folder, rows)

    def row_of(self, shard: str, line: int) -> int | None:
        from contam.index.texts import find_row

        with self.reading():
            return find_row(self.folder, shard, line)

    def candidates(self, lookup: "Lookup") -> list[int] | None:
        """Return the rows that meet a lookup, or None if the postings cannot say."""
        from contam.index.postings import Postings, query_for

        query = query_for(lookup)
        if query is None:
            return None
        # Tantivy does not check what it reads, and damaged postings would rule documents out in silence.
        self._verify(layout.POSTINGS)
        with self.reading():
            postings = Postings([self.folder])
            count = postings.count(query)
            return [row for _, row in postings.first_hits(query, count, count)]

    def problems(self) -> Iterator["Problem"]:
        """Yield the input that could not be read when it was built."""
        from contam.corpus.problem import Problem
        from contam.store.tables import read_pieces

        self._verify(layout.SOURCES, layout.PROBLEMS)
        if self.record.problems:
            for piece in read_pieces([self.folder / layout.PROBLEMS]):
                yield from (Problem(**row) for row in piece.to_pylist())

    def copy_sources(self, target: Path) -> None:
        """Write the table of its documents and bytes by source."""
        with self.reading():
            target.write_bytes((self.folder / layout.SOURCES).read_bytes())

    def _verify(self, *names: str) -> None:
        from contam.execution.chunks import damage_in

        with self.reading():
            if damaged := damage_in(self.folder, names):
                raise OSError(f"{damaged[0]} is missing or fails its checksum")
