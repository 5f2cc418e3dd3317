"""A part's text, as Parquet in small row groups, so that one document is quick to fetch."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from contam.corpus.arrow_records import kept_rows, string_buffers
from contam.corpus.batch import Batch
from contam.index import layout
from contam.store.tables import TableWriter

_PLACE = {"shard": pa.string(), "line": pa.int64(), "source": pa.string()}
DOCUMENTS = pa.schema({**_PLACE, "bytes": pa.int64()})
TEXTS = pa.schema({**_PLACE, "text": pa.large_string(), "turns": pa.string()})
_GROUP_BYTES = 1 << 18


class TextWriter:
    def __init__(self, part: Path) -> None:
        rising: dict[str, Any] = {
            "use_dictionary": ["shard", "source"],
            "column_encoding": {"line": "DELTA_BINARY_PACKED"},
        }
        self._documents = TableWriter(part / layout.DOCUMENTS, DOCUMENTS, **rising)
        self._texts = TableWriter(
            part / layout.TEXT, TEXTS, _GROUP_BYTES, compression_level=3, write_statistics=["line"], **rising
        )

    def add(self, batch: Batch) -> None:
        place = [pa.repeat(batch.shard, len(batch)), pa.array(batch.lines), pa.array(batch.sources, pa.string())]
        texts = pa.LargeStringArray.from_buffers(len(batch), pa.py_buffer(batch.offsets), pa.py_buffer(batch.data))
        turns = pa.nulls(len(batch), pa.string())
        if batch.turns:
            turns = pa.array([json.dumps(batch.turns[d]) if d in batch.turns else None for d in range(len(batch))])
        self._documents.add(pa.table([*place, np.diff(batch.offsets)], schema=DOCUMENTS))
        self._texts.add(pa.table([*place, texts, turns], schema=TEXTS))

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
            yield from _batches(piece if keep is None else kept_rows(piece, keep))


def find_row(part: Path, shard: str, line: int) -> int | None:
    with pq.ParquetFile(part / layout.DOCUMENTS) as file:
        places = file.read(["shard", "line"], use_threads=False)
    rows = np.flatnonzero(np.from_dlpack(places["line"].combine_chunks()) == line).tolist() if len(places) else []
    return next((row for row in rows if places["shard"][row].as_py() == shard), None)


def _batches(piece: pa.RecordBatch) -> Iterator[Batch]:
    shards = piece["shard"]
    # A shard's documents stand together, so equal ends mean one shard.
    ends = [len(piece)] if shards[0] == shards[-1] else np.cumsum(shards.value_counts().field(1)).tolist()
    for start, end in zip([0, *ends], ends, strict=False):
        rows = piece.slice(start, end - start)
        turns = rows["turns"].to_pylist() if rows["turns"].null_count < len(rows) else []
        yield Batch(
            shards[start].as_py(),
            np.from_dlpack(rows["line"]).astype(np.int64),
            rows["source"].to_pylist(),
            *string_buffers(rows["text"]),
            {document: json.loads(text) for document, text in enumerate(turns) if text},
        )
