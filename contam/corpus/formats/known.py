"""Choose a file's format."""

import re
from typing import Any

from contam.corpus.formats import json_lines, parquet
from contam.corpus.formats.format import Format
from contam.corpus.opened import OpenFile, UnreadableError

# The first that recognises a file reads it.
FORMATS: tuple[Format[Any], ...] = (
    parquet.FORMAT,
    json_lines.FORMAT,
)

# What people take for shards, by its first bytes.
_NOT_SHARDS = {
    rb"version https://git-lfs": "a Git LFS pointer, not the data. Fetch the data with git lfs pull",
    rb"\xff\xfe|\xfe\xff": "UTF-16 text. Save it as UTF-8",
    rb"(\xef\xbb\xbf)?\s*\[\s*\{": "one JSON array, not JSON Lines. Convert it with jq -c '.[]'",
    rb"(?s).{257}ustar|PK\x03\x04": "an archive of files. Unpack it",
}


def format_of(file: OpenFile) -> Format[Any]:
    for magic, cause in _NOT_SHARDS.items():
        if re.match(magic, file.head):
            raise UnreadableError(cause)
    for format in FORMATS:
        if format.recognises(file):
            return format
    raise UnreadableError("empty, damaged at its start, or neither JSON Lines nor Parquet. Replace or convert it")
