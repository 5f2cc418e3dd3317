"""Find the stretches of a text that an index holds word for word."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from threading import Event
from typing import NamedTuple

import numpy as np

from contam.corpus.batch import pack
from contam.errors import ContamError
from contam.index.bundles import Bundle
from contam.index.cancelling import stop_if_set
from contam.index.index import Index
from contam.index.layout import TRIPLE
from contam.index.postings import LONGEST_TOKEN, Found, Postings, phrase
from contam.index.search import Snippet, ranked
from contam.index.snippets import excerpts_of
from contam.index.stretches import Stretches
from contam.index.triples import keys_of, reaches
from contam.text.arrays import Integers
from contam.text.tokens import Tokens, tokenise

Words = tuple[str, ...]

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

    def find(self, words: Sequence[str], most: int) -> Found:
        return self.postings.find(phrase(words), range(most))


def trace_text(index: Index, text: str, examples: int, cancel: Event | None) -> Trace:
    if len(text) > LONGEST_TEXT:
        raise ContamError(f"A trace takes up to {LONGEST_TEXT:,} characters. For a longer text, use contam scan.")
    tokens = tokenise(*pack([text]))
    count = len(tokens.hashes)
    if count < SHORTEST_SPAN:  # it could not have matched, so no spans would mislead
        raise ContamError(
            f"A trace needs {SHORTEST_SPAN} tokens or more, and this text has {count}. "
            "For a short phrase, use contam search."
        )
    tracer = _Tracer(index, tokens, cancel)
    characters, is_found = tokens.spans(0, 0, count), np.zeros(count, np.bool_)
    spans = []
    for first, last, by_source, snippets in tracer.counted(tracer.longest_spans(), examples):
        start, end = characters.item(first, 0), characters.item(last - 1, 1)
        sources = ranked(by_source)
        spans.append(TracedSpan(start, end, text[start:end], last - first, by_source.total(), sources, snippets))
        is_found[first:last] = True
    gaps = index.manifest.gaps
    return Trace(spans, count, int(is_found.sum()), not gaps, gaps, index.manifest.fields)


class _Counted(NamedTuple):
    first: int
    last: int
    by_source: Counter[str]
    snippets: list[Snippet]


class _Tracer:
    """Two passes over the bundles, which each open a bundle once at most: one finds the spans, and one counts them."""

    def __init__(self, index: Index, tokens: Tokens, cancel: Event | None) -> None:
        self._hashes = tokens.hashes
        self._words = tuple(word.decode() for word in tokens.words(0, len(tokens.hashes)))
        self._cancel = cancel
        is_current = index.manifest.has_current_postings
        self._use_postings = is_current and max(map(len, self._words)) <= LONGEST_TOKEN
        keys = keys_of(tokens.hashes, TRIPLE)
        # By bundle and first token, the end of the longest span that its filters allow.
        self._reaches: dict[Bundle, Integers] = {}
        for bundle in index.bundles:
            stop_if_set(cancel)
            self._reaches[bundle] = reaches(bundle.filters() if is_current else [None], keys)

    def longest_spans(self) -> list[tuple[int, int]]:
        """Return the first and the end token of each span that lies in no other."""
        firsts = np.arange(len(self._words) - TRIPLE + 1)
        ends = firsts + SHORTEST_SPAN - 1  # of the longest span known from each token, or what a span must pass
        # A bundle with the whole text leaves nothing to ask the others, so the likeliest go first.
        for bundle, reach in sorted(self._reaches.items(), key=lambda pair: -pair[1].sum()):
            if hopeful := np.flatnonzero(reach > ends).tolist():
                with bundle.reading():
                    holds = cache(self._opened(bundle).holds)  # a text may repeat itself
                    for first in hopeful:
                        if last := self._longest_from(first, range(ends[first] + 1, reach[first] + 1), holds):
                            np.maximum(ends[first:last], last, out=ends[first:last])
        is_longest = (ends - firsts >= SHORTEST_SPAN) & (np.diff(ends, prepend=0) > 0)
        return list(zip(firsts[is_longest].tolist(), ends[is_longest].tolist(), strict=True))

    def counted(self, spans: Sequence[tuple[int, int]], examples: int) -> list[_Counted]:
        different: dict[Words, _Counted] = {}
        counted = []
        for first, last in spans:
            same = different.setdefault(self._words[first:last], _Counted(first, last, Counter(), []))
            counted.append(same._replace(first=first, last=last))  # it shares that one's totals and snippets
        for bundle, reach in self._reaches.items():
            if hopeful := [span for span in different.values() if reach.item(span.first) >= span.last]:
                with bundle.reading():
                    self._count_in(bundle, hopeful, examples)
        return counted

    def _count_in(self, bundle: Bundle, spans: Sequence[_Counted], examples: int) -> None:
        opened = self._opened(bundle)
        for first, last, by_source, snippets in spans:
            stop_if_set(self._cancel)
            found, hits = opened.find(self._words[first:last], max(0, examples - len(snippets)))
            by_source.update(found)
            for part, rows in bundle.by_part(hits):
                snippets += excerpts_of(part, rows, [self._words[first:last]])

    def _opened(self, bundle: Bundle) -> _InPostings | Stretches:
        if self._use_postings:
            return _InPostings(bundle.postings())
        return Stretches(bundle, self._hashes, SHORTEST_SPAN, self._cancel)

    def _longest_from(self, first: int, lasts: range, holds: Callable[[Words], bool]) -> int | None:
        """Return the greatest of `lasts` at which a span that a bundle holds can end."""

        def lacks(last: int) -> bool:
            stop_if_set(self._cancel)
            return not holds(self._words[first:last])

        if not lasts or lacks(lasts[0]):
            return None
        # In growing steps, since a long phrase is slow to search for and most spans are short.
        low, step = 0, 1
        while low + step < len(lasts) and not lacks(lasts[low + step]):
            low, step = low + step, step * 4
        return lasts[bisect_left(lasts, True, low + 1, min(low + step, len(lasts)), key=lacks) - 1]
