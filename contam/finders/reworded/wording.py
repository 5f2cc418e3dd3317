"""Choose the texts of an item that a rewording would keep the sense of."""

from collections.abc import Sequence

from contam.benchmarks.item import Item
from contam.benchmarks.parts import Anatomy, Part

QUESTION, ANSWER, OTHER_CHOICES = range(3)  # an item's texts, in order
TEXTS = 3

# A passage is shared, or quoted from elsewhere, so finding it says nothing of the item.
_LEFT_OUT = (Part.PASSAGE, Part.DRAWING, Part.TURN, Part.SIGNATURE, Part.EXAMPLES)
_LONGEST_QUESTION, _LONGEST_ANSWER = 1500, 600  # characters


def question_of(item: Item, anatomy: Anatomy) -> str:
    start, end = _question_span(item, anatomy)
    return item.input[start:end]


def _question_span(item: Item, anatomy: Anatomy) -> tuple[int, int]:
    """Return the characters of an item's input that are sought."""
    start, end = 0, len(item.input)
    if kept := [stretch for stretch in anatomy.stretches if stretch.part not in _LEFT_OUT]:
        start, end = kept[0].start, kept[-1].end
        if drawing := anatomy.first(Part.DRAWING):
            start, end = max((start, drawing.start), (drawing.end, end), key=lambda span: span[1] - span[0])
    return max(start, end - _LONGEST_QUESTION), end


def texts_of(items: Sequence[Item], anatomies: Sequence[Anatomy]) -> list[str]:
    """Return the `TEXTS` of each item in turn."""
    texts: list[str] = []
    for item, anatomy in zip(items, anatomies, strict=True):
        start, end = _question_span(item, anatomy)
        answer = anatomy.solution or (item.answers[0] if item.answers else "")
        question = item.input[start:end]
        others = "\n".join([choice for choice in item.choices if choice != answer])
        if anatomy.is_code:  # A port changes the examples, and may spell the function's name as one word.
            question = f"{question} {anatomy.function}"
            others = f"{item.input[:start]} {item.input[end:]} {anatomy.function.replace('_', '')}"
        texts += question, answer[:_LONGEST_ANSWER], others[:_LONGEST_ANSWER]
    return texts
