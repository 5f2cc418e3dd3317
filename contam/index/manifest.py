"""An index's only commit point: what it holds, and how it was made."""

from pathlib import Path

import msgspec

from contam.corpus.layouts import ReadOptions
from contam.corpus.shard import Shard
from contam.errors import ContamError
from contam.execution.plan import Sample, ShardGroup
from contam.index.layout import MANIFEST, is_index
from contam.store.atomic import building
from contam.store.json_files import load_versioned, write_json
from contam.text.rules import TOKENISER

FORMAT = 1


class PartRecord(msgspec.Struct, frozen=True):
    name: str  # of its folder under parts/
    group: int
    documents: int
    bytes: int
    problems: int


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
        return gaps


def load_manifest(path: Path) -> Manifest:
    if not is_index(path):
        raise ContamError(f"{path}: not an index. Make one with contam index SHARDS --out INDEX.")
    manifest = load_versioned(path / MANIFEST, Manifest, FORMAT)
    if manifest.tokeniser != TOKENISER:
        raise ContamError(
            f"{path}: built with tokeniser {manifest.tokeniser}, and this contam has {TOKENISER}, so a search could "
            "miss text. Index the shards again, in a new folder."
        )
    return manifest


def write_manifest(path: Path, manifest: Manifest) -> None:
    with building(path / MANIFEST) as draft:
        write_json(draft, manifest)
