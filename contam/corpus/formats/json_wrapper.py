"""Lists of records inside one JSON object, as in `{"version": 2, "data": [...]}`.

Each element is a record. So are the other members, taken together on each side of a list, since they may hold text.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby
from typing import BinaryIO, Self

import numpy as np
from numpy.typing import NDArray

from contam.corpus import field_names
from contam.corpus.formats.format import Format, Parsed, Replacement, Request, Stretch, too_long
from contam.corpus.formats.json_array import (
    JsonElements,
    closing,
    leading_space,
    stretches,
    trailing_space,
    write_elements,
)
from contam.corpus.json_elements import ElementCutter, UnclosedArrayError, object_runs
from contam.corpus.layouts import ReadOptions, first_key
from contam.corpus.opened import HEAD_BYTES, OpenFile, UnreadableError

_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{")
_COMMA = re.compile(rb"\s*,")
# Only these names: most other lists are the parts of one record, such as a chat's messages or a problem's tests.
_LIST = re.compile(
    rb'(?P<key>"(?:data|examples|instances|items|records|rows|samples|questions|train|test|validation|dev)"\s*:\s*\[)'
    rb'(?=\s*\{\s*"(?!(?:role|from)"))',
    re.IGNORECASE,
)
_TRIES = 16  # of names that turn out to lie deeper in the object
_OF_ONE_RECORD = {*field_names.TEXT, *field_names.CONTENT}


@dataclass(frozen=True, slots=True)
class Members:
    """Some elements of one list or, with no `opening`, one object that holds the members beside a list."""

    elements: JsonElements
    start: int  # of the list, or of those members
    opening: bytes = b""  # the list's name and bracket, after its white space
    indentation: bytes = b""  # before the list's first element
    last_space: bytes = b""  # after the last of these elements, whether or not that is kept

    def __len__(self) -> int:
        return len(self.elements)

    def holding(self, texts: list[bytes]) -> Self:
        return replace(self, elements=JsonElements(texts), last_space=trailing_space(texts[-1]))

    def select(self, keep: NDArray[np.bool_]) -> Self:
        return replace(self, elements=self.elements.select(keep))

    def plain_texts(self, options: ReadOptions) -> None:
        """Parsing is the only way to their texts."""

    def parsed(self, options: ReadOptions | None = None) -> Sequence[Parsed]:
        records = self.elements.parsed()
        if self.opening or not options or not options.layout.text_field:
            return records
        # The fields that were named are the elements', so it is no fault if the other members lack them.
        named = {*options.layout.text_paths, *map(first_key, options.layout.text_paths)}
        return [None if isinstance(record, dict) and named.isdisjoint(record) else record for record in records]

    def edited(self, replacements: Mapping[int, Replacement]) -> Self:
        return replace(self, elements=self.elements.edited(replacements))


def _recognises(file: OpenFile) -> bool:
    head = file.head[:HEAD_BYTES]
    if file.suffix != ".json" or not (opening := _OPENING.match(head)):
        return False
    found = _next_list(head[opening.end() :])
    if not found or _is_one_record(_members_before(found)):
        return False
    try:
        objects = sum(len(run.texts) for run in object_runs([head], HEAD_BYTES))
    except UnclosedArrayError:
        return re.search(rb"\}\s*\n\{", head) is None  # or else it is the first line of many
    except UnreadableError:
        return False
    return objects == 1 and not _is_one_record(head.strip()[opening.end() - len(leading_space(head)) : -1])


def _is_one_record(members: bytes) -> bool:
    (record,) = _as_object(members).parsed()
    return not isinstance(record, dict) or not _OF_ONE_RECORD.isdisjoint(record)


def _as_object(members: bytes) -> JsonElements:
    return JsonElements([b"{%s}" % members])


def _members_before(found: re.Match[bytes]) -> bytes:
    return found.string[: found.start()].rstrip().removesuffix(b",")


def _next_list(members: bytes) -> re.Match[bytes] | None:
    """Find the first list of records that is a member itself. Only then is all before it whole members."""
    for _, found in zip(range(_TRIES), _LIST.finditer(members, 0, HEAD_BYTES), strict=False):
        if isinstance(_as_object(_members_before(found)).parsed()[0], dict):
            return found
    return None


def _read(file: OpenFile, request: Request) -> Iterator[Stretch]:
    limit = request.options.record_bytes
    text = _at_least(2 * HEAD_BYTES, b"", file.pieces)
    separator = _OPENING.match(text)
    start = 0
    while separator:
        start += separator.end()
        text = _at_least(HEAD_BYTES, text[separator.end() :], file.pieces)
        if not (found := _next_list(text)):
            yield _last_members(_at_least(limit + 1, text, file.pieces), start, file, request)
            return
        if before := _members_before(found):
            yield Stretch(start, 1, file.stored.tell(), Members(_as_object(before), start))
        cutter = ElementCutter(limit, start + found.end())
        runs = cutter.up_to_closing(chain([text[found.end() :]], file.pieces))
        opening = trailing_space(text[: found.start()]) + found["key"]
        empty_list = Members(JsonElements([]), start + found.end(), opening, leading_space(text[found.end() :]))
        yield from stretches(runs, file, request, empty_list.holding)
        start, text = cutter.end, _at_least(HEAD_BYTES, cutter.after, file.pieces)
        separator = _COMMA.match(text)
    if not text.strip():
        raise EOFError("the JSON object is not closed")
    if text.strip() != b"}" or any(piece.strip() for piece in file.pieces):
        raise UnreadableError("more text after the end of the JSON object. If it is JSON Lines, name it .jsonl")


def _last_members(text: bytes, start: int, file: OpenFile, request: Request) -> Stretch:
    if len(text) > request.options.record_bytes:
        return Stretch(start, 1, file.stored.tell(), cause=too_long(request.options.record_mb))
    return Stretch(start, 1, file.stored.tell(), Members(JsonElements([b"{" + text.rstrip()]), start))


def _at_least(size: int, text: bytes, pieces: Iterator[bytes]) -> bytes:
    """Lengthen a text to a size, or to the end of the file."""
    taken = [text]
    missing = size - len(text)
    while missing > 0 and (piece := next(pieces, None)) is not None:
        taken.append(piece)
        missing -= len(piece)
    return b"".join(taken)


def _rewrite(original: OpenFile, kept: Iterable[Members], target: BinaryIO) -> None:
    target.write(b"".join(original.head.partition(b"{")[:2]))
    comma = b""
    for _, group in groupby(kept, key=lambda members: members.start):
        comma = _write_member(group, comma, target)
    target.write(closing(original, b"}"))


def _write_member(parts: Iterator[Members], comma: bytes, target: BinaryIO) -> bytes:
    """Write a list, or the members beside one, after `comma`. Return what must stand before the next."""
    first = next(parts)
    if first.opening:
        target.write(comma + first.opening)
        _write_list(first, parts, target)
    elif len(first):
        target.write(comma + first.elements.texts[0][1:-1].rstrip())
    else:
        return comma
    return b","


def _write_list(first: Members, others: Iterator[Members], target: BinaryIO) -> None:
    last = first

    def texts() -> Iterator[list[bytes]]:
        nonlocal last
        for last in chain([first], others):
            yield last.elements.texts

    write_elements(texts(), first.indentation, target)
    target.write(last.last_space + b"]")


FORMAT = Format(_recognises, _read, _rewrite)
