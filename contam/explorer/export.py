"""Download a selection, as CSV for a spreadsheet or as exact JSON Lines."""

import io
from collections.abc import Callable, Iterator
from functools import partial

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from flask import Response
from pyarrow import csv

from contam.errors import ContamError
from contam.explorer import asking, run_views
from contam.explorer.row_store import Rows
from contam.report.spreadsheet import for_spreadsheet
from contam.wording import clip

_TABLES = ("matches", "sample", "items", "labels")
_MEDIA = {"csv": "text/csv", "jsonl": "application/x-ndjson"}
_PIECE_ROWS = 4096


def export() -> Response:
    table, format = asking.text("table") or "matches", asking.text("format") or "csv"
    for asked, known in (table, _TABLES), (format, _MEDIA):
        if asked not in known:
            raise ContamError(f"{clip(asked)!r} cannot be exported. Choose one of {', '.join(known)}.")
    rows, fetch = _selected(table)
    gaps = run_views.open_run().state().gaps
    # In the run's own order, so that the rows are read once, from first to last.
    pieces = map(fetch, np.array_split(np.sort(rows), len(rows) // _PIECE_ROWS + 1))
    body = _csv(pieces, gaps) if format == "csv" else _json_lines(pieces, gaps)
    headers = {"Content-Disposition": f"attachment; filename={table}.{format}"}
    return Response(body, headers=headers, mimetype=_MEDIA[format])


def _selected(table: str) -> tuple[Rows, Callable[[Rows], pa.Table]]:
    if table == "labels":
        state = run_views.open_run().state()
        return run_views.chosen_labels(state).rows, state.labels.store.take
    _, listings, reviewed = run_views.open_run().scanned()
    if table == "items":
        return run_views.chosen_items(listings, reviewed).rows, partial(listings.item_table, state=reviewed)
    fetch = partial(listings.match_table, state=reviewed)
    if table == "sample":
        selection, size = run_views.drawn_matches(listings)
        return selection.rows[:size], fetch
    return run_views.chosen_matches(listings, reviewed).rows, fetch


def _csv(pieces: Iterator[pa.Table], gaps: list[str]) -> Iterator[bytes]:
    for number, piece in enumerate(pieces):
        flat = {}
        for field, column in zip(piece.schema, piece.columns, strict=True):
            if not pa.types.is_list(field.type):
                flat[field.name] = column
            elif pa.types.is_string(field.type.value_type):  # offsets are of no use in a spreadsheet
                flat[field.name] = pc.binary_join(column, " | ")
        file = io.BytesIO()
        csv.write_csv(
            for_spreadsheet(pa.table(flat), not gaps, gaps), file, csv.WriteOptions(include_header=not number)
        )
        yield file.getvalue()


def _json_lines(pieces: Iterator[pa.Table], gaps: list[str]) -> Iterator[bytes]:
    for piece in pieces:
        yield msgspec.json.Encoder().encode_lines(row | {"complete": not gaps} for row in piece.to_pylist())
