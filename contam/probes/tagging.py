"""The tagging probe: does a model tag better with a data set's own labels than with others that mean the same?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from contam.benchmarks.item import Benchmark, Item
from contam.errors import ContamError
from contam.probes.data import demonstration_pool, draw, name_of, without_overlap
from contam.probes.job import ProbeJob
from contam.probes.results import Chart, Findings, Point, ScoresByMetric, Table, by_item
from contam.probes.tag_schemes import TagScheme
from contam.probes.tag_scores import Sentence, TagRun, TagScores, ambiguous_forms, judge
from contam.probes.tagger import Tagger
from contam.progress import progress

if TYPE_CHECKING:
    from contam.models.engine import Engine


@dataclass(frozen=True, kw_only=True)
class Tagging(Findings):
    runs: list[TagRun]
    confusions: dict[str, Table]  # by label set


@dataclass(frozen=True, slots=True)
class _Trial:
    """One label set with one draw of demonstrations, before it is run."""

    label_set: str
    seed: int
    labels: dict[str, str]
    demonstrations: list[Item]


def run_tagging(
    job: ProbeJob,
    *,
    demos: str | Path | None,
    label_sets: Sequence[str],
    shots: int,
    seeds: int,
    delimiter: str,
    mean_score: bool,
    tag_words: str | Path | None,
) -> Tagging:
    benchmark, whole = job.load_benchmark(structured=True)
    tests = _tagged_items(benchmark)
    source = demonstration_pool(job.data, demos, shots)
    all_items = list(whole.items)
    if source:
        all_items += _tagged_items(source)
        if source.label_task != whole.label_task:
            raise ContamError(
                f"{demos}: its tags are not of the same set as those of {benchmark.name}. Give matching --demos."
            )
    scheme = TagScheme.of(tag for item in all_items for tag in item.tags)
    words = scheme.words(tag_words, whole.label_task) if "words" in label_sets else {}
    pool = _demonstrations(source, benchmark)
    trials = [
        _Trial(label_set, seed, scheme.labels(label_set, words, seed), draw(pool, shots, seed))
        for label_set in label_sets
        for seed in range(job.data.seed, job.data.seed + seeds)
    ]

    runs = _measure(job.load_engine("causal"), scheme, benchmark, trials, delimiter, mean_score)

    gold = _sentences(scheme, tests)
    scores = {name: TagScores(scheme, gold, [run for run in runs if run.label_set == name]) for name in label_sets}
    confusions = {name: own.confusion(name) for name, own in scores.items()}
    ambiguous = ambiguous_forms(_sentences(scheme, all_items))
    verdict, reason = judge(scores)
    measure = "Span F1" if scheme.spans else "Accuracy"
    first = label_sets[0]
    findings = Tagging(
        probe=job.probe,
        model=job.label,
        benchmark=benchmark.name,
        settings=job.settings(
            label_sets=label_sets,
            tag_words=tag_words,
            demos=demos,
            shots=shots,
            seeds=seeds,
            delimiter=delimiter,
            mean_score=mean_score,
        ),
        headline=f"{measure} {scores[first].score:.1%} with {first} labels, on {len(tests):,} sentences; {reason}.",
        verdict=verdict,
        label_task=whole.label_task,
        tables=[_label_set_table(scores, measure, ambiguous), confusions[first]],
        charts=[_chart(scores, measure)],
        scores=_by_metric(tests, scores, first),
        runs=runs,
        confusions=confusions,
    )
    job.store(findings)
    return findings


def _tagged_items(benchmark: Benchmark) -> list[Item]:
    items = [item for item in benchmark.items if item.tags]
    if not items:
        raise ContamError(f"{benchmark.name}: has no tagged words. Give a CoNLL file, or records with tokens and tags.")
    return items


def _demonstrations(source: Benchmark | None, tested: Benchmark) -> list[Item]:
    if source is None:
        return []
    # A sentence with one tag throughout shows nothing of the task.
    return [item for item in without_overlap(source, tested, "demonstrations") if len(set(item.tags)) > 1]


def _sentences(scheme: TagScheme, items: Sequence[Item]) -> list[Sentence]:
    return [(item.words, scheme.normal(item.tags)) for item in items]


def _measure(
    engine: "Engine",
    scheme: TagScheme,
    benchmark: Benchmark,
    trials: Sequence[_Trial],
    delimiter: str,
    mean_score: bool,
) -> list[TagRun]:
    def tagger_for(trial: _Trial) -> Tagger:
        return Tagger(engine, scheme, trial.labels, _sentences(scheme, trial.demonstrations), delimiter, mean_score)

    tests = _tagged_items(benchmark)
    sentences = [item.words for item in tests]
    # Every prompt is checked before any is run.
    for trial in trials:
        names = [f"{name_of(benchmark, item)}, {trial.label_set} labels, seed {trial.seed}" for item in tests]
        tagger_for(trial).check(sentences, names)
    runs = []
    with progress("Tagging", len(trials) * sum(map(len, sentences)), "words") as advance:
        for trial in trials:
            predicted = tagger_for(trial).tag(sentences, advance)
            shown = [item.id for item in trial.demonstrations]
            runs.append(TagRun(trial.label_set, trial.seed, trial.labels, shown, predicted))
    return runs


def _label_set_table(scores: Mapping[str, TagScores], measure: str, ambiguous: set[str]) -> Table:
    rows = []
    for label_set, own in scores.items():
        wrote_original = own.wrote_original() if label_set == "shuffled" else None
        rows.append((label_set, own.score, own.error, own.accuracy_on(ambiguous), wrote_original))
    header = ["Labels", measure, "Standard error", "Accuracy on ambiguous words", "Wrote the original label"]
    return Table("By label set", header, rows)


def _chart(scores: Mapping[str, TagScores], measure: str) -> Chart:
    points = [Point(label_set, own.score, error=own.error) for label_set, own in scores.items()]
    return Chart(f"{measure} by label set", "bars", "Label set", measure, points)


def _by_metric(tests: Sequence[Item], scores: Mapping[str, TagScores], first: str) -> ScoresByMetric:
    by_metric = {"accuracy": by_item(tests, scores[first].by_sentence)}
    for label_set, own in scores.items():
        by_metric[f"accuracy/{label_set}"] = by_item(tests, own.by_sentence)
    return by_metric
