"""The four ways to spell a task's labels."""

import random
from collections.abc import Mapping, Sequence

from contam.errors import ContamError

LABEL_SETS = ("original", "shuffled", "proxy", "words")
_FIRST_PROXY = 11  # so that the numbers have the same length, and 0 and 1 suggest nothing


def parse_label_sets(names: Sequence[str]) -> list[str]:
    """Return the names of label sets, which may be joined by commas."""
    joined = names if isinstance(names, str) else ",".join(names)
    found = list(dict.fromkeys(name.strip().lower() for name in joined.split(",")))
    for name in found:
        if name not in LABEL_SETS:
            raise ContamError(f"--label-set {name}: unknown. Choose from {', '.join(LABEL_SETS)}.")
    return found


def spell(labels: Sequence[str], label_set: str, words: Mapping[str, str], seed: int) -> dict[str, str]:
    """Map each label to what stands for it in prompts."""
    spelt = list(labels)
    if label_set == "words":
        spelt = [words[label] for label in labels]
    elif label_set == "proxy":
        spelt = [str(_FIRST_PROXY + number) for number in range(len(labels))]
    elif label_set == "shuffled":
        if len(labels) < 2:
            raise ContamError("--label-set shuffled needs two labels or more to swap. Leave it out.")
        shuffle = random.Random(seed).shuffle
        while any(new == old for new, old in zip(spelt, labels, strict=True)):
            shuffle(spelt)
    return dict(zip(labels, spelt, strict=True))
