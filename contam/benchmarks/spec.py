"""Specs: where a benchmark lives, and which of its fields mean what."""

import re
from pathlib import Path
from typing import Literal

import msgspec

from contam.errors import ContamError
from contam.user_files import TomlFile

# A dotted name; several, as a list or with commas; or alternatives with `|`. None recognises the usual names,
# and "" says that there is no such field.
Fields = str | list[str] | None
AnswerKind = Literal["text", "label", "letter", "index", "number"]


class Spec(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The keys of a TOML spec. docs/benchmarks.md describes each."""

    name: str = ""
    description: str = ""

    path: str = ""
    files: str = ""
    hub: str = ""
    config: str | list[str] = ""
    split: str = "test"
    revision: str = ""

    records: str = ""
    columns: list[str] = []
    answer_file: str = ""
    id_range: tuple[int, int] | None = None

    input: Fields = None
    choices: Fields = None
    answer: Fields = None
    context: Fields = None
    signature: Fields = None
    tests: Fields = None
    id: Fields = None
    subset: Fields = None
    words: Fields = None
    tags: Fields = None

    answer_is: AnswerKind | None = None
    separators: dict[str, str] = {}
    labels: list[str] | dict[str, str | list[str]] = []
    short_answer: str = r"####[ \t]*(\S.*?)\s*\Z"
    cloze: str = ""
    input_until: str = ""
    choices_after: str = r"\nOptions:\n"
    label_task: str | None = None

    @property
    def configs(self) -> list[str]:
        return [self.config] if isinstance(self.config, str) else self.config


def read_spec(path: Path) -> Spec:
    """Read a spec. It is named by its file, and its `path` starts from the file's folder."""
    file = TomlFile.read(path)
    spec = file.parse(Spec, f"A spec's keys are: {', '.join(Spec.__struct_fields__)}.")
    for name in ("short_answer", "cloze", "input_until", "choices_after"):
        try:
            re.compile(getattr(spec, name))
        except re.error as error:
            raise ContamError(f"{file.place(name)}: not a regular expression: {error}. Correct it.") from error
    local = str(path.absolute().parent / Path(spec.path).expanduser()) if spec.path else ""
    return msgspec.structs.replace(spec, name=spec.name or path.stem, path=local)
