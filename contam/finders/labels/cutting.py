"""Cut regions into atoms: tags, words, quoted strings and punctuation, each with the space before it.

Escapes read as what they stand for, and HTML layout as space, so that the notations need know nothing of them.
"""

import numpy as np

from contam.finders.labels.arrays import ATOM, Record, Records
from contam.finders.labels.atoms import (
    BLANK_GAP,
    CAPITAL,
    CAPS,
    CLOSED,
    CODE,
    EDGE,
    EDGES,
    GLOSS,
    LINE_GAP,
    MARK,
    MEANINGS,
    NO_ATOM,
    NO_GAP,
    NUMBER,
    OPENED,
    QUOTED,
    SPACE_GAP,
    TAB_GAP,
    TAG,
    WIDE_GAP,
    WORD,
    WORD_KEY,
)
from contam.finders.labels.escapes import LETTER, OTHER_QUOTE, read_character
from contam.finders.labels.roles import ANCHOR, OUTSIDE, TEXT, TOKEN, Roles
from contam.finders.labels.signs import (
    ALPHANUMERIC,
    APOSTROPHE,
    BACKSLASH,
    BACKTICK,
    CLOSE_CURLY,
    COLON,
    GREATER,
    LAST_ASCII,
    LESS,
    LOWER_CASE,
    NEWLINE,
    NINE,
    OPEN_CURLY,
    OPEN_ROUND,
    OPENERS,
    QUOTE,
    SLASH,
    SPACE,
    STAR,
    TAB,
    UNDERSCORE,
    UPPER_A,
    UPPER_Z,
    ZERO,
    one_of,
    table_of,
)
from contam.finders.labels.vocabulary import MAKES_CELL, MAKES_ROW, SETS_APART, STYLES, extend_key, flags_of
from contam.text.arrays import Bytes, Integers
from contam.text.jit import inlined, kernel, leaf, signed

_LONGEST_STRING = 2000  # bytes
_LONGEST_ELEMENT = 600
_LONGEST_COMMAND = 16
_MOST_WORDS = 9999  # that are counted in a string
_LARGEST_NUMBER = 10**8  # that may take one more digit

_IN_WORDS = ALPHANUMERIC | table_of(LETTER)
_JOINS_WORDS = one_of(".-'@")  # before a letter or digit
_AFTER_UNDERSCORE = LOWER_CASE | table_of(LETTER)  # in one word; capitals there could be a tag
_QUOTES = one_of("\"'`") | table_of(OTHER_QUOTE)
_STRING_PREFIXES = one_of("bfru")
_BEFORE_STRING = one_of("([{,:=")
_BEFORE_WORD = one_of(" _\"'`")
_TEXTUAL = table_of(TAG, WORD, CAPS, NUMBER)
_BREAKS_STRING = one_of("\t\n")
_BREAKS_ELEMENT = one_of("<\n")
_DRAWS_LINES = one_of("-=")

# What the bytes of a word can be, as bits.
_LOWER, _UPPER, _DIGIT, _VOWEL, _SYMBOL = 1, 2, 4, 8, 16
_BEYOND_ASCII = table_of(*range(LAST_ASCII + 1, 256))
_TRAITS = np.zeros(256, np.uint8)
_TRAITS[LOWER_CASE | _BEYOND_ASCII] |= _LOWER
_TRAITS[UPPER_A : UPPER_Z + 1] |= _UPPER
_TRAITS[ZERO : NINE + 1] |= _DIGIT
_TRAITS[one_of("aeiouyAEIOUY'") | _BEYOND_ASCII] |= _VOWEL
_TRAITS[one_of("*$^\\[]{}=_+|<>")] |= _SYMBOL

# How far a region has been cut.
_CURSOR = np.dtype(
    [
        ("at", np.int64),
        ("end", np.int64),
        ("hit", np.int64),  # the next one
        ("firm_hit", np.int64),  # the next that cannot be a mere word of a quoted sentence
        ("end_hit", np.int64),
        ("next_tag", np.int64),  # where `hit` starts, or else `end`
        ("gap", np.int64),  # for the next atom
        ("flags", np.int64),  # for the next atom
        ("in_cell", np.int64),  # an HTML cell or row has just begun, so a line break means nothing
        ("command", np.int64),  # what the LaTeX command does whose brace is still to close
    ]
)


def cut(data: Bytes, regions: Records, hits: Records, roles: Roles, unit: int, vocabulary: Records) -> Records:
    """Return the atoms of some regions, with edges around each region."""
    size = int((regions["end"] - regions["start"]).sum())
    atoms = np.empty(size + EDGES * (len(regions) + 2), ATOM)
    unclosed_until = np.zeros(LETTER, np.int64)  # by quote: how far a string is known not to close
    count = _cut(data, regions, hits, roles, unit, vocabulary, np.zeros(1, _CURSOR), unclosed_until, atoms)
    return atoms[:count]


@kernel
def _cut(
    data: Bytes,
    regions: Records,
    hits: Records,
    roles: Roles,
    unit: int,
    vocabulary: Records,
    cursors: Records,
    unclosed_until: Integers,
    atoms: Records,
) -> int:
    cursor = cursors[0]
    count = _add_edges(atoms, NO_ATOM, cursor)
    for region in range(len(regions)):
        _enter(cursor, regions[region])
        while cursor.at < cursor.end:
            _find_next_tag(cursor, hits)
            if data[cursor.at] == BACKSLASH and _skip_command(data, cursor, vocabulary):
                continue
            char, after = read_character(data, cursor.at, cursor.end)
            if _skip_space(cursor, char, after):
                continue
            ahead = signed(data[after]) if after < cursor.end else 0
            if _skip_decoration(cursor, char, ahead, atoms[count - 1], atoms[count - 2]):
                cursor.at = after
                continue
            if char == LESS and _skip_element(data, cursor, after, ahead == SLASH, vocabulary):
                continue

            atom = atoms[count]
            _begin_atom(atom, cursor, region, char, after)
            if _may_open_string(cursor, char, ahead, atoms[count - 1]) and cursor.at >= unclosed_until[char]:
                _find_firm_hit(data, cursor, after, hits, roles, unit)
                after = _take_string(data, cursor, char, hits, unclosed_until, atom)
            else:
                after = _take_unquoted(data, cursor, char, hits, unit, atom)
            _finish_atom(data, cursor, hits, roles, vocabulary, atom)
            cursor.at = after
            count += 1
        count = _add_edges(atoms, count, cursor)
    return count


@inlined
def _enter(cursor: Record, region: Record) -> None:
    cursor.at = region.start
    cursor.end = region.end
    cursor.hit = cursor.firm_hit = region.first_hit
    cursor.end_hit = region.end_hit
    cursor.gap = LINE_GAP
    cursor.flags = cursor.in_cell = cursor.command = 0


@inlined
def _find_next_tag(cursor: Record, hits: Records) -> None:
    while cursor.hit < cursor.end_hit and hits[cursor.hit].start < cursor.at:
        cursor.hit += 1
    cursor.next_tag = hits[cursor.hit].start if cursor.hit < cursor.end_hit else cursor.end


@leaf
def _add_edges(atoms: Records, count: int, cursor: Record) -> int:
    for at in range(count, count + EDGES):
        edge = atoms[at]
        edge.kind = EDGE
        edge.gap = BLANK_GAP
        edge.start = edge.end = cursor.end
        edge.region = -1
        edge.flags = edge.form = edge.role = edge.key = edge.words = 0
    atoms[count].flags = cursor.flags  # an element may close at the region's end
    return count + EDGES


# What lies between atoms. Each function says whether it found what it skips.


@inlined
def _skip_space(cursor: Record, char: int, after: int) -> bool:
    if char > SPACE or char == OTHER_QUOTE or cursor.at >= cursor.next_tag:
        return False
    if char == SPACE:
        cursor.gap = WIDE_GAP if cursor.gap == SPACE_GAP else max(cursor.gap, SPACE_GAP)
    elif char == TAB:
        cursor.gap = max(cursor.gap, TAB_GAP)
    elif char == NEWLINE and not cursor.in_cell:
        cursor.gap = BLANK_GAP if cursor.gap >= LINE_GAP else LINE_GAP
    cursor.at = after
    return True


@inlined
def _skip_decoration(cursor: Record, char: int, ahead: int, previous: Record, before_previous: Record) -> bool:
    """Skip Markdown's emphasis, the brace that ends a LaTeX style, the middle of a ruled line, or the u of u"dog"."""
    if char == STAR:
        return bool(cursor.gap == NO_GAP or ahead > SPACE)
    if char == CLOSE_CURLY and cursor.command:
        if cursor.command == SETS_APART:
            cursor.flags |= CLOSED
        cursor.command = 0
        return True
    if _DRAWS_LINES[char]:  # a ruled line is kept short, so that the rows on its two sides stay near
        goes_on = previous.kind == char and before_previous.kind == char and ahead == char
        return bool(goes_on and cursor.gap == NO_GAP)
    return bool(_STRING_PREFIXES[char] and _QUOTES[ahead] and _BEFORE_STRING[previous.kind])


@leaf
def _skip_command(data: Bytes, cursor: Record, vocabulary: Records) -> bool:
    """Skip a LaTeX command for a style, with its opening brace."""
    key, at = _read_name(data, cursor.at + 1, min(cursor.next_tag, cursor.at + 1 + _LONGEST_COMMAND))
    meaning = flags_of(vocabulary, key)
    is_style = meaning & (SETS_APART | STYLES | WORD_KEY)  # \text is one too
    if not is_style or at >= cursor.next_tag or data[at] != OPEN_CURLY:
        return False
    cursor.command = STYLES
    if meaning & SETS_APART:
        cursor.command = SETS_APART
        cursor.flags |= OPENED
    cursor.at = at + 1
    return True


@leaf
def _skip_element(data: Bytes, cursor: Record, inside: int, closes: bool, vocabulary: Records) -> bool:
    """Skip HTML layout, or the end of any element. `inside` is the place after the `<`."""
    limit = min(cursor.end if closes else cursor.next_tag, inside + _LONGEST_ELEMENT)
    key, at = _read_name(data, inside + 1 if closes else inside, limit)
    layout = flags_of(vocabulary, key) & (MAKES_CELL | MAKES_ROW | SETS_APART | STYLES)
    if not layout and not (closes and key):
        return False
    past = _element_end(data, at, limit, closes)
    if not past:
        return False
    if closes:
        cursor.flags |= CLOSED
    elif layout & SETS_APART:
        cursor.flags |= OPENED
    if layout & (MAKES_CELL | MAKES_ROW):
        cursor.gap = max(cursor.gap, TAB_GAP if layout & MAKES_CELL else LINE_GAP)
        cursor.in_cell = True
    cursor.at = past
    return True


@leaf
def _read_name(data: Bytes, at: int, limit: int) -> tuple[int, int]:
    """Return the key of an element's or a command's name, and where the name ends."""
    key = signed(0)
    while at < limit and ALPHANUMERIC[data[at]]:
        key = extend_key(key, signed(data[at]))
        at += 1
    return key, at


@leaf
def _element_end(data: Bytes, at: int, limit: int, closes: bool) -> int:
    """Return the place after the next `>`, or 0 if this is no element after all."""
    while at < limit:
        char, at = read_character(data, at, limit)
        if char == GREATER:
            return at
        if _BREAKS_ELEMENT[char] or (closes and char == SPACE):
            break
    return 0


# Atoms. Each begins as one character, and is then made longer.


@inlined
def _begin_atom(atom: Record, cursor: Record, region: int, char: int, after: int) -> None:
    atom.start = cursor.at
    atom.end = after
    atom.region = region
    atom.kind = QUOTE if char == OTHER_QUOTE else char
    atom.gap = cursor.gap
    atom.flags = cursor.flags
    atom.form = atom.role = atom.key = atom.words = 0


@inlined
def _take_unquoted(data: Bytes, cursor: Record, char: int, hits: Records, unit: int, atom: Record) -> int:
    """Extend an atom over the tag or word that it begins, if any. Return where it ends."""
    if cursor.at == cursor.next_tag:
        end = hits[cursor.hit].end
        has_subtype = end + 1 < cursor.end and data[end] == COLON and LOWER_CASE[data[end + 1]]  # as in nsubj:pass
        if has_subtype and unit == TOKEN and LOWER_CASE[data[cursor.at]]:
            end = _word_end(data, end + 1, cursor.end)
        atom.kind = TAG
        atom.end = end
    elif _IN_WORDS[char]:
        atom.kind = WORD
        atom.end = _word_end(data, cursor.at, cursor.next_tag)
    return signed(atom.end)


@inlined
def _word_end(data: Bytes, at: int, limit: int) -> int:
    while True:
        while at < limit and ALPHANUMERIC[data[at]]:
            at += 1
        char, after = read_character(data, at, limit)
        if char != LETTER:
            if not _JOINS_WORDS[char] and char != UNDERSCORE:
                return at
            following, _ = read_character(data, after, limit)
            goes_on = _AFTER_UNDERSCORE[following] if char == UNDERSCORE else _IN_WORDS[following]
            if not goes_on:
                return at
        at = after


@inlined
def _may_open_string(cursor: Record, char: int, ahead: int, previous: Record) -> bool:
    if not _QUOTES[char] or ahead == SPACE or cursor.at >= cursor.next_tag:
        return False
    touches_word = cursor.gap == NO_GAP and _TEXTUAL[previous.kind]
    quotes_code = char == BACKTICK and OPENERS[ahead]
    return not (touches_word or quotes_code)


@leaf
def _find_firm_hit(data: Bytes, cursor: Record, start: int, hits: Records, roles: Roles, unit: int) -> None:
    """Move on to the first hit from `start` that a string cannot hold as one of its words."""
    while cursor.firm_hit < cursor.end_hit:
        hit = hits[cursor.firm_hit]
        is_common = not roles[hit.tag] & (ANCHOR | OUTSIDE) and data[hit.end] != OPEN_ROUND  # unlike det(a, b)
        could_be_word = (unit == TEXT or is_common) and _BEFORE_WORD[data[hit.start - 1]]
        if hit.start >= start and not could_be_word:
            break
        cursor.firm_hit += 1


@leaf
def _take_string(data: Bytes, cursor: Record, quote: int, hits: Records, unclosed_until: Integers, atom: Record) -> int:
    """Turn an opening quote into the string or tag that it quotes, if it closes. Return where the next atom may be."""
    inside = signed(atom.end)
    is_tag = False
    if cursor.next_tag == inside and cursor.hit < cursor.end_hit:
        is_tag = read_character(data, hits[cursor.hit].end, cursor.end)[0] == quote
    if is_tag:
        start = hits[cursor.hit].end
        limit = start + 1
    else:
        start = inside
        firm_tag = hits[cursor.firm_hit].start if cursor.firm_hit < cursor.end_hit else cursor.end
        limit = min(inside + _LONGEST_STRING, firm_tag)
    end, past = _string_end(data, quote, start, limit, cursor.end)
    if past < 0:
        unclosed_until[quote] = end
        return inside
    atom.start = inside
    atom.end = end
    atom.kind = TAG if is_tag else WORD
    atom.flags |= QUOTED
    return past


@leaf
def _string_end(data: Bytes, quote: int, at: int, limit: int, end: int) -> tuple[int, int]:
    """Return where a string's text ends and where its closing quote does; or where the search failed, and -1."""
    previous = quote
    while at < limit:
        char, after = read_character(data, at, end)
        if _BREAKS_STRING[char]:
            break
        if char == quote:
            following, _ = read_character(data, after, end)
            is_escaped = data[at] == BACKSLASH and quote == APOSTROPHE and following == APOSTROPHE
            if not is_escaped and not _IN_WORDS[following]:
                return at, after
            if not is_escaped and not _IN_WORDS[previous] and previous != quote:
                break  # it opens another string
        previous = char
        at = after
    return at, -1


@inlined
def _finish_atom(data: Bytes, cursor: Record, hits: Records, roles: Roles, vocabulary: Records, atom: Record) -> None:
    is_tag = atom.kind == TAG
    if is_tag or atom.kind == WORD:
        traits = _read_words(data, vocabulary, atom)
        _classify(data, traits, atom)
    if is_tag:
        atom.kind = TAG
        atom.tag_id = hits[cursor.hit].tag
        atom.role = roles[atom.tag_id]
    cursor.gap = NO_GAP
    cursor.flags = cursor.in_cell = 0


@inlined
def _read_words(data: Bytes, vocabulary: Records, atom: Record) -> int:
    """Fill in the key, word count and meanings of a word or string. Return the traits of all its bytes together."""
    key = signed(0)  # of the last word
    traits = number = meanings = 0
    words = 1
    for at in range(atom.start, atom.end):
        byte = signed(data[at])
        if byte == SPACE:
            meanings |= flags_of(vocabulary, key) & GLOSS
            key = signed(0)
            if at + 1 < atom.end and data[at + 1] != SPACE:
                words += 1
            continue
        traits |= _TRAITS[byte]
        takes_digit = _TRAITS[byte] & _DIGIT and 0 <= number < _LARGEST_NUMBER
        number = 10 * number + byte - ZERO if takes_digit else -1
        key = extend_key(key, byte)
    meanings |= flags_of(vocabulary, key) & (MEANINGS if words == 1 else GLOSS)
    is_number = traits & (_LOWER | _UPPER | _DIGIT) == _DIGIT
    atom.key = number if is_number else key
    atom.words = min(words, _MOST_WORDS)
    atom.flags |= meanings
    return traits


@inlined
def _classify(data: Bytes, traits: int, atom: Record) -> None:
    """Fill in the kind of a word or string, and the flags that it has by its looks."""
    if traits & (_UPPER | _DIGIT) or (atom.end > atom.start and data[atom.start] > LAST_ASCII):
        atom.flags |= CAPITAL
    if atom.words == 1 and (traits & (_SYMBOL | _DIGIT) or not traits & _VOWEL):
        atom.flags |= CODE
    if traits & _LOWER:
        atom.kind = WORD
    elif traits & _UPPER:
        atom.kind = CAPS
    elif traits & _DIGIT:
        atom.kind = NUMBER
    else:
        atom.kind = MARK
