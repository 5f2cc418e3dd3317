"""Turn an answer's key, such as B or 2, into the text of the choice that it points to."""

import re
from collections.abc import Sequence
from typing import Any

from contam.benchmarks.choices import LETTER, ChoiceList
from contam.benchmarks.spec import AnswerKind
from contam.benchmarks.table import RecordTable
from contam.benchmarks.values import texts_of
from contam.progress import log

HIDDEN = ("-1", "-1.0")  # what a test split holds in place of its labels
_INTEGER = re.compile(r"(\d{1,3})(?:\.0+)?")  # pandas writes 2.0 in a column with gaps
# Where several readings fit a column, the first is taken.
_FOR_INTEGERS: tuple[AnswerKind, ...] = ("index", "number", "label", "text", "letter")
_FOR_TEXT: tuple[AnswerKind, ...] = ("label", "text", "letter", "index", "number")

TextsByRow = list[list[str]]


def resolve_keys(
    table: RecordTable, field: str, values: list[Any], choices: Sequence[ChoiceList], kind: AnswerKind | None
) -> TextsByRow:
    """Replace letters and indexes by their choices.

    One row cannot tell whether 2 is a choice's text, its index or its number, so the whole column decides.
    """
    keys = [_keys(value, row_choices) for value, row_choices in zip(values, choices, strict=True)]
    kinds = _kinds_to_try(values) if kind is None else (kind,)
    readings = {}
    for candidate in kinds:
        if answers := _read_column(candidate, keys, choices):
            readings[candidate] = answers
    if not readings:
        return _read_mixed_column(table, kinds, keys, choices)
    return _best_reading(table, field, readings)


def _kinds_to_try(values: list[Any]) -> tuple[AnswerKind, ...]:
    return _FOR_INTEGERS if any(type(value) is int for value in values) else _FOR_TEXT


def _keys(value: Any, choices: ChoiceList) -> list[str]:
    """Return one row's keys, less any that only hides the answer."""
    if type(value) is int:
        return [] if value == -1 and choices.texts else [str(value)]
    keys = texts_of(value)
    if not choices.texts:
        return keys
    return [key for key in keys if key not in HIDDEN or key in choices.texts]


def _best_reading(table: RecordTable, field: str, readings: dict[AnswerKind, TextsByRow]) -> TextsByRow:
    """Take the first reading, and refuse or warn if another that differs is as likely."""
    best, *others = readings
    rivals = [other for other in others if readings[other] != readings[best]]
    if rivals and best == "text" and not table.typed:
        raise table.error(
            0,
            f"{field!r} could hold the text of the right choice, or its {rivals[0]}. "
            f'Say which in a spec: answer_is = "text" or answer_is = "{rivals[0]}".',
        )
    if best == "index" and "number" in rivals:
        remedy = 'If it counts from 1, set answer_is = "number" in a spec.'
        log.warning(f"{table.path}: {field!r} is taken to count from 0. {remedy}")
    return readings[best]


def _read_column(kind: AnswerKind, keys: TextsByRow, choices: Sequence[ChoiceList]) -> TextsByRow | None:
    """Read every key in one way, or return None if any does not fit it."""
    answers = []
    for row_keys, row_choices in zip(keys, choices, strict=True):
        texts = []
        for key in row_keys:
            text = _read_key(kind, key, row_choices)
            if text is None:
                return None
            texts.append(text)
        answers.append(texts)
    return answers


def _read_mixed_column(
    table: RecordTable, kinds: Sequence[AnswerKind], keys: TextsByRow, choices: Sequence[ChoiceList]
) -> TextsByRow:
    """Read a column that no one reading fits. The reading that fits most keys is tried first."""

    def misfits(kind: AnswerKind) -> int:
        rows = zip(keys, choices, strict=True)
        return sum(_read_key(kind, key, row_choices) is None for row_keys, row_choices in rows for key in row_keys)

    best, *others = sorted(kinds, key=misfits)
    # One column never counts both from 0 and from 1.
    ruled_out = "index" if best == "number" else "number"
    ranked = [best, *(kind for kind in others if kind != ruled_out)]
    return [
        [_read_by_first_fit(table, position, key, choices[position], ranked) for key in row_keys]
        for position, row_keys in enumerate(keys)
    ]


def _read_by_first_fit(
    table: RecordTable, position: int, key: str, choices: ChoiceList, kinds: list[AnswerKind]
) -> str:
    for kind in kinds:
        if (text := _read_key(kind, key, choices)) is not None:
            return text
    if len(kinds) == 1:  # the spec names it
        is_pointer = kinds[0] != "text"
    else:
        is_pointer = bool(LETTER.fullmatch(key.strip()) or _INTEGER.fullmatch(key.strip()))
    if not is_pointer:
        return key  # an answer in other words than its choice
    raise table.error(position, f"the answer {key!r} points to none of its {len(choices.texts)} choices. Correct it.")


def _read_key(kind: AnswerKind, key: str, choices: ChoiceList) -> str | None:
    texts = choices.texts
    if not texts:
        return key
    stripped = key.strip()
    if kind == "text":
        if key in texts:
            return key
        return next((text for text in texts if text.strip() == stripped), None)
    position = _position(kind, stripped, choices.labels)
    return texts[position] if 0 <= position < len(texts) else None


def _position(kind: AnswerKind, key: str, labels: Sequence[str]) -> int:
    """Return the position among the choices that a key points to, or -1."""
    if kind == "label":
        known = [label.strip("(.) ").upper() for label in labels]
        wanted = key.strip("(.)").upper()
        return known.index(wanted) if wanted in known else -1
    if kind == "letter":
        letter = LETTER.fullmatch(key)
        return ord(letter[1].upper()) - ord("A") if letter else -1
    integer = _INTEGER.fullmatch(key)
    if not integer:
        return -1
    return int(integer[1]) - 1 if kind == "number" else int(integer[1])
