"""A person's decisions on matches: a file of JSON Lines that only grows, in which the last line for a match holds."""

import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Any

import msgspec

from contam.errors import ContamError
from contam.store.json_files import digest
from contam.user_files import decode, split_lines

ITEM_CONTENT = ["input", "choices", "answers"]
MATCH_CONTENT = ["excerpt", "start", "end", "answer_found"]
LONGEST_NOTE = 2000  # characters

_KEY = re.compile("[0-9a-f]{16}")


class Decision(StrEnum):
    LEAK = "leak"
    NO_LEAK = "no-leak"
    UNSURE = "unsure"  # the verdict stays as the scan gave it


class Review(msgspec.Struct, frozen=True, omit_defaults=True):
    """The two keys say which matches it is about. The names and the place are only for whoever reads the file."""

    item_key: str
    match_key: str
    decision: Decision | None  # None takes a decision back
    note: str = ""
    benchmark: str = ""
    item: str = ""
    shard: str = ""
    line: int | None = None
    time: str = ""

    def __post_init__(self) -> None:
        if not (_KEY.fullmatch(self.item_key) and _KEY.fullmatch(self.match_key)):
            raise ValueError("a key is not 16 hexadecimal digits")


Reviews = Mapping[str, Review]  # by the match's key


class ChangedMeanwhileError(ContamError):
    """The match has another decision or note than the one that was to be replaced."""

    def __init__(self) -> None:
        super().__init__("This match was decided elsewhere in the meantime. Look at that, and decide again.")


def item_key(input: str, choices: list[str] | None, answers: list[str] | None) -> str:
    """Name an item by its content, whatever its id or its benchmark's name."""
    return _key([input, choices or [], answers or []])


def match_key(item_key: str, excerpt: str, start: int, end: int, answer_found: bool) -> str:
    """Name a match by all that a reviewer sees of it, wherever it stands. A long copy outruns its excerpt."""
    return _key([item_key, excerpt, end - start, bool(answer_found)])


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def standing(history: Iterable[Review]) -> dict[str, Review]:
    """Return the last review of each match, unless it leaves neither a decision nor a note."""
    last = {review.match_key: review for review in history}
    return {key: review for key, review in last.items() if review.decision or review.note}


def digest_of(reviews: Reviews) -> str | None:
    return digest(sorted((key, r.decision, r.note) for key, r in reviews.items())) if reviews else None


def read_history(path: Path) -> list[Review]:
    try:
        return parse_history(str(path), path.read_bytes())
    except FileNotFoundError:
        return []


def parse_history(place: str, data: bytes) -> list[Review]:
    lines = split_lines(decode(place, _without_torn_end(data)))
    return [_parsed(f"{place}:{number}", line) for number, line in enumerate(lines, 1) if line.strip()]


def append(path: Path, review: Review) -> None:
    """Add a line, and return once it is on the disk. The caller holds the file's lock."""
    with path.open("ab+") as file:
        file.seek(0)
        whole = _without_torn_end(file.read())
        file.truncate(len(whole))
        is_open_line = whole and not whole.endswith(b"\n")
        file.write((b"\n" if is_open_line else b"") + msgspec.json.encode(review) + b"\n")
        file.flush()
        os.fsync(file.fileno())


def _key(content: list[Any]) -> str:
    return hashlib.sha256(msgspec.json.encode(content)).hexdigest()[:16]


def _without_torn_end(data: bytes) -> bytes:
    """Leave out a line that is still being written, or whose writer was killed. No one was told that it is saved."""
    last = data[max(data.rfind(b"\n"), data.rfind(b"\r")) + 1 :]
    is_torn = last.startswith(b"{") and not last.rstrip(b" \t,").endswith(b"}")
    return data[: -len(last)] if is_torn else data


def _parsed(place: str, line: str) -> Review:
    try:
        record = msgspec.json.decode(line, type=dict[str, Any])
        if isinstance(record.get("decision"), str):
            record["decision"] = re.sub(r"[\s_]+", "-", record["decision"].strip().lower())
        return msgspec.convert(record | {"note": record.get("note") or ""}, Review, strict=False)
    except msgspec.DecodeError as error:
        raise ContamError(
            f"{place}: not a review ({error}). Repair or remove the line. A decision is {', '.join(Decision)} or null."
        ) from error
