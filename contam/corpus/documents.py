"""Fetch one document of a corpus, by its shard and line."""

from collections.abc import Sequence
from dataclasses import dataclass

from contam.corpus.batch import Batch
from contam.corpus.blocks import read_blocks
from contam.corpus.formats.format import Request
from contam.corpus.layouts import ReadOptions
from contam.corpus.reader import parse
from contam.corpus.shard import Shard
from contam.errors import ContamError
from contam.wording import some


@dataclass(frozen=True, slots=True)
class Document:
    shard: str
    line: int
    source: str
    text: str


def shard_named(shards: Sequence[Shard], name: str) -> Shard:
    found = [shard for shard in shards if shard.name == name]
    if not found:  # a run may know a shard by a longer or shorter part of its path
        found = [shard for shard in shards if f"/{shard.location}".endswith(f"/{name}")]
    if len(found) != 1:
        names = some((shard.name for shard in found or shards), 10)
        raise ContamError(f"{'Several shards are' if found else 'No shard is'} named {name!r}. Give one of {names}.")
    return found[0]


def document_in(batch: Batch, line: int) -> Document | None:
    for document in (batch.lines == line).nonzero()[0]:
        return Document(batch.shard, line, batch.sources[document], batch.text(document))
    return None


def read_document(shard: Shard, line: int, options: ReadOptions) -> Document | None:
    """Return None for a line that is blank or past the end."""
    block = next(block for block in read_blocks(shard, Request(options)) if block.last or line < block.end)
    for found in parse(shard.name, block, options):
        if isinstance(found, Batch):
            return document_in(found, line)
        if found.line == line or block.last:
            raise ContamError(f"{shard.name}:{line}: {found.cause}.")
    return None
