"""The names of an index's files. Nothing outside this package uses them."""

from pathlib import Path

from contam.corpus.own_outputs import is_manifest

MANIFEST = "manifest.json"
CATALOG = "catalog.duckdb"
PARTS = "parts"

# In each part's folder:
POSTINGS = "tantivy"
TRIPLES = "triples.bin"  # not in the parts of contam 0.3 and before
TEXT = "text.parquet"
DOCUMENTS = "documents.parquet"
SOURCES = "sources.parquet"
PROBLEMS = "problems.parquet"

TRIPLE = 3  # tokens in each key of the filter


def is_index(path: str | Path) -> bool:
    """Two signs of three will do: an index that has lost a file must not be taken for a folder of shards."""
    folder = Path(path)
    has_catalog, has_parts = (folder / CATALOG).is_file(), (folder / PARTS).is_dir()
    if not (folder / MANIFEST).is_file():
        return has_catalog and has_parts
    return has_catalog or (has_parts and is_manifest(folder / MANIFEST))
