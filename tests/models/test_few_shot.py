"""Training whole models on a few examples: what is learnt, what is saved, and resuming."""

import copy
import html
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from contam.benchmarks.item import Benchmark, Item
from contam.errors import ContamError
from contam.models import checkpoints, training
from contam.models.engine import Engine
from contam.models.optimisers import Optimiser
from contam.models.queries import Blank
from contam.models.settings import Tuning
from contam.probes.prompter import examples_of
from contam.probes.tasks import Label, PromptTask

QUICK = "--learning-rate", 0.003, "--epochs", 12


@pytest.fixture
def tune(tiny, reviews):
    """Return the arguments that train a tiny model."""
    train, test = reviews("train.tsv", "abcdefgh"), reviews("test.tsv", "xyz")

    def arguments(family, method, *options):
        task = "--task", "sentiment", "--template", "it-was"
        return "tune", test, "--train", train, "--model", tiny(family), *task, "--method", method, *options

    return arguments


def table(found, title):
    (own,) = (table for table in found["tables"] if table["title"].startswith(title))
    return [dict(zip(own["header"], row, strict=True)) for row in own["rows"]]


@pytest.mark.parametrize(
    ("family", "method"), [("bert", "full"), ("neox", "full"), ("bert", "head"), ("neox", "head"), ("t5", "head")]
)
def test_a_whole_model_learns_the_task_and_choice_can_use_it(probe, tiny, tune, family, method):
    found = probe(*tune(family, method, *QUICK, "--save", "tuned"))
    assert (found["accuracy"], found["weights_unchanged"]) == (1, False)
    again = probe("choice", "train.tsv", "--model", tiny(family), "--tuned", "tuned")
    logprobs = np.array(again["answers"][0]["logprobs"])
    assert again["accuracy"] == 1
    assert np.abs(logprobs[:, 0] - logprobs[:, 1]).min() > 1


@pytest.mark.parametrize("temperature", [1, 2])
def test_training_takes_the_steps_of_a_plain_loop(tiny, plain, temperature):
    model, tokenizer = copy.deepcopy(plain("bert")[0]), plain("bert")[1]
    texts, targets = ["the ferry", "keep the ferry"], np.array([[0.2, 0.8], [1, 0]])
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.01)
    expected = []
    for rate in 1, 3 / 3.6, 2 / 3.6, 1 / 3.6:
        inputs = tokenizer([f"{text} [MASK]." for text in texts], padding=True, return_tensors="pt")
        logits = model(**inputs).logits[inputs.input_ids == tokenizer.mask_token_id]
        shares = (logits[:, tokenizer.convert_tokens_to_ids(["bad", "good"])] / temperature).log_softmax(1)
        loss = torch.nn.functional.kl_div(shares, torch.tensor(targets).float(), reduction="batchmean") * temperature**2
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.param_groups[0]["lr"] = rate * 1e-3
        optimiser.step()
        expected.append(loss.item())

    engine, tuning = Engine.load(tiny("bert")), Tuning(method="full", epochs=4, learning_rate=1e-3)
    whole = training.prepare(engine, tuning, ["bad", "good"])
    fillings = engine.encoder.fillings([Blank(f"{text} ", ("bad", "good"), ".") for text in texts])
    lessons = training.Lessons([[[filling] for filling in fillings]], list(targets), temperature)
    assert training.train(engine, whole, tuning, lessons, "") == pytest.approx(expected, rel=1e-2)


def test_steps_too_small_for_bfloat16_add_up():
    weight = torch.nn.Parameter(torch.ones(1, dtype=torch.bfloat16))
    optimiser = Optimiser([weight], Tuning(method="full", learning_rate=1e-3))
    for number in range(100):
        weight.grad = torch.ones_like(weight)
        optimiser.step(number, 100)
    assert weight.item() == pytest.approx(0.95, abs=0.005)


def test_each_seed_trains_afresh_and_is_saved_apart(probe, tune):
    options = "--shots", 2, "--epochs", 2, "--learning-rate", 0.003
    both = probe(*tune("bert", "full", *options, "--seeds", 2, "--save", "both"))
    alone = probe(*tune("bert", "full", *options, "--seed", 1, "--save", "alone"))
    first, second = table(both, "Training")
    assert (first["Labelled items"], first["Saved in"]) == (4, "both/seed-0")
    assert first["Last loss"] != second["Last loss"] == alone["losses"][-1]
    assert both["scores"]["accuracy/seed-1"] == alone["scores"]["accuracy"]
    torch.testing.assert_close(load_file("both/seed-1/model.safetensors"), load_file("alone/model.safetensors"))


@pytest.mark.parametrize(("method", "file"), [("head", "model"), ("soft", "prompts")])
def test_interrupted_training_resumes_to_the_same_weights(contam, probe, tune, monkeypatch, method, file):
    arguments = tune("bert", method, "--epochs", 2, "--shots", 3, "--batch-size", 2, "--seeds", 2)
    whole = probe(*arguments, "--save", "whole")
    steps, step = [], Optimiser.step

    def counted(self, number, total):
        steps.append(number)
        if len(steps) == 6 + 5:
            raise KeyboardInterrupt
        step(self, number, total)

    monkeypatch.setattr(Optimiser, "step", counted)
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN", 0)
    monkeypatch.setattr(checkpoints, "_WORK_TO_WRITING", 0)
    arguments = *arguments, "--save", "resumed", "--out", "run"
    contam("probe", *arguments, status=1)
    shutil.copytree("run", "interrupted")
    assert probe(*arguments)["losses"] == whole["losses"]
    assert steps[11:] == [4, 5]
    for seed in "seed-0", "seed-1":
        weights = (load_file(f"{folder}/{seed}/{file}.safetensors") for folder in ("whole", "resumed"))
        torch.testing.assert_close(*weights, rtol=0, atol=0)
    assert not list(Path("run").rglob("*.pt"))

    # With a damaged state, and without the first seed's saved model, both are trained again.
    shutil.rmtree("resumed")
    next(Path("interrupted").rglob("*.pt")).write_bytes(b"cut short")
    assert probe(*arguments, "--out", "interrupted")["losses"] == whole["losses"]
    assert len(steps[13:]) == 12


def test_a_regression_is_learnt_between_two_pole_words(probe, refusal, tiny):
    Path("stars.toml").write_text(
        '[labels]\nbad = { score = 1 }\ngood = { score = 5 }\n[templates]\nplain = "{input} It was {answer}."\n'
    )
    for name, things in ("train.tsv", "abcdef"), ("test.tsv", "xyz"):
        rows = [
            f"{thing} {word}\t{stars}\n" for thing in things for word, stars in [("no", 1.5), ("keep", 3), ("yes", 4)]
        ]
        Path(name).write_text("sentence\tlabel\n" + "".join(rows))
    arguments = "tune", "test.tsv", "--train", "train.tsv", "--model", tiny("bert"), "--task", "stars.toml"
    found = probe(*arguments, "--method", "full", "--learning-rate", 0.003, "--epochs", 30, "--save", "tuned")
    assert list(found["scores"]["prediction"].values()) == pytest.approx([1.5, 3, 4] * 3, abs=0.4)
    again = probe("choice", "test.tsv", "--model", tiny("bert"), "--tuned", "tuned")
    assert table(again, "Regression")[0]["Pearson"] == pytest.approx(table(found, "Regression")[1]["Pearson"])
    Path("train.tsv").write_text("sentence\tlabel\nthe ferry\t6\n")
    assert "item 0: its answer '6' is not a plain number from 1 to 5" in refusal(*arguments)
    Path("stars.toml").write_text(Path("stars.toml").read_text().replace("score = 1", ""))
    assert "stars.toml:1: a regression needs two labels" in refusal(*arguments)


def test_a_comma_in_a_score_is_read_only_where_the_scale_leaves_no_doubt():
    def position(answer, top):
        task = PromptTask({"plain": "{input} {answer}"}, {"low": Label(score=0), "high": Label(score=top)})
        return examples_of(task, Benchmark("", (Item("0", 0, "a", answers=(answer,)),), "", {}))[0].position

    assert [position("2,5", 5000), position("2,500", 5), position("0,250", 5000)] == [0.0005, 0.5, 0.00005]
    for doubtful in "2,500", "nan":
        with pytest.raises(ContamError, match="not a plain number"):
            position(doubtful, 5000)


@pytest.mark.parametrize(("dtype", "saved"), [("float16", torch.float32), ("bfloat16", torch.bfloat16)])
def test_a_model_in_16_bits_is_trained_and_saved_as_a_checkpoint(probe, tune, dtype, saved):
    probe(*tune("gpt2", "full", *QUICK, "--dtype", dtype, "--save", "tuned"))
    assert {weight.dtype for weight in load_file("tuned/model.safetensors").values()} == {saved}
    assert (
        probe("choice", "train.tsv", "--model", "tuned", "--task", "sentiment", "--template", "it-was")["accuracy"] == 1
    )


def test_a_classifier_reads_a_pair_of_texts_as_the_tokeniser_joins_them(tiny):
    engine = Engine.load(tiny("bert"))
    classifier = training.prepare(engine, Tuning(method="head"), ["no", "yes"])
    ((query,), _) = classifier.fillings(engine.encoder, [Blank("the ferry", ("no", "yes"), "keep it")])[0]
    assert query.tokens.tolist() == engine.encoder.tokenizer("the ferry", "keep it").input_ids


def test_results_of_other_methods_tasks_and_seeds_stand_side_by_side(contam, probe, tiny, tune, rows, jsonl):
    contam("scan", jsonl("web.jsonl", ["The ferry."]), "--benchmark", "test.tsv", "--out", "run", "--workers", 1)
    once = "--epochs", 1, "--out", "run"
    for arguments in ["full"], ["head"], ["head", "--seed", 1], ["head"]:
        probe(*tune("bert", *arguments, *once))
    for template in "it-was", "i-found":
        probe("choice", "test.tsv", "--model", tiny("bert"), "--task", "sentiment", "--template", template, *once[2:])
    scores = [row for row in rows("scores", "probe", "variant", "metric", "model") if row[2] == "accuracy"]
    assert (len(scores), len(set(scores)), {row[3] for row in scores}) == (5 * 6, 5, {tiny("bert")})
    (variant,) = {row[1] for row in scores if "seed 1" in row[1]}
    assert "Choose one with --model" in contam("impact", "run", status=1).stderr
    contam("report", "run", "--format", "md", "--out", "report.md")
    report = Path("report.md").read_text()
    assert len(re.findall(r"^\| .*\), (?:tune|choice), accuracy \|", report, re.MULTILINE)) == 5
    contam("report", "run", "--out", "pages")
    pages = html.unescape("".join(page.read_text() for page in Path("pages").rglob("*.html")))
    commands = set(re.findall(r"contam (impact .*?--metric accuracy)", pages))
    (command,) = (command for command in commands if variant in command)
    assert len(commands) == 5
    assert variant in " ".join(contam(*shlex.split(command)).stdout.split())


def test_options_that_cannot_work_are_refused_and_nothing_is_lost(probe, refusal, tiny, tune):
    assert "only 8 training items are negative" in refusal(*tune("bert", "full", "--shots", 9))
    assert "the search needs 10" in refusal(*tune("bert", "full", "--shots", 5, "--search", "words"))
    assert "Give --shots" in refusal(*tune("bert", "full", "--search", "words"))
    assert "need --unlabelled" in refusal(*tune("bert", "pet"))
    assert "teach each other" in refusal(*tune("bert", "ipet", "--unlabelled", "train.tsv"))
    assert "every item is also a test item" in refusal(*tune("bert", "pet", "--unlabelled", "test.tsv"))
    assert "reads no prompt" in refusal(*tune("bert", "head", "--similar-demos"))
    assert "needs classes" in refusal("tune", "test.tsv", "--train", "train.tsv", "--model", "x", "--method", "head")
    assert "train.tsv: exists" in refusal(
        *tune("bert", "full", "--shots", 2, "--search", "words", "--save-task", "train.tsv")
    )
    inside = "--shots", 2, "--search", "words", "--save", "tuned", "--save-task", "tuned/found.toml"
    assert "which saving replaces" in refusal(*tune("bert", "full", *inside))
    for _ in range(2):  # an earlier result may be replaced
        probe(*tune("bert", "head", "--epochs", 1, "--save", "tuned"))
    choice = "choice", "test.tsv", "--tuned", "tuned", "--model"
    assert "was tuned on" in refusal(*choice, tiny("neox"))
    assert "holds a classifier" in refusal(*choice, tiny("bert"), "--task", "sentiment")
    Path("tuned/head.safetensors").write_bytes(b"cut short")
    assert "tuned: cannot be loaded" in refusal(*choice, tiny("bert"))
    Path("tuned/notes.txt").write_text("mine")
    assert "holds other files" in refusal(*tune("bert", "head", "--save", "tuned"))
