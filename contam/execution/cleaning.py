"""Copy a chunk of a corpus without its leaks, as a task. Only the records to be cut are parsed."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from contam.corpus.blocks import Block
from contam.corpus.layouts import Layout
from contam.corpus.reader import is_blank, kept_rows, parse_line
from contam.corpus.shard import Shard
from contam.corpus.writing import with_text, writing_like
from contam.errors import ContamError
from contam.execution.seals import Unit, seal
from contam.execution.tasks import ShardTask, Stream
from contam.progress import Advance
from contam.store.atomic import building

Spans = list[tuple[int, int]]
Cutter = Callable[[str], tuple[str, Spans] | None]
KEPT, CUT, DROPPED, UNREADABLE = "kept", "cut", "dropped", "unreadable"


class Removal(msgspec.Struct, omit_defaults=True):
    """A line of the removal log."""

    shard: str
    line: int
    action: str
    items: list[dict[str, str]] = []  # each with its benchmark, item and verdict
    spans: Spans = []  # what was cut, in characters of the original text
    cause: str | None = None


@dataclass(frozen=True, slots=True)
class CleanJob:
    removals: Mapping[str, Sequence[Removal]]  # by shard, in the order of their lines
    layout: Layout
    cut: Cutter | None  # None drops whole documents


@dataclass(frozen=True, slots=True)
class CleanTask(ShardTask):
    """Its units hold a piece for each shard, named by the shard's place in the group, a log and the counts."""

    def run(self, job: Any, advance: Advance) -> None:
        stream = Stream(self, advance, columns=list)
        for chunk, blocks in groupby(stream.blocks(), lambda pair: pair[1].chunk):
            if stream.wanted(chunk):
                with building(stream.path(chunk), shared=True) as draft:
                    draft.mkdir()
                    seal(draft, Unit(0, 0, 0, last=self._write(job, blocks, draft)))

    def _write(self, job: CleanJob, blocks: Iterator[tuple[Shard, Block]], folder: Path) -> bool:
        counts, ended = Counter[str](), 0
        places = {shard: place for place, shard in enumerate(self.group.shards)}
        with (folder / "log").open("wb") as log:
            for shard, own in groupby(blocks, lambda pair: pair[0]):
                removals = job.removals.get(shard.name, ())
                with writing_like(shard, folder / f"{places[shard]}.piece") as write:
                    for _, block in own:
                        if block.last and block.cause:
                            raise ContamError(f"{shard.location}: {block.cause}. Then run the same command again.")
                        ended += block.last
                        first, last = (bisect_left(removals, n, key=lambda r: r.line) for n in (block.line, block.end))
                        done = list(removals[first:last])
                        if block.records is not None:
                            clean = _clean_lines if isinstance(block.records, list) else _clean_rows
                            records, documents = clean(job, block, done)
                            write(records)
                            counts[KEPT] += documents - len(done)
                        counts.update(removal.action for removal in done)
                        log.write(msgspec.json.Encoder().encode_lines(done))
        (folder / "counts").write_bytes(msgspec.json.encode(counts))
        return ended == len(places)


def _cut(job: CleanJob, done: list[Removal], number: int, record: Callable[[], Any]) -> tuple[str, str] | None:
    """Try to cut a document instead of dropping it. Return its text before and after, and note it in `done`."""
    if job.cut is None or done[number].action != DROPPED:
        return None
    text, turns = job.layout.text(record()) or ("", ())
    # A conversation with a hole in it would teach nonsense.
    if turns or not (result := job.cut(text)) or not result[1]:
        return None
    done[number] = msgspec.structs.replace(done[number], action=CUT, spans=result[1])
    return text, result[0]


def _clean_lines(job: CleanJob, block: Block, done: list[Removal]) -> tuple[bytes, int]:
    assert isinstance(block.records, list)
    lines = block.records.copy()
    blank = sum(is_blank(line) for line in lines if not line.startswith(b"{"))
    for number, removal in enumerate(done):
        line = lines[row := removal.line - block.line]
        texts = _cut(job, done, number, partial(parse_line, line))
        lines[row] = with_text(line, *texts) if texts else b""
    return b"".join(lines), len(lines) - blank


def _clean_rows(job: CleanJob, block: Block, done: list[Removal]) -> tuple[Any, int]:
    import pyarrow as pa

    rows: Any = block.records
    keep = np.ones(len(rows), np.bool_)
    names = [field.name for field in rows.schema if field.name in job.layout.text_keys and "string" in str(field.type)]
    columns = {name: rows[name].to_pylist() for name in names} if job.cut and any(r.items for r in done) else {}
    for number, removal in enumerate(done):
        row = removal.line - block.line
        record = {name: values[row] for name, values in columns.items()}
        texts = _cut(job, done, number, record.copy)
        if texts and (holders := [name for name, value in record.items() if value == texts[0]]):
            for name in holders:
                columns[name][row] = texts[1]
        else:
            keep[row], done[number] = False, removal
    for name, values in columns.items():
        field = rows.schema.field(name)
        rows = rows.set_column(rows.schema.get_field_index(name), field, pa.array(values, field.type))
    return rows if keep.all() else kept_rows(rows, keep), len(keep)
