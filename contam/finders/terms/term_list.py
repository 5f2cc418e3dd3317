"""Read the terms that a user gives, and number them by their tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from contam.corpus.batch import pack
from contam.errors import ContamError
from contam.finders.terms.finder import MOST_TERMS
from contam.progress import log
from contam.text.arrays import Hashes
from contam.text.tokens import tokenise
from contam.user_files import decode, split_lines
from contam.wording import some

_LONGEST_TERM = 200  # tokens
_LARGEST_FILE = 1 << 28


@dataclass(frozen=True, slots=True)
class TermList:
    numbers: dict[str, int]  # of each term as it was typed; those with the same tokens share one
    words: list[tuple[str, ...]]  # by number
    hashes: list[Hashes]


def load_terms(terms: str | Path | Sequence[str]) -> TermList:
    """Take a list, or a file with a term on each line."""
    prefix, lines = (f"{terms}:", _read_lines(Path(terms))) if isinstance(terms, str | Path) else ("Term ", terms)
    places = {line.strip(): f"{prefix}{number}" for number, line in enumerate(lines, 1) if line.strip()}
    if not places:
        raise ContamError(f"{prefix}1: there is no term. Give a term or phrase on each line.")
    if len(places) > MOST_TERMS:
        raise ContamError(f"One count holds up to {MOST_TERMS:,} terms. Count fewer at a time.")
    numbered = _numbered(places)
    if symbolic := [term for term in places if term[0] in "#$@+-" or term[-1] in "#%+"]:
        log.warning(f"Symbols are no part of a token, so these are counted without them: {some(symbolic, 10)}")
    return numbered


def _read_lines(path: Path) -> list[str]:
    if not path.exists():
        raise ContamError(f"{path}: no such file. Give a file with a term on each line or, in Python, a list.")
    with path.open("rb") as file:
        data = file.read(_LARGEST_FILE + 1)
    if len(data) > _LARGEST_FILE:
        raise ContamError(f"{path}: a file of terms may have 256 MB. Split it.")
    text = decode(path, data)
    if "\0" in text:
        raise ContamError(f"{path}:1: not UTF-8 text. Save it as UTF-8, with a term on each line.")
    return split_lines(text)


def _numbered(places: dict[str, str]) -> TermList:
    tokens = tokenise(*pack(list(places)))
    bounds = tokens.bounds.tolist()
    numbers: dict[str, int] = {}
    known: dict[tuple[str, ...], int] = {}
    hashes = []
    for (term, place), first, last in zip(places.items(), bounds, bounds[1:], strict=False):
        if not 0 < last - first <= _LONGEST_TERM:
            cause = "has no letter or digit, so nothing can match it"
            if last > first:
                cause = f"has over {_LONGEST_TERM} tokens"
            raise ContamError(f"{place}: {term[:40]!r} {cause}. Remove or change the line.")
        words = tuple(word.decode() for word in tokens.words(first, last))
        if words not in known:
            known[words] = len(known)
            hashes.append(tokens.hashes[first:last])
        numbers[term] = known[words]
    return TermList(numbers, list(known), hashes)
