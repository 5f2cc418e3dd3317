"""JSON Lines: a record on each line. Kept lines are written back byte for byte."""

import json
import re
from bisect import bisect_left
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, compress
from pathlib import PurePosixPath
from typing import Any, BinaryIO, TypedDict

import msgspec
import numpy as np
from numpy.typing import NDArray

from contam.corpus.batch import pack
from contam.corpus.formats.format import (
    BLOCK_BYTES,
    Format,
    Parsed,
    PlainTexts,
    Replacement,
    Request,
    Stretch,
    too_long,
)
from contam.corpus.layouts import ReadOptions
from contam.corpus.lines import LineRun, line_runs
from contam.corpus.opened import OpenFile

OPENING = re.compile(rb"(\xef\xbb\xbf)?\s*\{\s*\"")
_SUFFIXES = (".jsonl", ".json", ".ndjson", "")  # of files that may be empty, or begin with a bad line
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"')
_LENIENT = json.JSONDecoder(strict=False)


@dataclass(frozen=True, slots=True)
class JsonRecords:
    texts: list[bytes]  # the JSON of each record

    def __len__(self) -> int:
        return len(self.texts)

    def count_blank(self) -> int:
        return sum(_is_blank(text) for text in self.texts if not text.startswith(b"{"))

    def select(self, keep: NDArray[np.bool_]) -> "JsonRecords":
        return JsonRecords(list(compress(self.texts, keep)))

    def plain_texts(self, options: ReadOptions) -> PlainTexts | None:
        try:
            records = list(map(_decoder(options.keys).decode, self.texts))
            field = options.layout.plain_field(set().union(*records))
            if field is None:
                return None
            data, offsets = pack([record[field] for record in records])
        except (ValueError, RecursionError, KeyError, TypeError):
            return None
        return PlainTexts(data, offsets, records)

    def parsed(self, options: ReadOptions | None = None) -> Iterator[Parsed]:
        return map(_parse, self.texts)

    def edited(self, replacements: Mapping[int, Replacement]) -> "JsonRecords":
        texts = self.texts.copy()
        for place, replacement in replacements.items():
            texts[place] = _replace_string(texts[place], replacement)
        return JsonRecords(texts)


def _recognises(file: OpenFile) -> bool:
    return file.is_compressed or bool(OPENING.match(file.head)) or PurePosixPath(file.name).suffix.lower() in _SUFFIXES


def _read(file: OpenFile, request: Request) -> Iterator[Stretch]:
    record_mb = request.options.record_mb
    for run in line_runs(file.pieces, int(record_mb * 1e6), BLOCK_BYTES):
        position = file.stored.tell()
        if not run.lines:
            yield Stretch(run.start, 1, position, cause=too_long(record_mb))
        for start, lines in _by_chunk(run, request.chunk_bytes):
            yield Stretch(start, len(lines), position, JsonRecords(lines))


def _rewrite(original: OpenFile, kept: Iterable[JsonRecords], target: BinaryIO) -> None:
    for records in kept:
        target.write(b"".join(records.texts))


def _by_chunk(run: LineRun, chunk_bytes: int) -> Iterator[tuple[int, list[bytes]]]:
    """Cut a run so that the lines of each part start in one chunk. Yield each part with its start."""
    start, lines = run.start, run.lines
    while lines:
        edge = (start // chunk_bytes + 1) * chunk_bytes
        if run.end <= edge:
            yield start, lines
            return
        starts = list(accumulate(map(len, lines), initial=start))
        cut = bisect_left(starts, edge)
        yield start, lines[:cut]
        start, lines = starts[cut], lines[cut:]


@cache
def _decoder(keys: tuple[str, ...]) -> "msgspec.json.Decoder[Any]":
    # Naming the keys lets msgspec skip the others.
    return msgspec.json.Decoder(TypedDict("Known", dict.fromkeys(keys, Any), total=False))  # type: ignore[operator]


def _is_blank(text: bytes) -> bool:
    return not text.removeprefix(BOM_UTF8).strip()


def _parse(text: bytes) -> Parsed:
    """Parse JSON as leniently as Python does: a byte-order mark, NaN and lone surrogates are all met in corpora."""
    if _is_blank(text):
        return None
    try:
        record = _LENIENT.decode(text.removeprefix(BOM_UTF8).decode())
    except UnicodeDecodeError:
        return "not UTF-8"
    except ValueError:
        return "not JSON"
    except RecursionError:
        return "nested too deeply"
    return record if isinstance(record, dict) else "not a JSON object"


def _replace_string(text: bytes, replacement: Replacement) -> bytes:
    """Replace each JSON string that has the old value, and leave every other byte as it is."""
    must_escape = text.isascii() or re.search("[\ud800-\udfff]", replacement.new) is not None
    new = json.dumps(replacement.new, ensure_ascii=must_escape).encode()

    def replaced(found: re.Match[bytes]) -> bytes:
        is_long_enough = len(found[0]) > len(replacement.old)
        is_old = is_long_enough and _LENIENT.decode(found[0].decode(errors="replace")) == replacement.old
        return new if is_old else found[0]

    return _STRING.sub(replaced, text)


FORMAT = Format(_recognises, _read, _rewrite, joinable=True)
