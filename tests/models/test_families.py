"""Recent architectures, against plain transformers. perf/model_families.py tries all that transformers has."""

import random

import numpy as np
import pytest
import torch
import transformers as tf

from contam.errors import ContamError
from contam.models.adapters import attach
from contam.models.engine import Engine
from contam.models.queries import Blank, Query
from contam.models.scoring import score_blanks, score_texts
from contam.models.settings import Model, Tuning
from contam.probes.tag_schemes import TagScheme
from contam.probes.tagger import Tagger

LOCAL = ["mistral", "gemma3", "gemma4", "gpt_oss", "olmo3", "llama4"]  # some layers see only 24 tokens
WHOLE = ["mistral3", "qwen2_5_vl", "qwen3_vl", "qwen3_moe", "deepseek_v3", "phi3", "glm4"]
HYBRID = ["qwen3_5"]  # some layers are recurrent
TEXT = "The ferry leaves at dawn."


def close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-4)


def watch(module, measure=lambda inputs, output: None):
    """Return a list that gets a measure of each call of the module."""
    calls = []
    module.register_forward_hook(lambda _, inputs, output: calls.append(measure(inputs, output)))
    return calls


def branching(shared, stems):
    draw = random.Random(0)
    tokens = lambda count: [draw.randrange(20, 400) for _ in range(count)]  # noqa: E731
    prefix = tokens(shared)
    return [stem + tokens(count) for stem in [prefix + tokens(length) for length in stems] for count in (2, 4)]


@pytest.mark.parametrize("family", LOCAL + WHOLE + HYBRID)
def test_scores_are_plain_transformers_own_with_logits_only_where_they_are_wanted(tiny, forward, family):
    engine = Engine.load(tiny(family))
    passes = watch(engine.network.body.layers[0])
    rows = watch(engine.network.model.get_output_embeddings(), lambda _, logits: logits.shape[:-1].numel())
    texts = branching(30, stems=(1, 5, 27))
    for ids, found in zip(texts, engine.read([Query.following(np.array(ids), 30) for ids in texts]), strict=True):
        close(found, forward(family, ids)[29:])
    assert sum(rows) <= sum(len(ids) - 30 for ids in texts)
    assert len(passes) == 1 or family in HYBRID

    texts = branching(0, stems=(1, 35))[::2]  # these share nothing, and are padded
    for ids, found in zip(texts, engine.read([Query.following(np.array(ids), 1) for ids in texts]), strict=True):
        close(found, forward(family, ids))


def test_a_window_that_is_stated_and_not_used_changes_no_score(altered, forward):
    texts = branching(30, stems=(1, 5))
    found = Engine.load(altered("llama", sliding_window=8)).read([Query.following(np.array(ids), 30) for ids in texts])
    for ids, values in zip(texts, found, strict=True):
        close(values, forward("llama", ids)[29:])


def test_llama_4_stays_right_where_a_trees_row_would_pass_the_place_at_which_it_scales_attention(tiny, forward):
    texts = branching(60, stems=(9, 10, 11, 12, 13))  # none is 96 tokens long, but their tree is
    found = Engine.load(tiny("llama4")).read([Query.following(np.array(ids), 60) for ids in texts])
    for ids, values in zip(texts, found, strict=True):
        close(values, forward("llama4", ids)[59:])


@pytest.mark.parametrize("family", ["mistral", "gemma3"])
def test_tagging_past_a_sliding_window_takes_a_pass_for_all_sentences_at_once(tiny, family):
    engine = Engine.load(tiny(family))
    passes = watch(engine.network.body.layers[0])
    shown = [(("Bees", "keep", "honey"), ("NOUN", "VERB", "NOUN"))] * 3
    tagger = Tagger(engine, TagScheme.of(["NOUN", "VERB"]), {"NOUN": "NOUN", "VERB": "VERB"}, shown)
    assert len(tagger.tag([(str(number), "boats") for number in range(20)])) == 20
    assert len(passes) <= 2 * 3  # for each word: first tokens, the favourites, and their challengers


def test_a_tokenisers_own_prefix_of_several_tokens_is_read_once_and_not_scored(probe, tiny, plain, forward):
    ids = plain("glm4")[1](TEXT)["input_ids"]
    assert ids[:2] == [2, 0]
    found = probe("perplexity", "--text", TEXT, "--text", f"</s><s>{TEXT}", "--model", tiny("glm4"))
    assert found["settings"]["start_token"] == "</s><s>"
    for text in found["texts"]:
        close(text["logprob"], forward("glm4", ids)[1:].sum())
        close(text["bits_per_byte"], -text["logprob"] / np.log(2) / len(TEXT))


def test_a_context_of_millions_is_no_limit_of_2048(altered):
    folder = altered("llama", max_position_embeddings=10 << 20)
    assert Engine.load(folder).settings["window"] == 10 << 20
    assert Engine.load(Model(folder, window=5000)).settings["window"] == 5000


def test_a_model_that_states_no_context_may_be_given_any_window(tiny):
    assert [Engine.load(Model(tiny("bloom"), window=window)).encoder.window for window in (None, 5000)] == [2048, 5000]


@pytest.mark.parametrize(("family", "window"), [("gpt_oss", 4096), ("mistral", 32768)])
def test_the_default_window_is_short_where_memory_grows_with_its_square(tiny, family, window):
    engine = Engine.load(tiny(family))
    assert engine.settings["window"] == window
    assert Engine.load(Model(tiny(family), window=131072)).settings["window"] == 131072
    with pytest.raises(ContamError, match="or a larger --window"):
        score_blanks(engine, [Blank("~" * window, ("yes",))], ["item"])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"quant_method": "gptq", "bits": 4}, "is quantised with gptq, which cannot run here. .*install"),
        ({"quant_method": "awq", "bits": 4}, "is quantised with awq, which cannot run here. .*install"),
        ({"quant_method": "exl2"}, r"a method that transformers does not know \(exl2\)"),
        ({"group_size": 64, "bits": 4}, r"a method that transformers does not know \(unnamed\)"),
    ],
)
def test_a_quantised_checkpoint_that_cannot_run_says_why(altered, settings, message):
    with pytest.raises(ContamError, match=message):
        Engine.load(altered("llama", quantization_config=settings))


@pytest.mark.parametrize("family", ["gemma4", "qwen3_vl"])
def test_soft_prompts_train_on_models_that_wrap_their_text_part(probe, tiny, reviews, family):
    options = "--task", "sentiment", "--template", "it-was", "--length", 3, "--epochs", 2, "--learning-rate", 0.003
    found = probe("tune", reviews("a.tsv", "x"), "--train", reviews("b.tsv", "ab"), "--model", tiny(family), *options)
    assert found["losses"][-1] < found["losses"][0]


@torch.no_grad()
def test_on_gemma_4_a_soft_prompt_of_padding_vectors_reads_as_padding(tiny, forward):
    engine = Engine.load(tiny("gemma4"))
    adapter = attach(engine, Tuning(length=1, start="labels"), ["<s>"])  # the token whose id is 0
    (found,) = engine.read([adapter.inserted(Query.following(np.array([0, 30, 31, 32]), 2), 0)])
    close(found, forward("gemma4", [0, 0, 30, 31, 32])[2:])


def test_a_prefix_is_refused_where_keys_and_values_are_cached_in_another_form(tiny):
    with pytest.raises(ContamError, match=r"prefix does not fit .* Use --method soft or lora"):
        attach(Engine.load(tiny("deepseek_v3")), Tuning(method="prefix"))


def test_a_model_that_changes_its_input_before_its_body_is_run_whole(tiny, plain, monkeypatch):
    usual = tf.LlamaForCausalLM.forward

    def scaled(self, input_ids, **options):
        return usual(self, inputs_embeds=3 * self.model.embed_tokens(input_ids), **options)

    monkeypatch.setattr(tf.LlamaForCausalLM, "forward", scaled)
    model, tokenizer = plain("llama")
    ids = torch.tensor([tokenizer(TEXT)["input_ids"]])
    (found,) = score_texts(Engine.load(tiny("llama")), [TEXT])
    close(found.logprobs.mean(), -model(ids, labels=ids).loss.item())
