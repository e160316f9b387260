"""Delimited text to a grid: the separator, the header and the rows below it."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import NamedTuple

from mdlc.corpus.counts import NUMBER
from mdlc.corpus.grid import Grid
from mdlc.corpus.headings import (
    Role,
    classify_heading,
    find_lexeme_column,
    is_position,
    match_heading,
)
from mdlc.corpus.listing import check_size
from mdlc.model.diagnostic import LimitError, MdlError, Span
from mdlc.text.numbers import format_count
from mdlc.text.sheet import Sheet

MAX_CELLS = 50_000_000

_FORMULA_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A")
_TITLE = re.compile(r"^#|^//|^@|:|\w\w \w\w")


class Header(NamedTuple):
    sheet: Sheet
    line: int
    cells: list[str]

    def count_known_headings(self) -> int:
        return len(set(filter(classify_heading, self.cells)))


def find_header(sheets: Sequence[Sheet], names: Sequence[str] = ()) -> Header | None:
    """Return the row that has one of `names`, or by default a word or lexeme column.

    `sheets` are the same file under different separators; the one with the most cells wins.
    """
    headers = (header for sheet in sheets for header in _list_headers(sheet, names))
    return max(headers, key=lambda found: (sum(map(bool, found.cells)), -found.line), default=None)


def _list_headers(sheet: Sheet, names: Sequence[str]) -> Iterator[Header]:
    """A gloss may happen to be `word` or `form`, so only titles may precede a header."""
    max_width = previous_line = data_row_count = 0
    for line, cells in sheet.top_rows:
        filled = list(filter(None, cells))
        header = Header(sheet, line, cells)
        if not filled or is_comment(cells):
            continue
        if names:
            is_candidate = any(match_heading(cells, name) for name in names)
        else:
            has_lexemes = len(filled) > 1 and find_lexeme_column(cells) is not None
            is_candidate = has_lexemes or Role.WORD in map(classify_heading, filled)
        follows_gap = line > previous_line + 1 and (names or max_width == data_row_count == 1)
        follows_title = len(filled) > max_width or follows_gap
        if is_candidate and (follows_title or header.count_known_headings() > 1):
            yield header
            if len(filled) > 1:
                return
        if not _TITLE.search(filled[0]):
            max_width = max(max_width, len(filled))
            data_row_count += 1
        previous_line = line


def choose_sheet(sheets: Sequence[Sheet]) -> Sheet:
    """For a file with no header: the first separator, in order of preference, that splits rows."""

    def count_split_rows(sheet: Sheet) -> int:
        return sum(len(cells) > 1 for _, cells in sheet.top_rows if not is_comment(cells))

    return max(sheets, key=count_split_rows)


def find_first_row(sheet: Sheet) -> Header | None:
    rows = (row for row in sheet.top_rows if any(row[1]) and not is_comment(row[1]))
    return next((Header(sheet, *row) for row in rows), None)


def find_unnamed_header(sheet: Sheet, columns: Sequence[str]) -> Header | None:
    """Return the first row if it is evidently a header, although it names no word column."""
    first = find_first_row(sheet)
    if first is None or first.count_known_headings():
        return first
    below = [cells for line, cells in sheet.top_rows if line > first.line]
    # A label above a column of numbers, when `columns` gives positions only.
    for index, name in enumerate(first.cells if all(map(is_position, columns)) else ()):
        cells = [row[index] for row in below if index < len(row)]
        if name and not NUMBER.fullmatch(name) and cells and all(map(NUMBER.fullmatch, cells)):
            return first
    return None


def is_comment(cells: Sequence[str]) -> bool:
    if not cells or not cells[0].startswith(("#", "//")) or _FORMULA_ERROR.fullmatch(cells[0]):
        return False
    return " " in cells[0].strip() or not any(cells[1:])


def read_grid(sheet: Sheet, header: Header | None) -> Grid:
    """Read the rows below `header`, except blank rows, comments and copies of the header."""
    header_line, names = (header.line, header.cells) if header else (0, [])
    lines, columns = _split_rectangle(sheet, header_line, len(names)) or _parse_rows(
        sheet, header_line, len(names)
    )
    columns = [list(map(str.strip, cells)) for cells in columns]
    names = names or [""] * len(columns)
    grid = Grid(sheet.source, names, header_line, lines, columns, (), sheet.separator == ";")
    if title_count := sum(line < header_line for line, _ in sheet.top_rows):
        grid = replace(grid, ignored=(f"{format_count(title_count, 'line')} above the header",))

    def is_data(row: int) -> bool:
        cells = [column[row] for column in columns]
        return any(cells) and not is_comment(cells) and not (len(cells) > 1 and cells == names)

    first = columns[0] if columns else []
    return grid.filter_rows(
        [(cell[:1] not in "#/" and cell != names[0]) or is_data(r) for r, cell in enumerate(first)]
    )


def _split_rectangle(
    sheet: Sheet, header_line: int, width: int
) -> tuple[Sequence[int], list[list[str]]] | None:
    """The fast path, for rows of one line each and of equal width. Otherwise return None."""
    text = "".join(sheet.source.text.split("\n", header_line)[header_line:]).rstrip("\n")
    row_count = text.count("\n") + 1
    check_size(row_count, sheet.source.name)
    width = width or text.partition("\n")[0].count(sheet.separator) + 1
    if not text or row_count * width > MAX_CELLS:
        return None
    split_cells = _split_quoted_cells if '"' in text else _split_bare_cells
    cells = split_cells(text, sheet.separator)
    # A line end follows each row but the last, as a cell of its own.
    stride = width + 1
    if len(cells) != row_count * stride - 1 or cells[width::stride] != ["\n"] * (row_count - 1):
        return None
    lines = range(header_line + 1, header_line + 1 + row_count)
    return lines, [cells[index::stride] for index in range(width)]


def _split_bare_cells(text: str, separator: str) -> list[str]:
    return text.replace("\n", f"{separator}\n{separator}").split(separator, 2 * MAX_CELLS)


def _split_quoted_cells(text: str, separator: str) -> list[str]:
    """Parse `text` as one record. A ditto mark or a multi-line cell gives another shape, or []."""
    record = text.replace("\n", f'{separator}"\n"{separator}')
    try:
        return next(csv.reader([record], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return []


def _parse_rows(sheet: Sheet, header_line: int, width: int) -> tuple[list[int], list[list[str]]]:
    lines: list[int] = []
    rows: list[list[str]] = []
    for line, cells in sheet.rows():
        if line <= header_line or not cells:
            continue
        if len(cells) != width and is_comment(cells):
            continue
        if width and len(cells) > width and "".join(cells[width:]).strip():
            raise MdlError(
                f"this row has {len(cells)} cells, but the header has {width}",
                sheet.source.span(line),
                'put quotation marks (") around a cell that holds the separator, or name every '
                "column in the header",
            )
        lines.append(line)
        rows.append(cells)
    check_size(len(rows), sheet.source.name)
    width = width or max(map(len, rows), default=0)
    _check_cell_count(len(rows) * width, sheet)
    for row in rows:
        if len(row) < width:
            row += [""] * (width - len(row))
    return lines, [list(map(itemgetter(index), rows)) for index in range(width)]


def _check_cell_count(cell_count: int, sheet: Sheet) -> None:
    if cell_count > MAX_CELLS:
        raise LimitError(
            f"the table passes the limit of {MAX_CELLS:,} cells",
            Span(sheet.source.name),
            "remove the columns that hold no words",
        )
