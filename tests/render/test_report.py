"""The report in a real browser."""

import shutil
from itertools import product

import pytest

import mdlc
from tests.cli.sample_grammars import (
    LEXICON,
    MARKUP_SEGMENTS,
    MARKUP_TABLE,
    RANKING,
    RULES,
    WORDS,
)

STEMS = ["".join(s) for s in product("tdpb", "au", "tdpbz", "au", "tdpbz", "au", "tdpb")][::3]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def open_page(browser, tmp_path):
    """A function that opens a page, which must raise no error and request no other resource."""
    errors, contexts = [], []

    def load_page(html, **settings):
        (tmp_path / "report.html").write_text(html, encoding="utf-8")
        contexts.append(browser.new_context(offline=True, **settings))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda r: r.url.endswith("report.html") or errors.append(r.url))
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield load_page
    for context in contexts:
        context.close()
    assert not errors


def list_visible_words(page):
    return page.locator("#words tbody td:first-child").all_inner_texts()


def test_analyses_are_found_by_text_by_morpheme_and_by_rule(open_page):
    page = open_page(mdlc.report(mdlc.loads(RULES), WORDS).text)
    assert list_visible_words(page) == WORDS
    page.fill("#search", "bad")
    assert list_visible_words(page) == ["bat", "bada"]
    page.click(".morphemes button:text-is('a')")
    assert list_visible_words(page) == ["bada", "taba", "pata", "dupa"]
    page.click("text=see its words")
    assert list_visible_words(page) == ["bat", "tap"]
    assert page.inner_text("#found") == "2 of 8 words"
    page.click("#words th:first-child")
    page.click("#words th:first-child")
    assert list_visible_words(page) == ["tap", "bat"]


def test_a_large_lexicon_fits_a_narrow_viewport_and_its_last_word_can_be_found(open_page):
    grammar = mdlc.loads(RULES.replace("bad tab pat dup", " ".join(STEMS)))
    words = [stem + "a" for stem in STEMS]
    page = open_page(mdlc.report(grammar, words).text, viewport={"width": 400, "height": 800})
    assert len(STEMS) > 1000
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    assert page.evaluate(
        """[...document.querySelectorAll("#picture g")].every(g =>
            g.getBBox().width <= g.querySelector("rect").getBBox().width + 0.5)"""
    )
    page.click("#more")
    assert len(list_visible_words(page)) == 400
    page.fill("#search", words[-1])
    assert list_visible_words(page) == words[-1:]


def test_segments_that_look_like_markup_stay_text(open_page, tmp_path):
    (tmp_path / "table.csv").write_text(MARKUP_TABLE)
    listed = " ".join(f'"{segment}"' for segment in MARKUP_SEGMENTS)
    lexicon = LEXICON.replace("bad tab pat dup", listed).replace("0 a", "0")
    rules = 'rules { "<i>": "<b>" -> "</script>" optional }'
    grammar = mdlc.loads(f'features from "table.csv"\n{lexicon}{rules}', tmp_path)
    page = open_page(mdlc.report(grammar, MARKUP_SEGMENTS, title="<b>old</b>").text)
    assert list_visible_words(page) == MARKUP_SEGMENTS
    assert page.inner_text("h1") == "<b>old</b>"
    assert page.locator("b").count() == 0
    assert all(segment in page.text_content("#picture") for segment in MARKUP_SEGMENTS)


def test_a_ranking_has_tableaux_and_reads_without_scripts(open_page):
    page = open_page(mdlc.report(mdlc.loads(RANKING), WORDS).text, java_script_enabled=False)
    assert "☞ bat" in page.inner_text("#phonology")
    assert "dup+a" in page.inner_text("#analyses")


def test_in_a_notebook_the_report_works_inside_its_frame(open_page):
    report = mdlc.report(mdlc.loads(RULES), [*WORDS, "bad"])
    frame = open_page('<meta charset="utf-8">' + report._repr_html_()).frame_locator("iframe")
    frame.locator("nav >> text=Analyses").click()
    frame.locator("#search").fill("underivable")
    assert list_visible_words(frame) == ["bad"]
