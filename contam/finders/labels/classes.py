"""Pair the labels of a classification task with the sentences that they label."""

from contam.finders.labels import shapes as s
from contam.finders.labels import signs as c
from contam.finders.labels.shapes import OPENERS, VALUES, Records, marks, tie
from contam.text.arrays import Integers
from contam.text.jit import kernel, leaf

_ASSIGNS, _ENDS_SENTENCE = marks(":=>"), marks('.!?"')
_TEXT = 400  # atoms to either side of a label
_LEAST_TEXT = 3  # words


@kernel
def pair_texts(atoms: Records, tags: Integers) -> None:
    """Pair each label that is a field of its own with the sentence before it, or else after."""
    floor = 0
    for i in tags:
        if not _is_field(atoms, i):
            continue
        is_named = _ASSIGNS[atoms[i - 1].kind]
        first, last = _sentence(atoms, i, -1, floor, is_named or atoms[i].gap >= s.LINE <= atoms[i + 1].gap)
        if not first:
            first, last = _sentence(atoms, i, 1, len(atoms) - 1, is_named)
        floor = max(i, last)
        if first:
            tie(atoms, i, s.CLASSED, first, last, min(first, i), floor)


@leaf
def _is_field(atoms: Records, i: int) -> bool:
    """Class labels are ordinary words, so a line break or a comma of prose is not enough to set one off."""
    atom, key, before, after = atoms[i], atoms[i - 2], atoms[i - 1], atoms[i + 1]
    is_quoted = atom.flags & s.QUOTED != 0
    ends_line = after.gap >= s.LINE or (after.kind == c.DOT and atoms[i + 2].gap >= s.LINE)
    ends_cell = after.gap == s.TAB or after.kind == c.BAR or (after.kind == c.COMMA and not atoms[i + 2].gap)
    if atom.gap >= s.LINE:
        return bool(ends_cell or (ends_line and _ENDS_SENTENCE[before.kind]))
    if before.kind == c.UNDERSCORE:
        return bool(key.kind == c.UNDERSCORE)  # fastText's __label__
    if before.kind == c.OPEN_ROUND and not is_quoted:
        return bool(_ENDS_SENTENCE[key.kind] and atoms[i + 2].gap >= s.LINE)
    is_key = VALUES[key.kind] and (key.flags & (s.QUOTED | s.TAG_KEY) or before.kind != c.EQUALS)
    is_set_off = atom.gap == s.TAB or before.kind == c.BAR or before.kind == c.GREATER
    is_set_off |= (_ASSIGNS[before.kind] and is_key) or (before.kind == c.COMMA and (is_quoted or not atom.gap))
    is_set_off |= (is_quoted and OPENERS[before.kind]) or (before.kind == c.DASH and _ENDS_SENTENCE[key.kind])
    return bool(is_set_off and (is_quoted or ends_line or ends_cell or after.flags & s.CLOSED))


@leaf
def _sentence(atoms: Records, i: int, step: int, limit: int, across_lines: bool) -> tuple[int, int]:
    """Return the nearest string, or run of words, that is long enough to have been labelled."""
    words = near = far = 0
    for at in range(i + step, min(limit, i + _TEXT) if step > 0 else max(limit, i - _TEXT), step):
        atom, gap = atoms[at], atoms[at + (step < 0)].gap
        is_label = atom.kind == s.TAG and (atom.flags & s.QUOTED or atom.gap >= s.TAB or _ASSIGNS[atoms[at - 1].kind])
        ends = gap >= s.TAB or (atom.flags | atoms[at - step].flags) & s.QUOTED or is_label
        if ends and words >= _LEAST_TEXT:
            break
        leaves_record = atom.kind == s.EDGE or atom.kind == (c.CLOSE_CURLY if step > 0 else c.OPEN_CURLY)
        if leaves_record or is_label or (gap >= s.LINE and not across_lines):
            break
        words, near = (0, 0) if ends else (words, near)
        if atom.kind == s.WORD:
            words, near, far = words + atom.words, near or at, at
    return (min(near, far), max(near, far)) if words >= _LEAST_TEXT else (0, 0)
