"""A tag that is a cell of a row, with its word in an earlier cell: CoNLL, CSV, and tables of Markdown, HTML or LaTeX.

Cells are separated by a delimiter, or by gaps of some least width. An arrow before the tag makes it `word: TAG`.
"""

from contam.finders.labels import forms
from contam.finders.labels.arrays import Records
from contam.finders.labels.atoms import EDGE, LINE_GAP, NO_ATOM, NUMBER, SPACE_GAP, TAB_GAP, TAG, VALUES, WORD, has_word
from contam.finders.labels.forms import tie
from contam.finders.labels.judge import Needs, Notation
from contam.finders.labels.lines import ARROWS, DELIMITERS
from contam.finders.labels.passages import Passage
from contam.finders.labels.roles import IN_SCHEME, PROPER, TOKEN
from contam.finders.labels.signs import BACKSLASH, BAR, COLON, DASH, DOT, one_of
from contam.finders.labels.standoff import offsets_after
from contam.text.jit import inlined, leaf, signed

NO_NUMBER = signed(-1)
_NO_DELIMITER = signed(EDGE)  # no row has an edge inside it
_MOST_SPACED_CELLS = 9  # before a tag; more make a line of prose
_MOST_SPACED_CELLS_TO_ARROW = 4
_LONGEST_STEP = 4  # from one row's number to the next, since punctuation may have no tag
_BULLETS = one_of("-*#>+.)")
_ENDS_CELL = one_of('|&,;"[')
_TABLE_RULES = one_of("|&")


def _needs(passage: Passage) -> Needs:
    return Needs(varied=2, different=2, streak=2 if passage.is_bare else 3)


COLUMN_NOTATION = Notation(forms.COLUMN, "columns", _needs, in_rows=True)
TABLE_NOTATION = Notation(forms.TABLE, "table", _needs, in_rows=True)


@leaf
def pair_row(atoms: Records, tag: int, line_first: int, last: int, unit: int, row_number: int) -> tuple[int, bool]:
    """Pair a tag with the cell of its row that has the word.

    Return the number of the last numbered row, and whether the tag is a cell with no word before it.
    """
    atom = atoms[tag]
    first = _first_cell(atoms, tag, line_first)
    by_word = unit == TOKEN or atom.role & IN_SCHEME != 0
    delimiter, least_gap = _separator(atoms, tag, first, by_word)
    end = tag if least_gap == TAB_GAP else _before_arrow(atoms, tag, first)
    has_arrow = end < tag
    if not _is_whole_cell(atoms, tag, first, last, least_gap, has_arrow or delimiter != _NO_DELIMITER):
        return row_number, False

    is_numbered = _is_numbered(atoms, tag, first, last, row_number)
    if is_numbered:
        row_number = atoms[first].key
    word, word_last, cells = _word_cell(atoms, first, end, least_gap, delimiter, is_numbered, atom.role & PROPER != 0)
    if least_gap == SPACE_GAP and cells > (_MOST_SPACED_CELLS_TO_ARROW if has_arrow else _MOST_SPACED_CELLS):
        return row_number, False
    if _has_no_word(atoms, tag, word, cells):
        return row_number, True
    if _claim_word(atoms, tag, word, word_last, last):
        tie(atom, _form(delimiter, has_arrow), words=(word, word_last), markup=(line_first, last))
        atom.column = cells if by_word else 0  # a span may have any number of words
    return row_number, False


@leaf
def _first_cell(atoms: Records, tag: int, first: int) -> int:
    """Pass the prompt of a doctest, bullets and a table's border."""
    if first + 3 < tag and atoms[first].kind == DOT and atoms[first + 2].kind == DOT and atoms[first + 3].gap:
        first += 3
    while first < tag:
        after = atoms[first + 1]
        begins_row = after.kind == WORD or (after.kind == NUMBER and atoms[first + 2].kind == WORD)
        could_be_item = after.gap == SPACE_GAP and (begins_row or atoms[tag + 1].kind == COLON)
        if not (atoms[first].kind == BAR or (_BULLETS[atoms[first].kind] and could_be_item)):
            break
        first += 1
    return first


@leaf
def _separator(atoms: Records, tag: int, first: int, by_word: bool) -> tuple[int, int]:
    """Return the delimiter of a row's cells, and the least gap that separates two."""
    gap = signed(atoms[tag].gap)
    if gap == TAB_GAP or (tag == first and atoms[tag + 1].gap == TAB_GAP):
        return _NO_DELIMITER, TAB_GAP
    if tag > first and DELIMITERS[atoms[tag - 1].kind] and not _is_punctuation_row(atoms, tag, first):
        return signed(atoms[tag - 1].kind), LINE_GAP
    if atoms[first].kind == NUMBER or by_word:
        return _NO_DELIMITER, SPACE_GAP
    return _NO_DELIMITER, max(SPACE_GAP, min(gap, TAB_GAP))


@leaf
def _is_punctuation_row(atoms: Records, tag: int, first: int) -> bool:
    """Say whether what looks like a delimiter before a tag is the row's word."""
    if not atoms[tag].gap or has_word(atoms, first, tag):
        return False
    if not VALUES[atoms[first].kind]:
        return True
    mark, after = atoms[tag - 1], atoms[tag + 1]
    follows_number = atoms[first].kind == NUMBER and not VALUES[atoms[first + 1].kind]
    is_in_table = mark.kind == BAR or DELIMITERS[after.kind] or after.kind == BACKSLASH
    return bool(follows_number and mark.gap and not is_in_table)


@leaf
def _before_arrow(atoms: Records, tag: int, first: int) -> int:
    """Return where the arrow or colon between a word and its tag begins, or else the tag."""
    end = tag
    while end > first and ARROWS[atoms[end - 1].kind] and has_word(atoms, first, end - 1):
        end -= 1
    return end


@leaf
def _is_whole_cell(atoms: Records, tag: int, first: int, last: int, least_gap: int, follows_mark: bool) -> bool:
    atom = atoms[tag]
    has_suffix = atoms[tag + 1].kind == DASH and atoms[tag + 2].end - atom.end == len("-B")  # as in PER-B
    after = atoms[tag + 3 if has_suffix else tag + 1]
    begins_cell = atom.gap or follows_mark or tag == first
    ends_cell = after.gap or _ENDS_CELL[after.kind] or (tag == first and ARROWS[after.kind])
    if not (begins_cell and ends_cell):
        return False
    if atom.gap == SPACE_GAP and least_gap == SPACE_GAP and tag < last:
        for at in range(first, tag):
            if atoms[at].gap == TAB_GAP:
                return False  # it is a word inside a cell
    return True


@leaf
def _is_numbered(atoms: Records, tag: int, first: int, last: int, previous: int) -> bool:
    """Say whether a row begins with its number, going by the previous number and the next row's."""
    if atoms[first].kind != NUMBER:
        return False
    number, next_row = atoms[first].key, atoms[last + 1]
    next_is_range = next_row.key == -1  # such as 3-4, which has no value
    if next_row.kind == NUMBER and number >= 0 and (next_row.key == number + 1 or next_is_range):
        return True
    if number == previous:
        return bool(atoms[tag - 1].kind == TAG)  # another tag of the same row
    return bool(previous >= 0 and 0 < number - previous <= _LONGEST_STEP)


@leaf
def _word_cell(
    atoms: Records, at: int, end: int, least_gap: int, delimiter: int, is_numbered: bool, is_proper: bool
) -> tuple[int, int, int]:
    """Return the first and last atom of the word, which comes after a row's numbers, and how many cells there are."""
    word = word_last = NO_ATOM
    cells = 0
    numbers = 0  # cells in a row that are numbers
    may_span_cells = is_proper and least_gap == SPACE_GAP
    while at < end:
        first = at
        last, is_word, is_number = _read_cell(atoms, first, end, least_gap, delimiter)
        cells += 1
        follows_numbers = (is_numbered and cells == 2) or (is_word and numbers >= min(2, cells - 1))
        if not word or follows_numbers:
            word, word_last = first, last
            numbers = 0
        elif may_span_cells and is_word and numbers == 0:
            word_last = last
        if is_number:
            numbers += 1
        elif VALUES[atoms[first].kind]:
            numbers = 0
        at = last + 2 if atoms[last + 1].kind == delimiter else last + 1
    return word, word_last, cells


@inlined
def _read_cell(atoms: Records, first: int, end: int, least_gap: int, delimiter: int) -> tuple[int, bool, bool]:
    """Return a cell's last atom, whether it has a word, and whether it is a number."""
    last = first
    while last + 1 < end and atoms[last + 1].gap < least_gap and atoms[last + 1].kind != delimiter:
        last += 1
    is_number = atoms[last].kind == NUMBER and (last == first or atoms[last - 1].kind == COLON)
    return last, has_word(atoms, first, last + 1), is_number


@leaf
def _has_no_word(atoms: Records, tag: int, word: int, cells: int) -> bool:
    """Say whether nothing comes before a tag, or only an identifier, as in brat's `T1  LOC 21 25  Oslo`."""
    if not word:
        return True
    return cells == 1 and atoms[word].kind != WORD and offsets_after(atoms, tag)[0] != NO_ATOM


@leaf
def _claim_word(atoms: Records, tag: int, word: int, word_last: int, last: int) -> bool:
    """Mark a word that is spelt like a tag as no tag. Return false if the tag is only that word's lemma."""
    if atoms[word].kind != TAG or word != word_last:
        return True
    atoms[word].form = forms.UNTIED
    is_lemma = atoms[word].tag_id == atoms[tag].tag_id and atoms[tag + 1].kind == TAG and tag < last
    return not is_lemma


@leaf
def _form(delimiter: int, has_arrow: bool) -> int:
    if has_arrow:
        return forms.MAPPED
    return forms.TABLE if _TABLE_RULES[delimiter] else forms.COLUMN
