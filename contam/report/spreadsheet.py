"""Write a run's matches as CSV in which no cell is a formula."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from contam.errors import ContamError
from contam.runs.judging import JudgedScan
from contam.runs.kinds.labels import LabelsResult
from contam.runs.kinds.languages import LanguagesResult
from contam.runs.kinds.probe import ProbeResult
from contam.runs.kinds.scan import ScanResult
from contam.runs.result import Result
from contam.runs.run import Run
from contam.terminal import CONTROL, inert

_PLACE, _EXCERPT = ["shard", "line", "source"], ["start", "end", "excerpt"]
_MATCHES = [
    "benchmark",
    "item",
    *_PLACE,
    "verdict",
    "coverage",
    "aligned_tokens",
    "answer_found",
    "turn",
    *_EXCERPT,
    "id",
    "field",
    "method",
    "score",
]
_LABELS = ["task", *_PLACE, "kind", "notation", "annotated_tokens", *_EXCERPT, "id"]
_FORMULA = r"^(\t|[\s\p{Z}\x{feff}]*[-=+@＝＋－＠])"


def write(run: Run, target: Path, threshold: float) -> None:
    """Write a row for each match or, in a run with no scan, for each labelled document, score or language."""
    gaps = run.gaps()
    writer = None
    with target.open("wb") as file:
        for result, piece in _rows(run, threshold):
            piece = for_spreadsheet(piece, result.complete, gaps)
            writer = writer or csv.CSVWriter(file, piece.schema)
            writer.write(piece)


def for_spreadsheet(piece: pa.Table, complete: bool, gaps: list[str]) -> pa.Table:
    # In the header, so that even a file with no rows does not read as clean.
    warning = ["INCOMPLETE: " + " ".join(inert(" ".join(gaps)).split())] if gaps else []
    columns = [*map(_text, piece.columns), pa.repeat(complete, len(piece)), *(pa.nulls(len(piece)) for _ in warning)]
    return pa.table(columns, [*piece.column_names, "complete", *warning])


def _rows(run: Run, threshold: float) -> Iterator[tuple[Result, pa.Table]]:
    if scans := run.results(ScanResult):
        return ((scan, piece) for scan in scans for piece in JudgedScan(run, scan).matches(threshold, _MATCHES))
    if tasks := run.results(LabelsResult):
        return ((task, piece) for task in tasks for piece in run.pieces(task, "labels", _LABELS))
    if probes := run.results(ProbeResult):
        return ((probe, piece) for probe in probes for piece in run.pieces(probe, "scores"))
    if counts := run.results(LanguagesResult):
        return ((count, piece) for count in counts for piece in run.pieces(count, "languages"))
    raise ContamError(f"{run.path}: holds no matches, labels or scores for a spreadsheet. Choose another --format.")


def _text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if not pa.types.is_string(column.type):
        return column
    column = pc.replace_substring(column.combine_chunks(), "\r\n", "\n")
    if pc.any(odd := pc.match_substring_regex(column, CONTROL)).as_py():
        column = pc.replace_with_mask(column, odd, pa.array(map(inert, column.filter(odd).to_pylist())))
    return pc.if_else(pc.match_substring_regex(column, _FORMULA), pc.binary_join_element_wise("'", column, ""), column)
