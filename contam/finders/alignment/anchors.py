"""Find patterns that are too short for a gram.

Such a pattern is looked up by its rarest token, its anchor. Most need company too: a place counts only if one of the
pattern's companions, a token or two from a choice or an answer, stands near it.
"""

import numpy as np

from contam.finders.alignment.grams import joined
from contam.text.arrays import Hashes, Integers
from contam.text.bloom import enter, may_hold
from contam.text.jit import inlined, kernel, leaf

NEARBY = 48  # tokens on either side in which a companion may stand

# The columns of `anchors`, which has a row for each pattern, in the order of their anchors' hashes.
ANCHOR_COLUMNS = 5
PATTERN, START, LENGTH, OFFSET, IS_ENOUGH = range(ANCHOR_COLUMNS)
# The columns of `places`.
PLACE_COLUMNS = 3


@inlined
def _company_key(pattern: int, first: np.uint64, second: np.uint64) -> np.uint64:
    return joined(joined(first + np.uint64(pattern), second), np.uint64(0))


@kernel
def fill_filters(tokens: Hashes, bloom: Hashes, patterns: Integers, pairs: Hashes, company: Hashes) -> None:
    """Enter the anchors in `bloom`, and each pattern's companions in `company`. A lone token is paired with 0."""
    for token in tokens:
        enter(bloom, token)
    for number in range(len(patterns)):
        enter(company, _company_key(patterns[number], pairs[number, 0], pairs[number, 1]))


@leaf
def _has_company(company: Hashes, pattern: int, text: Hashes, low: int, high: int) -> bool:
    for at in range(low, high):
        if may_hold(company, _company_key(pattern, text[at], np.uint64(0))):
            return True
        if at + 1 < high and may_hold(company, _company_key(pattern, text[at], text[at + 1])):
            return True
    return False


@leaf
def _is_there(patterns: Hashes, start: int, length: int, text: Hashes, at: int) -> bool:
    agreeing = 0
    while agreeing < length and patterns[start + agreeing] == text[at + agreeing]:
        agreeing += 1
    return agreeing == length


@leaf
def _first_row(tokens: Hashes, token: np.uint64) -> int:
    low, high = 0, len(tokens)
    while low < high:
        middle = (low + high) >> 1
        if tokens[middle] < token:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def find_anchored(
    text: Hashes,
    bounds: Integers,
    begin: int,
    table: tuple[Hashes, Hashes, Integers, Hashes, Hashes],
    places: Integers,
) -> tuple[int, int]:
    """From token `begin` on, write rows of text, pattern and first token. Return how many, and where to go on.

    It stops when `places` might not hold the rows of one more token, or after a fair amount of work.
    """
    patterns, tokens, anchors, bloom, company = table
    count = tried = document = 0
    for j in range(begin, len(text)):
        if not may_hold(bloom, text[j]):
            continue
        if count + len(tokens) > len(places) or tried > 1 << 22:
            return count, j
        while bounds[document + 1] <= j:
            document += 1
        low, high = bounds[document], bounds[document + 1]
        row = _first_row(tokens, text[j])
        while row < len(tokens) and tokens[row] == text[j]:
            pattern, length = anchors[row, PATTERN], anchors[row, LENGTH]
            first = j - anchors[row, OFFSET]
            last = first + length
            fits = low <= first and last <= high and _is_there(patterns, anchors[row, START], length, text, first)
            if fits and (
                anchors[row, IS_ENOUGH]
                or _has_company(company, pattern, text, last, min(high, last + NEARBY))
                or _has_company(company, pattern, text, max(low, first - NEARBY), first)
            ):
                places[count, 0], places[count, 1], places[count, 2] = document, pattern, first
                count += 1
            tried += 1
            row += 1
    return count, len(text)
