import os
import random
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers

import contam
from contam.models.settings import Tuning

PROBES = ["choice", "cloze", "embed", "membership", "perplexity", "prompts", "tagging", "tune"]


def process_state():
    return {
        "verbosity": transformers.logging.get_verbosity(),
        "progress bars": transformers.logging.is_progress_bar_enabled(),
        "threads": torch.get_num_threads(),
        "environment": dict(os.environ),
        "torch draws": torch.get_rng_state().tolist(),
        "numpy draws": np.random.get_state()[1].tolist(),
        "python draws": random.getstate(),
    }


@pytest.mark.parametrize("method", ["soft", "lora"])
def test_a_probe_leaves_the_process_as_it_found_it(tiny, reviews, tmp_path, method):
    import peft  # noqa: F401  (what a library sets when it is imported is not the probe's doing)

    model = tiny("gpt2")
    test = reviews("test.tsv", "xy")
    train = reviews("train.tsv", "ab")
    tuning = Tuning(method=method, length=2, epochs=1)
    before = process_state()
    contam.probe_tune(test, model, train=train, task="sentiment", tuning=tuning, save=tmp_path / "tuned")
    assert process_state() == before


def test_a_probe_that_fails_restores_the_warnings_too(tiny, reviews):
    model = tiny("t5")
    transformers.logging.set_verbosity_warning()
    with pytest.raises(contam.ContamError, match="needs a causal or masked model"):
        contam.probe_perplexity(reviews("test.tsv", "xy"), model)
    assert transformers.logging.get_verbosity() == transformers.logging.WARNING


def test_findings_record_the_version_of_contam(tiny, reviews):
    found = contam.probe_perplexity(reviews("test.tsv", "xy"), tiny("gpt2"))
    assert found.settings["contam"] == contam.__version__


def test_missing_data_is_refused_before_torch_is_imported(tmp_path):
    code = f"""
import sys, contam
for probe in {PROBES}:
    options = {{"train": "missing.jsonl"}} if probe == "tune" else {{}}
    try:
        getattr(contam, f"probe_{{probe}}")("missing.jsonl", "no-model", **options)
    except contam.ContamError as error:
        assert "missing.jsonl" in str(error), error
    assert "torch" not in sys.modules and "transformers" not in sys.modules, probe
"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
