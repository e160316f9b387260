"""The argument of every reader: a file, the options, and the views of it that readers share."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NoReturn

from mdlc.corpus.delimited import (
    Header,
    choose_sheet,
    find_header,
    find_unnamed_header,
    read_grid,
)
from mdlc.corpus.grid import Grid
from mdlc.corpus.headings import (
    Role,
    classify_heading,
    find_lexeme_column,
    is_list_heading,
    is_position,
)
from mdlc.corpus.listing import Listing, ReadOptions
from mdlc.corpus.tokenizer import Tokenizer
from mdlc.model.diagnostic import MdlError
from mdlc.text.files import TextFile
from mdlc.text.hints import suggest_name
from mdlc.text.sheet import Sheet, list_readings

type Reader = Callable[[Request], Listing | None]
"""Returns None if the file is not in the reader's format."""


@dataclass(frozen=True)
class CorpusFile(TextFile):
    """A corpus as text. A worksheet is tab-separated text with one line for each row."""

    worksheet: str | None = None
    ignored: tuple[str, ...] = ()


@dataclass(frozen=True)
class Request:
    source: CorpusFile
    options: ReadOptions
    tokenizer: Tokenizer

    @property
    def is_table(self) -> bool:
        """Whether the file's type or the options say that it has columns."""
        return bool(
            self.source.worksheet is not None
            or self.source.name.lower().endswith((".csv", ".tsv"))
            or self.options.columns
            or self.options.where
        )

    @cached_property
    def sheets(self) -> list[Sheet]:
        """The file under each possible separator."""
        if self.source.worksheet is not None:
            return [Sheet(self.source, "\t")]
        sheets, text = list_readings(self.source), self.source.text
        if sheets[0].separator in text or not any(map(is_position, self.options.columns)):
            return sheets
        if self.tokenizer.has_only_singles(text):
            return sheets
        if self.tokenizer.has_spelling_column(text):
            tabbed = re.sub(r"(?m)^ *(\S+) ", r"\1\t", text)
            return [Sheet(replace(self.source, text=tabbed), "\t")]
        return [Sheet(self.source, " ")]

    @cached_property
    def header(self) -> Header | None:
        columns = self.options.columns
        names = [name for name in (*columns, *self._filter_columns) if not is_position(name)]
        if names:
            return find_header(self.sheets, names) or self._raise_missing_column(names[0])
        header = find_header(self.sheets)
        if self.is_table:
            return header or find_unnamed_header(choose_sheet(self.sheets), columns)
        return header if header and _is_unmistakable(header) else None

    @cached_property
    def sheet(self) -> Sheet:
        return self.header.sheet if self.header else choose_sheet(self.sheets)

    @cached_property
    def grid(self) -> Grid:
        """The rows below the header, or all rows, that `--where` selects."""
        return read_grid(self.sheet, self.header).apply_filters(self.row_filters)

    @property
    def row_filters(self) -> list[tuple[str, str]]:
        """The filters of `--where`, except the one that chose the worksheet."""
        is_workbook = self.source.worksheet is not None
        return [pair for pair in self.options.where if not (is_workbook and pair[0] == "sheet")]

    @property
    def _filter_columns(self) -> list[str]:
        return [name for name, _ in self.row_filters]

    def _raise_missing_column(self, name: str) -> NoReturn:
        rows = [row for sheet in self.sheets for row in sheet.top_rows]
        line, cells = max(rows, key=lambda row: (sum(map(bool, row[1])), -row[0]), default=(1, []))
        if header := find_header(self.sheets):
            hint = suggest_name(name, filter(None, header.cells))
            raise MdlError(f"no column is named `{name}`", self.source.span(header.line), hint)
        hint = f"give the position of the column instead, from 1 to {max(len(cells), 1)}"
        raise MdlError(f"no column is named `{name}`", self.source.span(line), hint)


def _is_unmistakable(header: Header) -> bool:
    """In a plain list, `form` or `form, kat` could be words; `form,count` could not."""
    names = [cell for cell in header.cells if cell and not cell[0].isdigit()]
    if len(names) < 2:
        return header.line == 1 and len(header.cells) == 1 and is_list_heading(header.cells[0])
    if header.sheet.separator == "\t" or header.count_known_headings() > 1:
        return True
    if Role.WORD in map(classify_heading, names) or find_lexeme_column(header.cells) is None:
        return False
    return not re.search("[,;] ", header.sheet.source.lines[header.line - 1])
