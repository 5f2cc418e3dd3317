"""Find the lists, table rows and sentences that could be a series of tags, or the words for one."""

import numpy as np

from contam.finders.labels import shapes as s
from contam.finders.labels import signs as c
from contam.finders.labels.rows import indexed_string
from contam.finders.labels.shapes import CLOSERS, OPENERS, VALUES, Records, marks
from contam.text.arrays import Bytes, Flags, Integers
from contam.text.jit import leaf, signed

# A series is cells in order: the items of a list, the cells of a ruled line, the words of a line or of a string.
# A list may be stacked, with an item on each line.
LIST, RULED, SPACED, STRING = range(4)
_FIELDS = ("style", "cell", "count", "label", "tags", "words", "shouted", "odd", "taken", "stacked")
SERIES = np.dtype([(name, np.int32) for name in _FIELDS])
LABEL_ENDS = marks(":=]>")
_RULES, _IN_CODE, _JOINERS = marks("|&"), marks("([{=>"), marks("/|_")
_PREFIXES, _AFTER_PREFIX = marks("BI"), marks("-_")
_SYMBOL = 0xE2  # the first byte of arrows, boxes and the like


@leaf
def find_series(data: Bytes, atoms: Records, wanted: Flags, series: Records, cells: Integers) -> int:
    count = used = listed = resumed = stacked = 0
    for at in range(1, len(atoms) - 1):
        atom = atoms[at]
        if atom.kind == s.EDGE or not wanted[atom.region]:
            continue
        start = used
        if s.WORD <= atom.kind <= s.CAPS and (atom.words > 1 or _ideographs(data, atom) > 2):
            cells[used, 0] = cells[used, 1] = at
            count, used = _add(data, atoms, series, count, cells, used, used + 1, STRING)
        if atom.gap >= s.LINE and at >= stacked:
            start, stacked = used, at
            while atoms[stacked].kind == atom.kind and atoms[stacked].key == atom.key:
                item, end = _item(atoms, stacked)
                if not item:
                    break
                cells[used, 0], cells[used, 1], used, stacked = item, item, used + 1, end
            added, used = _add(data, atoms, series, count, cells, start, used, LIST)
            series[count].stacked, count = True, added
        if atom.gap >= s.LINE:
            end = at
            while end == at or atoms[end].gap < s.LINE:
                end += 1
            start, cell = used, at
            for edge in range(at, end + 1):
                is_rule = edge < end and _RULES[atoms[edge].kind]
                if edge == end or is_rule or atoms[edge].gap == s.TAB:
                    if edge > cell:
                        cells[used, 0], cells[used, 1], used = cell, edge - 1, used + 1
                    cell = edge + is_rule
            count, used = _add(data, atoms, series, count, cells, start, used, RULED)
        begins = atom.gap >= s.TAB or _RULES[atoms[at - 1].kind] or (atoms[at - 1].kind == c.QUOTE and not atom.gap)
        if begins or at == resumed:
            start, end, has_tag = used, at, False
            while end == at or not (atoms[end].gap >= s.TAB or _RULES[atoms[end].kind] or _is_quote(atoms, end)):
                if atoms[end].kind == s.TAG and not has_tag and used - start > 2 and _begins_tags(atoms, end):
                    resumed = end  # a sentence, and then its tags
                    break
                has_tag |= atoms[end].kind == s.TAG and atoms[end].role & s.ANCHOR != 0
                if end == at or atoms[end].gap:
                    opens = atoms[end].kind == c.OPEN_SQUARE and (end == at or atoms[end - 1].kind == c.COLON)
                    cells[used, 0], used = end + (opens and not atoms[end + 1].gap), used + 1
                cells[used - 1, 1], end = end, end + 1
            count, used = _add(data, atoms, series, count, cells, start, used, SPACED)
        if at >= listed and not OPENERS[atom.kind] and (atoms[at + 1].kind == c.COMMA or OPENERS[atoms[at - 1].kind]):
            start, end = used, at
            while True:
                cells[used, 0] = end
                while (
                    not atoms[end].flags & s.QUOTED and not atoms[end + 1].gap and not _ends_item(atoms[end + 1].kind)
                ):
                    end += 1
                cells[used, 1], used, end = end, used + 1, end + 2
                kind = atoms[end].kind
                if atoms[end - 1].kind != c.COMMA or kind == s.EDGE or OPENERS[kind] or CLOSERS[kind]:
                    break
                if atoms[end].gap >= s.LINE and not atoms[end].flags & s.QUOTED and not OPENERS[atoms[at - 1].kind]:
                    break
            listed = end - 1
            count, used = _add(data, atoms, series, count, cells, start, used, LIST)
    return count


@leaf
def _ideographs(data: Bytes, atom: s.Record) -> int:
    """Count the characters of East Asian text with no spaces, which is tagged one character at a time."""
    for at in range(atom.start, atom.end, 3):
        if not 0xE3 <= data[at] <= 0xEF:
            return 0
    return signed(atom.end - atom.start) // 3


@leaf
def _item(atoms: Records, at: int) -> tuple[int, int]:
    """Return the item of a line such as `- dog` or `tags[2] == "NN"`, or 0, and where the next line begins."""
    if atoms[at].kind == c.DASH:
        return (at + 1) * (atoms[at + 1].gap < s.LINE <= atoms[at + 2].gap), at + 2
    item, _, end = indexed_string(atoms, at)
    return item, end


@leaf
def _begins_tags(atoms: Records, at: int) -> bool:
    are_tags = atoms[at + 1].kind == atoms[at + 2].kind == s.TAG and atoms[at + 1].gap < s.TAB > atoms[at + 2].gap
    return bool(are_tags and c.COLON != atoms[at - 1].kind != s.TAG and not atoms[at].flags & s.QUOTED)


@leaf
def _ends_item(kind: int) -> bool:
    return bool(kind == c.COMMA or CLOSERS[kind] or OPENERS[kind])


@leaf
def _is_quote(atoms: Records, at: int) -> bool:
    """Say whether an atom is a quote that opens or closes a string of tags, and is no word of a sentence."""
    return bool(atoms[at].kind == c.QUOTE and not (atoms[at].gap and atoms[at + 1].gap))


@leaf
def _add(
    data: Bytes, atoms: Records, series: Records, count: int, cells: Integers, start: int, end: int, style: int
) -> tuple[int, int]:
    """Record a series if it could be one of tags or of words. Return how many series and cells there then are."""
    one = series[count]
    one.style, one.cell, one.count = style, start, end - start
    one.label = one.tags = one.words = one.shouted = one.odd = one.taken = one.stacked = 0
    if style == STRING:
        one.count = one.words = _ideographs(data, atoms[cells[start, 0]]) or atoms[cells[start, 0]].words
        if atoms[cells[start, 0]].kind == s.CAPS:
            one.words, one.shouted = 0, one.count
        return count + 1, end
    for cell in range(start, end):
        has_tag = has_word = is_code = False
        values = 0
        for at in range(cells[cell, 0], cells[cell, 1] + 1):
            has_tag |= atoms[at].kind == s.TAG and (at == cells[cell, 0] or not _JOINERS[atoms[at - 1].kind])
            has_word |= atoms[at].kind == s.WORD
            values += VALUES[atoms[at].kind]
            is_code |= atoms[at].kind == s.WORD and atoms[at].flags & s.CODE != 0
            is_code |= _IN_CODE[atoms[at].kind] and cells[cell, 0] < cells[cell, 1] and atoms[at + 1].kind != s.CAPS
        lead = atoms[cells[cell, 0]].start  # neither an arrow nor the tag of another span is a word
        has_word &= data[lead] != _SYMBOL and not (_PREFIXES[data[lead]] and _AFTER_PREFIX[data[lead + 1]])
        is_label = LABEL_ENDS[atoms[cells[cell, 1]].kind] and (has_word or one.words or cell == start)
        is_label |= cell == start and atoms[cells[cell, 0]].kind == c.BACKSLASH and has_word  # a LaTeX command
        one.tags += has_tag and not has_word and values == 1
        one.words += has_word
        one.shouted += atoms[cells[cell, 0]].kind == s.CAPS and not atoms[cells[cell, 0]].flags & s.CODE
        is_code |= style == RULED and values > 2  # a heading
        one.odd += is_code or (style == SPACED and has_tag and atoms[cells[cell, 1]].kind == c.COMMA)
        if style == SPACED and is_label and cell - start < 4 and cell + 1 < end and not (one.tags or one.label):
            one.label, one.words, one.odd = cell + 1 - start, 0, 0
    return (count + 1, end) if one.count > 1 and one.words + one.tags + one.shouted else (count, start)
