"""Items whose clues have the very same tokens are sought as one. Say which of them a place may be a copy of."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from contam.finders.answers import symbols
from contam.finders.answers.beside import ItemAnswers
from contam.finders.answers.page import HitPage
from contam.finders.overlap.evidence import DISTINCTIVE, Rivals
from contam.finders.overlap.support import Holders
from contam.finders.overlap.target import Target

_STOCK_FROM = 4  # different sets of choices
_TRY_ALL = 4  # patterns; of more, only those are tried whose words or symbols are there
_BEFORE, _AFTER = 60, 200  # tokens in which those words may stand


class Alike:
    def __init__(self, targets: dict[int, Target], answers_of: Callable[[int], ItemAnswers], holders: Holders) -> None:
        """`targets` are by pattern."""
        members = list(targets.values())
        passages = {target.item.context or target.item.input for target in members if target.has_passage}
        self.rivals = Rivals(
            differ_in_symbols=len({target.skeleton for target in members}) > 1 and members[0].information < DISTINCTIVE * 2,
            ask_the_same=len(passages) > 1 or len({target.item.choices for target in members}) >= _STOCK_FROM,
        )
        self._always: list[int] = []
        self._by_word: dict[bytes, list[int]] = {}
        self._needed: dict[int, int] = {}  # by pattern, how many of its words
        self._by_ending: dict[str, list[int]] = {}
        self._by_item = {target.clue.item: pattern for pattern, target in targets.items()}
        for pattern, target in targets.items():
            if len(targets) <= _TRY_ALL:
                self._always.append(pattern)
            elif self.rivals.ask_the_same and target.information < DISTINCTIVE:
                words = _rarest_words(answers_of(target.clue.item)) if holders.can_tell(target.item) else set()
                self._needed[pattern] = (len(words) + 1) // 2 if target.item.choices else 1
                for word in words:
                    self._by_word.setdefault(word, []).append(pattern)
            elif self.rivals.differ_in_symbols:
                self._by_ending.setdefault(target.skeleton.rpartition("w")[2], []).append(pattern)
            else:
                self._always.append(pattern)

    def at(self, page: HitPage, first: int, last: int, with_passage: Iterable[int]) -> Sequence[int]:
        """Return the patterns that tokens `first` up to `last` may be a copy of. Some items' passages are near."""
        if not self._needed and not self._by_ending:
            return self._always
        patterns = set(self._always)
        patterns.update(self._by_item[item] for item in with_passage if item in self._by_item)
        if self._by_word:
            words = self._by_word.keys() & page.words(first - _BEFORE, last + _AFTER)
            counts = Counter(pattern for word in words for pattern in self._by_word[word])
            patterns.update(pattern for pattern, count in counts.items() if count >= self._needed[pattern])
        if self._by_ending:
            ending = symbols.skeleton(symbols.after_last(page.gap(last)))
            for length in range(len(ending) + 1):
                patterns.update(self._by_ending.get(ending[:length], ()))
        return sorted(patterns)


def _rarest_words(answers: ItemAnswers) -> set[bytes]:
    """Return the longest word near the start of each choice, or of each answer if there are none."""
    return {max(one.words[:12], key=len) for one in answers.choices or answers.answers if one.words}
