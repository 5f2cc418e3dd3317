"""NumPy's own format. Each row of a table ends a document."""

import math
from collections.abc import Iterator
from io import BytesIO
from itertools import count
from tokenize import TokenError
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy_format

from contam.corpus.file_kinds import OR_EXCLUDE
from contam.corpus.id_arrays.array import WINDOW_IDS, IdArray, Places, check_size, read_windows
from contam.corpus.opened import OpenFile, UnreadableError
from contam.corpus.vocabulary import Ids

MAGIC = b"\x93NUMPY"

_SHORTEST_ROW = 8
_TRANSPOSED_BYTES = 32 << 20  # at a time
_ENDS_AT_ONCE = 4096


def open_npy(file: OpenFile) -> IdArray:
    shape, by_columns, dtype, start = _header(file.head)
    if dtype.kind not in "iu":
        raise UnreadableError(f"an array of {dtype.name}, not of token ids. Save its text as JSON Lines{OR_EXCLUDE}")
    shape = tuple(length for length in shape if length != 1)
    is_table = len(shape) > 1 and 0 not in shape
    if is_table and shape[-1] < _SHORTEST_ROW:
        raise UnreadableError(f"an array with rows of {shape[-1]}, too short for text. Reshape it{OR_EXCLUDE}")
    if is_table and by_columns:
        if len(shape) > 2:
            raise UnreadableError(f"an array of {len(shape)} dimensions in Fortran order. Save it in C order")
        windows = _transposed(file.seekable(), start, dtype, rows=shape[0], columns=shape[1])
    else:
        content = file.stream()
        content.read(start)
        windows = read_windows(content, dtype, math.prod(shape))
    return IdArray(windows, _row_ends(shape[-1])) if is_table else IdArray(windows)


def _header(head: bytes) -> tuple[tuple[int, ...], bool, np.dtype[Any], int]:
    """Return the shape, whether it is stored column by column, the type, and where the numbers start."""
    stream = BytesIO(head)
    try:
        major, _ = npy_format.read_magic(stream)
        read = npy_format.read_array_header_1_0 if major == 1 else npy_format.read_array_header_2_0
        shape, by_columns, dtype = read(stream)
    except (ValueError, TypeError, SyntaxError, TokenError) as error:
        raise OSError("its NumPy header cannot be read") from error
    if min(shape, default=0) < 0:
        raise OSError("its NumPy header has a negative length")
    return shape, by_columns, dtype, stream.tell()


def _row_ends(row_length: int) -> Iterator[Places]:
    for first in count(1, _ENDS_AT_ONCE):
        yield np.arange(first, first + _ENDS_AT_ONCE, dtype=np.int64) * row_length


def _transposed(content: BinaryIO, start: int, dtype: np.dtype[Any], rows: int, columns: int) -> Iterator[Ids]:
    check_size(content.seek(0, 2) - start, rows * columns * dtype.itemsize)
    rows_at_once = max(1, _TRANSPOSED_BYTES // (columns * dtype.itemsize))
    for first in range(0, rows, rows_at_once):
        band = np.empty((min(rows_at_once, rows - first), columns), dtype)
        for column in range(columns):
            content.seek(start + (column * rows + first) * dtype.itemsize)
            band[:, column] = np.frombuffer(content.read(len(band) * dtype.itemsize), dtype)
        ids = band.ravel()
        for place in range(0, len(ids), WINDOW_IDS):
            yield ids[place : place + WINDOW_IDS]
