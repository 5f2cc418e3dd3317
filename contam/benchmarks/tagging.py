"""Pair words with tags, and tell which label task the tags belong to."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from contam.benchmarks.table import RecordTable

SPAN_TAG = re.compile(r"O|[BIESLU]-\S+")
# Enough of each tag set to know it by.
_TASKS = {
    "ud-pos": "ADJ ADP ADV AUX CCONJ CONJ DET INTJ NOUN NUM PART PRON PROPN PRT PUNCT SCONJ VERB",
    "ptb-pos": "CC CD DT IN JJ JJR JJS MD NN NNS NNP NNPS POS PRP PRP$ RB RP TO VB VBD VBG VBN VBP VBZ WDT WP WRB",
    "chunking": "-NP -VP -PP -ADJP -ADVP -SBAR -PRT -CONJP -INTJ -LST -UCP",
    "ner": "-PER -ORG -LOC -MISC -PERSON -GPE -NORP -FAC -DATE -TIME -MONEY -PERCENT -CARDINAL -ORDINAL -QUANTITY "
    "-EVENT -PRODUCT -person -location -group -corporation -product -creative-work",
}
_TASK_OF = {tag: task for task, tags in _TASKS.items() for tag in tags.split()}


def task_of(tags: Iterable[str]) -> str | None:
    """Return the task to which half or more of the different tags belong."""
    telling = [tag for tag in set(tags) if tag != "O" and tag[:1].isalpha()]
    kinds = {tag[1:] if SPAN_TAG.fullmatch(tag) else tag for tag in telling}  # B-PER and I-PER are both -PER
    tasks = [_TASK_OF[kind] for kind in kinds if kind in _TASK_OF]
    best = max(_TASKS, key=tasks.count)
    return best if tasks.count(best) >= max(1, len(kinds) / 2) else None


def tagged(
    table: RecordTable, position: int, words: Any, tags: Any, names: Mapping[str, Sequence[str]]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return one sentence's words and tags. `names` spells out integer tags."""
    if isinstance(words, str):
        words = words.split()
    if isinstance(tags, str):
        tags = tags.split()
    if not isinstance(words, list) or not isinstance(tags, list):
        raise table.error(position, "its words or its tags are missing. Give both as lists.")
    if len(words) != len(tags):
        raise table.error(position, f"{len(words)} words, but {len(tags)} tags. Give one tag for each word.")
    kept_words = []
    kept_tags = []
    for word, stored_tag in zip(map(str, words), tags, strict=True):
        tag = "_" if stored_tag is None else str(stored_tag)
        if tag in names:
            tag = names[tag][0]
            if tag == "_":  # how the Hub's treebanks mark a range row
                continue
        elif tag.lstrip("-").isdigit():
            raise table.error(
                position,
                f'the tag {tag} has no name. List the names in a spec, as in: labels = ["O", "B-PER", "I-PER"].',
            )
        if word != "-DOCSTART-":
            kept_words.append(word)
            kept_tags.append(tag)
    return tuple(kept_words), tuple(kept_tags)
