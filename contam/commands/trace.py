"""Trace a text to the documents of an index."""

from pathlib import Path
from threading import Event

from contam.index.index import Index
from contam.index.trace import Trace


def trace(index: str | Path, text: str, *, examples: int = 3, cancel: Event | None = None) -> Trace:
    """Find each longest stretch of `text`, of five tokens or more, that a document of the index holds word for word.

    The first `examples` documents of each give snippets. Setting `cancel` from another thread raises `CancelledError`.
    """
    opened = Index.open(index)
    opened.tell_of_age()
    opened.tell_of_filters()
    return opened.trace(text, examples=examples, cancel=cancel)
