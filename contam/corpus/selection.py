"""Which of a folder's files are read: those that `--include` and `--exclude` leave."""

import fnmatch
import re
from dataclasses import dataclass
from functools import cache


@dataclass(frozen=True, slots=True)
class Selection:
    """A pattern is tried on a file's name, on its path below the folder given, and on each folder above it."""

    include: tuple[str, ...] = ()  # with none, every file
    exclude: tuple[str, ...] = ()

    def names(self, path: str) -> bool:
        """Say whether `include` asks for a file."""
        return _matches(self.include, path)

    def excludes(self, path: str) -> bool:
        """Say whether `exclude` rules out a file, or a whole folder."""
        return _matches(self.exclude, path)

    def admits(self, path: str) -> bool:
        return not self.excludes(path) and (not self.include or self.names(path))


def _matches(patterns: tuple[str, ...], path: str) -> bool:
    if not patterns:
        return False
    match, parts = _compiled(patterns).match, path.split("/")
    return any(match(part) or match("/".join(parts[:depth])) for depth, part in enumerate(parts, 1))


@cache
def _compiled(patterns: tuple[str, ...]) -> re.Pattern[str]:
    plain = [pattern.removeprefix("./").rstrip("/") for pattern in patterns]
    # A * crosses folders already, but **/ also stands for none.
    spellings = {*plain, *(pattern.replace("**/", "") for pattern in plain)}
    return re.compile("|".join(map(fnmatch.translate, sorted(spellings))), re.IGNORECASE)
