"""Refuse to write a report over anything that the run rests on."""

from collections.abc import Iterator
from pathlib import Path

from contam.errors import ContamError
from contam.runs.run import Run


def check_target(run: Run, target: Path, folder: bool) -> None:
    if target.exists() and not (target.is_dir() if folder else target.is_file()):
        wanted = "a folder, for html" if folder else "a file, for this format"
        raise ContamError(f"{target}: is not {wanted}. Give --out another path.")
    place = target.resolve()
    if run.owns(target):
        raise ContamError(f"{target}: belongs to the run itself. Give --out another path.")
    if target.is_file():
        # A folder of inputs that also holds the run is not all input: an earlier report may be in it.
        inputs = (Path(location).resolve() for location in _inputs(run))
        if any(place.is_relative_to(path) and not run.path.resolve().is_relative_to(path) for path in inputs):
            raise ContamError(f"{target}: is an input of this run, or lies among them. Give --out another path.")


def _inputs(run: Run) -> Iterator[str]:
    if run.corpus:
        yield from run.corpus.inputs
        yield from (shard.location.removeprefix("file://") for shard in run.corpus.shards)
    for result in run.results():
        yield from result.inputs()
