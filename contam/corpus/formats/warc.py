"""WARC and WET, as crawlers write them: a document for each page. Kept records are written back byte for byte."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from contam.corpus.formats.format import BLOCK_BYTES, Format, Parsed, Replacement, Request, Stretch, too_long
from contam.corpus.formats.gathering import Located, gathered
from contam.corpus.layouts import ReadOptions
from contam.corpus.opened import OpenFile

_SUFFIXES = (".warc", ".wet")
_VERSION = re.compile(rb"WARC/\d\.\d+\r?\n")
_OPENING = re.compile(_VERSION.pattern + rb"(?i:WARC-|Content-)")
_LENGTH = re.compile(rb"^Content-Length:[ \t]*(\d{1,18})[ \t]*(?=\r?$)", re.IGNORECASE | re.MULTILINE)
_DIGEST = re.compile(rb"^WARC-(Block|Payload)-Digest:.*\n", re.IGNORECASE | re.MULTILINE)
_BLANK_LINES = (b"\r\n", b"\n")
_MOST_HEADER_BYTES = 1 << 20
_CUT = "the file ends in the middle of a WARC record"
# A WARC file holds at least one record, and one of no bytes would look like a failed download.
_ONLY_INFO = (
    b"WARC/1.0\r\nWARC-Type: warcinfo\r\nWARC-Date: 1970-01-01T00:00:00Z\r\n"
    b"WARC-Record-ID: <urn:uuid:00000000-0000-0000-0000-000000000000>\r\nContent-Length: 0\r\n\r\n\r\n\r\n"
)


@dataclass(frozen=True, slots=True)
class WarcRecord:
    header: bytes  # with the blank line that ends it
    block: bytes
    trailer: bytes  # the blank lines after it


@dataclass(frozen=True, slots=True)
class WarcRecords:
    records: list[WarcRecord]
    record_mb: float  # also the limit for what a payload unpacks to

    def __len__(self) -> int:
        return len(self.records)

    def select(self, keep: NDArray[np.bool_]) -> "WarcRecords":
        return WarcRecords(list(compress(self.records, keep)), self.record_mb)

    def plain_texts(self, options: ReadOptions) -> None:
        """Parsing is the only way to their texts."""

    def parsed(self, options: ReadOptions | None = None) -> Sequence[Parsed]:
        from contam.corpus.warc_pages import page_of

        return [page_of(record.header, record.block, self.record_mb) for record in self.records]

    def edited(self, replacements: Mapping[int, Replacement]) -> "WarcRecords":
        """Only a record that is its text and nothing else is changed, as in WET. Its digests no longer hold."""
        records = self.records.copy()
        for place, replacement in replacements.items():
            record = records[place]
            if record.block == replacement.old.encode(errors="replace"):
                block = replacement.new.encode()
                header = _LENGTH.sub(b"Content-Length: %d" % len(block), _DIGEST.sub(b"", record.header))
                records[place] = WarcRecord(header, block, record.trailer)
        return WarcRecords(records, self.record_mb)


def _recognises(file: OpenFile) -> bool:
    return file.suffix in _SUFFIXES or _OPENING.match(file.head) is not None


def _read(file: OpenFile, request: Request) -> Iterator[Stretch]:
    found = _records(file.stream(), request.options)
    return gathered(found, lambda records: WarcRecords(records, request.options.record_mb), file, request)


def _records(stream: BinaryIO, options: ReadOptions) -> Iterator[Located[WarcRecord]]:
    """warcio's own iterator keeps no record's bytes, and takes a cut file for a whole one."""
    start = 0
    line = stream.readline(_MOST_HEADER_BYTES)
    while line or start == 0:
        header = _header(stream, line)
        stated = _LENGTH.search(header)
        if not stated:
            raise OSError("a WARC record does not state its length")
        length = int(stated[1])
        block = _block(stream, length, keeps=length <= options.record_bytes)
        trailer, line = _trailer(stream)
        if block is None:
            yield Located(start, None, too_long(options.record_mb))
        else:
            yield Located(start, WarcRecord(header, block, trailer))
        start += len(header) + length + len(trailer)
        line = line or stream.readline(_MOST_HEADER_BYTES)
        while line in _BLANK_LINES:
            line = stream.readline(_MOST_HEADER_BYTES)


def _header(stream: BinaryIO, line: bytes) -> bytes:
    if not _VERSION.fullmatch(line):
        raise OSError("no WARC record starts where one should")
    lines, room = [line], _MOST_HEADER_BYTES
    while line not in _BLANK_LINES:
        line = stream.readline(room)
        if not line:
            raise EOFError(_CUT if room else "the header of a WARC record has no end")
        lines.append(line)
        room -= len(line)
    return b"".join(lines)


def _block(stream: BinaryIO, length: int, keeps: bool) -> bytes | None:
    pieces = []
    while length:
        piece = stream.read(min(length, BLOCK_BYTES))
        if not piece:
            raise EOFError(_CUT)
        length -= len(piece)
        if keeps:
            pieces.append(piece)
    return b"".join(pieces) if keeps else None


def _trailer(stream: BinaryIO) -> tuple[bytes, bytes]:
    """Read the two blank lines that end a record. Some writers put one, so also return any line of the next."""
    trailer = b""
    for _ in range(2):
        line = stream.readline(_MOST_HEADER_BYTES)
        if _VERSION.fullmatch(line):
            return trailer, line
        if line not in _BLANK_LINES:
            raise OSError("a WARC record does not have its stated length" if line.strip() else _CUT)
        trailer += line
    return trailer, b""


def _rewrite(original: OpenFile, kept: Iterable[WarcRecords], target: BinaryIO) -> None:
    """Each record is compressed by itself, since other tools seek to records and refuse any other gzip file."""

    def write(content: bytes) -> None:
        with original.compression.pack(target) as packed:
            packed.write(content)

    is_empty = True
    for records in kept:
        for record in records.records:
            write(record.header + record.block + record.trailer)
            is_empty = False
    if is_empty:
        write(_ONLY_INFO)


FORMAT = Format(_recognises, _read, _rewrite, compresses_itself=True)
