"""Find text that is annotated with a task's labels, and tell it from talk about them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Unpack

from contam.arguments import as_list
from contam.commands.options import CorpusOptions, check_keywords, execution_of
from contam.commands.sources import Corpus, open_source, run_for, sort_out
from contam.corpus.links import Inputs
from contam.finders.labels.patterns import Pattern
from contam.finders.labels.tagsets import benchmark_tag_set, class_labels, load_tag_set
from contam.pipeline.labels import LabelSearch, LabelTask
from contam.pipeline.update import Outcome, update_run
from contam.runs.kinds.labels import LabelsResult
from contam.shipped import shipped


def find_labels(
    corpus: Corpus,
    tasks: Inputs = (),
    *,
    out: str | Path | None = None,
    labels: str | Sequence[str] = (),
    labels_from: Inputs = (),
    patterns: str | Sequence[str] = (),
    **options: Unpack[CorpusOptions],
) -> Outcome[LabelsResult]:
    """Search shards, an index or memory for the tags of `tasks`, in one pass, and store the results in the run `out`.

    A task is a built-in name or a TOML file; `labels` are those of a classification task; `labels_from` names
    benchmarks whose own tags or labels are sought. With none of the three, the built-in tasks are.
    Each result's `totals` counts the documents of each kind and the `annotated_tokens`, and has the leading `sources`,
    the `tags` and, for each of `patterns`, its commonest words.
    """
    check_keywords(options, CorpusOptions)
    execution = execution_of(options)
    compiled = [Pattern(text) for text in dict.fromkeys(as_list(patterns))]
    named = list(_tasks(tasks, labels, labels_from))
    chosen = named or list(_tasks(list(shipped("labels"))))
    for pattern in compiled:
        pattern.check([task.tag_set for task in chosen])
    if compiled and not named:  # only those whose tags a pattern uses
        chosen = [task for task in chosen if not all(pattern.foreign_tag(task.tag_set) for pattern in compiled)]
    search = LabelSearch(chosen, compiled)
    given = sort_out(corpus)
    run = run_for(given, out)
    return update_run(run.path if run else None, open_source(given, options, run), search, execution)


def _tasks(tasks: Inputs, labels: str | Sequence[str] = (), benchmarks: Inputs = ()) -> Iterator[LabelTask]:
    for task in as_list(tasks):
        tag_set = load_tag_set(task)
        argument = tag_set.name if tag_set.name in shipped("labels") else str(Path(task).absolute())
        yield LabelTask(tag_set, ["--task", argument])
    if labels:
        listed = labels.split(",") if isinstance(labels, str) else labels
        yield LabelTask(class_labels(listed), ["--labels", ",".join(map(str.strip, listed))])
    if sources := as_list(benchmarks):
        from contam.benchmarks.load import load_benchmarks

        for benchmark in load_benchmarks(sources):
            yield LabelTask(benchmark_tag_set(benchmark), ["--labels-from", benchmark.origin["location"]])
