"""CSV and TSV files as spreadsheets save them."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from mdlc.model.diagnostic import MdlError
from mdlc.text.files import TextFile

SEPARATORS = "\t,;|"
TOP_ROWS = 50
"""The number of non-empty rows that are searched for a header."""

_NEEDS_ESCAPE = re.compile(r"'*(?:[-=+@#]|//)")
"""The start of a formula in a spreadsheet, or of a comment in a corpus."""


@dataclass(frozen=True)
class Sheet:
    source: TextFile
    separator: str

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Yield each row, empty ones too, with its first line number. Cells are not trimmed."""
        return self._parse_lines(self.source.lines)

    def _parse_lines(self, lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
        line = 1
        ditto = re.compile(rf'(?<![^{self.separator}])" *(?![^{self.separator}])')
        # With a comma separator, `a,",",b` is a quoted comma, so only an odd number of quotes
        # can include a ditto mark. Nobody quotes a lone tab.
        ditto_mask = -1 if self.separator == "\t" else 1

        def quote_dittos() -> Iterator[str]:
            """A cell that is one quotation mark is a ditto mark, and opens no quoted cell."""
            for number, text in enumerate(lines, 1):
                if text.count('"') & ditto_mask and number == line:
                    text = ditto.sub('""""', text)
                yield text + "\n"

        reader = csv.reader(quote_dittos(), delimiter=self.separator, skipinitialspace=True)
        try:
            for cells in reader:
                if reader.line_num > line:
                    self._check_quotes(line, reader.line_num, len(cells))
                yield line, cells
                line = reader.line_num + 1
        except csv.Error:
            raise self._build_quote_error(line) from None

    @cached_property
    def top_rows(self) -> list[tuple[int, list[str]]]:
        """The first nonempty rows, trimmed, up to one that is invalid with this separator."""
        top = []
        rows = self._parse_lines(match[1] for match in re.finditer("(.*)\n?", self.source.text))
        try:
            for line, cells in islice(filter(lambda row: any(row[1]), rows), TOP_ROWS):
                top.append((line, [cell.strip() for cell in cells]))
        except MdlError:
            top.append((len(self.source.lines), []))
        return top

    def _check_quotes(self, first: int, last: int, cell_count: int) -> None:
        """Raise if the multi-line cell in lines `first` to `last` is due to a stray quote."""
        lines = self.source.lines[first - 1 : last]
        try:
            next(csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True))
        except csv.Error:
            raise self._build_quote_error(first) from None
        # Two stray quotes are valid CSV, but every line between them is a complete row.
        separator = re.compile(re.escape(self.separator) + "(?! )")
        if all(len(separator.findall(line)) >= cell_count - 1 > 0 for line in lines if line):
            raise self._build_quote_error(first)

    def _build_quote_error(self, line: int) -> MdlError:
        return MdlError(
            "a cell in this row has no end",
            self.source.span(line),
            'close or remove the quotation mark (") that opens it',
        )


def list_readings(source: TextFile) -> list[Sheet]:
    """The file under each separator that it might use."""
    used = [separator for separator in SEPARATORS if separator in source.text]
    return [Sheet(source, separator) for separator in used or ","]


def normalize_heading(cell: str) -> str:
    """A column's name without the case, spacing and punctuation that vary between authors."""
    return " ".join(re.findall(r"[^\W_]+", cell.casefold()))


def escape_cell(text: str) -> str:
    """Prefix an apostrophe to `text` if it would be read as a formula or a comment."""
    return "'" + text if _NEEDS_ESCAPE.match(text) else text


def unescape_cell(text: str) -> str:
    """The inverse of `escape_cell`."""
    return text[1:] if text.startswith("'") and _NEEDS_ESCAPE.match(text) else text
