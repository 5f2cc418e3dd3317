"""Benchmarks and their items, whatever file they came from."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec


@dataclass(frozen=True, slots=True)
class Item:
    """One question, problem or sentence. All text is as typed."""

    id: str  # its own id, else its row
    row: int  # from 0, across the benchmark's files
    input: str
    choices: tuple[str, ...] = ()
    answers: tuple[str, ...] = ()  # every accepted answer, as text: never a choice's letter or index
    context: str = ""  # a passage that is reported apart from the input
    subset: str = ""
    words: tuple[str, ...] = ()  # for tagging benchmarks, with one of `tags` each
    tags: tuple[str, ...] = ()
    turns: tuple[str, ...] = field(default=(), repr=False)  # what the input is made of, if it has several turns
    signature: str = field(default="", repr=False)  # for code, if it is given apart from the input
    tests: str = field(default="", repr=False)
    record: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)  # the row as it was read


@dataclass(frozen=True, slots=True)
class Benchmark:
    name: str
    items: tuple[Item, ...]
    fingerprint: str  # changes whenever any item does, but for the parts that `parts_fingerprint` covers
    origin: Mapping[str, Any]  # as JSON: all that is needed to load it again; `location` says where it lives
    label_task: str | None = None  # the tag set that its answers use

    @property
    def parts_fingerprint(self) -> str | None:
        """Of the items' turns, signatures and tests; None if they have none."""
        parts = [(item.turns, item.signature, item.tests) for item in self.items]
        if not any(map(any, parts)):
            return None
        return hashlib.sha256(msgspec.msgpack.encode(parts)).hexdigest()[:16]
