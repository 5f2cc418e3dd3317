"""Every notation, and the order in which their rules are tried.

A notation's module has its `Notation`, with the evidence that it needs, and the rules that pair a tag with its words.
The first rule to take a tag keeps it, so the rules that ask for the most structure come first.
"""

from contam.finders.labels import (
    brackets,
    columns,
    forms,
    glued,
    labelled_text,
    leading,
    mapped,
    markup,
    named_fields,
    parallel,
    relations,
    running,
    standoff,
    tuples,
)
from contam.finders.labels.arrays import Records
from contam.finders.labels.atoms import QUOTED
from contam.finders.labels.lines import line_around
from contam.finders.labels.roles import TEXT
from contam.text.arrays import Bytes, Integers
from contam.text.jit import kernel

# In the order of the first rule of each.
NOTATIONS = (
    labelled_text.NOTATION,  # The ferry is late. => neutral
    parallel.NOTATION,  # ["the", "ferry"], ["DT", "NN"]
    named_fields.NOTATION,  # {"word": "ferry", "pos": "NN"}
    markup.ELEMENT_NOTATION,  # <LOC>Oslo</LOC>
    brackets.NOTATION,  # (NN ferry)
    markup.APPENDED_NOTATION,  # Oslo (LOC)
    glued.SLASHED_NOTATION,  # ferry/NN
    glued.UNDERSCORED_NOTATION,  # ferry_NN
    glued.JOINED_NOTATION,  # ferry-NN
    leading.NOTATION,  # LOC: Oslo
    relations.NOTATION,  # nsubj(leaves, ferry)
    mapped.NOTATION,  # "ferry": "NN"
    tuples.NOTATION,  # ("ferry", "NN")
    standoff.NOTATION,  # 21 25 LOC
    running.NOTATION,  # the DT ferry NN
    columns.COLUMN_NOTATION,  # ferry    NN
    columns.TABLE_NOTATION,  # | ferry | NN |
)
NOTATION_OF_FORM = {notation.form: notation for notation in NOTATIONS}


def pair_tags(data: Bytes, atoms: Records, tags: Integers, region_count: int, unit: int) -> None:
    """Tie each tag to its words, if some notation can. `tags` are the atoms that are tags."""
    if unit == TEXT:
        labelled_text.pair_labels(atoms, tags)
        return
    parallel.pair_lists(data, atoms, tags, region_count)
    named_fields.pair_records(atoms, tags)
    _pair_inline(data, atoms, tags, unit)
    _pair_in_collections(atoms, tags)
    _pair_in_lines(atoms, tags, unit)


@kernel
def _pair_inline(data: Bytes, atoms: Records, tags: Integers, unit: int) -> None:
    for tag in tags:
        if atoms[tag].form != forms.UNPAIRED:
            continue
        if markup.pair_element(data, atoms, tag, unit):
            continue
        if atoms[tag].flags & QUOTED:
            continue  # only an attribute is quoted in running text
        if brackets.pair_bracketed(atoms, tag, unit):
            continue
        if markup.pair_link(atoms, tag):
            continue
        if markup.pair_appended(atoms, tag):
            continue
        if glued.pair_glued(atoms, tag):
            continue
        if brackets.pair_call(atoms, tag):
            continue
        if leading.pair_joined_word(atoms, tag):
            continue
        relations.pair_relation(data, atoms, tag)


@kernel
def _pair_in_collections(atoms: Records, tags: Integers) -> None:
    for tag in tags:
        if atoms[tag].form != forms.UNPAIRED:
            continue
        is_named = mapped.has_tag_key(atoms, tag)  # as in label="LOC", where the key is not the word
        if not is_named and mapped.pair_map_entry(atoms, tag):
            continue
        if not is_named and leading.pair_listed_words(atoms, tag):
            continue
        tuples.pair_tuple(atoms, tag, is_named)


@kernel
def _pair_in_lines(atoms: Records, tags: Integers, unit: int) -> None:
    region = -1
    row_number = columns.NO_NUMBER  # of the region's last numbered row
    for tag in tags:
        if atoms[tag].form != forms.UNPAIRED:
            continue
        first, last = line_around(atoms, tag)
        if standoff.pair_after_offsets(atoms, tag, first):
            continue
        if leading.pair_item_head(atoms, tag, first, last, unit):
            continue
        if named_fields.pair_same_index(atoms, tag, first):
            continue
        if mapped.pair_in_prose(atoms, tag, first):
            continue
        if mapped.pair_printed(atoms, tag, first, last):
            continue
        if running.is_running(atoms, tag, first, last):
            running.pair_running(atoms, tag, first)
            continue
        if atoms[tag].region != region:
            region = atoms[tag].region
            row_number = columns.NO_NUMBER
        row_number, has_no_word = columns.pair_row(atoms, tag, first, last, unit, row_number)
        if has_no_word:
            leading.pair_line_head(atoms, tag, first, last, unit)
