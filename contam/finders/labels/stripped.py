"""Take the annotation out of documents, and keep the way back from each byte that is left."""

from dataclasses import dataclass

import numpy as np

from contam.corpus.batch import Batch
from contam.finders.labels.arrays import Records
from contam.finders.labels.lexer import padded
from contam.finders.labels.notations import NOTATIONS
from contam.finders.labels.reader import TagReading
from contam.finders.labels.signs import SPACE, table_of
from contam.text.arrays import Integers

_IN_TEXT = table_of(*(notation.form for notation in NOTATIONS if notation.in_text))


@dataclass(frozen=True, slots=True)
class Stripped:
    """The words of the annotated documents, with a space after each."""

    batch: Batch  # its `lines` are the documents' places in the original batch
    origins: Integers  # for each byte, where it was
    owners: Integers  # for each byte, the annotation whose word it is in, or -1


def strip(batch: Batch, reading: TagReading) -> Stripped:
    """Keep the words that have tags and, where only spans of running text are marked, the text between them."""
    starts, lengths, owners = _pieces(reading)
    new_ends = lengths.cumsum()
    new_starts = new_ends - lengths
    origins = np.repeat(starts - new_starts, lengths) + np.arange(new_ends[-1])
    data = padded(batch.data)[origins]
    data[new_ends[lengths > 0] - 1] = SPACE

    annotations = reading.annotations
    last_of_document = np.flatnonzero(np.diff(annotations["document"], append=-1))
    documents = annotations["document"][last_of_document].astype(np.int64)
    annotation_ends = new_ends.reshape(len(annotations), -1)[:, -1]
    offsets = np.append(0, annotation_ends[last_of_document])
    words = Batch([""] * len(documents), documents, [""] * len(documents), data.tobytes(), offsets)
    return Stripped(words, origins, np.repeat(owners, lengths))


def _pieces(reading: TagReading) -> tuple[Integers, Integers, Integers]:
    """Return the starts, lengths and owners of three pieces for each annotation: text before, words and text after.

    A piece that is left out has no length, and the others have room for a space.
    """
    annotations, tag_set = reading.annotations, reading.tag_set
    is_bare = np.array([tag_set.is_bare_span(tag) for tag in tag_set.tags])
    in_text = is_bare[annotations["tag"]] & _IN_TEXT[annotations["form"]]

    # The text around an annotation reaches to its neighbour, or else to the edge of its region.
    regions = reading.regions[reading.regions["start"].searchsorted(annotations["start"], "right") - 1]
    shares_region = regions["start"][1:] == regions["start"][:-1]
    has_previous = np.append(False, shares_region)
    has_next = np.append(shares_region, False)
    text_start = np.where(has_previous, np.roll(annotations["markup_end"], 1), regions["start"])
    text_end = np.where(has_next, np.roll(annotations["markup_start"], -1), regions["end"])
    is_taken = has_previous & np.roll(in_text, 1)  # as the text after the previous annotation

    starts = _interleave(text_start, annotations["word_start"], annotations["markup_end"]).astype(np.int64)
    ends = _interleave(annotations["markup_start"], annotations["word_end"], text_end)
    is_kept = _interleave(in_text & ~is_taken, np.ones_like(in_text), in_text)
    lengths = np.where(is_kept & (ends > starts), ends - starts + 1, 0)
    no_owner = np.full(len(annotations), -1)
    return starts, lengths, _interleave(no_owner, np.arange(len(annotations)), no_owner)


def _interleave(before: Records, words: Records, after: Records) -> Records:
    return np.stack([before, words, after], axis=1).ravel()
