"""Read CSV and TSV as people save them: any usual separator, a title on top, with a header or without."""

import csv
import re
from collections import Counter
from pathlib import Path
from string import ascii_uppercase

from contam.benchmarks.spec import Spec
from contam.benchmarks.table import RecordTable, line_cutter
from contam.benchmarks.usual import header_names, plain
from contam.corpus.delimited_layout import EXCEL_HINT, SAMPLE, TITLE_ROWS, best_separator, find_header, usual_width
from contam.corpus.delimited_rows import DelimitedRow, all_rows, allowing_cells_of
from contam.errors import ContamError
from contam.progress import log
from contam.user_files import decode, split_lines

_ANSWER_KEY = re.compile(r"\s*(\(?[A-Ja-j][.)]?|-?\d(\.0+)?|(?i:n/?a|nan|none|null)|[-?]|)\s*")


def read_delimited(path: Path, data: bytes, spec: Spec, usual: str) -> RecordTable:
    """Read a file whose suffix suggests the separator `usual`. Every cell stays text."""
    lines = split_lines(decode(path, data))
    _blank_markdown_fence(lines)
    known = header_names(spec)
    with allowing_cells_of(len(data)):
        if hint := EXCEL_HINT.fullmatch(lines[0]):
            lines[0] = ""
            separator = hint[1]
        else:
            separator = best_separator(lines, known, usual)
        try:
            rows = all_rows(lines, separator).rows
        except csv.Error as error:
            raise ContamError(f'{path}:{error}. Close it, and double any " inside it.') from error

    header_at = find_header(rows, known, guess=not spec.columns)
    if header_at is None:
        rows = _below_title(path, rows)
        names = spec.columns or _names_without_header(rows, spec)
    else:
        header = rows[header_at]
        names = _names_in_header(path, header)
        rows = [row for row in rows[header_at + 1 :] if row.cells != header.cells]  # joined files repeat it
    _check_widths(path, rows, len(names), separator, may_be_short=header_at is not None)

    padding = [""] * len(names)
    records = [dict(zip(names, row.cells + padding, strict=False)) for row in rows]
    firsts = [row.first_line for row in rows]
    lasts = [row.last_line for row in rows]
    return RecordTable(path, records, without=line_cutter(data, firsts, lasts), lines=firsts, typed=False)


def _blank_markdown_fence(lines: list[str]) -> None:
    """Blank the ``` around a pasted table. Removing those lines would change the numbers of the others."""
    if not lines[0].startswith("```"):
        return
    text = "\n".join(lines).rstrip()
    if text.endswith("\n```"):
        lines[0] = ""
        lines[text.count("\n")] = ""


def _check_widths(path: Path, rows: list[DelimitedRow], width: int, separator: str, may_be_short: bool) -> None:
    for row in rows:
        too_long = any(map(str.strip, row.cells[width:]))
        too_short = len(row.cells) < width and not may_be_short
        if too_long or too_short:
            raise ContamError(
                f"{path}:{row.first_line}: {len(row.cells)} cells, where other rows have {width}. "
                f"Give every row the same columns, and put quotes around a cell that holds {separator!r}."
            )


def _names_in_header(path: Path, header: DelimitedRow) -> list[str]:
    names = [cell.strip() or str(column) for column, cell in enumerate(header.cells, 1)]
    for name, count in Counter(map(plain, names)).items():
        if count > 1:
            raise ContamError(f"{path}:{header.first_line}: two columns are named {name!r}. Rename one.")
    return names


def _below_title(path: Path, rows: list[DelimitedRow]) -> list[DelimitedRow]:
    width = usual_width(rows)
    for position, row in enumerate(rows[:TITLE_ROWS]):
        stands_apart = position + 1 < len(rows) and rows[position + 1].first_line > row.last_line + 1
        is_unanswered_question = width == 2 and len(row.cells) == 2 and not stands_apart
        if width == 1 or len(row.filled) > 1 or is_unanswered_question:
            if position > 0:
                log.warning("%s: what stands above line %d is taken for a title.", path, row.first_line)
            return rows[position:]
    return rows


def _names_without_header(rows: list[DelimitedRow], spec: Spec) -> list[str]:
    """Name the columns of the two layouts that need no header. Any others are known by their numbers."""
    filled_columns = [column for row in rows[:SAMPLE] for column, cell in enumerate(row.cells, 1) if cell.strip()]
    width = min(max(filled_columns, default=0), usual_width(rows))
    sample = [row.cells for row in rows[:SAMPLE] if len(row.cells) >= width]
    if not _names_columns_by_number(spec) and _opens_with_questions(sample):
        if width <= 2:
            return ["question", "answer"][:width]
        choice_count = width - 2
        keyed_rows = sum(_ANSWER_KEY.fullmatch(cells[width - 1]) is not None for cells in sample)
        if 2 <= choice_count <= 10 and keyed_rows >= max(1, min(0.8 * len(sample), len(sample) - 1)):
            return ["question", *ascii_uppercase[:choice_count], "answer"]
    return [str(column) for column in range(1, width + 1)]


def _names_columns_by_number(spec: Spec) -> bool:
    return any(re.match(r"\d+\b", str(fields).strip("['")) for fields in (spec.input, spec.answer, spec.choices))


def _opens_with_questions(sample: list[list[str]]) -> bool:
    # Ids and labels come first in some files, and have no spaces.
    questions = sum(" " in cells[0].strip() or not cells[0].isascii() for cells in sample)
    return questions > len(sample) / 2
