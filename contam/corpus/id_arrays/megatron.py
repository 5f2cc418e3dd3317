"""Megatron's .bin file, read with the .idx beside it. Pythia's is published in parts, cut at any byte."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from itertools import chain

from contam.corpus.compression import uncompressed_name
from contam.corpus.id_arrays.array import OVERLAP_IDS, IdArray, read_windows
from contam.corpus.id_arrays.megatron_index import MegatronIndex
from contam.corpus.opened import OpenFile, UnreadableError, as_stream
from contam.corpus.storage import beside, open_bytes, size_if_present, without_credentials
from contam.corpus.vocabulary import Ids

_PART = re.compile(r"(?P<stem>.+)-(?P<number>\d{5})-of-(?P<last>\d{5})\.bin")


@dataclass(frozen=True, slots=True)
class _Part:
    """Where a file lies in the data that an index describes, in bytes."""

    start: int
    stop: int
    following: str | None  # the address of the next part
    fault: str | None  # why the parts do not make up the whole


def index_of(file: OpenFile) -> str | None:
    """Return the address of a .bin file's index, if it has one."""
    if not file.address or file.suffix != ".bin":
        return None
    name = uncompressed_name(_file_name(file.address))
    stems = [name[: -len(".bin")], *([part["stem"]] if (part := _PART.fullmatch(name)) else [])]
    addresses = (beside(file.address, f"{stem}.idx") for stem in stems)
    return next((address for address in addresses if size_if_present(address) is not None), None)


@contextmanager
def open_megatron(file: OpenFile, index_address: str) -> Iterator[IdArray]:
    with open_bytes(index_address) as stored:
        index = MegatronIndex(_file_name(index_address), stored)
        part, width = _part(file.address, index), index.dtype.itemsize
        start = part.start if part else 0
        first = start + -start % width  # an id that was cut in two belongs to the part before
        ends = ((starts - first) // width for starts in index.document_starts(first))
        yield IdArray(_part_windows(file, index, part, first) if part else _whole_windows(file, index), ends)


def _whole_windows(file: OpenFile, index: MegatronIndex) -> Iterator[Ids]:
    content = file.stream()
    yield from read_windows(content, index.dtype)
    if content.tell() != index.data_bytes:
        raise UnreadableError(
            f"{content.tell():,} bytes long, where {index.name} says {index.data_bytes:,}. Copy or download both again"
        )


def _part_windows(file: OpenFile, index: MegatronIndex, part: _Part, first: int) -> Iterator[Ids]:
    content = as_stream(chain(file.pieces, [_rest_of_document(index, part)]))
    content.read(first - part.start)
    with suppress(EOFError) if part.fault else nullcontext():  # the fault explains an id that is cut in two
        yield from read_windows(content, index.dtype)
    if part.fault:
        raise UnreadableError(part.fault)


def _rest_of_document(index: MegatronIndex, part: _Part) -> bytes:
    """Read on into the next part, so that an item at the cut is seen whole."""
    if part.following is None:
        return b""
    starts = next(index.document_starts(part.stop), [index.data_bytes])
    width = index.dtype.itemsize
    length = min(int(starts[0]) - part.stop, -part.stop % width + OVERLAP_IDS * width)
    with open_bytes(part.following) as following:
        return following.read(max(0, length))


def _part(address: str, index: MegatronIndex) -> _Part | None:
    """Return None if the index is the file's own."""
    found = _PART.fullmatch(uncompressed_name(_file_name(address)))
    if not found or index.name != f"{found['stem']}.idx":
        return None
    if found[0] != _file_name(address):
        raise UnreadableError(f"a compressed part of the data in {index.name}. Unpack the parts")
    number, last = int(found["number"]), int(found["last"])
    addresses = [beside(address, f"{found['stem']}-{other:05}-of-{last:05}.bin") for other in range(last + 1)]
    sizes = {other: size for other, one in enumerate(addresses) if (size := size_if_present(one)) is not None}
    usual = max(sizes.values(), default=0)  # every part but the last has the same size
    start = sum(sizes.get(other, usual) for other in range(number))
    own, total = sizes.get(number, 0), sum(sizes.values())
    fault = None
    if len(sizes) <= last or total != index.data_bytes:
        start = max(0, index.data_bytes - own) if number == last else number * usual
        fault = (
            f"one of {last + 1} parts, of which {len(sizes)} are here, with {total:,} of the {index.data_bytes:,} "
            f"bytes in {index.name}. Download those that are missing or cut short"
        )
    return _Part(start, start + own, addresses[number + 1] if number + 1 in sizes else None, fault)


def _file_name(address: str) -> str:
    return without_credentials(address).rpartition("/")[2]
