"""Megatron's .idx file: the type of the ids in a .bin file, and where its documents start.

After the header come the length of each sequence (int32), its start in bytes (int64), and the first sequence of each
document (int64). Megatron-LM may add a byte for each sequence.
"""

import struct
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np

from contam.corpus.id_arrays.array import Places
from contam.corpus.opened import UnreadableError

MAGIC = b"MMIDIDX\0\0"

_HEADER = struct.Struct("<9sQBQQ")  # magic, version, type, sequences, entries for documents
# 6 and 7 are floats, in an order that differs between forks. Only some forks have 9 and 10.
_TYPES = {1: "u1", 2: "i1", 3: "<i2", 4: "<i4", 5: "<i8", 8: "<u2", 9: "<u4", 10: "<u8"}
_ENTRIES_AT_ONCE = 1 << 18


@dataclass(frozen=True, slots=True)
class _Column:
    """Numbers that stay in their file: Pythia's index is nearly 2 GB."""

    file: BinaryIO
    start: int
    length: int
    width: int

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, place: int) -> int:
        return int(self.read(place, 1)[0])

    def read(self, first: int, most: int) -> Places:
        self.file.seek(self.start + first * self.width)
        data = self.file.read(min(most, self.length - first) * self.width)
        return np.frombuffer(data, f"<i{self.width}").astype(np.int64)


class MegatronIndex:
    def __init__(self, name: str, file: BinaryIO) -> None:
        self.name = name
        header = file.read(_HEADER.size).ljust(_HEADER.size, b"\xff")
        magic, version, code, sequences, documents = _HEADER.unpack(header)
        size = _HEADER.size + 12 * sequences + 8 * documents
        if (magic, version) != (MAGIC, 1) or file.seek(0, 2) not in (size, size + sequences):
            raise self._damaged()
        if code not in _TYPES:
            raise UnreadableError(f"no token ids, by the type code {code} in {name}. Leave it out with --exclude")
        self.dtype: np.dtype[Any] = np.dtype(_TYPES[code])
        lengths = _Column(file, _HEADER.size, sequences, 4)
        self._starts = _Column(file, _HEADER.size + 4 * sequences, sequences, 8)
        self._documents = _Column(file, _HEADER.size + 12 * sequences, documents, 8)
        last = sequences - 1
        self.data_bytes = self._starts[last] + lengths[last] * self.dtype.itemsize if sequences else 0

    def document_starts(self, least: int) -> Iterator[Places]:
        """Yield the places, in bytes, at which documents start, from `least` on."""
        reached = least
        for starts in self._starts_from(bisect_left(self._starts, least)):
            if np.diff(starts, prepend=reached).min() < 0 or starts[-1] > self.data_bytes:
                raise self._damaged()
            reached = int(starts[-1])
            yield starts

    def _starts_from(self, sequence: int) -> Iterator[Places]:
        if len(self._documents) <= 1:  # as in Pythia's shuffled sequences, of which each stands alone
            for first in range(sequence, len(self._starts), _ENTRIES_AT_ONCE):
                yield self._starts.read(first, _ENTRIES_AT_ONCE)
            return
        document = bisect_left(self._documents, sequence)
        while len(firsts := self._documents.read(document, _ENTRIES_AT_ONCE)):
            if np.diff(firsts, prepend=sequence).min() < 0 or firsts[-1] > len(self._starts):
                raise self._damaged()
            sequence = int(firsts[0])
            starts = self._starts.read(sequence, _ENTRIES_AT_ONCE)
            if not len(starts):
                return
            firsts = firsts[firsts < sequence + len(starts)]
            document += len(firsts)
            yield starts[firsts - sequence]

    def _damaged(self) -> UnreadableError:
        return UnreadableError(
            f"its index {self.name} is cut short, damaged, or not Megatron's. Copy or download that again, or move it "
            "away to read the ids without it"
        )
