"""Choose demonstrations that resemble the item, as many of each class (Gao, Fisch and Chen 2021)."""

import random
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from contam.errors import ContamError, needs_extra
from contam.probes.prompter import Example, Prompter
from contam.probes.tasks import PromptTask

# Half of the paper's 16 examples of a class. In a large file, the nearer half would be hardly nearer than the rest.
_MOST_NEIGHBOURS = 8


class Neighbours:
    """Knows how alike some examples are in meaning."""

    def __init__(self, task: PromptTask, examples: Sequence[Example], sentence_model: str, device: str) -> None:
        with needs_extra("models"):
            from contam.models.sentences import SentenceEncoder

        self._labelled = bool(task.labels)
        bare = task.bare()
        prompter = Prompter(bare, bare.templates[bare.first_template])
        texts = [f"{blank.before} {blank.after}".strip() for blank in map(prompter.blank, examples)]
        self._vectors = SentenceEncoder(sentence_model, device).encode(texts)
        self._rows = {example: row for row, example in enumerate(examples)}

    def draw(
        self, examples: Sequence[Example], pool: Sequence[Example], shots: int, seed: int | str
    ) -> list[list[Example]]:
        """Give each example `shots` others from `pool`. The classes take turns, each drawing from its nearer half."""
        classes = len(pool[0].options) if self._labelled else 1
        groups = [[shown for shown in pool if classes == 1 or shown.gold[0] == label] for label in range(classes)]
        vectors = [self._vectors[[self._rows[shown] for shown in group]] for group in groups]
        demonstrations = []
        for example in examples:
            chance = random.Random(f"{seed} {example.item.id}")
            by_class = []
            for label, group in enumerate(groups):
                ranked = np.argsort(-(vectors[label] @ self._vectors[self._rows[example]]), kind="stable")
                others = [group[row] for row in ranked[: shots + 2 * _MOST_NEIGHBOURS] if group[row] is not example]
                wanted = len(range(label, shots, classes))
                if wanted > len(others):
                    kind = f" of {example.options[label]}" if self._labelled else ""
                    raise ContamError(
                        f"--similar-demos: {example.name} needs {wanted} demonstrations{kind}, and only "
                        f"{len(others)} can be used. Give more examples."
                    )
                nearer = others[: max(wanted, min(len(others) // 2, _MOST_NEIGHBOURS))]
                by_class.append(chance.sample(nearer, wanted))
            demonstrations.append([shown for turn in zip_longest(*by_class) for shown in turn if shown])
        return demonstrations
