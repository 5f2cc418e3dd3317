"""Recognise a programming task, and find its description and the name of its function."""

import re

from contam.benchmarks.item import Item

_FEW_WORDS = 4
_DEFINITION = re.compile(r"^[ \t]*(?:pub |async |export )*(?:def|fn|func|function)[ \t]+(\w+)[ \t]*[(<]", re.MULTILINE)
_TYPED_DEFINITION = re.compile(r"^[ \t]*(?:[\w<>\[\],:*&]+ ){1,6}(\w+)\([^()\n]*\)[^(){}\n]{0,40}\{\s*\Z", re.MULTILINE)
_DOCSTRING = re.compile(
    r'''"""(.*?)"""|\'\'\'(.*?)\'\'\'|/\*+(.*?)\*/|((?:^[ \t]*(?://|\#[ \t]).*?$\n?)+)''', re.DOTALL | re.MULTILINE
)
_EXAMPLES = re.compile(
    r">>>|\bfor example\b|\bexamples?(?: \d+)? ?:|^\W*examples?(?: \d+)?\W*$|^\W*(?:sample )?input(?: \d+)?\W*:"
    r"|\bsample input|^\W*assert\b",
    re.IGNORECASE | re.MULTILINE,
)
_WORD = re.compile(r"[^\W\d_]{2,}")


def is_code_task(item: Item) -> bool:
    """Say whether the answer to an item is a program."""
    if item.choices or item.turns:
        return False
    if item.signature or "assert" in item.tests or ("input" in item.tests and not item.answers):
        return True
    if not item.answers:
        return False
    solution = item.answers[0]
    if "(" in solution and _DEFINITION.search(solution):
        return True
    is_open = item.input.rstrip().endswith(('"""', "'''", "{")) and "\n" in solution
    return is_open and bool(_defined_in(item.input))


def function_name(item: Item) -> str:
    """Return the name of the function to be written: the prompt's last, or the solution's last that the tests call."""
    for text in (item.signature, item.input):
        if names := _defined_in(text):
            return names[-1]
    names = _defined_in(item.answers[0]) if item.answers else []
    called = [name for name in names if f"{name}(" in item.tests]
    return (called or names or [""])[-1]


def _defined_in(code: str) -> list[str]:
    return _DEFINITION.findall(code) or _TYPED_DEFINITION.findall(code)


def description_in(prompt: str) -> tuple[int, int]:
    """Return the characters of a prompt that describe the task: its last docstring or comment, up to the examples."""
    start, end = 0, len(prompt)
    names = _defined_in(prompt)
    comments = [found.span(found.lastindex or 0) for found in _DOCSTRING.finditer(prompt)] if names else []
    if comments:
        start, end = comments[-1]
    example_starts = [found.start() for found in _EXAMPLES.finditer(prompt, start, end)]
    if names:
        calls = re.compile(rf"^\W*{re.escape(names[-1])}\(", re.MULTILINE)
        example_starts += [found.start() for found in calls.finditer(prompt, start, end)]
    described = (at for at in sorted(example_starts) if len(_WORD.findall(prompt, start, at)) >= _FEW_WORDS)
    return start, next(described, end)


def has_words(text: str) -> bool:
    return any(map(str.isalnum, text))
