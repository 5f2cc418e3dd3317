"""Keep the state of a training from time to time, so that running it again resumes it."""

import pickle
import time
from pathlib import Path

import torch

from contam.models.optimisers import Optimiser
from contam.progress import log
from contam.store.atomic import building

SECONDS_BETWEEN = 60.0
_WORK_TO_WRITING = 20  # a large model's state takes long to write, so it is written less often


class Checkpoint:
    def __init__(self, path: Path | None, optimiser: Optimiser) -> None:
        """With no `path`, nothing is kept."""
        self._path = path
        self._optimiser = optimiser
        self._due = time.monotonic() + SECONDS_BETWEEN

    def resume(self) -> list[float]:
        """Restore the weights and the optimiser, and return the loss of each step that was already taken."""
        if self._path is None or not self._path.exists():
            return []
        try:
            state = torch.load(self._path, map_location="cpu", weights_only=True)
        except (OSError, RuntimeError, EOFError, pickle.UnpicklingError):
            log.warning(f"{self._path}: damaged, so this training starts again.")
            return []
        self._optimiser.restore(state["optimiser"])
        log.info(f"Resuming training after step {len(state['losses']):,}.")
        return list(state["losses"])

    def keep_if_due(self, losses: list[float]) -> None:
        started = time.monotonic()
        if self._path is None or started < self._due:
            return
        with building(self._path) as draft, draft.open("wb") as file:
            torch.save({"optimiser": self._optimiser.state(), "losses": losses}, file)
        ended = time.monotonic()
        self._due = ended + max(SECONDS_BETWEEN, _WORK_TO_WRITING * (ended - started))
