"""Comments in the grammar files that mdlc writes: those copied from a source, and a checksum."""

import re
from bisect import bisect_right
from collections import defaultdict
from hashlib import sha256

from mdlc.language.printing.formatter import format_source
from mdlc.language.printing.page import find_comments
from mdlc.language.syntax.parser import parse_source

_CHECKSUM_PREFIX = "// Written by mdlc, which replaces this file only while it is unedited: "
_CHECKSUM_LINE = re.compile(f"^{re.escape(_CHECKSUM_PREFIX)}[0-9a-f]+$", re.MULTILINE)


def add_checksum(text: str) -> str:
    return f"{text}\n{_CHECKSUM_PREFIX}{sha256(text.encode()).hexdigest()[:16]}\n"


def has_valid_checksum(text: str) -> bool:
    return text == add_checksum(text.rpartition(f"\n{_CHECKSUM_PREFIX}")[0])


def copy_comments(source: str, target: str) -> str:
    """Return the grammar `target` with every comment of the grammar `source`.

    A comment belongs to the line that it ends or precedes. If `target` lacks that line, the comment
    precedes the same statement or, failing that, the next statement that both grammars have.
    """
    source = _CHECKSUM_LINE.sub("", source)
    if not find_comments(source):
        return target
    source_lines, target_lines = _split_lines(source), _split_lines(target)
    line_indices: dict[tuple[str, str], int] = {}
    for index, (statement, code, _) in enumerate(target_lines):
        for key in (statement, code), (statement, ""):
            line_indices.setdefault(key, index)

    leading: dict[int, list[str]] = defaultdict(list)
    trailing: dict[int, str] = {}
    first_code = next((i for i, (_, code, _) in enumerate(source_lines) if code), len(source))
    anchor, fallback = len(target_lines), len(target_lines)
    for index, (statement, code, comment) in reversed(list(enumerate(source_lines))):
        if code:
            fallback = line_indices.get((statement, ""), fallback)
            anchor = line_indices.get((statement, code), fallback)
        if code and comment and (statement, code) in line_indices and anchor not in trailing:
            trailing[anchor] = comment
        elif comment or not code:
            leading[anchor if index >= first_code else 0].insert(0, comment)

    lines = []
    for index, line in enumerate([*target.rstrip().split("\n"), ""]):
        lines += leading[index] if any(leading[index]) else []
        lines.append(f"{line} {trailing.get(index, '')}")
    return format_source("\n".join(lines))


def _split_lines(text: str) -> list[tuple[str, str, str]]:
    """Return each line's statement, its code without spaces, and its comment."""
    tree = parse_source(text, "<grammar>")
    starts = [statement.start for statement in tree.children]
    names = [
        statement.kind + (statement.children[0].text if statement.kind == "class" else "")
        for statement in tree.children
    ]
    lines, offset = [], 0
    for line in tree.source.text.rstrip().split("\n"):
        offset += len(line) + 1
        comment = "".join(match[0] for match in find_comments(line))
        statement = ["", *names][bisect_right(starts, offset - 1)]
        lines.append((statement, "".join(line.removesuffix(comment).split()), comment))
    return lines
