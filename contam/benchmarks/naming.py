"""Name a benchmark, and its subsets, after its files."""

import os
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from contam.benchmarks.files import uncompressed_path
from contam.benchmarks.item import Benchmark

_SPLIT = r"(?:test|train|dev|val|valid|validation|eval)"
_SHARD_NUMBER = re.compile(r"-\d{5}-of-\d{5}(-[0-9a-f]+)?$")
_MOST_FOLDERS = 3  # in a benchmark's name


def benchmark_name(path: Path) -> str:
    """Name a benchmark for its file or folder. A split alone says too little: gsm8k/test.jsonl is `gsm8k-test`."""
    stem = path.name if path.is_dir() else _stem(path)
    if re.fullmatch(_SPLIT, stem, re.IGNORECASE):
        return f"{path.parent.name}-{stem}".lstrip("-")
    return stem


def possible_names(benchmark: Benchmark) -> Iterator[str]:
    """Yield its own name, then ever longer ones with its folders in front, then numbered ones."""
    name = benchmark.name
    yield name
    folders = Path(benchmark.origin.get("path", "")).parents[:-1]
    for folder in folders[:_MOST_FOLDERS]:
        if not name.startswith(f"{folder.name}-"):
            name = f"{folder.name}-{name}"
            yield name
    for number in count(2):
        yield f"{benchmark.name}-{number}"


def subset_names(paths: list[Path]) -> list[str]:
    """Name files by what tells them apart: test/anatomy_test.csv becomes `anatomy`."""
    root = os.path.commonpath([path.parent for path in paths])
    names = [path.relative_to(root).with_name(_stem(path)).as_posix() for path in paths]
    if len(set(names)) == 1:
        return [""] * len(names)
    endings = set(map(_split_ending, names))
    if len(endings) > 1:
        return names
    shared_ending = endings.pop()
    return [name.removesuffix(shared_ending) for name in names]


def _split_ending(name: str) -> str:
    ending = re.search(rf"[-_./]{_SPLIT}$", name, re.IGNORECASE)
    return ending[0] if ending else ""


def _stem(path: Path) -> str:
    return _SHARD_NUMBER.sub("", uncompressed_path(path).stem)
