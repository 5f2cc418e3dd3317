"""An index's DuckDB catalog of shards, sources and problems, with views of its parts."""

from pathlib import Path

import duckdb

from contam.errors import ContamError
from contam.index.layout import CATALOG, PARTS
from contam.index.manifest import Manifest
from contam.store.atomic import building
from contam.store.database import connect, literal, path_literal

_EMPTY = {
    "sources": "shard VARCHAR, source VARCHAR, documents BIGINT, bytes BIGINT",
    "problems": "shard VARCHAR, line BIGINT, cause VARCHAR, to_end BOOLEAN",
    "documents": "shard VARCHAR, line BIGINT, source VARCHAR, id VARCHAR, bytes BIGINT",
    "text": "shard VARCHAR, line BIGINT, source VARCHAR, id VARCHAR, text VARCHAR, field VARCHAR, turns VARCHAR",
}


def _connect(database: Path, read_only: bool = False) -> duckdb.DuckDBPyConnection:
    connection = connect()
    # Attached, so that DuckDB's cache of open files cannot hand back a catalog that has been replaced.
    mode = "READ_ONLY" if read_only else "BLOCK_SIZE 16384"
    connection.execute(f"ATTACH {literal(str(database))} AS catalog ({mode}); USE catalog")
    connection.execute(f"SET VARIABLE index_folder = {path_literal(database.parent.absolute())}")
    return connection


def open_catalog(index: Path) -> duckdb.DuckDBPyConnection:
    try:
        return _connect(index / CATALOG, read_only=True)
    except duckdb.Error as error:
        raise ContamError(
            f"{index / CATALOG}: {error}. Close any program that has it open for writing; "
            "if it is damaged, contam index writes it anew."
        ) from error


def write_catalog(index: Path, manifest: Manifest) -> None:
    """Write a new file and rename it, because a DuckDB writer locks every reader out."""

    def parts(table: str) -> str:
        if not manifest.parts:
            return f"(SELECT unnest(NULL::STRUCT({_EMPTY[table]})) LIMIT 0)"
        names = ", ".join(literal(part.name) for part in manifest.parts)
        # The variable lets the index move. Unset, the views work from inside its folder.
        path = f"coalesce(getvariable('index_folder'), '.') || '/{PARTS}/' || name || '/{table}.parquet'"
        return f"read_parquet([{path} for name in [{names}]], hive_partitioning = false, union_by_name = true)"

    shards = [
        [getattr(shard, name) for shard in manifest.shards] for name in ("name", "location", "size", "fingerprint")
    ]
    totals = "coalesce(sum(documents), 0)::BIGINT AS documents, coalesce(sum(bytes), 0)::BIGINT AS bytes"
    try:
        with building(index / CATALOG) as draft, _connect(draft) as catalog:
            catalog.execute(
                "CREATE TEMP TABLE files AS SELECT unnest(?::VARCHAR[]) AS shard, unnest(?::VARCHAR[]) AS location, "
                "unnest(?::BIGINT[]) AS stored_bytes, unnest(?::VARCHAR[]) AS fingerprint",
                shards,
            )
            catalog.execute(f"""
                CREATE TABLE shards AS SELECT files.*, {totals} FROM files LEFT JOIN {parts("sources")} USING (shard)
                    GROUP BY ALL ORDER BY shard;
                CREATE TABLE sources AS SELECT source, {totals} FROM {parts("sources")} GROUP BY source ORDER BY source;
                CREATE TABLE problems AS SELECT * FROM {parts("problems")};
                CREATE VIEW documents AS SELECT * FROM {parts("documents")};
                CREATE VIEW texts AS SELECT * FROM {parts("text")};
                CHECKPOINT
            """)
    except duckdb.Error as error:
        raise OSError(f"{index}: cannot write the catalog: {error}") from error
