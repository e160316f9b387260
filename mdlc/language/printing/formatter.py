"""The canonical layout of a `.mdl` file. It rests on syntax alone, and opens no other file."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest

from rich.cells import cell_len

from mdlc.language.printing.page import INDENT, Line, find_comments, render_page
from mdlc.language.syntax.morphemes import split_tags
from mdlc.language.syntax.notation import format_call, join_phonotactic, join_spec
from mdlc.language.syntax.parser import parse_source
from mdlc.language.syntax.source import Node
from mdlc.language.syntax.tokens import (
    DASHES,
    QUOTES,
    STRING,
    is_changed_position,
    iterate_pieces,
    list_piece_texts,
    split_block_lines,
)

WIDTH = 100


def format_source(text: str, name: str = "<grammar>") -> str:
    tree = parse_source(text, name)
    lines: list[Line] = []
    run = None
    for statement in tree.children:
        own = _format_statement(statement)
        kind = statement.kind if len(own) == 1 else None
        own[0].apart = kind is None or kind != run
        lines += own
        run = kind
    return render_page(lines, tree.source.text)


def _format_statement(node: Node) -> list[Line]:
    parts = [_format_inline(child) for child in node.children if child.kind in ("NAME", "instance")]
    match node.kind:
        case "import" | "features_from":
            return [Line(0, f"{node.kind.replace('_', ' ')} {parts[0]}", node.start)]
        case "class":
            return [Line(0, f"class {parts[0]} = {_format_inline(node.children[1])}", node.start)]
        case "schema":
            return _format_schema(node, f"schema {parts[0]} =")
        case "features":
            return _format_block(node, "features", _format_table(node.children[0]))
        case "feature" | "node":
            head = " ".join([node.kind, *parts, *("rare" for _ in node.all("RARE"))])
            if members := node.find("LIST"):
                return _format_list(node, f"{head} =", members, "", 0, list)
            return [Line(0, head, node.start)]
        case "syllable_marks":
            return _format_list(node, node.kind, node.children[0], "", 0, list)
        case "alias":
            return [Line(0, f"alias {parts[0]} = {parts[1]}", node.start)]
        case "keep":
            return _format_keep(node, f"keep {parts[0]}")
        case "wordlist":
            return _format_list(
                node, f"wordlist by {parts[0]}", node.children[1], "", 0, _group_entries
            )
        case "lexicon":
            return _format_block(
                node, "lexicon", [line for s in node.children for line in _format_state(s)]
            )
        case "counts":
            return _format_block(
                node, "counts", [line for c in node.children for line in _lay_out_counts(c)]
            )
        case "constraints":
            body = [
                Line(1, ">> " * bool(i) + _format_inline(c), c.start)
                for i, c in enumerate(node.children)
            ]
            return _format_block(node, "constraints", _join_lines(node, body))
        case "gen" | "metric" | "search" | "syllables":
            body = [Line(1, _format_inline(setting), setting.start) for setting in node.children]
            text = f"{node.kind} {{ {', '.join(line.text for line in body)} }}"
            if body and _fits_on_line(node, text, 0):
                return [Line(0, text, node.start)]
            return _format_block(node, node.kind, body)
    return _format_block(
        node, node.kind, [Line(1, _format_inline(line), line.start) for line in node.children]
    )


def _fits_on_line(node: Node, text: str, depth: int) -> bool:
    return len(INDENT * depth + text) <= WIDTH and not find_comments(node.text)


def _join_lines(node: Node, lines: list[Line]) -> list[Line]:
    """Join `lines` if they fit the line width and have no comment between them."""
    if not lines:
        return []
    first, text = lines[0], " ".join(line.text for line in lines)
    between = node.part("LINE", first.at - node.start, lines[-1].at - node.start)
    return (
        [Line(first.depth, text, first.at)] if _fits_on_line(between, text, first.depth) else lines
    )


def _format_block(node: Node, head: str, body: list[Line]) -> list[Line]:
    if not body and not find_comments(node.text):
        return [Line(0, head + " { }", node.start)]
    return [Line(0, head + " {", node.start), *body, Line(0, "}", node.end - 1)]


def _format_schema(node: Node, head: str) -> list[Line]:
    first, *rest = node.children[1:]
    lines = [Line(1, "| " + _format_inline(clause), clause.start) for clause in rest]
    return _join_lines(node, [Line(0, f"{head} {_format_inline(first)}", node.start), *lines])


def _format_table(block: Node) -> list[Line]:
    lines = list(split_block_lines(block))
    rows = [_straighten_quotes(list_piece_texts(line)) for line in lines]
    for header in rows[:1]:
        header.insert(0, " ")
    for row in rows[1:]:
        row[1:] = ["-" if value in DASHES else value for value in row[1:]]
    widths = [max(map(cell_len, set(column))) for column in zip_longest(*rows, fillvalue="")]
    padded = (
        (cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=False))
        for row in rows
    )
    return [
        Line(1, " ".join(p).rstrip(), line.start) for p, line in zip(padded, lines, strict=True)
    ]


def _format_keep(node: Node, head: str) -> list[Line]:
    given = node.children[1]
    words = _straighten_quotes(list_piece_texts(given))
    if words and _fits_on_line(given, text := " ".join([head, *words]), 0):
        return [Line(0, text, node.start)]
    return _format_list(node, head, given, "", 0, list)


def _format_state(node: Node) -> list[Line]:
    name, arrow, block = (
        _format_inline(node.children[0]),
        node.find("successors"),
        node.find("LIST"),
    )
    tail = " -> " + ", ".join(map(_format_inline, arrow.children)) if arrow else ""
    return (
        _format_list(node, name, block, tail, 1, list)
        if block
        else [Line(1, name + tail, node.start)]
    )


def _lay_out_counts(node: Node) -> list[Line]:
    *names, block = node.children
    head = " ".join(map(_format_inline, names)) + " ->" * (node.kind == "successor_counts")
    return _format_list(node, head, block, "", 1, list)


def _format_list(
    node: Node,
    head: str,
    block: Node,
    tail: str,
    depth: int,
    group: Callable[[list[str]], list[str]],
) -> list[Line]:
    """Words fill the lines, but in a list with comments each stays beside its own."""
    if find_comments(block.text):
        stretches = [(at, group(_straighten_quotes(words))) for at, words in _group_by_line(block)]
    else:
        words = group(_straighten_quotes(list_piece_texts(block)))
        if _fits_on_line(block, text := " ".join([head, "{", *words, "}"]) + tail, depth):
            return [Line(depth, text, node.start)]
        stretches = [(block.start + 1, words)]
    body = [
        Line(depth + 1, text, at + bool(number))
        for at, words in stretches
        for number, text in enumerate(_wrap_words(words, WIDTH - len(INDENT) * (depth + 1)))
    ]
    return [Line(depth, head + " {", node.start), *body, Line(depth, "}" + tail, block.end - 1)]


def _group_by_line(block: Node) -> list[tuple[int, list[str]]]:
    """The words of each line, and where it starts. Pointers stay with their UR."""
    lines: list[tuple[int, list[str]]] = []
    end, within = block.start, False
    for piece in iterate_pieces(block):
        within |= piece.text == "{"
        if not lines or (not within and "\n" in block.source.text[end : piece.start]):
            lines.append((piece.start, []))
        lines[-1][1].append(piece.text)
        end, within = piece.end, within and piece.text != "}"
    return lines


def _group_entries(words: list[str]) -> list[str]:
    entries: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "{":
            word = (
                (entries.pop() if entries else "") + "{" + ", ".join(iter(rest.__next__, "}")) + "}"
            )
        entries.append(word)
    return entries


def _wrap_words(words: Iterable[str], width: int) -> Iterator[str]:
    line = ""
    for word in words:
        if line and len(line) + 1 + len(word) > width:
            yield line
            line = ""
        line = f"{line} {word}" if line else word
    if line:
        yield line


def _straighten_quotes(words: list[str]) -> list[str]:
    """With plain quotation marks."""
    return [_format_word(w) if w[0] in QUOTES or w[-1] == ">" else w for w in words]


def _format_word(word: str) -> str:
    form, tags = split_tags(word)
    return (f'"{form[1:-1]}"' if form[0] in QUOTES else form) + _format_tags(tags)


def _format_tags(tags: str) -> str:
    """With plain quotation marks, and one space after each comma."""
    return re.sub(rf"({STRING})|[ \t]*,[ \t]*", lambda m: f'"{m[1][1:-1]}"' if m[1] else ", ", tags)


def _format_inline(node: Node) -> str:
    """Whatever stands on one line."""
    parts = [_format_inline(child) for child in node.children]
    match node.kind:
        case "bundle":
            return f"[{' '.join(parts)}]"
        case "spec":
            return join_spec(re.sub(f"[{DASHES}]", "-", parts[0]), parts[1])
        case "star":
            return parts[0] + "*"
        case "maybe":
            return f"({parts[0]})"
        case "one_of":
            return "{" + ", ".join(parts) + "}"
        case "context":
            return "/ " + parts[0]
        case "rewrite":
            negated = node.find("NOT") is not None
            return f"{parts[0]} -> {'!' * negated}{' '.join(parts[1 + negated :])}"
        case "implication":
            return " => ".join(parts)
        case "diacritic":
            bundles = " => ".join(map(_format_inline, node.all("bundle")))
            return f"{parts[0]} {bundles}" + " rare" * (node.find("RARE") is not None)
        case "phonotactic":
            return join_phonotactic([_format_inline(item) for item in node.children[0].children])
        case "instance":
            return format_call(parts[0], parts[1:])
        case "setting":
            return " ".join(node.text.replace("=", " = ").split())
        case "LABEL":
            return _straighten_quotes([node.text[:-1].rstrip()])[0] + ":"
        case "syllable_part":
            return " = ".join(parts)
        case "TAG":
            return _format_tags(node.text)
        case "pattern":
            # `2[+nasal]` is a position with a change, and `2 [+nasal]` is two segments.
            pairs = zip(node.children, node.children[1:], parts[1:], strict=False)
            rest = (" " * (not is_changed_position(a, b)) + text for a, b, text in pairs)
            return parts[0] + "".join(rest)
        case "rule":
            return " ".join(parts)
    return _straighten_quotes([node.text])[0]
