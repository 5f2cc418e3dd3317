"""The folder that holds a tuned prompt, adapter or model, and what it was tuned for."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from contam.errors import ContamError, needs_extra
from contam.models.settings import Tuning
from contam.probes.job import ProbeJob
from contam.probes.tasks import PromptTask
from contam.progress import log
from contam.store.atomic import building
from contam.store.json_files import load_versioned, read_if_sound, write_json

if TYPE_CHECKING:
    from contam.models.adapters import Adapter
    from contam.models.engine import Engine

_FORMAT = 2
_RECORD = "tuned.json"
_ADAPTER_FILES = ("prompts.safetensors", "adapter_config.json", "adapter_model.safetensors")


class TuningRecord(msgspec.Struct, frozen=True):
    format: int
    model: str
    version: str
    tuning: Tuning
    task: PromptTask  # with the one template that it was trained in
    files: tuple[str, ...] = _ADAPTER_FILES  # all that was saved beside this record
    training: str = ""  # a digest of its settings and examples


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

    def check_task(self, task: PromptTask, shots: int) -> None:
        """A classifier would misread any other prompt, and knows its classes only by their order."""
        own = self.record.task
        same = (task.templates, task.instruction, list(task.labels)) == (own.templates, "", list(own.labels))
        if self.record.tuning.gives_classifier and (shots or not same):
            raise ContamError(
                f"{self.folder}: holds a classifier, which reads the bare text. "
                "Leave out --task, --template, --instruction and --shots."
            )

    def load(self, job: ProbeJob) -> tuple["Engine", "Adapter | None"]:
        """Load the job's model as it was tuned. It must be the model that was tuned."""
        if not self.record.tuning.trains_whole_model:
            engine = job.load_engine()
            return engine, self._attach(engine)
        self._check_model(job.model.label)
        job.model = replace(job.model, name=str(Path(self.folder).resolve()), revision=None)
        engine = job.load_engine()
        if not self.record.tuning.gives_classifier:
            return engine, None
        from contam.models.whole import Classifier

        classifier = Classifier(engine, len(self.record.task.labels), self.record.tuning.seed)
        classifier.load(Path(self.folder))
        return engine, classifier

    def _check_model(self, label: str) -> None:
        tuned = self.record.model
        if tuned != label and Path(tuned).resolve() != Path(label).resolve():
            raise ContamError(f"{self.folder}: was tuned on {tuned}, not {label}. Name that model with --model.")

    def _attach(self, engine: "Engine") -> "Adapter":
        label = engine.model.label
        if self.record.version != engine.version:
            self._check_model(label)
            log.warning(f"{label} has changed since {self.folder} was tuned on it.")
        with needs_extra("models"):
            from contam.models.adapters import attach

            return attach(engine, self.record.tuning, saved=Path(self.folder))


def check_free(folder: Path) -> None:
    """Saving replaces the whole folder, so it may hold only an earlier result."""
    names = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    record = read_if_sound(folder / _RECORD, TuningRecord)
    is_earlier_result = _RECORD in names and names <= {_RECORD, *(record.files if record else _ADAPTER_FILES)}
    if folder.is_file() or (names and not is_earlier_result):
        raise ContamError(f"{folder}: holds other files, which saving would replace. Give --save a new folder.")


def holds_training(folder: Path, training: str) -> bool:
    record = read_if_sound(folder / _RECORD, TuningRecord)
    return record is not None and record.training == training


def save_tuning(
    folder: Path, engine: "Engine", adapter: "Adapter", tuning: Tuning, task: PromptTask, training: str
) -> None:
    with building(folder) as draft:
        draft.mkdir()
        adapter.save(draft)
        files = tuple(sorted(path.name for path in draft.iterdir()))
        record = TuningRecord(_FORMAT, engine.model.label, engine.version, tuning, task, files, training)
        write_json(draft / _RECORD, record)
