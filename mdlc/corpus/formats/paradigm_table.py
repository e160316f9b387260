"""Paradigms with a header: one form a row (as in Paralex), or one lexeme a row."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from mdlc.corpus.cells import find_count_column, find_word_columns, read_cells, require_words
from mdlc.corpus.grid import Grid
from mdlc.corpus.headings import Role, classify_heading, find_lexeme_column, match_heading
from mdlc.corpus.listing import Labels, Listing
from mdlc.corpus.request import Request
from mdlc.model.diagnostic import MdlError
from mdlc.text.numbers import format_count
from mdlc.text.sheet import unescape_cell
from mdlc.text.symbols import normalize

_GAP = re.compile(r"'?[-‐‑‒–—―−]+|#DEF#|#MISSING#")
_DITTO_MARKS = ('"', "〃", "”", "″")


def read_long_table(request: Request) -> Listing | None:
    if request.header is None:
        return None
    grid = request.grid
    lexeme_columns = grid.find_columns(Role.LEXEME) or grid.find_columns(Role.GLOSS)
    cell_columns = grid.find_columns(Role.CELL)
    if not (lexeme_columns and cell_columns):
        return None
    columns = find_word_columns(grid, request) or match_heading(grid.header, "orth_form")
    if len(columns) != 1 or columns[0] in (lexeme_columns[0], cell_columns[0]):
        return None
    format_name = "Paralex forms" if "phon_form" in grid.header else "paradigms"
    return read_form_rows(
        grid, request, format_name, lexeme_columns[0], cell_columns[0], columns[0]
    )


def read_form_rows(
    grid: Grid,
    request: Request,
    format_name: str,
    lexeme_column: int,
    cell_column: int,
    form_column: int,
) -> Listing:
    grid = require_words(grid, [form_column], request)
    lexemes, lexeme_indices = _index_labels(_read_labels(grid, lexeme_column))
    cells, cell_indices = _index_labels(_read_labels(grid, cell_column))
    grid = _blank_gaps(grid, [form_column])
    pairs = zip(lexeme_indices, cell_indices, strict=True)
    forms = grid.columns[form_column]
    labels = Labels(lexemes, cells, [pair for pair, form in zip(pairs, forms, strict=True) if form])
    grid = grid.filter_rows(forms)
    count_column = find_count_column(grid, [form_column])
    # Paralex gives unattested forms a frequency of 0 or none; those forms are still data.
    if count_column is not None and not {"", "0", "0.0"}.isdisjoint(grid.columns[count_column]):
        count_column = None
    return read_cells(
        grid,
        request,
        format_name,
        [form_column],
        count_column=count_column,
        label_columns=[lexeme_column, cell_column],
        labels=labels,
    )


def read_wide_table(request: Request) -> Listing | None:
    if request.header is None:
        return None
    lexeme_column = find_lexeme_column(request.header.cells)
    if lexeme_column is None and len(request.options.columns) > 1:
        lexeme_column = next(iter(request.grid.find_columns(Role.LEXEME, Role.GLOSS)), None)
    if lexeme_column is None:
        return None
    grid = request.grid
    columns = find_word_columns(grid, request)
    if columns and (not request.options.columns or lexeme_column in columns):
        return None
    if len(columns) == 1:
        if Role.WORD in map(classify_heading, grid.header):
            return None
        return read_cells(_blank_gaps(grid, columns), request, "a table", columns)
    if not (columns or grid.find_columns(Role.CELL)):
        columns = _find_cell_columns(grid, lexeme_column)
    if not columns:
        return None
    cells = tuple(_normalize_label(grid.header[index]) for index in columns)
    name_counts = Counter(cells)
    for index, cell in zip(columns, cells, strict=True):
        if not cell or name_counts[cell] > 1:
            problem = f"repeats the name `{cell}`" if cell else "has forms but no name"
            raise MdlError(
                f"column {index + 1} {problem}",
                grid.locate_header(),
                "give each cell of the paradigm its own name, in one header row",
            )
    lexemes, repeat_count = _number_homonyms(_read_labels(grid, lexeme_column))
    pairs = list(product(range(len(lexemes)), range(len(cells))))
    format_name = "paradigms"
    if repeat_count:
        format_name += f" ({format_count(repeat_count, 'repeated label')} numbered)"
    return read_cells(
        _blank_gaps(grid, columns),
        request,
        format_name,
        columns,
        label_columns=[lexeme_column],
        labels=Labels(lexemes, cells, pairs, is_wide=True),
    )


def _find_cell_columns(grid: Grid, lexeme_column: int) -> list[int]:
    """Every column after the lexeme's, except glosses, notes and numbers."""
    roles = (Role.LEXEME, Role.GLOSS, Role.LANGUAGE, Role.INDEX, Role.METADATA)
    metadata = set(grid.find_columns(*roles))
    return [
        index
        for index in range(lexeme_column + 1, len(grid.columns))
        if index not in metadata
        and not grid.is_numeric(index)
        and (grid.header[index] or any(grid.columns[index]))
    ]


def _blank_gaps(grid: Grid, columns: Sequence[int]) -> Grid:
    blanked = list(grid.columns)
    for index in columns:
        blanked[index] = ["" if _GAP.fullmatch(cell) else cell for cell in blanked[index]]
    return replace(grid, columns=blanked)


def _normalize_label(text: str) -> str:
    return normalize(" ".join(unescape_cell(text).split()))


def _read_labels(grid: Grid, column: int) -> list[str]:
    cells = grid.columns[column]
    normalized = {cell: _normalize_label(cell) for cell in set(cells)}
    labels: list[str] = []
    for row, cell in enumerate(cells):
        if not cell:
            raise MdlError(
                f"this row has no label in {grid.format_columns([column])}",
                grid.locate_row(row),
                'fill it in; a ditto mark (") repeats the label above',
            )
        labels.append(labels[-1] if cell in _DITTO_MARKS and labels else normalized[cell])
    return labels


def _index_labels(labels: list[str]) -> tuple[tuple[str, ...], list[int]]:
    indices = {label: index for index, label in enumerate(dict.fromkeys(labels))}
    return tuple(indices), list(map(indices.__getitem__, labels))


def _number_homonyms(labels: list[str]) -> tuple[tuple[str, ...], int]:
    """Make `labels` distinct (`bank`, `bank 2`), and count those that were renamed."""
    used = set(labels)
    occurrences: Counter[str] = Counter()
    distinct = []
    for label in labels:
        occurrences[label] += 1
        if occurrences[label] > 1:
            while f"{label} {occurrences[label]}" in used:
                occurrences[label] += 1
            used.add(label := f"{label} {occurrences[label]}")
        distinct.append(label)
    return tuple(distinct), len(labels) - len(occurrences)
