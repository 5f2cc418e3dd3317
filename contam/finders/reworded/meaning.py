"""Measure how near a passage's vector is to an item's, beside how near it is to all the others.

Encoders differ in the range of their cosines, so each sign is a share of the way from the usual cosine up to 1.
"""

import numpy as np
from numpy.typing import NDArray

from contam.text.arrays import Integers

Vectors = NDArray[np.float32]

MEANING_SIGNS = ("cosine", "lead", "margin")

# These stand among the items, so that a small benchmark too shows what an ordinary cosine is.
BYSTANDERS = (
    "A baker has 24 rolls and sells half of them. How many are left?",
    "What is the total cost of the tickets?",
    "Which of the following statements is true?",
    "Why do leaves fall from the trees in autumn?",
    "Who wrote the first history of the city, and when?",
    "What happens to the body during sleep?",
    "Write a function that returns the sum of a list of numbers.",
    "Given a string, check whether it is valid.",
    "Solve the equation for x.",
    "Is it legal to park here on Sundays?",
    "Write a short letter to a friend about your holiday.",
    "How do I clean a frying pan?",
    "The committee will meet again next week to discuss the budget.",
    "The film is slow at first, but the ending is worth the wait.",
    "Patients were divided into two groups and followed for a year.",
    "Click the button below to download the file.",
)
_NEAREST = 5


class Crowd:
    """The vectors of one benchmark's items and of its decoys."""

    def __init__(self, vectors: Vectors, parents: Integers) -> None:
        """`vectors` are those of the items, and then of the `BYSTANDERS`."""
        self._vectors = vectors
        self._parents = parents
        self.items = len(vectors) - len(BYSTANDERS)
        # A mere mean would lie nearer to the middle than any item does, and so nearer to every passage.
        middle = vectors.mean(axis=0)
        sides = vectors[parents] - middle
        mixed = _unit(sides.sum(axis=1)) * np.linalg.norm(sides, axis=2).mean(axis=1, keepdims=True)
        self._decoys = _unit(middle + mixed)

    def nearest(self, passage: Vectors) -> list[int]:
        """Return the profiles of the two nearest items, and of the nearest decoy."""
        items = np.argsort(-(self._vectors[: self.items] @ passage), kind="stable")[:2].tolist()
        return [*items, self.items + int((self._decoys @ passage).argmax())] if len(self._decoys) else list(items)

    def signs(self, passage: Vectors, profile: int) -> list[float]:
        cosines = self._vectors @ passage
        usual = float(np.median(cosines))
        if profile < self.items:
            own = cosines.item(profile)
            cosines[profile] = -1
        else:
            own = float(self._decoys[profile - self.items] @ passage)
            cosines[self._parents[profile - self.items]] = -1
        others = np.partition(cosines, -_NEAREST)[-_NEAREST:]
        return [(own - other) / max(1 - usual, 1e-3) for other in (usual, float(others.max()), float(others.mean()))]


def _unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9), np.float32)
