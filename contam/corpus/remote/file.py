"""A remote file that is downloaded once, ahead of its reader, so that the download and the work overlap."""

import io
from bisect import bisect_right
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from multiprocessing.pool import AsyncResult, ThreadPool
from typing import Any

from contam.corpus.remote.pieces import LARGEST, SMALLEST, Span, pieces_of
from contam.corpus.remote.ranges import Ranges, details_of

_HEAD_BYTES = SMALLEST // 2  # enough to tell a file's format
_AHEAD_BYTES = 2 * LARGEST
_LOOK_BYTES = 4 * SMALLEST  # a reader that has taken no more may want only the first records
_PLANNED_BYTES = 1 << 32  # at a time, of a file that is read straight on
_CLOSING_SECONDS = 2


@dataclass(slots=True)
class _Piece:
    span: Span
    data: "AsyncResult[bytes]"
    used: int = 0  # bytes


class RemoteFile(io.RawIOBase):
    """It expects to be read straight on from wherever it is, unless it is told otherwise with `expect`."""

    def __init__(self, url: str) -> None:
        self._pool: ThreadPool | None = None
        self._ranges = Ranges(url, details_of(url)["size"])
        self._position = 0
        self._planned = deque[Span]()
        self._held: list[_Piece] = []
        self._used = 0  # bytes of the present plan
        self._group_starts: list[int] | None = None

    def expect(self, groups: Sequence[Sequence[tuple[int, int]]]) -> None:
        """Fetch only these spans: group after group, and those of a group side by side, as a table's columns are."""
        held = len(self._head)
        lacking = [[Span(max(start, held), end) for start, end in spans if end > max(start, held)] for spans in groups]
        self._plan(lacking)
        self._group_starts = sorted(min(spans).start for spans in lacking if spans)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._is_small or self._ranges.are_honoured

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = 0) -> int:
        position = offset + (0, self._position, self._ranges.size or 0)[whence]
        if position < 0:
            raise OSError("a seek to before the start of the file")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        room = memoryview(buffer).cast("B")
        filled = 0
        # All of it, since Arrow takes a short read for the end of the file.
        while filled < len(room) and (data := self._some(len(room) - filled)):
            room[filled : filled + len(data)] = data
            filled += len(data)
            self._position += len(data)
        return filled

    def close(self) -> None:
        if pool := self._pool:
            self._pool, self._held = None, []
            self._ranges.abandoned.set()
            # Workers may be forked next, and should not inherit a request that is half made.
            pool.apply_async(self._ranges.close).wait(_CLOSING_SECONDS)
            pool.terminate()
        elif hasattr(self, "_ranges"):
            self._ranges.close()
        super().close()

    @property
    def _is_small(self) -> bool:
        return self._ranges.size is not None and self._ranges.size <= SMALLEST

    @cached_property
    def _head(self) -> memoryview:
        return memoryview(self._ranges.fetch(0, SMALLEST if self._is_small else _HEAD_BYTES))

    def _some(self, most: int) -> memoryview | bytes:
        """Return up to `most` bytes from the position on, and none only at the end of the file."""
        at, size = self._position, self._ranges.size
        if size is not None and at >= size:
            return b""
        if at < len(self._head):
            return self._head[at : at + most]
        piece = self._piece_at(at)
        if piece is None and self._group_starts is not None:
            return self._request(Span(at, at + most)).data.get()
        if piece is None:
            self._plan([[Span(at, min(at + _PLANNED_BYTES, size or at + _PLANNED_BYTES))]])
            piece = self._hold(self._planned.popleft())
        first = at - piece.span.start
        data = memoryview(piece.data.get())[first : first + most]
        piece.used += len(data)
        self._used += len(data)
        self._move_on(at)
        return data

    def _plan(self, groups: Sequence[Sequence[Span]]) -> None:
        self._planned, self._held, self._used = deque(pieces_of(groups)), [], 0

    def _piece_at(self, at: int) -> _Piece | None:
        for piece in self._held:
            if piece.span.start <= at < piece.span.end:
                return piece
        for number, span in enumerate(self._planned):
            if span.start <= at < span.end:
                # After a leap in a file that is read straight on, more may follow: start again with small pieces.
                if number and self._group_starts is None:
                    return None
                del self._planned[number]
                return self._hold(span)
        return None

    def _move_on(self, at: int) -> None:
        """Let go of what has been read or passed, and ask for what comes next."""
        starts = self._group_starts
        passed = at if starts is None else starts[max(0, bisect_right(starts, at) - 1)]
        self._held = [one for one in self._held if one.span.end > max(passed, one.span.start + one.used)]
        ahead = sum(piece.span.end - piece.span.start for piece in self._held if not piece.used)
        # Never much further ahead than the reader has come, since it may stop.
        while self._planned and ahead < min(self._used - _LOOK_BYTES, _AHEAD_BYTES):
            span = self._planned.popleft()
            self._hold(span)
            ahead += span.end - span.start

    def _hold(self, span: Span) -> _Piece:
        self._held.append(self._request(span))
        return self._held[-1]

    def _request(self, span: Span) -> _Piece:
        if self._pool is None:
            self.seekable()  # asked now, since from here on only the pool's thread may use the connection
            self._pool = ThreadPool(1)  # its thread is a daemon, so a stalled request cannot hold up an exit
        return _Piece(span, self._pool.apply_async(self._ranges.fetch, span))
