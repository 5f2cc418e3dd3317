"""Decide whether an item's answer, or its choices, stand beside a copy of its input."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from contam.benchmarks.item import Item
from contam.corpus.batch import pack
from contam.finders.overlap import cues
from contam.finders.overlap.align import Weights, locate
from contam.finders.overlap.choices import BETWEEN, ChoicePlaces, find_choices, keys_for, listed, singled_out
from contam.finders.overlap.page import HitPage, Span, places
from contam.finders.overlap.patterns import SHORT
from contam.text.arrays import Hashes
from contam.text.tokens import WORD, tokenise

_WORKING = 300  # tokens of a worked solution that may come before "the answer is"
_AFTER, _BEFORE = 40, 12  # tokens between the input and its answer
_LONG = 40 * WORD  # a worked answer this long often loses parts, such as calculator notes, when it is copied
_MINUS = ("-", "−", "-$")
_GUESSABLE = frozenset((b"yes", b"no", b"true", b"false"))


@dataclass(frozen=True, slots=True)
class _Text:
    words: list[bytes]
    hashes: Hashes
    weights: Weights
    weight: int
    negative: bool


@dataclass(frozen=True, slots=True)
class Beside:
    """What was found around one copy of an input."""

    answer: Span | None
    confirmed: bool  # the text of its answer or of most of its choices is there, not just a letter


class ItemAnswers:
    """One item's answers and choices, tokenised."""

    def __init__(self, item: Item) -> None:
        spellings = dict.fromkeys(form for answer in item.answers for form in _spellings(answer))
        typed = [*item.choices, *spellings]
        tokens = tokenise(*pack(typed))
        weights = tokens.weights()
        texts = [
            _Text(
                tokens.words(a, b),
                tokens.hashes[a:b].copy(),
                weights[a:b],
                int(weights[a:b].sum()),
                text.lstrip(" $").startswith(_MINUS),
            )
            for text, (a, b) in zip(typed, pairwise(tokens.bounds.tolist()), strict=True)
        ]
        self._item = item
        self._choices = [text.words for text in texts[: len(item.choices)]]
        self._answers = [text for text in texts[len(item.choices) :] if text.words]
        self._right = [number for number, choice in enumerate(item.choices) if choice in item.answers]
        self._listed = sum(len(choice) + BETWEEN for choice in self._choices)
        longest = max((len(text.words) for text in self._answers), default=0)
        self.reach = 3 * longest + self._listed + _AFTER + _WORKING  # tokens on either side that may be looked at

    def beside(self, page: HitPage, start: int, end: int) -> Beside:
        """Look around the input, which takes tokens `start` up to `end`."""
        if not self._choices:
            answer = self._alone(page, start, end, self._answers, []) if self._answers else None
            return Beside(answer, answer is not None)
        own = page.words(start, end)
        if any(
            page.words(start - k, start - k + len(choice)) == choice
            for choice in self._choices
            for k in places(choice, own)
        ):
            return Beside(None, False)  # a choice that restates the input, with the next choice after it
        after = find_choices(page, self._choices, end, end + self._listed + _AFTER)
        before = find_choices(page, self._choices, start - self._listed - _BEFORE, start)
        following = listed(after)
        chosen = self._stands_first(after, end)
        is_wrong = chosen is not None and not self._is_right(page, chosen, after[chosen])
        # The right choice on a line of its own is the answer, whatever list the text has further on.
        right = None if chosen is None or chosen in following or is_wrong else after[chosen]
        stands_alone = right is not None and right[0] == end and "\n" in page.gap(right[1])
        # Choices just before a question are its own only if none follow it.
        if not stands_alone and (found := following or (listed(before) if chosen is None else {})):
            return Beside(self._keyed(page, start, end, found), 2 * len(found) >= len(self._choices))
        keys = self._keys(page, {})
        label = None if stands_alone else cues.lettered(page, end, end + self._listed + cues.CLOSE)
        if label is not None:  # choices, in other words
            return Beside(self._marked(page, label + 1, self._answers, keys), False)
        answer = self._alone(page, start, end, [] if is_wrong else self._answers, keys)
        return Beside(answer, answer is not None and page.words(*answer) not in [[key] for key in keys])

    @staticmethod
    def _stands_first(found: ChoicePlaces, end: int) -> int | None:
        first = min(found, key=found.__getitem__, default=None)
        return first if first is not None and found[first][0] - end <= cues.CLOSE else None

    def _is_right(self, page: HitPage, number: int, place: Span) -> bool:
        """Say whether a place holds the right choice. Choices such as -1 and 1 differ only in their characters."""
        alike = [other for other, words in enumerate(self._choices) if words == self._choices[number]]
        if len(alike) > 1:
            start, end = page.span(*place)
            there = [
                other for other in alike if self._item.choices[other].strip() in page.text[max(0, start - 3) : end + 3]
            ]
            number = max(there, key=lambda other: len(self._item.choices[other]), default=-1)
        return number in self._right

    def _keys(self, page: HitPage, found: ChoicePlaces) -> list[bytes]:
        return keys_for(page, self._right[0], found, len(self._choices)) if self._right else []

    def _alone(self, page: HitPage, start: int, end: int, texts: Sequence[_Text], keys: Sequence[bytes]) -> Span | None:
        """Find an answer where there is no list of choices."""
        phrases = [text for text in texts if text.weight >= 2 * WORD]
        for text in phrases:
            if found := _copy(page, text, end, page.high, end + _AFTER):
                return found
        if found := self._marked(page, end, texts, keys):
            return found
        for words in _forms(texts, keys[:1]):
            is_there = page.words(end, end + len(words)) == words and self._has_sign(page, end, words)
            if is_there and cues.stands_alone(page, end, words, not page.breaks(end)):
                return end, end + len(words)
        for text in phrases:
            low = max(start - _BEFORE - len(text.words) * 3 // 2, page.low)
            if (found := _copy(page, text, low, start, start)) and not self._choices:
                return found
        return self._before(page, start, end, texts, keys)

    def _marked(
        self, page: HitPage, first: int, texts: Sequence[_Text], keys: Sequence[bytes], ignored: bytes = b""
    ) -> Span | None:
        """Find an answer that follows a marker, before the next question."""
        for words in _forms(texts, keys):
            for at in page.find(words, first, first + _WORKING):
                if cues.marker_of(page, at, first, first + cues.CLOSE, ignored) is None:
                    continue
                if cues.same_question(page, first, at + 1) and self._completes(page, at, words):
                    return at, at + len(words)
        return None

    def _before(
        self, page: HitPage, start: int, end: int, texts: Sequence[_Text], keys: Sequence[bytes]
    ) -> Span | None:
        """Find an answer just before token `start`: after a marker, or in a cell of its own."""
        for words in _forms(texts, keys):
            for at in page.find(words, start - _BEFORE - len(words), start):
                last = at + len(words)
                marker = cues.marker_of(page, at, page.low, start)
                is_guessable = len(words) == 1 and (len(words[0]) == 1 or words[0] in _GUESSABLE)
                if marker is None:
                    own_cell = page.breaks(at) and (page.breaks(last) or page.gap(last) == ",")
                    found = (
                        own_cell and last == start and words[0] not in keys[1:] and not page.gap(last).startswith(":")
                    )
                else:
                    found = self._completes(page, at, words) and cues.same_question(page, at, last + (last < start))
                    found = found and not (is_guessable and cues.ends_a_question(page, marker))
                if found and not (is_guessable and cues.has_marker(page, end)):
                    return at, last
        return None

    def _has_sign(self, page: HitPage, at: int, words: list[bytes]) -> bool:
        """Tell -18 from 18, which have the same token."""
        signs = {text.negative for text in self._answers if text.words == words}
        return not signs or not words[0].isdigit() or page.gap(at).endswith(_MINUS) in signs

    def _completes(self, page: HitPage, at: int, words: list[bytes]) -> bool:
        """Rule out "Answer: a dog" for A, "Answer: 3.5" for 3, and a wrong choice that begins like the right one."""
        end = at + len(words)
        gap = page.gap(end)
        following = page.words(end, end + 1)
        if not self._has_sign(page, at, words):
            return False
        if words == [b"a"] and gap[:1] in " :" and not page.breaks(end):
            return any(page.words(end, end + len(text.words)) == text.words for text in self._answers)
        if words[-1].isdigit() and following and following[0].isdigit() and re.fullmatch(r"[.,/]| ?[-+*x×] ?", gap):
            return not following[0].strip(b"0") and gap == "."
        if words in self._choices and not self._is_right(page, self._choices.index(words), (at, end)):
            return len(words) == 1 and len(words[0]) == 1 and page.words(at - 1, at) != [b"is"]  # a key, then
        return not any(len(other) > len(words) and page.words(at, at + len(other)) == other for other in self._choices)

    def _keyed(self, page: HitPage, start: int, end: int, found: ChoicePlaces) -> Span | None:
        """Find what singles out the right one of a list of choices."""
        first, last = min(found.values())[0], max(found.values())[1]
        keys = self._keys(page, found)
        after = max(last, end)
        ignored = b"label" if b"label" in page.words(first, last) else b""  # in JSON, each choice may have one
        if marked := self._marked(page, after, self._answers, keys, ignored):
            return marked
        if (key := page.words(after, after + 1)) and key[0] in keys and cues.stands_alone(page, after, key, False):
            return after, after + 1
        if cues.has_marker(page, after, ignored):
            return None
        # A key may also come first, or between the question and the list. "Answers: A) ..." is none.
        label = b"".join(page.words(first - 1, first))
        has_label = label in (b"a", b"1") and not page.gap(first).endswith(('"', "'", "\n"))
        listing = first - 1 if has_label else first
        for edge in {min(listing, start), listing}:
            if marked := self._before(page, edge, after, self._answers, keys):
                return marked
        chosen = singled_out(page, found)
        return found[chosen] if chosen is not None and chosen in self._right else None


def _forms(texts: Sequence[_Text], keys: Sequence[bytes]) -> list[list[bytes]]:
    return [*(text.words for text in texts), *([key] for key in keys)]


def _spellings(answer: str) -> Iterator[str]:
    yield answer
    if re.fullmatch(r"[1-9]\d{3,20}|[1-9]\d{0,2}(,\d{3}){1,6}", answer.strip()):
        yield from (f"{int(answer.replace(',', '')):{grouping}}" for grouping in ("", ","))


def _copy(page: HitPage, text: _Text, low: int, high: int, latest: int) -> Span | None:
    """Find an answer of several words that starts by `latest`: a short one whole, a longer one nearly."""
    if text.weight <= SHORT:
        at = next(page.find(text.words, low, min(high, latest + len(text.words))), None)
        return None if at is None else (at, at + len(text.words))
    need = text.weight * (6 if text.weight >= _LONG else 8) // 10
    found = locate(text.hashes, text.weights, need, page.tokens.hashes, low, high, latest)
    return found if found[0] >= 0 else None
