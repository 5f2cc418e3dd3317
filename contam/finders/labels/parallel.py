"""Pair a list of tags with the list of words, table row or sentence that it runs parallel to."""

from contam.finders.labels import shapes as s
from contam.finders.labels import signs as c
from contam.finders.labels.rows import LONGEST_LINE
from contam.finders.labels.series import LABEL_ENDS, LIST, RULED, SPACED, STRING, find_series
from contam.finders.labels.shapes import CLOSERS, OPENERS, VALUES, Records, marks, tie
from contam.text.arrays import Bytes, Flags, Integers
from contam.text.jit import kernel, leaf, signed

_CLOSING, _DETACHABLE = marks(".,;:!?"), marks(".,;:!?'-)")
_NEARBY, _FARTHEST = 64, 1500  # series, and atoms, to either side
_FINAL, _COMMENTS = marks(".!?"), marks("#>%")
_NEVER = 1000
_IN = ord("i") * 31 + ord("n")  # the key of that word


@kernel
def mark_lists(atoms: Records, tags: Integers, listed: Flags) -> bool:
    """Mark the regions in which three tags stand close on a line, or two in a list, and say whether there are any."""
    found = False
    for k in range(1, len(tags)):
        i, before = tags[k], tags[k - 1]
        if atoms[i].gap >= s.LINE and atoms[i - 1].kind != c.COMMA:
            continue
        is_even = k > 1 and i - before == before - tags[k - 2] <= LONGEST_LINE
        is_stacked = is_even and (atoms[i].flags & s.QUOTED != 0 or (atoms[i - 1].kind == c.DASH and i - before == 2))
        close = k > 1 and i - tags[k - 2] <= 10
        for at in range(tags[k - 2] + 1 if close else i, i + 1):
            close &= atoms[at].kind != s.WORD and (atoms[at].gap < s.LINE or atoms[at - 1].kind == c.COMMA)
        if close or is_stacked or (i - before == 2 and atoms[i - 1].kind == c.COMMA and atoms[i].flags & s.QUOTED):
            listed[atoms[i].region] = found = True
    return found


@kernel
def pair_lists(data: Bytes, atoms: Records, listed: Flags, series: Records, cells: Integers) -> None:
    """`cells` has room for the first and last atom of five cells for each atom, and `series` for four series."""
    count = find_series(data, atoms, listed, series, cells)
    for turn in range(2 * count):  # lists first: their lines would pass for series too
        k = turn % count
        own = series[k]
        size, first = own.count - own.label, cells[own.cell + own.label, 0]
        least = 2 if own.style == LIST and atoms[first].flags & s.QUOTED and own.tags == size else 3
        if (own.style == LIST) != (turn < count) or own.tags < least or 2 * own.tags < size:
            continue
        if own.words > (own.style != LIST) + size // 8 or own.odd > 1 + size // 8:
            continue
        is_fresh, repeats = _survey(atoms, first, cells[own.cell + own.count - 1, 1])
        if not is_fresh:
            continue
        is_choice = OPENERS[atoms[first - 1].kind] and atoms[first - 2].key == _IN  # as in: if tag in [...]
        best, lowest = -1, _NEVER
        for step in (-1, 1):
            cost, at = 1 if step > 0 else 0, first
            for other in range(k + step, k if is_choice else min(max(k + step * _NEARBY, -1), count), step):
                target = cells[series[other].cell, 0]
                while at != target and cost < lowest and abs(at - first) < _FARTHEST:
                    at += 1 if target > at else -1
                    cost += _NEVER if atoms[at].kind == s.EDGE else 8 if atoms[at].kind == c.CLOSE_CURLY else 0
                cost += 1
                if at != target:
                    break
                fit = _misfit(data, atoms, own, series[other], cells, repeats)
                if cost + fit < lowest:
                    best, lowest = other, cost + fit
        if best >= 0 or not own.stacked:
            _tie_all(data, atoms, own, series[max(best, 0)], cells, best >= 0)


@leaf
def _survey(atoms: Records, first: int, last: int) -> tuple[bool, bool]:
    """Say whether the tags of a series are still free, and whether one repeats, as in no inventory."""
    seen = free = tags = 0
    repeats = False
    for at in range(first, last + 1):
        if atoms[at].kind == s.TAG:
            tags, free = tags + 1, free + (atoms[at].form == s.UNPAIRED)
            for before in range(max(first, at - 60), at * (seen >> (atoms[at].tag & 31) & 1 and not repeats)):
                repeats |= atoms[before].kind == s.TAG and atoms[before].key == atoms[at].key
            seen |= 1 << (atoms[at].tag & 31)
    return 2 * free > tags, repeats


@leaf
def _misfit(data: Bytes, atoms: Records, own: s.Record, other: s.Record, cells: Integers, repeats: bool) -> int:
    """Say how badly a series fits as the words of a series of tags."""
    size, other_size = own.count - own.label, other.count - other.label
    first, last = cells[other.cell, 0], cells[other.cell + (0 if other.style == STRING else other.count - 1), 1]
    own_first, own_last = cells[own.cell, 0], cells[own.cell + own.count - 1, 1]
    # Capitals could be the tags of another set, so they pass only for a headline under a span scheme.
    is_headline = other.shouted > 4 and repeats and atoms[own_last].role & (s.PREFIXED | s.OUTSIDE)
    if other.taken or not (other.words or is_headline) or other.tags > max(2, other.words) or other_size < 2:
        return _NEVER
    fits = size == other_size or (own.count == other.count and own.style == other.style)
    if not fits and not other_size < size <= other_size + _detachable(data, atoms, other, first, last):
        return _NEVER
    is_quoted = atoms[first].flags & s.QUOTED
    if (3 if is_quoted or other.style == RULED else 6) * other.odd > other_size:
        return _NEVER
    if not (_is_whole(atoms, own, own_first, own_last) and _is_whole(atoms, other, first, last)):
        return _NEVER
    if other.style == LIST and not is_quoted and atoms[first - 1].kind == c.OPEN_ROUND:
        return _NEVER  # the arguments of a call
    is_named = (atoms[first - 3].flags | atoms[first - 2].flags) & s.WORD_KEY and not atoms[first].gap >= s.LINE
    is_named |= atoms[first].flags & s.WORD_KEY and (other.label or other.style == RULED)
    is_alike = other.style == own.style and is_quoted == atoms[own_first].flags & s.QUOTED
    is_weak = own.stacked and not (size > 3 and (is_named or is_quoted))
    is_weak |= own.style == RULED and other.style == SPACED and not atoms[first].gap >= s.LINE
    if not repeats and (is_weak or (other.style == STRING and atoms[first].words == 1)):
        return _NEVER
    # The less that speaks for the two belonging together, the closer they must stand.
    if other.style == STRING or (other.style == SPACED and not is_quoted):
        is_remark = _COMMENTS[data[atoms[first].start]] and atoms[first].kind != atoms[own_first].kind
        if is_remark or (atoms[first - 1].kind == s.MARK and not atoms[first].gap):
            return _NEVER  # a comment, or a docstring
        is_sentence = atoms[first].flags & s.CAPITAL and size > 3
        is_sentence &= last < own_first and (other.style == STRING or _CLOSING[atoms[last].kind])
        points = atoms[last + 1].kind == c.GREATER or atoms[last + 2].kind == c.GREATER
        reach = 60 if is_named or is_sentence else 10 if repeats else 4 if is_alike or size > 3 or points else 0
        if is_sentence and repeats and size > 5 and other.style == STRING and _FINAL[data[atoms[last].end - 1]]:
            reach = 300  # a program's input, and some way on its output
    elif repeats:
        reach = _FARTHEST if is_named or (is_alike and size > 4) else 60
    elif size == 2 and not (is_named or atoms[own_first].role & s.PREFIXED):
        return _NEVER
    else:  # it may be a choice of labels
        reach = 60 if is_named or (is_alike and size > 3) else 6 * size * (other.style == RULED) + 8 * is_alike
    if max(first - own_last, own_first - last) > reach:
        return _NEVER
    return (
        (0 if is_named else 6)
        + (0 if is_alike else 4)
        + (0 if fits else 4)
        + 20 * (not other.words)
        + min(6, 2 * other.odd)
    )


@leaf
def _is_whole(atoms: Records, series: s.Record, first: int, last: int) -> bool:
    """Say whether a list stands by itself, and is no run of words in a sentence or of entries in a map."""
    opens = OPENERS[atoms[first - 1].kind] or LABEL_ENDS[atoms[first - 1].kind] or atoms[first].gap >= s.LINE
    closes = CLOSERS[atoms[last + 1].kind] or atoms[last + 1].gap >= s.LINE
    return bool(series.style != LIST or series.stacked or (opens and closes))


@leaf
def _detachable(data: Bytes, atoms: Records, series: s.Record, first: int, last: int) -> int:
    """Count the marks that a tokeniser might split from the words of a sentence."""
    count = 0
    for at in range(atoms[first].start + 1, atoms[last].end if series.style >= SPACED else 0):
        count += data[at - 1] != c.SPACE and (_CLOSING if series.style == SPACED else _DETACHABLE)[data[at]]
    is_sentence = atoms[first].flags & s.CAPITAL and _FINAL[atoms[last].kind]
    return count if series.style == STRING or is_sentence else 0


@leaf
def _tie_all(data: Bytes, atoms: Records, own: s.Record, other: s.Record, cells: Integers, found: bool) -> None:
    spare = own.count - own.label - other.count + other.label
    by_bytes = other.style == STRING or (other.style == SPACED and spare > 0 and own.count != other.count)
    word = cells[other.cell + other.label, 0]
    at = signed(atoms[word].start)
    end = atoms[word if other.style == STRING else cells[other.cell + other.count - 1, 1]].end
    by_character = other.style == STRING and atoms[word].words == 1
    other.taken |= found
    for k in range(own.label, own.count):
        start = at
        while found and by_bytes and at < (min(end, start + 3) if by_character else end) and data[at] != c.SPACE:
            at += 1
        if spare and at - start > 1 and _CLOSING[data[at - 1]]:
            at, spare = at - 1, spare - 1
        for i in range(cells[own.cell + k, 0], cells[own.cell + k, 1] + 1):
            if atoms[i].kind != s.TAG or atoms[i].form > s.UNTIED:
                continue
            if not found:
                atoms[i].form = s.UNTIED if own.tags > (2 if own.style == LIST else 3) else atoms[i].form
                continue
            cell = other.cell + (other.label if by_bytes else other.count - own.count + k)
            tie(atoms, i, s.PARALLEL, cells[cell, 0], cells[cell, 1], i, i)
            atoms[i].shape = own.cell + 1
            if by_bytes:
                atoms[i].offset_start, atoms[i].offset_end = start, at
        while at < end and data[at] == c.SPACE:
            at += 1
    for cell in range(other.cell, other.cell + other.count * (found and other.style != STRING)):
        if VALUES[atoms[cells[cell, 0]].kind] and atoms[cells[cell, 0]].form == s.UNPAIRED:
            atoms[cells[cell, 0]].form = s.UNTIED
