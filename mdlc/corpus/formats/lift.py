"""LIFT dictionaries, as FieldWorks and WeSay export them.

An entry is a row. Each writing system of its lexical unit, citation form and pronunciation is a
column, named like `lexical-unit:qaa-fonipa`.
"""

import re
from dataclasses import dataclass, field, replace
lazy from xml.parsers import expat

from mdlc.corpus.cells import read_cells, require_words
from mdlc.corpus.grid import Grid
from mdlc.corpus.listing import Listing
from mdlc.corpus.request import Request
from mdlc.model.diagnostic import LimitError, MdlError, Span
from mdlc.text.files import TextFile
from mdlc.text.numbers import format_count

MAX_WRITING_SYSTEMS = 100

_ROOT = re.compile(r"\s*+(?:<\?.*?\?>\s*+|<!--.*?-->\s*+)*+<(?:lift\b|!DOCTYPE lift\b)", re.DOTALL)
_FIELDS = ("pronunciation", "lexical-unit", "citation")
"""In order of preference."""
_BOUND_TYPE = re.compile("fix|clitic|bound")


@dataclass
class _Entry:
    line: int
    is_word: bool
    forms: dict[str, str] = field(default_factory=dict)


def read_lift(request: Request) -> Listing | None:
    if not _ROOT.match(request.source.text):
        return None
    all_entries = _parse_entries(request.source)
    entries = [entry for entry in all_entries if entry.is_word]
    header = list(dict.fromkeys(name for entry in entries for name in entry.forms))
    if not header:
        raise MdlError("the dictionary has no entry with a form", Span(request.source.name))
    if len(header) > MAX_WRITING_SYSTEMS:
        message = f"the dictionary has more than {MAX_WRITING_SYSTEMS} writing systems"
        raise LimitError(message, Span(request.source.name))
    columns = [[entry.forms.get(name, "").strip(", \n") for entry in entries] for name in header]
    grid = Grid(request.source, header, 0, [entry.line for entry in entries], columns)
    if skipped_count := len(all_entries) - len(entries):
        grid = replace(grid, ignored=(format_count(skipped_count, "bound or deleted form"),))
    grid = grid.apply_filters(request.row_filters)
    indices = list(map(grid.resolve_column, request.options.columns)) or [_choose_column(grid)]
    return read_cells(require_words(grid, indices, request), request, "a LIFT dictionary", indices)


def _choose_column(grid: Grid) -> int:
    """Prefer transcriptions to spellings, and among those the column with the fewest gaps."""

    def rank_column(index: int) -> tuple[bool, int, int]:
        field_name, _, language = grid.header[index].partition(":")
        is_spelling = "fonipa" not in language and field_name != "pronunciation"
        return is_spelling, grid.columns[index].count(""), _FIELDS.index(field_name)

    ranks = list(map(rank_column, range(len(grid.header))))
    best = [index for index, rank in enumerate(ranks) if rank == min(ranks)]
    if len(best) > 1:
        raise grid.build_ambiguity_error(best)
    return best[0]


def _parse_entries(source: TextFile) -> list[_Entry]:
    parser = expat.ParserCreate("utf-8")
    entries: list[_Entry] = []
    path: list[str] = []
    column = ""

    def start_element(name: str, attributes: dict[str, str]) -> None:
        nonlocal column
        path.append(name)
        if len(path) > 4 or path[1:2] != ["entry"]:
            return
        match path[2:]:
            case []:
                entries.append(_Entry(parser.CurrentLineNumber, "dateDeleted" not in attributes))
            case ["trait"] if attributes.get("name") == "morph-type":
                entries[-1].is_word &= not _BOUND_TYPE.search(attributes.get("value", ""))
            case [field_name, "form"] if field_name in _FIELDS:
                column = f"{field_name}:{attributes.get('lang', '')}"
                forms = entries[-1].forms
                forms[column] = forms.get(column, "") + ","

    def add_text(text: str) -> None:
        match path[1:5]:
            case ["entry", field_name, "form", "text"] if field_name in _FIELDS:
                entries[-1].forms[column] += text

    def reject_doctype(*_: object) -> None:
        span = source.span(parser.CurrentLineNumber)
        raise MdlError("a LIFT file has no DOCTYPE", span, "remove this declaration")

    parser.buffer_text = True
    parser.StartElementHandler = start_element
    parser.EndElementHandler = lambda _: path.pop()
    parser.CharacterDataHandler = add_text
    parser.StartDoctypeDeclHandler = reject_doctype
    try:
        parser.Parse(source.text, True)
    except expat.ExpatError as error:
        raise MdlError(
            f"the file is not well-formed XML: {expat.ErrorString(error.code)}",
            source.span(min(error.lineno, len(source.lines))),
            "export the dictionary again",
        ) from None
    return entries
