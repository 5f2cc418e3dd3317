"""Exempt some items from a scan's findings. They are still sought, so a changed list needs no new pass."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from contam.benchmarks.delimited import read_delimited
from contam.benchmarks.fields import Columns
from contam.benchmarks.item import Benchmark
from contam.benchmarks.spec import Spec
from contam.errors import ContamError
from contam.pipeline.chunk_results import ChunkResults
from contam.pipeline.pipeline import Pipeline
from contam.pipeline.search import Search
from contam.runs.kinds.scan import IGNORED, ScanResult, scan_totals
from contam.runs.result_folder import Tables
from contam.user_files import decode, split_lines

_FIRST_CELL = re.compile(r'"?([^\t,;"]*)')
_NAME_THEN_REST = r'"?{name}"?\s*[\t,;:/| ]\s*(.+)'
_ID_COLUMNS = ("item", "item_id", "id", "task_id")
_HEADER = re.compile(rf'(^|[\t,;|]) *"?({"|".join(_ID_COLUMNS)})"? *([\t,;|]|$)', re.IGNORECASE)
_TITLE_LINES = 12


class Ignoring:
    """A scan whose results leave out the matches of some items, and count those items apart."""

    kind = ScanResult

    def __init__(self, search: Search[ScanResult], ignored: Mapping[str, list[str]]) -> None:
        self._search = search
        self._ignored = ignored
        self.settings = {
            name: {**own, IGNORED: ignored[name]} if ignored.get(name) else own for name, own in search.settings.items()
        }

    def pipeline(self, names: Sequence[str]) -> Pipeline:
        return self._search.pipeline(names)

    def conclude(self, name: str, found: ChunkResults) -> tuple[dict[str, Any], Tables]:
        totals, tables = self._search.conclude(name, found)
        if not self._ignored.get(name):
            return totals, tables
        ids, items = pa.array(self._ignored[name], pa.string()), tables["items"]
        assert isinstance(items, pa.Table)
        is_ignored = pc.is_in(items["item"], ids)
        items = items.set_column(items.schema.get_field_index("ignored"), "ignored", is_ignored)
        matches = (piece.filter(pc.invert(pc.is_in(piece["item"], ids))) for piece in tables["matches"])
        return totals | scan_totals(items), {**tables, "items": items, "matches": matches}


def ignored_items(
    given: str | Path | Sequence[str], benchmarks: Sequence[Benchmark], other_names: Collection[str]
) -> dict[str, list[str]]:
    """Return the ids that a file or a list names, by benchmark. Lines for the benchmarks `other_names` are skipped."""
    known = _ItemNames(benchmarks)
    ignored: dict[str, set[str]] = {}
    for place, line in _lines(given):
        found = known.named_by(line)
        if len({name for name, _ in found}) > 1:
            names = " and ".join(dict.fromkeys(name for name, _ in found))
            raise ContamError(
                f"{place}: {names} each have an item {line!r}. Put its benchmark first: {found[0][0]} {line}"
            )
        if not found and not any(_after_name(name, line) for name in {*other_names} - known.names):
            example = f"{benchmarks[0].name} {benchmarks[0].items[0].id}"
            raise ContamError(f"{place}: no item is {line[:80]!r}. Give a benchmark and an id on each line: {example}")
        for name, item in found:
            ignored.setdefault(name, set()).add(item)
    return {name: sorted(ids) for name, ids in ignored.items()}


def _lines(given: str | Path | Sequence[str]) -> list[tuple[str, str]]:
    """Return each line that says something, with its place."""
    if not isinstance(given, str | Path):
        return _without_comments("Ignored item ", [str(line) for line in given])
    path = Path(given)
    if not path.exists():
        raise ContamError(f"{given}: no such file. Give a file with an item on each line or, in Python, a list.")
    lines = _without_comments(f"{given}:", split_lines(decode(given, path.read_bytes())))
    is_table = any(_HEADER.search(line.partition("#")[0]) for _, line in lines[:_TITLE_LINES])
    return _rows(path) if is_table else lines


def _without_comments(prefix: str, lines: Sequence[str]) -> list[tuple[str, str]]:
    numbered = ((f"{prefix}{number}", line.strip()) for number, line in enumerate(lines, 1))
    return [(place, line) for place, line in numbered if line.strip("\t ,;") and not line.startswith("#")]


def _rows(path: Path) -> list[tuple[str, str]]:
    """Return a table's rows as lines of a benchmark and an id."""
    table = read_delimited(path, path.read_bytes(), Spec(input=list(_ID_COLUMNS)), ",")
    columns = Columns(table)
    if table.records and not columns.present(_ID_COLUMNS):
        raise ContamError(f"{path}: its columns are {columns.listing()}. Give it one header, with a column `item`.")
    names = [*columns.present(["benchmark"]), *columns.present(_ID_COLUMNS)[:1]]
    rows = zip(*(columns[name] for name in names), strict=True)
    return [(table.place(n), " ".join(map(str, row)).strip()) for n, row in enumerate(rows)]


class _ItemNames:
    def __init__(self, benchmarks: Sequence[Benchmark]) -> None:
        self.names = {benchmark.name for benchmark in benchmarks}
        self._ids = {benchmark.name: {item.id for item in benchmark.items} for benchmark in benchmarks}
        self._by_input: dict[str, list[tuple[str, str]]] = {}
        for benchmark in benchmarks:
            for item in benchmark.items:
                self._by_input.setdefault(" ".join(item.input.split()), []).append((benchmark.name, item.id))

    def named_by(self, line: str) -> list[tuple[str, str]]:
        """Return the items that a line stands for: a benchmark and an id, an id alone, or an item's own text."""
        for name in self._ids:
            if (rest := _after_name(name, line)) and (item := self._id_in(name, rest)):
                return [(name, item)]
        found = [(name, item) for name in self._ids if (item := self._id_in(name, line))]
        return found or self._by_input.get(" ".join(line.split()), [])

    def _id_in(self, name: str, text: str) -> str | None:
        """An id may be followed by a comment, or by other columns."""
        first_cell = _FIRST_CELL.match(text)
        readings = text, re.split(r"\s+#", text)[0], first_cell[1].strip() if first_cell else ""
        return next((reading for reading in readings if reading in self._ids[name]), None)


def _after_name(name: str, line: str) -> str | None:
    found = re.fullmatch(_NAME_THEN_REST.format(name=re.escape(name)), line, re.IGNORECASE)
    return found[1] if found else None
