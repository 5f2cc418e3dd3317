"""Offer each of a run's Parquet files to DuckDB as a table."""

from pathlib import Path

import duckdb

from contam.errors import ContamError
from contam.runs.summary import load_summary
from contam.store.database import connect, path_literal


def connect_to_run(run: Path) -> duckdb.DuckDBPyConnection:
    listed = (run / f"{table}.parquet" for table in load_summary(run).tables)
    connection = connect()
    for file in sorted({*listed, *run.glob("[a-z]*.parquet")}):
        try:
            connection.sql(f"FROM read_parquet({path_literal(file)}, hive_partitioning = false)").create_view(file.stem)
        except duckdb.Error as error:
            raise ContamError(f"{file}: cannot be read ({error}). Run the command that made it again.") from error
    return connection
