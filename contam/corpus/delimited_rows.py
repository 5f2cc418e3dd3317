"""Cut the lines of a CSV or TSV file into rows of cells."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple


class DelimitedRow(NamedTuple):
    first_line: int
    last_line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        """The cells that hold anything, stripped."""
        return [cell.strip() for cell in self.cells if cell.strip()]


class SplitRows(NamedTuple):
    rows: list[DelimitedRow]
    has_quoting: bool


@contextmanager
def allowing_cells_of(size: int) -> Iterator[None]:
    """Raise the `csv` module's limit on a cell, which holds for the whole process, and then put it back."""
    before = csv.field_size_limit()
    csv.field_size_limit(max(before, size))
    try:
        yield
    finally:
        csv.field_size_limit(before)


def quoted_rows(lines: list[str], separator: str, strict: bool = False) -> Iterator[DelimitedRow]:
    """Yield the rows that are not blank. A cell in quotes may hold separators and line breaks."""
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, strict=strict, skipinitialspace=True)
    first_line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield DelimitedRow(first_line, reader.line_num, cells)
            first_line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(f"{first_line}: a quoted cell is not closed properly ({error})") from error


def all_rows(lines: list[str], separator: str) -> SplitRows:
    """Raise `csv.Error`, which names the line, if a quoted cell is not closed."""
    # Many TSV files know no quoting, and there a sentence that opens with a quote would swallow the next rows.
    unquoted = _regular_tabbed_rows(lines) if separator == "\t" else []
    try:
        rows = list(quoted_rows(lines, separator, strict=True))
    except csv.Error:
        if unquoted:
            return SplitRows(unquoted, has_quoting=False)
        raise
    if unquoted and any(map(_swallows_rows, rows)):
        return SplitRows(unquoted, has_quoting=False)
    return SplitRows(rows, has_quoting=True)


def _regular_tabbed_rows(lines: list[str]) -> list[DelimitedRow]:
    """Cut at every tab. Return no rows unless that gives all below the titles the same several cells."""
    rows = [DelimitedRow(number, number, line.split("\t")) for number, line in enumerate(lines, 1) if line.strip()]
    widths = [len(row.cells) for row in rows]
    titles = next((position for position, width in enumerate(widths) if width > 1), len(rows))
    return rows if len(set(widths[titles:])) == 1 else []


def _swallows_rows(row: DelimitedRow) -> bool:
    return row.last_line > row.first_line and any("\t" in cell for cell in row.cells)
