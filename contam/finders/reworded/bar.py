"""The bar: the score at which a passage is taken for a rewording. The decoys raise it as the corpus grows."""

import math

import msgspec

from contam.errors import ContamError

# A score is the log of the odds that a passage is a rewording, moved so that the least bar is a round number.
LEAST_BAR = 10.0
LEAST_KEPT = 9.0  # below it, a passage is not even `partial`
LEAST_DECOY = 7.0
_ONE_IN = 1000  # items may be flagged by chance
_STEP = 0.01  # scores are rounded to it


class Rewordings(msgspec.Struct, frozen=True):
    """How one benchmark's rewordings were sought."""

    bar: float
    expected: float  # the items that chance alone should flag, in all of the corpus
    sought: int
    too_plain: int  # the items with too few telling words to be sought by them
    decoys: int
    encoder: str | None = None  # with one, translations were sought too


def bar_of(best_decoy: float | None, decoys: int, least: float) -> float:
    """Return the bar that under one item in a thousand passes by chance.

    By chance, an item is as likely as any one decoy to score highest. So it beats the best of a thousand decoys once in
    1,001 times. Each further point makes that e times rarer, which makes up for a small benchmark's fewer decoys.
    """
    if best_decoy is None:
        return least
    return max(least, round(best_decoy + _STEP + max(0.0, math.log(_ONE_IN / (decoys + 1))), 2))


def expected_by_chance(best_decoy: float | None, decoys: int, bar: float, items: int) -> float:
    lead = bar - (LEAST_DECOY if best_decoy is None else best_decoy)
    return float(f"{items * math.exp(-lead) / (decoys + 1):.2g}")


def check_bar(bar: float) -> None:
    if not LEAST_BAR <= bar < math.inf:
        raise ContamError(f"A bar of {bar} is out of range. Give {LEAST_BAR:g}, which is the default, or more.")
