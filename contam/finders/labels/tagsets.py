"""Tag sets: from TOML files, from a list of class labels, or from the tags of a benchmark."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from contam.benchmarks.item import Benchmark
from contam.benchmarks.tagging import SPAN_TAG
from contam.errors import ContamError
from contam.shipped import shipped
from contam.user_files import TomlFile
from contam.wording import some

Unit = Literal["token", "span", "text"]

_MOST_TAGS = 5000
_LONGEST_TAG = 64
_LONGEST_SPELLING = 2 * _LONGEST_TAG  # a tag with its prefix
_LARGEST_FILE = 1 << 20
_EXAMPLE = (
    'A tag set looks like this:\n  unit = "span"\n  tags = ["DRUG", "DOSE"]\n  prefixes = ["B-", "I-"]\n  outside = "O"'
)
_Tags = list[Annotated[str, msgspec.Meta(max_length=_LONGEST_TAG)]]


class _TagSetFile(msgspec.Struct, forbid_unknown_fields=True):
    tags: _Tags
    description: str = ""
    name: str = ""
    unit: Unit | None = None
    common: _Tags = []
    prefixes: _Tags = []
    prefixed: _Tags = []
    outside: str = ""
    proper: bool = True
    glosses: str | list[str] = ""
    cues: _Tags = []


@dataclass(frozen=True, slots=True)
class TagSet:
    """The labels of one task. docs/labels.md explains the fields."""

    name: str
    unit: Unit
    tags: tuple[str, ...]  # every spelling that is sought
    anchors: frozenset[str]  # those that are seldom anything else: no document has a row without one
    prefixes: tuple[str, ...] = ()
    outside: str = ""
    proper: bool = False  # a bare tag's span is a name or a number
    glosses: tuple[str, ...] = ()
    cues: tuple[str, ...] = ()

    def bare(self, tag: str) -> str:
        """Return a tag without its prefix."""
        return next((tag.removeprefix(prefix) for prefix in self.prefixes if tag.startswith(prefix)), tag)

    def is_bare_span(self, tag: str) -> bool:
        """Say whether a tag is given to a whole span, as PER is and as B-PER and O are not."""
        return self.unit == "span" and tag != self.outside and self.bare(tag) == tag

    def upper_runs(self) -> list[str] | None:
        """Return the runs of which a document must hold one to hold an anchor, or None if some anchor has none."""
        ends = [re.search(r"(?<![A-Za-z0-9])([A-Z]{2,16})[^A-Za-z0-9_]*\Z", tag) for tag in self.anchors]
        return sorted({end[1] for end in ends if end}) if all(ends) else None


def load_tag_set(task: str | Path) -> TagSet:
    """Read a built-in tag set, by name, or a TOML file."""
    built_in = shipped("labels")
    path = built_in.get(str(task).lower(), Path(task))
    if not path.is_file():
        raise ContamError(f"{task}: no such tag set. Give a TOML file, or one of: {', '.join(built_in)}.")
    if path.stat().st_size > _LARGEST_FILE:
        raise ContamError(f"{path}: too large for a tag set, which may have 1 MB. {_EXAMPLE}")
    toml = TomlFile.read(path)
    file = toml.parse(_TagSetFile, _EXAMPLE)
    for key in "tags", "common", "prefixes", "prefixed", "cues":
        if not all(re.fullmatch(r"\S([^\n\t]*\S)?", tag) for tag in getattr(file, key)):
            raise ContamError(f"{toml.place(key)}: A tag is empty, or has space around it. {_EXAMPLE}")
    name = file.name or path.stem
    if name in built_in and toml.text != TomlFile.read(built_in[name]).text:
        raise ContamError(
            f'{path}: {name} is a built-in tag set. Rename the file, or add a line such as name = "mine".'
        )
    return _checked(_built(name, file), toml.place("tags"))


def class_labels(labels: Sequence[str], name: str = "") -> TagSet:
    """Make the tag set of a classification task."""
    labels = list(dict.fromkeys(filter(None, map(str.strip, labels))))
    if sum(map(_is_searchable, labels)) < 2:
        raise ContamError(
            f"{name or '--labels'}: the labels {some(labels, 9)} cannot be searched for: that takes two or more, and "
            "words rather than numbers or letters, as in --labels entailment,neutral,contradiction."
        )
    spellings = [spelling for label in labels for spelling in (label, label.lower(), label.capitalize(), label.upper())]
    name = name or "-".join(labels)[:60]
    return _checked(_built(name, _TagSetFile(spellings, unit="text")), name)


def benchmark_tag_set(benchmark: Benchmark) -> TagSet:
    """Take the tags of a tagging benchmark, or else the answers of a classification one."""
    tags = sorted({tag for item in benchmark.items for tag in item.tags})
    if not tags:
        answers = sorted({answer for item in benchmark.items for answer in item.answers})
        if not answers or len(answers) > max(2, len(benchmark.items) // 2) or max(map(len, answers)) > _LONGEST_TAG:
            raise ContamError(
                f"{benchmark.name}: has neither tags nor a small set of class labels. Give a CoNLL or CoNLL-U file, "
                "lists of tokens and tags, or name the labels with --labels."
            )
        return class_labels(answers, benchmark.name)
    return _checked(_of_tags(benchmark, tags), benchmark.name)


def gold_tag_set(benchmark: Benchmark) -> TagSet:
    """Take as many of a benchmark's tags as fit a set, the commonest first. It may have no anchor, or no tag at all."""
    counts = Counter(tag for item in benchmark.items for tag in item.tags)
    tags = [tag for tag, _ in counts.most_common() if len(tag) <= _LONGEST_SPELLING]
    tag_set = _of_tags(benchmark, sorted(tags))
    while len(tag_set.tags) > _MOST_TAGS:
        tags = tags[: len(tags) * _MOST_TAGS // len(tag_set.tags)]
        tag_set = _of_tags(benchmark, sorted(tags))
    return tag_set


def _of_tags(benchmark: Benchmark, tags: list[str]) -> TagSet:
    known = load_tag_set(benchmark.label_task) if benchmark.label_task in shipped("labels") else None
    file = _TagSetFile(tags)
    if all(SPAN_TAG.fullmatch(tag) for tag in tags):
        file = _TagSetFile(sorted({tag[2:] for tag in tags if tag != "O"}), outside="O")
        file.prefixes = [f"{letter}-" for letter in "BIESLU"]
    if known:  # it knows which of them are common, and how people explain them
        file.common = [tag for tag in file.tags if tag in known.tags and tag not in known.anchors]
        file.tags = [tag for tag in file.tags if tag not in file.common]
        file.proper = known.proper
        file.glosses = list(known.glosses)
        file.cues = list(known.cues)
    return _built(benchmark.name, file)


def _built(name: str, file: _TagSetFile) -> TagSet:
    unit = file.unit or ("span" if file.prefixes else "token")
    prefixed = [prefix + tag for tag in (*file.tags, *file.common, *file.prefixed) for prefix in file.prefixes]
    anchors = frozenset(filter(_is_searchable, (*file.tags, *prefixed))) - {*file.common, file.outside}
    spellings = dict.fromkeys((*file.tags, *file.common, *prefixed, file.outside))
    glosses = file.glosses.split() if isinstance(file.glosses, str) else file.glosses
    return TagSet(
        name=name,
        unit=unit,
        tags=tuple(filter(_has_letter, spellings)),
        anchors=anchors,
        prefixes=tuple(file.prefixes),
        outside=file.outside,
        proper=file.proper and unit == "span",
        glosses=tuple(gloss.lower() for gloss in glosses),
        cues=tuple(cue.lower() for cue in file.cues),
    )


def _checked(tag_set: TagSet, place: str) -> TagSet:
    if not tag_set.anchors:
        raise ContamError(f"{place}: no tag can be searched for: one must have two characters and a letter. {_EXAMPLE}")
    if len(tag_set.tags) > _MOST_TAGS or max(map(len, tag_set.tags)) > _LONGEST_SPELLING:
        raise ContamError(f"{place}: a set may have {_MOST_TAGS:,} tags of up to {_LONGEST_TAG} characters. Split it.")
    return tag_set


def _has_letter(tag: str) -> bool:
    return any(map(str.isalpha, tag))


def _is_searchable(tag: str) -> bool:
    return len(tag.encode(errors="replace")) > 1 and _has_letter(tag)
