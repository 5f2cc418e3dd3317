"""Count how much of a corpus is in each language."""

from pathlib import Path
from typing import Unpack

from contam.commands.options import CorpusOptions, check_keywords, execution_of
from contam.commands.sources import Corpus, open_source, run_for, sort_out
from contam.pipeline.languages import LanguageSearch
from contam.pipeline.update import Outcome, update_run
from contam.runs.kinds.languages import LanguagesResult


def count_languages(
    corpus: Corpus, *, out: str | Path | None = None, **options: Unpack[CorpusOptions]
) -> Outcome[LanguagesResult]:
    """Count the lines, bytes and tokens of each language in shards, an index or memory, into the run `out`.

    There is one result. Its `found` has the `languages`, what was `set_aside` as no prose, the `sources` with the most
    foreign text, and the `mixed_documents`.
    """
    check_keywords(options, CorpusOptions)
    execution = execution_of(options)
    given = sort_out(corpus)
    run = run_for(given, out)
    return update_run(run.path if run else None, open_source(given, options, run), LanguageSearch(), execution)
