"""Find tags in raw text, and the upper-case runs by which an index can tell that a document has none.

A piece is a run of ASCII letters and digits; the letter of an escaped tab or line break is not part of one.
A tag is a whole number of pieces that does not lead into a constant's name, as AUX does in DP_AUX_CONTROL.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from contam.corpus.batch import Batch
from contam.text.arrays import Bytes, Integers
from contam.text.jit import inlined, kernel, leaf
from contam.text.simd import WIDTH, byte_mask, load64, trailing_zeros

_LONGEST_RUN = 16
_FILTER_BITS = 16
_alnum, _upper, _backslash, _escaped = (byte_mask(ranges) for ranges in ("09AZaz", "AZ", "\\\\", "nnrrtt"))
_ONE, _LAST, _MIX = np.uint64(1), np.uint64(WIDTH - 1), np.uint64(0x9E3779B97F4A7C15)
_LOW_BITS = np.array([(1 << count) - 1 for count in range(WIDTH + 1)], np.uint64)
_UNDERSCORE = ord("_")


@dataclass(frozen=True, slots=True)
class Lexicon:
    """Some tags, as a trie behind a filter on their first piece."""

    sieve: Bytes
    edges: NDArray[np.int32]  # by node and byte; 0 where there is none
    accepts: NDArray[np.int32]  # the tag that ends at each node, or -1
    upper_only: bool  # every tag begins with a capital
    unusual: bool  # some tag begins with neither an ASCII letter nor a digit

    @classmethod
    def of(cls, tags: Sequence[str]) -> Self:
        spelt = [tag.encode() for tag in tags]
        nodes = {b"": 0}
        for tag in spelt:
            for length in range(1, len(tag) + 1):
                nodes.setdefault(tag[:length], len(nodes))
        edges, accepts = np.zeros((len(nodes), 256), np.int32), np.full(len(nodes), -1, np.int32)
        for prefix, node in list(nodes.items())[1:]:
            edges[nodes[prefix[:-1]], prefix[-1]] = node
        sieve = np.zeros(1 << _FILTER_BITS, np.uint8)
        for number, tag in enumerate(spelt):
            accepts[nodes[tag]] = number
            length = next((at for at in range(len(tag)) if not tag[at : at + 1].isalnum()), len(tag))
            sieve[int.from_bytes(tag[: min(length, 8)], "little") * int(_MIX) % 2**64 >> 64 - _FILTER_BITS] = 1
        firsts = [tag[:1] for tag in spelt]
        return cls(sieve, edges, accepts, all(map(bytes.isupper, firsts)), not all(map(bytes.isalnum, firsts)))

    def hits(self, data: Bytes, offsets: Integers) -> Integers:
        """Return a row of document, start, end and tag for each occurrence in `padded` data, in order."""
        room = 4096 + offsets[-1] // 8
        while True:
            found = np.empty((room, 4), np.int64)
            count = _hits(data, offsets, self.sieve, self.edges, self.accepts, self.upper_only, self.unusual, found)
            if count >= 0:
                return found[:count]
            room *= 4


def padded(data: bytes) -> Bytes:
    """Return texts with room after them for a vector's reach."""
    return np.frombuffer(data + bytes(2 * WIDTH), np.uint8)


def upper_runs(batch: Batch) -> list[str]:
    """Return each document's different pieces of 2 to 16 capitals that could end a tag, with spaces between."""
    out = np.empty(len(batch.data) + 2 * len(batch) + WIDTH, np.uint8)
    size = _upper_runs(padded(batch.data), batch.offsets, out)
    return [" ".join(dict.fromkeys(runs.split())) for runs in out[:size].tobytes().decode().split("\n")[:-1]]


@inlined
def _firsts(data: Bytes, block: int, start: int, end: int) -> np.uint64:
    """Mark the first byte of each piece in a block of the text that lies from `start` to `end`."""
    inside, slashes = _alnum(data, block), _backslash(data, block) << _ONE
    before = np.uint64(block > start and _in_piece(data, block - 1, start))
    slashes |= np.uint64(block > start and data[block - 1] == ord("\\"))
    inside &= ~(slashes & _escaped(data, block)) & _LOW_BITS[min(WIDTH, end - block)]
    return inside & ~(inside << _ONE | before)  # type: ignore[no-any-return]


@leaf
def _is_alnum(byte: int) -> bool:
    return 48 <= byte <= 57 or 97 <= byte | 32 <= 122


@leaf
def _in_piece(data: Bytes, at: int, start: int) -> bool:
    byte = data[at]
    is_escape = at > start and data[at - 1] == 92 and (byte == 110 or byte == 114 or byte == 116)
    return _is_alnum(byte) and not is_escape


@leaf
def _in_constant(data: Bytes, first: int, last: int, start: int, end: int) -> bool:
    """Say whether the piece from `first` to `last` leads into a name in capitals. In dog_NN_O it does not."""
    if last + 1 >= end or data[last] != _UNDERSCORE or not (_is_alnum(data[last + 1]) and data[last + 1] < 97):
        return False
    return not (first - 2 >= start and data[first - 1] == _UNDERSCORE and 97 <= data[first - 2] <= 122)


@kernel
def _upper_runs(data: Bytes, offsets: Integers, out: Bytes) -> int:
    size = 0
    recent = np.zeros(1 << 12, np.uint64)  # most repeats end here, and the rest in Python
    for document in range(len(offsets) - 1):
        start, end = offsets[document], offsets[document + 1]
        for block in range(start, end, WIDTH):
            firsts = _firsts(data, block, start, end) & _upper(data, block)
            while firsts:
                at = block + trailing_zeros(firsts)
                firsts &= firsts - _ONE
                length = min(trailing_zeros(~_upper(data, at)), end - at)
                last = at + length
                if not 2 <= length <= _LONGEST_RUN or (last < end and _is_alnum(data[last])):
                    continue
                if _in_constant(data, at, last, start, end):
                    continue
                if length <= 8:
                    key = load64(data, at) & _LOW_BITS[8 * length]
                    slot = key * _MIX >> np.uint64(52)
                    if recent[slot] == key:
                        continue
                    recent[slot] = key
                for k in range(length):
                    out[size + k] = data[at + k]
                out[size + length] = 32
                size += length + 1
        # Forget this document's runs, which stand at the end of `out`.
        at = size - 1
        while at > 0 and out[at] != 10:
            last = at
            at -= 1
            while at >= 0 and out[at] > 32:
                at -= 1
            recent[(load64(out, at + 1) & _LOW_BITS[8 * min(last - at - 1, 8)]) * _MIX >> np.uint64(52)] = 0
        out[size] = 10
        size += 1
    return size


@kernel
def _hits(
    data: Bytes,
    offsets: Integers,
    sieve: Bytes,
    edges: NDArray[np.int32],
    accepts: NDArray[np.int32],
    upper_only: bool,
    unusual: bool,
    found: Integers,
) -> int:
    """Fill `found` with the longest tag at each place, and return how many there are, or -1 for want of room."""
    count = 0
    for document in range(len(offsets) - 1):
        start, end = offsets[document], offsets[document + 1]
        taken = start
        for block in range(start, end, WIDTH):
            firsts, likely = _firsts(data, block, start, end), np.uint64(0)
            if upper_only:
                firsts &= _upper(data, block)
            while firsts:
                bit = trailing_zeros(firsts)
                firsts &= firsts - _ONE
                length = min(trailing_zeros(~_alnum(data, block + bit)), end - block - bit, 8)
                key = load64(data, block + bit) & _LOW_BITS[np.uint64(8 * length)]
                likely |= np.uint64(sieve[key * _MIX >> np.uint64(64 - _FILTER_BITS)]) << np.uint64(bit)
            if unusual:
                for bit in range(min(WIDTH, end - block)):
                    if edges[0, data[block + bit]] and not _is_alnum(data[block + bit]):
                        likely |= _ONE << np.uint64(bit)
            while likely:
                at = block + trailing_zeros(likely)
                likely &= likely - _ONE
                if at < taken or (at - 2 >= start and _is_letter(data[at - 2])):
                    continue
                node, piece, tag = 0, at, -1
                for last in range(at + 1, end + 1):
                    byte = data[last - 1]
                    node = edges[node, byte]
                    if node == 0:
                        break
                    if not _is_alnum(byte):
                        piece = last
                    if accepts[node] < 0:
                        continue
                    goes_on = last < end and (_is_alnum(data[last]) or _is_letter(data[last]))
                    if not goes_on and not _in_constant(data, piece, last, start, end):
                        tag, taken = accepts[node], last
                if tag >= 0:
                    if count == len(found):
                        return -1
                    found[count, 0], found[count, 1], found[count, 2], found[count, 3] = document, at, taken, tag
                    count += 1
    return count


@leaf
def _is_letter(lead: int) -> bool:
    """Say whether a byte begins a two-byte letter: an accented one, or one of an alphabet such as Cyrillic."""
    return 0xC3 <= lead <= 0xDF
