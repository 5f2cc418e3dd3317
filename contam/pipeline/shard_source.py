"""Files, folders, globs and URLs as a source."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from contam.corpus.layouts import ReadOptions
from contam.corpus.links import full_name, links_among
from contam.corpus.preview import check_layout
from contam.corpus.shard import Shard
from contam.corpus.shards import find_shards, warn_of_passed_over
from contam.errors import ContamError
from contam.execution.plan import Sample, ShardGroup, plan, stored
from contam.execution.shard_tasks import ShardTask, Workspace
from contam.finders.finder import Lookup
from contam.pipeline.source import Source
from contam.runs.summary import CorpusRecord, ShardRecord
from contam.store.atomic import building
from contam.store.json_files import digest, read_if_sound

_PLAN = "plan.json"


class ShardSource(Source):
    just_listed = True

    def __init__(
        self, inputs: Sequence[str], options: ReadOptions, sample: Sample | None, known: Sequence[ShardRecord]
    ) -> None:
        """A shard that is among those `known` keeps its name."""
        self._listing = find_shards(inputs, known, options.selection)
        check_layout(self._listing.shards, options)
        warn_of_passed_over(self._listing.passed_over)
        self.corpus = CorpusRecord(
            inputs=[full_name(given) for given in inputs],
            roots=self._listing.roots,
            state=state_of(self._listing.shards),
            shards=records_of(self._listing.shards),
            passed_over=self._listing.passed_over,
            selection=options.selection,
            links=links_among(inputs),
        )
        self.fields = options.layout.fields
        self.options = options
        self.sample = sample

    def tasks(self, folder: Path, lookup: Lookup | None) -> list[ShardTask]:
        shards, sample = self.sample.choose(self._listing.shards) if self.sample else (self._listing.shards, None)
        # The earlier plan only spares work: a chunk is named by its shards, so no other plan can misuse it.
        groups = plan(shards, read_if_sound(folder / _PLAN, list[ShardGroup]) or [])
        with building(folder / _PLAN) as draft:
            draft.write_bytes(msgspec.json.encode([group.stored() for group in groups]))
        workspace = Workspace(folder, "", self.options, sample)
        return [ShardTask(workspace, group) for group in groups]

    def check_replaces(self, earlier: CorpusRecord, run: Path) -> None:
        check_same_corpus(self.corpus, earlier, run)


def state_of(shards: Sequence[Shard]) -> str:
    return digest(sorted(stored(shards), key=lambda shard: shard.name))


def records_of(shards: Sequence[Shard]) -> list[ShardRecord]:
    return [ShardRecord(shard.name, shard.location, shard.fingerprint) for shard in shards]


def check_same_corpus(corpus: CorpusRecord, earlier: CorpusRecord, run: Path) -> None:
    """The same folders may gain and lose shards, and other folders may stand for them if they lack none."""
    locations = {shard.location for shard in corpus.shards}
    if earlier.roots != corpus.roots and any(shard.location not in locations for shard in earlier.shards):
        raise another_corpus(earlier, run)


def another_corpus(earlier: CorpusRecord, run: Path) -> ContamError:
    roots = "data in memory" if earlier.in_memory else ", ".join(earlier.roots[:5])
    return ContamError(f"{run}: this run belongs to another corpus ({roots}). Choose another --out.")
