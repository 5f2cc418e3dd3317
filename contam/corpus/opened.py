"""An open file as a format sees it: unpacked, with its first bytes at hand."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import BinaryIO

from contam.corpus.compression import UNCOMPRESSED, compression_of
from contam.corpus.shard import Shard
from contam.corpus.storage import open_bytes

_MAGIC_BYTES = 16


class UnreadableError(OSError):
    """The rest of a file cannot be read. Its message is the whole cause, with the remedy."""


class OpenFile:
    """Its content can be read once, through `pieces`; or, if it is not compressed, straight from `stored`."""

    def __init__(self, name: str, stored: BinaryIO) -> None:
        self.name = name
        self.stored = stored
        magic: bytes = stored.peek(_MAGIC_BYTES)  # type: ignore[attr-defined]
        self.compression = compression_of(magic)
        self.pieces: Iterator[bytes] = self.compression.unpack(stored)
        self.head = magic
        if self.is_compressed:
            self.head = next(self.pieces, b"")
            self.pieces = chain([self.head], self.pieces)

    @property
    def is_compressed(self) -> bool:
        return self.compression is not UNCOMPRESSED


@contextmanager
def open_shard(shard: Shard) -> Iterator[OpenFile]:
    with open_bytes(shard.url) as stored:
        yield OpenFile(shard.name, stored)
