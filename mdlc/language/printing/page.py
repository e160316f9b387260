"""Lines of canonical text, and the comments and blank lines of the source woven back among them."""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

from mdlc.language.syntax.tokens import COMMENT, STRING

INDENT = "  "
_COMMENTS = re.compile(f"{STRING}|({COMMENT})")


@dataclass
class Line:
    depth: int
    text: str
    at: int
    """Where in the source its first word stood."""
    apart: bool = False
    """A blank line stands before it, or before the comments that lead up to it."""
    comment: str = ""


def find_comments(text: str) -> list[re.Match[str]]:
    return [found for found in _COMMENTS.finditer(text) if found[1]] if "//" in text else []


def render_page(lines: Iterable[Line], source: str) -> str:
    """A comment stays at the end of the line that it ended, or before the line that it preceded."""
    merged: list[Line] = []
    comments = deque(find_comments(source))
    for line in [*lines, Line(0, "", len(source))]:
        while comments and comments[0].start() < line.at:
            at, text = comments[0].start(), comments.popleft()[0].rstrip()
            if (
                merged
                and merged[-1].text
                and not merged[-1].comment
                and not _count_preceding_newlines(source, at)
            ):
                merged[-1].comment = text
            else:
                depth = line.depth + line.text.startswith("}")
                merged.append(Line(depth, "", at, line.apart, text))
                line.apart = False
        merged.append(line)
    out, opening = [], True
    for line in merged[:-1]:
        spaced = line.apart or _count_preceding_newlines(source, line.at) > 1
        if spaced and not opening and not line.text.startswith("}"):
            out.append("\n")
        out.append(f"{INDENT * line.depth}{'  '.join(filter(None, [line.text, line.comment]))}\n")
        opening = line.text.endswith("{")
    return "".join(out)


def _count_preceding_newlines(source: str, at: int) -> int:
    start = at
    while start and source[start - 1].isspace():
        start -= 1
    return source.count("\n", start, at)
