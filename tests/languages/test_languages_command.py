import json
import random
from collections import Counter

import pytest
from scipy.stats import spearmanr

import contam as api
from contam.text.plain import tokens

CODE = "if (ferry.isLate()) { harbour.wait(minutes); }"


@pytest.fixture
def corpus(jsonl, prose):
    """Six foreign languages, in amounts that fall from German to Russian."""
    amounts = {"de": 32, "es": 16, "fr": 8, "nl": 4, "sw": 2, "ru": 1}
    records = [{"text": "\n".join([prose[code]] * lines), "source": "web"} for code, lines in amounts.items()]
    return jsonl("corpus.jsonl", [*records, {"text": prose["en"], "source": "books"}])


def test_lines_bytes_and_tokens_are_counted_by_source_and_all_text_is_accounted_for(contam, jsonl, rows, prose):
    lesson = f"{prose['en']}\n\n{prose['th']}\n{CODE}\n{prose['th']}"
    texts = [(lesson, "forum"), (prose["th"], "news"), ("", "news"), (f"Hello\r\n{prose['en']}", "news")]
    jsonl("corpus.jsonl", [{"text": text, "source": source} for text, source in texts])

    printed = contam("languages", "corpus.jsonl", "--out", "run", "--samples", 1).stdout

    english, thai = ((len(prose[code].encode()), len(tokens(prose[code]))) for code in ("en", "th"))
    assert rows("languages", "source", "language", "lines", "bytes", "tokens", "documents", "mixed_documents") == [
        ("forum", "en", 1, english[0] + 1, english[1], 1, 1),
        ("forum", "th", 2, 2 * thai[0] + 1, 2 * thai[1], 1, 1),
        ("news", "en", 1, *english, 1, 0),
        ("news", "th", 1, *thai, 1, 0),
    ]
    assert rows("set_aside_lines", "source", "kind") == [("forum", "blank"), ("forum", "code"), ("news", "short")]
    counted = rows("languages") + rows("set_aside_lines")
    assert sum(row["bytes"] for row in counted) == sum(len(text.encode()) for text, _ in texts)
    assert rows("mixed_documents", "line", "languages") == [(1, ["th", "en"])]
    assert "1 document mixes languages" in printed
    assert printed.count(prose["th"]) == 1
    for line, start, end, excerpt in rows("language_samples", "line", "start", "end", "excerpt"):
        assert texts[line - 1][0][start:end] == excerpt


def test_a_very_long_line_counts_once_for_each_of_its_languages(prose, tmp_path):
    text = " ".join([prose["en"]] * 200 + [prose["fr"]] * 100 + [prose["en"]] * 100)
    found = api.count_languages([{"text": text}], out=tmp_path / "run").results[0].found
    assert [(amount.label, amount.lines) for amount in found.languages] == [("en", 1), ("fr", 1)]
    assert found.foreign[0].bytes == pytest.approx(100 * len(prose["fr"].encode()), abs=3000)


def test_shards_an_index_and_memory_agree_however_the_work_is_divided(contam, jsonl, rows, prose, tmp_path, request):
    chance, lines = random.Random(0), [*prose.values(), CODE, "", *[prose["de"]] * 5]
    texts = ["\n".join(chance.choices(lines, k=chance.randrange(1, 6))) for _ in range(400)]
    records = [{"text": text, "source": chance.choice("ab")} for text in texts]
    jsonl("corpus/0.jsonl", records)
    contam("languages", "corpus", "--out", "run", "--workers", 1)
    request.getfixturevalue("small_chunks")
    contam("languages", "corpus", "--out", "chunks", "--workers", 2)
    contam("index", "corpus", "--out", "index", "--workers", 1)
    contam("languages", "index", "--out", "indexed", "--workers", 1)
    api.count_languages(iter(records), out=tmp_path / "memory")

    for table in "languages", "set_aside_lines", "language_samples", "mixed_documents":
        assert rows(table) == rows(table, run="chunks") == rows(table, run="indexed") != []
    assert rows("languages", run="memory") == rows("languages")
    sizes = Counter(label for (label,) in rows("language_samples", "label"))
    assert (sizes["de"], sizes["en"], sizes["blank"]) == (100, 20, 0)
    german = [line for label, line in rows("language_samples", "label", "line") if label == "de"]
    assert 35 < sum(line > 200 for line in german) < 65


def test_a_corpus_with_no_text_has_empty_tables_and_a_report(contam, jsonl, rows, tmp_path):
    jsonl("corpus.jsonl", [""])
    contam("languages", "corpus.jsonl", "--out", "run")
    assert rows("languages") == rows("language_samples") == rows("mixed_documents") == []
    contam("report", "run")
    assert "No prose in a language besides English" in (tmp_path / "run/report/languages.html").read_text()


def test_unread_input_makes_the_count_and_what_rests_on_it_incomplete(contam, corpus, tmp_path):
    corpus.write_text(corpus.read_text() + "{broken\n")
    contam("languages", corpus, "--out", "run", status=3)
    (tmp_path / "scores.csv").write_text("language,acc\nde,0.5\n")
    result = contam("impact", "run", "--scores", "scores.csv", "--json")
    assert not json.loads(result.stdout)["complete"]
    assert "amounts may be too low" in result.stderr
    contam("report", "run", "--format", "md")
    assert "this result is incomplete" in (tmp_path / "run/report.md").read_text()


def test_the_report_shows_samples_as_text_and_only_in_html(contam, jsonl, prose, tmp_path):
    jsonl("corpus.jsonl", [{"text": f"{prose['de']} <i> {prose['de']}\n{prose['en']}", "source": "=<b>"}])
    contam("languages", "corpus.jsonl", "--out", "run")
    for format in "html", "md", "csv", "json", "tex":
        contam("report", "run", "--format", format)
    page = (tmp_path / "run/report/languages.html").read_text()
    assert f"{prose['de']} &lt;i&gt;" in page
    assert "=<b>" not in page
    assert "German and English" in page
    assert 'href="languages.html"' in (tmp_path / "run/report/index.html").read_text()
    markdown = (tmp_path / "run/report.md").read_text()
    assert "German (de)" in markdown
    assert prose["de"] not in markdown
    assert '"\'=<b>","de"' in (tmp_path / "run/report.csv").read_text()


def test_impact_ranks_scores_against_amounts_and_leaves_out_what_cannot_be_counted(contam, corpus, tmp_path):
    contam("languages", corpus, "--out", "run")
    scores = {"German": 0.7, "spa_Latn": 0.75, "FR": 0.6, "nl-BE": 0.5, "sw": 0.3, "ru": 0.2, "te": 0.1, "bn": 0.1}
    table = "".join(f"{name};{score:.0%}\n" for name, score in (scores | {"en": 0.9, "Klingon": 0.9}).items())
    (tmp_path / "small-model.csv").write_text("Language;Accuracy\n" + table)

    result = contam("impact", "run", "--scores", "small-model.csv", "--json")

    found = json.loads(result.stdout)
    assert found["correlation"] == pytest.approx(spearmanr([6, 5, 4, 3, 2, 1, 0, 0], list(scores.values())).statistic)
    assert (found["verdict"], found["unknown"]) == ("evidence", ["Klingon"])
    assert "Klingon" in result.stderr
    contam("report", "run")
    assert (
        "There is evidence that the accuracy of small-model rises" in (tmp_path / "run/report/index.html").read_text()
    )


@pytest.mark.parametrize(
    ("scores", "verdict"),
    [
        ([1, 2, 3, 4, 5, 6], "no evidence"),
        ([4, 6, 1, 5, 2, 3], "no evidence"),
        ([4, 3, 2, 1], "inconclusive"),
        ([1] * 6, "inconclusive"),
    ],
)
def test_impact_claims_no_more_than_the_scores_show(corpus, jsonl, tmp_path, scores, verdict):
    api.count_languages(corpus, out=tmp_path / "run", workers=1)
    pairs = zip(["de", "es", "fr", "nl", "sw", "ru"], scores, strict=False)
    file = jsonl("scores.jsonl", [{"lang": code, "score": score} for code, score in pairs])
    assert api.impact(tmp_path / "run", file).verdict == verdict


def test_scores_of_items_go_to_the_scan_and_are_averaged_by_language_without_one(contam, corpus, jsonl, prose):
    contam("languages", corpus, "--out", "run")
    jsonl("items.jsonl", [{"item": n, "language": "de", "score": n} for n in range(2)])
    jsonl("totals.jsonl", [{"id": n, "language": code, "score": 1} for n, code in enumerate(["de", "es"])])
    assert [(one.language, one.score) for one in api.impact("run", "items.jsonl").languages] == [("de", 0.5)]
    jsonl("quiz.jsonl", [{"question": prose[code], "answer": "7"} for code in ("de", "es")])
    contam("scan", corpus, "--benchmark", "quiz.jsonl", "--out", "run", "--workers", 1)
    assert api.impact("run", "items.jsonl").benchmark == "quiz"
    assert isinstance(api.impact("run", "totals.jsonl"), api.LanguageImpact)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("language,score\nde,0.5\nes,high\n", "scores.csv:3"),
        ("language,score\nde,0.5\n,0.2\n", "scores.csv:3: a score with no language"),
        ("de,es\n0.5,0.2\n", "scores.csv: holds no scores by language"),
        ("language,score\nKlingon,0.5\n", "no language that contam can count"),
        ("language,benchmark,score\nde,sums,0.5\nde,facts,0.2\n", "Choose one with --benchmark"),
    ],
)
def test_a_faulty_table_of_scores_is_refused_with_its_place(contam, corpus, tmp_path, table, message):
    contam("languages", corpus, "--out", "run")
    (tmp_path / "scores.csv").write_text(table)
    assert message in contam("impact", "run", "--scores", "scores.csv", status=1).stderr


def test_the_manual_prints_what_it_says(follow, tmp_path):
    follow("docs/languages.md", tmp_path)
