"""Parse blocks of records into batches of documents, and name what cannot be parsed."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from contam.corpus.batch import Batch, pack
from contam.corpus.blocks import Block, read_blocks
from contam.corpus.formats.format import Records, Request, too_long
from contam.corpus.layouts import Layout, ReadOptions, Record, Turns
from contam.corpus.problem import Problem
from contam.corpus.shard import Shard


def read_shard(shard: Shard, options: ReadOptions | None = None) -> Iterator[Batch | Problem]:
    options = options or ReadOptions()
    for block in read_blocks(shard, Request(options)):
        yield from parse(shard.name, block, options)


def parse(
    shard: str, block: Block, options: ReadOptions, keep: NDArray[np.bool_] | None = None
) -> Iterator[Batch | Problem]:
    """Yield a block's problems and its documents; with `keep`, only those of the records that it marks."""
    if block.cause:
        nothing_read = block.last and block.line == 1
        yield Problem(shard, None if nothing_read else block.line, block.cause, block.last)
    if block.records is None:
        return
    records, lines = block.records, np.arange(block.line, block.end)
    if keep is not None:
        records, lines = records.select(keep), lines[keep]
    if not len(lines):
        return
    if plain := records.plain_texts(options):
        yield Batch(shard, lines, _sources(shard, plain.records, options.layout), plain.data, plain.offsets)
    else:
        yield from _one_by_one(shard, lines, records, options)


def text_or_cause(layout: Layout, record: Record) -> tuple[str, Turns] | str:
    try:
        return layout.text(record) or f"no text in {layout.text_field or 'text'!r}"
    except RecursionError:
        return "nested too deeply"


def _sources(shard: str, records: Sequence[Record], layout: Layout) -> list[str]:
    folder = shard.partition("/")[0] if "/" in shard else ""
    return [layout.source(record, folder) for record in records]


def _one_by_one(
    shard: str, lines: NDArray[np.int64], records: Records, options: ReadOptions
) -> Iterator[Batch | Problem]:
    kept_lines: list[int] = []
    kept_records: list[Record] = []
    texts: list[str] = []
    turns: dict[int, Turns] = {}
    for line, record in zip(lines.tolist(), records.parsed(options), strict=True):
        if record is None:
            continue
        found = record if isinstance(record, str) else text_or_cause(options.layout, record)
        if isinstance(found, str) or isinstance(record, str):
            yield Problem(shard, line, f"{found}. Repair or remove the record")
            continue
        text, own_turns = found
        if len(text) > options.record_mb * 1e6:
            yield Problem(shard, line, too_long(options.record_mb))
            continue
        if own_turns:
            turns[len(texts)] = own_turns
        kept_lines.append(line)
        kept_records.append(record)
        texts.append(text)
    if texts:
        sources = [source.encode(errors="replace").decode() for source in _sources(shard, kept_records, options.layout)]
        data, offsets = pack(texts)
        yield Batch(shard, np.array(kept_lines), sources, data, offsets, turns)
