"""The manual's snippets run, and its links resolve."""

import re
import shutil
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.snippets import contains_excerpt, run_page

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@each_page
def test_every_snippet_runs_in_the_order_of_its_page(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    run_page(page, tmp_path)


def test_output_is_shown_in_order_with_an_ellipsis_for_omitted_text():
    output = "word  bits\nkat   2.5\ndog   3\n"
    assert contains_excerpt(output, "word  bits\n…\ndog …\n")
    assert not contains_excerpt(output, "dog   3\nkat   2.5\n")
    assert not contains_excerpt(output, "kat   2\n")


def list_anchors(page):
    """Return the anchors that GitHub generates from the headings of `page`."""
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    titles = (title.content for tag, title in pairwise(tokens) if tag.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@each_page
def test_every_link_resolves_to_its_file_and_its_heading(page):
    for block in MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8")):
        for token in block.children or ():
            link = urlsplit(token.attrs.get("href") or token.attrs.get("src") or "")
            target = page.parent / unquote(link.path) if link.path else page
            if not link.scheme:
                assert target.exists(), link.geturl()
                assert not link.fragment or link.fragment in list_anchors(target), link.geturl()
