"""Query an index's catalog, or a run's tables, with DuckDB."""

from pathlib import Path

from contam.errors import ContamError
from contam.index.layout import is_index
from contam.progress import log
from contam.runs.database import connect_to_run
from contam.runs.review_files import ReviewFiles
from contam.runs.summary import is_run
from contam.store.database import Rows, run_query


def sql(index_or_run: str | Path, query: str) -> Rows:
    """Run a query. A run offers each of its Parquet files as a table; an index, its catalog, read-only."""
    path = Path(index_or_run)
    if is_index(path):
        from contam.index.index import Index

        connection = Index.open(path).catalog()
    elif is_run(path):
        _refresh(path)
        connection = connect_to_run(path)
    else:
        raise ContamError(f"{path}: neither an index nor a run. Give the folder that was --out.")
    with connection:
        return run_query(connection, query)


def _refresh(run: Path) -> None:
    if ReviewFiles(run).are_derived():
        return
    from contam.runs.run import Run  # it is slow to import

    try:
        Run.refresh(run)
    except (ContamError, OSError) as error:
        log.warning(f"The tables lack the latest reviews. {error}")
