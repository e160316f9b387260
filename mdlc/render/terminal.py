"""Documents as lines of text, in time proportional to their length."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat
from math import inf
from operator import itemgetter
from typing import NamedTuple

from rich.cells import cell_len
lazy from rich.style import Style as RichStyle

from mdlc.render.document import (
    Block,
    BulkLayout,
    Cell,
    Document,
    Grid,
    Heading,
    Interlinear,
    Items,
    Listing,
    Paragraph,
    Style,
    Styled,
)

MAX_COLUMN_WIDTH = 72
"""A longer cell runs over, so that one long word does not pad every other."""

_NOT_ASCII = re.compile("[^ -~]")

THEME: dict[Style, str] = {
    "plain": "none",
    "strong": "bold",
    "faint": "dim",
    "good": "bold green",
    "bad": "bold red",
    "warning": "bold yellow",
    "shaded": "dim",
}


@dataclass(frozen=True)
class Screen:
    width: int | None = None
    """None for a file or a pipe, where sentences and tableaux stay on their lines."""
    colour: bool = False

    @property
    def usable_width(self) -> int:
        """For an indented list."""
        return (self.width or 100) - 2

    def apply_style(self, text: str, style: Style) -> str:
        if not self.colour or style == "plain":
            return text
        return RichStyle.parse(THEME[style]).render(text)


PLAIN = Screen()


def render_text(document: Document, screen: Screen = PLAIN) -> str:
    return "\n".join(iterate_lines(document, screen))


def iterate_lines(document: Document, screen: Screen) -> Iterator[str]:
    """A string may hold several lines. A blank one separates blocks, except under a heading."""
    for before, block in zip([None, *document], document, strict=False):
        attached = isinstance(before, Heading) and not isinstance(block, Heading)
        if before is not None and not attached and not isinstance(block, Items):
            yield ""
        yield from _render_block(block, screen)


def _render_block(block: Block, screen: Screen) -> Iterable[str]:
    match block:
        case Heading(text, aside):
            return [
                (
                    screen.apply_style(text, "strong") + "  " + screen.apply_style(aside, "faint")
                ).rstrip()
            ]
        case Paragraph(text, style):
            words = text.split(" ")
            runs = _wrap_items(_measure_widths(words), screen.width or inf)
            return [screen.apply_style(" ".join(words[run]), style) for run in runs]
        case Listing(text):
            return [text.removesuffix("\n")]
        case Items(items):
            return [
                "  " + " ".join(items[run])
                for run in _wrap_items(_measure_widths(items), screen.usable_width)
            ]
        case Interlinear():
            return list(_render_interlinear(block, screen))
        case Grid(rows=BulkLayout() as rows):
            return _format_bulk_grid(block, rows, screen)
        case Grid():
            return _render_grid(block, screen)


def _measure_widths(texts: Sequence[str]) -> list[int]:
    """Columns on a screen, where a combining mark takes none and an ideograph takes two."""
    characters = set(_NOT_ASCII.findall("".join(texts)))
    odd = {ord(c): " " * cell_len(c) for c in characters if cell_len(c) != 1}
    return [len(text.translate(odd)) for text in texts] if odd else list(map(len, texts))


def _wrap_items(widths: Sequence[int], max_width: float) -> Iterator[slice]:
    """Which items go on each line, with a space between two."""
    first = used = 0
    for index, width in enumerate(widths):
        if used and used + width > max_width:
            yield slice(first, index)
            first, used = index, 0
        used += width + 1
    if widths:
        yield slice(first, len(widths))


def _render_interlinear(block: Interlinear, screen: Screen) -> Iterator[str]:
    above, below = ([pair[side] for pair in block.pairs] for side in (0, 1))
    upper, lower = _measure_widths(above), _measure_widths(below)
    widths = list(map(max, upper, lower))

    def render_line(texts: list[str], own: list[int], run: slice) -> str:
        padded = zip(texts[run], own[run], widths[run], strict=True)
        return "  " + " ".join(text + " " * (width - used) for text, used, width in padded).rstrip()

    for run in _wrap_items(widths, screen.usable_width):
        yield render_line(above, upper, run)
        yield screen.apply_style(render_line(below, lower, run), "faint")


class _Column(NamedTuple):
    width: int
    halves: tuple[list[str], list[str]]
    """Each cell's text and its padding, in the order in which they are printed."""


def _render_grid(grid: Grid, screen: Screen) -> list[str]:
    header = [[Styled(title, "strong") for title in grid.header]] if grid.header else []
    rows = [*header, *grid.rows]
    columns = [
        _render_column(list(map(itemgetter(index), rows)), index in grid.numeric, screen)
        for index in range(len(rows[0]) if rows else 0)
    ]
    if not (grid.boxed and screen.width and len(columns) > 1):
        return _render_ruled(grid, columns, screen)
    # A tableau too wide for the screen continues below, with its candidates again.
    candidates, *others = columns
    lines: list[str] = []
    for run in _wrap_items(
        [column.width + 2 for column in others], screen.width - candidates.width - 1
    ):
        lines += [""] * bool(lines) + _render_ruled(grid, [candidates, *others[run]], screen)
    return lines


def _format_bulk_grid(grid: Grid, rows: BulkLayout, screen: Screen) -> Iterable[str]:
    widths, body = rows.format_lines(
        _measure_widths(grid.header), MAX_COLUMN_WIDTH, grid.numeric, _measure_widths
    )
    padding = [" " * width for width in widths]
    header, rule, _ = _render_grid(replace(grid, rows=[padding]), screen)
    return chain((header, rule), body)


def _render_ruled(grid: Grid, columns: list[_Column], screen: Screen) -> list[str]:
    between, crossing = (" │ ", "─┼─") if grid.boxed else ("  ", "  ")
    parts = [part for column in columns for part in (*column.halves, repeat(between))][:-1]
    lines = list(map(str.rstrip, map("".join, zip(*parts, strict=False))))
    rule = screen.apply_style(crossing.join("─" * column.width for column in columns), "faint")
    if grid.footed:
        lines.insert(-1, rule)
    if grid.header:
        lines.insert(1, rule)
    return lines


def _render_column(cells: list[Cell], numeric: bool, screen: Screen) -> _Column:
    texts = [cell if isinstance(cell, str) else cell.text for cell in cells]
    widths = _measure_widths(texts)
    width = min(max(widths), MAX_COLUMN_WIDTH)
    padding = {used: " " * (width - used) for used in set(widths)}
    gaps = list(map(padding.__getitem__, widths))
    for row, cell in enumerate(cells):
        if not isinstance(cell, str):
            texts[row] = screen.apply_style(*cell)
            if cell.style == "shaded":
                # Shading must show in a file too, where there is no colour.
                gaps[row] = screen.apply_style("░" * len(gaps[row]), "shaded")
    return _Column(width, (gaps, texts) if numeric else (texts, gaps))
