"""What every result in a run has. Each kind of result is a subclass, in a file of its own under `kinds/`."""

import pkgutil
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

import msgspec
import pyarrow as pa

from contam.runs.completeness import Read
from contam.store.columns import COUNT, FLAG, TEXT

# What every result of a corpus has: the size of each source that it read, and the input that it could not read.
ACCOUNT_TABLES = {
    "sources": pa.schema({"command": TEXT, "name": TEXT, "source": TEXT, "documents": COUNT, "bytes": COUNT}),
    "problems": pa.schema({"command": TEXT, "shard": TEXT, "line": COUNT, "cause": TEXT, "to_end": FLAG}),
}


class Result(msgspec.Struct, frozen=True, tag_field="command"):
    """The outcome of one command for one benchmark, task or model."""

    name: str
    settings: dict[str, Any]
    totals: dict[str, Any]
    read: Read | None = None  # None if the command reads no corpus
    gaps: list[str] = []  # each reason why it is not complete, as a sentence
    work: str | None = None  # the folder of finished chunks that it was merged from

    SCHEMAS: ClassVar[Mapping[str, pa.Schema]] = {}  # the tables that join the run's own files

    @classmethod
    def kind(cls) -> str:
        return str(cls.__struct_config__.tag)

    @property
    def command(self) -> str:
        return self.kind()

    @property
    def complete(self) -> bool:
        return not self.gaps

    @property
    def awaits_slices(self) -> bool:
        """Whether a job array is still at work on it. Then it has no rows."""
        return self.read is not None and not self.read.finished and not self.totals

    @property
    def version(self) -> str | None:
        """Of the contam that made it."""
        return self.settings.get("contam")

    def tables(self) -> list[str]:
        """Name the tables that it must have."""
        return list(self.SCHEMAS)

    def inputs(self) -> list[str]:
        """Return the files besides the corpus that it was made from."""
        origin = self.settings.get("origin") or {}
        return [origin["location"]] if "location" in origin else []

    def outdated_by(self, results: Sequence["Result"]) -> str | None:
        """Say so, if it rests on another of the run's results that has changed since."""
        return None


def result_kinds() -> dict[str, type[Result]]:
    """Return each kind of result, by its command."""
    _import_kinds()
    return {kind.kind(): kind for kind in Result.__subclasses__()}


@cache
def _import_kinds() -> None:
    for module in pkgutil.iter_modules([str(Path(__file__).with_name("kinds"))]):
        import_module(f"contam.runs.kinds.{module.name}")
