"""Find benchmark items in a corpus."""

from pathlib import Path
from typing import Unpack

from contam.arguments import as_list
from contam.benchmarks.load import load_benchmarks
from contam.commands.options import CorpusOptions, check_keywords, execution_of, out_or_default
from contam.commands.sources import open_source
from contam.corpus.links import Inputs
from contam.errors import ContamError
from contam.pipeline.scan import ItemSearch
from contam.pipeline.update import Outcome, update_run
from contam.runs.kinds.scan import ScanResult
from contam.runs.run import Run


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
) -> Outcome[ScanResult]:
    """Look for the items of `benchmarks` in shards or an index, in one pass, and store the results in the run `out`.

    Each result's `totals` counts its `items` and their verdicts, and has `leaked_share`: of the items that could be
    judged, those that are `input` or `with-answer`. What the run already holds is not scanned for again.
    `rules` also applies the published rules, in the same pass; a benchmark that has them keeps them.
    """
    check_keywords(options, CorpusOptions)
    execution = execution_of(options)
    run = Run.open_or_empty(out_or_default(out, "reports", corpus))
    loaded = load_benchmarks(
        as_list(benchmarks),
        input_field=input_field,
        answer_field=answer_field,
        choices_field=choices_field,
        taken=run.benchmark_locations(),
    )
    if not loaded:
        raise ContamError("No benchmark was given. Name a file, a folder, a spec or a built-in benchmark.")
    with_rules = {benchmark.name for benchmark in loaded} if rules else run.benchmarks_with_rules()
    return update_run(run.path, open_source(corpus, options, run.corpus), ItemSearch(loaded, with_rules), execution)
