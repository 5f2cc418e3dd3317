"""Keep the files of a corpus in Parquet, where they are too many for the summary."""

from pathlib import Path

import msgspec
import pyarrow as pa

from contam.runs.summary import FILE_LISTS, CorpusRecord, ShardRecord
from contam.store.atomic import building, remove
from contam.store.columns import TEXT
from contam.store.tables import open_table, write_table

_FILES = pa.schema({"name": TEXT, "location": TEXT, "fingerprint": TEXT})  # what is passed over has only a location


def stored_corpus(run: Path, corpus: CorpusRecord) -> CorpusRecord:
    """Return what the summary is to hold of a corpus, after writing the rest."""
    short = corpus.shortened()
    if short.file_list and not (run / short.file_list).exists():
        nothing = [None] * len(corpus.passed_over)
        columns = [
            [shard.name for shard in corpus.shards] + nothing,
            [shard.location for shard in corpus.shards] + corpus.passed_over,
            [shard.fingerprint for shard in corpus.shards] + nothing,
        ]
        with building(run / short.file_list) as draft:
            write_table(draft, _FILES, [pa.table(columns, schema=_FILES)])
    return short


def whole_corpus(run: Path, short: CorpusRecord) -> CorpusRecord:
    if not short.file_list:
        return short
    with open_table(run / short.file_list, "Restore it, or start again in another folder") as file:
        rows = list(zip(*file.read().to_pydict().values(), strict=True))
    shards = [ShardRecord(*row) for row in rows if row[0] is not None]
    passed_over = [location for name, location, _ in rows if name is None]
    return msgspec.structs.replace(short, shards=shards, passed_over=passed_over, counts={}, file_list=None)


def remove_other_lists(run: Path, short: CorpusRecord | None) -> None:
    for path in run.glob(f"{FILE_LISTS}/*"):
        if not (short and short.file_list and path == run / short.file_list):
            remove(path)
