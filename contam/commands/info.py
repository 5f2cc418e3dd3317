"""Say what an index holds."""

from pathlib import Path

from contam.index.index import Index
from contam.index.info import IndexInfo, describe_index


def index_info(index: str | Path, *, verify: bool = False) -> IndexInfo:
    """Return an index's documents and bytes, by source. `verify` reads every file against its checksum."""
    Index.open(index).tell_of_age()
    return describe_index(Path(index), verify)
