"""What a search of a corpus must offer, so that it can run on any source, here or on a cluster."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from contam.corpus.batch import Batch
from contam.store.rows import SomeRows

if TYPE_CHECKING:
    import pyarrow as pa

Found = tuple[str, SomeRows]  # a table's name, and some of its rows

MOST_PHRASES = 500  # in a lookup; with more, streaming an index's text is quicker


@dataclass(frozen=True, slots=True)
class Lookup:
    """A condition that every document with a row meets, so that an index can pass over the others.

    The document holds one of `phrases` (as tokens), or one of `tags` (upper-case runs).
    """

    phrases: Sequence[Sequence[str]] = ()
    tags: Sequence[str] = ()


class Finder(Protocol):
    """A picklable function from batches of documents to rows. It knows nothing of files or processes."""

    @property
    def tables(self) -> Mapping[str, "pa.Schema"]:
        """The columns of each table. A first column of strings names the benchmark or task that owns each row."""

    def lookup(self) -> Lookup | None:
        """Say which documents can give rows, or None if all must be read."""

    def find(self, batch: Batch) -> Iterable[Found]:
        """Yield a batch's rows. What is only counted may be kept for `flush`."""

    def flush(self) -> Iterable[Found]:
        """Yield what was kept back, and forget it. This ends each chunk of the corpus."""


def find_all(finders: Sequence[Finder], batches: Iterable[Batch]) -> Iterator[Found]:
    """Show each batch to every finder, in one pass."""
    for batch in batches:
        for finder in finders:
            yield from finder.find(batch)
    for finder in finders:
        yield from finder.flush()


def joint_lookup(finders: Sequence[Finder]) -> Lookup | None:
    """Return the condition that a document meets if it can give a row to any of `finders`."""
    phrases: list[Sequence[str]] = []
    tags: list[str] = []
    for finder in finders:
        lookup = finder.lookup()
        if lookup is None:
            return None
        phrases += lookup.phrases
        tags += lookup.tags
    return Lookup(phrases, tags)
