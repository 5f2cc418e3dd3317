"""Cut every copy of every item out of a text."""

from contam.corpus.batch import Batch
from contam.finders.overlap.matcher import Matcher

MOST_CUTS = 100  # a document that needs more is a copy of the benchmark, and is dropped


def cut(matcher: Matcher, text: str) -> tuple[str, list[tuple[int, int]]] | None:
    """Return what is left and the spans that were cut, in characters of `text`; None if nothing worth it is left."""
    left, spans = text, list[tuple[int, int]]()
    # A cut brings together what stood on either side, which may match in its turn.
    for _ in range(MOST_CUTS):
        copies = [copy for _, _, found in matcher.copies(Batch.of([left]), every=True) for copy in found]
        edges = [[*copy.document_spans, *(copy.answer or ())] for copy in copies if not copy.is_context]
        if not edges:
            return (left, spans) if any(map(str.isalnum, left)) else None
        found = [(_original(spans, min(own)), _original(spans, max(own) - 1) + 1) for own in edges]
        spans = _merged([*spans, *found])
        if len(spans) > MOST_CUTS:
            break
        ends = [0, *(edge for span in spans for edge in span), len(text)]
        left = "".join(text[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True))
    return None


def _original(spans: list[tuple[int, int]], position: int) -> int:
    """Return where a character of what is left stood before `spans` were cut."""
    for start, end in spans:
        position += end - start if position >= start else 0
    return position


def _merged(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            start, before = merged.pop()
            end = max(end, before)
        merged.append((start, end))
    return merged
