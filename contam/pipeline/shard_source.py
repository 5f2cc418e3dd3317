"""Files, folders, globs and URLs as a source."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from contam.corpus.layouts import ReadOptions
from contam.corpus.preview import check_layout
from contam.corpus.shards import Listing, find_shards
from contam.corpus.storage import is_remote, without_credentials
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
        self, inputs: Sequence[str], options: ReadOptions, sample: Sample | None, names: Mapping[str, str]
    ) -> None:
        """A shard whose location is in `names` keeps the name that it has there."""
        self._listing = find_shards(inputs, names)
        check_layout(self._listing.shards, options)
        self._listing.warn_of_passed_over()
        self.corpus = record_of(inputs, self._listing)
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


def record_of(inputs: Sequence[str], listing: Listing) -> CorpusRecord:
    """Describe listed shards as a run keeps them."""
    given = [without_credentials(one) if is_remote(one) else os.path.abspath(one) for one in inputs]  # noqa: PTH100
    state = digest(sorted(stored(listing.shards), key=lambda shard: shard.name))
    shards = [ShardRecord(shard.name, shard.location, shard.fingerprint) for shard in listing.shards]
    return CorpusRecord(given, listing.roots, state, shards, listing.passed_over)


def check_same_corpus(corpus: CorpusRecord, earlier: CorpusRecord, run: Path) -> None:
    """The same folders may gain and lose shards, and other folders may stand for them if they lack none."""
    locations = {shard.location for shard in corpus.shards}
    if earlier.roots != corpus.roots and any(shard.location not in locations for shard in earlier.shards):
        roots = ", ".join(earlier.roots[:5])
        raise ContamError(f"{run}: this run belongs to another corpus ({roots}). Choose another --out.")
