"""Find the stretches of a text that an index holds word for word."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from threading import Event

import numpy as np

from contam.corpus.batch import pack
from contam.errors import ContamError
from contam.index.cancelling import stop_if_set
from contam.index.index import Index
from contam.index.part import IndexPart
from contam.index.postings import LONGEST_TOKEN, Postings, phrase
from contam.index.search import Snippet, ranked
from contam.index.snippets import excerpts_of
from contam.index.stretches import Stretches
from contam.text.tokens import tokenise

SHORTEST_SPAN = 5  # tokens
LONGEST_TEXT = 100_000  # characters


@dataclass(frozen=True, slots=True)
class TracedSpan:
    """A stretch that some document holds, and that none holds with one more token on either side."""

    start: int  # in characters of the traced text
    end: int
    text: str
    tokens: int
    documents: int  # the exact number that hold all of it
    by_source: dict[str, int]
    examples: list[Snippet]  # from the first of those documents


@dataclass(frozen=True, slots=True)
class Trace:
    spans: list[TracedSpan]  # in the text's order; two may overlap, but none lies inside another
    tokens: int  # of the text
    tokens_found: int  # those that lie in a span
    complete: bool
    gaps: list[str]  # each reason why the index may lack text of its corpus
    fields: str  # of its records, that the index holds


@dataclass(frozen=True, slots=True)
class _InPostings:
    postings: Postings

    def holds(self, words: Sequence[str]) -> bool:
        return self.postings.count(phrase(words)) > 0

    def find(self, words: Sequence[str], most: int) -> tuple[dict[str, int], list[int]]:
        query = phrase(words)
        found = self.postings.by_source(query)
        return found, self.postings.rows(query, most) if found and most else []


def trace_text(index: Index, text: str, examples: int, cancel: Event | None) -> Trace:
    if len(text) > LONGEST_TEXT:
        raise ContamError(f"A trace takes up to {LONGEST_TEXT:,} characters. For a longer text, use contam scan.")
    tokens = tokenise(*pack([text]))
    words = [word.decode() for word in tokens.words(0, len(tokens.hashes))]
    if len(words) < SHORTEST_SPAN:  # it could not have matched, so no spans would mislead
        raise ContamError(
            f"A trace needs {SHORTEST_SPAN} tokens or more, and this text has {len(words)}. "
            "For a short phrase, use contam search."
        )
    use_postings = index.manifest.has_current_postings and max(map(len, words)) <= LONGEST_TOKEN

    def opened(part: IndexPart) -> _InPostings | Stretches:
        stop_if_set(cancel)
        return _InPostings(index.postings(part)) if use_postings else Stretches(part, tokens.hashes, SHORTEST_SPAN)

    ends = [0] * len(words)
    for part in index.parts:
        with part.reading():
            _extend(ends, words, opened(part).holds, cancel)
    spans = list(_longest(ends))
    totals = [Counter[str]() for _ in spans]
    shown: list[list[Snippet]] = [[] for _ in spans]
    for part in index.parts if spans else ():
        with part.reading():
            holder = opened(part)
            for (first, last), by_source, snippets in zip(spans, totals, shown, strict=True):
                stop_if_set(cancel)
                found, rows = holder.find(words[first:last], max(0, examples - len(snippets)))
                by_source.update(found)
                snippets += excerpts_of(part, rows, [words[first:last]]) if rows else ()
    characters = tokens.spans(0, 0, len(words)).tolist()
    traced, covered = [], np.zeros(len(words), np.bool_)
    for (first, last), by_source, snippets in zip(spans, totals, shown, strict=True):
        start, end = characters[first][0], characters[last - 1][1]
        traced.append(
            TracedSpan(start, end, text[start:end], last - first, by_source.total(), ranked(by_source), snippets)
        )
        covered[first:last] = True
    gaps = index.manifest.gaps
    return Trace(traced, len(words), int(covered.sum()), not gaps, gaps, index.manifest.fields)


def _extend(ends: list[int], words: list[str], holds: Callable[[Sequence[str]], bool], cancel: Event | None) -> None:
    """Raise `ends[first]`, the end of the longest known span that starts at `first`, wherever a part holds more."""
    for first in range(len(words) - SHORTEST_SPAN + 1):
        stop_if_set(cancel)
        least = max(ends[first] + 1, first + SHORTEST_SPAN)
        if least <= len(words) and holds(words[first:least]):
            longer = range(least + 1, len(words) + 1)
            last = least + bisect_left(longer, True, key=lambda end: not holds(words[first:end]))
            ends[first:last] = [max(end, last) for end in ends[first:last]]


def _longest(ends: Sequence[int]) -> Iterator[tuple[int, int]]:
    reached = 0
    for first, last in enumerate(ends):
        if last > reached:
            yield first, last
            reached = last
