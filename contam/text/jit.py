"""The one way in which contam compiles a function."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from contam.text.kernel_cache import KernelCache

F = TypeVar("F", bound=Callable[..., object])

# Numba's `int` keeps a value unsigned, and it adds unsigned to signed as floats.
signed = cast(Callable[[Any], int], np.int64)


def kernel(function: F) -> F:
    """Compile on first use, and cache on disk. It may use the code and constants of its own package and of `text`."""
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    # Closures share a name but not their values, so the cache could not tell them apart.
    if function.__closure__ is None:
        compiled._cache = KernelCache(function)
    return cast(F, compiled)


def leaf(function: F, inline: bool = False) -> F:
    """Compile a function that only kernels call and that allocates nothing, without reference counting."""
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": inline}
    return cast(F, numba.njit(error_model="numpy", **options)(function))


def inlined(function: F) -> F:
    """Compile a leaf into each of its callers, where a call would cost more than its work."""
    return leaf(function, inline=True)
