"""A tag with the offsets of its words, which stand elsewhere: 21 25 LOC.

The rules for records, tuples and lines that begin with a tag find such offsets too.
"""

from contam.finders.labels import forms
from contam.finders.labels.arrays import Record, Records
from contam.finders.labels.atoms import CODE, LETTERED, LINE_GAP, NO_ATOM, NUMBER, VALUES
from contam.finders.labels.forms import tie
from contam.finders.labels.judge import Notation, minimal_needs
from contam.finders.labels.roles import PROPER
from contam.text.jit import leaf

NOTATION = Notation(forms.OFFSETS, "stand-off", minimal_needs)


@leaf
def pair_after_offsets(atoms: Records, tag: int, first: int) -> bool:
    """Pair a name's tag with the two offsets before it, in a line that has no word."""
    if not atoms[tag].role & PROPER:
        return False
    high = tag - 1 if VALUES[atoms[tag - 1].kind] else tag - 2
    low = high - 1 if VALUES[atoms[high - 1].kind] else high - 2
    if low < first or not _are_offsets(atoms[low], atoms[high]):
        return False
    for at in range(first, low):
        if LETTERED[atoms[at].kind] and not atoms[at].flags & CODE:
            return False
    tie(atoms[tag], forms.OFFSETS, words=(NO_ATOM, NO_ATOM), markup=(low, tag))
    note_offsets(atoms, tag, low, high)
    return True


@leaf
def offsets_after(atoms: Records, tag: int) -> tuple[int, int]:
    """Return the two offsets that follow a tag on its line, each after one mark at most; or no atoms."""
    low = tag + 1 if VALUES[atoms[tag + 1].kind] else tag + 2
    high = low + 1 if VALUES[atoms[low + 1].kind] else low + 2
    on_one_line = atoms[low].gap < LINE_GAP and atoms[high].gap < LINE_GAP
    if on_one_line and _are_offsets(atoms[low], atoms[high]):
        return low, high
    return NO_ATOM, NO_ATOM


@leaf
def note_offsets(atoms: Records, tag: int, low: int, high: int) -> None:
    atoms[tag].offset_start = atoms[low].key
    atoms[tag].offset_end = atoms[high].key


@leaf
def _are_offsets(low: Record, high: Record) -> bool:
    return bool(low.kind == NUMBER and high.kind == NUMBER and 0 <= low.key < high.key)
