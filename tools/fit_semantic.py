"""Fit the networks of `scan --semantic`, for `fit_rewordings.py`."""

from fitting import Examples, Truth, entries, fit, for_prose_and_code, unrelated
from rewording_examples import batches, halves

from contam.finders.overlap.finder import ItemFinder
from contam.finders.reworded.bar import LEAST_BAR
from contam.finders.reworded.encoded import REREAD_SIGNS, TRANSLATED_SIGNS, EncodedSearch
from contam.finders.reworded.finder import RewordingFinder

# The logs of the odds at the least bar. Each way of finding takes about half of the false alarms that are allowed.
REREAD_ODDS, TRANSLATED_ODDS = 1.1, 2.1
WEIGHT_OF_PROSE = 8


def encoded(benchmarks, texts, encode):
    """Return the benchmark, item, text and signs of each passage that an encoder reads, the clearest first."""
    finder = RewordingFinder(ItemFinder(benchmarks), for_encoder=True)
    rows = [
        row | {"line": first + row["line"] - 1}
        for first, batch in batches(texts)
        for row in finder.rows(batch)["passages"]
    ]
    search = EncodedSearch(finder.search, finder.copies.names, encode, encode)
    found = entries((row["line"], one) for row, one in search.passages(rows))
    return sorted(found, key=lambda entry: -entry[3][REREAD_SIGNS.index("cosine") - len(REREAD_SIGNS)])


def fit_semantic(benchmarks, texts, prose, encode):
    parts = {REREAD_SIGNS: [], TRANSLATED_SIGNS: []}
    for half in halves(benchmarks):
        in_texts, in_prose = encoded(half, [text.text for text in texts], encode), encoded(half, prose, encode)
        for names, examples in parts.items():
            examples.append(Truth(half, texts).examples(entry for entry in in_texts if len(entry[3]) == len(names)))
            examples.append(
                unrelated((entry for entry in in_prose if len(entry[3]) == len(names)), WEIGHT_OF_PROSE / 2)
            )
    reread = for_prose_and_code(Examples.joined(parts[REREAD_SIGNS]), REREAD_SIGNS, 8, [LEAST_BAR - REREAD_ODDS] * 2)
    translated = fit(Examples.joined(parts[TRANSLATED_SIGNS]), TRANSLATED_SIGNS, 8, LEAST_BAR - TRANSLATED_ODDS)
    return {"prose reread": reread["prose"], "code reread": reread["code"], "translated": translated}
