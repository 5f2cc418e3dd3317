"""Open a local or remote file as bytes, and tell one version of it from another."""

import hashlib
import io
import os
import re
from contextlib import suppress
from typing import BinaryIO

EDGE = 64 << 10  # bytes of each end of a file, in its fingerprint
_BUFFER_BYTES = 1 << 16
_SCHEME = re.compile(r"[a-zA-Z][\w+]+(://|::)")


class RemoteError(OSError):
    """A store did not give what it was asked for. The message holds no credentials."""


def is_remote(location: str) -> bool:
    return ":" in location and _SCHEME.match(location) is not None


def without_credentials(text: str) -> str:
    """Drop the user, password and query of every URL in `text`."""
    if "://" not in text:
        return text
    # Azure puts its container before an @, and outside the web a ? is part of a pattern.
    text = re.sub(r"\b(?!abfs|az|wasb)(\w+://)[^/\s]*@", r"\1", text)
    return re.sub(r"(https?://[^?\s'\"]*)\?[^\s'\"]*", r"\1", text)


def open_bytes(url: str) -> BinaryIO:
    if not is_remote(url):
        return open(url, "rb", _BUFFER_BYTES)  # noqa: PTH123
    from contam.corpus.remote.file import RemoteFile

    return io.BufferedReader(RemoteFile(url))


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
    from contam.corpus.remote.ranges import details_of
    from contam.corpus.remote.retrying import MissingError

    with suppress(MissingError):
        return int(details_of(url)["size"] or 0)
    return None


def describe(path: str) -> tuple[int, str, bytes]:
    """Return a local file's size, its fingerprint and its first bytes."""
    # With no file object, since a folder may hold a million files.
    descriptor = os.open(path, os.O_RDONLY)
    try:
        status = os.fstat(descriptor)
        head = os.read(descriptor, min(EDGE, status.st_size))
        tail = os.pread(descriptor, EDGE, status.st_size - EDGE) if status.st_size > EDGE else head
    finally:
        os.close(descriptor)
    return status.st_size, fingerprint_of(status.st_size, status.st_mtime_ns, head, tail), head


def fingerprint_of(size: int, version: object, head: bytes, tail: bytes) -> str:
    return hashlib.sha256(f"{size} {version} ".encode() + head + tail).hexdigest()[:24]
