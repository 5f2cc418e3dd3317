"""Stream the records of a table, a dataset or any iterable."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, Protocol

import pyarrow as pa

from contam.corpus.arrow_records import ArrowRecords
from contam.corpus.blocks import Block
from contam.corpus.formats.format import BLOCK_BYTES
from contam.corpus.layouts import Layout
from contam.corpus.memory.rows import MOST_ROWS, PythonRecords, gathered, is_a
from contam.errors import ContamError

_DATASET_ROWS = 256  # fetched at a time; their size is known only afterwards


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


InMemory = Iterable[Any] | ArrowStream


def is_table(data: object) -> bool:
    """Say whether something has rows and columns, and so cannot be a list of paths."""
    if is_column(data):
        return False
    is_dataset = is_a(data, "datasets", "Dataset", "IterableDataset")
    return is_dataset or is_a(data, "pandas", "DataFrame") or hasattr(data, "__arrow_c_stream__")


def is_column(data: object) -> bool:
    is_series = is_a(data, "pandas", "Series") or is_a(data, "polars", "Series")
    return is_series or isinstance(data, pa.Array | pa.ChunkedArray)


def blocks_of(data: InMemory, shard: str, layout: Layout) -> Iterator[Block]:
    """Yield records about half a megabyte at a time, numbered from 1."""
    line = 1
    for records in records_of(data, layout):
        yield Block(shard, chunk=0, line=line, end=line + len(records), position=0, records=records)
        line += len(records)


def records_of(data: InMemory, layout: Layout) -> Iterator[ArrowRecords | PythonRecords]:
    batches = _arrow_batches(data)
    if batches is None:
        return gathered(rows_of(data), layout)
    return (ArrowRecords(piece) for batch in batches for piece in _pieces(batch))


def rows_of(data: Any) -> Iterator[Any]:
    """Return the texts or records of anything that is not read as Arrow's columns."""
    if is_a(data, "pandas", "DataFrame"):
        return _pandas_rows(data)
    if is_a(data, "polars", "DataFrame"):
        return (row for row in data.iter_rows(named=True))
    if isinstance(data, pa.Array | pa.ChunkedArray):
        return chain.from_iterable(data[start : start + MOST_ROWS].to_pylist() for start in _starts(data))
    # Iterating over any of these gives characters or the names of fields, in which nothing would be found.
    is_misleading = isinstance(data, str | bytes | Mapping) or hasattr(type(data), "columns")
    if is_misleading or not isinstance(data, Iterable):
        raise ContamError(
            f"A value of type {type(data).__name__} is no collection of documents. Give a list or an iterator of "
            "texts or records, a pandas or Polars DataFrame or Series, an Arrow table or a datasets.Dataset."
        )
    return iter(data)


def _arrow_batches(data: Any) -> Iterator[pa.RecordBatch] | None:
    """Return None unless Arrow's columns hold just what the data's own rows would."""
    if is_a(data, "datasets", "Dataset"):
        is_transformed = data.format["type"] == "custom"
        return None if is_transformed else _dataset_batches(data)
    if is_a(data, "polars", "DataFrame"):
        if any(kind.is_object() for kind in data.dtypes):  # Arrow would get their addresses
            return None
        return (batch for rows in data.iter_slices(MOST_ROWS) for batch in rows.to_arrow().to_batches())
    # A pandas column may mix types, which Arrow refuses.
    if is_column(data) or is_a(data, "pandas", "DataFrame") or not hasattr(data, "__arrow_c_stream__"):
        return None
    # A reader is used as it is, so that an error in the generator behind it keeps its type.
    reader = data if isinstance(data, pa.RecordBatchReader) else pa.RecordBatchReader.from_stream(data)
    return (batch for batch in reader)


def _dataset_batches(dataset: Any) -> Iterator[pa.RecordBatch]:
    """Go through `iter`, because the table behind a dataset knows nothing of `select`, `shuffle` and `filter`."""
    label_names = dataset.features.arrow_schema.metadata
    for table in dataset.with_format("arrow").iter(_DATASET_ROWS):
        yield from table.replace_schema_metadata(label_names).combine_chunks().to_batches()


def _pieces(batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
    _check_distinct(batch.schema.names)
    at_once = min(MOST_ROWS, max(1, BLOCK_BYTES * len(batch) // max(1, batch.nbytes)))
    for start in range(0, len(batch), at_once):
        yield batch.slice(start, at_once)


def _pandas_rows(frame: Any) -> Iterator[dict[str, Any]]:
    index = frame.index
    holds_data = any(name is not None for name in index.names) or index.dtype.kind not in "iu"
    for start in _starts(frame):
        rows = frame.iloc[start : start + MOST_ROWS]
        columns = [(str(name), column.tolist()) for name, column in rows.items()]
        for level, name in enumerate(index.names if holds_data else ()):
            is_free = name is not None and name not in frame.columns
            field = str(name) if is_free else f"__index_level_{level}__"  # as in the frame's Parquet file
            columns.append((field, rows.index.get_level_values(level).tolist()))
        names = [name for name, _ in columns]
        _check_distinct(names)
        for values in zip(*(values for _, values in columns), strict=True):
            yield dict(zip(names, values, strict=True))


def _starts(rows: Any) -> range:
    return range(0, len(rows), MOST_ROWS)


def _check_distinct(names: list[str]) -> None:
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise ContamError(f"Two columns are called {repeated!r}, so one would go unread. Rename one.")
