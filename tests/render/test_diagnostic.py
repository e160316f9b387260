from mdlc.model.diagnostic import Diagnostic, Span
from mdlc.render.diagnostic import format_diagnostic_text


def render_lines(*fields):
    return format_diagnostic_text(Diagnostic(*fields)).split("\n")


def test_an_error_says_where_what_and_what_to_do():
    span = Span("dutch.mdl", 12, 10, 4, "  t -> [+naas] / _ n")
    assert render_lines("unknown feature `naas`", span, "try `nasal`") == [
        "error: unknown feature `naas`",
        "  ┌─ dutch.mdl:12:10",
        "12│   t -> [+naas] / _ n",
        "  │          ^^^^ try `nasal`",
    ]


def test_carets_allow_for_tabs_combining_marks_and_invisible_characters():
    span = Span("f", 3, 7, 1, "\tt͡s a\u200bb")
    assert render_lines("invisible", span)[2:] == ["3│     t͡s a<U+200B>b", " │         ^^^^^^^^"]


def test_a_long_line_is_truncated_around_the_span():
    lines = render_lines("here", Span("f", 1, 50_001, 3, "a" * 50_000 + "xyz" + "a" * 50_000))
    assert len(lines[2]) < 140
    assert lines[2].index("xyz") == lines[3].index("^^^")


def test_hints_follow_the_location_if_there_is_no_source_line():
    assert render_lines("odd", Span("words.txt"), "one\ntwo", "warning") == [
        "warning: odd",
        "  ┌─ words.txt",
        "  = one",
        "  = two",
    ]


def test_a_file_cannot_send_commands_to_the_terminal():
    assert "\x1b" not in "".join(render_lines("`\x1b[2J`", Span("f", 1, 1, 1, "\x1b[2J"), "\x1b"))
