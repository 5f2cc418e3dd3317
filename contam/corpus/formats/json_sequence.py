"""Indented JSON objects, one after another, as jq prints them: a record in each."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import BinaryIO

from contam.corpus.formats.format import Format, Request, Stretch
from contam.corpus.formats.json_array import JsonElements, closing, stretches
from contam.corpus.json_elements import UnclosedArrayError, object_runs
from contam.corpus.opened import HEAD_BYTES, OpenFile, UnreadableError

_INDENTED_OBJECT = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{[ \t]*\r?\n\s*"')


def _recognises(file: OpenFile) -> bool:
    promises_records = file.suffix in (".jsonl", ".ndjson")
    if not (promises_records or file.suffix == ".json") or not _INDENTED_OBJECT.match(file.head):
        return False
    if promises_records:
        return True
    texts: list[bytes] = []
    with suppress(UnclosedArrayError, UnreadableError):
        for run in object_runs([file.head[:HEAD_BYTES]], HEAD_BYTES):
            texts += run.texts
    return sum(isinstance(record, dict) for record in JsonElements(texts[:2]).parsed()) == 2


def _read(file: OpenFile, request: Request) -> Iterator[Stretch]:
    return stretches(object_runs(file.pieces, request.options.record_bytes), file, request)


def _rewrite(original: OpenFile, kept: Iterable[JsonElements], target: BinaryIO) -> None:
    is_empty = True
    for elements in kept:
        if text := b"".join(elements.texts):
            target.write(text.lstrip() if is_empty else text)
            is_empty = False
    if not is_empty:
        target.write(closing(original, b"}").partition(b"}")[2])


FORMAT = Format(_recognises, _read, _rewrite)
