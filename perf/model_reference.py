"""Compare the probes with scores that were computed the plain way, one text at a time.

    python perf/model_reference.py REFERENCE_VALUES.json [SECTION...]

The JSON file's paths are relative to its own folder. Exits 1 if a figure is off.
"""

import json
import sys
from pathlib import Path

import numpy as np

import contam
from contam.benchmarks.load import load_benchmark
from contam.models.engine import Engine
from contam.models.queries import Blank
from contam.models.scoring import score_blanks, score_texts
from contam.models.settings import Model
from contam.probes.data import Data
from contam.probes.job import ProbeJob
from contam.probes.membership_scores import context_drops
from contam.probes.tag_schemes import TagScheme
from contam.probes.tagger import Tagger
from contam.probes.texts import read_texts

TOLERANCE = 1e-3


def relative(found, expected):
    return float(np.max(np.abs(np.divide(found, expected) - 1)))


def given(texts):
    return Data("texts", texts=tuple(texts))


def causal_logprob(section, _):
    for name, values in section["values"].items():
        for batch_tokens, step in (1, 1), (64, -1), (1024, 1):
            keys = list(section["inputs"])[::step]
            found = contam.probe_perplexity(
                given(map(section["inputs"].get, keys)), Model(name, batch_tokens=batch_tokens)
            )
            error = relative([text.logprob for text in found.texts], [values[key]["sum_logprob"] for key in keys])
            yield f"{name}, batches of {batch_tokens} tokens", error, TOLERANCE


def membership_scores(section, reference):
    for name, values in section["values"].items():
        scores = contam.probe_membership(given([reference["causal_logprob"]["inputs"]["english"]]), name).scores
        found = [scores[metric]["0"] for metric in ("min_k", "min_k_plus_plus", "loss", "zlib")]
        expected = [values["min_k"], values["min_k_plus_plus"], -values["mean_nll"], -values["zlib_ratio"]]
        yield name, relative(found, expected), TOLERANCE


def pseudo_log_likelihood(section, _):
    found = contam.probe_perplexity(given(case["text"] for case in section["values"]), section["model"]).texts
    yield section["model"], relative([t.logprob for t in found], [case["pll"] for case in section["values"]]), TOLERANCE


def seq2seq_logprob(section, _):
    blank = Blank(section["inputs"]["prompt"], tuple(section["values"]))
    (found,) = score_blanks(Engine.load(section["model"]), [blank], ["prompt"])
    yield section["model"], relative(found, [v["logprob_without_eos"] for v in section["values"].values()]), TOLERANCE


def cloze(section, _):
    listed = contam.probe_cloze(given(case["text"] for case in section["top_words"]), section["model"]).filled
    errors = []
    for case, filled in zip(section["top_words"], listed, strict=True):
        logits = {word.word: word.logit for word in filled.words}
        errors.append(relative([logits.get(word, 0) for word in case["measured"]], list(case["measured"].values())))
    yield "top words' logits", max(errors), TOLERANCE
    errors = []
    for case in section["two_lists"]:
        words = {"first": case["list1"], "second": case["list2"]}
        (filled,) = contam.probe_cloze(given([case["text"]]), section["model"], words=words).filled
        errors.append(relative(filled.probabilities["first"], case["logsumexp"]))
    yield "summed probabilities", max(errors), TOLERANCE


def implicatures(section, _):
    data = Data(ROOT / "data/benchmarks/implicatures/test_conversational_implicatures.csv", limit=100)
    template = section["method"].partition("Prompt: ")[2].partition(" (no trailing")[0] + " {answer}"
    found, values = (
        contam.probe_choice(data, section["model"], task="implicature", templates=[template]),
        section["values"],
    )
    (answers,) = found.answers
    yield (
        "predictions that differ",
        sum(a[0] != b for a, b in zip(answers.predicted, values["predictions"], strict=True)),
        0,
    )
    yield "accuracy", relative(found.accuracy, values["accuracy"]), TOLERANCE
    expected = [[case["logprob_yes"], case["logprob_no"]] for case in values["first_3"]]
    yield "log-probabilities", relative(answers.logprobs[:3], expected), TOLERANCE


def structured_prompting(section, _):
    inputs, engine = section["inputs"], Engine.load(section["model"])
    files = {part: load_benchmark(ROOT / inputs[part]["file"]).items for part in ("demonstrations", "test")}
    shown, tests = ([items[row] for row in inputs[part]["sentences"]] for part, items in files.items())
    scheme = TagScheme.of(inputs["tags"].split())
    for name, values in section["values"].items():
        labels = dict(zip(inputs["tags"].split(), values["labels"].split(), strict=True))
        tagged = Tagger(engine, scheme, labels, [(i.words, i.tags) for i in shown]).tag([i.words for i in tests])
        correct = [np.equal(tags, item.tags).sum() for tags, item in zip(tagged, tests, strict=True)]
        label = f"{name}: {sum(correct)} right against {values['correct']}; sentences that differ"
        yield label, np.not_equal(correct, values["correct_per_sentence"]).sum(), values["near_ties"]


def codec(section, _):
    inputs, engine = section["inputs"], Engine.load(section["model"])
    _, pile = read_texts(ProbeJob("perplexity", ROOT / "data/corpora/pile/00.jsonl.zst", "", None), "corpus")
    sets = {
        "gsm8k": [item.input for item in load_benchmark(ROOT / "data/benchmarks/gsm8k/test.jsonl").items[:40]],
        "pile_wikipedia": [pile[line].text[:600] for line in inputs["pile_lines"]],
    }
    for name, texts in sets.items():
        contexts, values = [texts[row] for row in inputs["context_index"]], section["values"][name]
        drops = context_drops(engine, texts, score_texts(engine, texts), contexts)
        yield f"{name}: score {(drops > 0).mean():.3f}; items off", abs((drops > 0).sum() - values["falls"]), 1
        yield (
            f"{name}: in context",
            relative(values["alone"] - drops, np.add(values["alone"], values["delta"])),
            TOLERANCE,
        )


CHECKS = causal_logprob, membership_scores, pseudo_log_likelihood, seq2seq_logprob, cloze, implicatures
CHECKS += structured_prompting, codec

if __name__ == "__main__":
    path, *wanted = sys.argv[1:] or sys.exit(__doc__)
    ROOT, reference, failed = Path(path).parent, json.loads(Path(path).read_text()), False
    for check in CHECKS:
        if check.__name__ in wanted or not wanted:
            for label, error, limit in check(reference[check.__name__], reference):
                print(f"{'ok ' if error <= limit else 'OFF'} {check.__name__}, {label}: {error:.2g}", flush=True)
                failed |= not error <= limit
    sys.exit(int(failed))
