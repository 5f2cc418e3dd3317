"""The records and codes that the compiled stages of the label search hand to each other."""

import string
from typing import Any

import numpy as np
from numpy.typing import NDArray

from contam.text.arrays import Flags
from contam.text.jit import leaf

Records = NDArray[Any]
Record = Any

# What a tag is to its set.
ANCHOR, PREFIXED, OUTSIDE, NAMES, LOOSE = 1, 2, 4, 8, 16  # NAMES: its words are a name; LOOSE: structure can anchor it
TOKEN, SPAN, TEXT = range(3)

# Kinds of atom. Punctuation has its ASCII code; MARK is quoted punctuation, and EDGE lies outside a region.
EDGE, TAG, WORD, CAPS, NUMBER, MARK = range(6)
# The space before an atom.
TOUCHING, SPACE, WIDE, TAB, LINE, BLANK = range(6)
# Flags of an atom. CODE: it looks like no word of a language. OPENED, CLOSED: an element did so just before it.
QUOTED, CAPITAL, CODE, OPENED, CLOSED = (1 << bit for bit in range(5))
# And those that a word has by its meaning. LINK: prose joins a word to its tag with it.
GLOSS, LINK, WORD_KEY, TAG_KEY, START_KEY, END_KEY = (1 << bit for bit in range(5, 11))

# How a tag is tied to its words. An UNTIED one is known to have none, or to be a word itself.
UNPAIRED, UNTIED, SLASHED, UNDERSCORED, JOINED, BRACKETED, RELATION, ELEMENT, APPENDED = range(9)
RECORD, OFFSETS, TUPLE, MAPPED, COLUMN, CELL, LEADING, RUNNING, PARALLEL, CLASSED = range(9, 19)
NOTATIONS = (
    *("", "", "word/TAG", "word_TAG", "word-TAG", "brackets", "relations", "inline markup", "inline markup"),
    *("records", "stand-off", "tuples", "word: TAG", "columns", "table", "TAG word", "word TAG", "parallel lists"),
    "labelled text",
)

ATOM = np.dtype(
    [
        *(
            (name, np.int32) for name in ("start", "end", "region", "key")
        ),  # key: a hash of the word, or a number's value
        *((name, np.int16) for name in ("tag", "role", "flags", "words")),
        *((name, np.uint8) for name in ("kind", "gap", "form", "follows")),
        # For a paired tag: the first and last atom of its words, and of all that belongs to the pair.
        *((name, np.int32) for name in ("word_first", "word_last", "first", "last", "passage")),
        # Its place in a row; its stated offsets, or the bytes of its word if that is part of a quoted sentence.
        *((name, np.int32) for name in ("shape", "offset_start", "offset_end")),
    ],
    align=True,
)
# A stretch of a document with tags of one set. It holds hits `first` up to `last`.
REGION = np.dtype([(name, np.int32) for name in ("document", "start", "end", "first", "last", "anchors", "kinds")])
ANNOTATION = np.dtype(
    [
        (name, np.int32)
        for name in (
            *("document", "tag", "start", "end", "word_start", "word_end", "markup_start", "markup_end", "form"),
            *("follows", "offset_start", "offset_end"),  # follows: its word comes straight after the previous one's
        )
    ]
)


def marks(characters: str) -> Flags:
    """Make a table that says whether an atom's kind is one of these."""
    return np.isin(np.arange(256), list(characters.encode()))


OPENERS, CLOSERS = marks("([{"), marks(")]}")
LOWER = marks(string.ascii_lowercase)
VALUES = np.isin(np.arange(256), (TAG, WORD, CAPS, NUMBER, MARK))


@leaf
def tie(atoms: Records, tag: int, form: int, word_first: int, word_last: int, first: int, last: int) -> bool:
    """Pair a tag with its words. `word_first` is 0 if it has offsets instead."""
    atom = atoms[tag]
    atom.form, atom.word_first, atom.word_last, atom.first, atom.last = form, word_first, word_last, first, last
    atom.shape, atom.offset_start, atom.offset_end = 0, -1, -1
    return True
