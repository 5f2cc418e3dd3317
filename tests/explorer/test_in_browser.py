import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from threading import Event

import pytest
from playwright.sync_api import expect

from contam.index.index import Index

expect.set_options(timeout=60_000)


@pytest.fixture
def visit(browser):
    """Open addresses in new tabs. No page may fail, or ask anything of another host."""
    faults = []
    context = browser.new_context()
    context.on("weberror", lambda event: faults.append(str(event.error)))
    context.on("console", lambda event: "Content Security Policy" in event.text and faults.append(event.text))
    context.on(
        "request", lambda event: event.url.startswith(("http://127.0.0.1:", "file:")) or faults.append(event.url)
    )

    def open_page(address):
        page = context.new_page()
        page.goto(address)
        return page

    yield open_page
    context.close()
    assert not faults


@contextmanager
def serving(given):
    """Run the command itself, yield its first line, and then kill it."""
    command = [sys.executable, "-m", "contam", "serve", *given, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.kill()


def pressed(page):
    return page.locator(".review [aria-pressed=true]")


def test_a_search_and_a_trace_lead_to_the_whole_document(visit, client, text):
    page = visit(client.address(""))
    page.get_by_label("Phrase").fill("homework for monday")
    page.keyboard.press("Enter")
    expect(page.locator(".tally-line")).to_have_text("40 documents, showing 1 to 10")
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".snippet a").first).to_have_text("web.jsonl:11")
    page.get_by_role("row", name="blog").get_by_role("link").click()
    page.get_by_role("link", name="web.jsonl:31").click()
    expect(page.locator("#document")).to_have_text(f"Here’s homework for Monday. {text.sentence(30)}")
    expect(page.locator("#document mark")).to_have_text("homework for Monday")

    page.get_by_role("link", name="Trace").click()
    page.get_by_label("Text").fill(f"Something new:\n{text.sentence(7)}, and more.")
    page.get_by_role("button", name="Trace").click()
    expect(page.locator(".traced mark")).to_have_text(text.sentence(7))
    page.reload()
    page.get_by_role("link", name="web.jsonl:8").click()
    expect(page.locator("#document mark")).to_have_text(text.sentence(7))


def test_a_review_outlives_the_server_and_reaches_the_report_and_the_cleaned_corpus(visit, given, contam):
    with serving(given) as address:
        page = visit(address)
        page.get_by_role("row", name="quiz").get_by_role("link", name="46").click()
        page.wait_for_load_state()
        page.keyboard.type("nysnu")  # the fourth is undone
        expect(page.locator("#saved")).to_contain_text("Undone: item 3")
        page.keyboard.type("kkkeany stock phrase\n")
        expect(page.locator("#saved")).to_have_text("Saved")
        expect(pressed(page)).to_have_text(["No leak", "Leak", "Unsure"])
        expect(page.locator(".verdict").first).to_have_text("partial")
    page.keyboard.type("y")
    expect(page.locator("#saved")).to_contain_text("Not saved")

    with serving(given) as address:
        page = visit(address)
        page.get_by_role("row", name="quiz").get_by_role("link", name="3", exact=True).click()
        expect(pressed(page)).to_have_text(["No leak", "Leak", "Unsure"])
        expect(page.get_by_label("Note").first).to_have_value("any stock phrase")

    report = visit(Path(contam("report", "run").stdout.strip()).resolve().as_uri())
    expect(report.locator(".lead")).to_contain_text("40 of 60 items")
    expect(report.locator("main")).to_contain_text("reviewed 3 matches, and changed the verdict of 1 match and 1 item")
    contam("clean", "corpus", "run", "--out", "clean", "--workers", 1)
    kept = [json.loads(line)["source"] for line in Path("clean/web.jsonl").read_text().splitlines()]
    assert kept == ["forum", *["books"] * 5]
    contam("scan", "clean", "-b", Path(given[0]).with_name("quiz.jsonl"), "--fail-above", 0, "--workers", 1)


def test_a_second_tab_shows_the_first_ones_decision_before_it_may_replace_it(visit, client):
    first, second = (visit(client.address("sample")) for _ in range(2))
    first.keyboard.type("ny")
    expect(first.locator("#precision")).to_contain_text("Precision 50% (95% interval 9% to 91%)")
    second.keyboard.type("y")
    expect(second.locator("#saved")).to_contain_text("decided elsewhere")
    expect(pressed(second)).to_have_text(["No leak"])
    second.keyboard.type("y")
    expect(second.locator("#precision")).to_contain_text("Precision 100%")


def test_corpus_text_stays_text_and_no_page_outgrows_a_phone(visit, client, text):
    page = visit(client.address(""))
    page.set_viewport_size({"width": 360, "height": 700})
    for view, arguments in [
        ("overview", {}),
        ("search", {"q": text.hostile, "source": text.hostile}),
        ("patterns", {"pattern": "DET NOUN"}),
        ("trace", {"text": text.hostile}),
        ("document", {"shard": "web.jsonl", "line": 46}),
        ("matches", {"source": text.hostile}),
        ("sample", {"source": text.hostile}),
        ("items", {"text": "window owned"}),
        ("labels", {}),
    ]:
        assert page.goto(client.address(view, **arguments)).ok, view
        assert text.hostile[:50] in page.locator("main").text_content(), view
        facts = "[document.scripts.length, document.images.length, document.documentElement.scrollWidth]"
        assert page.evaluate(facts) == [1, 0, 360], view


def test_the_cancel_button_stops_a_slow_search(visit, client, monkeypatch):
    stopped, give_up = Event(), Event()

    def slow(index, *arguments, cancel=None, **options):
        while cancel and not give_up.wait(0.01):
            if cancel.is_set():
                stopped.set()
                break
        return search(index, *arguments, cancel=cancel, **options)

    search = Index.search
    page = visit(client.address("search"))
    monkeypatch.setattr(Index, "search", slow)
    page.get_by_label("Phrase", exact=True).fill("monday")
    # In the page itself, since Playwright waits for a navigation to end before it does anything.
    page.evaluate("""() => {
      const working = document.getElementById("working");
      const cancel = () => working.hidden || working.querySelector("button").click();
      new MutationObserver(cancel).observe(working, {attributes: true});
      setTimeout(() => document.forms[0].requestSubmit());
    }""")
    stopped.wait(60)
    give_up.set()
    assert stopped.is_set()
    expect(page.get_by_label("Phrase", exact=True)).to_have_value("monday")
