"""Fit the models that weigh a rewording's signs. `fit_rewordings.py` gathers their examples."""

from dataclasses import dataclass

import numpy as np
import torch

from contam.finders.reworded.network import Layers

# More of these can only raise a score, and more of those only lower it. Left free, a network learns the habits of the
# few benchmarks that it is fitted on: that a rewording never lists the choices, say.
RISING = {
    *("found", "share", "weaker half", "numbers found", "names found", "everyday share", "in order", "pairs"),
    *("pairs share", "answer found", "answer share", "choices found", "choices share", "terms", "general"),
    *("heavy share", "name"),
    *("words", "cosine", "lead", "margin", "whole cosine", "whole lead", "whole margin", "spelling"),
}
FALLING = {
    *("numbers missing", "other numbers", "names missing", "longer", "other words", "subject", "asks nothing"),
    *("missing", "no task", "longer text", "overhang", "shorter", "shorter text", "heaviest"),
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


def fit(examples, names, units, decay=1e-3):
    """Return a network whose score is the log of the odds. With no units, it is a logistic regression."""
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
        total += decay * (hidden.square().sum() + output.square().sum() + 0.3 * straight.square().sum())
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
        output=np.concatenate([output, straight, [constant - straight @ mean]]).round(4).tolist(),
    )
