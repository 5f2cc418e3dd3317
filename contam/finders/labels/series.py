"""Find the lists, table rows and sentences that could be a series of tags, or the words for one."""

import numpy as np

from contam.finders.labels.arrays import Record, Records
from contam.finders.labels.atoms import (
    CAPS,
    CODE,
    EDGE,
    LETTERED,
    LINE_GAP,
    NO_ATOM,
    QUOTED,
    TAB_GAP,
    TAG,
    VALUES,
    WORD,
)
from contam.finders.labels.lines import indexed_string
from contam.finders.labels.roles import ANCHOR
from contam.finders.labels.signs import (
    BACKSLASH,
    CLOSERS,
    COLON,
    COMMA,
    DASH,
    OPEN_SQUARE,
    OPENERS,
    QUOTE,
    one_of,
    table_of,
)
from contam.text.arrays import Bytes, Flags
from contam.text.jit import inlined, kernel, leaf, signed

# The styles of series.
LIST = signed(0)  # items between commas or, if it is stacked, one on each line
RULED = signed(1)  # the cells of a line with tabs or bars
SPACED = signed(2)  # the words of a line
STRING = signed(3)  # the words of a quoted string, which is its one cell

CELL = np.dtype([("first", np.int64), ("last", np.int64)])
SERIES = np.dtype(
    [
        ("style", np.int32),
        ("first", np.int32),
        ("last", np.int32),
        ("first_cell", np.int32),
        ("length", np.int32),  # in cells, or in the words of a string
        ("heading", np.int32),  # cells at its start that only name it, as "Tags:" does
        ("tags", np.int32),  # cells that are a tag
        ("words", np.int32),  # cells with a word
        ("shouted", np.int32),  # cells in capitals
        ("odd", np.int32),  # cells that look like code
        ("is_stacked", np.bool_),
        ("is_taken", np.bool_),  # a series of tags has it for its words
    ],
    align=True,
)
ENDS_HEADING = one_of(":=]>")
CHARACTER_BYTES = 3  # of East Asian text

_SERIES_PER_ATOM = 4  # at most
_CELLS_PER_ATOM = 5
_LONGEST_HEADING = 4  # cells
_LEAST_WORDS = 3  # of a sentence that is followed by its tags, and characters of an East Asian one
_MOST_IN_CELL = 2  # values; more make a ruled line the head of a table
_TABLE_RULES = one_of("|&")
_IN_CODE = one_of("([{=>")
_GLUES_TAG = one_of("/|_")
_PREFIXES = one_of("BI")
_AFTER_PREFIX = one_of("-_")
_BRACKETS_OR_EDGE = OPENERS | CLOSERS | table_of(EDGE)
_ENDS_ITEM = OPENERS | CLOSERS | one_of(",")
_BEGINS_SYMBOL = 0xE2  # the first byte of arrows, boxes and the like
_BEGINS_IDEOGRAPH = table_of(*range(0xE3, 0xF0))


def find_series(data: Bytes, atoms: Records, wanted: Flags) -> tuple[Records, Records]:
    """Return the series of the regions that are `wanted`, in order, and their cells."""
    series = np.empty(_SERIES_PER_ATOM * len(atoms), SERIES)
    cells = np.empty(_CELLS_PER_ATOM * len(atoms), CELL)
    return series[: _find_series(data, atoms, wanted, series, cells)], cells


@kernel
def _find_series(data: Bytes, atoms: Records, wanted: Flags, series: Records, cells: Records) -> int:
    count = used = signed(0)  # series and cells
    after_list = after_stack = after_sentence = NO_ATOM
    for at in range(1, len(atoms) - 1):
        atom = atoms[at]
        if atom.kind == EDGE or not wanted[atom.region]:
            continue
        if _describe_string(data, atoms, at, series[count], used):
            used = _add_cell(cells, used, at, at)
            count += 1
        if atom.gap >= LINE_GAP:
            if at >= after_stack:
                end, after_stack = _read_stack(atoms, at, cells, used)
                stack = series[count]
                count, used = _add_series(data, atoms, series, count, cells, used, end, LIST)
                stack.is_stacked = True
            end = _read_ruled(atoms, at, cells, used)
            count, used = _add_series(data, atoms, series, count, cells, used, end, RULED)
        if _begins_spaced(atoms, at) or at == after_sentence:
            end, first_tag = _read_spaced(atoms, at, cells, used)
            after_sentence = first_tag or after_sentence
            count, used = _add_series(data, atoms, series, count, cells, used, end, SPACED)
        if at >= after_list and _begins_list(atoms, at):
            end, after_list = _read_list(atoms, at, cells, used)
            count, used = _add_series(data, atoms, series, count, cells, used, end, LIST)
    return count


# Each reader adds cells after those that are `used`, and returns how many there then are.


@leaf
def _add_cell(cells: Records, used: int, first: int, last: int) -> int:
    cells[used].first = first
    cells[used].last = last
    return used + 1


@leaf
def _read_stack(atoms: Records, first: int, cells: Records, used: int) -> tuple[int, int]:
    """Read lines that begin alike, such as `- dog` or `tags[2] == "NN"`. Also return the atom after them."""
    line = first
    while atoms[line].kind == atoms[first].kind and atoms[line].key == atoms[first].key:
        if atoms[line].kind == DASH:
            has_one_item = atoms[line + 1].gap < LINE_GAP and atoms[line + 2].gap >= LINE_GAP
            item = line + 1 if has_one_item else NO_ATOM
            next_line = line + 2
        else:
            item, _, next_line = indexed_string(atoms, line)
        if not item:
            break
        used = _add_cell(cells, used, item, item)
        line = next_line
    return used, line


@leaf
def _read_ruled(atoms: Records, first: int, cells: Records, used: int) -> int:
    cell = at = first
    while at == first or atoms[at].gap < LINE_GAP:
        is_rule = _TABLE_RULES[atoms[at].kind]
        if is_rule or atoms[at].gap == TAB_GAP:
            if at > cell:
                used = _add_cell(cells, used, cell, at - 1)
            cell = at + 1 if is_rule else at
        at += 1
    return _add_cell(cells, used, cell, at - 1) if at > cell else used


@leaf
def _begins_spaced(atoms: Records, at: int) -> bool:
    before = atoms[at - 1].kind
    return bool(atoms[at].gap >= TAB_GAP or _TABLE_RULES[before] or (before == QUOTE and not atoms[at].gap))


@leaf
def _read_spaced(atoms: Records, first: int, cells: Records, used: int) -> tuple[int, int]:
    """Read words between spaces. If they are a sentence and its tags come next, also return the first tag."""
    end = used
    has_anchor = False
    at = first
    while at == first or not _ends_spaced(atoms, at):
        atom = atoms[at]
        if atom.kind == TAG:
            if not has_anchor and end - used >= _LEAST_WORDS and _begins_tags(atoms, at):
                return end, at
            has_anchor |= atom.role & ANCHOR != 0
        if at == first or atom.gap:
            opens_list = atom.kind == OPEN_SQUARE and (at == first or atoms[at - 1].kind == COLON)
            cells[end].first = at + 1 if opens_list and not atoms[at + 1].gap else at
            end += 1
        cells[end - 1].last = at
        at += 1
    return end, NO_ATOM


@leaf
def _ends_spaced(atoms: Records, at: int) -> bool:
    atom = atoms[at]
    closes_string = atom.kind == QUOTE and not (atom.gap and atoms[at + 1].gap)  # between spaces it is a word
    return bool(atom.gap >= TAB_GAP or _TABLE_RULES[atom.kind] or closes_string)


@leaf
def _begins_tags(atoms: Records, tag: int) -> bool:
    before, second, third = atoms[tag - 1], atoms[tag + 1], atoms[tag + 2]
    if before.kind == COLON or before.kind == TAG or atoms[tag].flags & QUOTED:
        return False
    return bool(second.kind == TAG and third.kind == TAG and second.gap < TAB_GAP and third.gap < TAB_GAP)


@leaf
def _begins_list(atoms: Records, at: int) -> bool:
    return bool(not OPENERS[atoms[at].kind] and (atoms[at + 1].kind == COMMA or OPENERS[atoms[at - 1].kind]))


@leaf
def _read_list(atoms: Records, first: int, cells: Records, used: int) -> tuple[int, int]:
    """Read items between commas. Also return the atom after them."""
    is_bracketed = OPENERS[atoms[first - 1].kind]
    item = first
    while True:
        last = item
        while not atoms[last].flags & QUOTED and not atoms[last + 1].gap and not _ENDS_ITEM[atoms[last + 1].kind]:
            last += 1
        used = _add_cell(cells, used, item, last)
        item = last + 2
        if atoms[last + 1].kind != COMMA or _BRACKETS_OR_EDGE[atoms[item].kind]:
            break
        if atoms[item].gap >= LINE_GAP and not atoms[item].flags & QUOTED and not is_bracketed:
            break
    return used, last + 1


# What the cells of a series hold.


@leaf
def _start_series(series: Record, style: int, first_cell: int, length: int) -> None:
    series.style = style
    series.first_cell = first_cell
    series.length = length
    series.heading = series.tags = series.words = series.shouted = series.odd = 0
    series.is_stacked = series.is_taken = False


@inlined
def _describe_string(data: Bytes, atoms: Records, at: int, series: Record, cell: int) -> bool:
    """Fill in `series` if an atom is a string of several words, or of East Asian characters."""
    atom = atoms[at]
    if not LETTERED[atom.kind]:
        return False
    characters = _count_ideographs(data, atom)
    if atom.words <= 1 and characters < _LEAST_WORDS:
        return False
    _start_series(series, STRING, cell, characters or signed(atom.words))
    series.first = series.last = at
    if atom.kind == CAPS:
        series.shouted = series.length
    else:
        series.words = series.length
    return True


@leaf
def _count_ideographs(data: Bytes, atom: Record) -> int:
    """Count the characters of East Asian text with no spaces, which is tagged one character at a time."""
    for at in range(atom.start, atom.end, CHARACTER_BYTES):
        if not _BEGINS_IDEOGRAPH[data[at]]:
            return 0
    return signed(atom.end - atom.start) // CHARACTER_BYTES


@leaf
def _add_series(
    data: Bytes, atoms: Records, series: Records, count: int, cells: Records, start: int, end: int, style: int
) -> tuple[int, int]:
    """Keep some cells as a series if they could be tags or words. Return how many series and cells there then are."""
    if end - start < 2:
        return count, start
    new = series[count]
    _start_series(new, style, start, end - start)
    new.first = cells[start].first
    new.last = cells[end - 1].last
    for place in range(end - start):
        cell = cells[start + place]
        holds_word = _count_cell(data, atoms, cell, new)
        if style == SPACED and _ends_heading(atoms, cell, place, holds_word, new):
            new.heading = place + 1
            new.words = new.odd = 0
    if new.words or new.tags or new.shouted:
        return count + 1, end
    return count, start


@inlined
def _count_cell(data: Bytes, atoms: Records, cell: Record, series: Record) -> bool:
    """Add a cell to the counts of its series, and say whether it has a word."""
    holds_tag, holds_word, is_code, values = _cell_contents(atoms, cell)
    first = atoms[cell.first]
    is_other_tag = _PREFIXES[data[first.start]] and _AFTER_PREFIX[data[first.start + 1]]
    if is_other_tag or data[first.start] == _BEGINS_SYMBOL:
        holds_word = False
    is_table_head = series.style == RULED and values > _MOST_IN_CELL
    is_enumerated = series.style == SPACED and holds_tag and atoms[cell.last].kind == COMMA
    series.tags += holds_tag and not holds_word and values == 1
    series.words += holds_word
    series.shouted += first.kind == CAPS and not first.flags & CODE
    series.odd += is_code or is_table_head or is_enumerated
    return holds_word


@inlined
def _cell_contents(atoms: Records, cell: Record) -> tuple[bool, bool, bool, int]:
    """Return whether a cell has a tag that is not glued on, a word, and code; and how many values it has."""
    holds_tag = holds_word = is_code = False
    values = 0
    for at in range(cell.first, cell.last + 1):
        atom = atoms[at]
        values += VALUES[atom.kind]
        if atom.kind == TAG:
            holds_tag |= at == cell.first or not _GLUES_TAG[atoms[at - 1].kind]
        elif atom.kind == WORD:
            holds_word = True
            is_code |= atom.flags & CODE != 0
        elif _IN_CODE[atom.kind]:
            is_code |= cell.first < cell.last and atoms[at + 1].kind != CAPS  # unlike [CLS]
    return holds_tag, holds_word, is_code, values


@inlined
def _ends_heading(atoms: Records, cell: Record, place: int, holds_word: bool, series: Record) -> bool:
    if series.tags or series.heading or place >= _LONGEST_HEADING or place + 1 == series.length:
        return False
    if ENDS_HEADING[atoms[cell.last].kind]:
        return bool(series.words or place == 0)
    return bool(place == 0 and atoms[cell.first].kind == BACKSLASH and holds_word)  # a LaTeX command
