"""One file of a corpus."""

from collections.abc import Container
from dataclasses import dataclass, field

WHOLE = 1 << 62  # a chunk size that no shard reaches

# In place of a fingerprint:
UNREADABLE = "unreadable"  # reading it will record the cause
LINK_OUT = "link out of the folder"


@dataclass(frozen=True, slots=True)
class Shard:
    name: str
    location: str  # in full, without credentials
    size: int
    fingerprint: str
    url: str = field(default="", repr=False, compare=False)  # what to open, if not its location; never stored

    @property
    def address(self) -> str:
        return self.url or self.location


def owner_of(name: str, shards: Container[str]) -> str:
    """Return the shard that a document's shard name stands for. A member of an archive is named below the archive."""
    owner = name
    while owner and owner not in shards:
        owner = owner.rpartition("/")[0]
    return owner or name
