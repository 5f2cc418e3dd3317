"""An index's only commit point: what it holds, and how it was made."""

from pathlib import Path

import msgspec

from contam.corpus.layouts import ReadOptions
from contam.corpus.links import first_moved_link
from contam.corpus.shard import Shard
from contam.errors import ContamError
from contam.execution.plan import Sample, ShardGroup
from contam.index.layout import MANIFEST, is_index
from contam.store.atomic import building
from contam.store.json_files import load_versioned, write_json
from contam.text.rules import TOKENISER

FORMAT = 2
# What the parts of format 1 hold, unless a field was named.
USUAL_FIELDS = "only text or raw_content, or a chat's turns, as contam 0.2 indexed them"


class PartRecord(msgspec.Struct, frozen=True):
    name: str  # of its folder under parts/
    group: int
    documents: int
    bytes: int
    problems: int
    every_field: bool = False  # was read, unless one was named; not so in format 1


class Manifest(msgspec.Struct, frozen=True):
    format: int
    tokeniser: str
    version: str
    reading: ReadOptions
    sample: Sample | None
    roots: list[str] = []
    passed_over: list[str] = []
    groups: list[ShardGroup] = []
    parts: list[PartRecord] = []
    finished: bool = False  # false from the start of a build until its end
    links: dict[str, str] = {}  # where each input led, if it was given through a link
    unread: list[str] = []  # files that format 1 passed over, though they may hold text

    @property
    def has_current_postings(self) -> bool:
        return self.tokeniser == TOKENISER

    @property
    def fields(self) -> str:
        """Say which fields of its records it holds."""
        is_narrow = not self.reading.layout.text_field and not all(part.every_field for part in self.parts)
        return USUAL_FIELDS if is_narrow else self.reading.layout.fields

    @property
    def shards(self) -> list[Shard]:
        return sorted((shard for group in self.groups for shard in group.shards), key=lambda shard: shard.name)

    @property
    def gaps(self) -> list[str]:
        """Each reason why the index may lack text of its corpus."""
        gaps = []
        if not self.finished:
            gaps.append("The index is unfinished: run contam index again, without --slice.")
        if self.sample:
            gaps.append(f"The index holds only a sample of about {100 * self.sample.share:.3g}% of its corpus.")
        problems = sum(part.problems for part in self.parts)
        if problems:
            gaps.append(f"The index lacks input that could not be read (lines or shards: {problems:,}).")
        if link := first_moved_link(self.links):
            gaps.append(f"{link} leads to another place than when the index was built: index that in a new folder.")
        return gaps


def load_manifest(path: Path) -> Manifest:
    if not is_index(path):
        raise ContamError(f"{path}: not an index. Make one with contam index SHARDS --out INDEX.")
    manifest = load_versioned(path / MANIFEST, Manifest, FORMAT)
    if manifest.format == 1:
        return msgspec.structs.replace(manifest, unread=manifest.passed_over)
    return manifest


def write_manifest(path: Path, manifest: Manifest) -> None:
    with building(path / MANIFEST) as draft:
        write_json(draft, manifest)
