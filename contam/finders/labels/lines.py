"""What the notations that go by lines share: where a line begins and ends, and what separates its cells."""

from contam.finders.labels.arrays import Records
from contam.finders.labels.atoms import LINE_GAP, NO_ATOM, NUMBER, QUOTED, TAB_GAP, VALUES
from contam.finders.labels.signs import CLOSERS, OPEN_SQUARE, OPENERS, QUOTE, one_of
from contam.text.jit import leaf

LINE_REACH = 64  # atoms to either side of a tag
LONGEST_CODE_LINE = 24  # atoms
DELIMITERS = one_of("|&,;")
ARROWS = one_of(":=>-<")  # and their like, between a word and its tag


@leaf
def line_around(atoms: Records, tag: int) -> tuple[int, int]:
    """Return the first and last atom of a tag's line, as far as it is in reach."""
    first = last = tag
    while atoms[first].gap < LINE_GAP and tag - first < LINE_REACH and not _opens_string(atoms, first - 1):
        first -= 1
    while atoms[last + 1].gap < LINE_GAP and last - tag < LINE_REACH:
        last += 1
    return first, last


@leaf
def _opens_string(atoms: Records, at: int) -> bool:
    """Say whether an atom is the quote that opens a string of rows, as in JSON."""
    atom, after = atoms[at], atoms[at + 1]
    if atom.kind != QUOTE or after.gap or not VALUES[after.kind] or atom.gap == TAB_GAP:
        return False
    return bool(atom.gap or not VALUES[atoms[at - 1].kind])


@leaf
def indexed_string(atoms: Records, first: int) -> tuple[int, int, int]:
    """For a line such as `tags[2] == "NN"` return its one string, its index and the next line; for others, zeros."""
    string = strings = 0
    index = -1
    for at in range(first + 1, first + LONGEST_CODE_LINE):
        if atoms[at].gap >= LINE_GAP:
            if strings == 1 and index >= 0:
                return string, index, at
            break
        is_enclosed = OPENERS[atoms[at - 1].kind] and CLOSERS[atoms[at + 1].kind]
        is_subscript = is_enclosed and atoms[at - 1].kind == OPEN_SQUARE
        if atoms[at].flags & QUOTED and not is_subscript:
            string = at
            strings += 1
        elif atoms[at].kind == NUMBER and is_enclosed:
            index = atoms[at].key
    return NO_ATOM, 0, NO_ATOM
