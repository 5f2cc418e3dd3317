"""Choose the items that a probe reads, and the demonstrations that it shows."""

import hashlib
import random
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path
from typing import TypeVar

from contam.benchmarks.item import Benchmark, Item
from contam.benchmarks.load import load_benchmark, load_benchmarks
from contam.corpus.storage import is_remote, without_credentials
from contam.errors import ContamError
from contam.progress import log
from contam.user_files import decode, split_lines
from contam.wording import some

T = TypeVar("T")

_LINE_FILES = (".txt", ".text", ".md", "")


@dataclass(frozen=True, slots=True)
class Data:
    """A benchmark or a file of texts, and how much of it to use."""

    source: str | Path
    input_field: str | None = None
    answer_field: str | None = None
    choices_field: str | None = None
    limit: int | None = None  # only the first so many items
    sample: int | None = None  # only so many, drawn at random
    seed: int = 0  # of every random draw in the probe
    max_words: int | None = None  # cut each input after so many words
    texts: tuple[str, ...] = ()  # texts given directly; `source` is then only their name

    @classmethod
    def of(cls, data: "str | Path | Data") -> "Data":
        return data if isinstance(data, Data) else cls(data)

    @property
    def is_lines(self) -> bool:
        if self.texts:
            return True
        path = Path(self.source)
        has_fields = self.input_field or self.answer_field or self.choices_field
        return path.suffix.lower() in _LINE_FILES and path.is_file() and not has_fields

    def beside(self, source: str | Path) -> "Data":
        """Describe the whole of another file that is laid out like this one."""
        return replace(self, source=source, limit=None, sample=None, texts=())

    def load(self, taken: Mapping[str, str] | None = None, structured: bool = False) -> Benchmark:
        """Load every item. With `structured`, even a .txt file is a benchmark. `taken` maps used names to places."""
        if self.texts or (self.is_lines and not structured):
            benchmark = self._as_typed(taken or {})
        else:
            (benchmark,) = load_benchmarks(
                [self.source],
                taken=taken,
                input_field=self.input_field,
                answer_field=self.answer_field,
                choices_field=self.choices_field,
            )
        if not self.max_words:
            return benchmark
        return replace(benchmark, items=tuple(map(self._shortened, benchmark.items)))

    def origin(self, taken: Mapping[str, str], suffix: str = "") -> dict[str, str]:
        """Name texts that are no benchmark, never as another file is named."""
        source = str(self.source)
        location = without_credentials(source) if is_remote(source) else str(Path(source).resolve())
        stem = (Path(location).name.partition(".")[0] or "texts") + suffix
        name = stem
        number = 1
        while taken.get(name, location) != location:
            number += 1
            name = f"{stem}-{number}"
        return {"name": name, "location": location}

    def select(self, items: Sequence[T]) -> list[T]:
        items = items[: self.limit]
        if self.sample is None or self.sample >= len(items):
            return list(items)
        rows = random.Random(self.seed).sample(range(len(items)), self.sample)
        return [items[row] for row in sorted(rows)]

    def cut(self, text: str) -> str:
        """End the text after `max_words` words."""
        if not self.max_words:
            return text
        words = re.finditer(r"\S+", text)
        last = next(islice(words, self.max_words - 1, None), None)
        return text[: last.end()] if last else text

    def _shortened(self, item: Item) -> Item:
        return replace(
            item,
            input=self.cut(item.input),
            context=self.cut(item.context),
            words=item.words[: self.max_words],
            tags=item.tags[: self.max_words],
        )

    def _as_typed(self, taken: Mapping[str, str]) -> Benchmark:
        """Take each line as typed. Scores join a scan by name and id, so both are a scan's where the items are."""
        lines = self.texts or self._lines()
        numbers = count()
        items = []
        for row, text in enumerate(lines):
            is_numbered = self.texts or text.strip()  # a scan gives a blank line no number
            item_id = str(next(numbers)) if is_numbered else f"line {row + 1}"
            items.append(Item(item_id, row, text))
        origin = self.origin(taken) if self.texts else self._origin_of_lines(lines, taken)
        fingerprint = hashlib.sha256(repr(tuple(items)).encode()).hexdigest()[:16]
        return Benchmark(origin["name"], tuple(items), fingerprint, origin)

    def _origin_of_lines(self, lines: Sequence[str], taken: Mapping[str, str]) -> dict[str, str]:
        """Take the name that a scan gives the file only if a scan reads the same items from it."""
        origin = self.origin(taken)
        with suppress(ContamError):  # then no scan can read it either
            scanned = load_benchmark(self.source)
            if [item.input for item in scanned.items] != [text for text in lines if text.strip()]:
                return self.origin(taken, "-lines")
            origin["name"] = load_benchmarks([self.source], taken=taken)[0].name
        return origin

    def _lines(self) -> list[str]:
        text = decode(self.source, Path(self.source).read_bytes())
        if not text:
            raise ContamError(f"{self.source}: the file is empty. Put one text on each line.")
        lines = split_lines(text)
        return lines if lines[-1] else lines[:-1]


def text_of(item: Item) -> str:
    """The item's input, after its passage if it has one."""
    return f"{item.context}\n{item.input}" if item.context else item.input


def name_of(benchmark: Benchmark, item: Item) -> str:
    return f"{benchmark.name}, item {item.id}"


def without_blanks(benchmark: Benchmark) -> Benchmark:
    """Leave out items that ask nothing: whatever a model said of them would be noise."""
    items = tuple(item for item in benchmark.items if text_of(item).strip() or item.choices)
    if not items:
        raise ContamError(f"{benchmark.name}: every text is empty. Check the file.")
    if blanks := len(benchmark.items) - len(items):
        log.warning(f"{benchmark.name}: left out, because they are empty: {blanks:,} of its items.")
    return replace(benchmark, items=items)


def without_overlap(pool: Benchmark, tested: Benchmark, use: str) -> list[Item]:
    """Return the items of `pool` that are not tested, and name the others."""
    seen = {_overlap_key(item) for item in tested.items}
    if shared := [item.id for item in pool.items if _overlap_key(item) in seen]:
        if len(shared) == len(pool.items):
            raise ContamError(
                f"{pool.name}: every item is also a test item of {tested.name}. Take {use} from another file."
            )
        log.warning(
            f"{pool.name}: left out of the {use}, because {tested.name} has them too: "
            f"{len(shared):,} of its items ({some(shared, 5)})."
        )
    return [item for item in pool.items if _overlap_key(item) not in seen]


def demonstration_pool(data: Data, demos: str | Path | None, shots: int) -> Benchmark | None:
    if shots and demos is None:
        raise ContamError(f"--shots {shots} needs examples to show. Name a training or development file with --demos.")
    if demos is None or not shots:
        return None
    return without_blanks(data.beside(demos).load(structured=True))


def draw(pool: Sequence[T], shots: int, seed: int | str) -> list[T]:
    if shots > len(pool):
        raise ContamError(f"--shots {shots}: only {len(pool)} demonstrations can be used. Ask for fewer, or give more.")
    return random.Random(seed).sample(pool, shots)


def _overlap_key(item: Item) -> tuple[str, ...]:
    """Two items are the same whatever their case, their spacing and the order of their choices."""
    text = "".join(item.words) or text_of(item)
    parts = [text, *sorted(item.choices)]
    return tuple("".join(part.casefold().split()) for part in parts)
