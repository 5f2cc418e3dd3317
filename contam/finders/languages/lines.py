"""Cut a batch into the pieces whose language is judged: its lines, and the parts of very long ones."""

import numpy as np

from contam.text.arrays import Bytes, Integers
from contam.text.jit import inlined, kernel
from contam.text.simd import WIDTH, byte_mask, trailing_zeros

LONGEST_PIECE = 2000  # bytes. Some corpora hold a whole book on one line.
_SHORTEST_CUT = LONGEST_PIECE // 2
_SPACE, _FULL_STOP = b" ."
_newlines = byte_mask("\n\n")


@kernel
def cut_pieces(padded: Bytes, offsets: Integers, starts: Integers, firsts: Integers) -> int:
    """Fill `starts` with the offset of each piece and then the end, and `firsts` with each document's first piece.

    A piece keeps its line break. Return the number of pieces.
    """
    count = 0
    for document in range(len(offsets) - 1):
        firsts[document] = count
        at = offsets[document]
        while at < offsets[document + 1]:
            starts[count] = at
            count += 1
            at = _piece_end(padded, at, offsets[document + 1])
    starts[count] = offsets[-1]
    firsts[-1] = count
    return count


@inlined
def _piece_end(padded: Bytes, start: int, end: int) -> int:
    limit = min(end, start + LONGEST_PIECE + _SHORTEST_CUT)  # so that a cut leaves no stub
    for block in range(start, limit, WIDTH):
        found = _newlines(padded, block)
        if found:
            return min(end, block + trailing_zeros(found) + 1)
    return end if limit == end else _cut_before(padded, start + _SHORTEST_CUT, start + LONGEST_PIECE)


@inlined
def _cut_before(padded: Bytes, earliest: int, latest: int) -> int:
    """Choose the last end of a sentence, or else of a word, or else of a character."""
    after_word = 0
    for at in range(latest, earliest, -1):
        if padded[at - 1] == _SPACE:
            if padded[at - 2] == _FULL_STOP:
                return at
            after_word = max(after_word, at)
    if after_word:
        return after_word
    return _character_start(padded, latest)


@inlined
def _character_start(data: Bytes, at: int) -> int:
    while data[at] & 0xC0 == 0x80:
        at -= 1
    return at


@kernel
def middles(data: Bytes, starts: Integers, ends: Integers, length: int) -> tuple[Integers, Integers]:
    """Strip spans of white space, and keep about `length` bytes from the middle, which has least of headings."""
    starts, ends = starts.copy(), ends.copy()
    for span in range(len(starts)):
        while starts[span] < ends[span] and data[starts[span]] <= _SPACE:
            starts[span] += 1
        while starts[span] < ends[span] and data[ends[span] - 1] <= _SPACE:
            ends[span] -= 1
        margin = (ends[span] - starts[span] - length) // 2
        if margin > 0:
            starts[span] = _character_start(data, starts[span] + margin)
            ends[span] = _character_start(data, ends[span] - margin)
    return starts, ends


def padded(data: bytes) -> Bytes:
    """Return `data` with room after it for vector reads."""
    return np.frombuffer(data + bytes(2 * WIDTH), np.uint8)
