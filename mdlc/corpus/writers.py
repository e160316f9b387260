"""Tables as CSV, TSV or XLSX files in which no cell is evaluated as a formula."""

import csv
from collections.abc import Iterable, Sequence
from io import BytesIO, StringIO
from pathlib import Path

lazy import xlsxwriter  # type: ignore[import-untyped]

from mdlc.model.diagnostic import LimitError, MdlError, Span
from mdlc.text.files import write_atomically
from mdlc.text.sheet import escape_cell

type Rows = Iterable[Sequence[str | int]]

_UNWRITTEN_SUFFIXES = (".xls", ".xlsb", ".xlsm", ".ods", ".lift", ".json", ".mdl")


def format_table(rows: Rows, separator: str = "\t") -> str:
    """Return delimited text. The corpus readers remove the escapes that `escape_cell` adds."""
    stream = StringIO()
    writer = csv.writer(stream, delimiter=separator, lineterminator="\n")
    writer.writerows([escape_cell(str(cell)) for cell in row] for row in rows)
    return stream.getvalue()


def check_table_path(path: Path) -> None:
    """Raise if the suffix of `path` names a format that `write_table` does not write."""
    if path.suffix.lower() in _UNWRITTEN_SUFFIXES:
        raise MdlError(
            f"cannot write a table as `{path.suffix}`",
            Span(str(path)),
            "end the output's name in .txt, .tsv, .csv or .xlsx",
        )


def write_table(path: Path, rows: Rows) -> None:
    """Write XLSX or CSV if the suffix of `path` says so, and otherwise TSV."""
    check_table_path(path)
    match path.suffix.lower():
        case ".xlsx":
            write_atomically(path, _build_workbook(rows, path))
        case ".csv":
            # Without a byte order mark, Excel decodes IPA in a legacy code page.
            write_atomically(path, format_table(rows, ",").encode("utf-8-sig"))
        case _:
            write_atomically(path, format_table(rows))


def _build_workbook(rows: Rows, path: Path) -> bytes:
    stream = BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        text_format = workbook.add_format({"num_format": "@"})
        for row_index, row in enumerate(rows):
            for column_index, cell in enumerate(row):
                if isinstance(cell, int):
                    status = sheet.write_number(row_index, column_index, cell)
                else:
                    status = cell and sheet.write_string(row_index, column_index, cell, text_format)
                if status:
                    raise LimitError(
                        f"row {row_index + 1:,} exceeds the size limits of an .xlsx worksheet",
                        Span(str(path)),
                        "end the output's name in .csv or .tsv",
                    )
    return stream.getvalue()
