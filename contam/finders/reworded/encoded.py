"""Read passages with a sentence encoder, and say what each is near."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from contam.finders.reworded.anchors import ANCHOR_SIGNS, anchor_signs
from contam.finders.reworded.meaning import BYSTANDERS, MEANING_SIGNS, Crowd, Vectors
from contam.finders.reworded.network import network
from contam.finders.reworded.search import Passage, WordSearch
from contam.finders.reworded.sentences import FORM_SIGNS
from contam.finders.reworded.windows import SIGNS
from contam.finders.reworded.wording import QUESTION, TEXTS
from contam.store.rows import Row

Encode = Callable[[Sequence[str]], Vectors]

# The signs of a passage that shares words with its item, and of one in another language.
REREAD_SIGNS = (*SIGNS, *FORM_SIGNS, "words", *MEANING_SIGNS)
TRANSLATED_SIGNS = (*ANCHOR_SIGNS, *MEANING_SIGNS)


def encoder_score(signs: Sequence[float]) -> float:
    """Score `REREAD_SIGNS` or `TRANSLATED_SIGNS`, to one decimal, since vectors vary in their last bits."""
    name = "translated"
    if len(signs) == len(REREAD_SIGNS):
        name = "code reread" if signs[SIGNS.index("code")] else "prose reread"
    return round(network(name).scores(np.array([signs])).item(), 1)


class EncodedSearch:
    def __init__(self, search: WordSearch, names: Sequence[str], encode: Encode, encode_items: Encode) -> None:
        self._search = search
        self._numbers = {name: number for number, name in enumerate(names)}
        self._encode = encode
        self._encode_items = encode_items
        self._crowds: dict[int, Crowd] = {}

    def passages(self, rows: Sequence[Row]) -> Iterator[tuple[Row, Passage]]:
        """For rows of `PASSAGES`, yield a passage for each profile that one may reword, with its signs but no score."""
        texts = [row["text"][row["start"] : row["end"]] for row in rows]
        distinct = list(dict.fromkeys(texts))
        vectors = dict(zip(distinct, self._encode(distinct), strict=True)) if rows else {}
        documents: dict[tuple[str, int], int] = {}
        for row, text in zip(rows, texts, strict=True):
            document = documents.setdefault((row["shard"], row["line"]), len(documents))
            span = row["offset"] + row["start"], row["offset"] + row["end"]
            for benchmark, profile, signs in self._candidates(row, text, vectors[text]):
                crowd = self._crowd(benchmark)
                signs += crowd.signs(vectors[text], profile)
                yield row, Passage(benchmark, profile, profile >= crowd.items, document, "", span, signs)

    def _candidates(self, row: Row, text: str, vector: Vectors) -> Iterator[tuple[int, int, list[float]]]:
        if row["benchmark"]:
            yield self._numbers[row["benchmark"]], row["profile"], [*row["signs"], row["score"]]
            return
        for benchmark, own in enumerate(self._search.benchmarks):
            if any(own.texts):
                for profile in self._crowd(benchmark).nearest(vector):
                    yield benchmark, profile, anchor_signs(own.texts_of(profile)[QUESTION], text)

    def _crowd(self, benchmark: int) -> Crowd:
        """Items are encoded only once a passage calls for them."""
        if benchmark not in self._crowds:
            own = self._search.benchmarks[benchmark]
            questions = [question.strip() for question in own.texts[QUESTION::TEXTS]]
            self._crowds[benchmark] = Crowd(self._encode_items([*questions, *BYSTANDERS]), own.parents)
        return self._crowds[benchmark]
