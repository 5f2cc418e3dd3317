"""PET and iPET, the searches for label words and templates, and similar demonstrations."""

import itertools
import tomllib
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers as tf

from contam.benchmarks.item import Item
from contam.models.engine import Engine
from contam.models.infilling import fill_gaps
from contam.models.settings import FewShot, Model, Tuning
from contam.probes.data import Data
from contam.probes.demonstrations import Neighbours
from contam.probes.lessons import draw_split, read_unlabelled
from contam.probes.pet import Member, distillation, self_labelled
from contam.probes.prompter import Example
from contam.probes.tasks import load_task
from contam.probes.word_search import rank_choices

TASK = load_task("sentiment")


def example(text, *gold):
    return Example(Item(text, 0, text), text, ("negative", "positive"), gold)


def rows_of(found, title):
    return next(table["rows"] for table in found["tables"] if table["title"].startswith(title))


@pytest.fixture
def tune(tiny, reviews):
    train, test = reviews("train.tsv", "abcdefgh"), reviews("test.tsv", "xyz")
    return "tune", test, "--train", train, "--model", tiny("bert"), "--task", "sentiment", "--learning-rate", 0.003


@pytest.fixture(scope="module")
def generator(tiny, tmp_path_factory):
    """A tiny T5 that has learnt to fill two gaps with "It was" and ".", or less often with "yes" and nothing."""
    tokenizer = tf.AutoTokenizer.from_pretrained(tiny("t5"))
    tokenizer.add_tokens([f"<extra_id_{number}>" for number in range(3)], special_tokens=True)
    torch.manual_seed(0)
    config = tf.AutoConfig.from_pretrained(tiny("t5"), vocab_size=len(tokenizer), num_layers=1, num_decoder_layers=1)
    model = tf.AutoModelForSeq2SeqLM.from_config(config).eval()
    fillings = ["<extra_id_0> It was<extra_id_1>.<extra_id_2>"] * 2 + ["<extra_id_0>yes<extra_id_1><extra_id_2>"]
    labels = tokenizer(fillings, padding=True, return_tensors="pt").input_ids
    optimiser = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(50):
        optimiser.zero_grad()
        model(input_ids=torch.randint(len(tokenizer), (1, 8)).repeat(3, 1), labels=labels).loss.backward()
        optimiser.step()
    folder = tmp_path_factory.mktemp("generator")
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder), model, tokenizer


def test_a_split_has_so_many_of_each_class_whether_or_not_others_are_held_out():
    pool = [example(str(number), number % 4 == 0) for number in range(40)]
    split = draw_split(pool, TASK, 3, hold_out=True, seed=0)
    assert [own.gold[0] for own in (*split.lessons, *split.held_out)] == [0, 0, 0, 1, 1, 1] * 2
    assert not set(split.lessons) & set(split.held_out)
    assert draw_split(pool, TASK, 3, False, 0).lessons == split.lessons != draw_split(pool, TASK, 3, False, 1).lessons


@pytest.mark.parametrize(("method", "sizes"), [("pet", [8, 8]), ("ipet", [8, 8, 24, 24])])
def test_the_classifier_learns_from_the_ensemble_and_never_from_the_files_labels(probe, tune, method, sizes):
    wrong = [f"{thing} {word}\t{label}\n" for thing in "ijklmnop" for label, word in enumerate(["good", "bad"])]
    Path("more.tsv").write_text("sentence\tlabel\n" + "".join(wrong) + "x good\tunknown\n")
    templates = "--template", "it-was", "--template", "{input} {answer}"
    options = "--method", method, "--shots", 4, "--generations", 2, "--epochs", 15, "--distil-epochs", 12
    found = probe(*tune, *templates, *options, "--unlabelled", "more.tsv")
    assert found["accuracy"] == 1
    assert [row[4] for row in rows_of(found, "Ensemble")] == sizes


@pytest.mark.parametrize("text", ["fine, really\n\nawful\n", "sentence\tlabel\nfine, really\t1\nawful\t0\n"])
def test_an_unlabelled_text_file_gives_its_texts_alone(reviews, tmp_path, text):
    data = Data(reviews("test.tsv", "xyz"), input_field="sentence", answer_field="label")
    (tmp_path / "more.txt").write_text(text)
    found = read_unlabelled(data, tmp_path / "more.txt", TASK, data.load())
    assert [(own.item.input, own.gold) for own in found] == [("fine, really", ()), ("awful", ())]


def test_soft_labels_are_the_weighted_mean_of_logits_at_temperature_two():
    members = [Member("", 1, weight, 0, 0, np.array([logits])) for weight, logits in [(0.75, [0, 4]), (0.25, [4, 0])]]
    course = distillation(TASK, Tuning(method="pet"), FewShot(), members, [example("the ferry")])
    assert (course.temperature, course.lessons.versions[0][0].before) == (2, "the ferry")
    assert course.targets[0] == pytest.approx(np.array([1, np.e]) / (1 + np.e))


def test_self_labelled_examples_keep_the_class_ratio_even_if_the_models_do_not():
    labelled = [example("a", 0), example("b", 1), example("c", 1)]
    positive = np.array([0.2, 0.6, 0.1, 0.3, 0.9, 0.45, 0.15, 0.25, 0.05, 0.48])
    unlabelled = [example(str(share)) for share in positive]
    logprobs = np.log([1 - positive, positive]).T
    added = self_labelled(labelled, unlabelled, logprobs, 2, np.random.default_rng(0))
    negatives, positives = ({float(own.name) for own in added if own.gold == (label,)} for label in (0, 1))
    assert len(negatives) == 2
    assert positives == set(sorted(set(positive) - negatives)[-4:])
    assert len(self_labelled(labelled, unlabelled, logprobs, 24, np.random.default_rng(0))) == 9


def test_label_words_are_ranked_as_trying_every_combination_ranks_them():
    draw = np.random.default_rng(0)
    logprobs, gold = draw.normal(size=(30, 12)), np.arange(30) % 3
    by_class = [draw.permutation(12)[:6].tolist() for _ in range(3)]
    every = [list(choice) for choice in itertools.product(*by_class) if len(set(choice)) == 3]

    def merit(choice):
        scores = torch.tensor(logprobs[:, choice]).log_softmax(1)
        return (scores.argmax(1).numpy() == gold).sum(), scores[range(30), gold].sum().item()

    assert rank_choices(logprobs, gold, by_class).tolist() == sorted(every, key=merit, reverse=True)


@pytest.mark.parametrize("family", ["bert", "neox"])
def test_searched_words_are_written_as_a_task_that_trains_alike(probe, tiny, tune, family):
    options = "--model", tiny(family), "--method", "full", "--shots", 3, "--epochs", 2
    found = probe(*tune, *options, "--template", "it-was", "--search", "words", "--candidates", 3)
    (path,) = found["task_files"]
    candidates = rows_of(found, "Candidates")
    labels = tomllib.loads(Path(path).read_text())["labels"]
    assert ", ".join(label["words"][0] for label in labels.values()) == candidates[0][1]
    assert len(candidates) == 3
    assert candidates == sorted(candidates, key=lambda row: (-row[2], row[3]))
    assert probe(*tune, *options, "--task", path)["losses"] == found["losses"]


@torch.no_grad()
def test_fillings_are_scored_over_all_texts_as_transformers_scores_them(generator):
    folder, model, tokenizer = generator
    texts = [("The ferry leaves at dawn", "good", ""), ("Bees", "bad", "keep honey")]
    found = fill_gaps(Engine.load(Model(folder, batch_tokens=48)), texts, width=3)
    assert [infill[1:] for infill in found[:2]] == [("It was", "."), ("yes", "")]
    target = tokenizer("<extra_id_0> It was<extra_id_1>.<extra_id_2>", return_tensors="pt").input_ids[:, :-1]
    expected = []
    for text in texts:
        source = tokenizer("{}<extra_id_0>{}<extra_id_1>{}".format(*text), return_tensors="pt").input_ids
        logprobs = model(input_ids=source, labels=target.contiguous()).logits.log_softmax(-1)
        expected.append(logprobs.gather(2, target[..., None])[0, 1:].sum().item())
    assert found[0].logprob == pytest.approx(np.mean(expected), abs=1e-4)


def test_searched_templates_are_written_as_a_task(probe, refusal, tiny, tune, generator):
    search = *tune, "--method", "full", "--shots", 2, "--epochs", 1, "--search", "templates", "--save-task", "new.toml"
    found = probe(*search, "--generator", generator[0], "--beam", 2, "--candidates", 2)
    templates = list(load_task("new.toml").templates.values())
    assert templates == [row[1] for row in rows_of(found, "Candidates")]
    assert set(templates) == {"{input} It was {answer}.", "It was {answer}. {input}"}
    assert "has no tokens for gaps" in refusal(*search, "--generator", tiny("t5"))


def test_demonstrations_are_the_nearer_half_of_each_class_and_never_the_item_itself(tiny):
    words = ["ferry", "keep", "means", "terrible"]
    pool = [example(f"{word} " * 8 + end, label) for word in words for label, end in enumerate("01")]
    asked = [example(f"{word} " * 8) for word in words]
    neighbours = Neighbours(TASK, [*pool, *asked], tiny("bert"), "cpu")
    draws = [neighbours.draw(asked, pool, 2, seed) for seed in range(12)]
    for number, label in itertools.product(range(4), range(2)):
        shown = {drawn[number][label] for drawn in draws}
        assert len(shown) == 2
        assert pool[2 * number + label] in shown
        assert {own.gold for own in shown} == {(label,)}
    assert all(own not in shown for own, shown in zip(pool, neighbours.draw(pool, pool, 6, 0), strict=True))


def test_choice_and_tune_show_similar_demonstrations(probe, refusal, tiny, tune):
    similar = "--similar-demos", "--sentence-model", tiny("bert")
    for name, rows in ("two.tsv", ""), ("four.tsv", "yes yes yes\t0\nno no no\t1\n"):
        Path(name).write_text(f"sentence\tlabel\nthe ferry a\t0\nthe ferry b\t1\n{rows}")
    Path("one.tsv").write_text("sentence\tlabel\nthe ferry\t1\n")
    choice = "choice", "one.tsv", "--model", tiny("neox"), "--task", "sentiment", "--template", "it-was"
    by_hand = probe(*choice, "--instruction", "the ferry a It was terrible.\n\nthe ferry b It was great.")
    assert probe(*choice, "--demos", "four.tsv", "--shots", 2, *similar)["answers"] == by_hand["answers"]

    options = *tune, "--template", "it-was", "--method", "full", "--epochs", 1
    assert (
        probe(*options, "--shots", 2, *similar, "--demo-draws", 2)["losses"] != probe(*options, "--shots", 2)["losses"]
    )
    assert "only 0 can be used" in refusal(*options, "--shots", 1, *similar)
