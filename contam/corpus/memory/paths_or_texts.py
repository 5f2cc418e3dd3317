"""Tell a list of paths from a list of texts. In doubt they are paths, since a mistyped path is then an error."""

import os
import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import chain, islice
from pathlib import Path
from typing import Any

from contam.corpus.memory.containers import InMemory, is_column, is_table, rows_of
from contam.corpus.storage import is_remote, without_credentials
from contam.errors import ContamError
from contam.wording import clip

_PHRASE_WORDS, _PROSE_WORDS = 5, 12
_LONGEST_PATH = 4096
_COLUMN_ROWS_SEEN = 100
# In scripts from Thai onwards, many of which have no spaces, two characters are taken for a word.
_WORD = re.compile(r"[^\s\u0e00-\uffff]+|[\u0e00-\uffff]{1,2}")
_SENTENCE_END = re.compile(r"""[\w%$)\]"'”’][.?!。？！]+["'”’]?\Z""")
_DATA_SUFFIX = re.compile(
    r"\.(jsonl?|ndjson|parquet|arrow|[ct]sv|txt|warc|wet|npy|bin|idx|toml|conllu?|tar|tgz|zip|gz|zstd?|bz2|xz)\Z",
    re.IGNORECASE,
)
_AS_RECORDS = 'To have every string read as a text, give records: ({"text": text} for text in texts).'


@dataclass(frozen=True, slots=True)
class Held:
    """Texts or records that a caller holds in memory."""

    data: InMemory


def paths_or_data(given: Any, names: Container[str] = ()) -> list[str] | Held:
    """An iterator is drawn from only as far as its first text or record. `names` count as paths."""
    if isinstance(given, str | os.PathLike):
        return [os.fspath(given)]
    if is_table(given):
        return Held(given)
    if is_column(given) and not _is_column_of_paths(given):
        return Held(given)
    rows = rows_of(given)
    paths: list[Any] = []
    for row in rows:
        if not isinstance(row, str | os.PathLike) or (isinstance(row, str) and _is_text(row)):
            return Held(_without_paths(chain(paths, [row], rows), names))
        paths.append(row)
    if not paths and isinstance(given, Iterator):
        raise ContamError("The iterator gave nothing: no file, text or record. It is empty, or was read before.")
    _check_could_be_paths(paths)
    return list(map(os.fspath, paths))


def _is_column_of_paths(column: Any) -> bool:
    strings = [row for row in islice(rows_of(column), _COLUMN_ROWS_SEEN) if isinstance(row, str)]
    return any(map(_names_a_file, strings)) and not any(map(_is_text, strings))


def _is_text(string: str) -> bool:
    """Say whether a string is beyond any likely name of a file."""
    line = string.strip()
    if "\n" in line:
        return True
    if _words(line) < 2 or _exists(string) or _DATA_SUFFIX.search(line) or _is_below_a_folder(line):
        return False
    parts = re.split(r"[/\\]", line)
    if max(map(_words, parts)) >= _PROSE_WORDS:
        return True
    is_phrase, has_folders = _words(line) >= _PHRASE_WORDS, len(parts) > 1
    if _SENTENCE_END.search(line):
        return is_phrase or not has_folders
    return is_phrase and not has_folders and "*" not in line and not _is_near_a_name(line)


def _names_a_file(string: str) -> bool:
    """Say whether a string is so like a path that it may not pass for one of many texts."""
    line = string.strip()
    if "\n" in line or _words(line) >= _PHRASE_WORDS or not any(map(str.isalnum, line)):
        return False
    is_object_store = is_remote(line) and "://" in line and not line.startswith("http")
    return is_object_store or bool(_DATA_SUFFIX.search(line)) or _exists(line) or _is_below_a_folder(line)


def _without_paths(rows: Iterable[Any], names: Container[str]) -> Iterator[Any]:
    for number, row in enumerate(rows, 1):
        if isinstance(row, str):
            # Most texts are ruled out by their spaces alone.
            is_path = row.count(" ", 0, 100) < 2 * _PHRASE_WORDS and (row in names or _names_a_file(row))
        else:
            is_path = type(row) is not dict and isinstance(row, os.PathLike)
        if is_path:
            raise ContamError(
                f"Entry {number:,}, {_shown(row)}, looks like a path, but others are texts or records. "
                f"Give paths and texts in separate calls. {_AS_RECORDS}"
            )
        yield row


def _check_could_be_paths(paths: Iterable[Any]) -> None:
    """Give the remedy for short texts, where they would otherwise be reported as missing files."""
    for path in paths:
        is_phrase = isinstance(path, str) and (" " in path or not path) and not re.search(r"[/=*?\[]", path)
        if is_phrase and not _exists(path):
            raise ContamError(
                f"{_shown(path)}: no such file or folder, and too short to be taken for a text. "
                f"Check the path. {_AS_RECORDS}"
            )


def _words(line: str) -> int:
    """Count no further than any rule needs."""
    return sum(1 for _ in islice(_WORD.finditer(line), _PROSE_WORDS))


def _exists(path: str) -> bool:
    return len(path) <= _LONGEST_PATH and os.path.lexists(path)


def _is_near_a_name(line: str) -> bool:
    return bool(get_close_matches(line, [path.name for path in Path().iterdir()], n=1, cutoff=0.8))


def _is_below_a_folder(line: str) -> bool:
    top = re.match(r"/?[^/]+(?=/)", line)
    return top is not None and "\0" not in top[0] and _exists(os.path.expanduser(top[0]))  # noqa: PTH111


def _shown(path: Any) -> str:
    return repr(clip(without_credentials(os.fspath(path)), 200))
