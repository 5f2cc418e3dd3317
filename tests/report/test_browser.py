import shlex

import pytest

import contam as api


@pytest.fixture
def visit(browser):
    """Open files in the browser. None of them may log anything, or ask for anything else."""
    events, opened = [], set()

    def open_page(path, **options):
        page = browser.new_page(offline=True, **options)
        for kind in "console", "pageerror", "dialog", "request":
            page.on(kind, lambda event: events.append(getattr(event, "url", None) or str(event)))
        opened.add(path.resolve().as_uri())
        page.goto(path.resolve().as_uri())
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert set(events) == opened


def shown(page):
    return page.locator("article:visible h3").all_inner_texts()


def test_filters_narrow_the_evidence(visit, quiz, text):
    page = visit(api.write_report("run").files[1])
    assert (len(shown(page)), page.get_by_role("status").inner_text()) == (25, "Showing 25 of 47")

    page.get_by_label("Verdict").select_option("input")
    assert len(shown(page)) == 12
    page.get_by_role("combobox", name="Source").select_option("books")
    assert (shown(page), page.get_by_role("status").inner_text()) == ([], "Nothing on this page fits these filters")
    page.get_by_label("Verdict").select_option("")
    assert len(shown(page)) == 5
    page.get_by_label("Search").fill(text.sentence(43, 3).upper())
    assert shown(page) == ["Item 43 · odd"]


def test_the_keyboard_reaches_the_filters_and_the_rest_of_the_evidence(visit, quiz):
    page = visit(api.write_report("run").files[1])

    page.get_by_label("Verdict").focus()
    for key in "Tab", "Tab", "Tab", "Enter":
        page.keyboard.press(key)
    assert len(shown(page)) == 47
    page.get_by_label("Verdict").press("ArrowDown")
    assert page.get_by_role("status").inner_text() == "Showing 25 of 30"


def test_matched_words_gaps_and_answers_are_marked_and_the_command_shows_the_document(visit, contam, quiz, text):
    page = visit(api.write_report("run").files[1], java_script_enabled=False)
    edited, answered = (page.locator("article", has_text=f"Item {n} ·") for n in (40, 7))

    assert [gap.strip() for gap in edited.locator(".gap").all_inner_texts()] == [
        text.sentence(40).split()[15],
        "changed",
    ]
    assert answered.locator("mark").all_inner_texts() == [text.sentence(7), text.sentence(7), text.sentence(-8, 4)]
    assert text.sentence(7) in contam(*shlex.split(answered.locator("code").inner_text())[1:]).stdout


def test_hostile_text_is_inert(visit, contam, hostile_run):
    for file in api.write_report(hostile_run, out="out").files:
        # Without the page's own policy, so that it is the escaping that is tested.
        page = visit(file, bypass_csp=True)

        assert page.evaluate("window.owned") is None
        assert page.locator("img, main script, main b").count() == 0
        assert "</script><script>" in page.inner_text("main")
    assert "{{ 7*7 }} \\x1b[31m" in page.inner_text("article")
    page.get_by_role("combobox", name="Source").select_option(index=1)
    assert len(shown(page)) == 1
    contam(*shlex.split(page.inner_text("article:visible code"))[1:])


def test_pages_fit_a_phone_and_follow_its_colours_but_print_light(visit, quiz, hostile_run):
    colour = "getComputedStyle(document.body).color"
    for file in *api.write_report("run").files, *api.write_report(hostile_run, out="out").files:
        page = visit(file, viewport={"width": 360, "height": 700}, color_scheme="dark")

        assert page.evaluate("document.documentElement.scrollWidth") == 360
        on_screen = page.evaluate(colour)
        page.emulate_media(media="print")
        assert (on_screen, page.evaluate(colour)) == ("rgb(230, 229, 225)", "rgb(30, 34, 39)")
