import logging

import accelerate.utils.modeling
import numpy as np
import pytest
import torch
import transformers as tf
from transformers.integrations.accelerate import compute_module_sizes, infer_auto_device_map

from contam.errors import ContamError
from contam.models import loading
from contam.models.engine import Engine
from contam.models.journal import Journal
from contam.models.scoring import score_texts
from contam.models.settings import Model

TEXTS = [f"{number} ferries leave at dawn" for number in range(40)]
GB = 10**9


def exhaust_memory(*_, **__):
    torch.empty(1 << 60, dtype=torch.uint8)


def sums(engine, texts=TEXTS):
    return [scored.logprobs.sum() for scored in score_texts(engine, texts)]


@pytest.fixture
def room(monkeypatch):
    """Make the tiny GPT-NeoX run out of memory on more than `tokens` tokens, or in the passes that are `failing`."""

    class Room:
        tokens, failing, passes, failures = 1 << 30, (), 0, 0

    usual = tf.GPTNeoXLayer.forward

    def limited(layer, states, *arguments, **options):
        Room.passes += layer.attention.layer_idx == 0
        if states.shape[:2].numel() > Room.tokens or Room.passes in Room.failing:
            Room.failures += 1
            exhaust_memory()
        return usual(layer, states, *arguments, **options)

    monkeypatch.setattr(tf.GPTNeoXLayer, "forward", limited)
    return Room


@pytest.mark.parametrize(("cards", "size", "used"), [(4, 42 * GB, 4), (8, 85 * GB, 2), (2, 190 * GB, 1)])
def test_a_70b_model_leaves_a_tenth_of_each_gpu_free_and_takes_no_more_gpus_than_it_needs(
    monkeypatch, cards, size, used
):
    shape = {"hidden_size": 8192, "intermediate_size": 28672, "num_attention_heads": 64, "num_key_value_heads": 8}
    with torch.device("meta"):
        config = tf.LlamaConfig(num_hidden_layers=80, vocab_size=128256, **shape)
        model = tf.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)
    free = dict.fromkeys(range(cards), size) | {"cpu": 500 * GB}
    monkeypatch.setattr("contam.models.memory.get_max_memory", lambda: free)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: cards)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (size, size))
    monkeypatch.setattr(accelerate.utils.modeling.logger, "warning", lambda _: None)  # of GPUs that are not there
    places = infer_auto_device_map(model, loading._placement("cuda")["max_memory"], model._no_split_modules)
    sizes, _ = compute_module_sizes(model)
    assert set(places.values()) == set(range(used))
    for card in range(used):
        assert sum(sizes[name] for name, place in places.items() if place == card) <= 0.9 * size


@pytest.mark.parametrize("room_for_weights", [130_000, 0])
def test_offloaded_weights_are_announced_and_change_no_score(tiny, monkeypatch, caplog, room_for_weights):
    expected = sums(Engine.load(tiny("neox")))
    assert "do not fit" not in caplog.text
    placement = {"device_map": "sequential", "max_memory": {"cpu": room_for_weights}}  # the rest stays on the disk
    monkeypatch.setattr(loading, "_placement", lambda _: placement)
    monkeypatch.setattr(logging.getLogger("contam"), "propagate", True)
    engine = Engine.load(tiny("neox"))
    assert "% of its weights do not fit" in caplog.text
    assert engine.tree
    np.testing.assert_allclose(sums(engine), expected, rtol=1e-5)


def test_a_halved_batch_grows_back_and_a_lasting_shortage_is_seldom_tested(tiny, room):
    engine = Engine.load(Model(tiny("neox"), batch_tokens=128))
    room.tokens = 40
    for _ in range(40):
        sums(engine, TEXTS[:12])
    assert 2 < room.failures <= 7
    room.tokens = 1 << 30
    for _ in range(130):
        engine.retry_on_oom(lambda: None)
    assert engine.network.batch_tokens == 128


def test_a_job_resumes_although_its_batches_had_been_halved(tiny, room, tmp_path):
    engine = Engine.load(Model(tiny("neox"), batch_tokens=32), journal=Journal(tmp_path))
    room.tokens = 16
    sums(engine, TEXTS[:4])
    expected = sums(engine)
    room.tokens = 1 << 30
    engine = Engine.load(Model(tiny("neox"), batch_tokens=32), journal=Journal(tmp_path))
    room.passes = 0
    assert (sums(engine), room.passes) == (expected, 0)


def test_each_trial_pass_is_tried_again_and_costs_nothing_for_good(tiny, room):
    Engine.load(tiny("neox"))
    for trial in range(1, room.passes + 1):
        room.passes, room.failing = 0, (trial,)
        engine = Engine.load(tiny("neox"))
        assert (engine.tree is not None, engine.network.batch_tokens, room.failures) == (True, 1024, trial)
    room.tokens = 0
    with pytest.raises(ContamError, match="out of memory on cpu"):
        Engine.load(tiny("neox"))


@pytest.mark.parametrize(
    ("saved", "used", "advice"),
    [
        ("bfloat16", "bfloat16", "or a smaller or quantised model"),
        ("bfloat16", "auto", "or --dtype bfloat16, or a smaller"),
        ("float16", "float32", "or --dtype float16, or a smaller"),
    ],
)
def test_a_shortage_of_memory_is_called_that_with_advice_that_saves_some(
    altered, room, monkeypatch, saved, used, advice
):
    model = Model(altered("neox", dtype=saved), dtype=used)
    room.tokens = 0
    with pytest.raises(ContamError, match=f"out of memory .* {advice.replace('or ', 'or use ', 1)}"):
        Engine.load(model)
    monkeypatch.setattr("transformers.core_model_loading._materialize_copy", exhaust_memory)
    with pytest.raises(ContamError, match=f"memory ran out while it was loading. .* {advice}"):
        Engine.load(model)


def test_float16_on_a_bfloat16_checkpoint_is_warned_of(contam, altered):
    options = "--model", altered("gemma2", dtype="bfloat16"), "--dtype", "float16"
    assert "float16 is no smaller, and may overflow" in contam("probe", "perplexity", "--text", "Owl", *options).stderr
