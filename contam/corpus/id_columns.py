"""Token ids in the fields of records: which lists are ids, and their text."""

import re
from array import array
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from contam.corpus import field_names
from contam.corpus.token_ids import decode, why_misfit, why_unknown
from contam.corpus.vocabulary import IGNORED_LABEL, Ids, load_vocabulary

_LEAST_UNNAMED_IDS = 16
_HIGHEST_CLASS = 255  # a list that stays below it is a mask, tags or bytes
_HIGHEST_NUMBER = 1 << 62
_NAMED_ENDINGS = ("_input_ids", "_token_ids")
_PLACES = re.compile("position|offset|word_ids")  # such lists stand beside ids, and look like them
_CHECKED_IDS = 1 << 10  # of a block of records


class UndecodableError(Exception):
    """Its message is the cause, with the remedy."""


def whole_numbers(values: list[Any]) -> Ids | None:
    """Return a list as an array if it holds whole numbers. A null among them counts as padding."""
    if not values or not (values[0] is None or type(values[0]) is int):
        return None
    with suppress(TypeError, OverflowError):
        return np.frombuffer(array("q", values), np.int64)
    if set(map(type, values)) - {type(None)} != {int}:
        return None
    return np.array([-1 if value is None else max(-_HIGHEST_NUMBER, min(value, _HIGHEST_NUMBER)) for value in values])


def names_ids(key: str) -> bool:
    return key in field_names.TOKEN_IDS or key.endswith(_NAMED_ENDINGS)


def could_be_ids(key: str, numbers: Ids, beside_ids: bool = False) -> bool:
    """Judge a list of whole numbers by its name, or else by its values."""
    if names_ids(key):
        return True
    is_long = len(numbers) >= _LEAST_UNNAMED_IDS or (key == "labels" and beside_ids)
    if not is_long or _PLACES.search(key):
        return False
    return bool(numbers.max() > _HIGHEST_CLASS and numbers.min() >= IGNORED_LABEL)


class RowDecoder:
    """Decodes the lists of one record."""

    def __init__(self, tokenizer: str) -> None:
        self._vocabulary = load_vocabulary(tokenizer)
        self._first: Ids | None = None

    @property
    def has_decoded(self) -> bool:
        return self._first is not None

    def text(self, ids: Ids) -> str | None:
        """Return None for labels that only repeat the first list."""
        if self._first is None:
            self._first = ids
        elif len(ids) == len(self._first) and ((ids == self._first) | (ids < 0)).all():
            return None
        kinds = self._vocabulary.kinds(ids)
        if cause := why_unknown(self._vocabulary, ids, kinds):
            raise UndecodableError(cause)
        return decode(self._vocabulary, ids, kinds)


def why_records_misfit(records: Iterable[object], tokenizer: str) -> str | None:
    """Judge a tokeniser by the first ids of some records. To judge them all would take ten times as long."""
    sample: list[Ids] = []
    size = 0
    for ids in (ids for record in records for ids in id_lists(record)):
        sample.append(ids)
        size += len(ids)
        if size >= _CHECKED_IDS:
            break
    return why_misfit(load_vocabulary(tokenizer), sample)


def id_lists(record: object) -> list[Ids]:
    """Return a record's lists of ids: those named so, or in a record with no text, those that look so."""
    if not isinstance(record, Mapping):
        return []
    try:
        lists = list(_number_lists("", record))
    except RecursionError:  # it will be found unreadable
        return []
    named = [numbers for key, numbers in lists if names_ids(key)]
    if named or any(isinstance(record.get(key), str | bytes) for key in field_names.TEXT):
        return named
    return [numbers for key, numbers in lists if could_be_ids(key, numbers)]


def _number_lists(key: str, value: object) -> Iterator[tuple[str, Ids]]:
    if isinstance(value, Mapping):
        for inner_key, inner in value.items():
            yield from _number_lists(str(inner_key), inner)
    elif isinstance(value, list) and (numbers := whole_numbers(value)) is not None:
        yield key, numbers
    elif isinstance(value, list):
        for inner in value:
            yield from _number_lists(key, inner)
