"""Turn the value of a field, whatever its shape, into text."""

import ast
import re
from typing import Any

_TEXT_KEYS = ("text", "stem", "content", "value", "spans", "aliases", "answer", "number", "date", "choices")
_DATE_KEYS = ("day", "month", "year")
_STRINGS_WITHOUT_COMMA = re.compile(r"""['"]\s+['"]""")


def texts_of(value: Any, depth: int = 8) -> list[str]:
    """Return the text of a value, a list of aliases, or an object such as {"text": [...], "answer_start": [...]}."""
    if isinstance(value, str):
        return [value] if value.strip() else []
    is_nan = value != value
    if value is None or is_nan or depth == 0:
        return []
    if isinstance(value, dict):
        return _texts_of_object(value, depth - 1)
    if isinstance(value, list | tuple):
        return [text for member in value for text in texts_of(member, depth - 1)]
    if isinstance(value, bytes):
        return texts_of(value.decode(errors="replace"))
    if isinstance(value, bool):
        return [str(value).lower()]
    return [str(value)]


def _texts_of_object(value: dict[str, Any], depth: int) -> list[str]:
    members = {key.lower(): member for key, member in value.items()}
    if "year" in members:
        date = texts_of([members.get(key) for key in _DATE_KEYS], depth)
        return texts_of(" ".join(date))
    return texts_of([members.get(key) for key in _TEXT_KEYS], depth)


def text_of(value: Any) -> str:
    return value if isinstance(value, str) else "\n".join(texts_of(value))


def literal(cell: Any) -> Any:
    """Read a list or an object that was saved as one cell's text. Anything else is returned as it is."""
    if not isinstance(cell, str) or not cell.startswith(("[", "{")):
        return cell
    # NumPy leaves out the commas, and Python would join its strings into one.
    if _STRINGS_WITHOUT_COMMA.search(cell):
        return cell
    try:
        return ast.literal_eval(cell)
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return cell
