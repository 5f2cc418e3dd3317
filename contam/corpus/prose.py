"""Tell a string that could hold a benchmark item from a name, a date or an address."""

import re
import string
from itertools import islice

_LEAST_TOKENS = 5
_LEAST_CHARACTERS = 9  # five one-letter words, or nine ideographs
_IDENTIFIER_CHARACTERS = string.ascii_letters + string.digits + "_:/.?&=%#+~@<>,;-"
_IDENTIFIER = re.compile(rf"[{re.escape(_IDENTIFIER_CHARACTERS)}]*|\d{{4}}-\d\d-\d\d \d\d:[\d:.+Z -]*(UTC)?")
# In scripts from Thai onwards, many of which have no spaces, two characters are taken for a word.
_TOKEN = re.compile(r"[^\W\u0e00-\uffff]+|[\u0e00-\uffff]{1,2}")
_FORMULA = re.compile(r"\$.+\$|\\[a-z]+\{")  # says much in few words


def could_hold_item(text: str) -> bool:
    if len(text) < _LEAST_CHARACTERS:
        return False
    if text.count(" ", 0, 400) > 2 * _LEAST_TOKENS:
        return True
    if _IDENTIFIER.fullmatch(text):
        return False
    tokens = sum(1 for _ in islice(_TOKEN.finditer(text), _LEAST_TOKENS))
    return tokens == _LEAST_TOKENS or _FORMULA.search(text, 0, 400) is not None


def are_identifiers(joined: bytes) -> bool:
    """Say at once that none of many strings, given back to back, could hold an item."""
    return not joined.translate(None, _IDENTIFIER_CHARACTERS.encode())
