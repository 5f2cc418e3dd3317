"""CSV and TSV: a record in each row, at the line where the row starts. Kept rows are written back byte for byte."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress, islice
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from contam.corpus import field_names
from contam.corpus.delimited_layout import (
    EXCEL_HINT,
    SAMPLE,
    SEPARATOR_BY_SUFFIX,
    best_separator,
    find_header,
    holds_only_names,
    usual_width,
)
from contam.corpus.delimited_rows import DelimitedRow, all_rows, allowing_cells_of, quoted_rows
from contam.corpus.delimited_stream import LINE_ENDS, Dialect, LongRow, RowReader, TypedRow
from contam.corpus.formats.format import Format, Parsed, Replacement, Request, Stretch, too_long
from contam.corpus.formats.gathering import Located, gathered
from contam.corpus.formats.plain_text import tolerated_strays
from contam.corpus.id_columns import names_ids
from contam.corpus.layouts import Layout, ReadOptions, Record
from contam.corpus.opened import HEAD_BYTES, OpenFile
from contam.corpus.prose import could_hold_item
from contam.corpus.record_text import OTHER_ENCODING
from contam.user_files import split_lines

_KNOWN_NAMES = {*field_names.TEXT, *field_names.CONTENT, *field_names.TOKEN_IDS, "id", "url"}
_USUAL_NAMES = _KNOWN_NAMES | field_names.DESCRIPTIVE
_LEAST_REGULAR_SHARE = 0.6  # of rows with the usual width, in a table with no header
_KEEPS_BYTES = "surrogateescape"  # so that a byte that is not UTF-8 is written back as it was
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_ID_LIST = re.compile(r"\[\s*\d{1,9}([\s,]+\d{1,9}){7,}+\s*\]")
_FURTHER_LINE = TypedRow("", [], 0)  # stands for each line of a row after its first


@dataclass(frozen=True, slots=True)
class TableShape:
    dialect: Dialect
    names: list[str]  # without a header, the columns are known by their numbers
    header: DelimitedRow | None
    id_columns: Sequence[str] = ()  # those whose names suggest token ids

    def record(self, row: TypedRow) -> Record | None:
        names, cells = self.names, row.cells
        if not any(map(str.strip, cells)):
            return None
        record: dict[str, Any] = dict(zip(names, cells, strict=False))
        if len(cells) < len(names):
            record |= dict.fromkeys(names[len(cells) :], "")
        elif any(cells[len(names) :]):
            record |= self._overflow(row)
        for name in self.id_columns:
            if _ID_LIST.fullmatch(record[name]):
                record[name] = list(map(int, re.findall(r"\d+", record[name])))
        return record

    def _overflow(self, row: TypedRow) -> dict[str, str]:
        """A row has too many cells when a text lacks its quotes, so the text runs on to the row's end."""
        cells = row.cells if '"' in row.text else self.dialect.bare_cells(row.text)
        for column, name in enumerate(self.names):
            if name in field_names.TEXT:
                return {name: self.dialect.separator.join(cells[column:])}
        name = field_names.distinct([*self.names, str(len(self.names) + 1)])[-1]
        return {name: self.dialect.separator.join(cells[len(self.names) :])}


@dataclass(frozen=True, slots=True)
class DelimitedRecords:
    rows: list[TypedRow]  # one for each line
    shape: TableShape
    is_heading: bool  # the title and the header, which are documents only if they could hold an item

    def __len__(self) -> int:
        return len(self.rows)

    def select(self, keep: NDArray[np.bool_]) -> "DelimitedRecords":
        return DelimitedRecords(list(compress(self.rows, keep)), self.shape, self.is_heading)

    def plain_texts(self, options: ReadOptions) -> None:
        """Their cells are already parsed."""

    def parsed(self, options: ReadOptions | None = None) -> Sequence[Parsed]:
        if self.is_heading:
            return [_heading_record(row, options) for row in self.rows]
        return [self.shape.record(row) if row.cells else None for row in self.rows]

    def edited(self, replacements: Mapping[int, Replacement]) -> "DelimitedRecords":
        rows = self.rows.copy()
        for place, replacement in () if self.is_heading else replacements.items():
            rows[place] = _edited_row(rows[place], replacement, self.shape.dialect)
        return DelimitedRecords(rows, self.shape, self.is_heading)


def _heading_record(row: TypedRow, options: ReadOptions | None) -> Record | None:
    phrases = " ".join(cell for cell in row.cells if " " in cell.strip() or could_hold_item(cell))
    if not options or not could_hold_item(phrases):
        return None
    # It has no columns, so it stands under whichever field is read.
    field = next(iter(options.layout.text_paths), "header")
    return {field: "\n\n".join(filter(None, row.cells))}


def _edited_row(row: TypedRow, replacement: Replacement, dialect: Dialect) -> TypedRow:
    old, new = replacement.old, replacement.new
    if dialect.has_quoting and _quoted(old) in row.text:
        text = row.text.replace(_quoted(old), _quoted(new))
    elif not any(character in new for character in dialect.separator + LINE_ENDS) and not new.startswith((" ", '"')):
        text = row.text.replace(old, new)
    elif dialect.has_quoting and old in row.cells:
        text = row.text.replace(old, _quoted(new))
    else:
        return row
    with allowing_cells_of(len(text)):
        return TypedRow(text, dialect.cells(text), row.lines)


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def _shape_of(file: OpenFile) -> TableShape | None:
    """Judge by the first rows, and return None if they are no table."""
    head = file.head[:HEAD_BYTES]  # how much more there is depends on how the bytes arrived
    lines = split_lines(head.decode("utf-8-sig", _KEEPS_BYTES))
    if not file.is_all_head and len(lines) > 2:
        lines.pop()  # it may be only part of a line
    usual = SEPARATOR_BY_SUFFIX[file.suffix]
    if hint := EXCEL_HINT.fullmatch(lines[0]):
        lines[0] = ""
    separator = hint[1] if hint else best_separator(lines, _KNOWN_NAMES, usual)
    try:
        rows, has_quoting = all_rows(lines, separator)
    except csv.Error:  # the head may end inside a cell; real damage is named when it is reached
        rows, has_quoting = list(islice(quoted_rows(lines, separator), SAMPLE)), True
    width = usual_width(rows)
    header_at = find_header(rows, _KNOWN_NAMES, guess=True)
    if header_at is not None:
        header = rows[header_at]
        dialect = Dialect(separator, has_quoting, len(header.cells))
        return TableShape(dialect, _column_names(header.cells), header)
    if not _is_table(rows[:SAMPLE], width, lines):
        return None
    return TableShape(Dialect(separator, has_quoting, width), _column_names([""] * width), None)


def _is_table(rows: list[DelimitedRow], width: int, lines: list[str]) -> bool:
    """Tell rows with no header from prose, in which an item may run over several lines."""
    regular = sum(len(row.cells) == width for row in rows)
    if width > 1:
        return regular >= _LEAST_REGULAR_SHARE * len(rows)
    if not rows or regular < len(rows):
        return False
    return holds_only_names(rows[0]) or any(lines[row.first_line - 1].startswith('"') for row in rows)


def _column_names(header: list[str]) -> list[str]:
    """A cell that could hold an item is read once, with the header, and not as a name in every row."""
    names = ["" if could_hold_item(cell) else cell.strip() for cell in header]
    return field_names.distinct([name or str(column) for column, name in enumerate(names, 1)])


def _usual_spellings(names: list[str], layout: Layout) -> list[str]:
    """Take `Text` for `text` and `URL` for `url`, unless a column is asked for as it was typed."""
    asked = {*layout.text_paths, layout.source_field}
    usual = [field_names.plain(name) for name in names]
    return field_names.distinct(
        [
            plain if plain in _USUAL_NAMES and plain not in names and name not in asked else name
            for name, plain in zip(names, usual, strict=True)
        ]
    )


def _recognises(file: OpenFile) -> bool:
    if file.suffix not in SEPARATOR_BY_SUFFIX:
        return False
    head = file.head[:HEAD_BYTES]
    return head.count(b"\0") <= tolerated_strays(len(head)) and _shape_of(file) is not None


def _read(file: OpenFile, request: Request) -> Iterator[Stretch]:
    stretches = _stretches(file, request)
    while True:
        with allowing_cells_of(request.options.record_bytes):  # but not while the caller works
            stretch = next(stretches, None)
        if stretch is None:
            return
        yield stretch


def _stretches(file: OpenFile, request: Request) -> Iterator[Stretch]:
    shape = _shape_of(file)
    assert shape, "the file was recognised"
    names = _usual_spellings(shape.names, request.options.layout)
    shape = replace(shape, names=names, id_columns=list(filter(names_ids, names)))
    text = io.TextIOWrapper(file.stream(), "utf-8-sig", _KEEPS_BYTES, newline="")
    rows = _located(RowReader(text, shape.dialect, request.options.record_bytes), request.options)
    heading = _up_to_line(rows, shape.header.first_line if shape.header else 0)
    yield from gathered(heading, partial(_records, shape, True), file, request)
    yield from gathered(rows, partial(_records, shape, False), file, request)


def _located(rows: Iterable[TypedRow | LongRow], options: ReadOptions) -> Iterator[Located[TypedRow]]:
    start = 0  # in characters, which divide a file into chunks as well as bytes do
    for row in rows:
        if isinstance(row, LongRow):
            yield Located(start, None, too_long(options.record_mb), row.lines)
            start += row.characters
            continue
        if row.text.isascii() or len(_STRAY_BYTE.findall(row.text)) <= tolerated_strays(len(row.text)):
            yield Located(start, row, None, row.lines)
        else:
            yield Located(start, None, OTHER_ENCODING, row.lines)
        start += len(row.text)


def _up_to_line(rows: Iterator[Located[TypedRow]], last: int) -> Iterator[Located[TypedRow]]:
    line = 1
    while line <= last and (row := next(rows, None)):
        yield row
        line += row.length


def _records(shape: TableShape, is_heading: bool, rows: list[TypedRow]) -> DelimitedRecords:
    by_line = []
    for row in rows:
        by_line.append(row)
        if row.lines > 1:
            by_line += [_FURTHER_LINE] * (row.lines - 1)
    return DelimitedRecords(by_line, shape, is_heading)


def _rewrite(original: OpenFile, kept: Iterable[DelimitedRecords], target: BinaryIO) -> None:
    if original.head.startswith(BOM_UTF8):
        target.write(BOM_UTF8)
    for records in kept:
        texts = [row.text for row in records.rows]
        if records.is_heading and not _has_header(records):
            texts.append(_bare_header(records.shape, "\r\n" if b"\r\n" in original.head else "\n"))
        target.write("".join(texts).encode(errors=_KEEPS_BYTES))


def _has_header(heading: DelimitedRecords) -> bool:
    assert heading.shape.header, "only a file with a header has a heading"
    names = _column_names(heading.shape.header.cells)
    return any(_column_names(row.cells) == names for row in heading.rows)


def _bare_header(shape: TableShape, line_end: str) -> str:
    """Stand in for a header that held an item, so that the rows keep their columns."""
    line = io.StringIO()
    csv.writer(line, delimiter=shape.dialect.separator, lineterminator=line_end).writerow(shape.names)
    return line.getvalue()


FORMAT = Format(_recognises, _read, _rewrite)
