"""Text to syntax tree, by the Lark grammar in grammar/."""

from functools import cache
from io import StringIO

from lark import Lark, Token, Tree, UnexpectedInput

from mdlc.language.resources import GRAMMAR
from mdlc.language.syntax.source import Node, Source
from mdlc.model.diagnostic import LimitError
lazy from mdlc.language.syntax.syntax_errors import (
    build_syntax_error,
    reject_invisible,
    reject_unranked,
)

MAX_NESTING = 16
"""Parentheses and braces inside one another, in one pattern."""


@cache
def _get_parser() -> Lark:
    # Lark's own cache would unpickle from a directory that other users can write to.
    grammar = (GRAMMAR / "mdl.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", propagate_positions=True, maybe_placeholders=False)


def parse_source(text: str, name: str) -> Node:
    """The tree of a file; its children are the statements."""
    lines = StringIO(text.removeprefix("\ufeff"), newline=None).read()
    source = Source(name, lines + "\n")
    reject_invisible(source)
    try:
        tree = _get_parser().parse(source.text)
    except UnexpectedInput as failure:
        raise build_syntax_error(source, failure) from None
    statements = tuple(_build_node(statement, source, 0) for statement in tree.children)
    return Node("file", source, 0, len(source.text), statements)


def _build_node(tree: Tree[Token] | Token, source: Source, nesting: int) -> Node:
    if isinstance(tree, Token):
        start = tree.start_pos or 0
        return Node(tree.type, source, start, start + len(tree))
    start, end = tree.meta.start_pos, tree.meta.end_pos
    nesting += tree.data in ("maybe", "one_of")
    if nesting > MAX_NESTING:
        raise LimitError(
            f"parentheses and braces are nested more than {MAX_NESTING} deep",
            source.span(start, end),
            "write the alternatives side by side, as in `{a b, a c}`",
        )
    children = tuple(_build_node(child, source, nesting) for child in tree.children)
    node = Node(str(tree.data), source, start, end, children)
    if node.kind == "phonotactic":
        reject_unranked(node)
    return node
