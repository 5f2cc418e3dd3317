"""What a format must offer: to recognise a file, read its records, and write them back."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import BinaryIO, Generic, NamedTuple, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from contam.corpus.layouts import ReadOptions, Record
from contam.corpus.opened import OpenFile
from contam.corpus.shard import WHOLE

BLOCK_BYTES = 1 << 19  # about what a format should yield at a time


class WholeText(NamedTuple):
    """A document that is no record, and so has no fields."""

    data: bytes  # valid UTF-8
    id: str | None


Parsed = Record | WholeText | str | None  # a string is the cause why there is no record, and None a blank line


@dataclass(frozen=True, slots=True)
class PlainTexts:
    """Records whose one string to read is in `field`, laid out as in a `Batch`."""

    field: str
    data: bytes
    offsets: NDArray[np.int64]
    records: Sequence[Record]  # with at least the fields that name their sources and ids


@dataclass(frozen=True, slots=True)
class Replacement:
    """A string of a record, and what is to stand in its place."""

    old: str
    new: str


class Records(Protocol):
    """Some neighbouring records of a file. They are parsed only when asked, since many are skipped or copied."""

    def __len__(self) -> int: ...

    def select(self, keep: NDArray[np.bool_]) -> Self: ...

    def plain_texts(self, options: ReadOptions) -> PlainTexts | None:
        """A quicker way to read them than `parsed`, if the format has one and every record is simple."""

    def parsed(self, options: ReadOptions | None = None) -> Sequence[Parsed]:
        """Return one value for each. With `options`, a record may lack the fields that they do not need."""

    def edited(self, replacements: Mapping[int, Replacement]) -> Self:
        """Replace strings of the records at these places, as far as the format allows."""


R = TypeVar("R", bound=Records)


class Stretch(NamedTuple):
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
    rewrite: Callable[[OpenFile, Iterable[R], BinaryIO], None] | None  # None if it cannot be written
    joinable: bool = False  # files can be joined end to end, so a large one is rewritten in parallel pieces
    is_one_document: bool = False  # so a file whose document is dropped is left out
    compresses_itself: bool = False  # then `rewrite` gets the bare file, and packs as the original is packed


def too_long(record_mb: float) -> str:
    return f"longer than the limit of {record_mb:g} MB. Raise --max-record-mb to read it"
