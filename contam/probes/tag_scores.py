"""Score predicted tags, and compare label sets."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from contam.models.queries import Values
from contam.probes.results import ProbeVerdict, Table
from contam.probes.statistics import ERROR_RATE
from contam.probes.tag_schemes import TagScheme, spans_of

Tags = Sequence[str]
Sentence = tuple[Sequence[str], Tags]

_RESAMPLES = 1000
_FEWEST = 10  # sentences: resampling fewer gives an interval that is far too narrow, or has no width


@dataclass(frozen=True, slots=True)
class TagRun:
    """One label set with one draw of demonstrations."""

    label_set: str
    seed: int
    labels: dict[str, str]
    demonstrations: list[str]
    predicted: list[list[str]]  # as the data's own tags


class TagScores:
    """The figures of one label set, over its seeds."""

    def __init__(self, scheme: TagScheme, gold: Sequence[Sentence], runs: Sequence[TagRun]) -> None:
        self._scheme = scheme
        rows = [list(zip(gold, run.predicted, strict=True)) for run in runs]
        # By seed and sentence, the two sides of a ratio: accuracy and F1 are both ratios of sums.
        counts = np.array([[self._counts(tags, found) for (_, tags), found in row] for row in rows], np.float64)
        self.by_seed = _ratio(counts.sum(1))
        self.score = float(self.by_seed.mean())
        self.by_sentence = np.mean(
            [[np.mean(np.equal(tags, found)) for (_, tags), found in row] for row in rows], axis=0
        )
        # The same resamples for every label set, so that differences are paired.
        draw = np.random.default_rng(0)
        picks = (np.bincount(draw.integers(len(gold), size=len(gold)), minlength=len(gold)) for _ in range(_RESAMPLES))
        self.resampled = np.array([_ratio(weights @ counts).mean() for weights in picks])
        self._words = [
            (word, tag, guess, run.labels[guess])
            for run, row in zip(runs, rows, strict=True)
            for (words, tags), found in row
            for word, tag, guess in zip(words, tags, found, strict=True)
        ]

    @property
    def error(self) -> float:
        return _error(self.by_seed, self.resampled)

    def accuracy_on(self, forms: set[str]) -> float | None:
        return _share(tag == guess for word, tag, guess, _ in self._words if word in forms)

    def fallback(self) -> float | None:
        """The share of words for which the model wrote the data's own tag, whatever stood for it."""
        return _share(tag == written for _, tag, _, written in self._words if not (self._scheme.spans and tag == "O"))

    def confusion(self, label_set: str) -> Table:
        counts, tags = Counter((tag, guess) for _, tag, guess, _ in self._words), self._scheme.tags
        rows = [[tag, *(counts[tag, guess] for guess in tags)] for tag in tags]
        return Table(f"Confusion, {label_set} labels: gold tags down, predicted across", ["Gold", *tags], rows)

    def _counts(self, tags: Tags, found: Tags) -> tuple[int, int]:
        if not self._scheme.spans:
            return int(np.equal(tags, found).sum()), len(tags)
        wanted, given = spans_of(tags), spans_of(found)
        return 2 * len(wanted & given), len(wanted) + len(given)


def ambiguous_forms(sentences: Iterable[Sentence]) -> set[str]:
    """Find the words that take more than one tag."""
    seen = defaultdict(set)
    for words, tags in sentences:
        for word, tag in zip(words, tags, strict=True):
            seen[word].add(tag)
    return {word for word, tags in seen.items() if len(tags) > 1}


def gap(first: TagScores, second: TagScores) -> tuple[float, float, float] | None:
    """Give a difference and its 95% interval, which needs two seeds."""
    if len(first.by_seed) < 2:
        return None
    by_seed, resampled = first.by_seed - second.by_seed, first.resampled - second.resampled
    error, of_seeds = _error(by_seed, resampled), by_seed.var(ddof=1) / len(by_seed)
    # Satterthwaite's degrees of freedom: only the seeds are few.
    freedom = (len(by_seed) - 1) * (error**2 / of_seeds) ** 2 if of_seeds > 1e-12 else np.inf
    reach, difference = float(stats.t.ppf(1 - ERROR_RATE / 2, freedom) * error), first.score - second.score
    return difference, difference - reach, difference + reach


def judge(scores: Mapping[str, TagScores]) -> tuple[ProbeVerdict, str]:
    """English words mean the same as the tags, so a model that does better with the tags has met them before."""
    if not {"original", "words"} <= set(scores):
        return "inconclusive", "a verdict needs the original and words label sets"
    found = gap(scores["original"], scores["words"])
    if not found or len(scores["original"].by_sentence) < _FEWEST:
        return "inconclusive", f"a verdict needs {_FEWEST} sentences or more, and two seeds or more"
    figures = "{:+.1f} points against English words (95% interval {:+.1f} to {:+.1f})".format(*(100 * x for x in found))
    return "evidence" if found[1] > 0 else "no evidence", f"the original tags score {figures}"


def _error(by_seed: Values, resampled: Values) -> float:
    """Both the demonstrations and the sentences are samples."""
    return float(np.sqrt(resampled.var() + (by_seed.var(ddof=1) / len(by_seed) if len(by_seed) > 1 else 0)))


def _ratio(sums: Values) -> Values:
    return sums[..., 0] / np.maximum(sums[..., 1], 1)


def _share(flags: Iterable[bool]) -> float | None:
    listed = list(flags)
    return sum(listed) / len(listed) if listed else None
