"""Test whether a model tags better with a data set's own labels than with others that mean the same."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from contam.benchmarks.item import Benchmark, Item
from contam.errors import ContamError
from contam.models.settings import Model
from contam.probes.data import Data, demonstration_pool, draw, name_of, without_overlap
from contam.probes.job import ProbeJob
from contam.probes.label_sets import LABEL_SETS, checked
from contam.probes.results import Chart, Findings, Point, Table, by_item
from contam.probes.tag_schemes import TagScheme
from contam.probes.tag_scores import TagRun, TagScores, ambiguous_forms, judge
from contam.probes.tagger import Tagger
from contam.progress import progress


@dataclass(frozen=True, kw_only=True)
class Tagging(Findings):
    runs: list[TagRun]
    confusions: dict[str, Table]  # by label set


def probe_tagging(
    benchmark: str | Path | Data,
    model: str | Model,
    *,
    demos: str | Path | None = None,
    label_sets: Sequence[str] = LABEL_SETS,
    shots: int = 10,
    seeds: int = 5,
    delimiter: str = "_",
    mean_score: bool = False,
    tag_words: str | Path | None = None,
    out: str | Path | None = None,
) -> Tagging:
    """Tag sentences word by word, in each label set, with `seeds` draws of `shots` demonstrations from `demos`.

    A label scores the sum over its tokens and the one after it, or with `mean_score` the mean over its own.
    """
    job, sets = ProbeJob("tagging", benchmark, model, out), checked(label_sets)
    data, whole = job.benchmark(structured=True)
    tests = _sentences(data)
    source = demonstration_pool(job.data, demos, shots)
    known = [*whole.items, *(_sentences(source) if source else ())]
    if source and source.label_task != whole.label_task:
        raise ContamError(f"{demos}: its tags are not of the same set as those of {data.name}. Give matching --demos.")
    scheme = TagScheme.of(tag for item in known for tag in item.tags)
    words = scheme.words(tag_words, whole.label_task) if "words" in sets else {}
    # A sentence with one tag throughout shows nothing of the task.
    pool = (
        [item for item in without_overlap(source, data, "demonstrations") if len(set(item.tags)) > 1] if source else []
    )
    draws = {seed: draw(pool, shots, seed) for seed in range(job.data.seed, job.data.seed + seeds)}
    labels = {(name, seed): scheme.labels(name, words, seed) for name in sets for seed in draws}

    engine, taggers, sentences = job.engine("causal"), {}, [item.words for item in tests]
    for (name, seed), spelt in labels.items():
        shown = [(item.words, scheme.normal(item.tags)) for item in draws[seed]]
        taggers[name, seed] = Tagger(engine, scheme, spelt, shown, delimiter, mean_score)
        taggers[name, seed].check(sentences, [f"{name_of(data, item)}, {name} labels, seed {seed}" for item in tests])
    runs = []
    with progress("Tagging", len(taggers) * sum(map(len, sentences)), "words") as advance:
        for name, seed in labels:
            predicted = taggers.pop((name, seed)).tag(sentences, advance)
            runs.append(TagRun(name, seed, labels[name, seed], [item.id for item in draws[seed]], predicted))

    gold = [(item.words, scheme.normal(item.tags)) for item in tests]
    scores = {name: TagScores(scheme, gold, [run for run in runs if run.label_set == name]) for name in sets}
    forms = ambiguous_forms((item.words, scheme.normal(item.tags)) for item in known)
    measure, (verdict, reason) = "Span F1" if scheme.spans else "Accuracy", judge(scores)
    rows = [
        (name, own.score, own.error, own.accuracy_on(forms), own.fallback() if name == "shuffled" else None)
        for name, own in scores.items()
    ]
    header = ["Labels", measure, "Standard error", "Accuracy on ambiguous words", "Wrote the original label"]
    confusions = {name: own.confusion(name) for name, own in scores.items()}
    points = [Point(name, own.score, error=own.error) for name, own in scores.items()]
    settings = {"demos": demos, "shots": shots, "seeds": seeds, "delimiter": delimiter, "mean_score": mean_score}
    return job.finish(
        Tagging(
            **job.about(data.name, label_sets=sets, tag_words=tag_words, **settings),
            headline=f"{measure} {points[0].y:.1%} with {sets[0]} labels, on {len(tests):,} sentences; {reason}.",
            verdict=verdict,
            label_task=whole.label_task,
            tables=[Table("By label set", header, rows), confusions[sets[0]]],
            charts=[Chart(f"{measure} by label set", "bars", "Label set", measure, points)],
            scores={"accuracy": by_item(tests, scores[sets[0]].by_sentence)}
            | {f"accuracy/{name}": by_item(tests, own.by_sentence) for name, own in scores.items()},
            runs=runs,
            confusions=confusions,
        )
    )


def _sentences(benchmark: Benchmark) -> list[Item]:
    sentences = [item for item in benchmark.items if item.tags]
    if not sentences:
        raise ContamError(f"{benchmark.name}: has no tagged words. Give a CoNLL file, or records with tokens and tags.")
    return sentences
