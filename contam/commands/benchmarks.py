"""List the built-in benchmarks, and preview what a scan would search for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from contam.arguments import as_list
from contam.benchmarks.in_memory import Benchmarks, HeldBenchmark, RenamedBenchmark, benchmark_sources
from contam.benchmarks.load import find_spec
from contam.benchmarks.spec import read_spec
from contam.errors import ContamError
from contam.finders.overlap.preview import Preview, preview
from contam.shipped import shipped


@dataclass(frozen=True, slots=True)
class BuiltIn:
    name: str
    description: str
    hub: str
    split: str
    label_task: str | None
    spec: Path


def list_benchmarks() -> list[BuiltIn]:
    """Return the benchmarks that can be given by name."""
    specs = {path: read_spec(path) for path in shipped("benchmarks").values()}
    found = [BuiltIn(s.name, s.description, s.hub, s.split, s.label_task, path) for path, s in specs.items()]
    return sorted(found, key=lambda built_in: built_in.name)


def preview_benchmark(
    source: Benchmarks,
    *,
    input_field: str | None = None,
    answer_field: str | None = None,
    choices_field: str | None = None,
    limit: int | None = 3,
    ids: str | Sequence[str] = (),
) -> Preview:
    """Load a benchmark as `scan` does, and show the items with these `ids`, or else the first `limit`."""

    def previewed(path: str | Path) -> Preview:
        return preview(find_spec(path, input_field, answer_field, choices_field), as_list(ids), limit)

    one, *others = benchmark_sources(source)
    if others:
        raise ContamError("A preview shows one benchmark. Give them one at a time.")
    if isinstance(one, HeldBenchmark):
        with one.as_file() as file:
            return replace(previewed(file), name=one.name, location="in memory")
    return replace(previewed(one.source), name=one.name) if isinstance(one, RenamedBenchmark) else previewed(one)
