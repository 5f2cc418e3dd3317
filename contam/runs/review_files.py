"""Where reviews are kept: a run's own, those that came with its corpus, and those that leave with a cleaned one."""

from pathlib import Path

import msgspec

from contam.corpus.own_outputs import CARRIED_REVIEWS
from contam.runs.carried import carried_with, write_carried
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
        for place, content in carried_with(corpus, CARRIED_REVIEWS, "reviews"):
            history += parse_history(place, content)
        write_carried(self.carried, list(standing(history).values()))


def send_with(folder: Path, reviews: Reviews) -> None:
    """Leave the decisions in a cleaned corpus. Notes stay behind, since they may quote the benchmark."""
    decided = (review for review in reviews.values() if review.decision)
    bare = [msgspec.structs.replace(one, note="", shard="", line=None) for one in decided]
    write_carried(folder / CARRIED_REVIEWS, bare)
