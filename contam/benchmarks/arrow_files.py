"""Read Parquet and Arrow files, with the names of integer labels that the `datasets` library stores in them."""

import io
import json
from collections.abc import Container
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from contam.benchmarks.table import RecordTable
from contam.errors import ContamError


def read_arrow(path: Path, data: bytes) -> RecordTable:
    parquet = data.startswith(b"PAR1")
    try:
        rows = pq.ParquetFile(pa.BufferReader(data)).read() if parquet else pa.ipc.open_stream(data).read_all()
    except (pa.ArrowException, OSError) as error:
        raise ContamError(f"{path}: the file is damaged or cut short ({error}). Fetch it again.") from error
    return arrow_table(path, rows, parquet)


def arrow_table(path: Path, rows: pa.Table, parquet: bool = True) -> RecordTable:
    def without(positions: Container[int]) -> bytes:
        kept = pa.array([position not in positions for position in range(len(rows))], pa.bool_())
        open_writer = pq.ParquetWriter if parquet else pa.ipc.new_stream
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
