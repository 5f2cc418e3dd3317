"""Keep finished pieces of a long job, so that running it again resumes it."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from contam.store.atomic import building


@dataclass(frozen=True, slots=True)
class Journal:
    folder: Path | None = None  # None keeps nothing
    scope: str = ""  # all that the pieces depend on, apart from their inputs

    def recall(self, inputs: Iterable[bytes], compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        """Return what `compute` gave for these inputs before, or else call it."""
        path = self.place(inputs, ".npy")
        if path is None:
            return compute()
        if path.exists():
            return np.asarray(np.load(path))
        values = compute()
        with building(path) as draft, draft.open("wb") as file:
            np.save(file, values)
        return values

    def place(self, inputs: Iterable[bytes], suffix: str) -> Path | None:
        """Name the file for what these inputs give, unless nothing is kept."""
        if self.folder is None:
            return None
        digest = hashlib.sha256(self.scope.encode())
        for part in inputs:
            digest.update(len(part).to_bytes(8) + part)
        return self.folder / f"{digest.hexdigest()[:32]}{suffix}"

    def narrowed(self, contents: Iterable[bytes] | None) -> "Journal":
        """Return a journal for work that also depends on `contents`; if those are unknown, one that keeps nothing."""
        if contents is None:
            return Journal()
        return Journal(self.folder, self.scope + "".join(hashlib.sha256(part).hexdigest() for part in contents))
