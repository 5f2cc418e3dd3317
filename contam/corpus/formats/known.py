"""Choose a file's format."""

from collections.abc import Container
from contextlib import suppress
from typing import Any

from contam.corpus.compression import DAMAGE
from contam.corpus.file_kinds import OR_EXCLUDE, why_unopenable
from contam.corpus.formats import (
    arrow,
    delimited,
    json_array,
    json_lines,
    json_sequence,
    json_wrapper,
    parquet,
    plain_text,
    token_arrays,
    warc,
)
from contam.corpus.formats.format import Format
from contam.corpus.opened import OpenFile, UnreadableError, open_shard
from contam.corpus.shard import Shard

# The first that recognises a file reads it.
FORMATS: tuple[Format[Any], ...] = (
    parquet.FORMAT,
    token_arrays.FORMAT,
    token_arrays.INDEX_FORMAT,
    arrow.FORMAT,
    warc.FORMAT,
    json_array.FORMAT,
    json_sequence.FORMAT,
    json_wrapper.FORMAT,
    json_lines.FORMAT,
    delimited.FORMAT,
    plain_text.FORMAT,
)


def is_in(shard: Shard, formats: Container[Format[Any]]) -> bool:
    """Say whether a shard can be opened, and is in one of some formats."""
    with suppress(*DAMAGE), open_shard(shard) as file:
        return format_of(file) in formats
    return False


def format_of(file: OpenFile) -> Format[Any]:
    if cause := why_unopenable(file.name, file.head):
        raise UnreadableError(cause)
    for format in FORMATS:
        if format.recognises(file):
            return format
    raise UnreadableError(
        f"empty, damaged at its start, or in a format that contam cannot open. Replace or convert it{OR_EXCLUDE}"
    )
