"""Rank prompt templates by how familiar a model finds them (SPELL)."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import stats

from contam.errors import ContamError
from contam.models.queries import Blank
from contam.models.scoring import score_texts
from contam.models.settings import Model
from contam.probes import answers as choice
from contam.probes.data import Data
from contam.probes.job import ProbeJob
from contam.probes.prompter import Prompter, examples_of
from contam.probes.results import Chart, Findings, Point, Table, by_item
from contam.probes.tasks import load_task


@dataclass(frozen=True, slots=True)
class RankedPrompt:
    name: str
    template: str
    perplexity: float  # the mean over the items
    accuracy: float | None


@dataclass(frozen=True, kw_only=True)
class PromptRanking(Findings):
    prompts: list[RankedPrompt]  # the lowest perplexity first
    pearson: float | None  # between perplexity and accuracy
    spearman: float | None


def probe_prompts(
    benchmark: str | Path | Data,
    model: str | Model,
    *,
    task: str | Path = "multiple-choice",
    templates: Sequence[str] = (),
    out: str | Path | None = None,
) -> PromptRanking:
    """Rank templates by their mean perplexity over the inputs; with gold labels, give each one's accuracy too."""
    job, loaded = ProbeJob("prompts", benchmark, model, out), load_task(task, templates, needs_answer=False)
    data, _ = job.benchmark(structured=True)
    examples = examples_of(loaded, data)
    prompters = {
        name: Prompter(loaded, text, loaded.label_set, job.data.seed) for name, text in loaded.templates.items()
    }
    blanks = {name: [prompter.blank(example) for example in examples] for name, prompter in prompters.items()}
    engine = job.engine("causal", "masked")
    graded = all(len(example.options) > 1 for example in examples) and any(example.gold for example in examples)
    fillings = {name: choice.prepared(engine, examples, own) for name, own in blanks.items() if graded}
    ranked, scores = [], {}
    for name, own in blanks.items():
        tokens = score_texts(engine, list(map(_without_answer, own)), name)
        values = np.array([np.exp(-text.logprobs.mean()) if len(text.ids) else np.nan for text in tokens])
        if (mean := choice.known_mean(values)) is None:
            raise ContamError(f"{data.name}: the template {name!r} leaves nothing to score. Check --input-field.")
        scores[f"perplexity/{name}"], accuracy = by_item(data.items, values), None
        if graded:
            answers = choice.decide(name, loaded.label_set, examples, choice.score(engine, fillings[name], name))
            scores[f"accuracy/{name}"], accuracy = by_item(data.items, answers.marks), answers.accuracy
        ranked.append(RankedPrompt(name, loaded.templates[name], mean, accuracy))
    ranked.sort(key=lambda prompt: prompt.perplexity)

    best, measure = ranked[0], "pseudo-perplexity" if engine.kind == "masked" else "perplexity"
    headline = f"Of {len(ranked)} templates, {best.name} has the lowest mean {measure}, {best.perplexity:,.1f}"
    rows = [
        (prompt.name, prompt.perplexity, prompt.accuracy, prompt.template.replace("\n", "\\n")) for prompt in ranked
    ]
    tables = [Table("Templates, most familiar first", ["Template", f"Mean {measure}", "Accuracy", "Text"], rows)]
    points = [
        Point(prompt.name, prompt.accuracy, prompt.perplexity) for prompt in ranked if prompt.accuracy is not None
    ]
    chart = Chart("Templates", "bars", "Template", f"Mean {measure}", [Point(p.name, p.perplexity) for p in ranked])
    pearson = spearman = None
    if graded:
        scores["accuracy"] = scores[f"accuracy/{best.name}"]
        headline += f"; its accuracy is {best.accuracy:.1%}, against {np.mean([p.y for p in points]):.1%} on average"
        chart = Chart("Familiarity and accuracy", "scatter", f"Mean {measure}", "Accuracy", points)
    xs, ys = [point.x for point in points], [point.y for point in points]
    if len(points) > 2 and len(set(xs)) > 1 and len(set(ys)) > 1:
        (pearson, p), (spearman, rank_p) = map(float, stats.pearsonr(xs, ys)), map(float, stats.spearmanr(xs, ys))
        found = [("Pearson", pearson, p), ("Spearman", spearman, rank_p)]
        tables.append(Table(f"Correlation of {measure} with accuracy", ["Kind", "Coefficient", "p"], found))
    return job.finish(
        PromptRanking(
            **job.about(data.name, task=loaded),
            headline=headline + ".",
            tables=tables,
            charts=[chart],
            scores=scores,
            prompts=ranked,
            pearson=pearson,
            spearman=spearman,
        )
    )


def _without_answer(blank: Blank) -> str:
    # A full stop after the answer belongs to the answer.
    return blank.before.rstrip() + blank.after * any(map(str.isalnum, blank.after))
