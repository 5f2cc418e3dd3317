"""Open a local or remote file as bytes, and tell one version of it from another."""

import hashlib
import io
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

from contam.errors import needs_extra

_EDGE = 64 << 10
_BUFFER_BYTES = 1 << 16
_SCHEME = re.compile(r"[a-zA-Z][\w+]+(://|::)")
_REQUEST_BYTES = 16 << 20
_RETRY_SECONDS = (0, 0.5, 2, 5)
_VERSION_KEYS = ("ETag", "etag", "blob_id", "LastModified", "Last-Modified", "updated", "mtime")


def is_remote(location: str) -> bool:
    return ":" in location and _SCHEME.match(location) is not None


def without_credentials(text: str) -> str:
    """Drop the user, password and query of every URL in `text`."""
    if "://" not in text:
        return text
    # Azure puts its container before an @, and outside the web a ? is part of a pattern.
    text = re.sub(r"\b(?!abfs|az|wasb)(\w+://)[^/\s]*@", r"\1", text)
    return re.sub(r"(https?://[^?\s'\"]*)\?[^\s'\"]*", r"\1", text)


@contextmanager
def remote_errors() -> Iterator[None]:
    """Each store's client raises its own errors, with the whole URL in them. Make them plain and safe to keep."""
    with needs_extra("remote"):
        try:
            yield
        except ImportError:
            raise
        except Exception as error:
            raise OSError(without_credentials(f"{type(error).__name__}: {error}")) from None


def filesystem(url: str) -> tuple[Any, str]:
    import fsspec

    system, path = fsspec.core.url_to_fs(url, use_listings_cache=False)
    return system, path


def open_bytes(url: str) -> BinaryIO:
    return io.BufferedReader(_Remote(url)) if is_remote(url) else open(url, "rb", _BUFFER_BYTES)  # noqa: PTH123


def read_if_small(url: str, limit: int) -> bytes | None:
    """Return all of a local file, if it is shorter than `limit`. A file object would take as long again."""
    if is_remote(url):
        return None
    descriptor = os.open(url, os.O_RDONLY)
    try:
        content = os.read(descriptor, limit)
        return content if len(content) < limit and not os.read(descriptor, 1) else None
    finally:
        os.close(descriptor)


def beside(url: str, name: str) -> str:
    """Return the address of another file in the same folder."""
    path, mark, query = url.partition("?") if url.startswith("http") else (url, "", "")
    return f"{path.rpartition('/')[0]}/{name}{mark}{query}"


def size_if_present(url: str) -> int | None:
    """Only a file that is known not to exist gives None: any other failure is raised."""
    if not is_remote(url):
        return os.path.getsize(url) if os.path.lexists(url) else None  # noqa: PTH202
    with remote_errors(), suppress(FileNotFoundError):
        system, path = filesystem(url)
        return int(system.info(path)["size"] or 0)
    return None


def describe(url: str) -> tuple[int, str, bytes]:
    """Return a file's size, its fingerprint and its first bytes."""
    size, version, head, tail = _remote_edges(url) if is_remote(url) else _local_edges(url)
    return size, hashlib.sha256(f"{size} {version} ".encode() + head + tail).hexdigest()[:24], head


def _local_edges(path: str) -> tuple[int, object, bytes, bytes]:
    # With no file object, since a folder may hold a million files.
    descriptor = os.open(path, os.O_RDONLY)
    try:
        status = os.fstat(descriptor)
        head = os.read(descriptor, min(_EDGE, status.st_size))
        tail = os.pread(descriptor, _EDGE, status.st_size - _EDGE) if status.st_size > _EDGE else head
    finally:
        os.close(descriptor)
    return status.st_size, status.st_mtime_ns, head, tail


def _remote_edges(url: str) -> tuple[int, object, bytes, bytes]:
    remote = _Remote(url, _EDGE)
    with io.BufferedReader(remote) as file:
        head = tail = file.read(_EDGE)
        if remote.size > _EDGE and file.seekable():
            file.seek(remote.size - _EDGE)
            tail = file.read(_EDGE)
    version = next((remote.info[key] for key in _VERSION_KEYS if key in remote.info), "")
    return remote.size, version, head, tail


class _Remote(io.RawIOBase):
    """A remote file that picks up where it was after a dropped connection."""

    def __init__(self, url: str, request_bytes: int = _REQUEST_BYTES) -> None:
        self._file: Any = None
        self._position, self._request_bytes, self._ranges = 0, request_bytes, True
        with remote_errors():
            self._system, self._path = filesystem(url)
            self.info = self._system.info(self._path)
            self.size: int = self.info["size"] or 0
            if self.info["size"] is None:
                self._ranges = False
            elif self.size > 1 and url.startswith("http"):
                try:
                    with self._system.open(self._path, size=self.size, cache_type="none") as file:
                        file.seek(1)
                        file.read(1)
                except ValueError:  # fsspec's word for a server that ignores Range
                    self._ranges = False
                except Exception:  # left to the first read, which tries again
                    pass

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._ranges

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = offset + (0, self._position, self.size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        for pause in _RETRY_SECONDS:
            with suppress(OSError):
                return self._attempt(buffer)
            self._disconnect()
            time.sleep(pause)
        return self._attempt(buffer)

    def close(self) -> None:
        self._disconnect()
        super().close()

    def _disconnect(self) -> None:
        file, self._file = self._file, None
        if file is not None:
            with suppress(OSError), remote_errors():
                file.close()

    def _attempt(self, buffer: Any) -> int:
        with remote_errors():
            if self._file is None:
                self._file = self._system.open(self._path, block_size=self._request_bytes if self._ranges else 0)
            if self._ranges:
                self._file.seek(self._position)
            while (behind := self._position - self._file.tell()) > 0 and self._file.read(min(behind, _REQUEST_BYTES)):
                pass
            data = self._file.read(len(buffer))
            if not data and self._position < self.size:
                raise ConnectionError(f"the server stopped after {self._position:,} of {self.size:,} bytes")
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
