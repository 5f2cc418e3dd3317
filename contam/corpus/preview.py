"""Look at a corpus's first records, to stop before a long job if they lack the fields that were named."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from contam.corpus.blocks import read_blocks
from contam.corpus.formats.format import Request
from contam.corpus.layouts import Layout, ReadOptions, Record, reach
from contam.corpus.shard import Shard
from contam.corpus.vocabulary import load_vocabulary
from contam.errors import ContamError

_PREVIEWED_SHARDS = 8  # that hold records
_PREVIEWED_BLOCKS = 2  # the first may hold only a heading
_MOST_OPENED = 2000  # in search of them
_MOST_FIELDS_SHOWN = 40


def check_layout(shards: Sequence[Shard], options: ReadOptions) -> None:
    if options.tokenizer:
        load_vocabulary(options.tokenizer)
    check_fields(_first_records(shards, options), options.layout)


def check_fields(records: Iterator[tuple[str, Record]], layout: Layout) -> None:
    """Take records, each with its place, until every field that was named has been seen."""
    lacking = [("text", path) for path in layout.text_paths]
    if layout.source_field:
        lacking.append(("source", layout.source_field))
    seen: dict[str, None] = {}
    first_place = None
    for place, record in records if lacking else ():
        first_place = first_place or place
        seen |= dict.fromkeys(_field_paths(record))
        lacking = [(role, path) for role, path in lacking if path not in record and reach(record, path) is None]
        if not lacking:
            return
    if first_place:
        role, path = lacking[0]
        fields = ", ".join(list(seen)[:_MOST_FIELDS_SHOWN]) or "none"
        raise ContamError(
            f"{first_place}: the first records have no {role} in a field {path!r}. "
            f"Their fields are {fields}. Name the right one with --{role}-field."
        )


def _first_records(shards: Sequence[Shard], options: ReadOptions) -> Iterator[tuple[str, Record]]:
    """Yield the first records of some shards from all over the corpus."""
    step = max(1, len(shards) // _PREVIEWED_SHARDS)
    spread = (shard for first in range(step) for shard in shards[first::step])
    previewed = 0
    for shard in islice(spread, _MOST_OPENED):
        blocks = read_blocks(shard, Request(options, whole_records=True))
        parsed = (block.records.parsed() for block in blocks if block.records is not None)
        records = [record for some in islice(parsed, _PREVIEWED_BLOCKS) for record in some if isinstance(record, dict)]
        yield from ((shard.location, record) for record in records)
        previewed += bool(records)
        if previewed > _PREVIEWED_SHARDS:
            return


def _field_paths(record: Record) -> Iterator[str]:
    for key, value in record.items():
        inner: Any = value[0] if isinstance(value, list) and value else value
        if isinstance(inner, dict) and inner:
            yield from (f"{key}.{name}" for name in inner)
        else:
            yield key
