"""Arrays of token ids, in .npy and .bin files. Every worker finds the documents, and decodes only its own chunks."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext

import numpy as np

from contam.corpus.compression import uncompressed_name
from contam.corpus.file_kinds import OR_EXCLUDE, is_text
from contam.corpus.formats.format import Format, Request, Stretch
from contam.corpus.id_arrays import megatron_index, npy
from contam.corpus.id_arrays.array import IdArray
from contam.corpus.id_arrays.bare import open_bare
from contam.corpus.id_arrays.megatron import index_of, open_megatron
from contam.corpus.id_arrays.splitting import IdDocuments, split
from contam.corpus.opened import OpenFile, UnreadableError
from contam.corpus.token_ids import NEEDS_TOKENIZER, why_misfit
from contam.corpus.vocabulary import load_vocabulary

_SUFFIXES = (".npy", ".bin")
_CHECKED_IDS = 1 << 12  # windows are checked against the tokeniser until their documents have held so many


def is_named_as_array(name: str) -> bool:
    return uncompressed_name(name).lower().endswith(_SUFFIXES)


def _recognises(file: OpenFile) -> bool:
    # Beside an index, even an empty file is an array: one that was cut.
    return file.suffix in _SUFFIXES and (not is_text(file.head) or index_of(file) is not None)


def _read(file: OpenFile, request: Request) -> Iterator[Stretch]:
    with _open(file, request) as array:
        vocabulary = load_vocabulary(_tokenizer(request))
        checked = 0
        for documents in split(array, vocabulary):
            if checked < _CHECKED_IDS:
                if cause := why_misfit(vocabulary, (documents.ids[span] for span in documents.spans())):
                    raise UnreadableError(cause)
                checked += int((documents.stops - documents.starts).sum())
            yield from _stretches(documents, file, request)


def _open(file: OpenFile, request: Request) -> AbstractContextManager[IdArray]:
    if file.head.startswith(npy.MAGIC):
        return nullcontext(npy.open_npy(file))
    if index := index_of(file):
        return open_megatron(file, index)
    if not request.options.tokenizer:
        raise UnreadableError(f"binary data, which may be {NEEDS_TOKENIZER}{OR_EXCLUDE}")
    return nullcontext(open_bare(file))


def _tokenizer(request: Request) -> str:
    if not request.options.tokenizer:
        raise UnreadableError(NEEDS_TOKENIZER + OR_EXCLUDE)
    return request.options.tokenizer


def _stretches(documents: IdDocuments, file: OpenFile, request: Request) -> Iterator[Stretch]:
    starts = (documents.first + documents.starts) * documents.ids.itemsize
    chunks = starts // request.chunk_bytes
    for chunk in np.unique(chunks).tolist():
        is_inside = chunks == chunk
        start, inside = int(starts[is_inside][0]), documents.select(is_inside)
        position = file.stored.tell() if file.is_compressed else start
        yield Stretch(start, len(inside), position, inside if request.wants_chunk(chunk) else None)


def _is_index(file: OpenFile) -> bool:
    return file.head.startswith(megatron_index.MAGIC)


FORMAT: Format[IdDocuments] = Format(_recognises, _read, rewrite=None)
# It has no documents, and is checked when its .bin file is read.
INDEX_FORMAT: Format[IdDocuments] = Format(_is_index, lambda file, request: iter(()), rewrite=None)
