"""Where the inputs that a user gave really lead."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from contam.arguments import as_list
from contam.corpus.storage import is_remote, without_credentials

Inputs = str | Path | Sequence[str | Path]


def full_name(given: str) -> str:
    """Spell an input so that it can be stored: absolute and without credentials, but with its links."""
    return without_credentials(given) if is_remote(given) else os.path.abspath(Path(given).expanduser())  # noqa: PTH100


def roots_of(inputs: Inputs) -> list[str]:
    return sorted({_target(full_name(given)) for given in as_list(inputs)})


def links_among(inputs: Inputs) -> dict[str, str]:
    """Return where each input leads that was given through a link."""
    names = map(full_name, as_list(inputs))
    return {name: _target(name) for name in names if _target(name) != name}


def first_moved_link(links: Mapping[str, str]) -> str | None:
    """Return a link that now leads to something else. One that is gone is like a shard that is gone."""
    for name, target in links.items():
        now = _target(name)
        if now != target and Path(now.partition("*")[0].rpartition("/")[0] if "*" in now else now).exists():
            return name
    return None


def _target(name: str) -> str:
    return name if is_remote(name) else os.path.realpath(name)
