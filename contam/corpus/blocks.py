"""Cut a shard into blocks of whole records, without parsing them, and say which chunk each is in.

Chunk i holds the records that start in uncompressed bytes [i * size, (i + 1) * size).
"""

from collections.abc import Iterator
from dataclasses import dataclass

from contam.corpus.compression import DAMAGE
from contam.corpus.formats.format import Records, Request
from contam.corpus.formats.known import format_of
from contam.corpus.opened import UnreadableError, open_shard
from contam.corpus.shard import Shard


@dataclass(frozen=True, slots=True)
class Block:
    """Some records, or in their place the `cause` why they are unread. Every chunk has at least one block."""

    chunk: int
    line: int  # of its first record
    end: int  # the line after its last
    position: int  # how much of the stored file has been read
    records: Records | None = None
    cause: str | None = None
    last: bool = False  # with a cause, the rest of the shard is unread


def read_blocks(shard: Shard, request: Request) -> Iterator[Block]:
    """Yield a shard's blocks, ending with one marked `last`."""
    chunk, line, cause = 0, 1, None
    try:
        with open_shard(shard) as file:
            for stretch in format_of(file).read(file, request):
                while chunk < stretch.start // request.chunk_bytes:  # a long record may span chunks
                    yield Block(chunk, line, line, stretch.position)
                    chunk += 1
                yield Block(chunk, line, line + stretch.length, stretch.position, stretch.records, stretch.cause)
                line += stretch.length
    except DAMAGE as error:
        cause = _cause_of(error)
    yield Block(chunk, line, line, shard.size, cause=cause, last=True)


def _cause_of(error: Exception) -> str:
    if isinstance(error, UnreadableError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"cannot be read: {error}"
    return f"cut short or damaged ({error}). Copy or download it again"
