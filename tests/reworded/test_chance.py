"""The decoys, and the bar that they set."""

import random

import pytest

import contam as api
from contam.finders.reworded.bar import LEAST_BAR, Chance

SYLLABLES = ["bal", "cor", "dun", "fen", "gar", "hol", "jas", "kim", "lor", "mab", "nor", "pel"]
WORDS = [first + second for first in SYLLABLES for second in SYLLABLES[:2]]


def problem(chance, form):
    return form.format(*chance.sample(WORDS, 6))


@pytest.fixture
def lookalikes(jsonl):
    """Write a benchmark that is drawn from a few words. Return others like its items, none of them derived from one."""
    chance = random.Random(0)
    asked = "Who took the {} and the {} from the {}, with {} {} in a {}?"
    said = "Who is it that took a {} and a {} from a {}, with {} {} in the {}?"
    jsonl("quiz.jsonl", [{"question": problem(chance, asked)} for _ in range(30)])
    return [problem(chance, said) for _ in range(600)]


def test_chance_matches_raise_the_bar_and_not_the_count(lookalikes, scan, tmp_path):
    checker = api.Checker(tmp_path / "quiz.jsonl")
    by_chance = {match.item for found in checker.check_many(lookalikes) for match in found if match.leaked}
    assert len(by_chance) > 10

    matches = scan(lookalikes)
    (result,) = api.scan("corpus", "quiz.jsonl", out="run").results
    assert result.rewordings.bar > LEAST_BAR
    assert result.rewordings.expected <= 30 / 1000
    assert result.counts["reworded"] <= 1
    assert by_chance <= {item for _, item, _ in matches}
    assert f"score of {result.rewordings.bar:g}" in scan.result.stderr


def test_a_cleaned_corpus_keeps_its_bar(lookalikes, scan, contam, tmp_path):
    scan(lookalikes)
    (before,) = api.scan("corpus", "quiz.jsonl", out="run").results
    contam("clean", "corpus", "run", "--out", "clean")
    # Few are left, as after a cleaning that dropped the documents that the decoys were found in.
    kept = (tmp_path / "clean/a.jsonl").read_text().splitlines(keepends=True)[:30]
    (tmp_path / "clean/a.jsonl").write_text("".join(kept))

    (after,) = api.scan("clean", "quiz.jsonl", out="again").results
    (afresh,) = api.scan("clean", "quiz.jsonl", out="afresh", exclude="contam-bars.log").results
    assert after.rewordings.bar == before.rewordings.bar > afresh.rewordings.bar
    assert (after.leaked_share, after.read.documents, after.complete) == (0, 30, True)

    (tmp_path / "clean/contam-bars.log").write_text('{"fingerprint":"')
    assert "contam-bars.log: damaged" in contam("scan", "clean", "-b", "quiz.jsonl", "--out", "again", status=1).stderr


@pytest.mark.parametrize("decoys", [200, 1000])
def test_about_one_item_in_a_thousand_passes_the_bar_by_chance(decoys):
    """Items and decoys draw their scores alike, from a tail that falls off as odds do."""
    chance = random.Random(0)
    passed = 0
    for _ in range(200):
        bar = Chance(decoys, [12 + chance.expovariate(1) for _ in range(decoys)]).bar(LEAST_BAR)
        passed += sum(12 + chance.expovariate(1) >= bar for _ in range(1000))
    assert 150 < passed < 240
