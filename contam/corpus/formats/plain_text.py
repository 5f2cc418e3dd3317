"""Plain text, such as source code, Markdown or a notebook: the whole file is one document."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from contam.corpus.file_kinds import OR_EXCLUDE
from contam.corpus.formats.format import Format, Parsed, Replacement, Request, Stretch, WholeText, too_long
from contam.corpus.layouts import ReadOptions
from contam.corpus.opened import OpenFile, UnreadableError

# Text under one of these names is an error page, or what is left of a file that was cut.
_BINARY_SUFFIXES = (
    ".zst",
    ".zstd",
    ".gz",
    ".xz",
    ".bz2",
    ".parquet",
    ".arrow",
    ".feather",
    ".tar",
    ".tgz",
    ".zip",
    ".npy",
)
_BYTECODE_SUFFIXES = (".pyc", ".class")  # binary, but a docstring stands in them as it was typed
_REPLACEMENT = "\ufffd".encode()
_STRAY_BYTES = 2  # so many that are not UTF-8 are tolerated, and one more in each hundred


@dataclass(slots=True)
class TextFile:
    """One document, or none once it is dropped."""

    name: str
    content: bytes | None
    text: bytes  # valid UTF-8

    def __len__(self) -> int:
        return 0 if self.content is None else 1

    def select(self, keep: NDArray[np.bool_]) -> "TextFile":
        return self if keep.all() else TextFile(self.name, None, b"")

    def plain_texts(self, options: ReadOptions) -> None:
        """One document is too few for a batch of its own."""

    def parsed(self, options: ReadOptions | None = None) -> Sequence[Parsed]:
        return [] if self.content is None else [WholeText(self.text, self.name)]

    def edited(self, replacements: Mapping[int, Replacement]) -> "TextFile":
        """A file with bytes that are not UTF-8 stays as it is, since writing it back would change them."""
        if not replacements or self.content != self.text:
            return self
        content = replacements[0].new.encode()
        return TextFile(self.name, content, content)


def tolerated_strays(size: int) -> int:
    return _STRAY_BYTES + size // 100


def _recognises(file: OpenFile) -> bool:
    if file.suffix in _BYTECODE_SUFFIXES:
        return True
    return file.head.find(b"\0", 0, 8192) < 0 and file.suffix not in _BINARY_SUFFIXES


def _read(file: OpenFile, request: Request) -> Iterator[Stretch]:
    pieces, size = [], 0
    for piece in file.pieces:
        pieces.append(piece)
        size += len(piece)
        if size > request.options.record_bytes:
            raise UnreadableError(f"a plain file {too_long(request.options.record_mb)}{OR_EXCLUDE}")
    content = b"".join(pieces)
    text = content if content.isascii() else content.decode(errors="replace").encode()
    stray = text.count(_REPLACEMENT) - content.count(_REPLACEMENT) if text != content else 0
    if stray > tolerated_strays(size) and file.suffix not in _BYTECODE_SUFFIXES:
        raise UnreadableError(f"not UTF-8 text. Save it as UTF-8{OR_EXCLUDE}")
    yield Stretch(0, 1, 0, TextFile(file.name, content, text))


def _rewrite(original: OpenFile, kept: Iterable[TextFile], target: BinaryIO) -> None:
    target.writelines(file.content or b"" for file in kept)


FORMAT = Format(_recognises, _read, _rewrite, is_one_document=True)
