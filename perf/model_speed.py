"""Time the scoring engine beside the usual scripts, in one run. Weights are random, in Pythia's shapes.

    python perf/model_speed.py texts   CORPUS    [--shape 160m|1.4b]   texts of mixed length
    python perf/model_speed.py prefix  BENCHMARK [--shape 160m|1.4b]   5 shared demonstrations, and each item's choices
    python perf/model_speed.py harness BENCHMARK                       that job against lm-evaluation-harness
    python perf/model_speed.py tagging TAGGED_FILE                     against one pass for each word and label
    python perf/model_speed.py half    CORPUS                          half-precision perplexity against float32

The last three use the real weights of --model. A GPU runs in half precision and is timed by the clock, after a warm-up
pass; a CPU runs in float32 and is timed by processor time. Every time includes tokenising.
"""

import argparse
import random
import time
from functools import partial

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, GPTNeoXConfig

import contam
from contam.benchmarks.load import load_benchmark
from contam.models.engine import Engine
from contam.models.loading import LoadedModel
from contam.models.queries import Blank
from contam.models.scoring import score_blanks, score_texts
from contam.models.settings import Model
from contam.probes.data import Data
from contam.probes.job import ProbeJob
from contam.probes.tag_schemes import TagScheme
from contam.probes.tagger import Tagger
from contam.probes.texts import read_texts

SHAPES = {"tiny": (64, 2, 4), "70m": (512, 6, 8), "160m": (768, 12, 12), "1.4b": (2048, 24, 16)}
GPU = torch.cuda.is_available()
DTYPES = {"cuda": "float16", "cpu": "float32"}
DEVICE = "cuda" if GPU else "cpu"
DTYPE = DTYPES[DEVICE]


def timed(work, device):
    if device == "cuda":
        work()
    clock = time.perf_counter if device == "cuda" else time.process_time
    start = clock()
    result = work()  # every result is on the host, so the device has finished
    return clock() - start, result


def compare(count, unit, ours, others, device=DEVICE):
    """Print each rival's speed. Return how many times faster contam is than each, and how far results are apart."""
    seconds, found = timed(ours, device)
    print(f"contam: {count / seconds:,.0f} {unit}/s ({count:,} {unit}, {device}, {DTYPES[device]})", flush=True)
    ratios, distances = [], []
    for name, work in others.items():
        try:
            theirs, expected = timed(work, device)
        except torch.OutOfMemoryError:
            print(f"{name}: out of memory", flush=True)
            ratios.append(np.inf)
            continue
        ratios.append(theirs / seconds)
        if unit == "words":
            distances.append(np.not_equal(found, expected).sum())
            apart = f"{distances[-1]} tags differ"
        else:
            distances.append(np.max(np.abs(np.divide(found, expected) - 1)))
            apart = f"results within {distances[-1]:.1e}"
        print(f"{name}: {count / theirs:,.1f} {unit}/s; contam is {ratios[-1]:.2f} times as fast; {apart}", flush=True)
    return ratios, np.max(distances, initial=0)


def random_engine(shape, tokenizer, device, compiled):
    """Give an engine, and a copy of its model for the usual script, which compiling does not touch."""
    width, layers, heads = SHAPES[shape]
    sizes = {"hidden_size": width, "intermediate_size": 4 * width, "num_hidden_layers": layers}
    vocabulary = len(tokenizer) if shape == "tiny" else 50304
    config = GPTNeoXConfig(vocab_size=vocabulary, num_attention_heads=heads, **sizes)

    def build():
        torch.manual_seed(0)
        with torch.device(device):
            return AutoModelForCausalLM.from_config(config, dtype=DTYPES[device]).eval()

    return Engine(Model(shape, compile=compiled), LoadedModel(build(), tokenizer, "causal", 2048, "random")), build()


def chosen_engine(options):
    return random_engine(options.shape, AutoTokenizer.from_pretrained(options.model), DEVICE, options.compile)


@torch.inference_mode()
def usual(model, tokenizer, pairs, size, by_length=False):
    """Sum the log-probabilities of (context, continuation) pairs, as most scripts do."""
    wholes = [[0, *ids] for ids in tokenizer([context + rest for context, rest in pairs])["input_ids"]]
    starts = [len(ids) for ids in tokenizer([context for context, _ in pairs])["input_ids"]]
    order = sorted(range(len(pairs)), key=lambda row: -len(wholes[row])) if by_length else list(range(len(pairs)))
    sums, device = np.zeros(len(pairs)), model.device
    for first in range(0, len(order), size):
        rows = order[first : first + size]
        width = max(len(wholes[row]) for row in rows)
        ids = torch.tensor([wholes[row] + [0] * (width - len(wholes[row])) for row in rows], device=device)
        places = torch.arange(width, device=device)
        seen = places < torch.tensor([len(wholes[row]) for row in rows], device=device)[:, None]
        wanted = seen & (places > torch.tensor([starts[row] for row in rows], device=device)[:, None])
        logits = model(input_ids=ids, attention_mask=seen.long(), use_cache=False).logits[:, :-1]
        logprobs = logits.log_softmax(-1, dtype=torch.float32).gather(2, ids[:, 1:, None])[..., 0]
        sums[rows] = (logprobs * wanted[:, 1:]).sum(1).cpu().numpy()
    return sums


def mixed_texts(options):
    _, documents = read_texts(ProbeJob("perplexity", Data(options.data, sample=1000), "", None), "corpus")
    draw, full = random.Random(0), [document.text for document in documents if document.text]
    # From about 10 to 500 tokens, evenly on a logarithmic scale.
    return [draw.choice(full)[: round(40 * 50 ** draw.random())] for _ in range(options.items or (8192 if GPU else 64))]


def few_shot(options):
    items = [item for item in load_benchmark(options.data).items if len(item.choices) == 4 and item.answers]
    shown = "".join(f"Question: {item.input}\nAnswer: {item.answers[0]}\n\n" for item in items[:5])
    tested = items[5:][: options.items or (None if GPU else 20)]
    blanks = [Blank(f"{shown}Question: {item.input}\nAnswer:", tuple(f" {c}" for c in item.choices)) for item in tested]
    return blanks, [(blank.before, answer) for blank in blanks for answer in blank.answers]


def answered(engine, blanks):
    engine.tree.clear()  # so that a warm-up pass leaves nothing behind
    return np.concatenate(score_blanks(engine, blanks, ["item"] * len(blanks)))


def scripts(model, tokenizer, pairs):
    return {
        "batches of 16 in input order": partial(usual, model, tokenizer, pairs, 16),
        "sorted batches of 64": partial(usual, model, tokenizer, pairs, 64, by_length=True),
    }


def texts(options):
    (engine, model), found = chosen_engine(options), mixed_texts(options)
    rivals = scripts(model, engine.encoder.tokenizer, [("", text) for text in found])
    tokens = sum(map(len, engine.encoder.encode(found)))
    compare(tokens, "tokens", lambda: [text.logprobs.sum() for text in score_texts(engine, found)], rivals)


def prefix(options):
    (engine, model), (blanks, pairs) = chosen_engine(options), few_shot(options)
    compare(len(pairs), "answers", partial(answered, engine, blanks), scripts(model, engine.encoder.tokenizer, pairs))


def harness(options):
    from lm_eval.api.instance import Instance
    from lm_eval.models.huggingface import HFLM

    engine, (blanks, pairs) = Engine.load(Model(options.model, dtype=DTYPE, start_token="none")), few_shot(options)
    requests = [Instance("loglikelihood", {}, pair, number) for number, pair in enumerate(pairs)]

    def theirs(peer):
        return [value for value, _ in peer.loglikelihood(requests, disable_tqdm=True)]

    peers = {size: HFLM(options.model, device=DEVICE, dtype=DTYPE, batch_size=size) for size in (1, 16)}
    rivals = {f"lm-evaluation-harness, batches of {size}": partial(theirs, peer) for size, peer in peers.items()}
    compare(len(pairs), "answers", partial(answered, engine, blanks), rivals)


def tagging(options):
    items = load_benchmark(options.data).items
    scheme, engine = (
        TagScheme.of(tag for item in items for tag in item.tags),
        Engine.load(Model(options.model, dtype=DTYPE)),
    )
    drawn = random.Random(0).sample([item for item in items if 5 <= len(item.words) <= 12], 5 + (options.items or 3))
    shown, sentences = [(item.words, item.tags) for item in drawn[:5]], [item.words for item in drawn[5:]]
    header = "".join(
        f"Context: {' '.join(w)}\nTagged: {' '.join(map('_'.join, zip(w, t, strict=True)))}\n\n" for w, t in shown
    )
    model, encode = engine.network.model, engine.encoder.tokenizer.encode

    def ours():
        engine.tree.clear()
        tagger = Tagger(engine, scheme, {tag: tag for tag in scheme.tags}, shown)
        return [tag for tags in tagger.tag(sentences) for tag in tags]

    @torch.inference_mode()
    def score(text, ending):
        ids = torch.tensor([[0, *encode(text), *ending[:-1]]], device=DEVICE)
        logprobs = model(input_ids=ids, use_cache=False, logits_to_keep=len(ending)).logits[0].float().log_softmax(-1)
        return float(logprobs[range(len(ending)), ending].sum())

    def plain():
        tags = []
        for words in sentences:
            text, tag = f"{header}Context: {' '.join(words)}\nTagged:", None
            for word, following in zip(words, [*(f" {word}_" for word in words[1:]), "\n"], strict=True):
                text += f" {word}_"
                scores = {label: score(text, encode(label) + encode(following)[:1]) for label in scheme.allowed(tag)}
                tags.append(tag := max(scores, key=scores.get))
                text += tag
        return tags

    compare(sum(map(len, sentences)), "words", ours, {"one pass for each word and label": plain})


def half(options):
    data, found = Data("texts", texts=tuple(mixed_texts(options))), {}
    for dtype in "float32", "float16", "bfloat16":
        scored = contam.probe_perplexity(data, Model(options.model, dtype=dtype)).texts
        found[dtype] = np.exp(-sum(text.logprob for text in scored) / (tokens := sum(text.tokens for text in scored)))
        print(
            f"{dtype}: perplexity {found[dtype]:.3f} on {tokens:,} tokens, {found[dtype] / found['float32'] - 1:+.2%}",
            flush=True,
        )


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (texts, prefix, harness, tagging, half)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("data")
    parser.add_argument("--model", default="EleutherAI/pythia-160m")
    parser.add_argument("--shape", choices=SHAPES, default="160m")
    parser.add_argument("--items", type=int)
    parser.add_argument("--compile", action="store_true")
    arguments = parser.parse_args()
    jobs[arguments.job](arguments)
