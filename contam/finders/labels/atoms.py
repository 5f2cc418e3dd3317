"""The kinds, gaps and flags of atoms, and the questions about atoms that several notations ask.

`signed` makes a constant a NumPy integer: Numba compiles a function again for each plain one that is passed to it.
"""

import numpy as np

from contam.finders.labels.arrays import Records
from contam.finders.labels.signs import ASSIGNS, CLOSERS, COMMA, DOT, OPENERS, table_of
from contam.text.jit import leaf, signed

EDGES = 6  # atoms around each region, so that a rule can look to either side unchecked
NO_ATOM = signed(0)  # the first atom is an edge, so no rule can mean it
BACKWARDS, FORWARDS = signed(-1), signed(1)

# Kinds. Punctuation has its ASCII code instead.
EDGE = 0  # outside a region
TAG = 1
WORD = 2  # or a string, with a lower-case letter
CAPS = 3
NUMBER = 4
MARK = 5  # quoted punctuation
VALUES = table_of(TAG, WORD, CAPS, NUMBER, MARK)
LETTERED = table_of(WORD, CAPS)
TAG_OR_EDGE = table_of(TAG, EDGE)

# Gaps, from the narrowest. An atom that touches the one before it has a gap that is false.
NO_GAP, SPACE_GAP, WIDE_GAP, TAB_GAP, LINE_GAP, BLANK_GAP = map(signed, range(6))

# Flags that an atom has by its looks.
QUOTED = 1 << 0
CAPITAL = 1 << 1
CODE = 1 << 2  # it looks like no word of a language
OPENED = 1 << 3  # an element opened just before it
CLOSED = 1 << 4  # an element closed just before it
# Flags that a word has by its meaning.
GLOSS = 1 << 5  # it explains a tag
LINK = 1 << 6  # prose joins a word to its tag with it
WORD_KEY = 1 << 7  # it names the field that holds a word
TAG_KEY = 1 << 8
START_KEY = 1 << 9
END_KEY = 1 << 10
MEANINGS = GLOSS | LINK | WORD_KEY | TAG_KEY | START_KEY | END_KEY

DEEPENS = OPENERS.astype(np.int64) - CLOSERS  # by kind: how an atom changes the depth of brackets


@leaf
def gap_crossed(atoms: Records, at: int, step: int) -> int:
    """Return the gap that a walk has just crossed to reach an atom."""
    return signed(atoms[at + 1 if step == BACKWARDS else at].gap)


@leaf
def continues_value(atoms: Records, at: int) -> bool:
    """Say whether an unquoted value takes in one more atom."""
    atom, after = atoms[at], atoms[at + 1]
    if atom.gap > SPACE_GAP or atom.flags & CLOSED:
        return False
    if atom.kind == DOT:
        return bool(not atom.gap and after.kind == COMMA)  # as in Inc.
    return bool((LETTERED[atom.kind] or atom.kind == NUMBER) and not ASSIGNS[after.kind])


@leaf
def has_word(atoms: Records, first: int, end: int) -> bool:
    for at in range(first, end):  # noqa: SIM110 (Numba has no generator expressions)
        if atoms[at].kind == WORD:
            return True
    return False
