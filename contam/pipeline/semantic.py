"""The second stage of `scan --semantic`: an encoder reads the doubtful and the foreign passages of each chunk."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from contam.errors import needs_extra
from contam.finders.finder import Found
from contam.finders.overlap.tables import MATCHES
from contam.finders.reworded.encoded import EncodedSearch, encoder_score
from contam.finders.reworded.finder import RewordingFinder, match_key
from contam.finders.reworded.meaning import Vectors
from contam.finders.reworded.rivalry import winners
from contam.finders.reworded.rows import rewording_row, stronger
from contam.finders.reworded.tables import DECOYS
from contam.pipeline.chunk_results import ChunkResults
from contam.store.atomic import building
from contam.store.columns import DOCUMENT
from contam.store.json_files import digest
from contam.store.rows import Row

if TYPE_CHECKING:
    from contam.models.sentences import SentenceEncoder

_AT_ONCE = 2000  # passages, and then the rest of their last document
_PLACE = (*DOCUMENT, "turn", "field")


@cache
def load_encoder(name: str, device: str) -> "SentenceEncoder":
    with needs_extra("models"):
        from contam.models.sentences import SentenceEncoder
    return SentenceEncoder(name, device)


class SemanticStage:
    tables: ClassVar = {"matches": MATCHES, "decoys": DECOYS}
    has_own_threads = True

    def __init__(self, finder: RewordingFinder, encoder: str, device: str) -> None:
        self._finder = finder
        self._encoder = encoder, device

    def refine(self, found: ChunkResults) -> Iterator[Found]:
        names, search = self._finder.copies.names, self._finder.search
        encode_items = partial(self._item_vectors, folder=found.chunks[0].folder.parent)
        encoded = EncodedSearch(search, names, self._encode, encode_items)
        added: dict[tuple[str, str, str, int], Row] = {}
        for rows in _whole_documents(found):
            passages, sources = [], {}
            for row, passage in encoded.passages(rows):
                passage.score = encoder_score(passage.signs)
                passages.append(passage)
                sources[id(passage)] = row
            for passage in winners(passages, search.benchmarks):
                name, source = names[passage.benchmark], sources[id(passage)]
                if passage.is_decoy:
                    yield "decoys", [{"benchmark": name, "decoy": passage.profile, "score": passage.score}]
                    continue
                prepared = self._finder.copies.matcher.prepared[passage.benchmark]
                row = {"benchmark": name, **{column: source[column] for column in _PLACE}}
                row |= rewording_row(passage, source, "encoder", prepared, search.lexicon)
                added[match_key(row)] = row
        yield from (("decoys", piece) for piece in found.pieces("decoys"))
        for piece in found.pieces("matches"):
            olds = piece.to_pylist()
            yield "matches", [stronger(old, new) if (new := added.pop(match_key(old), None)) else old for old in olds]
        yield "matches", list(added.values())

    def _encode(self, texts: Sequence[str]) -> Vectors:
        return load_encoder(*self._encoder).encode(texts)

    def _item_vectors(self, texts: Sequence[str], folder: Path) -> Vectors:
        """They are kept beside the chunks, so that other chunks, slices and nodes need not encode them again."""
        path = folder / f"items-{digest(list(texts))}.npy"
        with suppress(OSError, ValueError, EOFError):
            stored = np.asarray(np.load(path), np.float32)
            if np.allclose(np.linalg.norm(stored, axis=1), 1, atol=1e-3):  # as a damaged file's would not be
                return stored
        vectors = self._encode(texts)
        with building(path, shared=True) as draft, draft.open("wb") as file:
            np.save(file, vectors)
        return vectors


def _whole_documents(found: ChunkResults) -> Iterator[list[Row]]:
    """Yield a chunk's passages some at a time. Those of a document stay together, since they are rivals."""
    rows = (row for piece in found.pieces("passages") for row in piece.to_pylist())
    waiting: list[Row] = []
    for _, of_document in groupby(rows, key=lambda row: (row["shard"], row["line"])):
        waiting += of_document
        if len(waiting) >= _AT_ONCE:
            yield waiting
            waiting = []
    yield waiting
