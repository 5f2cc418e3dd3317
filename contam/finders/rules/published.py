"""The published contamination rules: how each reads text, which grams it takes from an item, and its verdict."""

import string
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from operator import attrgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from contam.benchmarks.item import Item
from contam.corpus.batch import pack
from contam.finders.rules.kernels import DELETED, POWERS, SPACE, Characters, hash_texts
from contam.finders.rules.sieve import Skeletons, skeletons_of
from contam.text.arrays import Hashes, Integers

_ITEMS_AT_ONCE = 4096
_TABLED = 0x20000  # beyond it there are only ideographs, which have no case


@dataclass(frozen=True, slots=True)
class PublishedRule:
    parts: Sequence[Callable[[Item], str]]  # the texts that it takes from an item. Each is judged apart.
    characters: Callable[[], Characters]
    words: bool  # its unit; otherwise, characters
    length: int  # of a gram
    least: int  # a text from this long up to `length` is sought whole
    sampled: int = 0  # how many grams it draws from an item, if it does not take them all
    graded: bool = False


@dataclass(frozen=True, slots=True)
class Grams:
    """What a rule looks for in one benchmark."""

    hashes: Hashes  # item by item, and part by part
    counts: Integers  # a row for each item, with the number of grams of each part
    endings: Hashes  # the last `least` units of each text that is sought whole
    skeletons: Skeletons

    @property
    def bounds(self) -> Integers:
        """Item i has `hashes[bounds[i] : bounds[i + 1]]`."""
        return np.append(0, np.cumsum(self.counts.sum(axis=1)))


def _whole_example(item: Item) -> str:
    return "\n".join([item.context, item.input, *item.answers[:1]])


def _context_and_input(item: Item) -> str:
    return f"{item.context}\n{item.input}"


def _target(item: Item) -> str:
    return item.answers[0] if item.answers else ""


@cache
def _letters_and_digits() -> Characters:
    points = np.arange(_TABLED, dtype=np.int32)
    text = points.view("U1")
    return np.select([np.char.isalnum(text), np.char.isspace(text)], [points, SPACE], DELETED).astype(np.int32)


@cache
def lower_letters_and_digits() -> Characters:
    table = _letters_and_digits().copy()
    for point in np.flatnonzero(np.char.isupper(np.arange(_TABLED, dtype=np.int32).view("U1")) & (table >= 0)):
        table[point] = ord(chr(point).lower()[0])
    return table


@cache
def _janitor() -> Characters:
    """Only ASCII is lower-cased, and only ASCII punctuation deleted."""
    table = np.where(_letters_and_digits() == SPACE, SPACE, np.arange(_TABLED)).astype(np.int32)
    table[list(string.ascii_uppercase.encode())] = list(string.ascii_lowercase.encode())
    table[list(string.punctuation.encode())] = DELETED
    return table


RULES = {
    "13-gram": PublishedRule([_whole_example], _janitor, words=True, length=13, least=13),
    "8-gram-coverage": PublishedRule(
        [attrgetter("input"), _target], lower_letters_and_digits, words=True, length=8, least=8, graded=True
    ),
    "gpt4": PublishedRule([_context_and_input], _letters_and_digits, words=False, length=50, least=12, sampled=3),
}


def grams_of(rule: PublishedRule, items: Sequence[Item]) -> Grams:
    pieces = [_grams(rule, items[first : first + _ITEMS_AT_ONCE]) for first in range(0, len(items), _ITEMS_AT_ONCE)]
    return Grams(*map(np.concatenate, zip(*pieces, strict=True)))


def _grams(rule: PublishedRule, items: Sequence[Item]) -> tuple[Hashes, Integers, Hashes, Skeletons]:
    packed, offsets = pack([part(item) for item in items for part in rule.parts])
    data = np.frombuffer(packed, np.uint8)
    sums, unit_ends, bounds = hash_texts(data, offsets, rule.characters(), rule.words)

    def windows(ends: Integers, lengths: Integers | int) -> Hashes:
        return sums[ends] - sums[ends - lengths] * POWERS[lengths]  # type: ignore[no-any-return]

    sizes = np.diff(bounds)
    lengths = np.minimum(sizes, rule.length)
    places = np.where(sizes >= rule.least, sizes - lengths + 1, 0)
    counts = np.minimum(places, rule.sampled) if rule.sampled else places
    owners = np.repeat(np.arange(len(counts)), counts)
    starts = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
    if rule.sampled:
        # An item's own text seeds its draws, so that they never depend on the run or on the other items.
        draws = windows(bounds[1:], lengths)[owners] * POWERS[starts + 1] >> np.uint64(32)
        starts = np.where(places[owners] > rule.sampled, draws.astype(np.int64) % places[owners], starts)
    whole = (places > 0) & (sizes < rule.length)
    firsts = bounds[owners] + starts
    lasts = firsts + lengths[owners]
    return (
        windows(lasts, lengths[owners]),
        counts.reshape(len(items), len(rule.parts)),
        windows(bounds[1:][whole], rule.least),
        skeletons_of(data, unit_ends, firsts, lasts, lower_letters_and_digits()),
    )


def rule_columns(items: Sequence[Item], hits: Iterable[pa.Table]) -> dict[str, pa.Array]:
    """Return each rule's column of `items.parquet`, from one benchmark's `rule_hits`, in pieces."""
    ids = pa.array([item.id for item in items], pa.string())
    sought = {name: grams_of(rule, items) for name, rule in RULES.items()}
    reach = {name: np.zeros(len(grams.hashes), np.int32) for name, grams in sought.items()}  # of runs that start here
    bounds = {name: grams.bounds for name, grams in sought.items()}
    for piece in hits:
        for name in RULES:
            rows = piece.filter(pc.equal(piece["rule"], name))
            firsts = bounds[name][pc.index_in(rows["item"], ids).to_numpy()]
            runs = pc.list_flatten(rows["grams"]).to_numpy() + np.repeat(firsts, pc.list_value_length(rows["grams"]))
            np.maximum.at(reach[name], runs[::2], runs[1::2].astype(np.int32))
    columns = {}
    for name, grams in sought.items():
        listed = np.maximum.accumulate(reach[name]) > np.arange(len(grams.hashes))
        # By hash, because a gram that many items share has rows for only the first of them.
        found = np.flatnonzero(np.isin(grams.hashes, np.unique(grams.hashes[listed])))
        seen = np.diff(np.searchsorted(found, np.cumsum(grams.counts)), prepend=0).reshape(grams.counts.shape)
        shares = (seen / np.maximum(grams.counts, 1)).max(axis=1)
        values = shares if RULES[name].graded else shares > 0
        columns["rule_" + name.replace("-", "_")] = pa.array(values, mask=~grams.counts.any(axis=1))
    return columns
