"""Finding the names and rows of a feature table in a CSV or TSV file."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mdlc.features.tables import VALUES, RowErrors, build_table
from mdlc.model.diagnostic import LimitError, MdlError, Span
from mdlc.model.table import Table
from mdlc.text.files import TextFile
from mdlc.text.sheet import Sheet, list_readings, normalize_heading
from mdlc.text.symbols import is_mark

MAX_CELLS = 8_000_000

_SIGNS = frozenset(cell for cell, value in VALUES.items() if value != "0")
_MISTAKEN_VALUE = re.compile(r"[-+]?1|yes|no|true|false|[yntfx±?]|#\S+[?!]|Err:\d+", re.IGNORECASE)
_CONTOUR = re.compile(r"[-+0](,[-+0])+")
_SYMBOL_HEADINGS = ("unicode", "segment", "segments", "phoneme", "ipa", "symbol", "phone", "sound")
_CODE_POINTS = re.compile(r"(?:(?:U\+|0x|\\u)?[0-9A-F]{4,}[ ,+]*|\d+)++", re.IGNORECASE)
_REMARK_HEADING = re.compile(
    "note|comment|remark|example|description|gloss|source|allophone|marginal"
)
_FEW_WORDS = re.compile(r"\[?\w+(?:[-. ]+\w+){0,2}\]?")


class _Cell(NamedTuple):
    text: str
    line: int


_Grid = list[list[_Cell]]


def read_table(path: Path, row_errors: RowErrors | None = None) -> Table:
    """The table in a CSV or TSV file, with a row or a column for each segment.

    `row_errors` is as in `build_table`.
    """
    source = TextFile.read(path)
    grid, notes = _read_grid(max(list_readings(source), key=_count_values))
    columns = [list(cells) for cells in zip(*grid, strict=True) if _holds_data(cells)]
    if _are_segments(columns):
        for note in filter(_may_name_a_feature, notes):
            raise _build_unfilled_error(note, source, "; if it is a subheading, put `#` before it")
        grid = columns
    header, *body = grid
    features = _find_feature_columns(header, body, source)
    symbols = _find_symbol_column(header, body, features)

    def locate_cell(cell: _Cell) -> Span:
        return source.span(cell.line, cell.text)

    return build_table(
        [
            (_convert_to_feature_name(header[column].text), locate_cell(header[column]))
            for column in features
        ],
        [
            (row[symbols].text, [row[c].text for c in features], source.span(row[symbols].line))
            for row in body
        ],
        row_errors,
    )


def _count_values(sheet: Sheet) -> int:
    return sum(cell in VALUES for _, cells in sheet.top_rows for cell in cells)


def _read_grid(sheet: Sheet) -> tuple[_Grid, list[_Cell]]:
    """The header and the rows of values, all of one width; and how each note among them begins."""
    _check_cells(
        sheet.source.text.count(sheet.separator) + sheet.source.text.count("\n"), sheet.source
    )
    rows = [
        [_Cell(_resolve_contour(cell.strip()), line) for cell in cells]
        for line, cells in sheet.rows()
        if "".join(cells).strip()
    ]
    if not any(cell.text in _SIGNS for row in rows for cell in row[1:]):
        raise _build_no_values_error(sheet.source)
    valued = [index for index, row in enumerate(rows) if any(c.text in VALUES for c in row[1:])]
    filled = [sum(bool(cell.text) for cell in row) for row in rows]
    if valued[0] == 0:
        raise MdlError(
            "the table has no header",
            sheet.source.span(rows[0][0].line),
            "add a first row with the name of each feature",
        )
    top = max(range(valued[0]), key=lambda index: (filled[index], index))
    names = [cell.text for cell in rows[top]]
    body = [row for row in rows[top + 1 :] if [cell.text for cell in row] != names]
    rows = [rows[top], *(row for row in body if not _is_note(row))]
    width = max(map(len, rows))
    _check_cells(width * len(rows), sheet.source)
    if all(len(row) == len(rows[0]) + 1 and row[-1].text for row in rows[1:]):
        rows[0].insert(0, _Cell("", rows[0][0].line))  # R writes no cell above the row names.
    grid = [row + [_Cell("", row[0].line)] * (width - len(row)) for row in rows]
    return grid, [next(cell for cell in row if cell.text) for row in body if _is_note(row)]


def _check_cells(cells: int, source: TextFile) -> None:
    if cells > MAX_CELLS:
        raise LimitError(
            f"the table passes the limit of {MAX_CELLS:,} cells",
            Span(source.name),
            "keep the rows of your language and delete the rest",
        )


def _resolve_contour(cell: str) -> str:
    """PHOIBLE writes a contour as `-,+`. The segment as a whole has neither value."""
    if "," in cell and _CONTOUR.fullmatch(cell):
        return cell[0] if len(set(cell.split(","))) == 1 else "0"
    return cell


def _is_note(row: list[_Cell]) -> bool:
    """A remark or a subheading such as `Vowels`. A short lone symbol is a row left unfinished."""
    filled = [cell.text for cell in row if cell.text]
    if any(cell.text in VALUES for cell in row[1:]):
        return False
    letters = sum(not is_mark(character) for character in filled[0])
    return filled[0].startswith(("#", "//")) or (len(filled) == 1 and letters > 4)


def _may_name_a_feature(note: _Cell) -> bool:
    return bool(_FEW_WORDS.fullmatch(note.text)) and not _REMARK_HEADING.search(
        normalize_heading(note.text)
    )


def _holds_data(column: Sequence[_Cell]) -> bool:
    if _REMARK_HEADING.search(normalize_heading(column[0].text)):
        return any(cell.text in _SIGNS for cell in column)
    return any(cell.text for cell in column)


def _are_segments(columns: _Grid) -> bool:
    """Feature names are plain words; symbols are shorter, or are not ASCII."""

    def measure_text_share(cells: list[_Cell]) -> float:
        return sum(bool(re.match("[A-Za-z]{3}", c.text)) for c in cells) / max(len(cells), 1)

    return (
        measure_text_share(columns[0][1:])
        > 0.5
        > measure_text_share([column[0] for column in columns[1:]])
    )


def _find_feature_columns(header: list[_Cell], body: _Grid, source: TextFile) -> list[int]:
    """The columns of values. Those around them, such as PHOIBLE's `LanguageName`, are left out."""
    cells = [
        [row[column].text for row in body if row[column].text] for column in range(len(header))
    ]
    # The first column holds the symbols, unless another is headed so.
    min_column = (
        0 if any(normalize_heading(cell.text) in _SYMBOL_HEADINGS for cell in header[1:]) else 1
    )
    signed = [
        column
        for column, texts in enumerate(cells)
        if column >= min_column
        and not _SIGNS.isdisjoint(texts)
        and 2 * sum(t in VALUES for t in texts) >= len(texts)
    ]
    if not signed:
        raise _build_no_values_error(source)

    def is_signless_feature(column: int) -> bool:
        """All `0`; or named, and never filled in or filled with such things as 1 and `yes`."""
        name, texts = normalize_heading(header[column].text), cells[column]
        if texts and all(VALUES.get(text) == "0" for text in texts):
            return True
        named = bool(name) and name not in _SYMBOL_HEADINGS and not _REMARK_HEADING.search(name)
        return named and all(map(_is_meant_as_value, texts))

    first, last = signed[0], signed[-1]
    while first > min_column and is_signless_feature(first - 1):
        first -= 1
    while last + 1 < len(cells) and is_signless_feature(last + 1):
        last += 1
    # A column among the features is one, whatever it holds: its mistakes must not drop it.
    features = [
        column
        for column, texts in enumerate(cells[first:], first)
        if (column <= last and (texts or header[column].text))
        or (texts and all(map(_is_meant_as_value, texts)))
    ]
    for column in features:
        if not cells[column]:
            raise _build_unfilled_error(header[column], source)
        if not header[column].text:
            stray = next(row[column] for row in body if row[column].text)
            raise MdlError(
                f"the value in column {column + 1} has no feature name above it",
                source.span(stray.line),
                "name the feature in the header, or remove the value",
            )
    return features


def _is_meant_as_value(text: str) -> bool:
    return text in VALUES or bool(_MISTAKEN_VALUE.fullmatch(text))


def _build_unfilled_error(feature: _Cell, source: TextFile, otherwise: str = "") -> MdlError:
    return MdlError(
        f"the feature `{feature.text}` has no values",
        source.span(feature.line, feature.text),
        f"give each segment `+`, `-` or `0` (unspecified), or delete the feature{otherwise}",
    )


def _find_symbol_column(header: list[_Cell], body: _Grid, features: list[int]) -> int:
    """A column headed `Unicode` may hold symbols or their code points."""
    named = {
        normalize_heading(cell.text): column
        for column, cell in enumerate(header)
        if column not in features
        and not all(_CODE_POINTS.fullmatch(row[column].text) for row in body if row[column].text)
    }
    unnamed = features[0] - 1
    return next((named[name] for name in _SYMBOL_HEADINGS if name in named), unnamed)


def _build_no_values_error(source: TextFile) -> MdlError:
    return MdlError(
        f"`{source.name}` is not a feature table: it has no columns of `+` and `-`",
        Span(source.name),
        "write a header of feature names, then a row for each segment with the values `+`, `-` or "
        "`0` (unspecified), and commas or tabs between the cells",
    )


def _convert_to_feature_name(cell: str) -> str:
    """`delayed release` is `delayed_release` in a grammar."""
    return re.sub(r"[\s!-/:-@\[-^`{-~]+", " ", cell).strip().replace(" ", "_") or cell
