"""The options of every command that reads a corpus."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

from contam.arguments import as_list
from contam.corpus.layouts import Layout, ReadOptions
from contam.corpus.links import Inputs
from contam.corpus.selection import Selection
from contam.corpus.storage import without_credentials
from contam.errors import ContamError
from contam.execution.executors import Execution
from contam.execution.plan import Sample
from contam.resources import default_workers


class WorkOptions(TypedDict, total=False):
    workers: int | None  # default: the cores that this process may use
    executor: str  # "local" or "ray"
    slice: str | None  # "I/N": do one share of the work; the same call without it finishes and merges


class CorpusOptions(WorkOptions, total=False):
    text_field: str | None
    source_field: str | None
    include: str | Sequence[str]  # globs: read only these of a folder's files
    exclude: str | Sequence[str]
    tokenizer: str | Path | None  # a name on the Hub, a folder or a tokenizer.json, for token ids
    max_record_mb: float | None
    sample: float | None  # read only this share of the corpus
    seed: int  # of the sample


def check_keywords(options: Mapping[str, object], allowed: Any) -> None:
    """Refuse a keyword that the TypedDict `allowed` lacks, as Python would if the function listed them."""
    if unknown := options.keys() - allowed.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")


def execution_of(options: WorkOptions) -> Execution:
    workers = options.get("workers")
    return Execution(
        workers=default_workers() if workers is None else workers,
        executor=options.get("executor", "local"),
        slice=options.get("slice"),
    )


def read_options_of(options: CorpusOptions, earlier: ReadOptions | None = None) -> ReadOptions:
    """Options that are not given stay as they were `earlier`, such as when an index was built."""
    earlier = earlier or ReadOptions()
    layout = Layout(
        options.get("text_field") or earlier.layout.text_field,
        options.get("source_field") or earlier.layout.source_field,
    )
    selection = Selection(
        tuple(as_list(options.get("include") or ())) or earlier.selection.include,
        tuple(as_list(options.get("exclude") or ())) or earlier.selection.exclude,
    )
    tokenizer = options.get("tokenizer") or earlier.tokenizer
    if tokenizer and Path(tokenizer).exists():  # a worker or a later command may be in another folder
        tokenizer = Path(tokenizer).absolute()
    record_mb = float(options.get("max_record_mb") or earlier.record_mb)
    return ReadOptions(layout, record_mb, selection, str(tokenizer) if tokenizer else None)


def sample_of(options: CorpusOptions) -> Sample | None:
    share = options.get("sample")
    if share is None or share == 1:
        return None
    if not 0 < share < 1:
        raise ContamError(f"A sample of {share} is no share. Give one above 0 and up to 1, such as 0.01.")
    return Sample(share, options.get("seed", 0))


def out_or_default(out: str | Path | None, parent: str, inputs: Inputs) -> Path:
    """Without `out`, name a folder after the first input."""
    if out:
        return Path(out)
    first = without_credentials(next(iter(as_list(inputs)), ""))
    name = Path(re.split(r"[*?]", first)[0]).resolve().name
    return Path(parent, name.partition(".")[0] or "corpus")
