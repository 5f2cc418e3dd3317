"""The arrays that the stages of the label search hand to each other: hits, regions, atoms and annotations.

Unless a comment says otherwise, `start` and `end` are bytes of a batch's data, and `first` and `last` are atoms.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Records = NDArray[Any]
Record = Any

# One occurrence of a tag.
HIT = np.dtype([("document", np.int64), ("start", np.int64), ("end", np.int64), ("tag", np.int64)])

# A stretch of a document with tags of one set.
REGION = np.dtype(
    [
        ("document", np.int32),
        ("start", np.int32),
        ("end", np.int32),
        ("first_hit", np.int32),
        ("end_hit", np.int32),  # the one after its last
        ("anchors", np.int32),  # different ones
        ("variety", np.int32),  # different tags, of which one with a prefix counts twice
    ]
)

# A tag, word, quoted string or punctuation mark of a region.
ATOM = np.dtype(
    [
        ("start", np.int32),
        ("end", np.int32),
        ("region", np.int32),
        ("key", np.int32),  # a hash of the word, or a number's value
        ("tag_id", np.int16),  # a tag's place in its set
        ("role", np.int16),
        ("flags", np.int16),
        ("words", np.int16),  # how many a string has
        ("kind", np.uint8),
        ("gap", np.uint8),  # the space before it
        ("form", np.uint8),
        # The rest is set for paired tags only.
        ("follows", np.uint8),
        ("word_first", np.int32),
        ("word_last", np.int32),
        ("markup_first", np.int32),  # the markup is all that belongs to the pair
        ("markup_last", np.int32),
        ("passage", np.int32),
        ("column", np.int32),  # which column or list it is in, or 0
        ("offset_start", np.int32),  # as stated; in parallel lists, the bytes of its word inside a sentence
        ("offset_end", np.int32),
    ],
    align=True,
)

# A tag with its words, in a passage that was judged to be annotation.
ANNOTATION = np.dtype(
    [
        ("document", np.int32),
        ("tag", np.int32),
        ("start", np.int32),
        ("end", np.int32),
        ("word_start", np.int32),
        ("word_end", np.int32),
        ("markup_start", np.int32),
        ("markup_end", np.int32),
        ("form", np.int32),
        ("follows", np.int32),  # its word comes straight after the previous one's
        ("offset_start", np.int32),  # as stated, or -1
        ("offset_end", np.int32),
    ]
)
