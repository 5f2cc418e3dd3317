"""Pair the tags that are cells of a row, whatever separates the cells, and those that alternate with words."""

from contam.finders.labels import shapes as s
from contam.finders.labels import signs as c
from contam.finders.labels.shapes import VALUES, Records, marks, tie
from contam.text.arrays import Integers
from contam.text.jit import kernel, leaf

_RULES, _LINKS, _BULLETS = marks("|&,;"), marks(":=>-<"), marks("|-*#>+.)")
_ENDS_CELL = marks('|&,;"[')
LONGEST_LINE = 24  # atoms in a line of a program
_ROW = 64  # atoms to either side of a tag
_SPACED_CELLS = 9  # before a tag; more make a line of prose


@kernel
def pair_rows(atoms: Records, tags: Integers, unit: int) -> None:
    index = region = -1  # of the last numbered row
    for i in tags:
        if atoms[i].form != s.UNPAIRED:
            continue
        first = last = i
        while atoms[first].gap < s.LINE and i - first < _ROW and not _opens_string(atoms, first - 1):
            first -= 1
        while atoms[last + 1].gap < s.LINE and last - i < _ROW:
            last += 1
        if atoms[i].role & s.NAMES and _after_offsets(atoms, i, first):
            continue
        if _heads_item(atoms, i, first, last, unit) or _same_index(atoms, i, first):
            continue
        if _said(atoms, i, first) or _beside_string(atoms, i, first, last):
            continue
        if _alternates(atoms, i, first, last) or i - first == _ROW:
            _running(atoms, i, first)
            continue
        start = first
        if first + 3 < i and atoms[first].kind == atoms[first + 2].kind == c.DOT and atoms[first + 3].gap:
            first += 3  # the prompt of a doctest
        while first < i and _BULLETS[atoms[first].kind] and (atoms[first].kind == c.BAR or _is_bullet(atoms, first, i)):
            first += 1
        index, region = _row(atoms, i, first, last, unit, index if atoms[i].region == region else -1), atoms[i].region
        if atoms[i].form > s.UNTIED:
            atoms[i].first = min(atoms[i].first, start)


@leaf
def _after_offsets(atoms: Records, i: int, first: int) -> bool:
    """Pair a tag with the two offsets before it, in a row that has no word."""
    high = i - 1 - (not VALUES[atoms[i - 1].kind])
    low = high - 1 - (not VALUES[atoms[high - 1].kind])
    if low < first or not atoms[low].kind == atoms[high].kind == s.NUMBER or not 0 <= atoms[low].key < atoms[high].key:
        return False
    for at in range(first, low):
        if s.WORD <= atoms[at].kind <= s.CAPS and not atoms[at].flags & s.CODE:
            return False
    tie(atoms, i, s.OFFSETS, 0, 0, low, i)
    atoms[i].offset_start, atoms[i].offset_end = atoms[low].key, atoms[high].key
    return True


@leaf
def _said(atoms: Records, i: int, first: int) -> bool:
    """Pair a tag with the quoted word or name that prose gives it to, as in: "Oslo" is tagged as LOC."""
    word = i - 1
    while word > first and i - word < 5 and atoms[word].flags & s.LINK and atoms[word + 1].gap == s.SPACE:
        word -= 1
    is_plain = atoms[i].role & s.PREFIXED or (atoms[i].role & s.NAMES and i - word > 3)
    is_named = atoms[word].flags & (s.QUOTED | (s.CAPITAL if is_plain else 0))
    return bool(
        word < i - 1 and atoms[word].kind == s.WORD and is_named and tie(atoms, i, s.MAPPED, word, word, word, i)
    )


@leaf
def _heads_item(atoms: Records, i: int, first: int, last: int, unit: int) -> bool:
    """Pair a span's tag with the words after its colon, where a line has several: PER: Marta Lind, LOC: Oslo."""
    if unit != s.SPAN or atoms[i + 1].kind != c.COLON or atoms[i + 1].gap or atoms[i + 2].gap > s.SPACE:
        return False
    end = i + 1
    while end < last and VALUES[atoms[end + 1].kind] and atoms[end + 1].kind != s.TAG:
        end += 1
    leads = i > first and _RULES[atoms[i - 1].kind] and atoms[i - 2].kind > s.TAG
    leads |= end + 2 < last and _RULES[atoms[end + 1].kind] and atoms[end + 3].kind == c.COLON
    return bool(leads and end > i + 1 and tie(atoms, i, s.LEADING, i + 2, end, i, end))


@leaf
def indexed_string(atoms: Records, first: int) -> tuple[int, int, int]:
    """For a line such as `tags[2] == "NN"` return its one string, its index and the next line; for others, zeros."""
    string, strings, index = 0, 0, -1
    for at in range(first + 1, first + LONGEST_LINE):
        if atoms[at].gap >= s.LINE:
            return (string, index, at) if strings == 1 and index >= 0 else (0, 0, 0)
        is_enclosed = s.OPENERS[atoms[at - 1].kind] and s.CLOSERS[atoms[at + 1].kind]
        if atoms[at].flags & s.QUOTED and not (is_enclosed and atoms[at - 1].kind == c.OPEN_SQUARE):
            string, strings = at, strings + 1
        elif atoms[at].kind == s.NUMBER and is_enclosed:
            index = atoms[at].key
    return 0, 0, 0


@leaf
def _same_index(atoms: Records, i: int, first: int) -> bool:
    """Pair the tag of a test's line with the word that the line above or below gives for the same index."""
    if not atoms[i].flags & s.QUOTED:
        return False
    above = first - 1
    while atoms[above].gap < s.LINE and first - above < LONGEST_LINE:
        above -= 1
    tag, index, end = indexed_string(atoms, first)
    for line in (above, end):
        word, word_index, past = indexed_string(atoms, line)
        if tag == i and atoms[word].kind > s.TAG and index == word_index:
            return tie(atoms, i, s.RECORD, word, word, min(first, line), max(end, past) - 1)
    return False


@leaf
def _beside_string(atoms: Records, i: int, first: int, last: int) -> bool:
    """Pair a bare tag with the one quoted word of its line, as programs print their results."""
    word = 0
    for at in range(first, last + 1 if last - first < LONGEST_LINE else first):
        if atoms[at].gap == s.TAB or (atoms[at].flags & s.QUOTED and (word or atoms[at].kind == s.TAG)):
            return False
        word = at if atoms[at].flags & s.QUOTED else word
    is_printed = word > first and (word < i or not atoms[i + 1].gap) and not _RULES[atoms[word - 1].kind]
    is_printed |= word == first == i - 2 and _LINKS[atoms[i - 1].kind]
    return bool(is_printed and not _RULES[atoms[word + 1].kind] and tie(atoms, i, s.MAPPED, word, word, first, last))


@leaf
def _opens_string(atoms: Records, at: int) -> bool:
    """Say whether an atom is the quote that opens a string of rows, as in JSON."""
    is_quote = atoms[at].kind == c.QUOTE and not atoms[at + 1].gap and VALUES[atoms[at + 1].kind]
    return bool(is_quote and atoms[at].gap != s.TAB and (atoms[at].gap or not VALUES[atoms[at - 1].kind]))


@leaf
def _is_bullet(atoms: Records, at: int, i: int) -> bool:
    begins_row = atoms[at + 1].kind == s.WORD or (atoms[at + 1].kind == s.NUMBER and atoms[at + 2].kind == s.WORD)
    return bool(atoms[at + 1].gap == s.SPACE and (begins_row or atoms[i + 1].kind == c.COLON))


@leaf
def _alternates(atoms: Records, i: int, first: int, last: int) -> bool:
    """Say whether a tag's line has a word before it, and elsewhere another word with a tag after it."""
    if atoms[i].gap != s.SPACE or i == first:
        return False
    for at in range(max(first + 1, i - 24), min(last, i + 24) + 1):
        other = atoms[at]
        if other.kind == s.TAG and abs(at - i) > 1 and other.gap == s.SPACE and not _RULES[atoms[at - 1].kind]:
            for between in range(min(at, i) + 1, max(at, i)):
                if atoms[between].kind == s.WORD:
                    return not _RULES[atoms[i - 1].kind] and (at > i or other.form == s.RUNNING)
    return False


@leaf
def _running(atoms: Records, i: int, floor: int) -> bool:
    word = i - 1 - (atoms[i - 1].kind == c.SLASH and i - 1 > floor and atoms[i - 2].kind != s.TAG)
    while word > floor and i - word < 4 and atoms[word].kind == s.CAPS and atoms[word - 1].kind != s.TAG:
        word -= 1  # tags of other sets
    first, start, last = word, word, word
    while not atoms[start].gap and start > floor:
        first = start = start - 1
    while atoms[i].role & s.NAMES and start > floor and atoms[start - 1].kind == s.WORD and i - start < 5:
        if not atoms[start - 1].flags & s.CAPITAL:
            break
        first = start = start - 1
    is_numbered = atoms[start - 2].kind == s.NUMBER and s.WORD <= atoms[start - 1].kind <= s.CAPS
    if is_numbered and not atoms[i].role & s.NAMES:  # index, word and lemma
        start = last = start - 1
        first = max(floor, first - 24)
    return word >= floor and tie(atoms, i, s.RUNNING, start, last, first, i)


@leaf
def _row(atoms: Records, i: int, first: int, last: int, unit: int, index: int) -> int:
    """Pair a tag with the cell of its row that has the word. Return the row's number, if it has one."""
    by_word = unit == s.TOKEN or atoms[i].role & (s.PREFIXED | s.OUTSIDE) != 0
    rule, least_gap, end = 0, max(s.SPACE, min(atoms[i].gap, s.TAB)), i
    if atoms[i].gap == s.TAB or (i == first and atoms[i + 1].gap == s.TAB):
        least_gap = s.TAB
    elif i > first and _RULES[atoms[i - 1].kind] and not _is_punctuation_row(atoms, i, first):
        rule, least_gap = atoms[i - 1].kind, s.LINE
    elif atoms[first].kind == s.NUMBER or by_word:
        least_gap = s.SPACE
    while end > first and _LINKS[atoms[end - 1].kind] and _has_word(atoms, first, end - 1) and least_gap != s.TAB:
        end -= 1
    has_suffix = atoms[i + 1].kind == c.DASH and atoms[i + 2].end - atoms[i].end == 2  # as in PER-B
    after = atoms[i + 3 if has_suffix else i + 1]
    ends_cell = after.gap or _ENDS_CELL[after.kind] or (i == first and _LINKS[after.kind])
    if not ends_cell or not (atoms[i].gap or rule or end < i or i == first):
        return index
    for at in range(first, i if atoms[i].gap == least_gap == s.SPACE and i < last else first):
        if atoms[at].gap == s.TAB:
            return index  # it is a word inside a cell
    is_index = atoms[first].kind == s.NUMBER and _counts_on(index, atoms[first].key, atoms[i - 1], atoms[last + 1])
    index = atoms[first].key if is_index else index
    word, word_last, cells = _word_cell(atoms, first, end, least_gap, rule, is_index, atoms[i].role & s.NAMES != 0)
    if least_gap == s.SPACE and (cells > _SPACED_CELLS or (end < i and cells > 4)):
        return index
    if not word or (cells == 1 and atoms[word].kind != s.WORD and _offsets_at(atoms, i + 1)):
        _leading(atoms, i, first, last, unit)
        return index
    if atoms[word].kind == s.TAG and word == word_last:
        atoms[word].form = s.UNTIED
        if atoms[word].tag == atoms[i].tag and atoms[i + 1].kind == s.TAG and i < last:
            return index  # this is that word's lemma
    form = s.MAPPED if end < i else s.CELL if rule == c.BAR or rule == c.AMPERSAND else s.COLUMN
    tie(atoms, i, form, word, word_last, first, last)
    atoms[i].shape = cells if by_word else 0  # a span may have any number of words
    return index


@leaf
def _word_cell(
    atoms: Records, at: int, end: int, least_gap: int, rule: int, is_index: bool, is_name: bool
) -> tuple[int, int, int]:
    """Return the first and last atom of the word, which comes after a row's numbers, and how many cells there are."""
    word = word_last = cells = numbers = 0
    while at < end:
        cell, at, cells = at, at + 1, cells + 1
        while at < end and atoms[at].gap < least_gap and atoms[at].kind != rule:
            at += 1
        is_number = atoms[at - 1].kind == s.NUMBER and (at == cell + 1 or atoms[at - 2].kind == c.COLON)
        is_word = _has_word(atoms, cell, at)
        if not word or (is_index and cells == 2) or (is_word and numbers >= min(2, cells - 1)):
            word, word_last, numbers = cell, at - 1, 0
        elif not numbers and least_gap == s.SPACE and is_name and is_word:
            word_last = at - 1
        numbers = numbers + 1 if is_number else 0 if VALUES[atoms[cell].kind] else numbers
        at += at < end and atoms[at].kind == rule
    return word, word_last, cells


@leaf
def _counts_on(index: int, number: int, before_tag: s.Record, next_row: s.Record) -> bool:
    """Say whether the number that begins a row is its index. Punctuation may have no tag, and a range has none."""
    goes_on = next_row.kind == s.NUMBER and number >= 0 and (next_row.key == number + 1 or next_row.key == -1)
    return bool(goes_on or 0 <= index < number <= index + 4 or (number == index and before_tag.kind == s.TAG))


@leaf
def _is_punctuation_row(atoms: Records, i: int, first: int) -> bool:
    """Say whether what looks like a rule before a tag is the row's word."""
    is_numbered = atoms[first].kind == s.NUMBER and atoms[i - 1].gap and atoms[i - 1].kind != c.BAR
    is_numbered &= (
        not VALUES[atoms[first + 1].kind] and not _RULES[atoms[i + 1].kind] and atoms[i + 1].kind != c.BACKSLASH
    )
    return bool(atoms[i].gap and (is_numbered or not VALUES[atoms[first].kind]) and not _has_word(atoms, first, i))


@leaf
def _has_word(atoms: Records, first: int, end: int) -> bool:
    for at in range(first, end):  # noqa: SIM110
        if atoms[at].kind == s.WORD:
            return True
    return False


@leaf
def _offsets_at(atoms: Records, at: int) -> int:
    """Return the atom after two offsets that begin at an atom or just after, or 0."""
    low = at + (not VALUES[atoms[at].kind])
    high = low + 1 + (not VALUES[atoms[low + 1].kind])
    if atoms[low].kind == atoms[high].kind == s.NUMBER and 0 <= atoms[low].key < atoms[high].key:
        return (high + 1) * (atoms[low].gap < s.LINE > atoms[high].gap)  # type: ignore[no-any-return]
    return 0


@leaf
def _leading(atoms: Records, i: int, first: int, last: int, unit: int) -> bool:
    """Pair a tag that begins its line with the words after it or, if it is alone, on the line before."""
    past = _offsets_at(atoms, i + 1)
    word = past or i + 1
    while word < last and not VALUES[atoms[word].kind]:
        word += 1
    if word > last:
        start = i - 1
        while atoms[i].role & s.NAMES and atoms[start].gap < s.LINE and i - start < 6:
            start -= 1
        is_alone = i == last and atoms[start].gap >= s.LINE and atoms[i - 1].kind > s.TAG
        return bool(is_alone and tie(atoms, i, s.RUNNING, start, i - 1, start, i))
    end = word
    while end < last and atoms[end + 1].gap <= s.SPACE and not _RULES[atoms[end + 1].kind]:
        end += 1
        if unit == s.TOKEN and atoms[end].gap:
            return False
    tie(atoms, i, s.OFFSETS if past else s.LEADING, word, end, first, last)
    if past:
        low = past - 2 - (atoms[past - 2].kind != s.NUMBER)
        atoms[i].offset_start, atoms[i].offset_end = atoms[low].key, atoms[past - 1].key
    return True
