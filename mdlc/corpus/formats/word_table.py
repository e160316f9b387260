"""Tables with a column of words: spreadsheets, CLDF forms and LingPy word lists."""

from mdlc.corpus.cells import find_count_column, find_word_columns, read_cells, require_words
from mdlc.corpus.grid import Grid
from mdlc.corpus.headings import Role, classify_heading
from mdlc.corpus.listing import Listing
from mdlc.corpus.request import Request
from mdlc.model.diagnostic import MdlError
from mdlc.text.hints import format_names
from mdlc.text.sheet import normalize_heading

_FORMAT_MARKERS = {"parameter id": "CLDF forms", "doculect": "a LingPy word list"}


def read_word_table(request: Request) -> Listing | None:
    if request.header is None and not request.options.columns:
        return None
    grid = request.grid
    columns = find_word_columns(grid, request)
    if not columns:
        count_column = find_count_column(grid, ())
        columns = [
            index for index, name in enumerate(grid.header) if name and index != count_column
        ]
        if len(columns) != 1:
            raise build_column_error(grid)
    count_column = find_count_column(grid, columns)
    if count_column is not None:
        grid = _drop_total_row(grid, count_column)
    grid = require_words(grid, columns, request)
    markers = (_FORMAT_MARKERS.get(normalize_heading(name)) for name in grid.header)
    default_name = "a table" if grid.header_line else "a table with no header"
    format_name = next(filter(None, markers), default_name)
    return read_cells(grid, request, format_name, columns, count_column=count_column)


def _drop_total_row(grid: Grid, count_column: int) -> Grid:
    *numbers, total = grid.columns[count_column]
    if not any(
        normalize_heading(cells[-1]) in ("total", "sum", "grand total") for cells in grid.columns
    ):
        return grid
    if all(number.isdecimal() and len(number) < 20 for number in numbers) and total == str(
        sum(map(int, numbers))
    ):
        return grid.filter_rows([True] * len(numbers) + [False], "of totals")
    return grid


def build_column_error(grid: Grid, row: int = 0) -> MdlError:
    """The error for a table in which nothing identifies the column of words."""
    indices = [index for index in grid.list_filled_columns() if not grid.is_numeric(index)] or [0]
    if grid.header_line:
        unknown = [index for index in indices if not classify_heading(grid.header[index])]
        indices = unknown or indices
        options = format_names((f"--column {index + 1}" for index in indices), "or")
        if len(unknown) > 1 and grid.find_columns(Role.LEXEME, Role.GLOSS):
            paradigms = f"pass `{' '.join(f'--column {index + 1}' for index in indices)}`"
        else:
            paradigms = "name the first column `lexeme`"
        return MdlError(
            "no column is named `word`, `form`, `ipa` or `transcription`",
            grid.locate_header(),
            f"choose the column of words with {options}; for paradigms, {paradigms}",
        )
    choices = [
        f"`--column {index + 1}` reads `{next(filter(None, grid.columns[index]), '')[:30]}`"
        for index in indices[:6]
    ]
    return MdlError(
        "the rows have several fields, and no header says which is the word",
        grid.locate_row(row),
        f"{', '.join(choices)}; repeat --column to read several. If the first row is a header, "
        "give the column's name instead of its position",
    )
