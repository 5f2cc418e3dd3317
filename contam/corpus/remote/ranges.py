"""Fetch ranges of a remote file's bytes."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property, partial
from threading import Event
from typing import Any

import fsspec

from contam.corpus.remote.retrying import with_retries

Details = Mapping[str, Any]  # what a store says of a file: its `size`, if it knows, and more

_SKIP_BYTES = 16 << 20


def filesystem(url: str) -> tuple[Any, str]:
    system, path = fsspec.core.url_to_fs(url, use_listings_cache=False)
    return system, path


def details_of(url: str) -> Details:
    def ask() -> Any:
        system, path = filesystem(url)
        return system.info(path)

    return with_retries(url, ask)  # type: ignore[no-any-return]


class Ranges:
    """For one thread at a time. From a server that ignores `Range`, ranges are cheap only in rising order."""

    def __init__(self, url: str, size: int | None) -> None:
        self.size = size
        self.abandoned = Event()  # ends the pauses between tries
        self._url = url
        self._system, self._path = filesystem(url)
        self._file: Any = None

    @cached_property
    def are_honoured(self) -> bool:
        if self.size is None:
            return False
        if not self._url.startswith("http") or self.size < 2:
            return True
        return with_retries(self._url, self._probe, self.abandoned.wait)

    def fetch(self, start: int, end: int) -> bytes:
        """Return fewer bytes only at the end of the file. A dropped connection is picked up where it broke."""
        end = end if self.size is None else min(end, self.size)
        # fsspec cuts a reply to length if it was asked for the start, so a small file needs no probe.
        is_ranged = self.are_honoured if start else self.size is not None
        pieces = []
        while start < end and not self.abandoned.is_set():
            piece = with_retries(self._url, partial(self._read, start, end, is_ranged), self.abandoned.wait)
            if not piece:
                break
            pieces.append(piece)
            start += len(piece)
        return b"".join(pieces)

    def close(self) -> None:
        file, self._file = self._file, None
        if file is not None:
            with suppress(Exception):
                file.close()

    def _probe(self) -> bool:
        self.close()
        with self._open(is_ranged=True) as file:
            file.seek(1)
            try:
                file.read(1)
            except ValueError:  # fsspec's word for a server that ignores Range
                return False
        return True

    def _open(self, is_ranged: bool) -> Any:
        known = {"size": self.size} if self._url.startswith("http") else {}
        return self._system.open(self._path, **known, **({"cache_type": "none"} if is_ranged else {"block_size": 0}))

    def _read(self, start: int, end: int, is_ranged: bool) -> bytes:
        try:
            if self._file is None or (not is_ranged and self._file.tell() > start):
                self.close()
                self._file = self._open(is_ranged)
            if is_ranged:
                self._file.seek(start)
            while (behind := start - self._file.tell()) > 0 and self._file.read(min(behind, _SKIP_BYTES)):
                pass
            data: bytes = self._file.read(end - start)
            if not data and self.size is not None:
                raise ConnectionError(f"the server stopped after {start:,} of {self.size:,} bytes")
        except Exception:
            self.close()
            raise
        return data
