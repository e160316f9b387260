"""Any corpus file to one that every command reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from mdlc.api.outputs import PathLike, check_outputs, to_optional_path
from mdlc.api.result import Result, Results
from mdlc.corpus import conversion, profiles, survey
from mdlc.corpus.headings import classify_heading
from mdlc.corpus.listing import ColumnChoice, Listing, ReadOptions
from mdlc.corpus.loading import list_words, read_corpus_file
from mdlc.corpus.writers import check_table_path, format_table, write_table
from mdlc.language.starter import load_features
from mdlc.model.corpus import Corpus
from mdlc.model.diagnostic import MdlError
from mdlc.model.table import Table
from mdlc.render import document

type Filters = Mapping[str, str] | Sequence[str] | str
"""Column names with their values, or strings of the form `NAME=VALUE`."""
type Rows = list[list[str | int]]

_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")


class ConvertedWord(NamedTuple):
    segments: Sequence[str]
    token_count: int
    lexeme: str | None = None
    cell: str | None = None


@dataclass(frozen=True, repr=False)
class Converted(Results[ConvertedWord]):
    """The distinct words of a list, or every form of a paradigm table, in the file's order."""

    items: Sequence[ConvertedWord]
    rows: Rows
    """The output as a table; the first row is its header."""

    @property
    def text(self) -> str:
        """Tab-separated text. A single column needs no header."""
        if len(self.rows[0]) == 1:
            return "".join(f"{word}\n" for (word,) in self.rows[1:])
        return format_table(self.rows)

    def document(self) -> document.Document:
        return [document.Listing(self.text)]

    def json(self) -> Any:
        return [
            {"segments": list(segments), "count": count}
            | ({} if lexeme is None else {"lexeme": lexeme, "cell": cell})
            for segments, count, lexeme, cell in self.items
        ]


@dataclass(frozen=True, repr=False)
class DraftProfile(Result):
    rows: Rows
    """The first row is the header."""

    def document(self) -> document.Document:
        return [document.Listing(format_table(self.rows))]

    def json(self) -> Any:
        keys = [str(name).lower() for name in self.rows[0]]
        return [dict(zip(keys, row, strict=True)) for row in self.rows[1:]]


def convert(
    corpus: PathLike,
    *,
    output: PathLike | None = None,
    column: ColumnChoice = None,
    spaced: bool | None = None,
    where: Filters = (),
    profile: PathLike | None = None,
    lowercase: bool = False,
    strip: Sequence[str] = (),
    skip_unknown: bool = False,
    words: bool = False,
    features: PathLike | None = None,
    keep: Sequence[str] = (),
) -> Converted:
    """Select, transcribe and segment the words of `corpus`, as `init` would segment them."""
    _claim_output(output, [corpus, profile, features])
    kinds = conversion.parse_mark_kinds(_wrap_string(strip))
    options = replace(
        _build_options(column, spaced, where, skip_unknown), strip_tone_numbers="tone" in kinds
    )
    orthography = None if profile is None else profiles.read_profile(Path(profile))
    load_inventory, _ = load_features(to_optional_path(features))
    source = read_corpus_file(Path(corpus), options)
    keep = survey.parse_kept_symbols(_wrap_string(keep), source, load_inventory)
    symbols = orthography.values if orthography else survey.list_own_symbols(load_inventory, keep)
    listing = list_words(source, symbols, options)
    if words:
        listing = replace(listing, labels=None)
    if lowercase:
        listing = conversion.lowercase_entries(listing)
    if orthography:
        listing = conversion.apply_profile(listing, orthography, skip_unknown)
    if kinds:
        listing = conversion.strip_entries(listing, kinds, skip_unknown)
    if skip_unknown:
        listing = conversion.drop_unknown_entries(listing, load_inventory, keep)
    segmented, table, _ = survey.segment_listing(listing, load_inventory, keep)
    converted = _build_result(listing, segmented, table)
    if output is not None:
        has_header = len(converted.rows[0]) > 1 or Path(output).suffix.lower() in _TABLE_SUFFIXES
        write_table(Path(output), converted.rows if has_header else converted.rows[1:])
    return converted


def draft_profile(
    corpus: PathLike,
    *,
    output: PathLike | None = None,
    column: ColumnChoice = None,
    spaced: bool | None = None,
    where: Filters = (),
    lowercase: bool = False,
    skip_unknown: bool = False,
) -> DraftProfile:
    """An orthography profile with a row for each letter of `corpus`, to be edited."""
    _claim_output(output, [corpus])
    if output is not None and Path(output).suffix.lower() == ".xlsx":
        raise MdlError("a profile is a text file", hint="end the output's name in .tsv or .csv")
    if output is not None and Path(output).is_file() and Path(output).stat().st_size:
        raise MdlError(f"`{output}` already exists, and may be edited", hint="name another file")
    options = _build_options(column, spaced, where, skip_unknown)
    listing = list_words(read_corpus_file(Path(corpus), options), (), options)
    if lowercase:
        listing = conversion.lowercase_entries(listing)
    load_inventory, _ = load_features(None)
    inventory = survey.choose_inventory(" ".join(listing.entries), load_inventory)
    rows = profiles.draft_profile(listing.entries, inventory)
    if output is not None:
        write_table(Path(output), rows)
    return DraftProfile(rows)


def _claim_output(output: PathLike | None, inputs: Sequence[PathLike | None]) -> None:
    check_outputs([output], inputs)
    if output is not None:
        check_table_path(Path(output))


def _wrap_string(values: Sequence[str]) -> Sequence[str]:
    return [values] if isinstance(values, str) else values


def _build_options(
    column: ColumnChoice, spaced: bool | None, where: Filters, skip_invalid: bool
) -> ReadOptions:
    if isinstance(where, Mapping):
        where = [f"{name}={value}" for name, value in where.items()]
    filters = []
    for condition in _wrap_string(where):
        name, equals, value = condition.partition("=")
        if not (name.strip() and equals):
            raise MdlError(f"`--where {condition}` is not of the form NAME=VALUE")
        filters.append((name.strip(), value.strip()))
    options = ReadOptions.from_arguments(column, spaced)
    return replace(options, where=tuple(filters), skip_invalid=skip_invalid)


def _build_result(listing: Listing, corpus: Corpus, table: Table) -> Converted:
    segments = list(map(table.symbols, corpus.words))
    paradigms = corpus.paradigms
    rows: Rows
    if paradigms is None:
        items = list(map(ConvertedWord, segments, corpus.counts))
        rows = [["segments"]]
        rows += ([" ".join(word)] for word in segments)
    else:
        counts = listing.counts or [1] * len(paradigms.forms)
        items = [
            ConvertedWord(segments[word], count, paradigms.lexemes[lexeme], paradigms.cells[cell])
            for (lexeme, cell, word), count in zip(paradigms.forms, counts, strict=True)
        ]
        is_wide = listing.labels is not None and listing.labels.is_wide
        if is_wide and not any(map(classify_heading, paradigms.cells)):
            return Converted(items, _list_wide_rows(items, paradigms.lexemes, paradigms.cells))
        items_with_gaps = [
            *items,
            *_list_unfilled_labels(items, paradigms.lexemes, paradigms.cells),
        ]
        rows = [["lexeme", "cell", "segments"]]
        rows += ([w.lexeme or "", w.cell or "", " ".join(w.segments)] for w in items_with_gaps)
    if any(item.token_count > 1 for item in items):
        counts_column: list[str | int] = ["count", *(item.token_count for item in items)]
        for row, count_cell in zip(rows, counts_column, strict=False):
            row.append(count_cell)
    return Converted(items, rows)


def _list_wide_rows(
    items: Sequence[ConvertedWord], lexemes: Sequence[str], cells: Sequence[str]
) -> Rows:
    forms: dict[tuple[str | None, str | None], list[str]] = {}
    for item in items:
        forms.setdefault((item.lexeme, item.cell), []).append(" ".join(item.segments))
    rows: Rows = [["lexeme", *cells]]
    rows += (
        [lexeme, *(", ".join(forms.get((lexeme, c), ())) for c in cells)] for lexeme in lexemes
    )
    return rows


def _list_unfilled_labels(
    items: Sequence[ConvertedWord], lexemes: Sequence[str], cells: Sequence[str]
) -> list[ConvertedWord]:
    """Return a gap for each label that has no form, so that the output keeps the label."""
    filled_lexemes, filled_cells = {item.lexeme for item in items}, {item.cell for item in items}
    pairs = [(lexeme, cells[0]) for lexeme in lexemes if lexeme not in filled_lexemes]
    pairs += [(lexemes[0], cell) for cell in cells if cell not in filled_cells]
    return [ConvertedWord(["—"], 0, lexeme, cell) for lexeme, cell in pairs]
