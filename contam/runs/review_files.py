"""Where reviews are kept: a run's own, those that came with its corpus, and those that leave with a cleaned one."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from contam.corpus.own_outputs import CARRIED_REVIEWS
from contam.corpus.storage import is_remote, open_bytes
from contam.progress import log
from contam.runs.reviews import (
    ChangedMeanwhileError,
    Decision,
    Review,
    Reviews,
    append,
    digest_of,
    parse_history,
    read_history,
    standing,
)
from contam.runs.summary import WORK, CorpusRecord, load_summary
from contam.store.atomic import building, remove
from contam.store.locks import sole_writer


class ReviewFiles:
    """They have a lock of their own, so a decision is saved while a scan holds the run."""

    def __init__(self, run: Path) -> None:
        self.own = run / "reviews.jsonl"
        self.carried = run / "reviews-from-corpus.jsonl"
        self._run = run

    def read(self) -> dict[str, Review]:
        """Return the reviews that stand. The run's own override those of its corpus."""
        return standing([*read_history(self.carried), *read_history(self.own)])

    def are_derived(self) -> bool:
        """Say whether the run's tables and summary have the reviews as they stand."""
        return load_summary(self._run).reviews == digest_of(self.read())

    def save(self, review: Review, replacing: tuple[Decision | None, str]) -> None:
        """Add a review, provided that its match still has the decision and note that the reviewer saw."""
        with sole_writer(self._run / WORK / "reviews", wait=True):
            present = self.read().get(review.match_key)
            if replacing != ((present.decision, present.note) if present else (None, "")):
                raise ChangedMeanwhileError
            append(self.own, review)

    def take_from(self, corpus: CorpusRecord) -> None:
        """Keep the reviews that lie with a corpus now, in place of those that it had before."""
        history: list[Review] = []
        for place in _carried_with(corpus):
            try:
                with open_bytes(place) as file:
                    history += parse_history(place, file.read())
            except OSError as error:  # an index must serve even when its shards are out of reach
                log.warning(f"{place}: cannot be read ({error}), so its reviews are not applied.")
                continue
            log.warning(f"{place}: its reviews are applied. To judge without them, give --exclude {CARRIED_REVIEWS}.")
        _replace(self.carried, standing(history).values())


def send_with(folder: Path, reviews: Reviews) -> None:
    """Leave the decisions in a cleaned corpus. Notes stay behind, since they may quote the benchmark."""
    decided = (review for review in reviews.values() if review.decision)
    _replace(folder / CARRIED_REVIEWS, (msgspec.structs.replace(one, note="", shard="", line=None) for one in decided))


def _replace(path: Path, reviews: Iterable[Review]) -> None:
    lines = msgspec.json.Encoder().encode_lines(reviews)
    if not lines:
        remove(path)
        return
    with building(path) as draft:
        draft.write_bytes(lines)


def _carried_with(corpus: CorpusRecord) -> list[str]:
    """Look beside each shard, and in each folder above it as far as the one that was given."""
    if corpus.selection.excludes(CARRIED_REVIEWS):
        return []
    remote = [place for place in corpus.passed_over if is_remote(place) and place.endswith(f"/{CARRIED_REVIEWS}")]
    beside = {shard.location.rpartition("/")[0] for shard in corpus.shards if not is_remote(shard.location)}
    inside = tuple(f"{root}/" for root in corpus.roots)
    above = {str(parent) for folder in beside for parent in Path(folder).parents if f"{parent}/".startswith(inside)}
    local = (f"{folder}/{CARRIED_REVIEWS}" for folder in sorted(beside | above))
    return [*remote, *(place for place in local if Path(place).is_file())]
