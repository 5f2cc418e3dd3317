"""Structured prompting: a causal model labels one word at a time, and sees its own earlier labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from contam.models.queries import Ids, Query, Values, common_length
from contam.models.scoring import check_length
from contam.probes.tag_schemes import TagScheme
from contam.progress import Advance

if TYPE_CHECKING:
    from contam.models.engine import Engine

Words = Sequence[str]

_SENTENCES_PER_PIECE = 256  # between two entries in the journal


@dataclass(slots=True)
class _Sentence:
    words: Words
    text: str  # the prompt so far
    tags: list[str] = field(default_factory=list)


@dataclass(slots=True)
class _Decision:
    """The candidates for one word's tag."""

    context: Ids
    tags: list[str]
    endings: list[Ids]
    scores: Values  # until a candidate is finished, an upper bound: that of its first token
    unfinished: set[int]


class Tagger:
    def __init__(
        self,
        engine: "Engine",
        scheme: TagScheme,
        labels: Mapping[str, str],
        shown: Sequence[tuple[Words, Sequence[str]]],
        delimiter: str = "_",
        mean: bool = False,
    ) -> None:
        """`labels` spells the tags. With `mean`, a label scores its tokens' mean, not their sum with the next token."""
        self._engine, self._scheme, self._labels, self._delimiter, self._mean = engine, scheme, labels, delimiter, mean
        self._header = "".join(self._line(words, tags) + "\n\n" for words, tags in shown)
        self._lead = delimiter.rstrip(" ")  # a space belongs to the label after it
        self._spellings: dict[str, tuple[int, dict[str, Ids]]] = {}

    def check(self, sentences: Sequence[Words], names: Sequence[str]) -> None:
        """Refuse a sentence that would not fit after the demonstrations, even with the longest labels."""
        for length, name in zip(self._lengths(sentences), names, strict=True):
            check_length(self._engine, length, name)

    def tag(self, sentences: Sequence[Words], advance: Advance = lambda _: None) -> list[list[str]]:
        inventory, tagged = self._scheme.tags, []
        for start in range(0, len(sentences), _SENTENCES_PER_PIECE):
            piece = sentences[start : start + _SENTENCES_PER_PIECE]
            inputs = repr((self._header, self._labels, self._delimiter, self._mean, piece)).encode()
            numbers = iter(self._engine.journal.recall([inputs], partial(self._numbered, piece, advance)))
            tagged += [[inventory[number] for number in islice(numbers, len(words))] for words in piece]
        return tagged

    def _line(self, words: Words, tags: Sequence[str]) -> str:
        items = (f" {word}{self._delimiter}{self._labels[tag]}" for word, tag in zip(words, tags, strict=False))
        return f"Context: {' '.join(words)}\nTagged:{''.join(items)}"

    def _lengths(self, sentences: Sequence[Words]) -> list[int]:
        encode = self._engine.encoder.encode
        spelt = self._spelt(" a")[1]
        longest = max(spelt, key=lambda tag: len(spelt[tag]))
        header = len(encode([self._header])[0]) + 2  # a start token, and a blank line that may split
        return [header + len(ids) for ids in encode([self._line(w, [longest] * len(w)) for w in sentences])]

    def _numbered(self, sentences: Sequence[Words], advance: Advance) -> Ids:
        states = [_Sentence(words, self._header + self._line(words, [])) for words in sentences]
        lengths = self._lengths(sentences)
        room = self._engine.together(max(lengths), int(np.mean(lengths)) - self._lengths([[]])[0])
        # The longest first, so that none is left to go on alone.
        waiting, active = iter(sorted(states, key=lambda state: -len(state.words))), list[_Sentence]()
        while active := active + list(islice(waiting, room - len(active))):
            self._step(active)
            advance(len(active))
            active = [state for state in active if len(state.tags) < len(state.words)]
        numbers = {tag: number for number, tag in enumerate(self._scheme.tags)}
        return np.array([numbers[tag] for state in states for tag in state.tags])

    def _step(self, active: Sequence[_Sentence]) -> None:
        """Tag one more word of each sentence."""
        encoder = self._engine.encoder
        words = [f" {state.words[len(state.tags)]}" for state in active]
        stems = encoder.encode([state.text + word + self._lead for state, word in zip(active, words, strict=True)])
        decisions = list(map(self._decision, active, words, map(encoder.framed, stems)))
        firsts = [
            Query(d.context, np.full(len(d.tags), len(d.context) - 1), np.array([ending[0] for ending in d.endings]))
            for d in decisions
        ]
        for decision, values in zip(decisions, self._engine.extend(firsts, forget=True), strict=True):
            decision.scores += values * self._weights(decision)
        # Later tokens only lower a score. So finish the favourites, and then only those that could still beat them.
        self._finish([(d, n) for d in decisions for n in d.unfinished if d.scores[n] == d.scores.max()])
        bests = [max(score for n, score in enumerate(d.scores) if n not in d.unfinished) for d in decisions]
        self._finish(
            [(d, n) for d, best in zip(decisions, bests, strict=True) for n in d.unfinished if d.scores[n] >= best]
        )
        for state, word, decision in zip(active, words, decisions, strict=True):
            state.tags.append(decision.tags[int(decision.scores.argmax())])
            state.text += word + self._delimiter + self._labels[state.tags[-1]]

    def _decision(self, state: _Sentence, word: str, stem: Ids) -> _Decision:
        rejoined, spelt = self._spelt(word)
        tags = self._scheme.allowed(state.tags[-1] if state.tags else None)
        endings = [spelt[tag] for tag in tags]
        if not self._mean:
            # The token after the label tells "B-1" from the start of "B-11".
            following = state.words[len(state.tags) + 1 :][:1]
            anchor, joined = self._engine.encoder.encode(
                ["a", f"a {following[0]}{self._delimiter}" if following else "a\n"]
            )
            endings = [np.concatenate([ending, joined[len(anchor) :][:1]]) for ending in endings]
        unfinished = {number for number, ending in enumerate(endings) if len(ending) > 1}
        return _Decision(stem[: len(stem) - rejoined], tags, endings, np.zeros(len(tags)), unfinished)

    def _spelt(self, word: str) -> tuple[int, dict[str, Ids]]:
        """Tokenise the labels after a word. Also count the prompt's last tokens that a label can merge with."""
        if word not in self._spellings:
            stem = f"a{word}{self._delimiter}"
            alone, *wholes = self._engine.encoder.encode(
                [f"a{word}{self._lead}", *(stem + label for label in self._labels.values())]
            )
            cut = min(min(common_length(alone, whole), len(whole) - 1) for whole in wholes)
            self._spellings[word] = (
                len(alone) - cut,
                {t: whole[cut:] for t, whole in zip(self._labels, wholes, strict=True)},
            )
        return self._spellings[word]

    def _weights(self, decision: _Decision) -> Values:
        return np.array([1 / len(ending) if self._mean else 1.0 for ending in decision.endings])

    def _finish(self, candidates: Sequence[tuple[_Decision, int]]) -> None:
        queries = [
            Query.following(np.concatenate([d.context, d.endings[n]]), len(d.context) + 1) for d, n in candidates
        ]
        for (decision, number), values in zip(candidates, self._engine.extend(queries, forget=False), strict=True):
            decision.scores[number] += values.sum() * self._weights(decision)[number]
            decision.unfinished.remove(number)
