"""The first sieve: wake a profile where several pairs of its rarer terms stand close together.

Any one word is in hundreds of items, but few items share a pair. So the work hardly grows with the number of items.
"""

from typing import NamedTuple

import numpy as np

from contam.finders.reworded.lexicon import Terms
from contam.finders.reworded.profiles import Records
from contam.finders.reworded.wording import QUESTION
from contam.text.arrays import Bytes, Hashes, Integers
from contam.text.bloom import enter, may_hold, slot_of
from contam.text.jit import inlined, kernel, leaf, signed
from contam.text.simd import prefetch, trailing_zeros

_TERM_BITS = 5
_MOST_TERMS = 1 << _TERM_BITS  # of a profile
# A pair is the top of its key, its profile, and the place of each of its terms in that profile's sleeper.
_KEY = np.uint64(0xFFFFFFFF00000000)
_ONE = np.uint64(1)
_MIX = np.uint64(0x9E3779B97F4A7C15)

# Times are counted in tokens, on a clock that runs on from batch to batch, so that nothing need be cleared.
_SLEEPER = np.dtype(
    [
        ("expires", np.int32),
        ("quiet_until", np.int32),
        ("seen", np.uint32),  # a bit for each of its terms
        ("weight", np.uint16),
        ("needs", np.uint16),
        ("reach", np.uint32),
        ("weights", np.uint8, _MOST_TERMS),
        ("terms", np.int32, _MOST_TERMS),
    ]
)
_TENTHS = 10  # weights here are whole numbers
_NEAR_IN_TEXT = 16  # tokens between the terms of a pair
_FOLLOWERS = 4  # each term is paired with so many of the next
_AHEAD = 8  # hits whose memory is fetched before it is needed
_ENOUGH = 20  # weight that wakes a profile, however long
_STRETCH = 4096  # tokens whose pairs are held at once
_LATEST = 1 << 30

# For each token that is in pairs: its place, its term mixed, and a bit for each earlier one that it makes a hit with.
# The third array lists those that still look back.
Work = tuple[Terms, Hashes, Terms, Terms]


class Mesh(NamedTuple):
    """How much it takes to wake a profile."""

    pair: float  # the least weight of a pair in general text
    share: float  # of the weight of the profile's terms that are in pairs
    weight: float
    spared: float  # how much rarer the terms and pairs of the longest questions must be


@inlined
def reach_of(profile: Records) -> int:
    """Return the most tokens that a rewording of a question takes."""
    return 3 * signed(profile["length"]) // 2 + (40 if profile["is_code"] else 16)


class Sieve:
    def __init__(self, profiles: Records, slots: Records, terms: int, mesh: Mesh) -> None:
        self._sleepers = np.zeros(len(profiles), _SLEEPER)
        self._is_paired = np.zeros(terms, np.uint8)
        pairs = np.sort(_pairs(profiles, slots, tuple(mesh), self._sleepers, self._is_paired))
        self._table = (pairs, *_ways_in(pairs))
        self._clock = 0

    def wake(self, text: Terms, bounds: Integers) -> Integers:
        """Return a row of profile, document and token for each place that is worth a look."""
        if self._clock + len(text) > _LATEST:
            self._sleepers["expires"] = self._sleepers["quiet_until"] = 0
            self._clock = 0
        self._clock += len(text)
        return _wake(text, bounds, self._clock - len(text), self._is_paired, self._table, self._sleepers)


@inlined
def _mixed(term: int) -> np.uint64:
    spread = np.uint64(term) * _MIX
    return (spread ^ (spread >> np.uint64(29))) * _MIX


@kernel
def _pairs(profiles: Records, slots: Records, mesh: tuple[float, ...], sleepers: Records, is_paired: Bytes) -> Hashes:
    """Give each sleeper its profile's heaviest terms, and return their pairs."""
    least_pair, share, least_weight, most_spared = mesh
    pairs = np.empty(_MOST_TERMS * _FOLLOWERS * len(profiles), np.uint64)
    chosen = np.empty(_MOST_TERMS, np.int64)
    count = 0
    for number in range(len(profiles)):
        profile, sleeper = profiles[number], sleepers[number]
        own = slots[profile["first"] : profile["last"]]
        size = _choose(own, 0.0, chosen) if profile["weight"] else 0
        # A long question has rare terms and pairs to spare, and common ones cost the most.
        spared = most_spared * size / _MOST_TERMS
        size = _choose(own, 1 + spared, chosen) if size else 0
        least = least_pair + spared
        paired = total = 0
        for one in range(size):
            first = own[chosen[one]]
            sleeper["terms"][one], sleeper["weights"][one] = first["term"], _TENTHS * first["weight"]
            for other in range(one + 1, min(size, one + 1 + _FOLLOWERS)):
                second = own[chosen[other]]
                if first["general"] + second["general"] >= least:
                    key = (_mixed(first["term"]) + _mixed(second["term"])) & _KEY
                    pairs[count] = key | np.uint64((number << _TERM_BITS | one) << _TERM_BITS | other)
                    count += 1
                    paired |= 1 << one | 1 << other
            if paired >> one & 1:
                is_paired[first["term"]] = True
                total += sleeper["weights"][one]
        sleeper["needs"] = min(max(share * total, _TENTHS * least_weight), _TENTHS * _ENOUGH)
        sleeper["reach"] = reach_of(profile)
    return pairs[:count]


@leaf
def _choose(own: Records, least: float, chosen: Integers) -> int:
    """List the heaviest slots of a question, in their order, and return their number."""
    size = 0
    for at in range(len(own)):
        if own[at]["text"] != QUESTION or own[at]["weight"] < 1 or own[at]["general"] < least:
            continue
        if size == _MOST_TERMS:
            lightest = 0
            for one in range(size):
                lightest = one if own[chosen[one]]["weight"] < own[chosen[lightest]]["weight"] else lightest
            if own[chosen[lightest]]["weight"] >= own[at]["weight"]:
                continue
            size -= 1
            for one in range(lightest, size):
                chosen[one] = chosen[one + 1]
        chosen[size] = at
        size += 1
    return size


@kernel
def _ways_in(pairs: Hashes) -> tuple[Hashes, Terms]:
    """Return a filter of the pairs' keys, and where the pairs of each stretch of keys begin."""
    bloom = np.zeros(len(pairs) // 3 + 1, np.uint64)
    firsts = np.zeros(len(pairs) // 2 + 2, np.int32)
    for pair in pairs:
        enter(bloom, _filtered(pair & _KEY))
        firsts[signed(slot_of(pair, len(firsts) - 1)) + 1] += 1
    for stretch in range(1, len(firsts)):
        firsts[stretch] += firsts[stretch - 1]
    return bloom, firsts


@inlined
def _filtered(key: np.uint64) -> np.uint64:
    return key | key >> np.uint64(12) & np.uint64(0xF0000000)  # The filter reads four bits more than a pair keeps.


@kernel
def _wake(
    text: Terms, bounds: Integers, clock: int, is_paired: Bytes, table: tuple[Hashes, Hashes, Terms], sleepers: Records
) -> Integers:
    pairs, bloom, firsts = table
    room = min(len(text), _STRETCH) + _NEAR_IN_TEXT + 2
    work = np.empty(room, np.int32), np.zeros(room, np.uint64), np.empty(room, np.int32), np.empty(room, np.int32)
    hits, entries = np.empty(room * _NEAR_IN_TEXT, np.uint64), np.empty((room * _NEAR_IN_TEXT, 2), np.int32)
    woken = [signed(0)][:0]
    for document in range(len(bounds) - 1):
        end = bounds[document + 1]
        for start in range(bounds[document], end, _STRETCH):
            first = max(bounds[document], start - _NEAR_IN_TEXT)
            stretch = text[first : min(end, start + _STRETCH)]
            found = _hits(stretch, start - first, is_paired, bloom, work, hits)
            # Each hit misses the processor's cache three times. One step at a time for them all, those waits overlap.
            for hit in range(found):
                slot = signed(slot_of(hits[hit], len(firsts) - 1))
                entries[hit, 0], entries[hit, 1] = firsts[slot], firsts[slot + 1]
                prefetch(pairs, signed(firsts[slot]))
            for hit in range(found):
                soon = min(entries[min(hit + _AHEAD, found - 1), 0], len(pairs) - 1)
                prefetch(sleepers, signed((pairs[soon] & ~_KEY) >> np.uint64(2 * _TERM_BITS)))
                token, back = divmod(signed(hits[hit] & ~_KEY), _NEAR_IN_TEXT)
                terms = stretch[token] + stretch[token - back - 1]
                for entry in range(entries[hit, 0], entries[hit, 1]):
                    pair = signed(pairs[entry] & ~_KEY)
                    number = pair >> 2 * _TERM_BITS
                    is_its_key = not (pairs[entry] ^ hits[hit]) & _KEY
                    if is_its_key and _is_woken(sleepers[number], pair, terms, clock + first + token, clock + end):
                        woken.extend((number, document, first + token))
    return np.array(woken).reshape(-1, 3)


@leaf
def _hits(text: Terms, start: int, is_paired: Bytes, bloom: Hashes, work: Work, hits: Hashes) -> int:
    """List the pairs that end from `start` on and that the filter may hold, and return their number.

    A hit is the pair's key, its second token and the way back to its first. No processor could guess which tokens are
    in pairs, or how many stand near each other, so the lists here are all made without a branch.
    """
    tokens, mixed, seekers, ways_back = work
    tokens[0] = -2 * _NEAR_IN_TEXT  # out of any token's reach
    count = _ONE
    for token in range(np.uint64(len(text))):
        tokens[count] = token
        count += np.uint64(is_paired[np.uint64(text[token])])
    seeking = np.uint64(0)
    for at in range(_ONE, count):
        mixed[at], ways_back[at] = _mixed(text[np.uint64(tokens[at])]), 0
        seekers[seeking] = at
        seeking += np.uint64(tokens[at] >= start)
    back = _ONE
    while seeking:
        seeking = _probe(bloom, work, seeking, back)
        back += _ONE
    found = 0
    for at in range(_ONE, count):
        while ways_back[at]:
            earlier = at - np.uint64(trailing_zeros(np.uint64(ways_back[at])))
            ways_back[at] &= ways_back[at] - 1
            place = signed(tokens[at]) * _NEAR_IN_TEXT + tokens[at] - tokens[earlier] - 1
            hits[found] = (mixed[at] + mixed[earlier]) & _KEY | np.uint64(place)
            found += 1
    return found


@inlined
def _probe(bloom: Hashes, work: Work, seeking: np.uint64, back: np.uint64) -> np.uint64:
    """Pair each seeker with the token so far `back` in the list, and return how many seek on.

    One stops where it is out of reach, or at its own term, which has made the pairs before that.
    """
    tokens, mixed, seekers, ways_back = work
    kept = np.uint64(0)
    for seeker in range(seeking):
        at = np.uint64(seekers[seeker])
        own, other = mixed[at], mixed[at - back]
        goes_on = (tokens[at] - tokens[at - back] <= _NEAR_IN_TEXT) & (own != other)
        ways_back[at] |= np.uint64(goes_on & may_hold(bloom, _filtered((own + other) & _KEY))) << back
        seekers[kept] = at
        kept += np.uint64(goes_on)
    return kept


@inlined
def _is_woken(sleeper: Records, pair: int, terms: int, now: int, end: int) -> bool:
    """`terms` is the sum of the pair's terms, and `end` the time at which the document ends."""
    one, other = pair >> _TERM_BITS & _MOST_TERMS - 1, pair & _MOST_TERMS - 1
    is_this_pair = sleeper["terms"][one] + sleeper["terms"][other] == terms  # and not just its key
    if not is_this_pair or now < sleeper["quiet_until"]:
        return False
    if now >= sleeper["expires"]:
        sleeper["seen"] = sleeper["weight"] = 0
    for place in (one, other):
        if not sleeper["seen"] >> place & 1:
            sleeper["seen"] |= 1 << place
            sleeper["weight"] += sleeper["weights"][place]
            sleeper["expires"] = min(now + sleeper["reach"] // 2, end)
    if sleeper["weight"] < sleeper["needs"]:
        return False
    sleeper["quiet_until"] = min(now + sleeper["reach"] // 2, end)
    sleeper["expires"] = now
    return True
