"""Names as integers, which compiled code compares in one step."""

from collections.abc import Iterable

import numpy as np

from contam.text.arrays import Integers
from contam.text.jit import inlined

_ALPHABET = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_DIGITS = np.array([_ALPHABET.find(chr(point)) for point in range(128)])
_BASE = 67
_MASK = (1 << 62) - 1  # Ten characters fit whole, and a longer name is hashed.
FIRST_LETTER = _ALPHABET.index("a")


def number_of(name: str) -> int:
    number = 0
    for character in name:
        number = (number * _BASE + _ALPHABET.index(character) + 1) & _MASK
    return number


def numbers_of(names: Iterable[str]) -> Integers:
    """Return what `find` searches."""
    return np.sort([number_of(name) for name in names])


@inlined
def digit_of(point: int, any_case: bool) -> int:
    """Return a character's place among the digits, small letters and capitals of ASCII, or -1."""
    place: int = _DIGITS[point] if 0 <= point < 128 else -1
    return place - 26 if any_case and place >= 36 else place


@inlined
def extended(number: int, digit: int) -> int:
    """Return the number of a name with one more character."""
    return (number * _BASE + digit + 1) & _MASK


@inlined
def find(numbers: Integers, number: int) -> int:
    """Return a name's place among sorted names, or -1."""
    low, size = 0, len(numbers)
    while size > 1:  # The steps depend on the size alone, so the processor has nothing to guess.
        half = size >> 1
        low += half * (numbers[np.uint64(low + half)] <= number)
        size -= half
    return low if numbers[low] == number else -1
