"""One result's folder: its record, its tables, and the checksums that show whether they are whole."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from contam.errors import ContamError
from contam.runs.result import Result, result_kinds
from contam.store.atomic import building
from contam.store.checksums import Checksums, checksums_of, damaged_files
from contam.store.json_files import read_if_sound, write_json
from contam.store.tables import write_table

Tables = Mapping[str, pa.Table | Iterable[pa.Table]]  # each whole, or in pieces

RECORD = "result.json"
_CHECKSUMS = "checksums.json"


def folder_name(name: str) -> str:
    """Spell a result's name so that any file system takes it."""
    plain = re.sub(r"[^a-z0-9_.-]+", "_", name.lower()).lstrip(".")[:80]
    # The digest keeps apart names that a file system would not.
    return plain if plain == name else f"{plain}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def table_file(folder: Path, table: str) -> Path:
    return folder / f"{table}.parquet"


def result_from(record: dict[str, Any], place: Path) -> Result:
    kind = result_kinds().get(record.get("command", ""))
    if kind is None:
        raise ContamError(f"{place}: holds a result of an unknown kind, {record.get('command')!r}. Upgrade contam.")
    try:
        return msgspec.convert(record, kind)
    except msgspec.ValidationError as error:
        raise ContamError(f"{place}: damaged ({error}). Delete it, and run its command again.") from error


def read_record(folder: Path) -> Result | None:
    """Return None if the record is lost or damaged."""
    record = read_if_sound(folder / RECORD, dict[str, Any])
    checksums = read_if_sound(folder / _CHECKSUMS, Checksums) or {}
    if not record or (RECORD in checksums and damaged_files(folder, {RECORD: checksums[RECORD]})):
        return None
    return result_from(record, folder)


def write_result(folder: Path, result: Result, tables: Tables) -> None:
    """Replace the folder. Every table that the result lists must be given."""
    with building(folder) as draft:
        draft.mkdir()
        for name in dict.fromkeys([*_needed_tables(result), *tables]):
            rows = tables[name]
            if isinstance(rows, pa.Table):
                write_table(table_file(draft, name), rows.schema, [rows])
            else:
                write_table(table_file(draft, name), result.SCHEMAS[name], rows)
        write_json(draft / RECORD, result)
        write_json(draft / _CHECKSUMS, checksums_of(draft))


def first_damaged(folder: Path, result: Result) -> Path | None:
    """Return a file of the result that is lost or damaged, if there is one."""
    if (folder / _CHECKSUMS).exists():
        checksums = read_if_sound(folder / _CHECKSUMS, Checksums)
        damaged = damaged_files(folder, checksums) if checksums else [_CHECKSUMS]
        return folder / damaged[0] if damaged else None
    # Not every stored result has checksums. Then Parquet's own structure must do.
    if read_record(folder) is None:
        return folder / RECORD
    files = (table_file(folder, table) for table in _needed_tables(result))
    return next((file for file in files if not _opens(file)), None)


def _needed_tables(result: Result) -> list[str]:
    return [] if result.awaits_slices else result.tables()


def _opens(file: Path) -> bool:
    try:
        pq.read_metadata(file)
    except (OSError, pa.ArrowException):
        return False
    return True
