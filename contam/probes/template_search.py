"""Have a T5 model write templates: the words on each side of the label word, before or after the item's text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from contam.errors import ContamError, needs_extra
from contam.probes.prompter import Example
from contam.probes.tasks import ANSWER, PromptTask
from contam.probes.trainer import Prompts

if TYPE_CHECKING:
    from contam.models.engine import Engine

_CLOSING_MARKS = tuple(".,;:!?)'")


def search_templates(
    generator: "Engine", task: PromptTask, lessons: Sequence[Example], seed: int, width: int, answer_last: bool
) -> list[str]:
    """Give the templates, the likeliest first. With `answer_last`, the gap follows all of the item's text."""
    with needs_extra("models"):
        from contam.models.infilling import fill_gaps

    first, others = task.text_slots()
    # With two texts, the label word stands between them, as in "premise? Yes, hypothesis".
    layouts = [(first, others)] if others else [(first, ""), ("", first)]
    if answer_last:
        layouts = [(f"{first} {others}".strip(), "")]
    found = []
    for before, after in layouts:
        blanks = Prompts.of(task.bare(before + ANSWER + after), seed, lessons).versions[0]
        texts = [
            (blank.before, blank.answers[lesson.gold[0]], blank.after)
            for blank, lesson in zip(blanks, lessons, strict=True)
        ]
        for infill in fill_gaps(generator, texts, width):
            found.append(
                (infill.logprob, _joined([before, _escaped(infill.first), ANSWER, _escaped(infill.second), after]))
            )
    if not found:
        raise ContamError(f"{generator.model.name}: finished no template. Raise --beam, or name another --generator.")
    return list(dict.fromkeys(template for _, template in sorted(found, reverse=True)))


def _escaped(words: str) -> str:
    return words.replace("{", "{{").replace("}", "}}")


def _joined(parts: Sequence[str]) -> str:
    return "".join(part if part.startswith(_CLOSING_MARKS) else f" {part}" for part in parts if part).lstrip(" ")
