"""Check a GPU's scores against the CPU's, then time them beside the usual script. It needs no network and no data.

    python perf/model_gpu.py                 on CUDA; this is `make perf-gpu`
    python perf/model_gpu.py --device cpu    the same steps in tiny shapes, as a rehearsal

Weights are random, and the texts are cut from the manual. Exits 1 if a score is off or a step fails. A speed below the
goal is marked, and is no failure.
"""

import argparse
import os
import random
import sys
import traceback
from dataclasses import replace
from functools import partial
from tempfile import TemporaryDirectory
from unittest import mock

os.environ["HF_HUB_OFFLINE"] = "1"

import model_speed
import numpy as np
import tiny_models
import torch
import transformers

from contam.models.adapters import attach
from contam.models.engine import Engine
from contam.models.loading import quiet_transformers
from contam.models.queries import Blank, Query
from contam.models.scoring import score_texts
from contam.models.settings import Model, Tuning

GOAL = 2  # times as fast as the usual script
FAMILIES = {
    "gpt_neox": None,
    "llama": None,
    "gemma3_text": None,  # a sliding window
    "gpt_oss": None,  # eager attention, and experts
    "deepseek_v3": None,  # latent attention
    "qwen3_vl": None,  # a text model inside another
    "bert": transformers.AutoModelForMaskedLM,
    "t5": transformers.AutoModelForSeq2SeqLM,
}
# Of the error in a token's log-probability: the largest in 32 bits. In 16 bits it is the median, because rounding
# sends a few tokens to another expert.
TOLERANCES = {"float32": 1e-3, "float16": 0.01, "bfloat16": 0.08}


def pieces(count, shortest, longest):
    """Cut texts from the manual. Their lengths, in characters, are even on a logarithmic scale."""
    draw = random.Random(count)
    starts = [draw.randrange(len(tiny_models.MANUAL) - longest) for _ in range(count)]
    return [tiny_models.MANUAL[at : at + round(shortest * (longest / shortest) ** draw.random())] for at in starts]


def questions(count, shown_length):
    """Give prompts that share their demonstrations, each with four answers."""
    shown = tiny_models.MANUAL[:shown_length]
    answers = iter(f" {' '.join(text.split())}." for text in pieces(4 * count, 10, 50))
    return [
        Blank(f"{shown}\n\nQuestion: {text}\nAnswer:", tuple(next(answers) for _ in range(4)))
        for text in pieces(count, 60, 200)
    ]


def scores(engine):
    """Give every token's log-probability, from padded batches and from a tree."""
    fillings = engine.encoder.fillings(questions(3, 150))
    values = engine.read([query for filling in fillings for answer in filling for query in answer])
    if engine.kind != "encoder-decoder":
        values += [text.logprobs for text in score_texts(engine, pieces(6, 20, 150), standardise=True)]
    return np.concatenate(values)


def gradient(model, method):
    engine = Engine.load(model)
    adapter = attach(engine, Tuning(method=method, length=3), [" a"])
    engine.network.read([adapter.inserted(Query.following(np.arange(20, 60), 5), 0)]).sum().backward()
    return np.concatenate([weight.grad.cpu().numpy().ravel() for weight in adapter.parameters])


def when_short_of_memory(model):
    """Score with a model that asks its device for far too much until its batches have been halved twice."""
    engine = Engine.load(model)

    def demand(_, ids):
        if engine.network.batch_tokens > engine.network.batch.most // 4:
            torch.empty(1 << 50, dtype=torch.uint8, device=ids[0].device)

    engine.network.model.get_input_embeddings().register_forward_pre_hook(demand)
    return scores(engine)


def when_spread(model):
    """Score with a model that is cut up among all the GPUs and the CPU; in a rehearsal, the CPU and the disk."""
    size = sum(weight.nbytes for weight in Engine.load(model).network.model.parameters())
    gpus = range(torch.cuda.device_count() if model.device == "cuda" else 0)
    room = {gpu: int(0.8 * size / len(gpus)) for gpu in gpus} | {"cpu": 10 * size if gpus else size // 2}
    with mock.patch("contam.models.loading._placement", lambda _: {"device_map": "sequential", "max_memory": room}):
        engine = Engine.load(model)
    assert len(set(engine.network.model.hf_device_map.values())) > 1, "the model was not spread"
    return scores(engine)


def loaded_scores(model, like):
    engine = Engine.load(model)
    assert engine.network.device.type == model.device, "it is on another device"
    assert (engine.tree is None) == (like.tree is None), "it shares no prefixes"
    assert engine.network.body is not engine.network.model, "it builds every logit"
    return scores(engine)


def check(name, work, expected, tolerance, summary=np.max):
    """Print the outcome, and go on after a failure, so that one run shows them all."""
    try:
        error = summary(np.abs(work() - expected))
    except Exception:
        print(f"FAILED {name}\n{traceback.format_exc()}", flush=True)
        return False
    print(f"{'ok ' if error <= tolerance else 'OFF'} {name}: error {error:.1e} (limit {tolerance:.0e})", flush=True)
    return error <= tolerance


def check_family(family, folder, device):
    on_cpu = Model(folder, device="cpu", dtype="float32")
    on_device = replace(on_cpu, device=device)
    reference = Engine.load(replace(on_cpu, batch_tokens=1))  # one text at a time
    expected = scores(reference)
    for dtype, tolerance in TOLERANCES.items():
        work = partial(loaded_scores, replace(on_device, dtype=dtype), like=reference)
        yield check(f"{family}, {dtype}", work, expected, tolerance, np.max if dtype == "float32" else np.median)
    if family == "llama":
        exact = TOLERANCES["float32"]
        yield check("llama, out of memory", partial(when_short_of_memory, on_device), expected, exact)
        yield check("llama, spread and offloaded", partial(when_spread, on_device), expected, exact)
        for method in "soft", "prefix", "lora":
            wanted = gradient(on_cpu, method)
            work = partial(gradient, on_device, method)
            yield check(f"llama, gradient of {method}", work, wanted, 1e-3 * np.abs(wanted).max())


def check_scores(device):
    tokenizer = tiny_models.tokenizer()
    passed = []
    for family, auto in FAMILIES.items():
        with TemporaryDirectory() as folder:
            settings = {"decoder_start_token_id": 1} if family == "t5" else {}
            tiny_models.small_model(family, auto, **settings).save_pretrained(folder)
            tokenizer.save_pretrained(folder)
            passed += check_family(family, folder, device)
    return all(passed)


def time_shape(shape, device, compiled):
    """Time both jobs. Return whether contam's sums are the usual script's."""
    rehearsal = device == "cpu"
    tokenizer = tiny_models.tokenizer(4096)  # about as many characters to a token as in Pythia's
    engine, model = model_speed.random_engine(shape, tokenizer, device, compiled)
    texts = pieces(48 if rehearsal else 8192, 40, 2000)
    blanks = questions(8 if rehearsal else 1024, 800)
    pairs = [(blank.before, answer) for blank in blanks for answer in blank.answers]
    jobs = {
        "texts of mixed length": (
            (sum(map(len, engine.encoder.encode(texts))), "tokens"),
            lambda: [text.logprobs.sum() for text in score_texts(engine, texts)],
            [("", text) for text in texts],
        ),
        "shared demonstrations": ((len(pairs), "answers"), partial(model_speed.answered, engine, blanks), pairs),
    }
    agreed = True
    for name, (amount, ours, own_pairs) in jobs.items():
        print(f"\nPythia's shape {shape}, {name}")
        ratios, apart = model_speed.compare(*amount, ours, model_speed.scripts(model, tokenizer, own_pairs), device)
        print(f"The goal of {GOAL} times the usual script is {'met' if ratios[0] >= GOAL else 'MISSED'}.")
        if not apart <= 0.005:
            print("OFF: the sums differ from the usual script's by more than 0.5%.")
            agreed = False
    return agreed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--compile", action="store_true", help="time contam with its layers compiled")
    options = parser.parse_args()
    if options.device == "cuda" and not torch.cuda.is_available():
        sys.exit("PyTorch finds no GPU. To rehearse without one, run: make perf-gpu DEVICE=cpu")
    cards = [torch.cuda.get_device_name(gpu) for gpu in range(torch.cuda.device_count())]
    where = ", ".join(cards) if options.device == "cuda" else "A rehearsal on the CPU, whose times say nothing of a GPU"
    print(f"{where}; torch {torch.__version__}, transformers {transformers.__version__}", flush=True)
    with quiet_transformers():
        outcomes = [check_scores(options.device)]
        for shape in ["tiny"] if options.device == "cpu" else ["160m", "1.4b"]:
            outcomes.append(time_shape(shape, options.device, options.compile))
    sys.exit(int(not all(outcomes)))
