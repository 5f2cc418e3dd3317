"""Read Parquet and Arrow files, with the names of integer labels that the `datasets` library stores in them."""

import io
import json
from collections.abc import Callable, Container
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from contam.benchmarks.table import RecordTable
from contam.corpus.arrow_ipc import FILE_MAGIC, arrow_writer, open_arrow
from contam.errors import ContamError


def read_arrow(path: Path, data: bytes) -> RecordTable:
    has_footer = data.startswith(FILE_MAGIC)
    try:
        if data.startswith(b"PAR1"):
            return arrow_table(path, pq.ParquetFile(pa.BufferReader(data)).read())
        schema, batches = open_arrow(data, has_footer)
        rows = pa.Table.from_batches(batches, schema)
    except (pa.ArrowException, OSError) as error:
        raise ContamError(f"{path}: the file is damaged or cut short ({error}). Fetch it again.") from error
    return arrow_table(path, rows, partial(arrow_writer, has_footer=has_footer))


def arrow_table(path: Path, rows: pa.Table, open_writer: Callable[..., Any] = pq.ParquetWriter) -> RecordTable:
    def without(positions: Container[int]) -> bytes:
        kept = pa.array([position not in positions for position in range(len(rows))], pa.bool_())
        file = io.BytesIO()
        with open_writer(file, rows.schema) as writer:
            writer.write_table(rows.filter(kept))
        return file.getvalue()

    return RecordTable(path, rows.to_pylist(), without, names=_names_by_field(rows.schema))


def _names_by_field(schema: pa.Schema) -> dict[str, list[str]]:
    try:
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        return {field: names for field, feature in features.items() if (names := _class_names(feature))}
    except (KeyError, ValueError, TypeError, AttributeError):
        return {}  # Integer tags are then refused, with a request for their names.


def _class_names(feature: Any) -> list[str]:
    if isinstance(feature, list):
        return _class_names(feature[0])
    if "feature" in feature:
        return _class_names(feature["feature"])
    return feature["names"] if feature.get("_type") == "ClassLabel" else []
