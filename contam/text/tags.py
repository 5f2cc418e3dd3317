"""Read through the tags of HTML and MathML, and the targets of Markdown links, in compiled code."""

import numpy as np

from contam.text import names, rules
from contam.text.arrays import Bytes
from contam.text.jit import inlined, leaf, signed
from contam.text.simd import WIDTH, byte_mask, trailing_zeros
from contam.text.unwrap import SPACE, read_entity

IDENTIFIER = 0xEFFFF  # what `<mi>` reads as: no character, on the plane that folds to nothing
_INVISIBLE_TIMES = ord(rules.INVISIBLE_TIMES)
_ROOT = ord("√")
_OPENING = ord("<")  # also what a whole tag reads as
_LINK = np.array([*b"(http"])
_IN_TAG_NAME = np.array([chr(point).isalnum() or chr(point) in "-:" for point in range(128)])
_ENDS_VALUE = np.array([chr(point) in "\"'<>" for point in range(128)])
_TAGS = names.table_of(rules.TAGS)
_LAYOUT = names.table_of(rules.LAYOUT_ATTRIBUTES)
_lower_case = byte_mask("az", width=16)
_unusual_in_value = byte_mask('\0 ""&\'<<\\\\\x80\xff', width=WIDTH // 2)

# What a tag is for. A closing tag has its opening tag's role, negated.
_NO_TAG, _OTHER, _NAME, _OPERATOR, _SCRIPT, _STACK, _RADICAL, _ANNOTATION, _SEMANTICS = range(9)
_ROLE_OF = {
    "mi": _NAME,
    "mo": _OPERATOR,
    "annotation": _ANNOTATION,
    "semantics": _SEMANTICS,
    **dict.fromkeys(rules.SCRIPT_TAGS, _SCRIPT),
    **dict.fromkeys(rules.STACK_TAGS, _STACK),
    **dict.fromkeys(rules.ROOT_TAGS, _RADICAL),
}
_ROLES = np.array([_ROLE_OF.get(tag.rpartition(":")[2], _OTHER) for tag in names.slots_of(rules.TAGS)], np.int8)


@inlined
def _tag_name(data: Bytes, i: int, end: int) -> tuple[int, int, int]:
    """Read a name. Return its number (0 for none), the character after it, and the position after that."""
    name = 0
    if i + WIDTH < end:
        length = min(signed(trailing_zeros(~_lower_case(data, i))), names.MOST_AT_ONCE)
        name = names.extended_at_once(name, data, i, length)
        i += length
    point, i = read_entity(data, i, end)
    while 0 <= point < 128 and _IN_TAG_NAME[point]:
        name = names.extended(name, names.lower_case(point))
        point, i = read_entity(data, i, end)
    return name, point, i


@inlined
def _past_value(data: Bytes, i: int, end: int, layout: bool) -> int:
    """Return the position after an attribute's value, or -1 if it is not markup."""
    quote, after = read_entity(data, i, end)
    if quote != ord('"') and quote != ord("'"):
        start = i
        point = quote
        while SPACE < point < 0x7F and not _ENDS_VALUE[point]:
            i = after
            point, after = read_entity(data, i, end)
        return i if i > start else -1
    spaces = 0
    while True:
        if after + WIDTH < end:
            after += min(signed(trailing_zeros(_unusual_in_value(data, after))), WIDTH // 2)
        point, after = read_entity(data, after, end)
        if point == SPACE:
            spaces += 1
        if point == quote:
            return after
        if point < 0 or point == ord("\n") or point == ord("<"):
            return -1
        if not layout and (point >= 0x80 or spaces > rules.VALUE_SPACES):
            return -1


@leaf
def _past_link(data: Bytes, start: int, end: int) -> int:
    """Return the position after the "(http...)" of a Markdown link, or `start` if there is none."""
    i = start
    for expected in _LINK:
        point, i = read_entity(data, i, end)
        if point != expected:
            return start
    while point > SPACE and point != ord("(") and point != ord("<") and point != ord("]"):
        point, i = read_entity(data, i, end)
        if point == ord(")"):
            return i
    return start


@inlined
def _read_markup(data: Bytes, start: int, end: int) -> tuple[int, int]:
    """Read what follows "<". Return the tag's role and the position after it, or else `_NO_TAG` and `start`."""
    point, i = read_entity(data, start, end)
    closes = point == ord("/")
    tag, point, i = _tag_name(data, i if closes else start, end)
    slot = names.find(_TAGS, tag)
    if slot < 0:
        return _NO_TAG, start
    while point == SPACE:
        name, point, i = _tag_name(data, i, end)
        if name:
            i = _past_value(data, i, end, names.find(_LAYOUT, name) >= 0) if point == ord("=") else -1
            if i < 0:
                return _NO_TAG, start
            point, i = read_entity(data, i, end)
    if point == ord("/"):
        point, i = read_entity(data, i, end)
    if point != ord(">"):
        return _NO_TAG, start
    role = signed(_ROLES[slot])
    return (-role if closes else role), i


@leaf
def _next_tag(data: Bytes, i: int, end: int) -> tuple[int, int]:
    """Return the role of the tag that comes next but for white space, and the position after it."""
    point, i = read_entity(data, i, end)
    while 0 <= point <= SPACE:
        point, i = read_entity(data, i, end)
    return _read_markup(data, i, end) if point == _OPENING else (_NO_TAG, i)


@leaf
def _past_letter(data: Bytes, i: int, end: int) -> int:
    """Return the position after a letter that has a tag straight after it, or -1."""
    letter, i = read_entity(data, i, end)
    return i if names.is_letter(letter) and read_entity(data, i, end)[0] == _OPENING else -1


@leaf
def between_factors(data: Bytes, i: int, end: int) -> tuple[int, int]:
    """After an `<mi>`, return where the markup between the letters of "xy" or "ax²" starts and ends, or -1 twice."""
    start = _past_letter(data, i, end)
    if start < 0:
        return -1, -1
    role, before = _next_tag(data, start, end)
    if role != -_NAME:
        return -1, -1
    role, i = _next_tag(data, before, end)
    if role == _OPERATOR:
        point, i = read_entity(data, i, end)
        role, before = _next_tag(data, i, end)
        if point != _INVISIBLE_TIMES or role != -_OPERATOR:
            return -1, -1
        role, i = _next_tag(data, before, end)
    is_base = role == _SCRIPT
    if is_base:
        role, i = _next_tag(data, i, end)
    if role != _NAME or _past_letter(data, i, end) < 0:
        return -1, -1
    if is_base:
        return start, i  # past its `<mi>`, so that it is not joined to its script
    point, after = read_entity(data, before, end)
    while point != _OPENING:
        before = after
        point, after = read_entity(data, before, end)
    return start, before


@leaf
def _past_annotation(data: Bytes, start: int, end: int) -> int:
    """Return the position after the source that ends a formula and repeats it, or `start` if this is no such thing."""
    point, i = read_entity(data, start, end)
    before = start
    while point >= 0 and point != _OPENING:
        before = i
        point, i = read_entity(data, i, end)
    role, i = _next_tag(data, before, end)
    return i if role == -_ANNOTATION and _next_tag(data, i, end)[0] == -_SEMANTICS else start


@inlined
def _read_tag(data: Bytes, start: int, end: int) -> tuple[int, int]:
    role, after = _read_markup(data, start, end)
    if role == _NAME:
        return IDENTIFIER, after
    if role == _ANNOTATION:
        return _OPENING, _past_annotation(data, after, end)
    if role in (_SCRIPT, _STACK):  # Their first part is no factor of their second, so its `<mi>` is not reported.
        first_role, after_first = _next_tag(data, after, end)
        return _OPENING, (after_first if first_role == _NAME else after)
    return (_ROOT if role == _RADICAL else _OPENING), after


@inlined
def read_tag(data: Bytes, i: int, end: int) -> tuple[int, int]:
    point, after = read_entity(data, i, end)
    if point == ord("]"):
        return point, _past_link(data, after, end)
    if point == _OPENING:
        return _read_tag(data, after, end)
    return point, after
