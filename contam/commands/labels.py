"""Find text that is annotated with a task's labels, and tell it from talk about them."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Unpack

import pyarrow as pa

from contam.arguments import as_list
from contam.commands.corpora import Found
from contam.commands.options import CorpusOptions
from contam.commands.sweep import Outcome, run_path, sweep
from contam.corpus.shards import Inputs
from contam.errors import ContamError
from contam.execution.plan import digest
from contam.finders.labels.finder import LabelFinder
from contam.finders.labels.kinds import DATASET, EXAMPLE, KINDS, MENTION
from contam.finders.labels.patterns import Pattern
from contam.finders.labels.tagsets import TagSet, benchmark_tag_set, class_labels, load_tag_set
from contam.runs.folder import Tables
from contam.runs.schemas import SCHEMAS
from contam.shipped import shipped
from contam.store.sums import summed
from contam.store.tables import having

_SOURCES_KEPT, _WORDS_KEPT = 20, 20  # in the totals; the tables have all
_COUNTS = (*KINDS, "annotated_tokens")


def find_labels(
    corpus: Inputs,
    tasks: Inputs = (),
    *,
    out: str | Path | None = None,
    labels: str | Sequence[str] = (),
    labels_from: Inputs = (),
    patterns: str | Sequence[str] = (),
    **options: Unpack[CorpusOptions],
) -> Outcome:
    """Search shards or an index for the tags of `tasks`, in one pass, and store the results in the run `out`.

    A task is a built-in name or a TOML file; `labels` are those of a classification task; `labels_from` names
    benchmarks whose own tags or labels are sought. With none of the three, the built-in tasks are.
    Each result's `totals` counts the documents of each kind and the `annotated_tokens`, and has the leading `sources`,
    the `tags` and, for each of `patterns`, its commonest words.
    """
    compiled = [Pattern(text) for text in dict.fromkeys(as_list(patterns))]
    chosen = list(_tag_sets(tasks, labels, labels_from))
    if is_default := not chosen:
        chosen = list(_tag_sets(list(shipped("labels")), (), ()))
    tag_sets, wanted = dict[str, TagSet](), dict[str, dict[str, Any]]()
    for pattern in compiled:
        pattern.check([tag_set for tag_set, _ in chosen])
    for tag_set, arguments in chosen:
        own = [pattern.text for pattern in compiled if not pattern.stranger(tag_set)]
        if tag_sets.setdefault(tag_set.name, tag_set) != tag_set:
            raise ContamError(f'Two tag sets are called {tag_set.name}. Give one a line such as name = "other".')
        if own or not (compiled and is_default):
            fingerprint = digest(asdict(tag_set) | {"anchors": sorted(tag_set.anchors)})
            wanted[tag_set.name] = {"arguments": arguments, "fingerprint": fingerprint, "patterns": own}
    return sweep(
        *("labels", corpus, run_path(out, corpus), options, wanted),
        make_finder=lambda names: [LabelFinder([tag_sets[name] for name in names], compiled)],
        conclude=lambda name, _, found: _conclude(name, wanted[name]["patterns"], found),
        empty=("labels", "label_tags", "label_sources", *["label_patterns"] * bool(compiled)),
    )


def _tag_sets(tasks: Inputs, labels: str | Sequence[str], benchmarks: Inputs) -> Iterator[tuple[TagSet, list[str]]]:
    """Yield each tag set with the arguments that ask for it."""
    for task in as_list(tasks):
        tag_set = load_tag_set(task)
        yield tag_set, ["--task", tag_set.name if tag_set.name in shipped("labels") else str(Path(task).absolute())]
    if labels:
        listed = labels.split(",") if isinstance(labels, str) else labels
        yield class_labels(listed), ["--labels", ",".join(map(str.strip, listed))]
    if sources := as_list(benchmarks):
        from contam.benchmarks.load import load_benchmarks

        for benchmark in load_benchmarks(sources):
            yield benchmark_tag_set(benchmark), ["--labels-from", benchmark.origin["location"]]


def _conclude(task: str, patterns: Sequence[str], found: Found) -> tuple[dict[str, Any], Tables]:
    tags = summed(found.pieces("label_tags", task), SCHEMAS["label_tags"], ["task", "tag", "source"])
    by_tag = summed([tags], _counted(["tag"], ["raw", "annotated"]), ["tag"])
    sources = _sources(task, found)
    totals = {
        **{name: sum(source[name] for source in sources) for name in _COUNTS},
        "sources": sources[:_SOURCES_KEPT],
        "tags": by_tag.sort_by([("annotated", "descending"), ("raw", "descending")]).to_pylist(),
        "patterns": [_pattern_totals(task, pattern, found) for pattern in patterns],
    }
    tables = {
        "labels": found.pieces("labels", task),
        "label_tags": tags,
        "label_sources": pa.Table.from_pylist([{"task": task, **row} for row in sources], SCHEMAS["label_sources"]),
    }
    return totals, tables | ({"label_patterns": found.pieces("label_patterns", task)} if patterns else {})


def _sources(task: str, found: Found) -> list[dict[str, Any]]:
    """Return the counts of each source that has a row, beside its size, with the most leaked first."""
    rows: dict[str, dict[str, Any]] = {}
    for piece in found.pieces("labels", task, ["source", "kind", "annotated_tokens"]):
        for source, kind, tokens in zip(*piece.to_pydict().values(), strict=True):
            row = rows.setdefault(source, dict.fromkeys(_COUNTS, 0))
            row[kind] += 1
            row["annotated_tokens"] += tokens
    sizes = (size for piece in found.sources().to_batches(8192) for size in piece.to_pylist())
    sources = [size | rows[size["source"]] for size in sizes if size["source"] in rows]
    for row in sources:
        row["per_gb"] = (row[DATASET] + row[EXAMPLE]) * 1e9 / row["bytes"]
    return sorted(sources, key=lambda row: (-row[DATASET] - row[EXAMPLE], -row[MENTION]))


def _pattern_totals(task: str, pattern: str, found: Found) -> dict[str, Any]:
    documents, last = 0, None

    def counted() -> Iterator[pa.Table]:
        nonlocal documents, last
        for piece in (having(piece, "pattern", pattern) for piece in found.pieces("label_patterns", task)):
            for document in zip(piece["shard"].to_pylist(), piece["line"].to_pylist(), strict=True):
                documents, last = documents + (document != last), document
            yield piece.append_column("occurrences", pa.repeat(1, len(piece)))

    words = summed(counted(), _counted(["words", "tags"], ["occurrences"]), ["words", "tags"])
    return {
        "pattern": pattern,
        "documents": documents,
        "occurrences": sum(words["occurrences"].to_pylist()),
        "commonest": words.sort_by([("occurrences", "descending")]).slice(0, _WORDS_KEPT).to_pylist(),
    }


def _counted(keys: Sequence[str], counts: Sequence[str]) -> pa.Schema:
    return pa.schema(dict.fromkeys(keys, pa.string()) | dict.fromkeys(counts, pa.int64()))
