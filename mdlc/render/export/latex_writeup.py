"""A write-up as a LaTeX document."""

from collections.abc import Iterator

from mdlc.model.grammar import Grammar
from mdlc.render.document import Cell, Document, Grid, Heading, Paragraph, format_truncated
from mdlc.render.export.latex import (
    format_derivation_parts,
    format_phonology_parts,
    wrap_document,
)
from mdlc.render.export.tex import escape_latex
from mdlc.render.writeup import Writeup, build_orderings_document, list_rule_exceptions

MAX_NAMED_EXCEPTIONS = 100
WRAPPED_COLUMN_LENGTH = 36
"""A column with a longer cell, in characters, gets a fixed width."""


def format_latex_writeup(title: str, grammar: Grammar, writeup: Writeup) -> str:
    solution = writeup.solution
    parts = [rf"\begin{{center}}\Large {escape_latex(title)}\end{{center}}"]
    parts += _format_section(writeup.morphemes_title, writeup.morphemes)
    parts += format_phonology_parts(grammar)
    if len(grammar.rules) > 1:
        orderings = build_orderings_document(grammar, solution.orderings)
        parts += _format_section("Crucial orderings", orderings)
    parts += format_derivation_parts(grammar, [word.morphemes for word in solution.illustrations])
    exceptions: Document = [
        Paragraph(f"To ({number}): {format_truncated(listed, MAX_NAMED_EXCEPTIONS)}")
        for number, explanation in enumerate(solution.explanations, 1)
        if (listed := list_rule_exceptions(grammar, explanation))
    ]
    if exceptions := exceptions + (writeup.exceptions or []):
        parts += _format_section("Exceptions", exceptions)
    return wrap_document(parts, ["longtable"])


def _format_section(title: str, document: Document) -> Iterator[str]:
    yield rf"\section*{{{escape_latex(title)}}}"
    for block in document:
        match block:
            case Heading(text, aside):
                subtitle = rf"\quad{{\normalfont\small {_format_text(aside)}}}"
                yield rf"\subsection*{{{_format_text(text)}{subtitle}}}"
            case Paragraph(text):
                yield rf"{{\raggedright {_format_text(text)}\par}}"
            case Grid():
                yield _format_grid(block)


def _format_text(cell: Cell) -> str:
    return escape_latex(cell if isinstance(cell, str) else cell.text).replace("∅", r"$\emptyset$")


def _format_grid(grid: Grid) -> str:
    rows = [list(map(_format_text, row)) for row in (grid.header, *grid.rows)]
    columns = (
        r"p{.28\linewidth}"
        if max(map(len, cells)) > WRAPPED_COLUMN_LENGTH
        else "lr"[index in grid.numeric]
        for index, cells in enumerate(zip(*rows, strict=True))
    )
    header, *lines = (" & ".join(row) + r" \\" for row in rows)
    opening = rf"\begin{{longtable}}[l]{{{''.join(columns)}}}"
    return "\n".join([opening, header, r"\hline\endhead", *lines, r"\end{longtable}"])
