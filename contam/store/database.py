"""Query with DuckDB, within this process's allotment, and so that it never downloads an extension."""

import glob
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from contam.errors import ContamError
from contam.resources import usable_cores, usable_memory


@dataclass(frozen=True, slots=True)
class Rows:
    columns: list[str]
    rows: list[tuple[Any, ...]]


def connect() -> duckdb.DuckDBPyConnection:
    config: dict[str, str | bool | int | float | list[str]] = {
        "threads": usable_cores(),
        "autoinstall_known_extensions": False,
    }
    if memory := usable_memory():
        config["memory_limit"] = f"{memory // 2}B"
    return duckdb.connect(config=config)


def run_query(connection: duckdb.DuckDBPyConnection, query: str) -> Rows:
    try:
        cursor = connection.execute(query)
        if not cursor:
            return Rows([], [])
        return Rows([column[0] for column in cursor.description or ()], cursor.fetchall())
    except duckdb.CatalogException as error:
        tables = ", ".join(name for (name,) in connection.execute("SHOW TABLES").fetchall())
        raise ContamError(f"{str(error).partition('!')[0]}. The tables here are {tables}.") from error
    except duckdb.Error as error:
        raise ContamError(str(error)) from error


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def path_literal(path: Path) -> str:
    """Spell a path so that DuckDB does not take it for a pattern."""
    return literal(glob.escape(str(path)))
