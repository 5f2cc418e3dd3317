"""Give each passage to the item that it is most like, so that an item's near twins are not flagged with it."""

from collections.abc import Iterable, Sequence

from contam.finders.reworded.bar import LEAST_DECOY, LEAST_KEPT
from contam.finders.reworded.search import Passage
from contam.text.arrays import Integers

_TIE = 0.5  # scores so close do not tell which item is meant
_PRESENT = LEAST_DECOY - 1
_STRETCH = 512  # characters


def winners(passages: Sequence[Passage], parents: Integers, items: int) -> list[Passage]:
    """Of the passages of one benchmark in one document, return the best of each item and decoy that has no better rival.

    A decoy is half of each parent, so it counts only where neither is about.
    """
    present = {passage.profile for passage in passages if not passage.is_decoy and passage.score >= _PRESENT}
    best: dict[int, Passage] = {}
    standing: dict[int, list[Passage]] = {}  # by each stretch of the document that they touch
    for passage in sorted(passages, key=lambda passage: -passage.score):
        if passage.score < LEAST_DECOY:
            break
        stretches = range(passage.span[0] // _STRETCH, passage.span[1] // _STRETCH + 1)
        if _is_beaten(passage, (rival for stretch in stretches for rival in standing.get(stretch, ()))):
            continue
        if not passage.is_decoy:
            for stretch in stretches:
                standing.setdefault(stretch, []).append(passage)
        if (
            present.isdisjoint(parents[passage.profile - items].tolist())
            if passage.is_decoy
            else passage.score >= LEAST_KEPT
        ):
            best.setdefault(passage.profile, passage)
    return [best[profile] for profile in sorted(best)]


def _is_beaten(passage: Passage, rivals: Iterable[Passage]) -> bool:
    start, end = passage.span
    for rival in rivals:
        shared = min(end, rival.span[1]) - max(start, rival.span[0])
        is_same_place = 2 * shared > min(end - start, rival.span[1] - rival.span[0])
        if is_same_place and (rival.score > passage.score + _TIE or rival.profile == passage.profile):
            return True
    return False
