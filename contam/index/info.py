"""Say what an index holds, and whether it is whole."""

from dataclasses import dataclass
from pathlib import Path

from contam.corpus.problem import PROBLEMS_SHOWN, Problem
from contam.execution.chunks import damaged_chunks, lost_files
from contam.index.index import Index


@dataclass(frozen=True, slots=True)
class Size:
    documents: int
    bytes: int


@dataclass(frozen=True, slots=True)
class IndexInfo:
    path: Path
    documents: int
    bytes: int  # of text
    disk_bytes: int
    shards: int
    parts: int
    tokeniser: str
    fields: str  # of its records, that it holds
    by_source: dict[str, Size]  # the largest first
    complete: bool
    gaps: list[str]  # each reason why it is not
    problems: list[Problem]  # the first few; the catalog's table `problems` has all
    damaged: dict[str, list[str]] | None = None  # if it was verified: the files that fail their checksums, by part


def describe_index(path: Path, verify: bool) -> IndexInfo:
    index = Index.open(path)
    with index.catalog() as catalog:
        sources = catalog.execute("SELECT source, documents, bytes FROM sources ORDER BY bytes DESC, source").fetchall()
        problems = catalog.execute(f"FROM problems LIMIT {PROBLEMS_SHOWN}").fetchall()
    folders = [part.folder for part in index.parts]
    damage = damaged_chunks(folders) if verify else {folder: lost_files(folder) for folder in folders}
    damaged = {folder.name: files for folder, files in damage.items() if files}
    gaps = index.manifest.gaps
    for name, files in damaged.items():
        gaps.append(f"Part {name} is damaged ({', '.join(files)}): run contam index again to rebuild it.")
    on_disk = [*path.iterdir(), *(file for folder in folders for file in folder.rglob("*"))]
    return IndexInfo(
        path=path,
        documents=sum(part.record.documents for part in index.parts),
        bytes=sum(part.record.bytes for part in index.parts),
        disk_bytes=sum(file.stat().st_size for file in on_disk if file.is_file()),
        shards=len(index.manifest.shards),
        parts=len(index.parts),
        tokeniser=index.manifest.tokeniser,
        fields=index.manifest.fields,
        by_source={source: Size(documents, size) for source, documents, size in sources},
        complete=not gaps,
        gaps=gaps,
        problems=[Problem(*row) for row in problems],
        damaged=damaged if verify else None,
    )
