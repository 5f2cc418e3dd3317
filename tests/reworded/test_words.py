"""Rewordings that keep an item's rare words, names and numbers."""

import pickle

import pytest

from contam import Checker, ContamError

PROSE = "The committee met on Tuesday, and after some talk it agreed to put off the vote until the spring."
TIDES = {
    "prompt": 'def dry_causeway_hours(heights: list, limit: int) -> int:\n    """Given the height of the tide at each '
    "hour, count the hours in which the causeway stays dry. It is dry while the water is below the limit, and a "
    'pilgrim needs two consecutive dry hours to cross.\n    >>> dry_causeway_hours([3, 1, 1, 5], 2)\n    2\n    """\n',
    "canonical_solution": "    dry = [height < limit for height in heights]\n"
    "    return sum(now and (before or after) for before, now, after in zip([0] + dry, dry, dry[1:] + [0]))\n",
}
PORT = """
// Counts how many hours a causeway remains dry, from hourly tide heights. Water under the limit leaves it dry,
// but pilgrims can only cross during at least two consecutive dry hours.
func dryCausewayHours(heights []int, limit int) int {
    total := 0
    for i, height := range heights {
        before := i > 0 && heights[i-1] < limit
        after := i+1 < len(heights) && heights[i+1] < limit
        if height < limit && (before || after) {
            total++
        }
    }
    return total
}
"""


def test_a_reworded_problem_is_found_alone_and_among_other_text(problems, rewordings, scan):
    texts = [rewordings[0], PROSE, f"{PROSE}\n{rewordings[1]}\n\n{PROSE}"]
    assert scan(texts) == [(1, "0", "reworded"), (3, "1", "reworded")]


def test_its_row_has_the_passage_the_shared_words_and_the_answer(problems, rewordings, scan, rows):
    text = f"{PROSE * 3}\n{rewordings[0]}\nAnswer: 4,536\n{PROSE}"
    scan([text, rewordings[1]])
    answered, bare = rows("matches")

    def marked(whole, spans):
        return {whole[start:end] for start, end in zip(spans[::2], spans[1::2], strict=True)}

    assert text[answered["start"] : answered["end"]] == rewordings[0]
    assert text[answered["answer_start"] : answered["answer_end"]] == "4,536"
    assert text[answered["excerpt_start"] :].startswith(answered["excerpt"])
    assert {"Marisol", "fourteen", "beehives", "36"} <= marked(text, answered["document_spans"])
    assert {"Marisol", "14", "beehives", "36"} <= marked(problems[0], answered["item_spans"])
    assert "the" not in marked(text, answered["document_spans"])
    assert (answered["method"], answered["answer_found"], bare["answer_found"]) == ("words", True, False)
    assert answered["score"] > 10


def test_code_that_was_ported_with_a_new_description_is_found(jsonl, scan, rows):
    jsonl("quiz.jsonl", [TIDES])
    assert scan([PORT]) == [(1, "0", "reworded")]
    assert rows("matches", "answer_found", "own_answer") == [(True, False)]


@pytest.mark.parametrize(
    "text",
    [
        # The same subject, and another problem.
        "Ingrid keeps 5 beehives behind her barn. She loses 2 in winter and buys 7 in spring. How many has she now?",
        # An article with the item's words, which asks nothing.
        "Lavender farms often keep beehives, since the honey fetches a good price by the jar. In summer a village "
        "bakery may sell it too.",
    ],
)
def test_text_on_the_same_subject_has_not_leaked(problems, scan, text):
    assert [match for match in scan([text]) if match[2] != "partial"] == []


def test_a_copy_is_a_copy_and_does_not_flag_its_twin(problems, jsonl, scan):
    twin = problems[0].replace(
        "How much money does Marisol earn from the honey?", "How many jars are left if 40 break?"
    )
    jsonl("quiz.jsonl", [{"question": question} for question in (problems[0], twin)])
    found = scan([problems[0], f"{problems[0]}\n\n{problems[0]}"])
    assert [match for match in found if match[2] != "partial"] == [(1, "0", "input"), (2, "0", "input")]


def test_a_formula_is_not_found_by_its_numbers_alone(jsonl, scan):
    jsonl(
        "quiz.jsonl", [{"question": r"If $g(n+1) = 3 - 2g(n)$ and $g(1) = g(1987)$, compute $g(2) + g(3) + g(1984)$."}]
    )
    assert scan(["Note: compute for the 3-for-2 split in 1987, and the 2-for-1 split in 1984."]) == []


def test_it_can_be_turned_off_and_the_run_says_so(problems, rewordings, scan, contam, tmp_path):
    assert scan(rewordings, "--no-reworded", "--fail-above", 0) == []
    contam("report", "run", "--out", "report")
    report = "".join(page.read_text() for page in (tmp_path / "report").glob("**/*.html"))
    assert "Rewordings and translations were not sought" in report
    assert "--no-reworded" in report


def test_a_scan_says_what_it_could_not_seek(problems, rewordings, scan, rows, summary):
    scan(rewordings)
    assert rows("items", "too_plain") == [(False,)] * 4 + [(True,)]
    assert "1 item was too plain" in scan.result.stderr
    assert "Translations were not sought" in scan.result.stderr


def test_a_rewording_fails_the_gate_unless_only_copies_count(problems, rewordings, scan):
    scan(rewordings, "--fail-above", 0, status=4)
    scan(rewordings, "--fail-above", 0, "--leaked", "with-answer,input")


def test_a_rewording_that_is_half_a_copy_is_one_at_a_lower_threshold(problems, scan, contam):
    opening = problems[0].partition(" and she")[0]
    assert scan([f"{opening} all bought by a village bakery at $9 apiece. What are Marisol's honey earnings?"]) == [
        (1, "0", "reworded")
    ]
    gate = ["--fail-above", 0, "--leaked", "with-answer,input"]
    contam("scan", "corpus", "-b", "quiz.jsonl", "--out", "run", *gate)
    contam("scan", "corpus", "-b", "quiz.jsonl", "--out", "run", *gate, "--threshold", 0.4, status=4)


@pytest.mark.parametrize("mode", ["drop", "cut"])
def test_the_gate_passes_after_cleaning(problems, rewordings, scan, contam, tmp_path, mode):
    scan([rewordings[0], PROSE, f"{PROSE}\n{problems[1]}\n{PROSE}\n{rewordings[1]}", f"{PROSE}\n{problems[2]}"])
    contam("clean", "corpus", "run", "--out", "clean", "--mode", mode)
    assert len((tmp_path / "clean/a.jsonl").read_text().splitlines()) == {"drop": 1, "cut": 2}[mode]
    contam("scan", "clean", "-b", "quiz.jsonl", "--out", "again", "--fail-above", 0)


def test_rows_do_not_depend_on_other_benchmarks_an_index_or_workers(problems, rewordings, scan, contam, jsonl, rows):
    scan([*rewordings, PORT] * 3)
    alone = rows("matches")
    jsonl("code.jsonl", [TIDES])
    contam("index", "corpus", "--out", "index")
    contam("scan", "index", "-b", "code.jsonl", "-b", "quiz.jsonl", "--out", "both", "--workers", 2)
    assert len(alone) == 6
    assert [row for row in rows("matches", run="both") if row["benchmark"] == "quiz"] == alone


def test_a_checker_agrees_with_a_scan_and_takes_a_bar(problems, rewordings, scan, rows, tmp_path):
    scan(rewordings)
    checker = pickle.loads(pickle.dumps(Checker(tmp_path / "quiz.jsonl")))
    matches = [match for found in checker.check_many(rewordings) for match in found]
    assert [(m.item, m.verdict, m.method, m.score) for m in matches] == rows(
        "matches", "item", "verdict", "method", "score"
    )

    strict = Checker(tmp_path / "quiz.jsonl", bar={"quiz": matches[0].score + 0.01})
    assert [match.verdict for match in pickle.loads(pickle.dumps(strict)).check(rewordings[0])] == ["partial"]
    assert Checker(tmp_path / "quiz.jsonl", reworded=False).check(rewordings[0]) == []


@pytest.mark.parametrize(
    ("bar", "cause"), [(3, "out of range"), (float("nan"), "out of range"), ({"qiuz": 12}, "qiuz")]
)
def test_a_wrong_bar_is_refused(problems, tmp_path, bar, cause):
    with pytest.raises(ContamError, match=cause):
        Checker(tmp_path / "quiz.jsonl", bar=bar)


def test_an_items_rare_words_over_and_over_give_one_row_at_most(problems, scan):
    assert len(scan(["Marisol beehives lavender 36 honey jars bakery 14 " * 20_000])) <= 1


def test_half_of_an_item_word_for_word_is_no_rewording(problems, scan):
    assert scan([problems[0][:125]]) == [(1, "0", "partial")]


def test_a_short_item_with_one_telling_word_changed_is_another_item(jsonl, scan):
    jsonl("quiz.jsonl", [{"question": "What is the population of the capital of North Bramblewick?"}])
    assert "reworded" not in [
        match[2] for match in scan(["What is the population of the harbour of North Bramblewick?"])
    ]


def test_items_made_from_a_template_are_too_plain(jsonl, scan, rows):
    form = "Explain the antecedent of the pronoun in the following sentence, or state that it is ambiguous: {} met {}."
    jsonl("quiz.jsonl", [{"question": form.format(f"Osric{n}", f"Marisol{n}")} for n in range(20)])
    assert scan([form.format("Ingrid", "Lorcan").replace("Explain", "Give")]) == []
    assert set(rows("items", "too_plain")) == {(True,)}


def test_a_short_question_is_not_pieced_together_from_a_quizs_choices(jsonl, scan):
    jsonl("quiz.jsonl", [{"question": "Why do Bramblewick and Osricford have salty marshes?"}])
    pieced = "Which town has salty marshes?\nA Bramblewick\nB Osricford"
    asked = "For what reason are the marshes of Bramblewick and Osricford salty?"
    assert scan([pieced, asked]) == [(2, "0", "reworded")]
