import random

import pytest
import torch
import transformers as tf

from contam.benchmarks.item import Benchmark, Item
from contam.probes.prompter import Prompter, examples_of
from contam.probes.tasks import load_task

COLOURS = ("red", "green", "blue", "grey", "pink")


def quiz(places, counts=(4,)):
    choices = [COLOURS[: counts[row % len(counts)]] for row in range(len(places))]
    items = [Item(str(row), row, f"Box {row}?", choices[row], (choices[row][at],)) for row, at in enumerate(places)]
    return Benchmark("quiz", tuple(items), "", {})


@pytest.fixture
def boxes(jsonl):
    """Questions that cannot be answered, with the right choice always in one place."""

    def write(place):
        draw = random.Random(0)
        records = [
            {"question": f"Box {row}?", "choices": draw.sample(COLOURS, 4), "answer": "ABCD"[place]}
            for row in range(80)
        ]
        return jsonl("boxes.jsonl", records)

    return write


def test_a_model_with_a_favourite_letter_scores_no_better_than_chance(contam, probe, tiny, boxes):
    options = "--model", tiny("gpt2"), "--task", "lettered", "--template", "plain"
    for place in range(4):
        found = probe("choice", boxes(place), *options)
        assert 0.1 < found["accuracy"] < 0.4
        assert found["settings"]["shuffled_choices"]
    logprobs = found["answers"][0]["logprobs"]
    first = probe("choice", "boxes.jsonl", *options, "--limit", 2)["answers"][0]["logprobs"]
    assert first == [pytest.approx(row, 1e-4) for row in logprobs[:2]]
    assert probe("choice", "boxes.jsonl", *options, "--seed", 1)["answers"][0]["logprobs"] != logprobs
    assert probe("prompts", "boxes.jsonl", *options)["prompts"][0]["accuracy"] == found["accuracy"]
    assert "the choices are shuffled (seed 0)" in contam("probe", "choice", "boxes.jsonl", *options).stderr


def test_ties_do_not_go_to_the_right_choice(probe, altered, boxes):
    folder = altered("neox")
    model = tf.AutoModelForCausalLM.from_pretrained(folder)
    torch.nn.init.zeros_(model.get_output_embeddings().weight)
    model.save_pretrained(folder)
    assert probe("choice", boxes(0), "--model", folder, "--task", "lettered", "--template", "plain")["accuracy"] < 0.4


@pytest.mark.parametrize("label_set", ["original", "shuffled", "proxy", "words"])
def test_each_answer_is_the_mark_that_its_choice_is_listed_under(label_set):
    task = load_task("lettered")
    prompter = Prompter(task, task.templates["plain"], label_set)
    examples = examples_of(task, quiz([0] * 8))
    blanks = list(map(prompter.blank, examples))
    assert len({blank.before.partition("?")[2] for blank in blanks}) > 4
    for blank in blanks:
        for answer, choice in zip(blank.answers, COLOURS[:4], strict=True):
            assert answer == choice if label_set == "words" else f"\n{answer}. {choice}\n" in blank.before
    solved = prompter.blank(examples[0], [examples[1]]).before
    assert solved.startswith(f"{blanks[1].before}{blanks[1].answers[0]}\n\n")


@pytest.mark.parametrize(
    ("benchmark", "shuffled"),
    [
        (quiz([-1] * 9, counts=(3, 4, 5)), True),
        (quiz([0] * 19 + [2]), True),
        (quiz([0, 1, 2, 3, 0, 0] * 5), False),
        (quiz([1] * 3), False),
    ],
)
def test_choices_keep_their_order_unless_it_gives_the_answer_away(benchmark, shuffled):
    assert {bool(example.order) for example in examples_of(load_task("lettered"), benchmark)} == {shuffled}
