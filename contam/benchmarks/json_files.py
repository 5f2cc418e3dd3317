"""Read JSON and JSON Lines, with items at any depth, and take items out without touching the other bytes."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Container, Iterable
from pathlib import Path
from typing import Any

import msgspec

from contam.benchmarks.json_walk import JsonWalk, Route
from contam.benchmarks.spec import Spec
from contam.benchmarks.table import RecordTable
from contam.errors import ContamError
from contam.user_files import decode

# Fractions stay as typed: 1.50 is not 1.5.
_FAST = msgspec.json.Decoder(float_hook=str)
_LENIENT = json.JSONDecoder(parse_float=str, parse_constant=lambda _: None)
_BETWEEN = re.compile(r"[\s,:]*")
_ONE_OF_MANY = re.compile(r"\s*\{.*\}[ \t\r]*\n\s*\S")
_ARRAY_OR_INDENTED = re.compile(r"\s*(\[|\{\s*\n)")


def read_json(path: Path, data: bytes, spec: Spec, lines_expected: bool) -> RecordTable:
    text = decode(path, data)
    by_line = _has_value_on_each_line(text, lines_expected)
    pieces = text.split("\n") if by_line else [text]
    lines = [line for line, piece in enumerate(pieces, 1) if piece and not piece.isspace()]
    values = [_parse(path, line, pieces[line - 1]) for line in lines]
    if by_line:
        _check_lines(path, lines, values)

    records = []
    item_lines = []
    routes = []
    for number, route, record in JsonWalk(path, spec).items(values, by_line):
        records.append(record)
        item_lines.append(lines[number])
        routes.append(route)

    def without(positions: Container[int]) -> bytes:
        cuts: dict[int, list[Route]] = {}
        for position, line in enumerate(item_lines):
            if position in positions:
                cuts.setdefault(line, []).append(routes[position])
        return _cut_pieces(pieces, cuts).encode("utf-8-sig" if data.startswith(BOM_UTF8) else "utf-8")

    return RecordTable(path, records, without, lines=item_lines if by_line else [])


def _has_value_on_each_line(text: str, expected: bool) -> bool:
    if expected:  # A .jsonl file may still hold one array, or one indented object.
        return not _ARRAY_OR_INDENTED.match(text)
    return bool(_ONE_OF_MANY.match(text)) or not text.strip()


def _check_lines(path: Path, lines: list[int], values: list[Any]) -> None:
    """Accept a file of strings, or a file of objects."""
    if all(type(value) is str for value in values):
        return
    for line, value in zip(lines, values, strict=True):
        if type(value) is not dict:
            raise ContamError(f"{path}:{line}: not a JSON object, so it has no fields. Repair or remove the line.")


def _parse(path: Path, line: int, text: str) -> Any:
    try:
        try:
            return _FAST.decode(text)
        except msgspec.DecodeError:
            # Python writes NaN and lone surrogates, which strict JSON and Parquet refuse.
            value = json.dumps(_LENIENT.decode(text), ensure_ascii=False)
            return json.loads(re.sub("[\ud800-\udfff]", "\ufffd", value))
    except RecursionError:
        raise ContamError(f"{path}:{line}: the JSON is nested too deeply. Flatten it.") from None
    except ValueError as error:
        cause = str(error)
        if isinstance(error, json.JSONDecodeError):
            line += error.lineno - 1
            cause = error.msg
        raise ContamError(f"{path}:{line}: not valid JSON ({cause}). Repair or remove the line.") from error


def _cut_pieces(pieces: list[str], cuts: dict[int, list[Route]]) -> str:
    """Join a file's pieces, less the values at the routes that `cuts` gives for each, counted from 1."""
    texts = [piece + "\n" for piece in pieces[:-1]] + pieces[-1:]
    for line, routes in cuts.items():
        texts[line - 1] = "" if () in routes else _cut(texts[line - 1], routes)
    return "".join(texts)


def _cut(text: str, routes: Iterable[Route]) -> str:
    """Return the text of an array or object, less the values at `routes`."""
    routes_below: dict[str | int | None, list[Route]] = {}
    for route in routes:
        routes_below.setdefault(route[0], []).append(route[1:])
    opening = _skip_separators(text, 0)
    first_member = _skip_separators(text, opening + 1)

    kept: list[str] = []  # members, each followed by the comma and space after it
    start = end = first_member
    position = 0
    while text[start] not in "]}":
        key: str | int = position
        value_start = start
        if text[opening] == "{":
            key, key_end = _LENIENT.raw_decode(text, start)
            value_start = _skip_separators(text, key_end)
        _, end = _LENIENT.raw_decode(text, value_start)
        next_start = _skip_separators(text, end)
        cuts = routes_below.get(key, routes_below.get(None, []))
        if () not in cuts:
            value = text[value_start:end]
            kept.append(text[start:value_start] + (_cut(value, cuts) if cuts else value))
            kept.append(text[end:next_start])
        start = next_start
        position += 1
    # The last member that is kept takes the ending of the last there was, which has no comma.
    return text[:first_member] + "".join(kept[:-1]) + text[end:]


def _skip_separators(text: str, position: int) -> int:
    separators = _BETWEEN.match(text, position)
    return separators.end() if separators else position
