"""Find the separator, the title and the header of a CSV or TSV file, for corpora and for benchmarks."""

import re
from collections import Counter
from itertools import islice
from typing import NamedTuple

from contam.corpus.delimited_rows import DelimitedRow, quoted_rows
from contam.corpus.field_names import plain

SEPARATOR_BY_SUFFIX = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
SAMPLE = 200  # rows that decide the separator and the layout
TITLE_ROWS = 12
_SEPARATORS = "\t,;|"
EXCEL_HINT = re.compile(r'"?sep=(.)"?')
_COLUMN_NAME = re.compile(r"(?![\d\W]*$)[^?!。？！，=]{0,39}[^.?!。？！，=]")


class _SeparatorFit(NamedTuple):
    """How well a separator suits a file. An earlier field outweighs a later one."""

    header_width: int
    regular_share: float
    is_usual: bool


def usual_width(rows: list[DelimitedRow]) -> int:
    counts = Counter(len(row.cells) for row in rows[:SAMPLE])
    return max(counts, key=lambda width: (counts[width], width), default=0)


def best_separator(lines: list[str], known: set[str], usual: str) -> str:
    def fit(separator: str) -> _SeparatorFit:
        rows = list(islice(quoted_rows(lines, separator), SAMPLE))
        header_at = find_header(rows, known, guess=False)
        header_width = 0 if header_at is None else len(rows[header_at].cells)
        width = usual_width(rows)
        if header_width == 1:  # A file of one column is best left uncut.
            regular_share = 1.0 if width == 1 else 0.0
        elif width > 1:
            regular_share = sum(len(row.cells) == width for row in rows) / len(rows)
        else:
            regular_share = 0.0
        return _SeparatorFit(header_width, regular_share, is_usual=separator == usual)

    return max(dict.fromkeys(usual + _SEPARATORS), key=fit)


def find_header(rows: list[DelimitedRow], known: set[str], guess: bool) -> int | None:
    """Find the header: a row of names, below nothing but titles. With `guess`, none of them need be known."""
    width = usual_width(rows)
    first_full = None
    for position, row in enumerate(rows[:TITLE_ROWS]):
        is_narrow = width > 1 and len(row.filled) <= width // 2
        is_title = is_narrow and _header_follows(rows, position)
        if not is_title and _is_known_header(row, known, below_full_row=first_full is not None):
            return position
        is_full = width > 1 and len(row.cells) == width and not is_narrow
        if is_full and first_full is None:
            first_full = position
    if guess and first_full is not None and holds_only_names(rows[first_full]):
        return first_full
    return None


def _is_known_header(row: DelimitedRow, known: set[str], below_full_row: bool) -> bool:
    cells = row.filled
    recognised = sum(plain(cell) in known for cell in cells)
    if below_full_row:
        return recognised > 1 and holds_only_names(row)
    # A row of data may hold a word such as "text" too, but it opens with a question.
    return recognised > 0 and (cells[0] == "#" or _COLUMN_NAME.fullmatch(cells[0]) is not None)


def holds_only_names(row: DelimitedRow) -> bool:
    return all(_COLUMN_NAME.fullmatch(cell) and len(cell.split()) <= 3 for cell in row.filled)


def _header_follows(rows: list[DelimitedRow], position: int) -> bool:
    """Tell a title such as "Problem" from a header of one column."""
    title = rows[position]
    if len(title.cells) == 1:
        return True
    following = rows[position + 1 : position + 5]
    return any(len(row.filled) > len(title.filled) and holds_only_names(row) for row in following)
