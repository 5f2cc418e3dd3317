"""The folder that holds a tuned prompt or adapter, and what it was tuned for."""

from pathlib import Path

import msgspec

from contam.errors import ContamError
from contam.execution.stores import load_versioned
from contam.models.settings import Tuning
from contam.probes.tasks import PromptTask

FORMAT = 1
RECORD = "tuned.json"


class Tuned(msgspec.Struct, frozen=True):
    format: int
    model: str
    version: str
    tuning: Tuning
    task: PromptTask  # with the one template that it was trained in


def read_tuned(folder: Path) -> Tuned:
    if not (folder / RECORD).is_file() or not any(folder.glob("*.safetensors")):
        raise ContamError(f"{folder}: holds no tuned prompt. Give a folder that contam probe tune --save wrote.")
    return load_versioned(folder / RECORD, Tuned, FORMAT)


def check_free(folder: Path) -> None:
    """Saving replaces the whole folder, so it may hold only an earlier result."""
    own = {RECORD, "prompts.safetensors", "adapter_config.json", "adapter_model.safetensors"}
    names = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    if folder.is_file() or (names and (RECORD not in names or names - own)):
        raise ContamError(f"{folder}: holds other files, which saving would replace. Give --save a new folder.")
