"""What every layout of token ids comes down to: ids in order, and the places where its own documents end."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from contam.corpus.vocabulary import Ids

WINDOW_IDS = 1 << 18  # read at a time
OVERLAP_IDS = 1 << 13  # read twice where a document must be cut, so that an item lies whole on one side

Places = NDArray[np.int64]  # counted in ids, from the array's start


@dataclass(frozen=True, slots=True)
class IdArray:
    windows: Iterator[Ids]  # the same however the file's bytes arrive; damage is raised after the last
    ends: Iterator[Places] = field(default_factory=lambda: iter(()))  # rising


def read_windows(content: BinaryIO, dtype: np.dtype[Any], count: int | None = None) -> Iterator[Ids]:
    """Read a file to its end. `count` is the number of ids that its header promises."""
    size = 0
    while data := content.read(WINDOW_IDS * dtype.itemsize):
        size += len(data)
        yield np.frombuffer(data, dtype, len(data) // dtype.itemsize)
    if count is not None:
        check_size(size, count * dtype.itemsize)
    if size % dtype.itemsize:
        raise EOFError("it ends in the middle of a token id")


def check_size(size: int, promised: int) -> None:
    if size != promised:
        raise EOFError(f"it has {size:,} bytes of token ids, and its header says {promised:,}")
