"""Where a record keeps its text and its source."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Record = Mapping[str, Any]
Turns = Sequence[tuple[int, str]]  # for each turn of a chat record: its first character, and its role

RECORD_MB = 256.0
UNKNOWN_SOURCE = "unknown"
TEXT_FIELDS = ("text", "raw_content")
_CONVERSATIONS = ("messages", "conversations", "conversation")
_REPLIES = ("completion", "response", "output", "chosen", "rejected")
_CHAT_FIELDS = ("system", "instruction", "input", "prompt", *_CONVERSATIONS, *_REPLIES)
_SOURCE_FIELDS = ("meta", "source", "source_domain", "url", "metadata")
_ABOUT = frozenset((*_SOURCE_FIELDS, "id"))
_NOT_SPOKEN = frozenset(("role", "from", "type", "id", "name", "tool_call_id", "image", "image_url", "input_audio"))
_HOST = re.compile(r"(?:\w+:)?(?://)?(?:[^/?#@]*@)?([^/?#:\s]+)")


@dataclass(frozen=True, slots=True)
class Layout:
    """Known corpora need neither field. Dots reach into objects; commas join several text fields."""

    text_field: str | None = None
    source_field: str | None = None

    @property
    def text_keys(self) -> list[str]:
        """The top-level keys that may hold text."""
        return _roots(self.text_field) if self.text_field else [*TEXT_FIELDS, *_CHAT_FIELDS]

    @property
    def source_keys(self) -> list[str]:
        return _roots(self.source_field) if self.source_field else list(_SOURCE_FIELDS)

    def plain_field(self, keys: set[str]) -> str | None:
        """Return the one field that holds the text of records with these keys, if there is only one."""
        fields = keys.intersection(self.text_keys)
        return fields.pop() if len(fields) == 1 and fields <= {*TEXT_FIELDS, self.text_field} else None

    def text(self, record: Record) -> tuple[str, Turns] | None:
        """Return the record's text, and its turns if it is made of several parts; None if it has no text."""
        if self.text_field:
            parts = {name: lookup(record, name.strip()) for name in self.text_field.split(",")}
        else:
            parts = {name: record.get(name) for name in TEXT_FIELDS}
            has_text = any(isinstance(value, str) for value in parts.values())
            if any(isinstance(record.get(name), list | str) for name in _CONVERSATIONS) or (
                not has_text and any(record.get(name) is not None for name in _REPLIES)
            ):
                # Such sets name their fields in every way, so all are read.
                parts |= {name: record.get(name) for name in (*_CHAT_FIELDS, *record) if name not in _ABOUT}
        parts = {name: value for name, value in parts.items() if isinstance(value, str | list | dict)}
        if len(parts) == 1 and isinstance(only := next(iter(parts.values())), str):
            return only, ()
        return _joined(parts) if parts else None

    def source(self, record: Record, folder: str) -> str:
        """Name the record's source. `folder` is the top folder of its shard's name, if any."""
        if self.source_field:
            value = lookup(record, self.source_field)
            if isinstance(value, str) and "://" in value:
                return _host(value)
            return UNKNOWN_SOURCE if value in (None, "") or isinstance(value, dict | list) else str(value)
        meta = record.get("meta")
        if type(meta) is not dict:
            meta = {}
        name = meta.get("pile_set_name") or meta.get("redpajama_set_name") or record.get("source") or meta.get("source")
        name = name or record.get("source_domain")
        if name and type(name) is str:
            return name
        url = record.get("url") or lookup(record, "metadata.WARC-Target-URI") or lookup(record, "metadata.url")
        if not url and meta and folder:  # RedPajama's slices
            return folder
        url = url or meta.get("url")
        return _host(url) if isinstance(url, str) else UNKNOWN_SOURCE


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """Everything that decides which documents a shard gives."""

    layout: Layout = field(default_factory=Layout)
    record_mb: float = RECORD_MB

    @property
    def keys(self) -> tuple[str, ...]:
        return (*self.layout.text_keys, *self.layout.source_keys)

    def columns(self, names: list[str]) -> list[str]:
        """Choose the columns of a table to read: all, if it is a chat set or if an error will have to list them."""
        wanted = [name for name in names if name in self.keys]
        is_plain = self.layout.text_field or not any(name in names for name in (*_CONVERSATIONS, *_REPLIES))
        return wanted if is_plain and wanted else names


def lookup(record: Record, path: str) -> Any:
    if path in record:
        return record[path]
    value: Any = record
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def field_names(record: Record, prefix: str = "") -> Iterator[str]:
    for key, value in record.items():
        if isinstance(value, dict) and value and not prefix:
            yield from field_names(value, f"{key}.")
        else:
            yield prefix + key


def _roots(fields: str) -> list[str]:
    names = [name.strip() for name in fields.split(",")]
    return list(dict.fromkeys([*names, *(name.partition(".")[0] for name in names)]))


def _host(url: str) -> str:
    found = _HOST.match(url)
    return found[1].lower() if found else UNKNOWN_SOURCE


def _joined(parts: Record) -> tuple[str, Turns]:
    # One document, or a question and its answer could never be seen together.
    texts, turns, length = [], [], 0
    for name, value in parts.items():
        for message in value if isinstance(value, list) else [value]:
            role = (message.get("role") or message.get("from")) if isinstance(message, dict) else None
            turns.append((length, str(role or name).encode(errors="replace").decode()))
            texts.append("\n".join(_spoken(message)))
            length += len(texts[-1]) + 2
    return "\n\n".join(texts), turns


def _spoken(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for part in value:
            yield from _spoken(part)
    elif isinstance(value, dict):
        yield from _spoken([part for key, part in value.items() if key not in _NOT_SPOKEN])
