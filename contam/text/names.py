"""Names as integers, which compiled code compares in one step, and hash tables of them.

A name's last character is the top byte of its number, so a short name is its bytes as they lie in memory, shifted.
What a longer name pushes out at the bottom is hashed back in.
"""

from collections.abc import Collection
from functools import cache

import numpy as np

from contam.text.arrays import Bytes, Integers
from contam.text.jit import inlined, signed
from contam.text.simd import load64

# Numba assumes that signed products never overflow, so these are small enough for what they multiply.
_MIX = 0x4F1BBCDCBFA53F
_SPREAD = 0x4F1BBCDD
_EMPTY = 0  # the number of no name
MOST_AT_ONCE = 7


@cache
def number_of(name: str) -> int:
    number = _EMPTY
    for character in name:
        number = number >> 8 ^ ord(character) << 56 ^ (number & 0xFF) * _MIX
    return number


def _first_slot(number: int) -> int:
    return (number >> 32 ^ number & 0xFFFFFFFF) * _SPREAD >> 28


_compiled_first_slot = inlined(_first_slot)


def slots_of(names: Collection[str]) -> list[str]:
    """Return the names as they lie in their table, with "" for an empty slot."""
    slots = [""] * (4 << len(names).bit_length())
    for name in names:
        slot = _first_slot(number_of(name))
        while slots[slot % len(slots)]:
            slot += 1
        slots[slot % len(slots)] = name
    return slots


def table_of(names: Collection[str]) -> Integers:
    """Return what `find` searches."""
    return np.array([*map(number_of, slots_of(names))])


@inlined
def extended(number: int, point: int) -> int:
    """Return the number of a name with one more character of ASCII."""
    return number >> 8 ^ point << 56 ^ (number & 0xFF) * _MIX


@inlined
def extended_at_once(number: int, data: Bytes, at: int, length: int) -> int:
    """Extend a name of at most one character by up to `MOST_AT_ONCE` bytes."""
    return number >> 8 * length | signed(load64(data, at)) << 8 * (MOST_AT_ONCE - length) << 8


@inlined
def find(table: Integers, number: int) -> int:
    """Return a name's slot, or -1."""
    last = len(table) - 1
    slot = _compiled_first_slot(number) & last
    while table[slot] != _EMPTY:
        if table[slot] == number:
            return slot
        slot = (slot + 1) & last
    return -1


@inlined
def is_letter(point: int) -> bool:
    return ord("a") <= point | 0x20 <= ord("z")


@inlined
def is_digit(point: int) -> bool:
    return ord("0") <= point <= ord("9")


@inlined
def lower_case(point: int) -> int:
    return point | 0x20 if is_letter(point) else point
