"""The tokeniser in plain Python: the reference for the compiled one, and quicker to start for a short query."""

import re
from functools import cache

from contam.text import rules

_HEX = "[0-9a-fA-F]"
_MORE = rf"\\++x[89abAB]{_HEX}"  # a later byte of a character, as Python prints UTF-8
_ESCAPE = re.compile(
    rf"\\++(?:u(?P<high>[dD][89abAB]{_HEX}{{2}})\\++u(?P<low>[dD][c-fC-F]{_HEX}{{2}})"
    rf"|(?P<bytes>x[cC][2-9a-fA-F]{_MORE}|x[dD]{_HEX}{_MORE}|x[eE]{_HEX}{_MORE * 2}|x[fF][0-4]{_MORE * 3})"
    rf"|(?P<hex>u{_HEX}{{4}}|U{_HEX}{{8}}|x{_HEX}{{2}})|(?P<letter>[{''.join(rules.ESCAPES)}])|(?P<word>(?=[a-zA-Z0-9])))?"
)
_ENTITY = re.compile(rf"&(?:amp;)*+(?:#([0-9]{{1,7}});|#[xX]({_HEX}{{1,6}});|({'|'.join(rules.ENTITIES)});)?")
_BARE = r"""[^\x00-\x20"'<>\x7f-\U0010ffff]++"""
_LAYOUT_VALUE = "|".join(f"{quote}[^{quote}<\n]*+{quote}" for quote in "\"'")


def _short_value(quote: str) -> str:
    word = rf"[^{quote}<\n \x80-\U0010ffff]*+"
    return rf"{quote}{word}(?: {word}){{0,{rules.VALUE_SPACES}}}+{quote}"


_SHORT_VALUE = "|".join(map(_short_value, "\"'"))
# Compiled on first use, since that takes longer than a query.
_TAG = (
    rf"(?ai)</?(?:{'|'.join(rules.TAGS)})"
    rf"(?: ++(?:(?:{'|'.join(rules.LAYOUT_ATTRIBUTES)})=(?:{_LAYOUT_VALUE})|[a-z0-9:-]++=(?:{_SHORT_VALUE}|{_BARE})))*+"
    r" *+/?>|\]\((?-i:http)[^\x00-\x20()<\]]*+\)"
)
_BEFORE_T = re.compile(f"[{rules.APOSTROPHES}](?=[tT])")
_DETACHED_N = re.compile(r"(?<=[a-z]) ++n$")


def tokens(text: str) -> list[str]:
    """Return the tokens of `text`."""
    *before, last = _BEFORE_T.split(unwrapped(text))
    # A treebank's "do n't" must read as "don't".
    folded = [_DETACHED_N.sub("n", _folded(piece)) for piece in before]
    return " ".join([*folded, _folded(last)]).split()


def unwrapped(text: str) -> str:
    """Read through backslash escapes, then HTML entities, then tags and link targets, which leave `<>`."""
    text = _ENTITY.sub(_entity, _ESCAPE.sub(_escape, text))
    return re.sub(_TAG, "<>", text) if "<" in text or "]" in text else text


def _escape(found: re.Match[str]) -> str:
    if found["high"]:
        high = int(found["high"], 16) - 0xD800
        low = int(found["low"], 16) - 0xDC00
        return chr(0x10000 + (high << 10) + low)
    if found["bytes"]:
        return _from_utf8(bytes.fromhex(re.sub(r"[\\x]", "", found["bytes"])))
    if found["hex"]:
        return _character(int(found["hex"][1:], 16))
    if found["letter"]:
        return rules.ESCAPES[found["letter"]]
    # Before a word, as in \sqrt, a backslash separates. Before anything else it only quotes.
    return "" if found["word"] is None else "\\"


def _from_utf8(encoded: bytes) -> str:
    """Decode one character as the compiled reader does, which accepts more than `bytes.decode`."""
    lead, *rest = encoded
    point = lead & (0x3F >> len(rest))
    for byte in rest:
        point = (point << 6) | (byte & 0x3F)
    return _character(point)


def _entity(found: re.Match[str]) -> str:
    decimal, hexadecimal, name = found.groups()
    if decimal:
        return _character(int(decimal))
    if hexadecimal:
        return _character(int(hexadecimal, 16))
    return chr(rules.ENTITIES[name]) if name else "&"


def _character(point: int) -> str:
    return chr(point) if point <= 0x10FFFF else "\ufffd"


@cache
def _table() -> list[str]:
    return rules.foldings().decode().split("\n")[:-1]


def _folded(text: str) -> str:
    if text.isascii():  # spares most queries the table
        return re.sub("[^a-z0-9]", " ", text.lower())
    table = _table()
    return "".join(table[point] if point < len(table) else _beyond_table(point) for point in map(ord, text))


def _beyond_table(point: int) -> str:
    return "" if point >> 16 == rules.INVISIBLE_PLANE else " "
