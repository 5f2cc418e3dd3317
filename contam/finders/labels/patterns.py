"""Find sequences of tags, such as DET ADJ* NOUN, in time that grows with the annotation's length alone."""

import re
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np

from contam.errors import ContamError
from contam.finders.labels.arrays import Records
from contam.finders.labels.tagsets import TagSet
from contam.text.arrays import Integers
from contam.text.jit import kernel, leaf

_MOST_TAGS, _DEEPEST = 62, 20
_ANY = (".", "_")
_PART = re.compile(r"[()|*+?]|[^\s()|*+?]+")
_EXAMPLE = 'Write tags with *, +, ?, | and brackets, and . for any tag, as in "DET ADJ* (NOUN|PROPN)+".'


@dataclass(frozen=True, slots=True)
class _Part:
    """Of a part of a pattern: whether it can be empty, and the places, as bits, where it can begin and end."""

    empty: bool
    firsts: int
    lasts: int


class Pattern:
    """A Glushkov automaton, with one state for each tag that the pattern names."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.names: list[tuple[str, int]] = []  # each tag, and its column
        self._follows: list[int] = []
        self._parts = [("", len(text) + 1), *((part[0], part.start() + 1) for part in _PART.finditer(text))]
        self._parts[1:] = self._parts[:0:-1]
        self._whole = self._choice(0)
        if len(self._parts) > 1:
            raise self._error("this bracket closes nothing")
        if self._whole.empty:
            raise self._error("it would match where there is no tag at all", 1)

    def stranger(self, tag_set: TagSet) -> tuple[str, int] | None:
        """Return the first of its tags that a set lacks, with its column."""
        return next((name for name in self.names if name[0] not in _ANY and name[0] not in tag_set.tags), None)

    def check(self, tag_sets: list[TagSet]) -> None:
        """Refuse a pattern that fits none of the sets."""
        strangers = [self.stranger(tag_set) for tag_set in tag_sets]
        if all(strangers):
            (name, column), tag_set = max(zip(filter(None, strangers), tag_sets, strict=True), key=lambda s: s[0][1])
            known = {tag.lower(): tag for one in tag_sets for tag in one.tags}
            close = get_close_matches(name.lower(), known, 1)
            cause = f"{name} is no tag of {', '.join(one.name for one in tag_sets)}"
            if name in known.values():
                cause = f"{name} is no tag of {tag_set.name}, as the tags before it are"
            elif close:
                cause += f" ({known[close[0]]} is)"
            raise self._error(cause, column)

    def find(self, tag_set: TagSet, annotations: Records) -> Integers:
        """Return a row of first and last annotation for each match: the leftmost and longest, with no overlap."""
        states = np.zeros(len(tag_set.tags), np.int64)
        for state, (name, _) in enumerate(self.names):
            states[[name in (tag, tag_set.bare(tag), *_ANY) for tag in tag_set.tags]] |= 1 << state
        follows = np.array(self._follows, np.int64)
        return _matches(annotations, states, follows, self._whole.firsts, self._whole.lasts)

    def _choice(self, depth: int) -> _Part:
        part = self._sequence(depth)
        while self._parts[-1][0] == "|":
            self._parts.pop()
            other = self._sequence(depth)
            part = _Part(part.empty or other.empty, part.firsts | other.firsts, part.lasts | other.lasts)
        return part

    def _sequence(self, depth: int) -> _Part:
        part = self._repeated(depth)
        while self._parts[-1][0] not in ("", "|", ")"):
            then = self._repeated(depth)
            self._link(part.lasts, then.firsts)
            firsts, lasts = part.firsts | then.firsts * part.empty, then.lasts | part.lasts * then.empty
            part = _Part(part.empty and then.empty, firsts, lasts)
        return part

    def _repeated(self, depth: int) -> _Part:
        if self._parts[-1][0] in ("", *")|*+?"):
            raise self._error("a tag is missing")
        if len(self.names) == _MOST_TAGS or depth > _DEEPEST:
            raise self._error(f"a pattern may have {_MOST_TAGS} tags, in brackets {_DEEPEST} deep")
        name, column = self._parts.pop()
        if name == "(":
            part = self._choice(depth + 1)
            if self._parts[-1][0] != ")":
                raise self._error("this bracket is never closed", column)
            self._parts.pop()
        else:
            part = _Part(False, 1 << len(self.names), 1 << len(self.names))
            self.names.append((name, column))
            self._follows.append(0)
        while self._parts[-1][0] in ("*", "+", "?"):
            sign = self._parts.pop()[0]
            self._link(part.lasts * (sign != "?"), part.firsts)
            part = _Part(part.empty or sign != "+", part.firsts, part.lasts)
        return part

    def _link(self, lasts: int, firsts: int) -> None:
        self._follows = [nexts | firsts * (lasts >> state & 1) for state, nexts in enumerate(self._follows)]

    def _error(self, cause: str, column: int = 0) -> ContamError:
        return ContamError(f'Pattern "{self.text[:200]}", column {column or self._parts[-1][1]}: {cause}. {_EXAMPLE}')


@leaf
def _step(follows: Integers, current: int) -> int:
    following = 0
    for state in range(len(follows)):
        following |= follows[state] * (current >> state & 1)
    return following


@kernel
def _matches(annotations: Records, states: Integers, follows: Integers, firsts: int, lasts: int) -> Integers:
    # Backwards first, for the states from which a match can still end. Then no attempt fails, and none is repeated.
    size = len(annotations)
    live = np.zeros(size + 1, np.int64)
    for at in range(size - 1, -1, -1):
        useful = lasts
        if at + 1 < size and annotations[at + 1].follows:
            for state in range(len(follows)):
                useful |= (1 if follows[state] & live[at + 1] else 0) << state
        live[at] = useful & states[annotations[at].tag]
    found, count, at = np.empty((size, 2), np.int64), 0, 0
    while at < size:
        current, first = live[at] & firsts, at
        if current:
            while at + 1 < size and annotations[at + 1].follows and _step(follows, current) & live[at + 1]:
                current, at = _step(follows, current) & live[at + 1], at + 1
            found[count, 0], found[count, 1], count = first, at, count + 1
        at += 1
    return found[:count]
