"""The folder that holds a tuned prompt or adapter, and what it was tuned for."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from contam.errors import ContamError, needs_extra
from contam.models.settings import Tuning
from contam.probes.tasks import PromptTask
from contam.progress import log
from contam.store.atomic import building
from contam.store.json_files import load_versioned, write_json

if TYPE_CHECKING:
    from contam.models.adapters import Adapter
    from contam.models.engine import Engine

_FORMAT = 1
_RECORD = "tuned.json"
_OWN_FILES = {_RECORD, "prompts.safetensors", "adapter_config.json", "adapter_model.safetensors"}


class TuningRecord(msgspec.Struct, frozen=True):
    format: int
    model: str
    version: str
    tuning: Tuning
    task: PromptTask  # with the one template that it was trained in


@dataclass(frozen=True, slots=True)
class SavedTuning:
    folder: str | Path  # as it was given, for messages and settings
    record: TuningRecord

    @classmethod
    def read(cls, folder: str | Path) -> "SavedTuning":
        path = Path(folder)
        if not (path / _RECORD).is_file() or not any(path.glob("*.safetensors")):
            raise ContamError(f"{path}: holds no tuned prompt. Give a folder that contam probe tune --save wrote.")
        return cls(folder, load_versioned(path / _RECORD, TuningRecord, _FORMAT))

    def attach(self, engine: "Engine") -> "Adapter":
        """Give the adapter to the engine's model, which must be the one that it was tuned on."""
        label = engine.model.label
        if self.record.version != engine.version:
            if self.record.model != label:
                raise ContamError(
                    f"{self.folder}: was tuned on {self.record.model}, not {label}. Name that model with --model."
                )
            log.warning(f"{label} has changed since {self.folder} was tuned on it.")
        with needs_extra("models"):
            from contam.models.adapters import attach

            return attach(engine, self.record.tuning, saved=Path(self.folder))


def check_free(folder: Path) -> None:
    """Saving replaces the whole folder, so it may hold only an earlier result."""
    names = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    is_earlier_result = _RECORD in names and names <= _OWN_FILES
    if folder.is_file() or (names and not is_earlier_result):
        raise ContamError(f"{folder}: holds other files, which saving would replace. Give --save a new folder.")


def save_tuning(folder: Path, engine: "Engine", adapter: "Adapter", tuning: Tuning, task: PromptTask) -> None:
    with building(folder) as draft:
        draft.mkdir()
        adapter.save(draft)
        write_json(draft / _RECORD, TuningRecord(_FORMAT, engine.model.label, engine.version, tuning, task))
