"""Keep the records of one split, where a file holds several and only their ids tell which is which."""

from collections.abc import Container
from dataclasses import replace

from contam.benchmarks import usual
from contam.benchmarks.fields import Columns
from contam.benchmarks.table import RecordTable
from contam.progress import log


def within(table: RecordTable, first: int, last: int) -> RecordTable:
    """Return the records whose ids are from `first` to `last`, or all of them if their ids are not numbers."""
    columns = Columns(table)
    fields = columns.present(usual.IDS)
    ids = [str(value).strip() for value in columns[fields[0]]] if fields else []
    if not ids or not all(map(str.isdecimal, ids)):
        return table
    kept = [position for position, number in enumerate(ids) if first <= int(number) <= last]
    if len(kept) == len(ids):
        return table
    log.warning(
        f"{table.path}: only the {len(kept):,} of its {len(ids):,} items with ids {first} to {last} are loaded."
    )

    def without(positions: Container[int]) -> bytes:
        return table.without({original for position, original in enumerate(kept) if position in positions})

    lines = [table.lines[position] for position in kept] if table.lines else ()
    return replace(table, records=[table.records[position] for position in kept], lines=lines, without=without)
