"""Turn places in UTF-8 into characters, and back."""

import numpy as np

from contam.text.arrays import Integers

_NONE: Integers = np.empty(0, np.int64)


class Characters:
    """The text in `data[low:high]`. Only its bytes that continue a character are remembered."""

    def __init__(self, data: bytes, low: int, high: int) -> None:
        text = data[low:high]
        self._low = low
        # As signed bytes, those that continue a character are the ones below -64.
        self._continuations = _NONE if text.isascii() else np.flatnonzero(np.frombuffer(text, np.int8) < -64)

    def at(self, places: Integers) -> Integers:
        """Return how many characters of the text come before each place in `data`."""
        offsets = places - self._low
        return offsets - self._continuations.searchsorted(offsets)

    def places(self, characters: Integers) -> Integers:
        """Return where in `data` each character begins."""
        characters_begun = self._continuations - np.arange(len(self._continuations))
        return self._low + characters + characters_begun.searchsorted(characters, "right")
