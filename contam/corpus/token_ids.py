"""Turn token ids back into text, and tell when a tokeniser is not the one that made them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from contam.corpus.vocabulary import TEXT, UNKNOWN, Ids, Vocabulary

ABOUT_IDS = "token ids"  # how the cause begins when ids are sound, but cannot be decoded
_REMEDY = "Give the tokeniser that made them with --tokenizer"
NEEDS_TOKENIZER = f"{ABOUT_IDS}, and no text. {_REMEDY}"

_MARKED_RUN = re.compile(b"\x01+")  # quicker than NumPy for a short row

_PROBE_IDS = 64  # in one probe
_MOST_PROBES = 24
_EDGE_IDS = 2  # at each end of a probe, where it may cut a word or a character
_MOST_LOST_SHARE = 0.03  # the right tokeniser loses under 0.5%, and another BPE about 11%
_LOST_BY_CHANCE = 2


def decode(vocabulary: Vocabulary, ids: Ids, kinds: NDArray[np.uint8]) -> str:
    """A line break stands for whatever is no text, so that the words on either side of it stay apart."""
    runs = _runs(kinds == TEXT)
    return "\n".join(vocabulary.tokenizer.decode(ids[start:stop].tolist(), False) for start, stop in runs)


def why_unknown(vocabulary: Vocabulary, ids: Ids, kinds: NDArray[np.uint8]) -> str | None:
    """The library would skip an id that it lacks, in silence."""
    if UNKNOWN not in kinds.tobytes():
        return None
    return f"{ABOUT_IDS} such as {ids[kinds.argmax()]} that are beyond the tokeniser's {vocabulary.size:,}. {_REMEDY}"


def why_misfit(vocabulary: Vocabulary, documents: Iterable[Ids]) -> str | None:
    """Encode some of the decoded text again.

    The tokeniser that made the ids gives nearly all of them back. Another decodes them to a jumble of word pieces,
    which it would have split in another way.
    """
    probes = [probe for ids in documents for probe in _probes(vocabulary, ids)]
    tried = lost = 0
    for probe in probes[:: len(probes) // _MOST_PROBES + 1]:
        inner = Counter(probe[_EDGE_IDS:-_EDGE_IDS].tolist())
        tried += inner.total()
        lost += (inner - Counter(_encoded_again(vocabulary, probe))).total()
    if lost <= max(_LOST_BY_CHANCE, _MOST_LOST_SHARE * tried):
        return None
    return f"{ABOUT_IDS} that this tokeniser did not make: their text does not encode back to them. {_REMEDY}"


def _encoded_again(vocabulary: Vocabulary, ids: Ids) -> list[int]:
    text = vocabulary.tokenizer.decode(ids.tolist(), False)
    try:
        return list(vocabulary.tokenizer.encode(text, add_special_tokens=False).ids)
    except Exception:  # the library's only type, for a word that it lacks and has no stand-in for
        return []


def _probes(vocabulary: Vocabulary, ids: Ids) -> Iterator[Ids]:
    is_text = vocabulary.kinds(ids) == TEXT
    # Padding with an ordinary token, as with 0, repeats it as no tokeniser would.
    is_text[2:] &= (ids[2:] != ids[1:-1]) | (ids[2:] != ids[:-2])
    for start, stop in _runs(is_text):
        for first in range(start, stop - 2 * _EDGE_IDS, _PROBE_IDS):
            yield ids[first : min(first + _PROBE_IDS, stop)]


def _runs(marked: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """Return the start and the stop of each run of marked places."""
    return [run.span() for run in _MARKED_RUN.finditer(marked.tobytes())]
