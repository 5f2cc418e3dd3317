"""Tell one version of a remote file from another, in as few requests as its store allows."""

import re
from contextlib import closing

from contam.corpus.remote.ranges import Details, Ranges, details_of
from contam.corpus.storage import EDGE, fingerprint_of

_VERSION_KEYS = ("ETag", "etag", "blob_id", "LastModified", "Last-Modified", "updated", "mtime")
_OF_LISTING = "v"  # begins a fingerprint that took none of the file's bytes
_OF_EDGES = re.compile("[0-9a-f]+")


def describe_remote(url: str, listed: Details, earlier: str, needs_head: bool) -> tuple[int, str, bytes]:
    """Return a file's size, its fingerprint and, at least with `needs_head`, its first bytes.

    If its `earlier` fingerprint was taken of its bytes, so is this one, or an unchanged file would look changed.
    """
    keeps_edges = _OF_EDGES.fullmatch(earlier) is not None
    is_enough = listed.get("size") is not None and (_version(listed) or url.startswith("http"))
    details = listed if is_enough and not keeps_edges else details_of(url)
    size, version = details["size"] or 0, _version(details)
    if version and not keeps_edges:
        head = _edges(url, details, with_tail=False)[0] if needs_head else b""
        return size, _OF_LISTING + fingerprint_of(size, version, b"", b""), head
    head, tail = _edges(url, details, with_tail=True)
    return size, fingerprint_of(size, version, head, tail), head


def _version(details: Details) -> object:
    return next((details[key] for key in _VERSION_KEYS if key in details), "")


def _edges(url: str, details: Details, with_tail: bool) -> tuple[bytes, bytes]:
    size = details["size"] or 0
    with closing(Ranges(url, details["size"])) as ranges:
        head = ranges.fetch(0, EDGE)
        return head, ranges.fetch(size - EDGE, size) if with_tail and size > EDGE and ranges.are_honoured else head
