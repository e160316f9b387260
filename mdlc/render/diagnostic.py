"""An error or a warning: where, what, and what to do."""

import unicodedata

from rich.cells import cell_len

from mdlc.model.diagnostic import Diagnostic, Span
from mdlc.render.document import Style
from mdlc.render.terminal import PLAIN, Screen

EXCERPT_MARGIN = 60
"""Characters of a long line that are kept on each side of the span."""

_STYLES: dict[str, Style] = {"error": "bad", "warning": "warning", "note": "strong"}


def format_diagnostic_text(found: Diagnostic, screen: Screen = PLAIN) -> str:
    style, span = _STYLES[found.severity], found.span
    margin = " " * len(str(span.line)) if span and span.source else "  "
    message = "\n".join(map(_escape_invisible, found.message.split("\n")))
    lines = [f"{screen.apply_style(found.severity + ':', style)} {message}"]
    hints = [_escape_invisible(line) for line in found.hint.split("\n") if line]
    if span:
        lines.append(f"{margin}┌─ {_escape_invisible(str(span))}")
    if span and span.source:
        before, inside, after = _format_excerpt(span)
        lines.append(f"{span.line}│ {before}{inside}{after}".rstrip())
        if span.column:
            carets = " " * cell_len(before) + "^" * max(1, cell_len(inside))
            beside = f" {hints.pop(0)}" if hints else ""
            lines.append(f"{margin}│ {screen.apply_style(carets + beside, style)}")
    return "\n".join(lines + [f"{margin}= {hint}" for hint in hints])


def serialize_diagnostic(found: Diagnostic) -> dict[str, object]:
    span = found.span
    return {
        "severity": found.severity,
        "message": found.message,
        "hint": found.hint,
        "file": span and span.file,
        "line": (span and span.line) or None,
        "column": (span and span.column) or None,
    }


def _format_excerpt(span: Span) -> tuple[str, str, str]:
    """Format the line of `span` as three parts: before, inside and after it."""
    start = max(span.column - 1, 0)
    end = start + min(span.length, 2 * EXCERPT_MARGIN)
    before, after = span.source[:start], span.source[end:].rstrip()
    if len(before) > EXCERPT_MARGIN:
        before = "…" + before[-EXCERPT_MARGIN:]
    if len(after) > EXCERPT_MARGIN:
        after = after[:EXCERPT_MARGIN] + "…"
    return (
        _escape_invisible(before),
        _escape_invisible(span.source[start:end]),
        _escape_invisible(after),
    )


def _escape_invisible(text: str) -> str:
    """Control and invisible characters by their code points: a terminal would obey or hide them."""
    return "".join(
        f"<U+{ord(c):04X}>" if unicodedata.category(c) in ("Cc", "Cf") else c
        for c in text.replace("\t", "    ")
    )
