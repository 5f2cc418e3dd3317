"""Load a benchmark from a file, a folder, a spec or a built-in name."""

import hashlib
import os
import re
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

import msgspec

from contam.benchmarks.build import build_items
from contam.benchmarks.fields import Roles
from contam.benchmarks.files import list_folder, read_file
from contam.benchmarks.id_range import within
from contam.benchmarks.in_memory import BenchmarkSource, HeldBenchmark, RenamedBenchmark
from contam.benchmarks.item import Benchmark, Item
from contam.benchmarks.naming import benchmark_name, possible_names, subset_names
from contam.benchmarks.spec import Spec, read_spec
from contam.benchmarks.table import RecordTable
from contam.benchmarks.tagging import task_of
from contam.errors import ContamError
from contam.progress import log
from contam.resources import garbage_collection_paused
from contam.shipped import shipped

_CONTENT = attrgetter("id", "input", "choices", "answers", "context", "subset", "words", "tags")


@dataclass(frozen=True, slots=True)
class BenchmarkFile:
    """One of a benchmark's files, and the items that came from it."""

    table: RecordTable
    items: list[Item]
    roles: Roles | None  # None if it is empty


def load_benchmark(
    source: str | Path,
    *,
    input_field: str | None = None,
    answer_field: str | None = None,
    choices_field: str | None = None,
) -> Benchmark:
    """Load a file, a folder of files, a TOML spec, a built-in name, or `NAME=PATH` for a spec on a local copy."""
    benchmark, _ = read_benchmark(find_spec(source, input_field, answer_field, choices_field))
    return benchmark


def load_benchmarks(
    sources: Iterable[BenchmarkSource],
    *,
    input_field: str | None = None,
    answer_field: str | None = None,
    choices_field: str | None = None,
    taken: Mapping[str, str] | None = None,
    home: Path = Path(),
) -> list[Benchmark]:
    """Load several. One that is given twice is loaded once, and one whose name is in use gets a longer name.

    `taken` maps the names that a run already holds to their `origin["location"]`. The origin of a benchmark in
    memory is the file that it would be saved to in `home`.
    """
    load = partial(load_benchmark, input_field=input_field, answer_field=answer_field, choices_field=choices_field)
    loaded: dict[str, Benchmark] = {}
    for source in sources:
        place = {}
        if isinstance(source, HeldBenchmark):
            with source.as_file() as file:
                benchmark = load(file)
            place = {"path": str(source.place_in(home))}  # added last, since its folders make no good name
            origin = {**benchmark.origin, "location": place["path"], "path": ""}
            benchmark = replace(benchmark, name=source.name, origin=origin)
        elif isinstance(source, RenamedBenchmark):
            benchmark = replace(load(source.source), name=source.name)
        else:
            benchmark = load(source)
        if any(_is_same(benchmark, other) for other in loaded.values()):
            continue
        name = _free_name(benchmark, loaded, taken or {})
        if name != benchmark.name:
            log.warning("Another benchmark is named %s, so %s is named %s.", benchmark.name, source, name)
        loaded[name] = replace(benchmark, name=name, origin={**benchmark.origin, **place, "name": name})
    return list(loaded.values())


def _is_same(one: Benchmark, other: Benchmark) -> bool:
    return one.origin["location"] == other.origin["location"] and one.fingerprint == other.fingerprint


def _free_name(benchmark: Benchmark, loaded: Container[str], taken: Mapping[str, str]) -> str:
    def is_free(name: str) -> bool:
        taken_by_another = name in taken and taken[name] != benchmark.origin["location"]
        return name not in loaded and not taken_by_another

    return next(filter(is_free, possible_names(benchmark)))


def reload_benchmark(origin: Mapping[str, Any]) -> Benchmark:
    """Load again what `Benchmark.origin` describes. Compare fingerprints to see whether it has changed."""
    benchmark, _ = read_benchmark(spec_of(origin))
    return benchmark


def check_unchanged(benchmark: Benchmark, fingerprint: str) -> None:
    """Refuse a benchmark whose items are not those that were scanned for."""
    if benchmark.fingerprint != fingerprint:
        raise ContamError(f"{benchmark.origin['location']}: its items have changed since the scan. Scan it again.")


def spec_of(origin: Mapping[str, Any]) -> Spec:
    return msgspec.convert({key: value for key, value in origin.items() if key != "location"}, Spec)


def find_spec(source: str | Path, input_field: str | None, answer_field: str | None, choices_field: str | None) -> Spec:
    """Return the spec that `source` stands for, with the fields that were named."""
    name = str(source)
    local_copy = ""
    if not Path(name).exists():
        name, _, local_copy = name.partition("=")
    spec = _spec_named(name, may_be_data=name == str(source))
    if not (local_copy or spec.path or spec.hub):
        raise ContamError(f"{name}: the spec has neither `path` nor `hub`. Give it a local copy: {name}=PATH.")
    changes = {
        "input": input_field,
        "answer": answer_field,
        "choices": choices_field,
        "path": str(_absolute(local_copy)) if local_copy else None,
    }
    return msgspec.structs.replace(spec, **{key: value for key, value in changes.items() if value is not None})


def _spec_named(name: str, may_be_data: bool) -> Spec:
    """Return the spec in a TOML file, one for a file or folder of data, or a built-in one."""
    if name.lower().endswith(".toml") and Path(name).is_file():
        return read_spec(Path(name))
    if may_be_data and name and Path(name).exists():
        path = _absolute(name)
        return Spec(name=benchmark_name(path), path=str(path))
    built_in = {_letters(key): path for key, path in shipped("benchmarks").items()}
    if _letters(name) in built_in:
        return read_spec(built_in[_letters(name)])

    from difflib import get_close_matches

    near = get_close_matches(name.lower(), shipped("benchmarks"), n=1)
    hint = f" Did you mean {near[0]}?" if near else ""
    raise ContamError(f"{name}: no such file, folder or built-in benchmark.{hint} contam benchmarks lists them.")


def read_benchmark(spec: Spec) -> tuple[Benchmark, list[BenchmarkFile]]:
    """Load a benchmark, and keep its files' tables."""
    with garbage_collection_paused():  # collections would take most of the time, and loading makes no cycle
        files = _read_files(spec)
        items = tuple(item for file in files for item in file.items)
        fingerprint = _fingerprint(items)
    if not items:
        raise ContamError(f"{spec.path or spec.hub}: the benchmark is empty: it has no items. Check the file.")
    for file in files:
        if not file.items:
            log.warning("%s has no items.", file.table.path)
    if len({item.id for item in items}) < len(items):
        _refuse_repeated_id(files)
    location = str(Path(spec.path).resolve()) if spec.path else spec.hub
    benchmark = Benchmark(
        name=spec.name,
        items=items,
        fingerprint=fingerprint,
        origin={"location": location, **msgspec.to_builtins(spec)},
        label_task=spec.label_task or task_of(tag for item in items for tag in item.tags),
    )
    return benchmark, files


def _read_files(spec: Spec) -> list[BenchmarkFile]:
    files = []
    first_row = 0
    for subset, whole in _tables(spec):
        table = within(whole, *spec.id_range) if spec.id_range else whole
        if table.records:
            items, roles = build_items(table, spec, first_row, subset)
            files.append(BenchmarkFile(table, items, roles))
            first_row += len(items)
        else:
            files.append(BenchmarkFile(table, items=[], roles=None))
    return files


def _fingerprint(items: Iterable[Item]) -> str:
    contents = msgspec.msgpack.encode([_CONTENT(item) for item in items])
    return hashlib.sha256(contents).hexdigest()[:16]


def _tables(spec: Spec) -> Iterable[tuple[str, RecordTable]]:
    """Return each file's subset and records."""
    path = Path(spec.path)
    if not spec.path:
        from contam.benchmarks.hub import hub_tables

        return hub_tables(spec)
    if not path.exists():
        raise ContamError(f"{path}: no such file or folder. Check the path of {spec.name}.")
    paths = list_folder(path, spec) if path.is_dir() else [path]
    return zip(subset_names(paths), (read_file(file, spec) for file in paths), strict=True)


def _refuse_repeated_id(files: list[BenchmarkFile]) -> None:
    places: dict[str, str] = {}
    for file in files:
        for position, item in enumerate(file.items):
            if item.id in places:
                raise file.table.error(
                    position,
                    f"the id {item.id!r} is repeated: {places[item.id]} has it too. "
                    'Make the ids differ, or number the items by row with id = "" in a spec.',
                )
            places[item.id] = file.table.place(position)


def _letters(name: str) -> str:
    return re.sub("[-_]", "", name.lower())


def _absolute(path: str) -> Path:
    # Not resolved, because a link keeps its own name and suffix.
    return Path(os.path.normpath(Path(path).expanduser().absolute()))
