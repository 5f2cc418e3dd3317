"""Measure each few-shot method on SST-2 against the plain baseline: the table in docs/few-shot.md.

    OMP_NUM_THREADS=1 python perf/few_shot.py SST2 WORK [METHOD...]

SST2 is a folder with GLUE's dev.tsv, which is the test set here, and train_500.tsv: 500 rows of its train.tsv. Those
give the labelled examples and, without their labels, the unlabelled texts. WORK keeps a run and each method's figures,
so an interrupted measurement resumes, and a finished method is only printed.
"""

import argparse
import json
import time
from dataclasses import replace
from pathlib import Path
from statistics import mean, stdev

import contam
from contam import FewShot, Tuning

# The epochs, like the default rates, were chosen on rows of the training file. The rest is cut down to suit one core.
PROMPTED = Tuning(method="full", epochs=5)
PLAIN = Tuning(method="head", epochs=8)
FEW = FewShot(shots=16, seeds=3, generations=2, distil_epochs=2, candidates=3, beam=6, demo_draws=2)
TEMPLATES = ["it-was", "all-in-all", "i-found"]


def methods(train: Path) -> dict[str, tuple[Tuning, FewShot]]:
    return {
        "head": (PLAIN, FEW),
        "full": (PROMPTED, FEW),
        "pet": (replace(PROMPTED, method="pet"), replace(FEW, unlabelled=train)),
        "words": (PROMPTED, replace(FEW, search="words")),
        "templates": (PROMPTED, replace(FEW, search="templates", generator="google-t5/t5-small")),
        "demonstrations": (PROMPTED, replace(FEW, similar_demos=True)),
        "ipet": (replace(PROMPTED, method="ipet"), replace(FEW, unlabelled=train)),
    }


def measure(data: Path, work: Path, model: contam.Model, name: str, tuning: Tuning, few_shot: FewShot) -> dict:
    kept = work / f"{name}.json"
    if not kept.exists():
        started = time.process_time()
        found = contam.probe_tune(
            data / "dev.tsv",
            model,
            train=data / "train_500.tsv",
            task="sentiment",
            templates=TEMPLATES if few_shot.unlabelled else TEMPLATES[:1],
            tuning=tuning,
            few_shot=few_shot,
            save_task=work / f"{name}.toml" if few_shot.search else None,
            out=work / "run",
        )
        figures = {
            "accuracies": found.accuracies,
            "untrained": found.best_template_accuracy,
            "cpu": time.process_time() - started,
            "tables": {table.title: table.rows for table in found.tables},
        }
        kept.write_text(json.dumps(figures, indent=1))
    return json.loads(kept.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("methods", nargs="*", help="By default, all. The baseline, head, is always measured.")
    parser.add_argument("--model", default="distilbert/distilroberta-base")
    parser.add_argument("--dtype", default="bfloat16", help="Prefer float32 on a processor without bfloat16.")
    given = parser.parse_args()
    model = contam.Model(given.model, dtype=given.dtype)
    work = given.work / f"{Path(given.model).name}-{given.dtype}"
    work.mkdir(parents=True, exist_ok=True)
    known = methods(given.data / "train_500.tsv")

    print("| Method | Accuracy | Standard deviation | By seed | Over `head` | CPU seconds |\n|---|---|---|---|---|---|")
    for name in dict.fromkeys(["head", *(given.methods or known)]):
        figures = measure(given.data, work, model, name, *known[name])
        points = [100 * accuracy for accuracy in figures["accuracies"]]
        if name == "head":
            baseline = mean(points)
            untrained = 100 * figures["untrained"]
            print(f"| no training | {untrained:.1f} | | | {untrained - baseline:+.1f} | |")
        by_seed = ", ".join(f"{point:.1f}" for point in points)
        cells = f"{mean(points):.1f} | {stdev(points):.1f} | {by_seed} | {mean(points) - baseline:+.1f}"
        print(f"| {name} | {cells} | {figures['cpu']:.0f} |", flush=True)


if __name__ == "__main__":
    main()
