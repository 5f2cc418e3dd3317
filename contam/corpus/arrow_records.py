"""Records that Arrow holds as columns."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from contam.corpus.formats.format import Parsed, PlainTexts, Replacement
from contam.corpus.layouts import ReadOptions, Record


@dataclass(frozen=True, slots=True)
class ArrowRecords:
    rows: pa.RecordBatch

    def __len__(self) -> int:
        return len(self.rows)

    def count_blank(self) -> int:
        return 0

    def select(self, keep: NDArray[np.bool_]) -> "ArrowRecords":
        return ArrowRecords(kept_rows(self.rows, keep))

    def plain_texts(self, options: ReadOptions) -> PlainTexts | None:
        """A column of strings with no gaps is already laid out as a batch is."""
        field = options.layout.plain_field(set(self.rows.schema.names))
        if field is None:
            return None
        column = self.rows[field]
        if column.null_count or column.type not in (pa.string(), pa.large_string()):
            return None
        try:
            self.rows.validate(full=True)
        except pa.ArrowInvalid:
            return None
        data, offsets = string_buffers(column)
        if np.diff(offsets).max() > options.record_mb * 1e6:
            return None
        others = _python_rows(self.rows.drop_columns([field])) or [{}] * len(self)
        return PlainTexts(data, offsets, others)

    def parsed(self, options: ReadOptions | None = None) -> Iterator[Parsed]:
        rows = self.rows.select(options.columns(self.rows.schema.names)) if options else self.rows
        with suppress(ValueError):  # then each row is tried, to find the bad one
            return iter(_python_rows(rows))
        return (_parse_row(rows.slice(row, 1)) for row in range(len(rows)))

    def edited(self, replacements: Mapping[int, Replacement]) -> "ArrowRecords":
        """Only columns of strings are changed, and nothing that is nested."""
        rows = self.rows
        for number, field in enumerate(rows.schema):
            if not _holds_strings(field.type):
                continue
            column = rows.column(number)
            changes = {row: one.new for row, one in replacements.items() if column[row].as_py() == one.old}
            if changes:
                values = [changes.get(row, value) for row, value in enumerate(column.to_pylist())]
                rows = rows.set_column(number, field, pa.array(values, field.type))
        return ArrowRecords(rows)


def kept_rows(rows: pa.RecordBatch, keep: NDArray[np.bool_]) -> pa.RecordBatch:
    """Filter by slices, since Arrow's own filter lacks some types of column."""
    runs = np.flatnonzero(np.diff(keep, prepend=False, append=False)).reshape(-1, 2).tolist()
    return pa.concat_batches([rows[start:end] for start, end in runs] or [rows[:0]])


def string_buffers(column: pa.Array) -> tuple[bytes, NDArray[np.int64]]:
    """Return an Arrow array of strings as a batch's `data` and `offsets`."""
    _, starts, data = column.buffers()
    width = np.int64 if pa.types.is_large_string(column.type) else np.int32
    offsets = np.frombuffer(starts, width)[column.offset :][: len(column) + 1].astype(np.int64)
    texts = data[offsets[0] : offsets[-1]].to_pybytes() if data else b""
    return texts, offsets - offsets[0]


def _holds_strings(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        return _holds_strings(kind.value_type)
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def _python_rows(rows: pa.RecordBatch) -> list[Record]:
    return rows.to_pylist(maps_as_pydicts="lossy")  # type: ignore[no-any-return]


def _parse_row(row: pa.RecordBatch) -> Parsed:
    try:
        return _python_rows(row)[0]
    except UnicodeDecodeError:
        return "not UTF-8"
    except ValueError as error:
        return f"a value cannot be read ({error})"
