"""Show a kind of result that has no layout of its own: its totals, and the start of each of its tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from contam.report.blocks import Section, TableBlock, row, spell
from contam.runs.result import ACCOUNT_TABLES, Result
from contam.runs.run import Run
from contam.wording import clip

_MOST_ROWS = 50


@dataclass(frozen=True, slots=True)
class TableStart:
    name: str
    length: int
    columns: list[str]
    rows: list[list[str]]


@dataclass(frozen=True, slots=True)
class OtherFindings:
    command: str
    name: str
    gaps: list[str]
    totals: dict[str, Any]
    settings: dict[str, Any]
    tables: list[TableStart]


def other_findings(run: Run, result: Result) -> OtherFindings:
    names = [name for name in result.tables() if name in result.SCHEMAS and name not in ACCOUNT_TABLES]
    tables = [_table_start(run, result, name) for name in names]
    return OtherFindings(result.command, result.name, result.gaps, result.totals, result.settings, tables)


def other_sections(found: OtherFindings) -> Iterator[Section]:
    for table in found.tables:
        note = f"The first {len(table.rows):,} of {table.length:,}." if table.length > len(table.rows) else ""
        yield Section(table.name, [TableBlock("", table.columns, [row(*values) for values in table.rows], note)])


def totals_sentence(found: OtherFindings) -> str:
    plain = {name: value for name, value in found.totals.items() if not isinstance(value, list | dict)}
    return "; ".join(f"{name.replace('_', ' ')}: {clip(spell(value))}" for name, value in plain.items())


def _table_start(run: Run, result: Result, name: str) -> TableStart:
    first_rows: list[dict[str, Any]] = []
    for piece in run.pieces(result, name):
        first_rows += piece.slice(0, _MOST_ROWS - len(first_rows)).to_pylist()
        if len(first_rows) == _MOST_ROWS:
            break
    rows = [[clip(spell(value)) for value in record.values()] for record in first_rows]
    return TableStart(name, run.length(result, name), result.SCHEMAS[name].names, rows)
