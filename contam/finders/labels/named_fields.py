"""A tag that is a named field of a record: {"word": "dog", "pos": "NN"}, and the same in XML, YAML or a test.

A record with offsets and no word is stand-off annotation.
"""

import numpy as np

from contam.finders.labels import forms
from contam.finders.labels.arrays import Record, Records
from contam.finders.labels.atoms import (
    BACKWARDS,
    BLANK_GAP,
    CAPS,
    DEEPENS,
    END_KEY,
    FORWARDS,
    LINE_GAP,
    NO_ATOM,
    NUMBER,
    QUOTED,
    START_KEY,
    TAG,
    TAG_KEY,
    TAG_OR_EDGE,
    VALUES,
    WORD,
    WORD_KEY,
    continues_value,
    gap_crossed,
)
from contam.finders.labels.forms import tie
from contam.finders.labels.judge import Notation, minimal_needs
from contam.finders.labels.lines import LONGEST_CODE_LINE, indexed_string
from contam.finders.labels.roles import ANCHOR
from contam.finders.labels.signs import (
    ASSIGNS,
    CLOSE_SQUARE,
    COLON,
    DOLLAR,
    EQUALS,
    GREATER,
    OPEN_CURLY,
    OPEN_SQUARE,
    one_of,
    table_of,
)
from contam.finders.labels.standoff import note_offsets
from contam.text.arrays import Integers
from contam.text.jit import kernel, leaf, signed

_REACH = 60  # atoms to either side of a tag
_LONGEST_SPAN = 10  # words of a quoted value
_UNQUOTED_REACH = 8  # atoms after the first of an unquoted value
_NAMES_FIELD = table_of(TAG, WORD, CAPS)
_ANGLE_BRACKETS = one_of("<>")

NOTATION = Notation(forms.RECORD, "records", minimal_needs)

# The atoms of the record around a tag, as far as they are known.
_FIELDS = np.dtype(
    [
        ("key", np.int64),  # the name of the tag's field
        ("word", np.int64),
        ("start", np.int64),  # the stated offsets
        ("end", np.int64),
        ("first", np.int64),
        ("last", np.int64),
        ("previous_word", np.int64),  # it belongs to the previous record
    ]
)


def pair_records(atoms: Records, tags: Integers) -> None:
    """Pair tags that are named fields with the field that has the word, or with those that have its offsets."""
    _pair_records(atoms, tags, np.zeros(1, _FIELDS))


@kernel
def _pair_records(atoms: Records, tags: Integers, scratch: Records) -> None:
    fields = scratch[0]
    for tag in tags:
        key = _field_name(atoms, tag)
        if atoms[tag].form != forms.UNPAIRED or not key:
            continue
        depth = 0
        if atoms[key - 1].kind == OPEN_CURLY and atoms[key - 2].kind == COLON and atoms[key - 3].flags & TAG_KEY:
            key -= 3  # as in "partOfSpeech": {"tag": "NOUN"}
            depth = 1
        fields.key = fields.first = key
        fields.last = tag
        fields.word = fields.start = fields.end = NO_ATOM
        _read_fields(atoms, tag, key, BACKWARDS, signed(0), fields)
        _read_fields(atoms, tag, tag, FORWARDS, signed(depth), fields)
        _tie_record(atoms, tag, fields)


@leaf
def _field_name(atoms: Records, tag: int) -> int:
    """Return the name of the field whose value a tag is, if any."""
    sign = tag - 1
    if atoms[sign].kind == OPEN_SQUARE and atoms[tag + 1].kind == CLOSE_SQUARE:  # as in "labels": ["PER"]
        sign -= 1
    is_arrow = atoms[sign].kind == GREATER and atoms[sign - 1].kind == EQUALS
    key = sign - 2 if is_arrow else sign - 1
    if not ASSIGNS[atoms[sign].kind] or not _NAMES_FIELD[atoms[key].kind]:
        return NO_ATOM
    is_word = atoms[key].flags & WORD_KEY and not atoms[tag].role & ANCHOR
    return NO_ATOM if is_word else key


@leaf
def _read_fields(atoms: Records, tag: int, at: int, step: int, depth: int, fields: Record) -> None:
    """Walk from `at` to one end of a tag's record, and note the fields on the way."""
    is_attribute = atoms[tag - 1].kind == EQUALS
    while abs(at - tag) < _REACH:
        at += step
        atom = atoms[at]
        depth += step * DEEPENS[atom.kind]
        if depth < 0 or (is_attribute and _ANGLE_BRACKETS[atom.kind]) or gap_crossed(atoms, at, step) == BLANK_GAP:
            break
        if not ASSIGNS[atoms[at + 1].kind] or not VALUES[atom.kind]:
            continue
        value = _value_of(atoms, at)
        if atom.key == atoms[fields.key].key or value == fields.previous_word:
            break  # the next record, or the previous one
        if depth == 0 and VALUES[atoms[value].kind]:
            _note_field(atoms, at, value, fields)


@leaf
def _value_of(atoms: Records, key: int) -> int:
    value = key + 2
    if atoms[value].kind == GREATER:  # word => "dog"
        value += 1
    elif atoms[value].kind == OPEN_CURLY:  # "text": {"content": "dog"}
        value += 3
    return value + 1 if atoms[value].kind == DOLLAR else value


@leaf
def _note_field(atoms: Records, key: int, value: int, fields: Record) -> None:
    meaning = atoms[key].flags
    is_number = atoms[value].kind == NUMBER
    if meaning & WORD_KEY and not fields.word and atoms[value].words <= _LONGEST_SPAN:
        fields.word = value
    elif meaning & START_KEY and not fields.start and is_number:
        fields.start = value
    elif meaning & END_KEY and not fields.end and is_number:
        fields.end = value
    else:
        return
    fields.first = min(fields.first, key)
    fields.last = max(fields.last, value)


@leaf
def _tie_record(atoms: Records, tag: int, fields: Record) -> None:
    word = atoms[fields.word]
    has_offsets = fields.start != NO_ATOM and fields.end != NO_ATOM
    if fields.word and (word.kind != TAG or word.form == forms.UNPAIRED):
        fields.previous_word = last = fields.word
        while not word.flags & QUOTED and continues_value(atoms, last + 1) and last - fields.word < _UNQUOTED_REACH:
            last += 1
        if word.kind == TAG:
            word.form = forms.UNTIED
        tie(atoms[tag], forms.RECORD, words=(fields.word, last), markup=(fields.first, max(fields.last, last)))
    elif has_offsets:
        tie(atoms[tag], forms.OFFSETS, words=(NO_ATOM, NO_ATOM), markup=(fields.first, fields.last))
    else:
        return
    atoms[fields.key].form = forms.UNTIED
    if has_offsets:
        note_offsets(atoms, tag, fields.start, fields.end)


@leaf
def pair_same_index(atoms: Records, tag: int, first: int) -> bool:
    """Pair the tag of a test's line with the word that the line above or below gives for the same index."""
    if not atoms[tag].flags & QUOTED:
        return False
    string, index, below = indexed_string(atoms, first)
    if string != tag:
        return False
    above = first - 1
    while atoms[above].gap < LINE_GAP and first - above < LONGEST_CODE_LINE:
        above -= 1
    for line in (above, below):
        word, word_index, past = indexed_string(atoms, line)
        if not TAG_OR_EDGE[atoms[word].kind] and word_index == index:
            tie(atoms[tag], forms.RECORD, words=(word, word), markup=(min(first, line), max(below, past) - 1))
            return True
    return False
