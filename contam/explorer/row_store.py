"""Keep a long table in a temporary file from which any row is quick to fetch. Parquet would unpack megabytes for it."""

import weakref
from collections.abc import Iterator
from tempfile import TemporaryFile
from threading import Lock

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Rows = NDArray[np.intp]  # places in a table

_BATCH_ROWS, _BATCHES_AT_ONCE = 256, 64


class RowStore:
    """Add every piece, then `seal` it. After that, any number of threads may read it."""

    def __init__(self, schema: pa.Schema) -> None:
        self._schema = schema
        self._file = TemporaryFile(prefix="contam-")  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
        self._writer = pa.ipc.new_file(self._file, schema, options=options)
        self._lengths: list[int] = []
        self._lock = Lock()

    def add(self, piece: pa.Table) -> None:
        for batch in piece.to_batches(_BATCH_ROWS):
            self._writer.write_batch(batch)
            self._lengths.append(len(batch))

    def seal(self) -> None:
        self._writer.close()
        self._reader = pa.ipc.open_file(self._file, options=pa.ipc.IpcReadOptions(use_threads=False))
        self._starts = np.cumsum([0, *self._lengths])

    def column(self, name: str) -> Iterator[pa.Array]:
        """Yield all of one column, in pieces."""
        numbers = range(len(self._lengths))
        for first in numbers[::_BATCHES_AT_ONCE]:
            yield pa.concat_arrays([self._batch(number)[name] for number in numbers[first : first + _BATCHES_AT_ONCE]])

    def take(self, rows: Rows) -> pa.Table:
        """Return some rows, in the order given."""
        ascending = np.sort(rows)
        numbers, firsts = np.unique(self._starts.searchsorted(ascending, "right") - 1, return_index=True)
        groups = zip(numbers.tolist(), np.split(ascending, firsts)[1:], strict=True)
        taken = [self._batch(number).take(group - self._starts[number]) for number, group in groups]
        return pa.Table.from_batches(taken, self._schema).take(ascending.searchsorted(rows))

    def _batch(self, number: int) -> pa.RecordBatch:
        with self._lock:
            return self._reader.get_batch(number)
