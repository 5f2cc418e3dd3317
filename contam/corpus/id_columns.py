"""Token ids in the fields of records: which lists are ids, and their text."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from contam.corpus import field_names
from contam.corpus.token_ids import ABOUT_IDS, decode, why_misfit, why_unknown
from contam.corpus.vocabulary import IGNORED_LABEL, Ids, load_vocabulary

_LEAST_UNNAMED_IDS = 16
_HIGHEST_CLASS = 255  # a list that stays below it is a mask, tags or bytes
_NAMED_ENDINGS = ("_input_ids", "_token_ids")
_PLACES = re.compile("position|offset|word_ids")  # such lists stand beside ids, and look like them
_CHECKED_IDS = 1 << 10  # of a block of records


class UndecodableError(Exception):
    """Its message is the cause, with the remedy."""


def names_ids(key: str) -> bool:
    return key in field_names.TOKEN_IDS or key.endswith(_NAMED_ENDINGS)


def could_be_ids(key: str, numbers: list[int], beside_ids: bool = False) -> bool:
    """Judge a list of whole numbers by its name, or else by its values."""
    if names_ids(key):
        return True
    is_long = len(numbers) >= _LEAST_UNNAMED_IDS or (key == "labels" and beside_ids)
    return is_long and max(numbers) > _HIGHEST_CLASS and min(numbers) >= IGNORED_LABEL and not _PLACES.search(key)


class RowDecoder:
    """Decodes the lists of one record."""

    def __init__(self, tokenizer: str) -> None:
        self._vocabulary = load_vocabulary(tokenizer)
        self.decoded: list[Ids] = []

    def text(self, numbers: list[int]) -> str | None:
        """Return None for labels that only repeat earlier ids."""
        ids = _as_array(numbers)
        if any(len(ids) == len(earlier) and ((ids == earlier) | (ids < 0)).all() for earlier in self.decoded[:1]):
            return None
        kinds = self._vocabulary.kinds(ids)
        if cause := why_unknown(self._vocabulary, ids, kinds):
            raise UndecodableError(cause)
        self.decoded.append(ids)
        return decode(self._vocabulary, ids, kinds)


def why_records_misfit(records: Iterable[object], tokenizer: str) -> str | None:
    """Judge a tokeniser by the first ids of some records. To judge them all would take ten times as long."""
    sample: list[Ids] = []
    size = 0
    for numbers in (numbers for record in records for numbers in id_lists(record)):
        with suppress(UndecodableError):  # that record is a problem of its own
            sample.append(_as_array(numbers))
        size += len(numbers)
        if size >= _CHECKED_IDS:
            break
    return why_misfit(load_vocabulary(tokenizer), sample)


def id_lists(record: object) -> list[list[int]]:
    """Return a record's lists of ids: those named so, or in a record with no text, those that look so."""
    if not isinstance(record, Mapping):
        return []
    lists = list(_number_lists("", record))
    named = [numbers for key, numbers in lists if names_ids(key)]
    if named or any(isinstance(record.get(key), str | bytes) for key in field_names.TEXT):
        return named
    return [numbers for key, numbers in lists if could_be_ids(key, numbers)]


def are_whole_numbers(values: list[Any]) -> bool:
    return bool(values) and type(values[0]) is int and set(map(type, values)) == {int}


def _number_lists(key: str, value: object) -> Iterator[tuple[str, list[int]]]:
    if isinstance(value, Mapping):
        for inner_key, inner in value.items():
            yield from _number_lists(str(inner_key), inner)
    elif isinstance(value, list) and are_whole_numbers(value):
        yield key, value
    elif isinstance(value, list):
        for inner in value:
            yield from _number_lists(key, inner)


def _as_array(numbers: list[int]) -> Ids:
    try:
        return np.array(numbers, np.int64)
    except OverflowError:
        raise UndecodableError(f"{ABOUT_IDS} too large for any tokeniser. Name the text with --text-field") from None
