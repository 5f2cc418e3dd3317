"""Pair the tags that are written into running text: dog/NN, (NN dog), [John](PER), <PER>John</PER>, amod(a, b)."""

from contam.finders.labels import shapes as s
from contam.finders.labels import signs as c
from contam.finders.labels.shapes import CLOSERS, OPENERS, VALUES, Records, marks, tie
from contam.text.arrays import Bytes, Integers
from contam.text.jit import kernel, leaf

_JOINERS, _FIRM_JOINERS, _DECORATION = marks("/|_\\#^:=-+~@"), marks("/|"), marks("_^${\\(<[:")
_IN_PATHS, _END = marks("/#."), marks("eE")
_REACH = 40  # atoms that a word, or the words of a span, may take


@kernel
def pair_inline(data: Bytes, atoms: Records, tags: Integers, unit: int) -> None:
    for i in tags:
        if atoms[i].form != s.UNPAIRED or _element(data, atoms, i, unit) or atoms[i].flags & s.QUOTED:
            continue
        if not (_bracketed(atoms, i, unit) or _appended(atoms, i, unit) or _glued(atoms, i) or _prefixed(atoms, i)):
            _relation(data, atoms, i)


@leaf
def _glued(atoms: Records, i: int) -> bool:
    joiner, after = atoms[i - 1].kind, atoms[i + 1]
    if atoms[i].gap or not _JOINERS[joiner] or atoms[i - 1].gap:
        return False
    if after.kind == c.DOT and not after.gap and atoms[i + 2].kind == s.WORD and not atoms[i + 2].gap:
        return False  # a file name
    first, has_value = i - 2, VALUES[atoms[i - 2].kind]
    while not atoms[first].gap and i - first < _REACH:
        kind = atoms[first - 1].kind
        if (
            has_value
            and (kind == c.QUOTE or kind == c.APOSTROPHE or OPENERS[kind])
            and (kind != c.APOSTROPHE or not atoms[first - 1].gap)
        ):
            break
        if kind == c.COMMA and atoms[first - 2].kind == s.TAG:
            break
        first -= 1
        has_value |= VALUES[kind]
    last = i - 2  # other tags may stand between the word and this one
    while last - 2 >= first and atoms[last - 1].kind == joiner:
        if joiner != c.BAR and (atoms[last].kind == s.WORD or atoms[last].kind == s.NUMBER):
            break
        last -= 2
    if atoms[first].kind == s.TAG:
        atoms[first].form = s.UNTIED
    end = i
    while not atoms[end + 1].gap and atoms[end + 1].kind == joiner and not atoms[end + 2].gap and end - i < _REACH:
        end += 2
    form = s.SLASHED if _FIRM_JOINERS[joiner] else s.UNDERSCORED if joiner == c.UNDERSCORE else s.JOINED
    return tie(atoms, i, form, first, last, first, end)


@leaf
def _prefixed(atoms: Records, i: int) -> bool:
    last = i + 2
    if atoms[i + 1].kind == c.OPEN_ROUND and atoms[last].kind == c.OPEN_SQUARE and atoms[i + 3].flags & s.QUOTED:
        while last - i < _REACH and (atoms[last + 1].flags & s.QUOTED or atoms[last + 1].kind == c.COMMA):
            last += 1
        return tie(atoms, i, s.BRACKETED, i + 3, last, i, last)  # as in PER(["John", "Smith"])
    if not atoms[i].gap or not _JOINERS[atoms[i + 1].kind] or atoms[i + 1].gap or atoms[last].gap:
        return False
    while not atoms[last + 1].gap and last - i < _REACH:
        last += 1
    is_word = atoms[i + 2].kind == s.WORD or not (atoms[i + 2].kind == s.TAG or atoms[i].role & s.NAMES)
    return is_word and atoms[i + 1].kind != c.DASH and tie(atoms, i, s.LEADING, i + 2, last, i, last)


@leaf
def _bracketed(atoms: Records, i: int, unit: int) -> bool:
    opener, first = i - 1, i + 1 + (atoms[i + 1].kind == c.COLON and not atoms[i + 1].gap)
    if atoms[i - 2].kind == c.UNDERSCORE and atoms[i + 1].kind == c.CLOSE_CURLY:  # LaTeX: [$_{NP}$ the dog]
        opener, first = i - 3 - (atoms[i - 3].kind == c.DOLLAR), i + 2 + (atoms[i + 2].kind == c.DOLLAR)
    opener -= atoms[opener].kind == c.DOT  # and [.NN dog ]
    is_apart = atoms[first].gap or (first > i + 1 and unit == s.SPAN and not atoms[first].flags & s.QUOTED)
    if not OPENERS[atoms[opener].kind] or not is_apart or atoms[first].gap == s.TAB:
        return False
    if atoms[i].gap > s.SPACE or (atoms[i].gap and unit == s.TOKEN and atoms[first].gap >= s.LINE):
        return False
    for at in range(first, first + _REACH):
        kind = atoms[at].kind
        if CLOSERS[kind] and at > first:
            if at == first + 1 and atoms[first].kind == s.TAG:
                atoms[first].form = s.UNTIED
            return tie(atoms, i, s.BRACKETED, first, at - 1, opener, at)
        if OPENERS[kind] or kind == s.EDGE or (at > first and unit == s.TOKEN and atoms[at].gap):
            break
        if kind == s.TAG and unit != s.TOKEN and atoms[at].role & (s.ANCHOR | s.OUTSIDE):
            break
    return False


@leaf
def _appended(atoms: Records, i: int, unit: int) -> bool:
    """Pair a tag that follows its words in brackets or in an element of its own, or follows their brackets."""
    at, last = i - 1, i + (CLOSERS[atoms[i + 1].kind] or atoms[i + 1].kind == c.GREATER)
    while i - at < 8 and not atoms[at + 1].gap and _DECORATION[atoms[at].kind]:
        at -= 1
    if CLOSERS[atoms[at].kind] and atoms[at].kind != c.CLOSE_ROUND and not atoms[at + 1].gap:
        for opener in range(at - 1, max(at - _REACH, 0), -1):
            if atoms[opener].kind == (c.OPEN_SQUARE if atoms[at].kind == c.CLOSE_SQUARE else c.OPEN_CURLY):
                is_index = not atoms[opener].gap and atoms[i - 1].kind == atoms[opener].kind == c.OPEN_SQUARE
                return opener < at - 1 and not is_index and tie(atoms, i, s.ELEMENT, opener + 1, at - 1, opener, last)
            if atoms[opener].kind == s.EDGE or atoms[opener].role & (s.PREFIXED | s.OUTSIDE):
                break
    if atoms[i - 1].kind == c.OPEN_CURLY and at < i - 2 and not atoms[at + 1].gap:  # a subscript in LaTeX
        opener, last = at + 1, last + (atoms[last + 1].kind == c.DOLLAR)
    elif atoms[i].flags & s.OPENED and atoms[i + 1].flags & s.CLOSED and atoms[i].gap != s.TAB:
        opener = i
    elif last > i and (OPENERS[atoms[i - 1].kind] or atoms[i - 1].kind == c.LESS) and atoms[i - 1].gap < s.TAB:
        opener = i - 1
    else:
        return False
    word = opener - 1 - (atoms[opener - 1].kind == c.DOT and not atoms[opener - 1].gap)
    if not VALUES[atoms[word].kind] or atoms[word].kind == s.TAG:
        return False
    first = word
    while word - first < 6 and atoms[first].gap <= s.SPACE and not atoms[first].flags & (s.OPENED | s.QUOTED):
        before = atoms[first - 1]
        is_name = atoms[i].role & s.NAMES and before.flags & atoms[first].flags & s.CAPITAL
        if not is_name and (atoms[first].gap or before.kind == s.TAG or not VALUES[before.kind]):
            break
        first -= 1
    return tie(atoms, i, s.APPENDED, first, opener - 1, first, last)


@leaf
def _element(data: Bytes, atoms: Records, i: int, unit: int) -> bool:
    """Pair a tag that is an element's name or attribute with the element's text."""
    opener = closer = i
    while atoms[opener].kind != c.LESS:
        opener -= 1
        if i - opener > 30 or atoms[opener].kind == c.GREATER or atoms[opener + 1].gap >= s.TAB:
            return False
    while atoms[closer].kind != c.GREATER:
        closer += 1
        if closer - i > 30 or atoms[closer].kind == c.LESS or atoms[closer].gap >= s.TAB:
            return False
    if (
        atoms[opener + 1].gap
        or atoms[closer - 1].kind == c.SLASH
        or _IN_PATHS[atoms[i - 1].kind]
        or atoms[i + 1].kind == c.DASH
    ):
        return False
    is_name = closer - opener == 2 or atoms[i - 1].kind == c.COLON
    if not (is_name or atoms[i].role & s.ANCHOR or atoms[i - 2].flags & s.TAG_KEY or unit == s.TOKEN):
        return False  # such as class="location"
    for at in range(closer + 1, closer + _REACH):
        is_end = atoms[at].kind == c.LESS and atoms[at + 2].kind == c.GREATER and atoms[at + 1].kind != s.TAG
        is_end &= _END[data[atoms[at + 1].start]]  # as in <END>
        if at > closer + 1 and (atoms[at].flags & s.CLOSED or is_end):
            last = at + 2 if is_end else at - 1
            # Fields of a data file, such as <PERSON> and <DATE>, have no text between them.
            in_text = atoms[opener].gap == s.SPACE or (VALUES[atoms[opener - 1].kind] and not atoms[opener].gap)
            in_text &= atoms[opener].gap or not atoms[opener].flags & s.CLOSED
            in_text |= s.SPACE <= atoms[last + 1].gap <= s.WIDE or (
                atoms[last + 1].kind != c.LESS and not atoms[last + 1].gap
            )
            is_plain = is_name or atoms[i].role & s.LOOSE
            if is_end:
                atoms[i].role |= s.ANCHOR * (atoms[i].role & s.LOOSE != 0)
            elif is_plain and unit != s.TOKEN and not in_text and not atoms[i].role & (s.PREFIXED | s.OUTSIDE):
                atoms[i].form = s.UNTIED
                return True
            return tie(atoms, i, s.ELEMENT, closer + 1, at - 1, opener, last)
        if atoms[at].kind == c.LESS or atoms[at].kind == s.EDGE or atoms[at].gap == s.BLANK:
            break
    return False


@leaf
def _relation(data: Bytes, atoms: Records, i: int) -> bool:
    if (
        atoms[i + 1].kind != c.OPEN_ROUND
        or atoms[i + 1].gap > s.SPACE
        or not s.LOWER[data[atoms[i].start]]
        or (atoms[i - 1].kind == c.DOT and not atoms[i].gap)
    ):
        return False
    comma, head = 0, i + 2
    if atoms[head].kind == s.NUMBER and atoms[head + 1].kind == c.COMMA and atoms[head + 3].kind == c.COMMA:
        head += 2  # the sentence's number, as in Prolog
    for at in range(head, head + 14):
        kind = atoms[at].kind
        if kind == c.CLOSE_ROUND and head < comma < at - 1:
            return tie(atoms, i, s.RELATION, comma + 1, at - 1, i, at)
        if (
            kind == c.OPEN_ROUND
            or kind == s.EDGE
            or atoms[at].gap >= s.TAB
            or (kind == c.COMMA and comma and at > comma + 1)
        ):
            break
        comma = comma or at * (kind == c.COMMA and at > head)
    return False
