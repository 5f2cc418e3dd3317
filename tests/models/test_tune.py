from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from contam.models.adapters import attach
from contam.models.engine import Engine
from contam.models.queries import Blank
from contam.models.settings import Tuning
from contam.models.training import Weights
from contam.probes.answers import decide
from contam.probes.prompter import Example


@pytest.fixture
def tune(tiny, reviews):
    """Return the arguments that tune a tiny model."""
    train, test = reviews("train.tsv", "abcdefgh"), reviews("test.tsv", "xyz")
    task = "--task", "sentiment", "--template", "it-was", "--save", "tuned", "--length", 4, "--batch-size", 8
    return lambda family, *options: ("tune", test, "--train", train, "--model", tiny(family), *task, *options)


@pytest.mark.parametrize(
    ("family", "options", "parameters"),
    [
        ("neox", ["--prompts", 3], 3 * 4 * 32),
        ("gemma2", ["--position", "after", "--start", "vocabulary"], 4 * 32),
        ("bert", ["--start", "random"], 4 * 32),
        ("t5", ["--position", "after"], 4 * 32),
        ("gpt2", ["--method", "lora", "--rank", 2], 2 * 2 * (128 + 64 + 160 + 160)),
        ("bert", ["--method", "lora", "--rank", 2], None),
        ("neox", ["--method", "prefix"], 2 * 2 * 4 * 32),
        ("t5", ["--method", "prefix"], None),
        ("uneven-t5", ["--method", "prefix"], 2 * 2 * 4 * 3 * 8),
    ],
)
def test_training_lowers_the_loss_and_choice_can_use_what_was_saved(probe, tiny, tune, family, options, parameters):
    found = probe(*tune(family, *options, "--epochs", 6))
    assert found["losses"][-1] < found["losses"][0]
    assert found["weights_unchanged"]
    assert found["trained_parameters"] == parameters or not parameters
    arguments = "choice", "test.tsv", "--model", tiny(family), "--out", "run"
    again, before = probe(*arguments, "--tuned", "tuned"), probe(*arguments, "--task", "sentiment")
    assert again["scores"]["accuracy"] == found["scores"]["accuracy"]
    assert not np.allclose(again["answers"][0]["logprobs"], before["answers"][0]["logprobs"], atol=1e-3)


def test_a_soft_prompt_learns_what_the_template_misses(probe, tune):
    found = probe(*tune("neox", "--epochs", 40))
    assert found["accuracy"] > found["best_template_accuracy"]


@pytest.mark.parametrize("position", ["before", "after"])
@torch.no_grad()
def test_soft_prompts_score_as_embeddings_put_beside_the_text(tiny, plain, tmp_path, position):
    engine, (model, tokenizer) = Engine.load(tiny("neox")), plain("neox")
    adapter = attach(engine, Tuning(length=3, prompts=2, position=position), [" good", " bad"])
    adapter.save(tmp_path)
    prompts, table = load_file(tmp_path / "prompts.safetensors")["prompts"], model.get_input_embeddings().weight
    (good,), ids = tokenizer.encode(" good"), [0, *tokenizer.encode("It was")]
    torch.testing.assert_close(prompts[1, 0], table[good])
    ((query,),) = engine.encoder.fillings([Blank("It was ", ("good",))])[0]
    at = 1 if position == "before" else len(ids)
    for prompt, found in zip(prompts, engine.read([adapter.inserted(query, n) for n in range(2)]), strict=True):
        logits = model(inputs_embeds=torch.cat([table[ids[:at]], prompt, table[ids[at:]]])[None]).logits
        assert found[0] == pytest.approx(float(logits[0, -1].log_softmax(-1)[good]), 1e-4)


def test_prompts_vote_by_majority():
    shares = np.log([[0.51, 0.49], [0.51, 0.49], [0.01, 0.99]])
    example = Example(None, "", ("no", "yes"), (0,))
    assert decide("", "", [example] * 2, [shares, shares[1:]]).predicted == ["no", "yes"]


def test_a_changed_weight_is_noticed(tiny):
    engine = Engine.load(tiny("neox"))
    weights = Weights(engine)
    engine.network.model.get_input_embeddings().weight[7, 7] += 1e-3
    assert not weights.unchanged()


def test_bad_tuning_input_is_named_and_nothing_is_lost(probe, refusal, tiny, tune):
    assert "--method soft or lora" in refusal(*tune("bert", "--method", "prefix"))
    assert "--method lora does not suit it" in refusal(*tune("mamba", "--method", "lora"))
    assert "the prompt takes" in refusal(*tune("neox", "--length", 510))
    assert "every item is also a test item" in refusal(*tune("neox", "--train", "test.tsv"))
    assert "holds no tuned prompt" in refusal("choice", "test.tsv", "--model", tiny("neox"), "--tuned", "tuned")
    probe(*tune("neox", "--epochs", 1))
    assert "was tuned on" in refusal("choice", "test.tsv", "--model", tiny("gpt2"), "--tuned", "tuned")
    Path("tuned/prompts.safetensors").write_bytes(b"cut short")
    assert "tuned: cannot be loaded" in refusal("choice", "test.tsv", "--model", tiny("neox"), "--tuned", "tuned")
    Path("tuned/notes.txt").write_text("mine")
    assert "holds other files" in refusal(*tune("neox"))
    assert Path("tuned/notes.txt").read_text() == "mine"
