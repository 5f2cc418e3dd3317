"""A part's text, as Parquet in small row groups, so that one document is quick to fetch."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from contam.corpus.arrow_records import kept_rows, string_buffers
from contam.corpus.batch import Batch
from contam.corpus.record_text import Segment
from contam.index import layout
from contam.store.columns import COUNT, DOCUMENT, TEXT
from contam.store.tables import TableWriter

DOCUMENTS = pa.schema({**DOCUMENT, "bytes": COUNT})
# `field` is where a text begins. `turns` is JSON, for a text with more: where each turn or field begins.
TEXTS = pa.schema({**DOCUMENT, "text": pa.large_string(), "field": TEXT, "turns": TEXT})
_GROUP_BYTES = 1 << 18
_SEGMENTS = msgspec.json.Decoder(list[Segment])


class TextWriter:
    def __init__(self, part: Path) -> None:
        rising: dict[str, Any] = {
            "use_dictionary": ["shard", "source", "field"],
            "column_encoding": {"line": "DELTA_BINARY_PACKED"},
        }
        self._documents = TableWriter(part / layout.DOCUMENTS, DOCUMENTS, **rising)
        self._texts = TableWriter(
            part / layout.TEXT, TEXTS, _GROUP_BYTES, compression_level=3, write_statistics=["line"], **rising
        )

    def add(self, batch: Batch) -> None:
        count = len(batch)
        place = [
            pa.array(batch.shards, TEXT),
            pa.array(batch.lines),
            pa.array(batch.sources, TEXT),
            pa.array(list(batch.ids) or [None] * count, TEXT),
        ]
        texts = pa.LargeStringArray.from_buffers(count, pa.py_buffer(batch.offsets), pa.py_buffer(batch.data))
        fields = pa.array(list(batch.fields) or [None] * count, TEXT)
        encoded = {document: msgspec.json.encode(segments) for document, segments in batch.segments.items()}
        segments = pa.array(map(encoded.get, range(count)), TEXT) if encoded else pa.nulls(count, TEXT)
        self._documents.add(pa.table([*place, np.diff(batch.offsets)], schema=DOCUMENTS))
        self._texts.add(pa.table([*place, texts, fields, segments], schema=TEXTS))

    def close(self) -> None:
        try:
            self._texts.close()
        finally:
            self._documents.close()


def read_texts(part: Path, rows: Sequence[int] | None = None) -> Iterator[Batch]:
    """Yield a part's documents, or only some rows, which must be in order."""
    with pq.ParquetFile(part / layout.TEXT, page_checksum_verification=True, pre_buffer=False) as file:
        wanted = None if rows is None else np.asarray(rows, np.int64)
        end = 0
        for group in range(file.num_row_groups):
            start, end = end, end + file.metadata.row_group(group).num_rows
            keep = None
            if wanted is not None:
                here = wanted[wanted.searchsorted(start) : wanted.searchsorted(end)]
                if not len(here):
                    continue
                keep = np.isin(np.arange(start, end), here)
            (piece,) = file.read_row_group(group, use_threads=False).combine_chunks().to_batches()
            yield _batch(piece if keep is None else kept_rows(piece, keep))


def find_row(part: Path, shard: str, line: int) -> int | None:
    with pq.ParquetFile(part / layout.DOCUMENTS) as file:
        places = file.read(["shard", "line"], use_threads=False)
    rows = np.flatnonzero(np.from_dlpack(places["line"].combine_chunks()) == line).tolist() if len(places) else []
    return next((row for row in rows if places["shard"][row].as_py() == shard), None)


def _batch(rows: pa.RecordBatch) -> Batch:
    data, offsets = string_buffers(rows["text"])
    lines = np.from_dlpack(rows["line"]).astype(np.int64)
    shards, sources = _strings(rows["shard"]), _strings(rows["source"])
    if "id" not in rows.schema.names:  # format 1, which kept neither ids nor the names of fields
        turns = {document: _segments_of_turns(text) for document, text in _present(rows["turns"])}
        return Batch(shards, lines, sources, data, offsets, segments=turns)
    segments = {document: _SEGMENTS.decode(text) for document, text in _present(rows["turns"])}
    return Batch(shards, lines, sources, data, offsets, _strings(rows["id"]), _strings(rows["field"]), segments)


def _strings(column: pa.Array) -> list[Any]:
    """Convert each different value once, since most columns have few."""
    coded = column.dictionary_encode(null_encoding="encode")
    values = coded.dictionary.to_pylist()
    return [values[code] for code in np.from_dlpack(coded.indices).tolist()]


def _present(column: pa.Array) -> Iterator[tuple[int, str]]:
    values = column.to_pylist() if column.null_count < len(column) else []
    return ((row, value) for row, value in enumerate(values) if value)


def _segments_of_turns(text: str) -> list[Segment]:
    return [Segment(start, None, f"{number} ({role})") for number, (start, role) in enumerate(json.loads(text), 1)]
