"""Find the documents in an array of ids, without decoding it and in bounded memory."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from contam.corpus.compression import DAMAGE
from contam.corpus.formats.format import Parsed, Replacement, WholeText
from contam.corpus.id_arrays.array import OVERLAP_IDS, IdArray, Places
from contam.corpus.layouts import ReadOptions
from contam.corpus.opened import UnreadableError
from contam.corpus.token_ids import decode, why_unknown
from contam.corpus.vocabulary import END_OF_TEXT, TEXT, Ids, Vocabulary

_MOST_HELD_IDS = 1 << 19  # of a document whose end has not come
_NO_PLACES = np.zeros(0, np.int64)


@dataclass(frozen=True, slots=True)
class IdDocuments:
    """Some neighbouring documents of an array."""

    vocabulary: Vocabulary
    first: int  # the place of `ids` in the array
    ids: Ids
    kinds: NDArray[np.uint8]
    starts: Places  # in `ids`
    stops: Places

    def __len__(self) -> int:
        return len(self.starts)

    def select(self, keep: NDArray[np.bool_]) -> "IdDocuments":
        return replace(self, starts=self.starts[keep], stops=self.stops[keep])

    def plain_texts(self, options: ReadOptions) -> None:
        """They have no field."""

    def parsed(self, options: ReadOptions | None = None) -> Sequence[Parsed]:
        texts = (decode(self.vocabulary, self.ids[span], self.kinds[span]) for span in self.spans())
        return [WholeText(text.encode(), None) for text in texts]

    def edited(self, replacements: Mapping[int, Replacement]) -> "IdDocuments":
        return self

    def spans(self) -> Iterator[slice]:
        return map(slice, self.starts.tolist(), self.stops.tolist())


def split(array: IdArray, vocabulary: Vocabulary) -> Iterator[IdDocuments]:
    """Damage is raised after the documents before it."""
    splitter = _Splitter(array.ends, vocabulary)
    try:
        for window in array.windows:
            yield splitter.add(window)
    except DAMAGE:
        yield splitter.rest()
        raise
    yield splitter.rest()


class _Splitter:
    def __init__(self, ends: Iterator[Places], vocabulary: Vocabulary) -> None:
        self._ends = ends
        self._coming_ends = _NO_PLACES
        self._vocabulary = vocabulary
        self._first = 0  # the place of the first id that is held
        self._ids: Ids = np.zeros(0, np.uint8)
        self._kinds = np.zeros(0, np.uint8)

    def add(self, window: Ids) -> IdDocuments:
        """Return the documents that end in a window, and hold the start of the next."""
        kinds = self._vocabulary.kinds(window)
        if cause := why_unknown(self._vocabulary, window, kinds):
            raise UnreadableError(cause)
        own_ends = self._ends_up_to(self._first + len(self._ids) + len(window)) - self._first
        self._ids = np.concatenate([self._ids, window]) if len(self._ids) else window
        self._kinds = np.concatenate([self._kinds, kinds])
        after_tokens = np.flatnonzero(self._kinds == END_OF_TEXT) + 1
        stops = np.union1d(after_tokens, own_ends[own_ends > 0])
        done = int(stops[-1]) if len(stops) else 0
        if len(self._ids) - done > _MOST_HELD_IDS:
            stops, done = np.append(stops, len(self._ids)), len(self._ids) - OVERLAP_IDS
        documents = self._documents(stops)
        self._first, self._ids, self._kinds = self._first + done, self._ids[done:], self._kinds[done:]
        return documents

    def rest(self) -> IdDocuments:
        return self._documents(np.array([len(self._ids)]) if len(self._ids) else _NO_PLACES)

    def _documents(self, stops: Places) -> IdDocuments:
        starts = np.append(0, stops)[:-1]
        documents = IdDocuments(self._vocabulary, self._first, self._ids, self._kinds, starts, stops)
        if not len(stops):
            return documents
        # Padding, which is often the end-of-text token itself, makes no documents.
        return documents.select(np.maximum.reduceat(self._kinds[: stops[-1]], starts) == TEXT)

    def _ends_up_to(self, place: int) -> Places:
        ends = self._coming_ends
        while (not len(ends) or ends[-1] <= place) and (more := next(self._ends, None)) is not None:
            ends = np.concatenate([ends, more])
        reached = np.searchsorted(ends, place, "right")
        self._coming_ends = ends[reached:]
        return ends[:reached]
