"""Turn gradients into steps: Adafactor for what is trained beside a frozen model, AdamW for a whole one."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from transformers.optimization import Adafactor

from contam.models.settings import Tuning

_WARM_UP = 0.1  # of the steps
_LONGEST_GRADIENT = 1.0


class Optimiser:
    """Steps are taken on float32 copies of 16-bit weights, to which a small step would add nothing."""

    def __init__(self, parameters: Sequence[torch.nn.Parameter], tuning: Tuning) -> None:
        self._parameters = parameters
        self._exact = [parameter.detach().float() for parameter in parameters]  # of a float32 weight, only a view
        self._tuning = tuning
        self._rule: torch.optim.Optimizer
        if tuning.trains_whole_model:
            self._rule = torch.optim.AdamW(self._exact, lr=tuning.rate, weight_decay=0.01, fused=True)
        else:
            self._rule = Adafactor(
                self._exact, lr=tuning.rate, weight_decay=1e-5, relative_step=False, scale_parameter=False
            )

    def forget_gradients(self) -> None:
        for parameter in self._parameters:
            parameter.grad = None

    def step(self, number: int, steps: int) -> None:
        """Take the step of this number, from 0, of so many."""
        for parameter, exact in zip(self._parameters, self._exact, strict=True):
            exact.grad = None if parameter.grad is None else parameter.grad.float()
        self.forget_gradients()
        if self._tuning.trains_whole_model:
            torch.nn.utils.clip_grad_norm_(self._exact, _LONGEST_GRADIENT)
            rising = (number + 1) / (_WARM_UP * steps)
            falling = (steps - number) / ((1 - _WARM_UP) * steps)
            self._rule.param_groups[0]["lr"] = self._tuning.rate * min(rising, falling, 1)
        self._rule.step()
        self._rule.zero_grad()
        _copy(self._exact, self._parameters)

    def state(self) -> dict[str, Any]:
        return {"weights": self._exact, "rule": self._rule.state_dict()}

    def restore(self, state: dict[str, Any]) -> None:
        _copy(state["weights"], self._exact)
        _copy(self._exact, self._parameters)
        self._rule.load_state_dict(state["rule"])


@torch.no_grad()
def _copy(sources: Sequence[Tensor], targets: Sequence[Tensor]) -> None:
    for source, target in zip(sources, targets, strict=True):
        if source.data_ptr() != target.data_ptr():
            target.copy_(source)
