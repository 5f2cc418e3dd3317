"""Choose the stretches of documents in which the tags of one set deserve a closer look."""

import numpy as np
from numpy.typing import NDArray

from contam.finders.labels import signs as c
from contam.finders.labels.shapes import ANCHOR, LOOSE, OUTSIDE, PREFIXED, Records, marks
from contam.text.arrays import Bytes, Flags, Integers
from contam.text.jit import kernel, leaf

_BEFORE, _AFTER = 1500, 500  # bytes around the tags, where their words may be
_LONGEST = 1 << 16  # bytes, after which a region ends soon, so that memory stays small
_FENCES = marks("<>:\"'()[]/|_\t\n")
_IN_CONSTANTS = marks("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789")
_TIGHT = marks("<\"'([/|\t")


@kernel
def own_hits(hits: Integers, meanings: Integers) -> Integers:
    """Keep the hits of one set. `meanings` gives the tag, or -1, its offset and its length for each symbol."""
    own, count = np.empty_like(hits), 0
    for hit in range(len(hits)):
        symbol = hits[hit, 3]
        start = hits[hit, 1] + meanings[symbol, 1]
        own[count, 0], own[count, 1], own[count, 2] = hits[hit, 0], start, start + meanings[symbol, 2]
        own[count, 3] = meanings[symbol, 0]
        count += meanings[symbol, 0] >= 0
    return own[:count]


@kernel
def find_regions(
    data: Bytes, offsets: Integers, hits: Integers, roles: NDArray[np.int16], lenient: bool, regions: Records
) -> int:
    """Group nearby hits, and keep the groups with an anchor. If `lenient`, less will do."""
    seen = np.full(len(roles), -1, np.int64)
    count = floor = first = loose = anchors = kinds = fenced = outside = 0
    for hit in range(len(hits)):
        document, start, end, tag = hits[hit, 0], hits[hit, 1], hits[hit, 2], hits[hit, 3]
        low, role = offsets[document], roles[tag]
        ends_constant = start - 2 >= low and data[start - 1] == c.UNDERSCORE and _IN_CONSTANTS[data[start - 2]]
        if seen[tag] != first and (lenient or not ends_constant):
            seen[tag] = first
            kinds += 2 if role & PREFIXED else 1
            anchors += role & ANCHOR != 0
        outside += role & OUTSIDE != 0
        loose += role & LOOSE != 0
        if role & LOOSE and not ends_constant:
            fenced += _is_fenced(data, start, end, low, offsets[document + 1])
        cut = min(offsets[document + 1], end + _AFTER)
        if hit + 1 < len(hits) and hits[hit + 1, 0] == document and hits[hit + 1, 1] - end <= _BEFORE + _AFTER:
            cut = _place_to_cut(data, end, hits[hit + 1, 1], (end - hits[first, 1]) // _LONGEST)
            if not cut:
                continue
        is_faint = fenced or outside >= 4 or kinds >= 3
        if anchors or fenced >= 2 or (loose and outside >= 3) or (lenient and is_faint):
            region = regions[count]
            region.document, region.first, region.last = document, first, hit + 1
            region.start = max(low, floor, hits[first, 1] - _BEFORE)
            region.end = cut
            while data[region.start] & 0xC0 == 0x80:  # inside a character
                region.start += 1
            while data[region.end] & 0xC0 == 0x80:
                region.end -= 1
            region.anchors, region.kinds = anchors, kinds
            count += 1
        floor, first, anchors, kinds, loose, fenced, outside = cut, hit + 1, 0, 0, 0, 0, 0
    return count


@kernel
def holds_more(regions: Records, hits: Integers, roles: NDArray[np.int16], annotations: Records) -> Flags:
    """Mark the regions with a tag that could anchor them, outside the markup of `annotations`."""
    marked, at = np.zeros(len(regions), np.bool_), 0
    for number in range(len(regions)):
        for hit in range(regions[number].first, regions[number].last):
            while at < len(annotations) and annotations[at].markup_end < hits[hit, 2]:
                at += 1
            is_outside = at == len(annotations) or hits[hit, 1] < annotations[at].markup_start
            marked[number] |= is_outside and roles[hits[hit, 3]] & (ANCHOR | LOOSE) != 0
    return marked


@leaf
def _place_to_cut(data: Bytes, start: int, end: int, excess: int) -> int:
    """Return where to end a long region between two tags, or 0: at a blank line, failing that a line, or anywhere."""
    for at in range(start, end if excess else start):
        if data[at] == c.NEWLINE and (excess > 1 or data[at - 1] == c.NEWLINE):
            return at
    return start if excess > 2 else 0


@leaf
def _is_fenced(data: Bytes, start: int, end: int, low: int, high: int) -> bool:
    """Say whether a common word stands as a tag would, and not as a word of a sentence or a name in code."""
    left, right = data[start - 1] if start > low else c.NEWLINE, data[end] if end < high else c.NEWLINE
    if left == c.SPACE:
        return bool(right == c.NEWLINE and start - 2 >= low and data[start - 2] == c.SPACE)
    if right == c.SPACE or right == c.RETURN:
        return bool(left == c.SLASH or left == c.TAB or left == c.OPEN_SQUARE or left == c.BAR)
    return bool((_TIGHT[left] and _FENCES[right] and right != c.UNDERSCORE) or (left == c.COLON and right == c.GREATER))
