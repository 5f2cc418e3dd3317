"""An open index. The rest of contam reaches its files only through this."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from contam.arguments import as_list
from contam.index import layout
from contam.index.bundles import bundled
from contam.index.manifest import USUAL_FIELDS, Manifest, load_manifest
from contam.index.part import IndexPart
from contam.progress import log

if TYPE_CHECKING:
    import duckdb

    from contam.corpus.documents import Document
    from contam.index.search import SearchResult
    from contam.index.trace import Trace


@dataclass(frozen=True, slots=True)
class MarkedDocument:
    document: "Document"
    marks: list[tuple[int, int]]  # start and end in its text, in order; marks that overlap are joined


class Index:
    """Get one with `Index.open`, which is cheap to call again. Any number of threads may use it at once."""

    exists = staticmethod(layout.is_index)

    def __init__(self, path: Path, manifest: Manifest) -> None:
        self.path = path
        self.manifest = manifest
        self.parts = [IndexPart(path / layout.PARTS / record.name, record) for record in manifest.parts]
        self.bundles = bundled([part for part in self.parts if part.record.documents])

    @staticmethod
    def open(path: str | Path) -> "Index":
        """Open an index, or hand back the same one, with its parts still open, if it has not changed."""
        try:
            status = Path(path, layout.MANIFEST).stat()
        except (FileNotFoundError, NotADirectoryError):
            return _opened(Path(path), None)
        return _opened(Path(path).absolute(), (status.st_ino, status.st_mtime_ns, status.st_size))

    @cached_property
    def sources(self) -> list[str]:
        from tantivy import Query

        names: set[str] = set()
        for bundle in self.bundles:
            with bundle.reading():  # a source is spelt alike for every tokeniser
                names.update(bundle.postings().find(Query.all_query(), range(0))[0])
        return sorted(names)

    def search(
        self,
        query: str | Sequence[str] = (),
        *,
        any_of: str | Sequence[str] = (),
        none_of: str | Sequence[str] = (),
        sources: str | Sequence[str] = (),
        limit: int = 10,
        offset: int = 0,
        cancel: Event | None = None,
    ) -> "SearchResult":
        """Search as `contam.search` does."""
        from contam.index.search import PhraseSearch, phrases_of, search_index

        sought = PhraseSearch(phrases_of(query), phrases_of(any_of), phrases_of(none_of), as_list(sources))
        return search_index(self, sought, offset, limit, cancel)

    def trace(self, text: str, *, examples: int = 3, cancel: Event | None = None) -> "Trace":
        """Trace a text as `contam.trace` does."""
        from contam.index.trace import trace_text

        return trace_text(self, text, examples, cancel)

    def marked(self, shard: str, line: int, phrases: str | Sequence[str] = ()) -> MarkedDocument | None:
        """Return a whole document, and every place in it that holds one of `phrases`."""
        from contam.index.snippets import marks_in
        from contam.text.plain import tokens

        document = self.document(shard, line)
        if document is None:
            return None
        sought = [words for words in map(tokens, as_list(phrases)) if words]
        return MarkedDocument(document, marks_in(document.text, sought))

    def tell_of_age(self) -> None:
        """Say what an index that an earlier contam built cannot do."""
        if not self.manifest.has_current_postings:
            log.warning(
                f"{self.path} was built with another tokeniser, so all its text is read, which is slower. "
                f"To rebuild it from that text, run: contam index {shlex.quote(str(self.path))}"
            )
        if self.manifest.fields == USUAL_FIELDS:
            log.warning(f"{self.path} holds {USUAL_FIELDS}. Index its shards again to have every field.")

    def tell_of_filters(self) -> None:
        """Say how to make traces quicker, if parts lack the filters that rule them out."""
        lacking = sum(bundle.filters().count(None) for bundle in self.bundles)
        if lacking and self.manifest.has_current_postings:
            log.warning(
                f"{self.path} has parts with no filter ({lacking:,}), so a trace is slower. "
                f"To rebuild them from their text, run: contam index {shlex.quote(str(self.path))}"
            )

    def document(self, name: str, line: int) -> "Document | None":
        """Return the document at a line of the shard with that name."""
        from contam.corpus.documents import document_in, shard_named

        shard, name = shard_named(self.manifest.shards, name)
        for part in self.parts:
            if shard in self.manifest.groups[part.record.group].shards:
                row = part.row_of(name, line)
                if row is not None:
                    (batch,) = part.batches([row])
                    return document_in(batch, line)
        return None

    def catalog(self) -> "duckdb.DuckDBPyConnection":
        """Connect to its tables, read-only."""
        from contam.index.catalog import open_catalog

        return open_catalog(self.path)


@lru_cache(4)
def _opened(path: Path, version: object) -> Index:
    return Index(path, load_manifest(path))
