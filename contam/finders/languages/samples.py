"""Draw lines to read, the same ones however the corpus is divided among chunks and workers.

Each line has a *draw*, a hash of its place. A label's sample is its lines with the lowest draws.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from zlib import crc32

import numpy as np

from contam.corpus.batch import Batch
from contam.finders.languages.identifier import label_names
from contam.finders.languages.kinds import ENGLISH_CODE, SET_ASIDE
from contam.finders.languages.shapes import BLANK
from contam.finders.languages.sorting import Pieces
from contam.store.rows import Row
from contam.text.arrays import Hashes, Integers

SAMPLE_LINES = 100  # for each language besides English
_OTHER_LINES = 20
_EXCERPT_CHARACTERS = 600
_MIX = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


class Sampler:
    """The lines with the lowest draws so far."""

    def __init__(self) -> None:
        self._rows: dict[int, list[Row]] = defaultdict(list)
        self._limits = np.full(len(label_names()), np.iinfo(np.int64).max)  # the draw that a new line must be under
        self._sizes = np.array([_size(label) for label in label_names()])
        self._limits[BLANK] = 0

    def add(self, batch: Batch, pieces: Pieces, labels: Integers) -> None:
        draws = _draws(batch, pieces)
        lucky = np.flatnonzero(draws < self._limits[labels])
        lucky = lucky[np.lexsort((draws[lucky], labels[lucky]))]
        ranks = np.arange(len(lucky)) - np.searchsorted(labels[lucky], labels[lucky])
        chosen = np.sort(lucky[ranks < self._sizes[labels[lucky]]]).tolist()
        for piece, row in zip(chosen, _excerpts(batch, pieces, chosen), strict=True):
            label = labels.item(piece)
            row["label"], row["draw"] = label_names()[label], draws.item(piece)
            self._rows[label].append(row)
        for label in set(labels[chosen].tolist()):
            self._rows[label] = rows = lowest(self._rows[label])
            if len(rows) == self._sizes[label]:
                self._limits[label] = rows[-1]["draw"]

    def rows(self) -> list[Row]:
        return [row for rows in self._rows.values() for row in rows]


def lowest(rows: list[Row]) -> list[Row]:
    """Return the sample from some rows of one label."""
    return sorted(rows, key=itemgetter("draw"))[: _size(rows[0]["label"])]


def _size(label: str) -> int:
    return _OTHER_LINES if label == ENGLISH_CODE or label in SET_ASIDE else SAMPLE_LINES


def _draws(batch: Batch, pieces: Pieces) -> Integers:
    hashes = {shard: crc32(shard.encode(errors="replace")) for shard in set(batch.shards)}
    shards = np.fromiter(map(hashes.__getitem__, batch.shards), np.uint64, len(batch))
    documents = _stirred(_stirred(shards) + batch.lines.astype(np.uint64))
    offsets = pieces.starts[:-1] - batch.offsets[pieces.documents]
    return (_stirred(_stirred(documents[pieces.documents] + offsets.astype(np.uint64))) >> np.uint64(2)).view(np.int64)


def _stirred(values: Hashes) -> Hashes:
    values = values * _MIX
    return values ^ values >> _HALF


def _excerpts(batch: Batch, pieces: Pieces, chosen: list[int]) -> Iterator[Row]:
    """`chosen` is in order, so that a document is named, and its characters are counted, only once."""
    for document, own in groupby(chosen, key=pieces.documents.item):
        place, counted, characters = batch.place(document), batch.offsets.item(document), 0
        for piece in own:
            first_byte = pieces.starts.item(piece)
            characters += len(batch.data[counted:first_byte].decode())
            counted = first_byte
            line = batch.data[first_byte : pieces.starts.item(piece + 1)].decode()
            text = line.strip()
            start = characters + len(line) - len(line.lstrip())
            yield {**place, "start": start, "end": start + len(text), "excerpt": text[:_EXCERPT_CHARACTERS]}
