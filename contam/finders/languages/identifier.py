"""Name the language of a text."""

from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from contam.finders.languages.shapes import DOUBTFUL, ENGLISH
from contam.finders.languages.sorting import shape_of

LEAST_CONFIDENCE = 0.6


def language_of(text: str) -> str | None:
    """Return the ISO 639 code of a text's language, or None for code, tables, names and what is too short to judge."""
    shape = shape_of(text)
    if shape != DOUBTFUL:
        return "en" if shape == ENGLISH else None
    language, confidence = _identifier().classify(text[:600])
    return language if confidence >= LEAST_CONFIDENCE and language != "zxx" else None


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
