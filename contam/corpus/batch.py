"""The form in which documents pass through every stage."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from contam.corpus.layouts import Turns
from contam.store.rows import Row


@dataclass(frozen=True, slots=True)
class Batch:
    """Documents of one shard, about a megabyte in all, laid out for compiled code."""

    shard: str
    lines: NDArray[np.int64]
    sources: Sequence[str]
    data: bytes  # valid UTF-8: the texts, back to back
    offsets: NDArray[np.int64]  # document i is data[offsets[i] : offsets[i + 1]]
    turns: Mapping[int, Turns] = field(default_factory=dict)  # by document, for chat records

    @classmethod
    def of(cls, texts: Sequence[str], shard: str = "", source: str = "") -> Self:
        """Make a batch of texts that come from no file, numbered from line 1."""
        return cls(shard, np.arange(1, len(texts) + 1), [source] * len(texts), *pack(texts))

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def array(self) -> NDArray[np.uint8]:
        """A read-only view of `data`."""
        return np.frombuffer(self.data, np.uint8)

    def coded_sources(self) -> tuple[list[str], NDArray[np.int64]]:
        """Return the different sources, and the place among them of each document's."""
        codes = {source: code for code, source in enumerate(dict.fromkeys(self.sources))}
        return list(codes), np.fromiter(map(codes.__getitem__, self.sources), np.int64, len(self))

    def place(self, document: int) -> Row:
        """Return the columns by which a row names a document."""
        return {"shard": self.shard, "line": self.lines.item(document), "source": self.sources[document]}

    def text(self, document: int) -> str:
        return self.data[self.offsets[document] : self.offsets[document + 1]].decode()


def pack(texts: Sequence[str]) -> tuple[bytes, NDArray[np.int64]]:
    """Return texts as UTF-8, back to back, and their offsets. A lone surrogate becomes `?`."""
    encoded = [str.encode(text, "utf-8", "replace") for text in texts]
    offsets = np.zeros(len(encoded) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, encoded), np.int64, len(encoded)), out=offsets[1:])
    return b"".join(encoded), offsets
