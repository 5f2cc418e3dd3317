"""The names of an index's files. Nothing outside this package uses them."""

from pathlib import Path

MANIFEST = "manifest.json"
CATALOG = "catalog.duckdb"
PARTS = "parts"

# In each part's folder:
POSTINGS = "tantivy"
TEXT = "text.parquet"
DOCUMENTS = "documents.parquet"
SOURCES = "sources.parquet"
PROBLEMS = "problems.parquet"


def is_index(path: str | Path) -> bool:
    """Two signs of three will do: an index that has lost a file must not be taken for a folder of shards."""
    folder = Path(path)
    signs = (folder / MANIFEST).is_file(), (folder / CATALOG).is_file(), (folder / PARTS).is_dir()
    return sum(signs) >= 2
