"""Rows of several fields with no header: UniMorph, WikiPron, and spellings with `/IPA/`."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import chain

from mdlc.corpus.cells import read_cells, require_words
from mdlc.corpus.counts import NUMBER
from mdlc.corpus.delimited import choose_sheet, find_first_row, read_grid
from mdlc.corpus.formats.paradigm_table import read_form_rows
from mdlc.corpus.formats.word_table import build_column_error
from mdlc.corpus.grid import Grid
from mdlc.corpus.headings import classify_heading
from mdlc.corpus.listing import Listing
from mdlc.corpus.request import Request
from mdlc.text.sheet import Sheet

_UNIMORPH_TAGS = re.compile(r"[A-Z0-9][^\s]*")
_ENCLOSED = re.compile(r"/[^/].*/|\[.+\]")
_SPELLING_BEFORE_IPA = re.compile(r"^([^/\[\t\n]+) (?=[/\[][^/\n]+[/\]])", re.MULTILINE)


def _read_fields(request: Request, is_format_row: Callable[[list[str]], object]) -> Grid | None:
    """Return all rows if the filled cells of the first one satisfy `is_format_row`.

    These formats take precedence over headers, because their words may be `form` or `word`.
    """
    if request.options.columns:
        return None
    sheet = choose_sheet(request.sheets)
    first = find_first_row(sheet)
    if first is None or not (sheet.separator == "\t" or request.is_table):
        return None
    if not is_format_row(first.cells):
        return None
    return read_grid(sheet, None).apply_filters(request.row_filters)


def read_unimorph(request: Request) -> Listing | None:
    """Lemma, form, tags, and in some files a segmentation."""

    def is_format_row(cells: list[str]) -> bool:
        if len(cells) < 3 or NUMBER.fullmatch(cells[0]) or NUMBER.fullmatch(cells[2]):
            return False
        is_header = classify_heading(cells[2]) or (
            cells[1] != cells[1].lower() and ";" not in cells[2]
        )
        return not is_header and _UNIMORPH_TAGS.fullmatch(cells[2]) is not None

    grid = _read_fields(request, is_format_row)
    if grid is None or len(grid.list_filled_columns()) > 4:
        return None
    tags = set(grid.columns[2])
    if not all(map(_UNIMORPH_TAGS.fullmatch, tags)) or not any(";" in tag for tag in tags):
        return None
    return read_form_rows(grid, request, "UniMorph paradigms", 0, 2, 1)


def read_pronunciations(request: Request) -> Listing | None:
    """A spelling, and then either spaced segments or a transcription in slashes or brackets."""
    tokenizer = request.tokenizer

    def is_format_row(cells: list[str]) -> bool:
        if len(cells) < 2 or any(cells[2:]) or any(map(NUMBER.fullmatch, cells)):
            return False
        return bool(
            cells[1] and (_ENCLOSED.match(cells[1]) or tokenizer.has_only_singles(cells[1]))
        )

    grid = _read_fields(request, is_format_row)
    if grid is None or grid.list_filled_columns() != [0, 1]:
        return None
    spellings, transcriptions = grid.columns[:2]
    text = "\n".join(transcriptions)
    if all(map(_ENCLOSED.fullmatch, filter(None, transcriptions))):
        if all(map(_ENCLOSED.fullmatch, spellings)):
            return None
        format_name = "spellings with transcriptions"
    elif " " in text and tokenizer.has_only_singles(text):
        spelling_text = "\n".join(spellings)
        if " " in spelling_text and tokenizer.has_only_singles(spelling_text):
            return None
        format_name = "WikiPron"
    else:
        return None
    return read_cells(require_words(grid, [1], request), request, format_name, [1])


def read_inline_pronunciations(request: Request) -> Listing | None:
    """As `read_pronunciations`, with a space between the spelling and `/IPA/` on every line."""
    text = request.source.text
    if request.is_table or not _SPELLING_BEFORE_IPA.match(text[:1000].lstrip()):
        return None
    source = replace(request.source, text=_SPELLING_BEFORE_IPA.sub(r"\1\t", text))
    return read_pronunciations(replace(request, source=source))


def reject_unknown_fields(request: Request) -> None:
    """Raise if a row has several fields besides a count, as one of them may be a gloss."""
    separator = request.sheet.separator if request.is_table else "\t"
    if separator not in request.source.text:
        return
    # A quick search that most lists with counts fail.
    if not re.search(rf"{re.escape(separator)} *+[^\s0-9{separator}]", request.source.text):
        return
    grid = read_grid(Sheet(request.source, separator), None)
    for row, cells in enumerate(zip(*grid.columns, strict=True)):
        if sum(bool(cell) and not NUMBER.fullmatch(cell) for cell in cells) > 1:
            # The separator may stand between the segments of one word.
            if all(map(request.tokenizer.is_single, filter(None, chain(*grid.columns)))):
                return
            raise build_column_error(grid, row)
