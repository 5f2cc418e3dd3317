"""The codes and names of the languages that the identifier knows."""

import re
from functools import cache
from pathlib import Path

_SCRIPT_OR_REGION = re.compile(r"([a-z]{2,3})[-_]\w+([-_]\w+)?")  # as in pt-BR and deu_Latn


def code_of(spelling: str) -> str | None:
    """Return contam's code for a language, given a code of two or three letters or an English name."""
    spelling = " ".join(spelling.casefold().split())
    if tagged := _SCRIPT_OR_REGION.fullmatch(spelling):
        spelling = tagged[1]
    return _codes().get(spelling)


def name_of_language(code: str) -> str:
    """Return the English name for one of contam's codes. Any other label is its own name."""
    return next((names[0] for codes, names in _languages() if codes[0] == code), code)


@cache
def _codes() -> dict[str, str]:
    return {spelling.casefold(): codes[0] for codes, names in _languages() for spelling in codes + names}


@cache
def _languages() -> list[tuple[list[str], list[str]]]:
    lines = Path(__file__).with_name("names.txt").read_text("utf-8").splitlines()
    rows = (line.split(": ") for line in lines if not line.startswith("#"))
    return [(codes.split(), names.split(", ")) for codes, names in rows]
