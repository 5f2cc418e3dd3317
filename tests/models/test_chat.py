from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
import transformers as tf

from contam.models.engine import Engine
from contam.models.scoring import score_texts
from contam.models.settings import Model
from contam.probes.membership_scores import context_drops
from contam.probes.tag_schemes import TagScheme
from contam.probes.tagger import Tagger

TURNS = (
    "{{ bos_token }}{% for turn in messages %}{{ turn.role }}\n{{ turn.content | trim }}</s>{% endfor %}"
    "{% if add_generation_prompt %}assistant\n{% endif %}"
)
# A space that joins the next word, no start token, and a reply that comes after the model's thoughts.
THINKING = "Ask: {{ messages[0].content }} So:{% if messages[1] %} (done) {{ messages[1].content }}{% endif %}"
QUIZ = [{"question": "Which bird sings at night?", "choices": ["the owl", "honey"], "answer": "A"}]


@pytest.fixture
def chatty(altered):
    def make(template=TURNS, family="llama"):
        folder = altered(family)
        Path(folder, "chat_template.jinja").write_text(template)
        return folder

    return make


def tokens(folder, *contents, **options):
    turns = [{"role": role, "content": text} for role, text in zip(("user", "assistant"), contents, strict=False)]
    return tf.AutoTokenizer.from_pretrained(folder).apply_chat_template(turns, **options)["input_ids"]


def test_answers_are_scored_as_the_reply_and_stand_beside_the_raw_scores(contam, probe, chatty, forward, jsonl):
    folder = chatty()
    arguments = "choice", jsonl("quiz.jsonl", QUIZ), "--model", folder, "--template", "q-a", "--out", "run"
    assert "has a chat template, and is scored without it" in contam("probe", *arguments).stderr
    found = probe(*arguments, "--chat-template")
    prompt = "Q: Which bird sings at night?\nA:"
    asked = len(tokens(folder, prompt, add_generation_prompt=True))
    expected = [forward("llama", tokens(folder, prompt, reply)[:-1])[asked - 1 :].sum() for reply in QUIZ[0]["choices"]]
    assert found["answers"][0]["logprobs"] == [pytest.approx(expected, 1e-4)]
    assert found["settings"]["chat_template"] == "<s>user\n{message}</s>assistant\n{reply}"
    assert set(pq.read_table("run/scores.parquet")["model"].to_pylist()) == {folder, f"{folder} + chat"}


def test_a_reply_is_scored_where_the_template_puts_a_finished_one(probe, chatty, plain, forward, jsonl):
    options = "--model", chatty(THINKING), "--template", "{input} {answer}", "--chat-template"
    (found, _), *_ = probe("choice", jsonl("quiz.jsonl", QUIZ), *options)["answers"][0]["logprobs"]
    ids = plain("llama")[1].encode("Ask: Which bird sings at night? So: (done) the owl", add_special_tokens=False)
    assert found == pytest.approx(forward("llama", ids)[-len(plain("llama")[1].tokenize(" the owl")) :].sum(), 1e-4)


@pytest.mark.parametrize(("template", "before", "space"), [(TURNS, "<s>user\n", ""), (THINKING, "Ask:", " ")])
def test_a_text_is_scored_as_the_users_message(probe, chatty, plain, forward, template, before, space):
    options = "--model", chatty(template), "--chat-template"
    text, empty = probe("perplexity", "--text", "the ferry leaves", "--text", "", *options)["texts"]
    lead, own = plain("llama")[1]([before, f"{space}the ferry leaves"], add_special_tokens=False)["input_ids"]
    assert (text["tokens"], empty["logprob"]) == (len(own), None)
    assert text["logprob"] == pytest.approx(forward("llama", lead + own)[-len(own) :].sum(), 1e-4)


def test_a_text_and_its_context_share_one_message(chatty, forward):
    folder, text = chatty(), "Owls count 12345 boats, and then sleep."
    engine = Engine.load(Model(folder, chat_template=True))
    (alone,) = score_texts(engine, [text])
    after = forward("llama", tokens(folder, f"Dawn.\n\n{text}")[:-1])[10 - len(alone.ids) :]
    drops = context_drops(engine, [text], [alone], ["Dawn."])
    np.testing.assert_allclose(drops, [alone.logprobs[10:].mean() - after.mean()], atol=1e-4)


def test_tags_are_written_in_the_reply(chatty):
    engine, read = Engine.load(Model(chatty(), chat_template=True)), []
    engine.network.model.get_input_embeddings().register_forward_hook(lambda _, ids, __: read.append(ids[0][0]))
    Tagger(engine, TagScheme.of("NV"), {"N": "N", "V": "V"}, [(["Bees"], ["N"])]).tag([["Owls"]])
    assert engine.encoder.tokenizer.decode(read[0]) == (
        "<s>user\nContext: Bees\nTagged: Bees_N\n\nContext: Owls</s>assistant\nTagged: Owls_"
    )


def test_a_prompt_that_was_tuned_in_a_chat_is_used_only_in_one(probe, refusal, chatty, reviews):
    arguments = reviews("test.tsv", "x"), "--model", chatty()
    options = "--task", "sentiment", "--template", "it-was", "--epochs", 1, "--save", "tuned", "--chat-template"
    tuned = probe("tune", *arguments, "--train", reviews("train.tsv", "ab"), *options)
    assert probe("choice", *arguments, "--tuned", "tuned", "--chat-template")["accuracy"] == tuned["accuracy"]
    assert "was tuned in a chat. Add --chat-template" in refusal("choice", *arguments, "--tuned", "tuned")


def test_a_chat_template_that_cannot_serve_is_named(refusal, tiny, chatty):
    def refused(folder, *options):
        return refusal("perplexity", "--text", "Owl", "--model", folder, "--chat-template", *options)

    assert "has none" in refused(tiny("llama"))
    assert "is for causal models" in refused(chatty(family="bert"))
    assert "brings its own" in refused(chatty(), "--start-token", "none")
    assert "fails (No system message)" in refused(chatty("{{ raise_exception('No system message') }}"))
    assert "does not show a message and its reply" in refused(chatty("{{ messages[0].content }}"))
