"""Ids that are simply written one after another, as by Dolma and nanoGPT, or after llm.c's short header."""

import struct
from typing import Any

import numpy as np

from contam.corpus.file_kinds import OR_EXCLUDE
from contam.corpus.id_arrays.array import IdArray, read_windows
from contam.corpus.opened import HEAD_BYTES, OpenFile, UnreadableError
from contam.corpus.vocabulary import IGNORED_LABEL

_LLM_C_HEADER_BYTES = 1024
_LLM_C_TYPES = {struct.pack("<ii", 20240520, 1): "<u2", struct.pack("<ii", 20240801, 7): "<u4"}  # by magic and version

_ABOVE_ANY_ID = 1 << 20
_LEAST_TELLING_IDS = 4
_LEAST_FITTING_SHARE = 0.9  # and not all, so that a few damaged ids cannot make an array seem narrower


def open_bare(file: OpenFile) -> IdArray:
    content = file.stream()
    if code := _LLM_C_TYPES.get(file.head[:8]):
        header = content.read(_LLM_C_HEADER_BYTES)
        if len(header) < _LLM_C_HEADER_BYTES:
            raise EOFError("it ends in its header")
        return IdArray(read_windows(content, np.dtype(code), count=int.from_bytes(header[8:12], "little")))
    return IdArray(read_windows(content, _type_of(file.head[:HEAD_BYTES])))


def _type_of(head: bytes) -> np.dtype[Any]:
    """Take the widest type under which the numbers could be ids.

    Two ids read as one make a number above any vocabulary. The other way round proves nothing, since each half of a
    wide id is a valid narrow one.
    """
    for dtype in np.dtype("<i8"), np.dtype("<i4"):
        numbers = np.frombuffer(head, dtype, len(head) // dtype.itemsize)
        telling = numbers[numbers != 0]
        if len(telling) < _LEAST_TELLING_IDS:
            raise UnreadableError(
                "an array with no header, and too few ids at its start to tell their width. "
                f"Save it with numpy.save{OR_EXCLUDE}"
            )
        if ((telling >= IGNORED_LABEL) & (telling < _ABOVE_ANY_ID)).mean() >= _LEAST_FITTING_SHARE:
            return dtype
    return np.dtype("<u2")
