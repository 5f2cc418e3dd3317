"""Sort pieces of text by their shape alone, so that few need an identifier."""

import numpy as np
from numpy.typing import NDArray

from contam.text.arrays import Bytes, Hashes, Integers, Positions
from contam.text.jit import inlined, kernel, signed
from contam.text.simd import WIDTH, byte_mask, ones
from contam.text.tokens import WORD

BLANK, SHORT, CODE, TABLE, NAMES, ENGLISH, DOUBTFUL = range(7)
SLOT_BITS = 14  # of the table of English words

LEAST_WORDS = 4
_ONE = np.uint64(1)
_ALL = ~np.uint64(0)
_ZERO, _NINE, _SPACE = b"09 "

_blanks = byte_mask("\x00 ")
_capitals = byte_mask("AZ")
_small_letters = byte_mask("az")
_digits = byte_mask("09")
_beyond_ascii = byte_mask("\x80\xff")
_symbols = byte_mask("{{}}<>__\\\\[[]]``^^##&&@@")
_rules = byte_mask("||\t\t")
_joiners = byte_mask("..((//")
_capital_leads = byte_mask("\xc3\xc3\xce\xce\xd0\xd0")  # of Latin-1, Greek and Cyrillic letters
_capital_tails = byte_mask("\x80\x9f")


@kernel
def sort_pieces(
    padded: Bytes,
    starts: Integers,
    bounds: Integers,
    hashes: Hashes,
    weights: Bytes,
    folded: Bytes,
    token_starts: Positions,
    english: Hashes,
) -> NDArray[np.uint8]:
    """Give each piece its shape. Piece i has bytes `starts[i]` up to `starts[i + 1]`, and likewise tokens."""
    shapes = np.empty(len(starts) - 1, np.uint8)
    for piece in range(len(shapes)):
        words = markers = numbers = 0
        for token in range(bounds[piece], bounds[piece + 1]):
            first = folded[token_starts[token]]
            is_number = (first >= _ZERO) & (first <= _NINE)
            is_letter = folded[token_starts[token] + 1] == _SPACE
            numbers += is_number
            words += signed(weights[token]) * (not (is_number | is_letter))
            markers += english[hashes[token] >> np.uint64(64 - SLOT_BITS)] == hashes[token]
        shapes[piece] = _shape(padded, starts[piece], starts[piece + 1], words, markers * WORD, numbers * WORD)
    return shapes


@inlined
def _shape(padded: Bytes, start: int, end: int, words: int, markers: int, numbers: int) -> int:
    """`words`, `markers` of English and `numbers` are weights, with `WORD` for each."""
    visible, letters, symbols, rules, capitalised, spaced = _count_bytes(padded, start, end)
    if visible == 0:
        return BLANK
    if symbols >= 2 and 16 * symbols > letters:
        return CODE
    if numbers + rules * WORD > max(words // 2 + WORD, 2 * WORD) and 6 * markers < words:
        return TABLE
    if words < LEAST_WORDS * WORD:
        return SHORT
    if markers >= 2 * WORD and 9 * markers >= words or 4 * markers >= words:
        return ENGLISH
    if 10 * capitalised * WORD >= 7 * words:
        return NAMES
    return DOUBTFUL


@inlined
def _count_bytes(padded: Bytes, start: int, end: int) -> tuple[int, int, int, int, int, int]:
    visible = letters = symbols = rules = capitalised = spaced = np.uint64(0)
    for at in range(start, end, WIDTH):
        inside = _ALL if end - at >= WIDTH else (_ONE << np.uint64(end - at)) - _ONE
        shown = ~_blanks(padded, at) & inside
        small = _small_letters(padded, at) & inside
        capital = _capitals(padded, at) & inside
        next_small = _small_letters(padded, at + 1)
        next_capital = _capitals(padded, at + 1)
        next_wide = _beyond_ascii(padded, at + 1)
        visible += ones(shown)
        letters += ones(small | capital | (_beyond_ascii(padded, at) & inside))
        # As in `path/to`, `self.name`, `call(x)` and `camelCase`.
        joined = (
            (small | capital) & _joiners(padded, at + 1) & (_small_letters(padded, at + 2) | _capitals(padded, at + 2))
        )
        symbols += ones(_symbols(padded, at) & inside) + ones(joined) + ones(small & next_capital)
        rules += ones(_rules(padded, at) & _blanks(padded, at + 1) & inside & shown) + ones(
            shown & _rules(padded, at + 1)
        )
        wide_capital = _capital_leads(padded, at) & _capital_tails(padded, at + 1) & inside
        capitalised += ones(capital & (next_small | next_wide)) + ones(wide_capital)
    return signed(visible), signed(letters), signed(symbols), signed(rules), signed(capitalised), signed(spaced)
