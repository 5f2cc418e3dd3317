"""What a tag is to its set, as bits that compiled code can test."""

import numpy as np
from numpy.typing import NDArray

from contam.finders.labels.tagsets import TagSet

Roles = NDArray[np.int16]  # by tag

ANCHOR = 1 << 0  # it is seldom anything but a tag
PREFIXED = 1 << 1  # as B-PER is
OUTSIDE = 1 << 2  # it is for the words in no span
PROPER = 1 << 3  # its words are a name
LOOSE = 1 << 4  # it is a common word, but structure can anchor it
IN_SCHEME = PREFIXED | OUTSIDE  # it belongs to a scheme such as BIO, which tags spans word by word

# What the tags of a set are given to.
TOKEN, SPAN, TEXT = range(3)
UNITS = {"token": TOKEN, "span": SPAN, "text": TEXT}


def tag_roles(tag_set: TagSet, lenient: bool) -> Roles:
    # Where an index could be asked for the anchors, nothing but an anchor may give a row.
    allows_loose = lenient or (tag_set.unit == "span" and tag_set.upper_runs() is None)
    return np.array([_role(tag_set, tag, allows_loose) for tag in tag_set.tags], np.int16)


def _role(tag_set: TagSet, tag: str, allows_loose: bool) -> int:
    if tag == tag_set.outside:
        return OUTSIDE
    role = 0
    if tag in tag_set.anchors:
        role |= ANCHOR
    elif allows_loose:
        role |= LOOSE
    if tag_set.bare(tag) != tag:
        role |= PREFIXED
    elif tag_set.proper:
        role |= PROPER
    return role
