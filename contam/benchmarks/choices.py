"""Read an item's choices, in any of their usual shapes."""

import re
from typing import Any, NamedTuple

from contam.benchmarks.values import text_of, texts_of

LETTER = re.compile(r"\(?([A-Za-z])[.):]?")
_BULLET = re.compile(r"^\s*(\(?[A-Za-z][.)]|-)\s+")
_SCORES = {"0", "1", "0.0", "1.0"}
_MARKS_OF_RIGHT = ("1", "1.0", "True")


class ChoiceList(NamedTuple):
    texts: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()  # their own, such as "A" or "1"
    right: tuple[str, ...] = ()  # if they mark the answer themselves


def choices_of(value: Any) -> ChoiceList | None:
    """Return the choices in one field, or None if it holds no list or object."""
    if isinstance(value, list):
        return _from_list(value)
    if isinstance(value, dict):
        return _from_object(value)
    if value is None or value == "":
        return ChoiceList()
    return None


def listed_choices(text: str) -> ChoiceList:
    """Return the choices of a text that has one on each line, after a letter such as (A) or a dash."""
    return ChoiceList(tuple(_BULLET.sub("", line) for line in text.split("\n") if line.strip()))


def _from_list(members: list[Any]) -> ChoiceList:
    """Read ["red", "blue"], or [{"label": "A", "text": "red"}, ...]."""
    texts = tuple(map(text_of, members))
    if not members or not isinstance(members[0], dict):
        return ChoiceList(texts)
    labels = [member.get("label", member.get("key")) if isinstance(member, dict) else None for member in members]
    return ChoiceList(texts, labels=tuple(map(text_of, labels)))


def _from_object(value: dict[str, Any]) -> ChoiceList:
    """Read {"text": [...], "label": [...]}, {"red": 1, "blue": 0}, or {"A": "red", "B": "blue"}."""
    texts = value.get("text", value.get("choices"))
    if isinstance(texts, list):
        marks = value.get("labels")
        if isinstance(marks, list):
            return _marked(texts, marks)
        return ChoiceList(tuple(map(text_of, texts)), labels=tuple(texts_of(value.get("label"))))

    keyed_by_letter = all(map(LETTER.fullmatch, value))
    if not keyed_by_letter and all(str(mark) in _SCORES for mark in value.values()):
        return _marked(list(value), list(value.values()))

    filled = {label: text for label, text in value.items() if text is not None}  # Parquet pads with nulls
    return ChoiceList(tuple(map(text_of, filled.values())), labels=tuple(filled))


def _marked(texts: list[Any], marks: list[Any]) -> ChoiceList:
    right = (text_of(text) for text, mark in zip(texts, marks, strict=False) if str(mark) in _MARKS_OF_RIGHT)
    return ChoiceList(tuple(map(text_of, texts)), right=tuple(right))
