"""Find sequences of tags, such as DET ADJ* NOUN, in time that grows with the annotation's length alone."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from contam.errors import ContamError
from contam.finders.labels.arrays import Records
from contam.finders.labels.tagsets import TagSet
from contam.text.arrays import Integers
from contam.text.jit import kernel, leaf

_MOST_TAGS = 62  # each is a bit of one integer
_DEEPEST = 20
_ANY = (".", "_")
_END = ""  # the symbol after the last
_SYMBOL = re.compile(r"[()|*+?]|[^\s()|*+?]+")
_EXAMPLE = 'Write tags with *, +, ?, | and brackets, and . for any tag, as in "DET ADJ* (NOUN|PROPN)+".'


class Symbol(NamedTuple):
    """A tag, bracket or operator of a pattern."""

    text: str
    column: int


@dataclass(frozen=True, slots=True)
class _Part:
    """Of a part of a pattern: whether it can be empty, and the states, as bits, where it can begin and end."""

    empty: bool
    firsts: int
    lasts: int


class Pattern:
    """A Glushkov automaton, with one state for each tag that the pattern names."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._tags: list[Symbol] = []  # by state
        self._follows: list[int] = []  # by state: the states that may come next, as bits
        symbols = [Symbol(found[0], found.start() + 1) for found in _SYMBOL.finditer(text)]
        self._unread = [Symbol(_END, len(text) + 1), *reversed(symbols)]
        self._whole = self._choice(0)
        if self._next() != _END:
            raise self._error("this bracket closes nothing")
        if self._whole.empty:
            raise self._error("it would match where there is no tag at all", 1)

    def foreign_tag(self, tag_set: TagSet) -> Symbol | None:
        """Return the first of its tags that a set lacks."""
        return next((tag for tag in self._tags if tag.text not in _ANY and tag.text not in tag_set.tags), None)

    def check(self, tag_sets: list[TagSet]) -> None:
        """Refuse a pattern that fits none of the sets."""
        misfits = []
        for tag_set in tag_sets:
            stranger = self.foreign_tag(tag_set)
            if stranger is None:
                return
            misfits.append((stranger, tag_set))
        (name, column), closest_set = max(misfits, key=lambda misfit: misfit[0].column)
        known = {tag.lower(): tag for tag_set in tag_sets for tag in tag_set.tags}
        if name in known.values():
            raise self._error(f"{name} is no tag of {closest_set.name}, as the tags before it are", column)
        cause = f"{name} is no tag of {', '.join(tag_set.name for tag_set in tag_sets)}"
        if close := get_close_matches(name.lower(), known, 1):
            cause += f" ({known[close[0]]} is)"
        raise self._error(cause, column)

    def find(self, tag_set: TagSet, annotations: Records) -> Integers:
        """Return a row of first and last annotation for each match: the leftmost and longest, with no overlap."""
        states_of_tag = np.zeros(len(tag_set.tags), np.int64)
        for state, wanted in enumerate(self._tags):
            fits = [wanted.text in (tag, tag_set.bare(tag), *_ANY) for tag in tag_set.tags]
            states_of_tag[fits] |= 1 << state
        follows = np.array(self._follows, np.int64)
        live = np.zeros(len(annotations), np.int64)
        matches = np.empty((len(annotations), 2), np.int64)
        count = _match(annotations, states_of_tag, follows, self._whole.firsts, self._whole.lasts, live, matches)
        return matches[:count]

    def _next(self) -> str:
        return self._unread[-1].text

    def _choice(self, depth: int) -> _Part:
        part = self._sequence(depth)
        while self._next() == "|":
            self._unread.pop()
            other = self._sequence(depth)
            part = _Part(part.empty or other.empty, part.firsts | other.firsts, part.lasts | other.lasts)
        return part

    def _sequence(self, depth: int) -> _Part:
        part = self._repeated(depth)
        while self._next() not in (_END, "|", ")"):
            then = self._repeated(depth)
            self._link(part.lasts, then.firsts)
            firsts = part.firsts | then.firsts if part.empty else part.firsts
            lasts = then.lasts | part.lasts if then.empty else then.lasts
            part = _Part(part.empty and then.empty, firsts, lasts)
        return part

    def _repeated(self, depth: int) -> _Part:
        part = self._single(depth)
        while self._next() in ("*", "+", "?"):
            operator = self._unread.pop().text
            if operator != "?":
                self._link(part.lasts, part.firsts)
            part = _Part(part.empty or operator != "+", part.firsts, part.lasts)
        return part

    def _single(self, depth: int) -> _Part:
        """Read one tag, or what is in one pair of brackets."""
        if self._next() in (_END, ")", "|", "*", "+", "?"):
            raise self._error("a tag is missing")
        if len(self._tags) == _MOST_TAGS or depth > _DEEPEST:
            raise self._error(f"a pattern may have {_MOST_TAGS} tags, in brackets {_DEEPEST} deep")
        symbol = self._unread.pop()
        if symbol.text == "(":
            part = self._choice(depth + 1)
            if self._next() != ")":
                raise self._error("this bracket is never closed", symbol.column)
            self._unread.pop()
            return part
        state_bit = 1 << len(self._tags)
        self._tags.append(symbol)
        self._follows.append(0)
        return _Part(empty=False, firsts=state_bit, lasts=state_bit)

    def _link(self, lasts: int, firsts: int) -> None:
        """Let each of `firsts` come after each of `lasts`."""
        for state in range(len(self._follows)):
            if lasts & (1 << state):
                self._follows[state] |= firsts

    def _error(self, cause: str, column: int = 0) -> ContamError:
        column = column or self._unread[-1].column
        return ContamError(f'Pattern "{self.text[:200]}", column {column}: {cause}. {_EXAMPLE}')


@kernel
def _match(
    annotations: Records,
    states_of_tag: Integers,
    follows: Integers,
    firsts: int,
    lasts: int,
    live: Integers,
    matches: Integers,
) -> int:
    # Backwards first, for the states from which a match can still end. Then no attempt fails, and none is repeated.
    size = len(annotations)
    for at in range(size - 1, -1, -1):
        useful = lasts
        if at + 1 < size and annotations[at + 1].follows:
            useful |= _states_before(follows, live[at + 1])
        live[at] = useful & states_of_tag[annotations[at].tag]
    count = at = 0
    while at < size:
        first = at
        current = live[at] & firsts
        if current:
            while at + 1 < size and annotations[at + 1].follows:
                current = _states_after(follows, current) & live[at + 1]
                if not current:
                    break
                at += 1
            matches[count, 0], matches[count, 1] = first, at
            count += 1
        at += 1
    return count


@leaf
def _states_before(follows: Integers, states: int) -> int:
    before = 0
    for state in range(len(follows)):
        if follows[state] & states:
            before |= 1 << state
    return before


@leaf
def _states_after(follows: Integers, states: int) -> int:
    after = 0
    for state in range(len(follows)):
        if states & (1 << state):
            after |= follows[state]
    return after
