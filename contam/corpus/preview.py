"""Look at a corpus's first records, to stop before a long job if they lack the fields that were named."""

from collections.abc import Iterator, Sequence

from contam.corpus.blocks import read_blocks
from contam.corpus.formats.format import Request
from contam.corpus.layouts import TEXT_FIELDS, Layout, ReadOptions, Record, field_names, lookup
from contam.corpus.reader import text_or_cause
from contam.corpus.shard import Shard
from contam.errors import ContamError
from contam.progress import log

_PREVIEWED_SHARDS = 8
_MOST_FIELDS_SHOWN = 40
_PROSE_SPACES = 5  # less could hardly hold an item


def check_layout(shards: Sequence[Shard], options: ReadOptions) -> None:
    layout = options.layout
    lacking = [("text", name.strip()) for name in (layout.text_field or "text").split(",")]
    if layout.source_field:
        lacking.append(("source", layout.source_field))
    seen: dict[str, None] = {}
    first_shard = None
    for shard, record in _first_records(shards, options):
        first_shard = first_shard or shard
        seen |= dict.fromkeys(field_names(record))
        lacking = [(role, name) for role, name in lacking if not _has(record, role, name, layout)]
        if not lacking:
            if not layout.text_field:
                _warn_of_other_prose(shard, record, layout)
            return
    if first_shard:
        role, name = lacking[0]
        fields = ", ".join(list(seen)[:_MOST_FIELDS_SHOWN]) or "none"
        raise ContamError(
            f"{first_shard.location}: the first records have no {role} in a field {name!r}. "
            f"Their fields are {fields}. Name the right one with --{role}-field."
        )


def _first_records(shards: Sequence[Shard], options: ReadOptions) -> Iterator[tuple[Shard, Record]]:
    for shard in shards[:: max(1, len(shards) // _PREVIEWED_SHARDS)]:
        for block in read_blocks(shard, Request(options, whole_records=True)):
            if block.records is not None:
                yield from ((shard, record) for record in block.records.parsed() if isinstance(record, dict))
                break


def _has(record: Record, role: str, name: str, layout: Layout) -> bool:
    if role == "text" and not layout.text_field:
        return bool(record.keys() & TEXT_FIELDS) or isinstance(text_or_cause(layout, record), tuple)
    return name in record or lookup(record, name) is not None


def _warn_of_other_prose(shard: Shard, record: Record, layout: Layout) -> None:
    found = text_or_cause(layout, record)
    text = found[0] if isinstance(found, tuple) else ""
    field = next((name for name in TEXT_FIELDS if name in record), None)
    strings = {name: value for name, value in record.items() if isinstance(value, str)}
    others = [name for name, value in strings.items() if value.count(" ") >= _PROSE_SPACES and value not in text]
    if field and others:
        log.warning(
            f"{shard.name}: only {field!r} is read, but there is prose in {', '.join(others)} too. "
            f"To read it as well, give --text-field {','.join([*others, field])}."
        )
