"""Documents as HTML, for notebooks and reports."""

from collections.abc import Sequence
from html import escape

from mdlc.render.document import (
    Block,
    Cell,
    Document,
    Grid,
    Heading,
    Interlinear,
    Items,
    Listing,
    Paragraph,
    Styled,
)

MAX_NOTEBOOK_ROWS = 500
"""Rows of a grid, or items of a list, that a notebook shows."""

# Translucent greys and mid tones, which read on a light page and on a dark one.
STYLES = """
.mdlc table { border-collapse: collapse; margin: .6em 0; }
.mdlc table th, .mdlc table td { padding: .2em .7em; text-align: left; vertical-align: top; }
.mdlc table thead th { border-bottom: 1px solid #8889; white-space: nowrap; }
.mdlc table.footed tbody tr:last-child td { border-top: 1px solid #8889; }
.mdlc table.boxed th, .mdlc table.boxed td { border: 1px solid #8889; }
.mdlc table .numeric { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap; }
.mdlc h3 { margin: 1em 0 .2em; font-size: 1.05em; }
.mdlc h3 span { font-weight: normal; margin-left: .6em; }
.mdlc .strong { font-weight: bold; }
.mdlc .faint { opacity: .7; }
.mdlc .good { font-weight: bold; color: #22863a; }
.mdlc .bad { font-weight: bold; color: #d73a49; }
.mdlc .warning { color: #b36b00; }
.mdlc .shaded { background: #8884; }
.mdlc .items { word-spacing: .5em; }
.mdlc .pair { display: inline-block; margin: 0 .6em .4em 0; text-align: center; }
.mdlc .pair code { display: block; }
"""


def render_html(document: Document, max_rows: int | None = None) -> str:
    """To be set inside an element of class `mdlc`, under `STYLES`."""
    return "\n".join(_render_block(block, max_rows) for block in document)


def render_for_notebook(document: Document) -> str:
    return (
        f'<style>{STYLES}</style><div class="mdlc">{render_html(document, MAX_NOTEBOOK_ROWS)}</div>'
    )


def _render_block(block: Block, max_rows: int | None) -> str:
    match block:
        case Heading(text, aside):
            return f'<h3>{escape(text)} <span class="faint">{escape(aside)}</span></h3>'
        case Paragraph(text, style):
            return f'<p class="{style}">{escape(text)}</p>'
        case Listing(text):
            return f"<pre>{escape(text)}</pre>"
        case Items(items):
            text = escape(" ".join(items[:max_rows]))
            return f'<p class="items">{text}</p>{_render_remainder(items, max_rows)}'
        case Interlinear(pairs):
            spans = "".join(
                f'<span class="pair">{escape(above)}<code>{escape(below)}</code></span>'
                for above, below in pairs[:max_rows]
            )
            return f"<p>{spans}</p>{_render_remainder(pairs, max_rows)}"
        case Grid():
            return _render_grid(block, max_rows) + _render_remainder(block.rows, max_rows)


def _render_remainder(items: Sequence[object], max_rows: int | None) -> str:
    hidden = len(items) - len(items[:max_rows])
    return f'<p class="faint">and {hidden:,} more</p>' if hidden else ""


def _render_grid(grid: Grid, max_rows: int | None) -> str:
    def render_row(cells: Sequence[Cell], tag: str) -> str:
        styled = (Styled(cell) if isinstance(cell, str) else cell for cell in cells)
        inner = "".join(
            f'<{tag} class="{style}{" numeric" * (index in grid.numeric)}">{escape(text)}</{tag}>'
            for index, (text, style) in enumerate(styled)
        )
        return f"<tr>{inner}</tr>"

    head = f"<thead>{render_row(grid.header, 'th')}</thead>" if grid.header else ""
    body = "\n".join(render_row(cells, "td") for cells in grid.rows[:max_rows])
    kind = " ".join(["footed"] * grid.footed + ["boxed"] * grid.boxed)
    return f'<table class="{kind}">{head}<tbody>{body}</tbody></table>'
