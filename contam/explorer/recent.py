"""Remember the outcome of the last few slow queries, so that their further pages are quick."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

_KEPT = 8


class Recent(Generic[K, V]):
    """Unlike `functools.lru_cache`, it lets each caller bring its own way to be cancelled."""

    def __init__(self) -> None:
        self._values: dict[K, V] = {}
        self._lock = Lock()

    def get(self, key: K, make: Callable[[], V]) -> V:
        value = self._values.get(key)
        if value is None:
            value = make()
            with self._lock:
                self._values = dict([*self._values.items(), (key, value)][-_KEPT:])
        return value
