"""Take the text of a page out of a WARC record."""

import io
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress

import brotli
from warcio.bufferedreaders import ChunkedDataReader
from warcio.statusandheaders import StatusAndHeaders, StatusAndHeadersParser

from contam.corpus.compression import DAMAGE, UNCOMPRESSED, compression_of
from contam.corpus.file_kinds import holds_no_text, why_unopenable
from contam.corpus.formats.format import Parsed, too_long
from contam.corpus.formats.plain_text import tolerated_strays

_PAGE_TYPES = ("response", "resource", "conversion", "continuation")
_HEADERS = StatusAndHeadersParser([], verify=False)
_MEDIA_TYPES = ("image/", "audio/", "video/", "font/", "application/font", "application/x-font")
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_OWN_CHARSET = re.compile(rb"""<(?:meta\s[^>]*charset|\?xml\s[^>]*encoding)\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_HEAD_BYTES = 8192


class _UnreadPageError(Exception):
    """Its message is the cause."""


def page_of(header: bytes, block: bytes, record_mb: float) -> Parsed:
    """Return a record of `text` and `url`, the cause why there is none, or None if there is no text to read."""
    headers = _HEADERS.parse(io.BytesIO(header))
    if headers.get_header("WARC-Type", "").lower() not in _PAGE_TYPES:
        return None
    url = headers.get_header("WARC-Target-URI", "").strip("<>")  # as wget writes it
    is_truncated = headers.get_header("WARC-Truncated") is not None
    payload = block
    if block.startswith(b"HTTP/") and headers.get_header("WARC-Type").lower() == "response":
        headers, payload = _http_response(block)
    try:
        encoding = headers.get_header("Content-Encoding", "").lower()
        payload = _unpacked(payload, encoding, record_mb, is_truncated)
        text = _text(payload, headers.get_header("Content-Type", "").lower())
    except _UnreadPageError as error:
        return str(error)
    return {"text": text, "url": url} if text else None


def _http_response(block: bytes) -> tuple[StatusAndHeaders, bytes]:
    stream = io.BytesIO(block)
    headers = _HEADERS.parse(stream)
    is_chunked = "chunked" in headers.get_header("Transfer-Encoding", "").lower()
    return headers, (ChunkedDataReader(stream) if is_chunked else stream).read()


def _unpacked(payload: bytes, encoding: str, record_mb: float, is_truncated: bool) -> bytes:
    """warcio would unpack it without a limit, and pass over damage."""
    limit = int(record_mb * 1e6)
    pieces, size = [], 0
    try:
        for piece in _pieces(payload, encoding, limit):
            pieces.append(piece)
            size += len(piece)
            if size > limit:
                raise _UnreadPageError(too_long(record_mb))
    except (*DAMAGE, zlib.error, brotli.error) as error:
        if not (is_truncated and pieces):  # then the crawler kept no more than this
            raise _UnreadPageError(f"a compressed page that is cut short or damaged ({error})") from None
    return b"".join(pieces)


def _pieces(payload: bytes, encoding: str, limit: int) -> Iterator[bytes]:
    # Some crawlers unpack a page and keep its header, so the bytes decide where they can.
    compression = compression_of(payload)
    if compression is not UNCOMPRESSED:
        yield from compression.unpack(io.BytesIO(payload))
    elif encoding == "br" and payload:
        decompressor = brotli.Decompressor()
        yield decompressor.process(payload, output_buffer_limit=limit + 1)
        if not decompressor.is_finished():
            raise EOFError("its Brotli stream has no end")
    elif encoding == "deflate" and payload:
        has_zlib_header = payload[0] & 0x0F == 8 and int.from_bytes(payload[:2]) % 31 == 0
        inflater = zlib.decompressobj(zlib.MAX_WBITS if has_zlib_header else -zlib.MAX_WBITS)
        yield inflater.decompress(payload, limit + 1)
        if not inflater.eof:
            raise EOFError("its deflate stream has no end")
    else:
        yield payload


def _text(payload: bytes, content_type: str) -> str | None:
    head = payload[:_HEAD_BYTES]
    charset = _declared_charset(content_type, head)
    if not charset.startswith(("utf-16", "utf-32")):
        if holds_no_text("", head) or (b"\0" in head and content_type.startswith(_MEDIA_TYPES)):
            return None
        if cause := why_unopenable("", head):
            raise _UnreadPageError(cause.partition(". ")[0])  # its remedy is for a file
        if b"\0" in head and not content_type.startswith("text/"):
            raise _UnreadPageError(f"binary data that contam cannot open ({content_type or 'of no stated type'})")
    with suppress(LookupError, UnicodeError):
        text = payload.decode(charset, errors="replace")
        strays = text.count("\ufffd")
        if not strays or strays - payload.count("\ufffd".encode()) <= tolerated_strays(len(payload)):
            return text
    raise _UnreadPageError(f"a page that cannot be decoded as {charset}")


def _declared_charset(content_type: str, head: bytes) -> str:
    if in_header := _CHARSET.search(content_type):
        return in_header[1]
    in_page = _OWN_CHARSET.search(head) if "html" in content_type or "xml" in content_type else None
    # A page whose own tag can be read as ASCII is not UTF-16, whatever that says.
    return in_page[1].decode().lower() if in_page and b"16" not in in_page[1] else "utf-8"
