"""What a format must offer: to recognise a file, read its records, and write them back."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import BinaryIO, Generic, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from contam.corpus.layouts import ReadOptions, Record
from contam.corpus.opened import OpenFile
from contam.corpus.shard import WHOLE

BLOCK_BYTES = 1 << 19  # about what a format should yield at a time

Parsed = Record | str | None  # a record, the cause why there is none, or None for a blank line


@dataclass(frozen=True, slots=True)
class PlainTexts:
    """Records that each have one string for their text, laid out as in a `Batch`."""

    data: bytes
    offsets: NDArray[np.int64]
    records: Sequence[Record]  # with at least the fields that name their sources


@dataclass(frozen=True, slots=True)
class Replacement:
    """A string of a record, and what is to stand in its place."""

    old: str
    new: str


class Records(Protocol):
    """Some neighbouring records of a file. They are parsed only when asked, since many are skipped or copied."""

    def __len__(self) -> int: ...

    def count_blank(self) -> int: ...

    def select(self, keep: NDArray[np.bool_]) -> Self: ...

    def plain_texts(self, options: ReadOptions) -> PlainTexts | None:
        """The quick way to read them, if every one is sound and simple."""

    def parsed(self, options: ReadOptions | None = None) -> Iterator[Parsed]:
        """The sure way. With `options`, a record may lack the fields that they do not need."""

    def edited(self, replacements: Mapping[int, Replacement]) -> Self:
        """Replace strings of the records at these places, as far as the format allows."""


R = TypeVar("R", bound=Records)


@dataclass(frozen=True, slots=True)
class Stretch:
    """What a format yields: records, or in their place the `cause` why one is unread."""

    start: int  # in uncompressed bytes; it decides the chunk
    length: int  # in lines or rows
    position: int  # how much of the stored file has been read
    records: Records | None = None  # None too if their chunk is not wanted
    cause: str | None = None


@dataclass(frozen=True, slots=True)
class Request:
    """What is wanted of a file. A stretch must lie in one chunk, however the file's bytes happen to arrive."""

    options: ReadOptions
    chunk_bytes: int = WHOLE
    wants_chunk: Callable[[int], bool] = lambda chunk: True
    whole_records: bool = False  # also the fields that `options` do not need


@dataclass(frozen=True, slots=True)
class Format(Generic[R]):
    recognises: Callable[[OpenFile], bool]
    read: Callable[[OpenFile, Request], Iterator[Stretch]]
    # Write what is kept of a file's records. It gets the original, newly opened. Compression is not its concern.
    rewrite: Callable[[OpenFile, Iterable[R], BinaryIO], None]
    joinable: bool = False  # files can be joined end to end, so a large one is rewritten in parallel pieces


def too_long(record_mb: float) -> str:
    return f"longer than the limit of {record_mb:g} MB. Raise --max-record-mb to read it"
