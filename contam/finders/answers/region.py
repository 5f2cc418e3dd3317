"""The text that follows a copy, up to where the next item begins."""

import re
from functools import cached_property

from contam.finders.answers.page import HitPage

REACH = 4000  # tokens after a copy in which its answer is sought

_ASKING = "question|problem|exercise|pregunta|frage|domanda|pergunta|вопрос|задача|问题|問題|题目|질문|คำถาม|السؤال"
_NEXT_ITEM = re.compile(
    rf"""(?:\b|\\n)(?:Q|(?i:{_ASKING}))\W{{0,2}}\d*\\?["']?[:：]"""
    r"""|\}[\s,]*\{\s*\\?["'](?!role|from|speaker|author|sender|type|content|value)"""
)
_LEAD_LABEL = re.compile(r"""([^\W\d]+)[ #]?\d*\\?["']?\s*[:：]\W*$|(?:^|\n|\\n)\s*(\d{1,4})[.)]\s+$""")
_LABELS_OF_ANY_TURN = ("content", "value", "text", "user", "human", "message")
_QUESTION_END = re.compile(r"""[?？](?=\s*(?:\n|\\n|\\?"|\Z)| +(?:A|Answer):)""")
_LINE_BREAK = re.compile(r"\n|\\n")
_THEN_ANSWERED = re.compile(r"(?:\\n|\W){0,12}(?:A[:.)]|(?i:answer|ans|solution)\W{0,2}:|a[.)] |####)")
_TELLING_WORD = re.compile(r"\d+|[^\W\d]{5,}")
_SAID_OF_ANY_ITEM = frozenset(
    "about above answer choice choices correct final following option options problem question result right "
    "should think total which would".split()
)
_LONGEST_QUESTION = 600


class Region:
    """It starts at token `first`, and ends by `last` at the latest. The copy itself starts at token `copy`."""

    def __init__(self, page: HitPage, copy: int, first: int, last: int) -> None:
        self.page = page
        self.copy = copy
        self.first = first
        self.last = min(last, first + REACH, page.high)

    def from_token(self, token: int) -> "Region":
        """Return the rest of it. What looked like another item before that token was a part of this one."""
        return Region(self.page, self.copy, max(token, self.first), self.last if self.last >= token else self.page.high)

    def holds(self, token: int) -> bool:
        """Say whether no other item begins before a token."""
        if token <= self.first:
            return True
        start, end = self.page.end(self.first), self.page.start(token)
        return token < self.last and self._next_label(start, end) is None and not self._asks_anew(start, end)

    def end(self) -> int:
        """Return the character at which the next item's label or record begins, or else the region's last."""
        start, end = self.page.end(self.first), self.page.start(self.last)
        label = self._next_label(start, end)
        return end if label is None else label

    def _next_label(self, start: int, end: int) -> int | None:
        if found := _NEXT_ITEM.search(self.page.text, start, end):
            end = found.start()
        again = self._own_label_again and self._own_label_again.search(self.page.text, start, end)
        first = again or found
        return first.start() if first else None

    @cached_property
    def _own_label_again(self) -> re.Pattern[str] | None:
        """What led up to this copy, a field's name or a number, will lead up to the next item too."""
        start = self.page.start(self.copy)
        label = _LEAD_LABEL.search(self.page.text[max(0, start - 32) : start])
        if label is None or (label[1] or "").lower() in _LABELS_OF_ANY_TURN:
            return None
        if label[2]:
            return re.compile(rf"(?:\n|\\n)\s*{int(label[2]) + 1}[.)]\s")
        return re.compile(rf"""{label[1]}(?<![^\W\dn]{label[1]})[ #]?\d*\\?["']?\s*[:：]""")

    def _asks_anew(self, start: int, end: int) -> bool:
        """Say whether a line asks about something else. Reasoning asks questions too, but in the item's own words."""
        text = self.page.text
        for mark in _QUESTION_END.finditer(text, start, end):
            line = _LINE_BREAK.split(text[max(start, mark.start() - _LONGEST_QUESTION) : mark.start()])[-1]
            words = set(_TELLING_WORD.findall(line.lower())) - _SAID_OF_ANY_ITEM
            new = words - self._own_words
            stands_as_item = any(map(str.isdigit, new)) or _THEN_ANSWERED.match(text, mark.end())
            if stands_as_item and 2 * len(new) > len(words):
                return True
        return False

    @cached_property
    def _own_words(self) -> set[str]:
        return set(_TELLING_WORD.findall(self.page.text[self.page.start(self.copy) : self.page.end(self.first)].lower()))
