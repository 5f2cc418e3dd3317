import re
import runpy
from pathlib import Path

import pytest

import contam

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
RUNNABLE = [
    "README.md",
    *(f"docs/{name}.md" for name in ("guides/paper", "guides/pipeline", "scan", "index", "clean", "labels", "count")),
]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    return contam.demo(folder / "reports/demo"), folder


def test_the_demo_finds_its_leaks(demo):
    totals, run = demo[0].scan.results[0].totals, demo[0].scan.run
    assert [totals[verdict] for verdict in ("with-answer", "input", "partial", "too-short")] == [4, 2, 1, 1]
    assert {"ud-pos", "ner"} <= {
        task for (task,) in contam.sql(run, "SELECT task FROM labels WHERE kind <> 'mention'").rows
    }
    assert "word-problems" in demo[0].report.read_text()


@pytest.mark.parametrize("page", RUNNABLE)
def test_commands_in_the_manual_print_what_it_says(demo, follow, page):
    follow(page, demo[1])


def test_the_reference_pages_are_current_and_their_example_runs(demo, monkeypatch):
    pages = runpy.run_path(ROOT / "tools/make_reference.py")["pages"]()
    for name, text in pages.items():
        assert text.split() == (ROOT / "docs" / name).read_text("utf-8").split(), "run make docs"
    monkeypatch.chdir(demo[1])
    exec(pages["api.md"].split("```")[1].removeprefix("python"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!http)([\w./-]+\.\w+)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        linked = page.parent / target
        assert linked.is_file(), target
        if heading:
            headings = re.findall(r"^#+ (.+)", linked.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w-]", "", text.lower().replace(" ", "-")) for text in headings], heading


def test_every_export_is_known_to_type_checkers_and_the_settings_keep_their_modules():
    from contam.models.settings import Model, Tuning
    from contam.probes.data import Data

    assert (contam.Data, contam.Model, contam.Tuning) == (Data, Model, Tuning)
    declared = re.findall(r"import \w+ as (\w+)", Path(contam.__file__).read_text())
    assert {"ContamError", *declared} == set(contam.__all__)
