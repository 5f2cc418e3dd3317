"""Structured prompting: a causal model labels one word at a time, and sees its own earlier labels."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from contam.models.queries import Ids, Query, Values, common_length
from contam.models.scoring import check_length
from contam.probes.tag_schemes import TagScheme
from contam.progress import Advance

if TYPE_CHECKING:
    from contam.models.engine import Engine

Words = Sequence[str]

_SENTENCES_PER_PIECE = 256  # between two entries in the journal
_JOIN_TOKENS = 2  # the blank line before a sentence may take so many more in the whole prompt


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

    def first_tokens(self) -> Query:
        """Ask for the first token of every candidate."""
        places = np.full(len(self.tags), len(self.context) - 1)
        return Query(self.context, places, np.array([ending[0] for ending in self.endings]))

    def later_tokens(self, candidate: int) -> Query:
        return Query.following(np.concatenate([self.context, self.endings[candidate]]), len(self.context) + 1)

    def favourites(self) -> list[int]:
        """The unfinished candidates that lead."""
        return [number for number in self.unfinished if self.scores[number] == self.scores.max()]

    def challengers(self) -> list[int]:
        """The unfinished candidates that could still beat every finished one."""
        best = max(score for number, score in enumerate(self.scores) if number not in self.unfinished)
        return [number for number in self.unfinished if self.scores[number] >= best]


class _Spellings(NamedTuple):
    """The labels' tokens after one word."""

    merged: int  # how many of the prompt's last tokens a label can merge with
    by_tag: dict[str, Ids]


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
        self._engine = engine
        self._scheme = scheme
        self._labels = labels
        self._delimiter = delimiter
        self._mean = mean
        self._header = "".join(self._line(words, tags) + "\n\n" for words, tags in shown)
        self._lead = delimiter.rstrip(" ")  # a space belongs to the label after it
        self._spellings: dict[str, _Spellings] = {}

    def check(self, sentences: Sequence[Words], names: Sequence[str]) -> None:
        """Refuse a sentence that would not fit after the demonstrations, even with the longest labels."""
        for length, name in zip(self._lengths(sentences), names, strict=True):
            check_length(self._engine, length, name)

    def tag(self, sentences: Sequence[Words], advance: Advance = lambda _: None) -> list[list[str]]:
        inventory = self._scheme.tags
        tagged = []
        for start in range(0, len(sentences), _SENTENCES_PER_PIECE):
            piece = sentences[start : start + _SENTENCES_PER_PIECE]
            inputs = repr((self._header, self._labels, self._delimiter, self._mean, piece)).encode()
            numbers = iter(self._engine.journal.recall([inputs], partial(self._tag_numbers, piece, advance)))
            tagged += [[inventory[number] for number in islice(numbers, len(words))] for words in piece]
        return tagged

    def _line(self, words: Words, tags: Sequence[str]) -> str:
        return _context(words) + self._tagged(words, tags)

    def _tagged(self, words: Words, tags: Sequence[str]) -> str:
        items = (f" {word}{self._delimiter}{self._labels[tag]}" for word, tag in zip(words, tags, strict=False))
        return f"Tagged:{''.join(items)}"

    def _prompt(self, words: Words) -> str:
        """In a chat, the user gives the demonstrations and the sentence, and the model replies with the tags."""
        return self._engine.encoder.asking(self._header + _context(words)) + self._tagged(words, [])

    def _lengths(self, sentences: Sequence[Words]) -> list[int]:
        encoder = self._engine.encoder
        spelt = self._spelt(" a").by_tag
        longest = max(spelt, key=lambda tag: len(spelt[tag]))
        header = encoder.framed(encoder.encode([encoder.asking(self._header)])[0])
        lines = [self._line(words, [longest] * len(words)) for words in sentences]
        return [len(header) + _JOIN_TOKENS + len(ids) for ids in encoder.encode(lines)]

    def _tag_numbers(self, sentences: Sequence[Words], advance: Advance) -> Ids:
        states = [_Sentence(words, self._prompt(words)) for words in sentences]
        lengths = self._lengths(sentences)
        shared_length = self._lengths([[]])[0]
        room = self._engine.room_for(max(lengths), unshared=int(np.mean(lengths)) - shared_length)
        # The longest first, so that none is left to go on alone.
        waiting = iter(sorted(states, key=lambda state: -len(state.words)))
        active = list(islice(waiting, room))
        while active:
            self._step(active)
            advance(len(active))
            active = [state for state in active if len(state.tags) < len(state.words)]
            active += islice(waiting, room - len(active))
        numbers = {tag: number for number, tag in enumerate(self._scheme.tags)}
        return np.array([numbers[tag] for state in states for tag in state.tags])

    def _step(self, active: Sequence[_Sentence]) -> None:
        """Tag one more word of each sentence."""
        encoder = self._engine.encoder
        words = [f" {state.words[len(state.tags)]}" for state in active]
        stems = encoder.encode([state.text + word + self._lead for state, word in zip(active, words, strict=True)])
        decisions = list(map(self._decision, active, words, map(encoder.framed, stems)))
        firsts = [decision.first_tokens() for decision in decisions]
        for decision, values in zip(decisions, self._engine.extend(firsts, forget=True), strict=True):
            decision.scores += values * self._weights(decision)
        # Later tokens only lower a score. So finish the favourites, and then only those that could still beat them.
        self._finish(decisions, _Decision.favourites)
        self._finish(decisions, _Decision.challengers)
        for state, word, decision in zip(active, words, decisions, strict=True):
            state.tags.append(decision.tags[int(decision.scores.argmax())])
            state.text += word + self._delimiter + self._labels[state.tags[-1]]

    def _decision(self, state: _Sentence, word: str, stem: Ids) -> _Decision:
        spellings = self._spelt(word)
        tags = self._scheme.allowed(state.tags[-1] if state.tags else None)
        endings = [spellings.by_tag[tag] for tag in tags]
        if not self._mean:
            # The token after the label tells "B-1" from the start of "B-11".
            following = self._token_after_label(state)
            endings = [np.concatenate([ending, following]) for ending in endings]
        unfinished = {number for number, ending in enumerate(endings) if len(ending) > 1}
        context = stem[: len(stem) - spellings.merged]
        return _Decision(context, tags, endings, np.zeros(len(tags)), unfinished)

    def _token_after_label(self, state: _Sentence) -> Ids:
        next_place = len(state.tags) + 1
        sequel = f" {state.words[next_place]}{self._delimiter}" if next_place < len(state.words) else "\n"
        anchor, joined = self._engine.encoder.encode(["a", f"a{sequel}"])
        return joined[len(anchor) : len(anchor) + 1]

    def _spelt(self, word: str) -> _Spellings:
        if word not in self._spellings:
            labelled = [f"a{word}{self._delimiter}{label}" for label in self._labels.values()]
            alone, *wholes = self._engine.encoder.encode([f"a{word}{self._lead}", *labelled])
            cut = min(min(common_length(alone, whole), len(whole) - 1) for whole in wholes)
            by_tag = {tag: whole[cut:] for tag, whole in zip(self._labels, wholes, strict=True)}
            self._spellings[word] = _Spellings(len(alone) - cut, by_tag)
        return self._spellings[word]

    def _weights(self, decision: _Decision) -> Values:
        return np.array([1 / len(ending) if self._mean else 1.0 for ending in decision.endings])

    def _finish(self, decisions: Sequence[_Decision], choose: Callable[[_Decision], list[int]]) -> None:
        """Add the later tokens' scores to the chosen candidates of each decision."""
        candidates = [(decision, number) for decision in decisions for number in choose(decision)]
        queries = [decision.later_tokens(number) for decision, number in candidates]
        for (decision, number), values in zip(candidates, self._engine.extend(queries, forget=False), strict=True):
            decision.scores[number] += values.sum() * self._weights(decision)[number]
            decision.unfinished.remove(number)


def _context(words: Words) -> str:
    return f"Context: {' '.join(words)}\n"
