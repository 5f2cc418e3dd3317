"""Cut every copy of every item out of a text, with its passage, its choices, its answer and its tests."""

import re

from contam.corpus.batch import Batch
from contam.finders.answers.code import plain_name
from contam.finders.overlap.copies import Copy
from contam.finders.overlap.matcher import Matcher

MOST_CUTS = 100  # a document that needs more is a copy of the benchmark, and is dropped
_TELLING_LINE = 16  # characters, without spaces
_LEFT_OVER_TESTS = re.compile(r"assert|>>>", re.IGNORECASE)


def cut(matcher: Matcher, text: str) -> tuple[str, list[tuple[int, int]]] | None:
    """Return what is left and the spans that were cut, in characters of `text`; None if the text must be dropped."""
    left, spans = text, list[tuple[int, int]]()
    leaked: set[tuple[int, int]] = set()  # benchmarks and items
    # A cut brings together what stood on either side, which may match in its turn.
    for _ in range(MOST_CUTS):
        copies = [copy for _, _, found in matcher.copies(Batch.of([left]), every=True) for copy in found]
        if any(not copy.is_own_answer for copy in copies):  # nothing tells where someone else's solution ends
            return None
        leaked.update((copy.benchmark, copy.item) for copy in copies if copy.has_leaked and not copy.is_context)
        extents = [_extent(copy) for copy in copies if not copy.is_context or (copy.benchmark, copy.item) in leaked]
        if not extents:
            is_clean = any(map(str.isalnum, left)) and not _has_remains(matcher, leaked, left)
            return (left, spans) if is_clean else None
        spans = _merged([*spans, *((_original(spans, start), _original(spans, end - 1) + 1) for start, end in extents)])
        if len(spans) > MOST_CUTS:
            break
        ends = [0, *(edge for span in spans for edge in span), len(text)]
        left = "".join(text[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True))
    return None


def _extent(copy: Copy) -> tuple[int, int]:
    edges = [*copy.document_spans, *(copy.answer or ()), *copy.beside]
    return min(edges), max(edges)


def _has_remains(matcher: Matcher, leaked: set[tuple[int, int]], left: str) -> bool:
    """Say whether a programming task has left its function's name behind, or a line of its solution or tests."""
    tasks = [(matcher.patterns[benchmark], item) for benchmark, item in leaked]
    tasks = [(patterns, item) for patterns, item in tasks if patterns.anatomies[item].is_code]
    plain = _squeezed(left) if tasks else ""
    for patterns, item in tasks:
        anatomy = patterns.anatomies[item]
        lines = map(_squeezed, f"{anatomy.solution}\n{patterns.items[item].tests}".splitlines())
        remains = [line for line in lines if len(line) >= _TELLING_LINE]
        if anatomy.function:
            remains += [f"{plain_name(anatomy.function)}(", f"({plain_name(anatomy.function)}"]
        if any(remnant in plain for remnant in remains) or _LEFT_OVER_TESTS.search(left):
            return True
    return False


def _squeezed(text: str) -> str:
    return plain_name("".join(text.split()))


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
