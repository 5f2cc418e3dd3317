"""Write a corpus without the leaks that a scan found."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from contam.clean.corpus import CleanCorpus, Cleaning, write_clean_corpus
from contam.commands.options import WorkOptions, check_keywords, execution_of
from contam.corpus.links import Inputs
from contam.errors import ContamError
from contam.runs.run import Run
from contam.verdicts import INPUT_COVERAGE, LEAKED, Criteria


def clean_corpus(
    run: str | Path,
    out: str | Path | None = None,
    *,
    mode: str = "drop",
    benchmarks: str | Sequence[str] = (),
    threshold: float = INPUT_COVERAGE,
    leaked: str | Sequence[str] = LEAKED,
    shards: Inputs = (),
    **options: Unpack[WorkOptions],
) -> CleanCorpus | None:
    """Copy a run's shards to `out`, without the documents whose verdict is one of `leaked`. A slice returns None.

    With `mode="cut"`, such a document keeps its place and loses each copy. `shards` is needed only for URLs with
    credentials in them, which a run does not keep.
    """
    check_keywords(options, WorkOptions)
    if mode not in ("drop", "cut"):
        raise ContamError(f"There is no mode {mode!r}. Choose drop or cut.")
    criteria = Criteria.of(threshold, leaked)
    opened = Run.open(run)
    target = Path(out or Path("reports", f"{opened.name}-clean-corpus")).absolute()
    cleaning = Cleaning(opened.scans(benchmarks), criteria, cuts=mode == "cut")
    return write_clean_corpus(opened, cleaning, target, shards, execution_of(options))
