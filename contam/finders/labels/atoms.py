"""Cut regions into atoms: tags, words, quoted strings and punctuation, each with the space before it.

Escapes, HTML entities and typographic quotes read as what they stand for, and HTML layout as space, so that the
rules that pair tags with words need know nothing of them.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from contam.finders.labels import shapes as s
from contam.finders.labels import signs as c
from contam.finders.labels.shapes import Records
from contam.text.arrays import Bytes, Integers
from contam.text.jit import inlined, kernel, leaf, signed

EDGES = 6  # atoms around each region, so that a rule can look to either side unchecked

_KEYS = {
    s.LINK: "is are was a an as gets be tagged labeled labelled marked classified recognized recognised identified",
    s.WORD_KEY: "word words text token tokens form forms orth surface mention span entity content originaltext phrase "
    "term raw wordform value name sentence entity_text token_text",
    s.TAG_KEY: "tag tags pos upos xpos upostag xpostag postag pos_tag label labels type ner ner_tag entity_group "
    "entity_type ent_type dep deprel rel relation chunk category partofspeech gold_label",
    s.START_KEY: "start begin start_char start_offset startoffset start_pos beginoffset characteroffsetbegin offset",
    s.END_KEY: "end stop end_char end_offset endoffset end_pos endpos characteroffsetend",
}
# What an HTML element leaves behind.
_CELL, _ROW, _SMALL, _STYLE = (1 << bit for bit in range(11, 15))
_KEYS |= {
    _CELL: "td th",
    _ROW: "tr br p li div pre table tbody thead ul ol",
    _SMALL: "span sub sup small mark textsubscript",
}
_KEYS |= {_STYLE: "a b i u em strong code font tt kbd samp textsc textbf textit texttt textrm emph mathrm"}
_SLOTS, _LONGEST_STRING, _LONGEST_ELEMENT = 1 << 12, 2000, 600
_LETTER, _OTHER_QUOTE = 128, 7  # any non-ASCII letter; an escaped or typographic double quote
_ALNUM = np.array([byte == _LETTER or (byte < 128 and chr(byte).isalnum()) for byte in range(256)])
_PLAIN = np.array([byte < 128 and chr(byte).isalnum() for byte in range(256)])
_QUOTES, _STRING_PREFIXES = s.marks("\"'`\x07"), s.marks("bfru")
_BEFORE_STRING, _VOWELS, _SYMBOLS = s.marks("([{,:="), s.marks("aeiouyAEIOUY'"), s.marks("*$^\\[]{}=_+|<>")
_BEFORE_WORD, _DRAWN = s.marks(" _\"'`"), s.marks("-=")
_INNER = s.marks(".-'@")  # inside a word, before a letter or digit
_READINGS = {
    **{"\\t": "\t", "\\n": "\n", "\\r": "\r", '\\"': "\x07", "\\'": "'", "\\\\": "\\", "\\/": "/", "\\_": "_"},
    **{"\\&": "&"},
    **{"&quot;": '"', "&#34;": '"', "&#39;": "'", "&#x27;": "'", "&apos;": "'", "&lt;": "<", "&gt;": ">"},
    **{"&amp;": "&", "&nbsp;": " ", "\xa0": " ", "\u3000": " ", "\ufeff": "\r", "“": "\x07", "”": "\x07"},
    **dict(zip("‘’，（）：【】│┃║→⇒–—、─━═├┼┤", "'',():[]|||>>--,---+++", strict=True)),
}
_SPELT = np.array([[len(k.encode()), ord(v), *k.encode().ljust(6)] for k, v in _READINGS.items()], np.uint8)
_SPECIAL = np.isin(np.arange(256), _SPELT[:, 2])


def vocabulary(glosses: Iterable[str]) -> Integers:
    """Return a hash table of keys and flags, for the field names of notations and for words that explain tags."""
    table = np.zeros((_SLOTS, 2), np.int64)
    explaining = [gloss + ending for gloss in list(glosses)[: _SLOTS // 8] for ending in ("", "s")]
    for flag, words in [*((flag, words.split()) for flag, words in _KEYS.items()), (s.GLOSS, explaining)]:
        for word in words:
            key = 0
            for byte in word.encode():
                key = (key * 31 + (byte | 32)) & 0x7FFFFFFF
            slot = key % _SLOTS
            while table[slot, 1] and table[slot, 0] != key:
                slot = (slot + 1) % _SLOTS
            table[slot] = key, table[slot, 1] | flag
    return table


@inlined
def _look_up(table: Integers, key: int) -> int:
    slot = key & (_SLOTS - 1)
    while table[slot, 1] and table[slot, 0] != key:
        slot = (slot + 1) & (_SLOTS - 1)
    return table[slot, 1]  # type: ignore[no-any-return]


@inlined
def _read(data: Bytes, at: int, end: int) -> tuple[int, int]:
    """Return the character at a place, 0 past the end, and where the next begins."""
    if at >= end:
        return 0, end
    byte = signed(data[at])
    if _SPECIAL[byte]:
        return _read_special(data, at, end)
    return min(byte, _LETTER) if byte >= c.TAB else c.SPACE, at + 1


@leaf
def _read_special(data: Bytes, at: int, end: int) -> tuple[int, int]:
    for row in range(len(_SPELT)):
        same = 0
        while same < _SPELT[row, 0] and at + same < end and data[at + same] == _SPELT[row, 2 + same]:
            same += 1
        if same == _SPELT[row, 0]:
            return signed(_SPELT[row, 1]), at + same
    return min(signed(data[at]), _LETTER), at + 1


@inlined
def _describe(data: Bytes, atom: s.Record, table: Integers) -> None:
    """Fill in the kind, key, flags and word count of a word or string."""
    lower = upper = digits = vowels = symbols = False
    key = value = flags = 0
    words = 1
    for at in range(atom.start, atom.end):
        byte = signed(data[at])
        if byte == c.SPACE:
            flags |= _look_up(table, key) & s.GLOSS
            key, words = 0, words + (at + 1 < atom.end and data[at + 1] != c.SPACE)
            continue
        lower |= 97 <= byte <= 122 or byte > 127
        upper |= 65 <= byte <= 90
        digits |= 48 <= byte <= 57
        vowels |= _VOWELS[byte] or byte > 127
        symbols |= _SYMBOLS[byte]
        value = value * 10 + byte - 48 if 0 <= value < 10**8 and 48 <= byte <= 57 else -1
        key = (key * 31 + (byte | 32)) & 0x7FFFFFFF
    flags |= _look_up(table, key) & (2 * s.END_KEY - 1 if words == 1 else s.GLOSS)
    if upper or digits or (atom.end > atom.start and data[atom.start] > 127):
        flags |= s.CAPITAL
    if words == 1 and (symbols or digits or not vowels):
        flags |= s.CODE
    atom.kind = s.WORD if lower else s.CAPS if upper else s.NUMBER if digits else s.MARK
    atom.key, atom.words = value if atom.kind == s.NUMBER else key, min(words, 9999)
    atom.flags |= flags


@inlined
def _word_end(data: Bytes, at: int, limit: int) -> int:
    while True:
        while at < limit and _PLAIN[data[at]]:
            at += 1
        char, after = _read(data, at, limit)
        if char != _LETTER:
            if not _INNER[char] and char != c.UNDERSCORE:
                return at
            following, _ = _read(data, after, limit)
            if not (following >= 97 and _ALNUM[following] if char == c.UNDERSCORE else _ALNUM[following]):
                return at
        at = after


@leaf
def _string_end(data: Bytes, quote: int, at: int, limit: int, end: int) -> tuple[int, int]:
    """Return where a string's text ends and where its closing quote does; or where the search failed, and -1."""
    previous = quote
    while at < limit:
        char, after = _read(data, at, end)
        following, _ = _read(data, after, end) if char == quote else (0, 0)
        if char == quote and not (data[at] == c.BACKSLASH and following == quote == c.APOSTROPHE):
            if not _ALNUM[following]:
                return at, after
            if not _ALNUM[previous] and previous != quote:
                break
        if char == c.TAB or char == c.NEWLINE:
            break
        previous, at = char, after
    return at, -1


@leaf
def _element(data: Bytes, at: int, limit: int, table: Integers) -> tuple[int, int]:
    """For what follows a `<`: if it is layout or closes an element, return its flags and its end; else 0 and 0."""
    closes = at < limit and data[at] == c.SLASH
    key, at = 0, at + closes
    while at < limit and _PLAIN[data[at]]:
        key = (key * 31 + (data[at] | 32)) & 0x7FFFFFFF
        at += 1
    flags = _look_up(table, key) & (_CELL | _ROW | _SMALL | _STYLE) | (s.CLOSED if closes and key else 0)
    while flags and at < limit:
        char, at = _read(data, at, limit)
        if char == c.GREATER:
            return flags, at
        if char == c.LESS or char == c.NEWLINE or (closes and char == c.SPACE):
            break
    return 0, 0


@leaf
def _command(data: Bytes, at: int, limit: int, table: Integers) -> tuple[int, int]:
    """For what follows a backslash: if it is a LaTeX command for a style, return its flag and its end; else 0 and 0."""
    key, end = 0, min(limit, at + 16)
    while at < end and _PLAIN[data[at]]:
        key = (key * 31 + (data[at] | 32)) & 0x7FFFFFFF
        at += 1
    flags = _look_up(table, key)
    is_style = flags & (_SMALL | _STYLE | s.WORD_KEY) and at < limit and data[at] == c.OPEN_CURLY  # \text is one too
    return (_SMALL if flags & _SMALL else _STYLE, at + 1) if is_style else (0, 0)


@kernel
def cut(
    data: Bytes, regions: Records, hits: Integers, roles: NDArray[np.int16], unit: int, table: Integers, atoms: Records
) -> int:
    """Fill `atoms`, which has room for one at each byte and for the edges, and return how many there are."""
    count = _edges(atoms, 0, 0)
    tried = np.zeros(128, np.int64)  # how far a string of each quote is known not to close
    for number in range(len(regions)):
        region = regions[number]
        at, end, hit, gap, flags, in_cell = signed(region.start), signed(region.end), region.first, s.LINE, 0, False
        styled = 0  # the LaTeX command whose brace is still to close
        firm = hit  # the next hit that cannot be a mere word of a quoted sentence
        while at < end:
            while hit < region.last and hits[hit, 1] < at:
                hit += 1
            limit = hits[hit, 1] if hit < region.last else end
            if data[at] == c.BACKSLASH:
                found, past = _command(data, at + 1, limit, table)
                if found:
                    at, styled, flags = past, found, flags | (s.OPENED if found == _SMALL else 0)
                    continue
            char, after = _read(data, at, end)
            if at < limit and (char <= c.SPACE and char != _OTHER_QUOTE):
                if char == c.NEWLINE and not in_cell:
                    gap = s.BLANK if gap >= s.LINE else s.LINE
                elif char == c.TAB or char == c.SPACE:
                    gap = max(gap, s.TAB if char == c.TAB else s.WIDE if gap == s.SPACE else s.SPACE)
                at = after
                continue
            ahead = data[after] if after < end else 0
            is_emphasis = char == c.STAR and (gap == s.TOUCHING or ahead > c.SPACE)
            is_prefix = _STRING_PREFIXES[char] and _QUOTES[ahead] and _BEFORE_STRING[atoms[count - 1].kind]
            if is_emphasis or is_prefix or (char == c.CLOSE_CURLY and styled):
                flags |= s.CLOSED if char == c.CLOSE_CURLY and styled == _SMALL else 0
                at, styled = after, styled * (char != c.CLOSE_CURLY)
                continue
            if char == c.LESS:
                closes = ahead == c.SLASH
                found, past = _element(data, after, min(end if closes else limit, after + _LONGEST_ELEMENT), table)
                if found:
                    flags |= s.CLOSED if closes else s.OPENED if found & _SMALL else 0
                    if found & (_CELL | _ROW):
                        gap, in_cell = max(gap, s.TAB if found & _CELL else s.LINE), True
                    at = past
                    continue
            if _DRAWN[char] and not gap and char == atoms[count - 1].kind == atoms[count - 2].kind == ahead:
                at = after  # a ruled line is short, so that the rows on its two sides stay near
                continue
            atom = atoms[count]
            atom.start, atom.end, atom.gap, atom.flags, atom.kind = at, after, gap, flags, char
            atom.form = atom.role = atom.key = atom.words = 0
            atom.region = number
            touches_word = gap == s.TOUCHING and s.TAG <= atoms[count - 1].kind <= s.NUMBER
            opens = ahead != c.SPACE and not touches_word and not (char == c.BACKTICK and s.OPENERS[ahead])
            if _QUOTES[char] and at >= tried[char] and at < limit and opens:
                while firm < region.last and (hits[firm, 1] < after or _is_soft(data, hits, firm, roles, unit)):
                    firm += 1
                is_tag = limit == after and hit < region.last and _read(data, hits[hit, 2], end)[0] == char
                reach = min(after + _LONGEST_STRING, hits[firm, 1] if firm < region.last else end)
                text, reach = (hits[hit, 2], hits[hit, 2] + 1) if is_tag else (after, reach)
                last, past = _string_end(data, char, text, reach, end)
                if past < 0:
                    tried[char] = last
                else:
                    atom.start, atom.end, atom.flags, after = after, last, flags | s.QUOTED, past
                    atom.kind = s.TAG if is_tag else s.WORD
            elif at == limit:
                atom.kind, after = s.TAG, hits[hit, 2]
                has_subtype = (
                    after + 1 < end and data[after] == c.COLON and s.LOWER[data[after + 1]]
                )  # as in nsubj:pass
                if has_subtype and unit == s.TOKEN and s.LOWER[data[at]]:
                    after = _word_end(data, after + 1, end)
                atom.end = after
            elif _ALNUM[char]:
                after = _word_end(data, at, limit)
                atom.kind, atom.end = s.WORD, after
            if atom.kind == s.TAG:
                _describe(data, atom, table)
                atom.kind, atom.tag, atom.role = s.TAG, hits[hit, 3], roles[hits[hit, 3]]
            elif atom.kind == s.WORD:
                _describe(data, atom, table)
            elif atom.kind == _OTHER_QUOTE:
                atom.kind = c.QUOTE
            count, at, gap, flags, in_cell = count + 1, after, s.TOUCHING, 0, False
        count = _edges(atoms, count, end)
        atoms[count - EDGES].flags = flags
    return count


@leaf
def _is_soft(data: Bytes, hits: Integers, hit: int, roles: NDArray[np.int16], unit: int) -> bool:
    left = data[hits[hit, 1] - 1]
    is_common = not roles[hits[hit, 3]] & (s.ANCHOR | s.OUTSIDE) and data[hits[hit, 2]] != c.OPEN_ROUND  # det(a, b)
    return bool((unit == s.TEXT or is_common) and _BEFORE_WORD[left])


@leaf
def _edges(atoms: Records, count: int, place: int) -> int:
    for at in range(count, count + EDGES):
        atom = atoms[at]
        atom.kind, atom.gap, atom.start, atom.end, atom.region = s.EDGE, s.BLANK, place, place, -1
        atom.flags = atom.form = atom.role = atom.key = atom.words = 0
    return count + EDGES
