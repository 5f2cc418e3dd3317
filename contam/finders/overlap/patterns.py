"""Turn a benchmark's items into the token sequences that a scan looks for."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from contam import verdicts
from contam.benchmarks.item import Item
from contam.corpus.batch import pack
from contam.finders.overlap.align import GRAM, Weights
from contam.finders.overlap.templates import discount, gram_starts, sums
from contam.text.arrays import Flags, Hashes, Integers
from contam.text.tokens import WORD, Tokens, tokenise

LEAST = verdicts.LEAST_WORDS * WORD
SHORT = verdicts.SHORT_WORDS * WORD
_NEVER = 1 << 40
_CONTEXT_STEP = 4  # a passage must be nearly whole, so one gram in four is seed enough
_BEFORE_ANSWER = ("", "a", "answer", "the answer is", "solution", "label", "target", "output")
_BEFORE_CHOICES = ("choices", "options")
_LABELS = ("", "{a}", "{n}", "solution {n}", "option {n}", "option {a}", "choice {n}", "choice {a}")
_FOLLOWING = 200  # characters of choices or answer that a tiny input is sought with


@dataclass(frozen=True, slots=True)
class Patterns:
    """Pattern k is item k's input. Then come tiny inputs with what may follow them, and then the contexts."""

    items: Sequence[Item]
    inputs: Tokens
    extras: Tokens
    joined: list[int]  # the item of each tiny input's pattern
    contexts: list[list[int]]  # the items of each context
    hashes: Hashes
    weights: Weights  # 0 for template
    bounds: Integers
    seeded: Flags
    totals: Integers
    needs: Integers  # the least aligned weight that is worth a look
    discounted: Integers  # template tokens
    exact: Flags  # the inputs that only an unedited copy can tell from the other items

    @property
    def too_short(self) -> Flags:
        """Mark the items that no document could match."""
        unsought = self.needs[: len(self.items)] == _NEVER
        unsought[self.joined] = False
        return unsought  # type: ignore[no-any-return]

    @property
    def with_context(self) -> set[int]:
        """The items whose context is long enough to be sought."""
        needs = self.needs[len(self.needs) - len(self.contexts) :]
        return {item for items, need in zip(self.contexts, needs, strict=True) if need != _NEVER for item in items}

    def words(self, first: int, last: int) -> list[bytes]:
        """Return tokens of one pattern, by their positions in `hashes`."""
        split = len(self.inputs.hashes)
        return self.inputs.words(first, last) if first < split else self.extras.words(first - split, last - split)

    def spans(self, item: int) -> Integers:
        """Return where each token of an item's input starts and ends in it."""
        return self.inputs.spans(item, self.bounds[item], self.bounds[item + 1])

    def template_spans(self, item: int) -> list[int]:
        """Return the starts and ends of the stretches of an item's input that were discounted."""
        if not self.discounted[item]:
            return []
        is_template = self.weights[self.bounds[item] : self.bounds[item + 1]] == 0
        edges = np.flatnonzero(np.diff(is_template, prepend=False, append=False))
        spans = self.spans(item)
        return np.stack([spans[edges[::2], 0], spans[edges[1::2] - 1, 1]], 1).ravel().tolist()  # type: ignore[no-any-return]


def make_patterns(items: Sequence[Item]) -> Patterns:
    inputs = tokenise(*pack([item.input for item in items]))
    full = inputs.weights()
    own, seeded, exact = discount(inputs.hashes, full, inputs.bounds)
    sizes = sums(full, inputs.bounds)
    lengths = np.diff(inputs.bounds)
    all_template = (sums(own, inputs.bounds) == 0) & (sizes > 0)
    if all_template.any():  # Such an input is sought whole.
        own = np.where(np.repeat(all_template, lengths), full, own)
        exact = exact | all_template
    seeded &= np.repeat(sizes >= LEAST, lengths)

    tiny = np.flatnonzero((sizes < LEAST) & (sizes > 0)).tolist()
    joined = [(item, text) for item in tiny for text in dict.fromkeys(_continued(items[item]))]
    contexts: dict[str, list[int]] = {}
    for number, item in enumerate(items):
        if item.context:
            contexts.setdefault(item.context, []).append(number)
    extras = tokenise(*pack([*(text for _, text in joined), *contexts]))
    extra_seeded = _seeded_extras(extras, first_context=len(joined))

    weights = np.concatenate([own, extras.weights()])
    bounds = np.concatenate([inputs.bounds, extras.bounds[1:] + len(own)])
    totals = sums(weights, bounds)
    discounted = sums((weights == 0).view(np.uint8), bounds)
    needs = np.concatenate(
        [
            _input_needs(totals[: len(items)], discounted[: len(items)], exact),
            np.full(len(joined), LEAST),
            _share(totals[len(items) + len(joined) :], verdicts.INPUT_COVERAGE),
        ]
    )
    needs[np.concatenate([sizes, totals[len(items) :]]) < LEAST] = _NEVER
    return Patterns(
        items=items,
        inputs=inputs,
        extras=extras,
        joined=[item for item, _ in joined],
        contexts=list(contexts.values()),
        hashes=np.concatenate([inputs.hashes, extras.hashes]),
        weights=weights,
        bounds=bounds,
        seeded=np.concatenate([seeded, extra_seeded]),
        totals=totals,
        needs=needs,
        discounted=discounted,
        exact=exact,
    )


def _seeded_extras(extras: Tokens, first_context: int) -> Flags:
    """Mark the grams that seed: the first few of a tiny input's pattern, and some throughout a context."""
    tokens = np.arange(len(extras.hashes))
    place_in_text = tokens - np.repeat(extras.bounds[:-1], np.diff(extras.bounds))
    is_context = tokens >= extras.bounds[first_context]
    chosen: Flags = np.where(is_context, place_in_text % _CONTEXT_STEP == 0, place_in_text < 2 * GRAM)
    return gram_starts(extras.bounds) & chosen


def _input_needs(totals: Integers, discounted: Integers, exact: Flags) -> Integers:
    """Return, for each input, the least aligned weight that is worth a look."""
    partial = np.maximum(_share(totals, verdicts.PARTIAL_COVERAGE), verdicts.PARTIAL_WORDS * WORD)
    needs = np.minimum(totals, partial)
    short_with_template = (totals <= SHORT) & (discounted > 0)
    needs = np.where(short_with_template, totals // 2, needs)
    return np.where(exact | (totals < LEAST), totals, needs)


def _share(totals: Integers, coverage: float) -> Integers:
    """Return a share of each total, rounded up, but not for an error of floating point."""
    return np.ceil(totals * coverage - 1e-9).astype(np.int64)


def _continued(item: Item) -> Iterator[str]:
    """Yield a tiny input with its choices or its answer, in each way that they are commonly joined."""
    lists = [
        " ".join(f"{label.format(n=n + 1, a=chr(ord('a') + n % 26))} {choice}" for n, choice in enumerate(item.choices))
        for label in _LABELS
    ]
    rests = [(answer, [f"{joiner} {answer}" for joiner in _BEFORE_ANSWER]) for answer in item.answers]
    if item.choices:
        rests.append(
            (lists[0], [*lists, *(f"{joiner} {listed}" for joiner in _BEFORE_CHOICES for listed in lists[:3])])
        )
        rests += [
            (f"{lists[0]} {answer}", [f"{listed} answer {answer}" for listed in lists[:3]] + [f"{lists[0]} {answer}"])
            for answer in item.answers[:1]
        ]
    # And as in the benchmark's own file, with its field names.
    record = json.dumps(item.record, ensure_ascii=False, default=str, skipkeys=True)
    filed = record.partition(json.dumps(item.input, ensure_ascii=False))[2]
    bare = tokenise(*pack([f"{item.input}\n{rest}" for rest, _ in rests]))
    for size, (_, forms) in zip(sums(bare.weights(), bare.bounds), rests, strict=True):
        if size >= LEAST:
            yield from (f"{item.input}\n{form[:_FOLLOWING]}" for form in (*forms, filed))
