"""Where a profile was woken, find the passage that is most like it, and measure how like it is."""

import math

import numpy as np
from numpy.typing import NDArray

from contam.finders.reworded.lexicon import EVERYDAY, NAME, NUMBER, WORD, Terms, Weights
from contam.finders.reworded.profiles import Records
from contam.finders.reworded.waking import reach_of
from contam.finders.reworded.wording import ANSWER, OTHER_CHOICES, QUESTION
from contam.text.arrays import Bytes, Flags, Integers
from contam.text.jit import kernel, leaf, signed

Signs = NDArray[np.float32]

SIGNS = (
    "found",
    "share",
    "weaker half",
    "numbers found",
    "numbers missing",
    "other numbers",
    "names found",
    "names missing",
    "everyday share",
    "in order",
    "pairs",
    "pairs share",
    "longer",
    "shorter",
    "other words",
    "answer found",
    "answer share",
    "choices found",
    "choices share",
    "subject",
    "asks nothing",
    "code",
    "terms",
    "missing",
    "general",
    "heavy share",
    "size",
    "heaviest",
)
(
    _FOUND,
    _SHARE,
    _WEAKER_HALF,
    _NUMBERS_FOUND,
    _NUMBERS_MISSING,
    _OTHER_NUMBERS,
    _NAMES_FOUND,
    _NAMES_MISSING,
    _EVERYDAY_SHARE,
    _IN_ORDER,
    _PAIRS,
    _PAIRS_SHARE,
    _LONGER,
    _SHORTER,
    _OTHER_WORDS,
    _ANSWER_FOUND,
    _ANSWER_SHARE,
    _CHOICES_FOUND,
    _CHOICES_SHARE,
    _SUBJECT,
    _ASKS_NOTHING,
    _CODE,
    _TERMS,
    _MISSING,
    _GENERAL,
    _HEAVY_SHARE,
    _SIZE,
    _HEAVIEST,
) = range(len(SIGNS))
_COUNT = len(SIGNS)

_LEAST_SHARE, _LEAST_FOUND = 0.28, 6.0
_SPREAD = 0.15  # of its weight: what a passage pays for being as long as the question
_MARGIN = 10  # tokens around a passage, in which its asking word or its answer may stand
_SUBJECT_REACH = 200
_UNSEEN, _IN_PASSAGE, _BESIDE, _EARLIER = 0, 1, 2, 4


@kernel
def measure(
    text: Terms,
    bounds: Integers,
    woken: Integers,
    profiles: Records,
    slots: Records,
    lexicon: tuple[Bytes, Flags],
    slot_of: Terms,
    screen: Signs,
) -> tuple[Integers, Signs]:
    """Return a row of profile, document, first and last token for each likely passage, and a row of its signs.

    A passage is likely if its signs, weighed by `screen`, come to 0 or more. That has a row for prose and one for
    code, each with a constant at its end. `slot_of` has a place for each term, and is all -1 before and after.
    """
    passages = np.empty((len(woken), 4), np.int64)
    signs = np.empty((len(woken), _COUNT), np.float32)
    room = 0
    for number in woken[:, 0]:
        room = max(room, 3 * reach_of(profiles[number]) + profiles[number]["rest"])
    places, marks, totals = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room, np.float32)
    count = 0
    for number, document, token in woken:
        profile = profiles[number]
        own = slots[profile["first"] : profile["last"]]
        for at in range(len(own)):
            slot_of[own[at]["term"]] = at
        page = text[bounds[document] : bounds[document + 1]]
        first, last = _best_passage(page, token - bounds[document], profile, own, slot_of, places, marks)
        if first < last:
            signs[count] = 0
            _read_passage(page, first, last, profile, own, slot_of, lexicon[0], marks, totals, signs[count])
            _read_around(page, first, last, profile, own, slot_of, lexicon[1], marks, signs[count])
            _sum_up(profile, own, marks, signs[count])
            passages[count, 0], passages[count, 1] = number, document
            passages[count, 2], passages[count, 3] = bounds[document] + first, bounds[document] + last
            count += _weighed(signs[count], screen[signed(profile["is_code"])]) >= 0
        for at in range(len(own)):
            slot_of[own[at]["term"]] = -1
    return passages[:count], signs[:count]


@leaf
def _weighed(signs: Signs, weights: Weights) -> float:
    total = weights[_COUNT]
    for sign in range(_COUNT):
        total += signs[sign] * weights[sign]
    return float(total)


@leaf
def _best_passage(
    page: Terms, token: int, profile: Records, own: Records, slot_of: Terms, places: Integers, marks: Integers
) -> tuple[int, int]:
    """Return the tokens that hold most of the question's weight for their length, or none if they hold too little."""
    reach = reach_of(profile)
    least = max(_LEAST_FOUND, _LEAST_SHARE * profile["weight"])
    marks[: len(own)] = -1
    count = 0
    found = 0.0
    for at in range(max(0, token - reach), min(len(page), token + reach + reach // 2)):
        slot = slot_of[page[at]]
        if slot >= 0 and own[slot]["weight"] > 0 and own[slot]["text"] == QUESTION:
            places[count] = at
            count += 1
            found += own[slot]["weight"] * (marks[slot] == -1)
            marks[slot] = -2
    best, first, last = 0.0, 0, 0
    if found < least:
        return first, last
    cost = _SPREAD * profile["weight"] / profile["length"]
    for start in range(count):
        found = 0.0
        for end in range(start, count):
            length = places[end] - places[start] + 1
            if length > reach:
                break
            slot = slot_of[page[places[end]]]
            if marks[slot] != start:
                marks[slot] = start
                found += own[slot]["weight"]
                if found >= least and found - cost * length > best:
                    best, first, last = found - cost * length, places[start], places[end] + 1
    return first, last


@leaf
def _read_passage(
    page: Terms,
    first: int,
    last: int,
    profile: Records,
    own: Records,
    slot_of: Terms,
    kinds: Bytes,
    marks: Integers,
    in_order: Weights,
    signs: Signs,
) -> None:
    """Mark the slots that the passage has, and measure its order, its pairs of words and what else it holds."""
    marks[: len(own)] = _UNSEEN
    in_order[: len(own)] = 0  # by slot: the weight of the heaviest run in the item's order that ends with it
    other_words = other_numbers = words = pairs = 0
    for at in range(max(0, first - 2), min(len(page), last + 2)):
        slot = slot_of[page[at]]
        kind = kinds[page[at]]
        words += kind != EVERYDAY
        if slot < 0:
            other_words += kind == WORD
            other_numbers += kind == NUMBER
        elif own[slot]["text"] == QUESTION:
            if at > 0 and page[at - 1] == own[slot]["before"] and not marks[slot] & _BESIDE:
                marks[slot] |= _BESIDE
                pairs += 1
                signs[_PAIRS] += min(own[slot]["weight"], own[slot_of[page[at - 1]]]["weight"])
            marks[slot] |= _IN_PASSAGE
            if own[slot]["weight"] > 0:
                before = 0.0
                for earlier in range(slot):
                    before = max(before, in_order[earlier])
                in_order[slot] = before + own[slot]["weight"]
                signs[_IN_ORDER] = max(signs[_IN_ORDER], in_order[slot])
    signs[_PAIRS] = math.log1p(signs[_PAIRS])
    signs[_PAIRS_SHARE] = pairs
    signs[_OTHER_WORDS] = other_words / (words + 1)
    signs[_OTHER_NUMBERS] = other_numbers
    stretch = math.log((last - first + 4) / (profile["length"] + 4))
    signs[_LONGER], signs[_SHORTER] = max(stretch, 0.0), max(-stretch, 0.0)


@leaf
def _read_around(
    page: Terms,
    first: int,
    last: int,
    profile: Records,
    own: Records,
    slot_of: Terms,
    is_asking: Flags,
    marks: Integers,
    signs: Signs,
) -> None:
    """Mark the answer's and the choices' slots near the passage, and the slots that the text had used before it."""
    for at in range(
        max(0, first - _MARGIN),
        min(len(page), last + (1 + profile["is_code"]) * 3 * profile["rest"] // 2 + 2 * _MARGIN),
    ):
        slot = slot_of[page[at]]
        if slot >= 0 and own[slot]["text"] != QUESTION:
            marks[slot] |= _IN_PASSAGE
    for at in range(max(0, first - _SUBJECT_REACH), max(0, first - 2 * _MARGIN)):
        slot = slot_of[page[at]]
        if slot >= 0:
            marks[slot] |= _EARLIER
    asks = False
    for at in range(max(0, first - _MARGIN), min(len(page), last + _MARGIN)):
        asks |= is_asking[page[at]]
    signs[_ASKS_NOTHING] = profile["is_asking"] and not asks and not profile["is_code"]
    signs[_CODE] = profile["is_code"]


@leaf
def _tally(own: Records, marks: Integers, text: int, kind: int) -> tuple[float, float, int, int]:
    """Of the slots of one text and kind, or of any kind: the weight found and in all, and the same as counts."""
    found = total = 0.0
    seen = count = 0
    for at in range(len(own)):
        if own[at]["text"] == text and (kind < 0 or own[at]["kind"] == kind):
            is_seen = marks[at] & _IN_PASSAGE
            found += own[at]["weight"] * is_seen
            total += own[at]["weight"]
            seen += is_seen
            count += 1
    return found, total, seen, count


@leaf
def _sum_up(profile: Records, own: Records, marks: Integers, signs: Signs) -> None:
    found, total, seen, count = _tally(own, marks, QUESTION, -1)
    signs[_FOUND], signs[_SHARE] = math.log(found), found / total
    signs[_MISSING] = math.log1p(total - found)
    signs[_IN_ORDER] /= total
    signs[_PAIRS_SHARE] /= count
    _, _, everyday_seen, everyday = _tally(own, marks, QUESTION, EVERYDAY)
    signs[_EVERYDAY_SHARE] = (everyday_seen + 0.5) / (everyday + 1)
    signs[_TERMS] = math.log(seen - everyday_seen)
    weight, _, seen, count = _tally(own, marks, QUESTION, NUMBER)
    signs[_NUMBERS_FOUND], signs[_NUMBERS_MISSING] = math.log1p(weight), (count - seen) / (count + 1)
    signs[_OTHER_NUMBERS] /= signs[_OTHER_NUMBERS] + seen + 1
    weight, _, seen, count = _tally(own, marks, QUESTION, NAME)
    signs[_NAMES_FOUND], signs[_NAMES_MISSING] = math.log1p(weight), (count - seen) / (count + 1)
    weight, whole, _, _ = _tally(own, marks, ANSWER, -1)
    signs[_ANSWER_FOUND], signs[_ANSWER_SHARE] = math.log1p(weight), weight / (whole + 2)
    weight, whole, _, _ = _tally(own, marks, OTHER_CHOICES, -1)
    signs[_CHOICES_FOUND], signs[_CHOICES_SHARE] = math.log1p(weight), weight / (whole + 2)
    late = subject = general = heavy = heavy_found = 0.0
    for at in range(len(own)):
        if own[at]["text"] == QUESTION and own[at]["weight"] > 4.5:
            heavy += 1
            heavy_found += marks[at] & _IN_PASSAGE
        if own[at]["text"] == QUESTION and marks[at] & _IN_PASSAGE:
            general += own[at]["general"]
            signs[_HEAVIEST] = max(signs[_HEAVIEST], own[at]["weight"] / found)
            late += own[at]["weight"] * own[at]["is_late"]
            subject += own[at]["weight"] * (marks[at] & _EARLIER > 0)
    signs[_WEAKER_HALF] = 2 * min(late, found - late) / total
    signs[_SUBJECT] = subject / found
    signs[_GENERAL] = math.log(general)
    signs[_HEAVY_SHARE] = (heavy_found + 0.5) / (heavy + 1)
    signs[_SIZE] = math.log(profile["length"])
