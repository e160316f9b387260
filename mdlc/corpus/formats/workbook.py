"""One worksheet of a workbook, as tab-separated text."""

import csv
import zipfile
from collections.abc import Iterable
from io import BytesIO, StringIO

lazy import python_calamine

from mdlc.corpus.delimited import MAX_CELLS, find_header
from mdlc.corpus.grid import format_convert_hint
from mdlc.corpus.headings import is_position
from mdlc.corpus.listing import ReadOptions
from mdlc.corpus.request import CorpusFile
from mdlc.model.diagnostic import LimitError, MdlError, Span
from mdlc.text.hints import format_names, suggest_name
from mdlc.text.sheet import Sheet

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".ods")
MAX_UNPACKED_BYTES = 512 * 2**20


def read_workbook(data: bytes, file_name: str, options: ReadOptions) -> CorpusFile:
    """Return the worksheet of `--where sheet=NAME`, or else the only one that holds a corpus."""
    try:
        worksheets = _read_worksheets(data, file_name)
    except (python_calamine.CalamineError, zipfile.BadZipFile, OSError) as error:
        raise MdlError(
            f"cannot read `{file_name}` as a workbook: {error}",
            Span(file_name),
            'save it again as .xlsx with no password, or as "CSV UTF-8"',
        ) from None
    name = _choose_worksheet(worksheets, file_name, options)
    others = [other for other in worksheets if other != name]
    ignored = (f"sheet{'s' * (len(others) > 1)} {format_names(others)}",) if others else ()
    return CorpusFile(file_name, worksheets.get(name, ""), name, ignored)


def _read_worksheets(data: bytes, file_name: str) -> dict[str, str]:
    """Return the text of each visible worksheet that is not empty."""
    with zipfile.ZipFile(BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            message = f"the workbook unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MiB"
            raise LimitError(message, Span(file_name), 'save the words as "CSV UTF-8"')
    workbook = python_calamine.CalamineWorkbook.from_filelike(BytesIO(data))
    texts = {}
    for metadata in workbook.sheets_metadata:
        if (
            metadata.visible == python_calamine.SheetVisibleEnum.Visible
            and metadata.typ == python_calamine.SheetTypeEnum.WorkSheet
        ):
            sheet = workbook.get_sheet_by_name(metadata.name, load_merged_cells=False)
            last_row, last_column = sheet.end or (0, 0)
            if (last_row + 1) * (last_column + 1) > MAX_CELLS:
                message = f"the sheet `{metadata.name}` passes the limit of {MAX_CELLS:,} cells"
                raise LimitError(message, Span(file_name), "clear the cells outside the table")
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            texts[metadata.name] = _format_rows(rows)
    return {name: text for name, text in texts.items() if text.strip()}


def _format_rows(rows: Iterable[Iterable[object]]) -> str:
    stream = StringIO()
    writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
    for row in rows:
        cells = list(map(_format_cell, row))
        writer.writerow(cells if any(cells) else ())
    return stream.getvalue()


def _format_cell(value: object) -> str:
    if isinstance(value, str):
        return value if value.isprintable() else ", ".join(value.replace("\0", "�").splitlines())
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, python_calamine.CellError):
        return value.value
    return str(value).upper()


def _choose_worksheet(worksheets: dict[str, str], file_name: str, options: ReadOptions) -> str:
    names = [value for key, value in options.where if key == "sheet"]
    for name in names:
        if name not in worksheets:
            hint = suggest_name(name, worksheets)
            raise MdlError(f"no sheet with data is named `{name}`", Span(file_name), hint)
    if not names and len(worksheets) > 1:
        columns = [column for column in options.columns if not is_position(column)]
        names = [
            name
            for name, text in worksheets.items()
            if find_header([Sheet(CorpusFile(file_name, text), "\t")], columns)
        ]
    names = names or list(worksheets) or [""]
    if len(names) > 1:
        raise MdlError(
            f"the sheets {format_names(names)} could each hold the corpus",
            Span(file_name),
            f"choose one with {format_convert_hint('--where', f'sheet={names[0]}')}",
        )
    return names[0]
