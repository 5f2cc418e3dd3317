"""A tagging task's tags: which there are, which may follow which, and how each label set spells them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from contam.benchmarks.tagging import SPAN_TAG
from contam.errors import ContamError
from contam.probes.label_sets import spell
from contam.probes.tasks import read_toml
from contam.shipped import shipped

TagSpan = tuple[int, int, str]

_FOLDER = "prompts/tags"


class _TagWords(msgspec.Struct, forbid_unknown_fields=True):
    words: dict[str, str]


@dataclass(frozen=True, slots=True)
class TagScheme:
    types: tuple[str, ...]  # the tags or, for spans, what follows B- and I-
    spans: bool

    @classmethod
    def of(cls, tags: Iterable[str]) -> "TagScheme":
        found = set(tags)
        if all(SPAN_TAG.fullmatch(tag) for tag in found):
            types = {tag[2:] for tag in found if tag != "O"}
            return cls(tuple(sorted(types)), spans=True)
        return cls(tuple(sorted(found)), spans=False)

    @property
    def tags(self) -> list[str]:
        if not self.spans:
            return list(self.types)
        return ["O"] + [f"{edge}-{kind}" for kind in self.types for edge in "BI"]

    def allowed(self, previous: str | None) -> list[str]:
        """An inside tag may only continue a span of its own type."""
        if not self.spans:
            return self.tags
        open_type = (previous or "O")[2:]
        return [tag for tag in self.tags if not tag.startswith("I") or tag[2:] == open_type]

    def normal(self, tags: Sequence[str]) -> list[str]:
        """Rewrite span tags of any scheme as BIO."""
        if not self.spans:
            return list(tags)
        normal = ["O"] * len(tags)
        for start, end, kind in spans_of(tags):
            normal[start:end] = [f"B-{kind}"] + [f"I-{kind}"] * (end - start - 1)
        return normal

    def labels(self, label_set: str, words: Mapping[str, str], seed: int) -> dict[str, str]:
        """Map each tag to what stands for it. Of a span tag, only the type changes."""
        spelt = spell(self.types, label_set, words, seed)
        if not self.spans:
            return spelt
        return {tag: tag if tag == "O" else tag[:2] + spelt[tag[2:]] for tag in self.tags}

    def words(self, source: str | Path | None, label_task: str | None) -> dict[str, str]:
        """Read the English name of every type."""
        if source is None and label_task not in shipped(_FOLDER):
            raise ContamError("--label-set words: these tags have no English names. List them in a --tag-words file.")
        file, toml = read_toml(source or label_task or "", _TagWords, _FOLDER)
        if missing := [kind for kind in self.types if not file.words.get(kind, "").strip()]:
            raise ContamError(
                f"{toml.path}: has no word for {', '.join(missing)}. Add it, in a file given as --tag-words."
            )
        words = [file.words[kind] for kind in self.types]
        if repeated := [word for word in words if words.count(word) > 1]:
            raise ContamError(
                f"{toml.path}: {repeated[0]!r} stands for two tags. Give each its own word, with --tag-words."
            )
        return file.words


def spans_of(tags: Sequence[str]) -> set[TagSpan]:
    """Read BIO, IOB1, BIOES or BILOU tags as spans: a start, an end and a type."""
    spans: list[TagSpan] = []
    for place, tag in enumerate(tags):
        before = tags[place - 1] if place else "O"
        if tag[0] in "IEL" and before[0] in "BI" and before[2:] == tag[2:]:
            spans[-1] = spans[-1][0], place + 1, tag[2:]
        elif tag != "O":
            spans.append((place, place + 1, tag[2:]))
    return set(spans)
