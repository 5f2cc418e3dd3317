"""Read the rows of a CSV or TSV file of any size, each with the text that it was typed as."""

import csv
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TextIO

from contam.corpus.opened import UnreadableError

LINE_ENDS = "\r\n"


@dataclass(frozen=True, slots=True)
class Dialect:
    separator: str
    has_quoting: bool
    width: int  # of most rows

    def cells(self, text: str) -> list[str]:
        """Cut one row, whatever its quotes."""
        if not self.has_quoting:
            return self.bare_cells(text)
        return next(csv.reader([text], delimiter=self.separator, skipinitialspace=True), [])

    def bare_cells(self, text: str) -> list[str]:
        return text.rstrip(LINE_ENDS).split(self.separator)


class TypedRow(NamedTuple):
    text: str  # with its line ends
    cells: list[str]
    lines: int


class LongRow(NamedTuple):
    """A row that is over the limit, and was not kept."""

    characters: int
    lines: int


class _OverLimitError(Exception):
    pass


class RowReader:
    """The `csv` module's limit on a cell must be raised to `limit` while it is used."""

    def __init__(self, text: TextIO, dialect: Dialect, limit: int) -> None:
        self._text = text
        self._dialect = dialect
        self._limit = limit
        self._taken: list[str] = []  # the lines of the row that is being read
        self._size = 0
        self._given_back: deque[str] = deque()

    def __iter__(self) -> Iterator[TypedRow | LongRow]:
        reader = self._new_reader()
        while True:
            self._taken, self._size = [], 0
            try:
                cells = next(reader, None)
            except _OverLimitError:
                yield self._first_line_alone() if self._has_stray_quote() else self._skip_row()
                reader = self._new_reader()
            except csv.Error as error:
                yield self._misquoted_row(error)
                reader = self._new_reader()
            else:
                if cells is None:
                    return
                if self._has_stray_quote():
                    yield self._first_line_alone()
                else:
                    yield TypedRow("".join(self._taken), cells, len(self._taken))

    def _new_reader(self) -> Any:
        if not self._dialect.has_quoting:
            return map(self._dialect.bare_cells, self._lines())
        return csv.reader(self._lines(), delimiter=self._dialect.separator, strict=True, skipinitialspace=True)

    def _lines(self) -> Iterator[str]:
        while line := self._next_line():
            self._taken.append(line)
            self._size += len(line)
            if self._size > self._limit:
                raise _OverLimitError
            yield line

    def _next_line(self) -> str:
        return self._given_back.popleft() if self._given_back else self._text.readline(self._limit + 1)

    def _has_stray_quote(self) -> bool:
        """Say whether a quote has swallowed whole rows, in a TSV file whose first rows did not show it to be bare."""
        return len(self._taken) > 1 and all(map(self._is_bare_row, self._taken))

    def _is_bare_row(self, line: str) -> bool:
        dialect = self._dialect
        is_full = dialect.separator == "\t" and line.count("\t") == dialect.width - 1 > 0
        return is_full and not line.startswith("\t")  # as a line of code in a quoted cell would

    def _first_line_alone(self) -> TypedRow:
        first, *others = self._taken
        self._given_back.extendleft(reversed(others))
        return TypedRow(first, self._dialect.bare_cells(first), 1)

    def _misquoted_row(self, error: csv.Error) -> TypedRow:
        first = self._taken[0]
        if self._is_bare_row(first):
            return self._first_line_alone()
        if len(self._taken) == 1 and first.count('"') % 2 == 0:  # quotes inside a cell that nobody doubled
            return TypedRow(first, self._dialect.cells(first), 1)
        raise UnreadableError(f'a quoted cell is not closed properly ({error}). Close it, and double any " inside it')

    def _skip_row(self) -> LongRow:
        """A row ends with the first line after which no quote is open."""
        quotes = sum(line.count('"') for line in self._taken)
        line, size, lines = self._taken[-1], self._size, len(self._taken)
        self._taken = []
        while (is_open := self._dialect.has_quoting and quotes % 2 == 1) or line[-1] not in LINE_ENDS:
            is_ended = line[-1] in LINE_ENDS
            line = self._next_line()
            if not line and is_open:
                raise UnreadableError('a quoted cell is never closed. Close it, and double any " inside it')
            if not line:
                break
            quotes += line.count('"')
            size += len(line)
            lines += is_ended
        return LongRow(size, lines)
