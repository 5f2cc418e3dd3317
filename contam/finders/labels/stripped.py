"""Take the annotation out of documents, and keep the way back from each byte that is left."""

from dataclasses import dataclass

import numpy as np

from contam.corpus.batch import Batch
from contam.finders.labels import shapes as s
from contam.finders.labels.lexer import padded
from contam.finders.labels.reader import TagReading
from contam.text.arrays import Integers

_INLINE = (s.SLASHED, s.UNDERSCORED, s.JOINED, s.BRACKETED, s.ELEMENT, s.APPENDED, s.TUPLE, s.RUNNING)


@dataclass(frozen=True, slots=True)
class Stripped:
    """The words of the annotated documents, with a space after each."""

    batch: Batch  # its `lines` are the documents' places in the original batch
    origins: Integers  # for each byte, where it was
    owners: Integers  # for each byte, the annotation whose word it is in, or -1


def strip(batch: Batch, reading: TagReading) -> Stripped:
    """Keep the words that have tags and, where only spans of running text are marked, the text between them."""
    found, tag_set = reading.annotations, reading.tag_set
    is_bare = np.array([tag_set.unit == "span" and tag_set.bare(tag) == tag != tag_set.outside for tag in tag_set.tags])
    inline = is_bare[found["tag"]] & np.isin(found["form"], _INLINE)
    regions = reading.regions[reading.regions["start"].searchsorted(found["start"], "right") - 1]
    shares_region = regions["start"][1:] == regions["start"][:-1]
    opens = np.append(True, ~(shares_region & inline[:-1]))  # no earlier span has taken the text before it
    before = np.where(np.append(False, shares_region), np.roll(found["markup_end"], 1), regions["start"])
    after = np.where(np.append(shares_region, False), np.roll(found["markup_start"], -1), regions["end"])
    starts = np.stack([before, found["word_start"], found["markup_end"]], 1).astype(np.int64)
    lengths = np.stack([found["markup_start"], found["word_end"], after], 1) - starts
    lengths = np.where(np.stack([inline & opens, np.ones_like(inline), inline], 1) & (lengths > 0), lengths + 1, 0)
    owners = np.full(lengths.shape, -1)
    owners[:, 1] = np.arange(len(found))

    lengths = lengths.ravel()
    ends = lengths.cumsum()
    origins = np.repeat(starts.ravel() - ends + lengths, lengths) + np.arange(ends[-1])
    data = padded(batch.data)[origins]
    data[ends[lengths > 0] - 1] = ord(" ")
    lasts = np.flatnonzero(np.diff(found["document"], append=-1))
    documents, offsets = found["document"][lasts].astype(np.int64), np.append(0, ends[3 * lasts + 2])
    words = Batch(batch.shard, documents, [""] * len(documents), data.tobytes(), offsets)
    return Stripped(words, origins, np.repeat(owners.ravel(), lengths))
