"""Add up the rows of a table by group."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

_FOLD_ROWS = 1 << 20


def summed(pieces: Iterable[pa.Table], schema: pa.Schema, keys: Sequence[str]) -> pa.Table:
    """Add up the other columns of `schema` for each value of `keys`, in the order of the keys.

    Memory depends on the number of groups, not of rows.
    """
    values = [name for name in schema.names if name not in keys]
    held, rows = [schema.empty_table()], 0
    for piece in pieces:
        held.append(piece.select(schema.names))
        rows += len(piece)
        if rows > max(len(held[0]), _FOLD_ROWS):
            held, rows = [sum_by(pa.concat_tables(held), keys, values)], 0
    return sum_by(pa.concat_tables(held), keys, values).sort_by([(key, "ascending") for key in keys])


def sum_by(rows: pa.Table, keys: Sequence[str], sums: Sequence[str]) -> pa.Table:
    """Merge rows with equal `keys`, adding up `sums`. Other columns keep their first value."""
    # With a million groups, Arrow's own group_by takes twice the memory.
    groups = first = np.zeros(len(rows), np.int64)
    for key in keys:
        _, first, groups = np.unique(groups * len(rows) + codes(rows[key]), return_index=True, return_inverse=True)
    merged = rows.drop_columns(sums).take(first)
    for name in sums:
        totals = np.bincount(groups, rows[name].fill_null(0).to_numpy())
        merged = merged.append_column(name, pa.array(totals.astype(np.int64)))
    pa.default_memory_pool().release_unused()
    return merged.select(rows.column_names)


def codes(column: pa.ChunkedArray) -> NDArray[np.int32]:
    """Number a column's different values."""
    return np.asarray(column.combine_chunks().dictionary_encode(null_encoding="encode").indices)
