from mdlc.render.document import Grid, Interlinear, Items, Paragraph, Styled
from mdlc.render.html import render_for_notebook
from mdlc.render.terminal import Screen, render_text


def test_columns_align_with_combining_marks_and_wide_letters():
    rows = [("t͡ʃã̱", "1"), ("語", "22"), ("abcd", "3")]
    assert render_text([Grid((), rows, numeric=(1,))]).split("\n") == [
        "t͡ʃã̱    1",
        "語    22",
        "abcd   3",
    ]


def test_one_long_cell_does_not_pad_every_row():
    text = render_text([Grid((), [("a" * 1000, "x"), *[("a", "x")] * 1000])])
    assert len(text) < 100_000


def test_colour_codes_enclose_text_that_looks_like_markup():
    grid = Grid((), [(Styled("[red]<b>", "bad"),)])
    assert render_text([grid], Screen(80, colour=True)) == "\x1b[1;31m[red]<b>\x1b[0m"
    assert render_text([grid]) == "[red]<b>"


def test_a_wide_tableau_wraps_on_a_screen_and_repeats_its_candidates():
    grid = Grid(["/ab/", "Faith" * 3, "Max" * 5], [("ab", "*", "**")], boxed=True)
    folded = render_text([grid], Screen(30)).split("\n")
    assert [line for line in folded if line.startswith("ab")] == ["ab   │ *", "ab   │ **"]
    assert max(map(len, folded)) <= 30
    assert len(render_text([grid]).split("\n")) == 3


def test_symbols_stay_over_their_codes_across_lines():
    pairs = [("+", "0011"), ("coronal", "0110"), ("#", "1111")]
    assert render_text([Interlinear(pairs)], Screen(16)).split("\n") == [
        "  +    coronal",
        "  0011 0110",
        "  #",
        "  1111",
    ]


def test_a_notebook_escapes_every_kind_of_block_and_truncates_long_ones():
    blocks = [Paragraph("<b>"), Items(["<b>"]), Interlinear([("<b>", "<b>")])]
    html = render_for_notebook([*blocks, Grid(["<b>"], [("<b>",)] * 600)])
    assert "<b>" not in html
    assert html.count("&lt;b&gt;") == 505
    assert "and 100 more" in html
