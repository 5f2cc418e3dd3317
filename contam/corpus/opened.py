"""An open file as a format sees it: unpacked, with its first bytes at hand."""

import io
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from typing import Any, BinaryIO, Self

from contam.corpus.compression import DAMAGE, UNCOMPRESSED, compression_of, uncompressed_name
from contam.corpus.shard import LINK_OUT, Shard
from contam.corpus.storage import open_bytes, read_if_small

HEAD_BYTES = 1 << 16
_MAGIC_BYTES = 16


class UnreadableError(OSError):
    """The rest of a file cannot be read. Its message is the whole cause, with the remedy."""


class OpenFile:
    """Its content can be read once: through `pieces`, `stream` or `seekable`."""

    def __init__(self, name: str, stored: BinaryIO | bytes, is_member: bool = False, address: str = "") -> None:
        """`stored` is a buffered file, which is closed with this, or else all the bytes of a small one."""
        self.name = name
        self.address = address  # none for a member of an archive
        self.stored = io.BytesIO(stored) if isinstance(stored, bytes) else stored
        self._is_member = is_member
        self._spools: ExitStack | None = None
        magic = stored if isinstance(stored, bytes) else stored.peek(_MAGIC_BYTES)  # type: ignore[attr-defined]
        self.compression = compression_of(magic)
        self.is_compressed = self.compression is not UNCOMPRESSED
        _, dot, ending = (uncompressed_name(name) if self.is_compressed else name).rpartition("/")[2].rpartition(".")
        self.suffix = (dot + ending).lower() if dot else ""  # less that of its compression
        self.head = b""  # at least `HEAD_BYTES`, unless it is shorter or breaks off
        self.is_all_head = False  # then `head` is all of it
        if isinstance(stored, bytes) and not self.is_compressed:
            self.head, self.is_all_head = stored, True
            self.pieces: Iterator[bytes] = iter((stored,))
        else:
            self.pieces = self._after_head(self.compression.unpack(self.stored))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._spools:
            self._spools.close()
        self.stored.close()

    def stream(self) -> BinaryIO:
        """Return its content as a file that can only be read on."""
        return as_stream(self.pieces)

    def seekable(self) -> BinaryIO:
        """Return its content as a file that can be read anywhere. What is packed is unpacked to a temporary one."""
        if not self.is_compressed and not self._is_member:
            if not self.stored.seekable():
                raise UnreadableError("on a server that cannot send parts of a file. Download it first")
            self.stored.seek(0)
            return self.stored
        from tempfile import TemporaryFile

        self._spools = self._spools or ExitStack()
        spool: BinaryIO = self._spools.enter_context(TemporaryFile())  # noqa: SIM115
        spool.writelines(self.pieces)
        spool.seek(0)
        return spool

    def _after_head(self, pieces: Iterator[bytes]) -> Iterator[bytes]:
        """Read the head, and return all the pieces again. Damage is raised only after the bytes before it."""
        try:
            while len(self.head) < HEAD_BYTES:
                piece = next(pieces, None)
                if piece is None:
                    self.is_all_head = True
                    break
                self.head += piece
        except DAMAGE as error:
            if not self.head:
                raise
            pieces = _raising(error)
        return chain([self.head], pieces) if self.head else pieces


def open_shard(shard: Shard) -> OpenFile:
    if shard.fingerprint == LINK_OUT:
        raise UnreadableError(
            "a link to a plain file outside the folder. Name it with --include, or leave it out with --exclude"
        )
    if shard.size < HEAD_BYTES and (content := read_if_small(shard.address, HEAD_BYTES)) is not None:
        return OpenFile(shard.name, content, address=shard.address)
    stored = open_bytes(shard.address)
    try:
        return OpenFile(shard.name, stored, address=shard.address)
    except BaseException:
        stored.close()
        raise


def as_stream(pieces: Iterator[bytes]) -> BinaryIO:
    return io.BufferedReader(_Pieces(pieces), 1 << 18)


def _raising(error: Exception) -> Iterator[bytes]:
    raise error
    yield


class _Pieces(io.RawIOBase):
    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = pieces
        self._left = memoryview(b"")
        self._position = 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        while not self._left:
            piece = next(self._pieces, None)
            if piece is None:
                return 0
            self._left = memoryview(piece)
        count = min(len(buffer), len(self._left))
        buffer[:count] = self._left[:count]
        self._left = self._left[count:]
        self._position += count
        return count
