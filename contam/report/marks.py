"""Choose the words to mark in an item and in a copy of it, from the runs of words that the scan aligned."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby, islice, pairwise

from contam.report.passages import ESCAPE, Mark, Pieces, Span, unescaped

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # scripts in which each character stands for a word here
_WORD = re.compile(rf"(?P<blank>\\[nrt])|{ESCAPE}|[{_UNSPACED}]|\d+|[^\W\d_{_UNSPACED}]+")
_LEAST_TEMPLATE = 5  # words; fewer, before or after a copy, agree with an instruction by chance
_NARROW = 12  # words; in a wider gap, a shared word is chance too
_MOST_COMPARED = 300  # words, since comparing takes quadratic time


@dataclass(frozen=True, slots=True)
class _Word:
    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class _Run:
    in_item: Span
    in_document: Span


class CopyMarks:
    """`in_item` and `in_document` have the marks: `match`, `gap` for words that differ, and `template`."""

    def __init__(
        self,
        item: str,
        document: Pieces,
        item_spans: Sequence[Span],
        document_spans: Sequence[Span],
        template: Sequence[Span],
    ) -> None:
        self._item: Pieces = [(0, item)]
        self._document = document
        self._template = template
        self.in_item: list[Mark] = []
        self.in_document: list[Mark] = []

        runs = [_Run(*spans) for spans in zip(item_spans, document_spans, strict=True)]
        own = [number for number, run in enumerate(runs) if not self._is_template(run.in_item)]
        first, last = (own[0], own[-1] + 1) if own else (0, len(runs))
        for run in runs[:first] + runs[last:]:
            if len(_words(self._item, run.in_item)) >= _LEAST_TEMPLATE:
                self._mark_run(run)
        for run in runs[first:last]:
            self._mark_run(run)
        for before, after in pairwise(runs[first:last]):
            self._mark_gap((before.in_item[1], after.in_item[0]), (before.in_document[1], after.in_document[0]))
        self.in_item += [(start, end, "template") for start, end in template]

    def _is_template(self, span: Span) -> bool:
        return any(start <= span[0] and span[1] <= end for start, end in self._template)

    def _mark_run(self, run: _Run) -> None:
        self.in_item.append((*run.in_item, "match"))
        if self._is_template(run.in_item):
            self.in_document.append((*run.in_document, "template"))
            return
        self.in_document.append((*run.in_document, "match"))
        for start, end in self._template:
            # Only the run's end that lies in a template is compared, so that a long run costs no more.
            if start <= run.in_item[0] < end:
                ours = _words(self._item, (run.in_item[0], end))
                self._mark_template(ours, _words(self._document, run.in_document)[: len(ours) + _NARROW])
            elif run.in_item[0] < start < run.in_item[1]:
                ours = _words(self._item, (start, min(end, run.in_item[1])))
                near = run.in_document[0] + start - run.in_item[0] - 10 * _NARROW
                self._mark_template(ours, _words(self._document, (max(near, run.in_document[0]), run.in_document[1])))

    def _mark_template(self, ours: Sequence[_Word], theirs: Sequence[_Word]) -> None:
        _, start, length = _matcher(ours, theirs).find_longest_match()
        if length and 2 * length >= len(ours):
            self.in_document.append((theirs[start].start, theirs[start + length - 1].end, "template"))

    def _mark_gap(self, in_item: Span, in_document: Span) -> None:
        """Mark the words that only one side has. The aligner skips some that both have."""
        ours, theirs = _words(self._item, in_item), _words(self._document, in_document)
        blocks = _matcher(ours, theirs).get_matching_blocks()
        if max(len(ours), len(theirs)) <= _NARROW:
            self.in_item.append((*in_item, "match"))
            self.in_document.append((*in_document, "match"))
        self.in_item += _unshared(ours, {a + n for a, _, length in blocks for n in range(length)})
        self.in_document += _unshared(theirs, {b + n for _, b, length in blocks for n in range(length)})


def _words(pieces: Pieces, span: Span) -> list[_Word]:
    words = (
        _Word(offset + word.start(), offset + word.end(), unescaped(word[0]).casefold())
        for offset, text in pieces
        for word in _WORD.finditer(text, max(0, span[0] - offset), max(0, span[1] - offset))
        if not word["blank"]
    )
    return list(islice(words, _MOST_COMPARED))


def _matcher(ours: Sequence[_Word], theirs: Sequence[_Word]) -> "SequenceMatcher[str]":
    return SequenceMatcher(None, [word.text for word in ours], [word.text for word in theirs], autojunk=False)


def _unshared(words: Sequence[_Word], shared: set[int]) -> Iterator[Mark]:
    for is_shared, numbers in groupby(range(len(words)), shared.__contains__):
        if not is_shared:
            stretch = list(numbers)
            yield words[stretch[0]].start, words[stretch[-1]].end, "gap"
