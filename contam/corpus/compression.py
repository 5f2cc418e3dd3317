"""Tell a file's compression by its first bytes, and unpack or pack it as a stream."""

import bz2
import io
import lzma
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any, BinaryIO

import zstandard
from isal import igzip, isal_zlib

DAMAGE: Any = (OSError, EOFError, zstandard.ZstdError, isal_zlib.error, lzma.LZMAError)
_SUFFIX = re.compile(r"\.(gz|zst|zstd|bz2|xz)$", re.IGNORECASE)
_PIECE_BYTES = 1 << 18
_ZSTD_CHECKSUM_FLAG = 0x04
_ZSTD_READ_BYTES = 8192  # small reads bound what one call can unpack to


@dataclass(frozen=True, slots=True)
class Compression:
    magic: bytes  # a pattern for its first bytes
    unpack: Callable[[BinaryIO], Iterator[bytes]]  # in bounded pieces; a cut or damaged stream raises `DAMAGE`
    pack: Callable[[BinaryIO], AbstractContextManager[Any]]  # leaves the file open


def lacks_checksum(head: bytes) -> bool:
    """Say whether a file is zstd without the checksum that every other compression has."""
    return head.startswith(b"\x28\xb5\x2f\xfd") and len(head) > 4 and not head[4] & _ZSTD_CHECKSUM_FLAG


def compression_of(head: bytes) -> Compression:
    found = _ANY_MAGIC.match(head)
    return _COMPRESSIONS[(found.lastindex or 1) - 1] if found else UNCOMPRESSED


def uncompressed_name(name: str) -> str:
    """Drop the suffix of a compression."""
    return _SUFFIX.sub("", name) or name


def _pieces(stream: Any) -> Iterator[bytes]:
    return iter(partial(stream.read1, _PIECE_BYTES), b"")


def _unpack_with(opener: Callable[..., Any], file: BinaryIO) -> Iterator[bytes]:
    return _pieces(opener(file))


def _unpack_zstd(file: BinaryIO) -> Iterator[bytes]:
    # zstandard's stream reader takes a cut file for a whole one.
    context = zstandard.ZstdDecompressor(max_window_size=1 << 31)
    frame = context.decompressobj()
    while data := file.read(_ZSTD_READ_BYTES):
        while data:
            if frame.eof:
                frame = context.decompressobj()
            if piece := frame.decompress(data):
                yield piece
            data = frame.unused_data
    if not frame.eof:
        raise EOFError("the file ends in the middle of a zstd frame")


def _pack_zstd(file: BinaryIO) -> Any:
    # Without a checksum, a flipped bit would decode silently to other text.
    return zstandard.ZstdCompressor(write_checksum=True).stream_writer(file, closefd=False)


def _pack_gzip(file: BinaryIO) -> io.BufferedIOBase:
    return igzip.IGzipFile("", "wb", 3, file, mtime=0)  # type: ignore[no-untyped-call]


UNCOMPRESSED = Compression(b"", _pieces, nullcontext)
_COMPRESSIONS = (
    Compression(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", _unpack_zstd, _pack_zstd),
    Compression(rb"\x1f\x8b", partial(_unpack_with, igzip.open), _pack_gzip),
    Compression(rb"\xfd7zXZ\x00", partial(_unpack_with, lzma.open), partial(lzma.LZMAFile, mode="wb")),
    Compression(rb"BZh[1-9](?:1AY|\x17|$)", partial(_unpack_with, bz2.open), partial(bz2.BZ2File, mode="wb")),
)
_ANY_MAGIC = re.compile(b"|".join(b"(" + compression.magic + b")" for compression in _COMPRESSIONS))
