"""A blocked Bloom filter, for keys whose upper 36 bits are well mixed."""

import numpy as np

from contam.text.arrays import Hashes
from contam.text.jit import inlined

_ONE = np.uint64(1)
_LAST_BIT = np.uint64(63)
_HALF = np.uint64(32)


@inlined
def slot_of(key: np.uint64, slots: int) -> np.uint64:
    """Spread keys over some slots, in their order."""
    return ((key >> _HALF) * np.uint64(slots)) >> _HALF


@inlined
def bits_of(key: np.uint64) -> np.uint64:
    # Three bits of one word: one cache miss at most.
    return (
        _ONE << ((key >> np.uint64(28)) & _LAST_BIT)
        | _ONE << ((key >> np.uint64(34)) & _LAST_BIT)
        | _ONE << ((key >> np.uint64(40)) & _LAST_BIT)
    )


@inlined
def enter(bloom: Hashes, key: np.uint64) -> None:
    bloom[slot_of(key, len(bloom))] |= bits_of(key)


@inlined
def may_hold(bloom: Hashes, key: np.uint64) -> bool:
    bits = bits_of(key)
    return bool((bloom[slot_of(key, len(bloom))] & bits) == bits)
