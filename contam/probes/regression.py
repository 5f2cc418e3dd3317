"""Read a number from two pole words: it lies as far between their scores as the second word's share of the two."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special, stats

from contam.models.queries import Values
from contam.probes.answers import Answers
from contam.probes.prompter import Example
from contam.probes.results import Table
from contam.probes.statistics import known_mean
from contam.probes.tasks import PromptTask


@dataclass(frozen=True, slots=True)
class Fit:
    predicted: Values
    errors: Values  # absolute; NaN where the data gives no answer
    pearson: float | None
    spearman: float | None

    @classmethod
    def of(cls, task: PromptTask, examples: Sequence[Example], run: Answers) -> "Fit":
        first, second = task.poles
        predicted = first + (second - first) * special.softmax(np.array(run.logprobs), axis=1)[:, 1]
        true = first + (second - first) * np.array([example.position for example in examples], np.float64)
        errors = np.abs(predicted - true)
        pair = predicted[~np.isnan(true)], true[~np.isnan(true)]
        if any(len(np.unique(side)) < 2 for side in pair):
            return cls(predicted, errors, None, None)
        return cls(predicted, errors, float(stats.pearsonr(*pair)[0]), float(stats.spearmanr(*pair)[0]))


def regression_tables(task: PromptTask, examples: Sequence[Example], runs: Sequence[Answers]) -> list[Table]:
    """One table if the task is a regression, and else none."""
    if not task.poles:
        return []
    rows = []
    for run in runs:
        fit = Fit.of(task, examples, run)
        rows.append([run.template, run.label_set, fit.pearson, fit.spearman, known_mean(fit.errors)])
    return [Table("Regression", ["Template", "Labels", "Pearson", "Spearman", "Mean absolute error"], rows)]
