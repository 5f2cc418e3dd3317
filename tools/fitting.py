"""Fit the models that weigh a rewording's signs. `fit_rewordings.py` gathers their examples."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import torch

from contam.finders.reworded.network import Layers
from contam.finders.reworded.windows import SIGNS

DECAY = 1e-3
# More of these can only raise a score, and more of those only lower it. Left free, a network learns the habits of the
# few benchmarks that it is fitted on: that a rewording never lists the choices, say.
RISING = {
    *("found", "share", "weaker half", "numbers found", "names found", "everyday share", "in order", "pairs"),
    *("pairs share", "answer found", "answer share", "choices found", "choices share", "terms", "general"),
    *("heavy share", "name"),
    *("words", "cosine", "lead", "margin", "spelling"),
}
FALLING = {
    *("numbers missing", "other numbers", "names missing", "longer", "other words", "subject", "asks nothing"),
    *("missing", "no task", "longer text", "overhang", "shorter", "shorter text", "heaviest"),
    *("names lost", "new names", "new words", "new numbers"),
}


@dataclass
class Examples:
    signs: np.ndarray
    is_rewording: np.ndarray
    weights: np.ndarray

    @classmethod
    def joined(cls, parts):
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in cls.__annotations__))

    def where(self, mask):
        return Examples(self.signs[mask], self.is_rewording[mask], self.weights[mask])


class Truth:
    """Tell a passage that rewords its item from one that rewords no item that is sought."""

    def __init__(self, benchmarks, texts):
        self._texts = texts
        self._keys = [[(benchmark.name, item.id) for item in benchmark.items] for benchmark in benchmarks]
        self._sought = {key for keys in self._keys for key in keys}

    def examples(self, found):
        """`found` has the benchmark, item, text and signs of each passage. Of a text's own item, the first is taken.

        The item is None for a decoy.
        """
        own, others = {}, []
        for benchmark, item, number, signs in found:
            text = self._texts[number]
            if item is not None and (text.benchmark, text.item) == self._keys[benchmark][item]:
                own.setdefault(number, signs)
            elif (text.benchmark, text.item) not in self._sought:
                others.append(signs)
        sizes = Counter(self._texts[number].group for number in own)
        # A small group counts for nearly as much as a large one.
        weights = [(600 / sizes[self._texts[number].group]) ** 0.7 / 2 for number in own] + [0.5] * len(others)
        return Examples(np.array([*own.values(), *others]), np.arange(len(weights)) < len(own), np.array(weights))


def entries(passages):
    """Yield passages as `Truth` takes them, from pairs of a text's number and a passage.

    Decoys are left out, so that they still show what chance does. But there are few programming tasks to learn from,
    and all are much alike, so theirs are kept.
    """
    for number, one in passages:
        if not one.is_decoy or (len(one.signs) > len(SIGNS) and one.signs[SIGNS.index("code")]):
            yield one.benchmark, None if one.is_decoy else one.profile, number, one.signs


def unrelated(found, weight):
    signs = np.array([signs for *_, signs in found])
    return Examples(signs, np.zeros(len(signs), bool), np.full(len(signs), float(weight)))


def for_prose_and_code(examples, names, units, shifts):
    is_code = examples.signs[:, names.index("code")] > 0
    return {
        "prose": fit(examples.where(~is_code), names, units, shifts[0]),
        "code": fit(examples.where(is_code), names, units, shifts[1]),
    }


def fit(examples, names, units, shift):
    """Return a network whose score is the log of the odds, plus `shift`. With no units, it is a logistic regression."""
    torch.manual_seed(0)
    mean, spread = examples.signs.mean(0), examples.signs.std(0) + 1e-3
    inputs = torch.tensor((examples.signs - mean) / spread, dtype=torch.float32)
    truth = torch.tensor(examples.is_rewording, dtype=torch.float32)
    weights = torch.tensor(examples.weights / examples.weights[examples.is_rewording].sum(), dtype=torch.float32)
    direction = torch.tensor([(name in RISING) - (name in FALLING) for name in names], dtype=torch.float32)
    # Half of the units bend up and half bend down, which is enough for any rising function.
    bend = torch.tensor([1.0, -1.0]).repeat(units // 2)
    free = [0.3 * torch.randn(shape) for shape in ((units + 1, len(names)), (units + 1,), (units,))]

    def layers():
        rows = torch.where(direction == 0, free[0], direction * free[0].square())
        return rows[1:] * bend[:, None], free[1][1:], free[2].square() * bend, rows[0], free[1][0]

    def loss():
        optimiser.zero_grad()
        hidden, shifts, output, straight, constant = layers()
        scores = torch.relu(inputs @ hidden.T + shifts) @ output + inputs @ straight + constant
        total = torch.nn.functional.binary_cross_entropy_with_logits(scores, truth, weights, reduction="sum")
        total += DECAY * (hidden.square().sum() + output.square().sum() + 0.3 * straight.square().sum())
        total.backward()
        return total

    optimiser = torch.optim.LBFGS(
        [part.requires_grad_() for part in free], max_iter=300, history_size=20, line_search_fn="strong_wolfe"
    )
    optimiser.step(loss)
    hidden, shifts, output, straight, constant = (part.detach().double().numpy() for part in layers())
    hidden, straight = hidden / spread, straight / spread
    return Layers(
        signs=list(names),
        hidden=np.column_stack([hidden, shifts - hidden @ mean]).round(4).tolist(),
        output=np.concatenate([output, straight, [constant - straight @ mean + shift]]).round(4).tolist(),
    )
