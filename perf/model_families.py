"""Compare the engine with plain transformers on a small random model of every causal architecture that it has.

    python perf/model_families.py [MODEL_TYPE...]

Each model scores texts of mixed length, and texts that share a prefix longer than its sliding window, and takes each
kind of adapter. An architecture is left out if no small model of it can be made, or if that fails in plain
transformers. Exits 1 if a score is off.
"""

import os
import random
import sys
import warnings
from collections import Counter
from tempfile import TemporaryDirectory

os.environ["HF_HUB_OFFLINE"] = "1"  # some configurations would fetch others

import numpy as np
import tiny_models
import torch
from transformers.models.auto import modeling_auto

from contam.errors import ContamError
from contam.models.adapters import attach
from contam.models.engine import Engine
from contam.models.loading import quiet_transformers
from contam.models.queries import Query
from contam.models.settings import Model, Tuning

TOLERANCE = 1e-3  # on each token's log-probability


def token_lists():
    """Give texts that share nothing, and texts that branch after a prefix."""
    draw = random.Random(0)

    def tokens(count):
        return [draw.randrange(20, 400) for _ in range(count)]

    prefix = tokens(2 * tiny_models.WINDOW + 5)
    stems = [prefix + tokens(count) for count in (0, 7, 30)]
    return [tokens(count) for count in (3, 37, 40)], [stem + tokens(count) for stem in stems for count in (2, 5)]


@torch.no_grad()
def plain(model, ids):
    logprobs = model(input_ids=torch.tensor([ids[:-1]]), use_cache=False).logits[0].log_softmax(-1)
    return logprobs[range(len(ids) - 1), ids[1:]].numpy()


def largest_error(engine, jobs, expected):
    found = [engine.read([Query.following(np.array(ids), 1) for ids in job]) for job in jobs]
    return np.abs(np.concatenate([*found[0], *found[1]]) - expected).max()


def trains(folder, method):
    """Say whether an adapter gets gradients. It may be refused, but not end in any other error."""
    engine = Engine.load(Model(folder, device="cpu"))
    try:
        adapter = attach(engine, Tuning(method=method, length=3), [" a"])
    except ContamError:
        return False
    query = adapter.inserted(Query.following(np.arange(20, 30), 5), 0)
    engine.network.read([query, query]).sum().backward()
    assert any(weight.grad is not None and weight.grad.any() for weight in adapter.parameters), f"{method} is unused"
    return True


def survey(model_type, tokenizer):
    """Give the outcome for one architecture, and its details."""
    jobs = token_lists()
    with TemporaryDirectory() as folder:
        try:
            model = tiny_models.small_model(model_type)
            expected = np.concatenate([plain(model, ids) for job in jobs for ids in job])
            model.save_pretrained(folder)
        except Exception as error:
            return "left out", repr(error)[:100]
        tokenizer.save_pretrained(folder)
        try:
            engine = Engine.load(Model(folder, device="cpu"), ("causal",))
            error = largest_error(engine, jobs, expected)
            methods = [method for method in ("soft", "prefix", "lora") if trains(folder, method)]
        except ContamError as refusal:
            return "refused", str(refusal).removeprefix(folder)[:150]
        except Exception as failure:
            return "FAILED", repr(failure)[:150]
    if (
        error > TOLERANCE
        and np.abs(plain(model, jobs[1][0])[:9] - plain(model, jobs[1][0][:10])).max() > TOLERANCE / 10
    ):
        return (
            "unsteady",
            f"within {error:.0e}; in plain transformers too, a token's score depends on the text's length",
        )
    logits = "full logits" if engine.network.body is engine.network.model else "logits in chunks"
    if not engine.tree:
        sharing = "plain batches"
    else:
        sharing = "a tree" if engine.tree.reach > len(jobs[1][-1]) else "one branch at a time"
    return (
        "ok" if error <= TOLERANCE else "OFF",
        f"within {error:.0e}; {logits}; {sharing}; trains {', '.join(methods)}",
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    known = modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES | modeling_auto.MODEL_FOR_MULTIMODAL_LM_MAPPING_NAMES
    causal = sorted(set(known) - set(modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES))
    tokenizer = tiny_models.tokenizer()
    outcomes = Counter()
    with quiet_transformers():
        for name in sys.argv[1:] or causal:
            outcome, details = survey(name, tokenizer)
            outcomes[outcome] += 1
            print(f"{outcome:8} {name}: {details}", flush=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()))
    sys.exit(int(bool(outcomes["OFF"] or outcomes["FAILED"])))
