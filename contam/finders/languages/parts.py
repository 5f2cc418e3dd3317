"""Add up a batch's pieces by document and label."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from contam.corpus.batch import Batch
from contam.finders.languages.identifier import FIRST_LANGUAGE, label_names
from contam.finders.languages.sorting import Pieces
from contam.text.arrays import Bytes, Flags, Integers
from contam.text.jit import kernel

MIXED_TOKENS = 10  # A document mixes languages if two have this many tokens each. Fewer are mostly a title or an error.
_DOCUMENT, _LABEL, _LINES, _BYTES, _TOKENS = range(5)  # as in `Parts`
_NEWLINE = ord("\n")


@dataclass(frozen=True, slots=True)
class Parts:
    """The part of each document that has each label, by document."""

    documents: Integers
    labels: Integers
    lines: Integers
    bytes: Integers
    tokens: Integers

    @classmethod
    def of(cls, batch: Batch, pieces: Pieces, labels: Integers) -> Self:
        sums = _add_up(batch.array, pieces.starts, pieces.documents, pieces.tokens, labels, len(label_names()))
        return cls(*sums.T.copy())

    def mixing(self) -> Flags:
        """Mark the languages of the documents that have several."""
        counts = (self.labels >= FIRST_LANGUAGE) & (self.tokens >= MIXED_TOKENS)
        return np.asarray(counts & (np.bincount(self.documents, counts)[self.documents] > 1))


@kernel
def _add_up(
    data: Bytes, starts: Integers, documents: Integers, tokens: Integers, labels: Integers, kinds: int
) -> Integers:
    """A line that was cut into several pieces counts once for each label that it has."""
    sums = np.empty((len(labels), 5), np.int64)
    last_rows = np.full(kinds, -1)  # by label
    last_lines = np.full(kinds, -1)
    count = line = 0
    for piece in range(len(labels)):
        label, document = labels[piece], documents[piece]
        row = last_rows[label]
        if row < 0 or sums[row, _DOCUMENT] != document:
            row = last_rows[label] = count
            count += 1
            sums[row] = 0
            sums[row, _DOCUMENT], sums[row, _LABEL] = document, label
            last_lines[label] = -1
        sums[row, _LINES] += last_lines[label] != line
        sums[row, _BYTES] += starts[piece + 1] - starts[piece]
        sums[row, _TOKENS] += tokens[piece]
        last_lines[label] = line
        line += data[starts[piece + 1] - 1] == _NEWLINE
    return sums[:count]
