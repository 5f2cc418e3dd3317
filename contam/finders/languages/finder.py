"""The count of languages, as a function from documents to rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
import pyarrow as pa

from contam.corpus.batch import Batch
from contam.finders.finder import Found
from contam.finders.languages.identifier import FIRST_LANGUAGE, label_names, label_pieces
from contam.finders.languages.samples import Sampler
from contam.finders.languages.sorting import Pieces, sort_lines
from contam.finders.languages.tables import CHUNK_TABLES, COUNTS
from contam.store.columns import TEXT
from contam.store.rows import Row
from contam.store.sums import summed
from contam.text.arrays import Flags, Integers

MIXED_TOKENS = 10  # A document mixes languages if two have this many tokens each. Fewer are mostly a title or an error.
_MOST_HELD = 1 << 16  # rows of counts


@dataclass(frozen=True, slots=True)
class _Parts:
    """The part of each document that has each label, by document."""

    documents: Integers
    labels: Integers
    lines: Integers
    bytes: Integers
    tokens: Integers

    def mixing(self) -> Flags:
        """Mark the languages of the documents that have several."""
        counts = (self.labels >= FIRST_LANGUAGE) & (self.tokens >= MIXED_TOKENS)
        return np.asarray(counts & (np.bincount(self.documents, counts)[self.documents] > 1))


class LanguageFinder:
    tables = MappingProxyType(CHUNK_TABLES)

    def __init__(self) -> None:
        self._sampler: Sampler | None = None  # made where it is used: Ray hands arrays over read-only
        self._counts: list[pa.Table] = []
        self._held = 0

    def lookup(self) -> None:
        """Every document is counted."""

    def find(self, batch: Batch) -> Iterator[Found]:
        pieces = sort_lines(batch)
        labels = label_pieces(batch.data, pieces)
        self._sampler = self._sampler or Sampler()
        self._sampler.add(batch, pieces, labels)
        parts = _parts(batch, pieces, labels)
        mixing = parts.mixing()
        self._counts.append(_counts(batch, parts, mixing))
        self._held += len(parts.labels)
        if mixing.any():
            yield "mixed", _mixed_rows(batch, parts, mixing)
        if self._held > _MOST_HELD:
            yield from self._hand_on_counts()

    def flush(self) -> Iterator[Found]:
        yield from self._hand_on_counts()
        sampler, self._sampler = self._sampler, None
        if sampler and (rows := sampler.rows()):
            yield "samples", rows

    def _hand_on_counts(self) -> Iterator[Found]:
        counts, self._counts = self._counts, []
        if self._held:
            self._held = 0
            yield "counts", summed(counts, COUNTS, ["source", "label"])


def _parts(batch: Batch, pieces: Pieces, labels: Integers) -> _Parts:
    kinds = len(label_names())
    keys, groups = np.unique(pieces.documents * kinds + labels, return_inverse=True)

    def total(values: Integers | Flags) -> Integers:
        return np.bincount(groups, values).astype(np.int64)

    lines = total(_counts_as_line(batch, pieces, labels))
    return _Parts(keys // kinds, keys % kinds, lines, total(np.diff(pieces.starts)), total(pieces.tokens))


def _counts_as_line(batch: Batch, pieces: Pieces, labels: Integers) -> Flags:
    """A line that was cut into several pieces counts once for each label that it has."""
    starts = pieces.starts[:-1]
    opens_line = (starts == batch.offsets[pieces.documents]) | (batch.array[starts - 1] == ord("\n"))
    is_whole_line = opens_line & np.append(opens_line[1:], True)
    cut = np.flatnonzero(~is_whole_line)
    _, firsts = np.unique(np.cumsum(opens_line[cut]) * len(label_names()) + labels[cut], return_index=True)
    is_whole_line[cut[firsts]] = True
    return np.asarray(is_whole_line)


def _counts(batch: Batch, parts: _Parts, mixing: Flags) -> pa.Table:
    sources = pa.array(batch.sources, TEXT).take(parts.documents)
    labels = pa.array(label_names(), TEXT).take(parts.labels)
    amounts = [parts.lines, parts.bytes, parts.tokens, np.ones_like(parts.lines), mixing.astype(np.int64)]
    return pa.table([*amounts, sources, labels], schema=COUNTS)


def _mixed_rows(batch: Batch, parts: _Parts, mixing: Flags) -> list[Row]:
    rows: dict[int, Row] = {}
    chosen = np.flatnonzero(mixing)
    for part in chosen[np.lexsort((-parts.tokens[chosen], parts.documents[chosen]))].tolist():
        document = parts.documents.item(part)
        row = rows.setdefault(document, {**batch.place(document), "languages": [], "tokens": []})
        row["languages"].append(label_names()[parts.labels.item(part)])
        row["tokens"].append(parts.tokens.item(part))
    return list(rows.values())
