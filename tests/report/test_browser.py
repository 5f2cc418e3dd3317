import shlex
from pathlib import Path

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
    assert {event.partition("#")[0] for event in events} == opened


def shown(page):
    return page.locator("article:visible h3").all_inner_texts()


def status(page):
    return page.get_by_role("status").inner_text()


def test_filters_narrow_the_evidence(visit, quiz, text):
    page = visit(api.write_report("run").files[1])
    assert (len(shown(page)), status(page)) == (25, "Showing the first 25 of 47 matches, of 46 items.")

    page.get_by_label("Verdict").select_option("input")
    assert len(shown(page)) == 12
    page.get_by_role("combobox", name="Source").select_option("books")
    assert shown(page) == []
    assert status(page) == "Filtered by verdict “input”, source “books”. Nothing on this page fits."
    page.get_by_label("Verdict").select_option("")
    assert len(shown(page)) == 5
    page.get_by_label("Search").fill(text.sentence(43, 3).upper())
    assert shown(page) == ["Item 43 · odd"]


def test_the_keyboard_reaches_the_filters_and_the_rest_of_the_evidence(visit, quiz):
    page = visit(api.write_report("run").files[1])

    page.get_by_label("Verdict").focus()
    for _ in range(4 + 2 * 25):  # the filters, and each card's button and link
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert len(shown(page)) == 47
    page.get_by_label("Verdict").press("ArrowDown")
    assert "Showing the first 25 of 30 matches" in status(page)


def test_the_filters_say_that_they_count_matches(visit, quiz):
    page = visit(api.write_report("run").files[1])

    page.get_by_label("Verdict").select_option(label="input (12 matches)")

    assert page.locator(".tally > div").nth(1).inner_text().split()[:2] == ["input", "11"]
    assert "each item stands under its strongest verdict" in page.inner_text("#evidence")


def test_search_reads_only_the_texts_whatever_their_quotes_and_an_id_picks_one_item(visit, contam, jsonl, text):
    questions = [f"{text.sentence(n)} {words}" for n, words in enumerate(["Mara’s “red” boat", "Ode's ox", "1 1 1"])]
    jsonl("quiz.jsonl", [{"id": id, "question": one} for id, one in zip(["1", "11", "21"], questions, strict=True)])
    contam("scan", jsonl("web.jsonl", questions), "--benchmark", "quiz.jsonl", "--out", "run")
    page = visit(api.write_report("run").files[1])

    found = {}
    for sought in 'mara\'s "red"', "Ode’s", "web.jsonl:3", "coverage", "benchmark", "input", "contam show", "copy":
        page.get_by_label("Search").fill(sought)
        found[sought] = shown(page)
    page.get_by_label("Search").fill("")
    page.get_by_role("searchbox", name="Item").fill("1")

    assert {sought: items for sought, items in found.items() if items} == {
        'mara\'s "red"': ["Item 1"],
        "Ode’s": ["Item 11"],
        "web.jsonl:3": ["Item 21"],
    }
    assert shown(page) == ["Item 1"]


def test_a_print_says_when_it_has_not_all_the_evidence(visit, quiz):
    page = visit(api.write_report("run").files[1])
    warning = "getComputedStyle(document.getElementById('showing'), '::before').content"

    page.get_by_role("combobox", name="Source").select_option("books")
    page.emulate_media(media="print")
    assert "does not have all the evidence" in page.evaluate(warning)
    assert status(page) == (
        "Filtered by source “books”. Showing 5 matches, of 5 items. The filters leave out 42 of the 47 on this page."
    )
    page.emulate_media(media="screen")
    page.get_by_role("combobox", name="Source").select_option("")
    page.get_by_role("button", name="Show more").click()
    page.emulate_media(media="print")
    assert page.evaluate(warning) == "none"


def test_tab_reaches_a_cards_copy_button_and_its_link_which_shows_it_even_if_it_was_hidden(visit, quiz):
    page = visit(api.write_report("run").files[1])
    page.get_by_label("Search").fill("web.jsonl:45")
    (title,), command = shown(page), page.inner_text("article:visible code")

    for key in "Tab", "Enter":
        page.keyboard.press(key)
    page.get_by_role("button", name="Copied").wait_for()
    page.keyboard.press("Tab")
    link = page.evaluate("document.activeElement.hash")
    page.get_by_label("Search").clear()
    page.get_by_label("Search").press("ControlOrMeta+V")
    assert page.get_by_label("Search").input_value() == command

    page.evaluate("link => { location.hash = link }", link)
    page.locator("article:target").wait_for()
    assert page.inner_text("article:target h3") == title
    page.reload()
    assert page.locator(link).is_visible() and len(shown(page)) > 25


def test_the_effect_is_drawn_from_its_low_end_to_its_high_end(visit, quiz):
    Path("scores.csv").write_text("item,score\n" + "".join(f"{n},{int(n < 20 or n % 3 == 0)}\n" for n in range(200)))
    difference = api.impact("run", "scores.csv").difference

    for file in api.write_report("run").files[:2]:
        page = visit(file)
        ticks = page.locator(".ticks .scale span").all_inner_texts()
        first, last = (float(tick.replace("−", "-")) / 100 for tick in (ticks[0], ticks[-1]))
        scale, line, dot = (page.locator(f".scale[role] {part}").bounding_box() for part in ("", "u", "i"))
        places = line["x"], dot["x"] + dot["width"] / 2, line["x"] + line["width"]
        drawn = [first + (last - first) * (x - scale["x"]) / scale["width"] for x in places]

        assert "0" in ticks
        assert drawn == pytest.approx([difference.low, difference.value, difference.high], abs=0.003)


def test_each_verdict_has_a_colour_of_its_own(visit, reworded):
    for scheme in "light", "dark":
        page = visit(api.write_report("run").files[1], color_scheme=scheme)

        colours = page.locator(".tally .dot").evaluate_all("dots => dots.map(dot => getComputedStyle(dot).background)")
        assert len(set(colours)) == 6 and "rgba(0, 0, 0, 0) none" not in " ".join(colours)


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
