"""py3langid's model, a naive Bayes classifier over byte n-grams, scored in compiled code.

The library walks its tables in Python, which would take most of a pass.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from contam.corpus.batch import pack
from contam.finders.languages.names import code_of
from contam.text.arrays import Bytes, Integers, Positions
from contam.text.jit import kernel

Floats = NDArray[np.float32]

NO_LANGUAGE = "zxx"  # the model's class for numbers, markup and the like


class LanguageModel:
    def __init__(self) -> None:
        model = LanguageIdentifier.from_model_file(MODEL_FILE)
        codes = [code_of(code) or code for code in model.nb_classes]
        self.languages = sorted(set(codes))
        self._merge = (np.array(codes)[:, None] == np.array(self.languages)).astype(np.float32)
        self._moves = np.asarray(model.tk_nextmove).reshape(-1, 256)
        self._rows = np.asarray(model.tk_row, np.uint32)
        self._features = np.array(model.tk_output, np.int64)
        self._weights = model.nb_ptc.astype(np.float32)
        self._priors = model.nb_pc

    def chances(self, texts: Sequence[str]) -> Floats:
        """Return a row for each text, with the probability of each of `languages`."""
        data, offsets = pack(unicodedata.normalize("NFC", text.lower() if text.isupper() else text) for text in texts)
        scores = np.tile(self._priors, (len(texts), 1))
        _add_scores(
            np.frombuffer(data, np.uint8), offsets, self._moves, self._rows, self._features, self._weights, scores
        )
        # The library's calibration: a text's n-grams overlap, so they are far from independent.
        scores /= np.sqrt(np.maximum(np.diff(offsets), 1), dtype=np.float32)[:, None]
        odds = np.exp(scores - scores.max(axis=1, keepdims=True)) @ self._merge
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))


@cache
def language_model() -> LanguageModel:
    return LanguageModel()


@kernel
def _add_scores(
    data: Bytes,
    offsets: Integers,
    moves: Positions,
    rows: Positions,
    features: Integers,
    weights: Floats,
    scores: Floats,
) -> None:
    """Walk each text through the automaton that finds n-grams, and add the weights of those found to its scores."""
    counts = np.zeros(len(weights), np.int32)
    found = np.empty(len(weights) + 1, np.int64)
    for text in range(len(offsets) - 1):
        different = 0
        state = 0
        for byte in data[offsets[text] : offsets[text + 1]]:
            state = moves[rows[state], byte]
            feature = features[state]
            if feature >= 0:
                found[different] = feature
                different += counts[feature] == 0
                counts[feature] += 1
        for feature in found[:different]:
            strength = np.float32(np.log1p(counts[feature]))
            counts[feature] = 0
            for language in range(weights.shape[1]):
                scores[text, language] += strength * weights[feature, language]
