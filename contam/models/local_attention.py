"""Layers that attend only to nearby tokens: within a sliding window, or within a chunk."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from torch import Tensor
from transformers.cache_utils import get_layer_types_and_kwargs

Spans = Mapping[str, int | None]  # by type of layer: the tokens that it sees, or None for all

_TYPES = {"full_attention", "sliding_attention", "chunked_attention"}
_SETTINGS = ("sliding_window", "attention_chunk_size")


def layer_spans(config: Any) -> list[tuple[str, int | None]] | None:
    """List the distinct types and spans of a model's layers; None if some keep more than keys and values."""
    types, options = get_layer_types_and_kwargs(config.get_text_config(decoder=True))
    spans = {(kind, own.get("sliding_window")) for kind, own in zip(types, options, strict=False) if kind != "dummy"}
    return list(spans) if all(kind in _TYPES for kind, _ in spans) else None


@contextmanager
def narrowed(config: Any, span: int) -> Iterator[None]:
    """Give a model's local layers a short span for a while, so that a few tokens show how it masks them."""
    config = config.get_text_config(decoder=True)
    usual = {name: value for name in _SETTINGS if (value := getattr(config, name, None))}
    config.update(dict.fromkeys(usual, span))
    try:
        yield
    finally:
        config.update(usual)


def within_span(kind: str, span: int, readers: Tensor, read: Tensor) -> Tensor:
    """Say which of the positions `read` are near enough to each of the `readers`, which come no earlier."""
    first = readers - readers % span if kind == "chunked_attention" else readers - span + 1
    return read >= first[:, None]
