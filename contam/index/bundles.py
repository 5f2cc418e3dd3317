"""Neighbouring parts that are opened and searched as one, so that a thousand parts take about a hundred queries."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import groupby
from threading import Event, Lock
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from contam.index.cancelling import stop_if_set
from contam.index.part import IndexPart, damage_in_parts

if TYPE_CHECKING:
    from contam.corpus.batch import Batch
    from contam.index.postings import Hit, Postings
    from contam.index.triples import Filter

_MOST_BUNDLES = 128  # Tantivy keeps a thread for each that is open
_MOST_MAPS = 40_000  # that stay open in a process; Linux allows 65,530 unless it is told otherwise

_maps = WeakKeyDictionary["Bundle", int]()
_maps_lock = Lock()


class Bundle:
    def __init__(self, parts: Sequence[IndexPart]) -> None:
        self.parts = parts
        self._postings: Postings | None = None
        self._filters: list[Filter | None] | None = None
        self._was_searched = False

    def reading(self) -> AbstractContextManager[None]:
        return damage_in_parts([part.folder for part in self.parts])

    def postings(self) -> "Postings":
        from contam.index.postings import Postings

        # Two threads may both open it at first. That costs less than having one wait on the other's disk.
        postings = Postings([part.folder for part in self.parts]) if self._postings is None else self._postings
        if self._postings is None and self._may_keep(postings.maps):
            self._postings = postings
        return postings

    def filters(self) -> "list[Filter | None]":
        from contam.index.triples import open_filter

        filters = self._filters or [open_filter(part.folder) for part in self.parts]
        if self._filters is None and self._may_keep(len(filters)):
            self._filters = filters
        return filters

    def narrowed(self, passes: Callable[["Filter | None"], bool]) -> "Bundle | None":
        """Return what must be searched for the parts whose filters pass, or None if none does."""
        passing = (part for part, one in zip(self.parts, self.filters(), strict=True) if passes(one))
        if self._was_searched:
            return self if any(passing) else None
        # A command searches once, so it opens only what it needs. A process that searches again will go on doing so.
        self._was_searched = True
        parts = list(passing)
        return Bundle(parts) if parts else None

    def batches(self, cancel: Event | None) -> Iterator[tuple[int, int, "Batch"]]:
        """Yield all its documents, with their part's place in the bundle and their first row."""
        for number, part in enumerate(self.parts):
            row = 0
            for batch in part.batches():
                stop_if_set(cancel)
                yield number, row, batch
                row += len(batch)

    def by_part(self, hits: Sequence["Hit"]) -> Iterator[tuple[IndexPart, list[int]]]:
        for number, some in groupby(hits, lambda hit: hit[0]):
            yield self.parts[number], [row for _, row in some]

    def _may_keep(self, maps: int) -> bool:
        # The first ones stay: a search visits all in turn, so evicting the oldest would keep none of use.
        with _maps_lock:
            has_room = sum(_maps.values()) + maps <= _MOST_MAPS
            if has_room:
                _maps[self] = _maps.get(self, 0) + maps
            return has_room


def bundled(parts: Sequence[IndexPart]) -> list[Bundle]:
    size = max(1, -(-len(parts) // _MOST_BUNDLES))
    return [Bundle(parts[first : first + size]) for first in range(0, len(parts), size)]
