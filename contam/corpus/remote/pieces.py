"""Cut the bytes that a reader will need into requests: few, since stores count them, and small at first."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

SMALLEST, LARGEST = 1 << 20, 16 << 20
_GAP = 256 << 10  # of unwanted bytes, that are cheaper to fetch than to ask around
_SIDE_BY_SIDE = 64 << 20  # for the pieces of all the spans that are read at once


class Span(NamedTuple):
    start: int
    end: int


def pieces_of(groups: Sequence[Sequence[Span]]) -> list[Span]:
    """Return requests in the order that they are needed. The spans of a group are read side by side, each in order."""
    planned: list[tuple[int, float, Span]] = []  # each with its group, and how far into its span it starts
    before, may_join = 0, False
    for number, spans in enumerate(groups):
        long_spans = sum(end - start > SMALLEST for start, end in spans)
        largest = _between(_SIDE_BY_SIDE // max(1, long_spans), SMALLEST, LARGEST)
        limit = _between(before, SMALLEST, largest)
        for span in sorted(spans):
            is_short = span.end - span.start <= limit
            last = planned[-1][2] if planned else span
            if may_join and is_short and 0 <= span.start - last.end <= _GAP and span.end - last.start <= limit:
                planned[-1] = (*planned[-1][:2], Span(last.start, span.end))
            else:
                for piece in _cut(span, limit, largest):
                    planned.append((number, (piece.start - span.start) / (span.end - span.start), piece))
            may_join = is_short
        before += sum(end - start for start, end in spans)
    return [piece for _, _, piece in sorted(planned)]


def _cut(span: Span, first: int, largest: int) -> Iterator[Span]:
    """They grow, so that a reader that wants only a look does not cost much more than that."""
    start, size = span.start, first
    while start < span.end:
        yield Span(start, min(span.end, start + size))
        start, size = start + size, min(2 * size, largest)


def _between(value: int, least: int, most: int) -> int:
    return max(least, min(value, most))
