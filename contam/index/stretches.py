"""Answer a trace from a part's stored text, where its postings could miss a document."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from contam.index.part import IndexPart
from contam.text.arrays import Hashes
from contam.text.tokens import tokenise

_MIX = np.uint64(0x9E3779B97F4A7C15)


class Stretches:
    """The little of a part that can matter to a text: where each run of `length` tokens is one of the text's."""

    def __init__(self, part: IndexPart, text: Hashes, length: int) -> None:
        wanted, first_row = _runs(text, length), 0
        self._holders: dict[str, dict[int, str]] = {}  # by stretch, the source of each row that has it
        for batch in part.batches():
            tokens = tokenise(batch.data, batch.offsets)
            starts = np.flatnonzero(np.isin(_runs(tokens.hashes, length), wanted))
            documents = tokens.bounds.searchsorted(starts, "right") - 1
            is_inside = starts + length <= tokens.bounds[documents + 1]
            starts, documents = starts[is_inside], documents[is_inside]
            is_first, is_last = np.diff(starts, prepend=-2) > 1, np.diff(starts, append=len(tokens.hashes)) > 1
            for first, last, document in np.c_[starts[is_first], starts[is_last], documents[is_first]].tolist():
                stretch = _spaced([word.decode() for word in tokens.words(first, last + length)])
                self._holders.setdefault(stretch, {})[first_row + document] = batch.sources[document]
            first_row += len(batch)

    def holds(self, words: Sequence[str]) -> bool:
        sought = _spaced(words)
        return any(sought in stretch for stretch in self._holders)

    def find(self, words: Sequence[str], most: int) -> tuple[dict[str, int], list[int]]:
        """Return the documents that hold `words`, by source, and the rows of the first `most`."""
        sought, sources = _spaced(words), dict[int, str]()
        for stretch, holders in self._holders.items():
            if sought in stretch:
                sources |= holders
        return Counter(sources.values()), sorted(sources)[:most]


def _spaced(words: Sequence[str]) -> str:
    return f" {' '.join(words)} "


def _runs(hashes: Hashes, length: int) -> Hashes:
    count = max(0, len(hashes) - length + 1)
    runs = np.zeros(count, np.uint64)
    for offset in range(length):
        runs = runs * _MIX + hashes[offset : offset + count]
    return runs
