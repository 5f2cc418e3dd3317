"""The bar: the score at which a passage is taken for a rewording. The decoys raise it as the corpus grows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from contam.errors import ContamError

# A score is the log of the odds that a passage is a rewording, moved so that the least bar is a round number.
LEAST_BAR = 10.0
LEAST_KEPT = 9.0  # below it, a passage is not even `partial`
LEAST_DECOY = 7.0
NEARLY = 6.0  # it counts for nothing, but shows that an item is about
_ONE_IN = 1000  # items may be flagged by chance
_RANK = 3  # the best decoy alone would make the bar a matter of luck
_STEP = 0.01  # scores are rounded to it


class Rewordings(msgspec.Struct, frozen=True):
    """How one benchmark's rewordings were sought."""

    bar: float
    expected: float | None  # the items that chance alone should flag in all of the corpus; None with no decoys
    sought: int
    too_plain: int  # the items with too few telling words to be sought by them
    decoys: int
    encoder: str | None = None  # with one, translations were sought too


@dataclass(frozen=True, slots=True)
class Chance:
    """What the decoys of one benchmark show of chance, in one corpus.

    By chance, an item is as likely as a decoy to have any rank among them. So it beats the third best of 999 decoys
    three times in a thousand. Each further point makes that e times rarer, since scores are logs of odds.
    """

    decoys: int
    scores: Sequence[float]  # the best of each decoy that was found, in any order

    def share_above(self, bar: float) -> float:
        """Return the share of items that should reach a bar."""
        rank, score = self._landmark()
        return rank / (self.decoys + 1) * math.exp(score - bar)

    def bar(self, least: float) -> float:
        """Return the lowest bar that under one item in a thousand should reach."""
        if not self.scores:
            return least
        rank, score = self._landmark()
        return max(least, round(score + math.log(_ONE_IN * rank / (self.decoys + 1)) + _STEP, 2))

    def _landmark(self) -> tuple[int, float]:
        if len(self.scores) < _RANK:
            return len(self.scores) + 1, LEAST_DECOY
        return _RANK, sorted(self.scores)[-_RANK]


def check_bar(bar: float) -> None:
    if not LEAST_BAR <= bar < math.inf:
        raise ContamError(f"A bar of {bar} is out of range. Give {LEAST_BAR:g}, which is the default, or more.")
