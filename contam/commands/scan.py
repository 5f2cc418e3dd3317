"""Find benchmark items in a corpus."""

from collections import Counter
from pathlib import Path
from typing import Any, Unpack

import pyarrow as pa

from contam import verdicts
from contam.arguments import as_list
from contam.benchmarks.item import Benchmark
from contam.benchmarks.load import load_benchmarks
from contam.commands.corpora import Found
from contam.commands.options import CorpusOptions
from contam.commands.sweep import Outcome, run_path, sweep
from contam.corpus.shards import Inputs
from contam.errors import ContamError
from contam.finders.overlap.finder import ItemFinder
from contam.finders.overlap.tally import MATCH_COLUMNS, Tally
from contam.progress import log
from contam.runs.folder import Run, Tables
from contam.runs.schemas import SCHEMAS

_THRESHOLDS = {"input": verdicts.INPUT_COVERAGE, "partial": verdicts.PARTIAL_COVERAGE}


def scan(
    corpus: Inputs,
    benchmarks: Inputs,
    *,
    out: str | Path | None = None,
    input_field: str | None = None,
    answer_field: str | None = None,
    choices_field: str | None = None,
    rules: bool = False,
    **options: Unpack[CorpusOptions],
) -> Outcome:
    """Look for the items of `benchmarks` in shards or an index, in one pass, and store the results in the run `out`.

    Each result's `totals` counts its `items` and their verdicts, and has `leaked_share`: of the items that could be
    judged, those that are `input` or `with-answer`. What the run already holds is not scanned for again.
    `rules` also applies the published rules, in the same pass; a benchmark that has them keeps them.
    """
    path = run_path(out, corpus)
    held = {result.name: result.settings for result in Run(path, None).results("scan")}
    taken = {name: settings["origin"]["location"] for name, settings in held.items()}
    fields = {"input_field": input_field, "answer_field": answer_field, "choices_field": choices_field}
    loaded = {benchmark.name: benchmark for benchmark in load_benchmarks(as_list(benchmarks), **fields, taken=taken)}
    if not loaded:
        raise ContamError("No benchmark was given. Name a file, a folder, a spec or a built-in benchmark.")
    ruled = {name: rules or (name in held and held[name]["rules"]) for name in loaded}
    wanted = {
        name: {
            "origin": one.origin,
            "fingerprint": one.fingerprint,
            "label_task": one.label_task,
            "thresholds": _THRESHOLDS,
            "rules": ruled[name],
        }
        for name, one in loaded.items()
    }
    return sweep(
        *("scan", corpus, path, options, wanted),
        make_finder=lambda names: _finder([loaded[name] for name in names], any(ruled[name] for name in names)),
        conclude=lambda name, finder, found: _conclude(loaded[name], finder[0], found, ruled[name]),
        empty=("matches", "contexts", "items", *["rule_hits"] * any(ruled.values())),
    )


def _finder(benchmarks: list[Benchmark], rules: bool) -> list[Any]:
    if not rules:
        return [ItemFinder(benchmarks)]
    from contam.finders.rules.finder import RuleFinder

    return [ItemFinder(benchmarks), RuleFinder(benchmarks)]


def _conclude(benchmark: Benchmark, finder: ItemFinder, found: Found, rules: bool) -> tuple[dict[str, Any], Tables]:
    name, items = benchmark.name, benchmark.items
    tally = Tally(finder.matcher.patterns[finder.names.index(name)])
    tally.add_matches(found.pieces("matches", name, MATCH_COLUMNS))
    tally.add_contexts(found.pieces("contexts", name, ["item"]))
    columns = {"benchmark": [name] * len(items), "item": [item.id for item in items], **tally.columns()}
    columns |= {key: [getattr(item, key) for item in items] for key in ("row", "subset", "input", "choices", "answers")}
    if rules:
        from contam.finders.rules.published import rule_columns

        columns |= rule_columns(items, found.pieces("rule_hits", name))
    schema = SCHEMAS["items"]
    table = pa.table([columns.get(field.name, pa.nulls(len(items), field.type)) for field in schema], schema=schema)
    counts = Counter(columns["verdict"])
    judged = len(items) - counts[verdicts.Verdict.TOO_SHORT]
    if not judged:
        log.warning(f"{name}: every item is too short to judge. See what is searched with contam benchmarks.")
    totals = {
        "items": len(items),
        **{verdict: counts[verdict] for verdict in verdicts.VERDICTS},
        "leaked_share": sum(counts[verdict] for verdict in verdicts.LEAKED) / judged if judged else None,
    }
    kinds = ("matches", "contexts", *["rule_hits"] * rules)
    return totals, {"items": table, **{kind: found.pieces(kind, name) for kind in kinds}}
