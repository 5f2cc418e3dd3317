"""List the built-in benchmarks, and preview what a scan would search for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from os.path import commonprefix
from pathlib import Path

from contam.arguments import as_list
from contam.benchmarks.item import Item
from contam.benchmarks.load import find_spec, read_benchmark
from contam.benchmarks.spec import read_spec
from contam.errors import ContamError
from contam.shipped import shipped

_TEMPLATES, _OPENING = 5, 40


@dataclass(frozen=True, slots=True)
class BuiltIn:
    name: str
    description: str
    hub: str
    split: str
    label_task: str | None
    spec: Path


@dataclass(frozen=True, slots=True)
class Template:
    """Wording that many items share, and that therefore counts for none of them."""

    text: str
    items: int


@dataclass(frozen=True, slots=True)
class ItemPreview:
    item: str
    row: int
    subset: str
    input: str
    choices: tuple[str, ...]
    answers: tuple[str, ...]
    context: str
    words: tuple[str, ...]
    tags: tuple[str, ...]
    too_short: bool
    template_spans: list[int]  # starts and ends in `input`


@dataclass(frozen=True, slots=True)
class Preview:
    name: str
    location: str
    fingerprint: str
    label_task: str | None
    files: int
    fields: dict[str, list[str]]  # by the part that they play
    items: int
    with_answer: int
    subsets: dict[str, int]
    too_short: list[str]  # ids
    with_template: int
    templates: list[Template]  # the commonest
    shown: list[ItemPreview]


def list_benchmarks() -> list[BuiltIn]:
    """Return the benchmarks that can be given by name."""
    specs = {path: read_spec(path) for path in shipped("benchmarks").values()}
    found = [BuiltIn(s.name, s.description, s.hub, s.split, s.label_task, path) for path, s in specs.items()]
    return sorted(found, key=lambda built_in: built_in.name)


def preview_benchmark(
    source: str | Path,
    *,
    input_field: str | None = None,
    answer_field: str | None = None,
    choices_field: str | None = None,
    limit: int | None = 3,
    ids: str | Sequence[str] = (),
) -> Preview:
    """Load a benchmark as `scan` does, and show the items with these `ids`, or else the first `limit`."""
    benchmark, parts = read_benchmark(find_spec(source, input_field, answer_field, choices_field))
    items, ids = benchmark.items, as_list(ids)
    rows = {item.id: item.row for item in items}
    if missing := [name for name in ids if name not in rows]:
        raise ContamError(f"{source}: no item has the id {missing[0]!r}. Its ids look like {items[0].id!r}.")

    from contam.finders.overlap.patterns import make_patterns  # The list of names should not wait for Numba.

    patterns = make_patterns(items)
    too_short = patterns.too_short.tolist()
    spans = [patterns.template_spans(item.row) for item in items]
    fields: dict[str, list[str]] = {}
    for roles in (part.roles for part in parts if part.roles):
        for role, names in asdict(roles).items():
            fields[role] = list(dict.fromkeys([*fields.get(role, ()), *names]))
    shown = [
        ItemPreview(
            *(i.id, i.row, i.subset, i.input, i.choices, i.answers, i.context, i.words, i.tags),
            *(too_short[i.row], spans[i.row]),
        )
        for i in [items[rows[name]] for name in ids] or items[:limit]
    ]
    return Preview(
        name=benchmark.name,
        location=benchmark.origin["location"],
        fingerprint=benchmark.fingerprint,
        label_task=benchmark.label_task,
        files=len(parts),
        fields={role: names for role, names in fields.items() if names},
        items=len(items),
        with_answer=sum(bool(item.answers) for item in items),
        subsets=dict(Counter(item.subset for item in items if item.subset)),
        too_short=[item.id for item in items if too_short[item.row]],
        with_template=sum(map(bool, spans)),
        templates=_templates(items, spans),
        shown=shown,
    )


def _templates(items: Sequence[Item], spans: Sequence[list[int]]) -> list[Template]:
    """Group the stretches by their opening, since each runs on for as long as a few items agree."""
    groups: dict[str, dict[int, str]] = {}
    for item, edges in zip(items, spans, strict=True):
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            groups.setdefault(item.input[start:end][:_OPENING], {})[item.row] = item.input[start:end]
    commonest = sorted(groups.values(), key=len, reverse=True)[:_TEMPLATES]
    return [Template(commonprefix(list(texts.values())).rstrip(), len(texts)) for texts in commonest]  # noqa: RUF071
