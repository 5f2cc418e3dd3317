"""Look at a corpus's first records, to stop before a long job if they lack the fields that were named."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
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
    # The named columns alone settle it nearly always, and a remote file's others would be downloaded for nothing.
    lacking = _named_fields(options.layout)
    for _, record in _first_records(shards, Request(options)) if lacking else ():
        if not (lacking := _absent(lacking, record)):
            return
    check_fields(_first_records(shards, Request(options, whole_records=True)), options.layout)


def check_fields(records: Iterator[tuple[str, Record]], layout: Layout) -> None:
    """Take records, each with its place, until every field that was named has been seen."""
    lacking = _named_fields(layout)
    seen: dict[str, None] = {}
    first_place = None
    for place, record in records if lacking else ():
        first_place = first_place or place
        seen |= dict.fromkeys(_field_paths(record))
        lacking = _absent(lacking, record)
        if not lacking:
            return
    if first_place:
        role, path = lacking[0]
        fields = ", ".join(list(seen)[:_MOST_FIELDS_SHOWN]) or "none"
        raise ContamError(
            f"{first_place}: the first records have no {role} in a field {path!r}. "
            f"Their fields are {fields}. Name the right one with --{role}-field."
        )


def _named_fields(layout: Layout) -> list[tuple[str, str]]:
    """Return the role and the path of each."""
    named = [("text", path) for path in layout.text_paths]
    return [*named, ("source", layout.source_field)] if layout.source_field else named


def _absent(fields: Sequence[tuple[str, str]], record: Record) -> list[tuple[str, str]]:
    return [(role, path) for role, path in fields if path not in record and reach(record, path) is None]


def _first_records(shards: Sequence[Shard], request: Request) -> Iterator[tuple[str, Record]]:
    """Yield the first records of some shards from all over the corpus."""
    step = max(1, len(shards) // _PREVIEWED_SHARDS)
    spread = (shard for first in range(step) for shard in shards[first::step])
    previewed = 0
    for shard in islice(spread, _MOST_OPENED):
        parsed = (block.records.parsed() for block in read_blocks(shard, request) if block.records is not None)
        has_records = False
        for record in chain.from_iterable(islice(parsed, _PREVIEWED_BLOCKS)):
            if isinstance(record, dict):
                has_records = True
                yield shard.location, record
        previewed += has_records
        if previewed > _PREVIEWED_SHARDS:
            return


def _field_paths(record: Record) -> Iterator[str]:
    for key, value in record.items():
        inner: Any = value[0] if isinstance(value, list) and value else value
        if isinstance(inner, dict) and inner:
            yield from (f"{key}.{name}" for name in inner)
        else:
            yield key
