"""The words in the cells of a grid, for the readers of all tabular formats."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from mdlc.corpus.counts import read_counts
from mdlc.corpus.grid import Grid, format_convert_hint
from mdlc.corpus.headings import (
    classify_heading,
    is_count_heading,
    is_segmented_heading,
    rank_word_heading,
    suggests_transcription,
)
from mdlc.corpus.listing import Labels, Listing, check_size
from mdlc.corpus.request import Request
from mdlc.corpus.tokenizer import QUOTED_SPACE, build_mixed_spacing_error
from mdlc.model.diagnostic import MdlError
from mdlc.text.numbers import format_count
from mdlc.text.sheet import normalize_heading, unescape_cell

_MAX_EXAMINED_ROWS = 1000
_CLDF_BOUNDARY = re.compile(r"(?<!\S)[+_#◦·](?!\S)")
_CLDF_ALIAS = re.compile(r"(?<!\S)[^\s/]++/(?=[^\s/]++(?!\S))")
"""In the token `y/j`, `y` is the source's spelling and `j` is the segment."""
_VARIANT_SEPARATOR = re.compile(r" [/~] ")


def find_word_columns(grid: Grid, request: Request) -> list[int]:
    """Return the columns of `--column`, or else the one with the best heading, if any."""
    if request.options.columns:
        return list(dict.fromkeys(map(grid.resolve_column, request.options.columns)))
    ranks = {
        index: (not any(grid.columns[index]), rank)
        for index, name in enumerate(grid.header)
        if (rank := rank_word_heading(name)) is not None and not grid.is_numeric(index)
    }
    best = [index for index, rank in ranks.items() if rank == min(ranks.values())]
    if len(best) == 1 and not suggests_transcription(grid.header[best[0]]):
        # A column `word` or `form` holds spellings if another column holds transcriptions.
        others = (index for index in grid.list_filled_columns() if index not in ranks)
        best = [*(i for i in others if _may_hold_transcriptions(grid, i, request)), *best]
    if len(best) > 1:
        raise grid.build_ambiguity_error(best)
    return best


def _may_hold_transcriptions(grid: Grid, column: int, request: Request) -> bool:
    if classify_heading(grid.header[column]) or grid.is_numeric(column):
        return False
    text = "\n".join(filter(None, grid.columns[column][:_MAX_EXAMINED_ROWS]))
    is_spaced = request.tokenizer.find_adjacent_singles(text) is not None
    return (
        suggests_transcription(grid.header[column])
        or (is_spaced and request.tokenizer.has_only_singles(text))
        or re.fullmatch(r"(?:/.+/\n)++", text + "\n") is not None
    )


def find_count_column(grid: Grid, word_columns: Sequence[int]) -> int | None:
    indices = [
        index
        for index in grid.list_filled_columns()
        if index not in word_columns
        and is_count_heading(grid.header[index], grid.is_numeric(index))
    ]
    # `count` outranks `frequency`, which may be relative.
    indices.sort(key=lambda index: "freq" in normalize_heading(grid.header[index]))
    if len(indices) > 1 and normalize_heading(grid.header[indices[0]]) == normalize_heading(
        grid.header[indices[1]]
    ):
        raise MdlError(
            f"two columns of counts are named `{grid.header[indices[0]]}`",
            grid.locate_header(),
            "rename or remove one of them",
        )
    return next(iter(indices), None)


def read_count_column(grid: Grid, column: int) -> list[int]:
    numbers = grid.columns[column]
    if not all(numbers):
        raise MdlError(
            "this word has no count, but others have one",
            grid.locate_row(numbers.index("")),
            "fill it in: 1 if the word occurs once",
        )
    return read_counts(numbers, lambda row: grid.locate_row(row, numbers[row]), grid.decimal_comma)


def require_words(grid: Grid, columns: Sequence[int], request: Request) -> Grid:
    """Raise for a row that is empty in all of `columns`, or drop it under `skip_invalid`."""
    if all(grid.columns[columns[0]]):
        return grid
    mask = list(map(any, zip(*(grid.columns[index] for index in columns), strict=True)))
    if all(mask) or request.options.skip_invalid:
        return grid.filter_rows(mask, "with no word")
    raise MdlError(
        f"this row has no word in {grid.format_columns(columns)}",
        grid.locate_row(mask.index(False)),
        f"fill it in, or drop such rows with {format_convert_hint('--skip-unknown')}",
    )


def read_cells(
    grid: Grid,
    request: Request,
    format_name: str,
    columns: Sequence[int],
    *,
    count_column: int | None = None,
    label_columns: Sequence[int] = (),
    labels: Labels | None = None,
) -> Listing:
    """List the words of `columns` row by row. `labels` has one pair for each cell."""
    width = len(columns)
    cells = grid.columns[columns[0]]
    if width > 1:
        cells = list(chain.from_iterable(zip(*(grid.columns[i] for i in columns), strict=True)))
    counts = None
    description = f"{format_name}, {grid.format_columns(columns)}"
    if count_column is not None:
        counts = read_count_column(grid, count_column)
        counts = counts if width == 1 else [count for count in counts for _ in columns]
        description += f", counts in {grid.format_columns([count_column])}"
    used = {*columns, count_column, *label_columns}
    unused = [index for index in grid.list_filled_columns() if index not in used]
    listing = Listing(
        cells,
        counts,
        spaced=False,
        locate=lambda index: grid.locate_row(index // width),
        labels=labels,
        description=description,
        ignored=(*([grid.format_columns(unused)] if unused else []), *grid.ignored),
    )
    is_segmented = all(is_segmented_heading(grid.header[index]) for index in columns)
    listing = _split_cells(listing, request, is_segmented)
    check_size(len(listing.entries), grid.source.name)
    return listing


def _split_cells(listing: Listing, request: Request, is_segmented: bool) -> Listing:
    """Turn a listing of cells into a listing of words. Empty cells have none."""
    tokenizer = request.tokenizer
    if not all(listing.entries):
        listing = listing.select_entries([i for i, cell in enumerate(listing.entries) if cell])
    if not listing.entries:
        return listing
    text = "\n".join(listing.entries)
    if text.count("\n") >= len(listing.entries):
        text = "\n".join(cell.replace("\n", ",") for cell in listing.entries)
    if "'" in text:
        text = "\n".join(map(unescape_cell, text.split("\n")))
    if is_segmented and " " in text:
        listing, text = _remove_cldf_markup(listing, text, request)
    text = tokenizer.remove_enclosures(text.replace("\t", " ").replace("\xa0", " "))
    # A carriage return now separates the alternatives within a cell.
    text = tokenizer.replace_punctuation(text, "\r")
    if tokenizer.characters.isdisjoint("/~"):
        text = _VARIANT_SEPARATOR.sub("\r", text)
    if "\r" in text:
        alternatives = [
            list(filter(None, map(str.strip, cell.split("\r")))) or [original]
            for cell, original in zip(text.split("\n"), listing.entries, strict=True)
        ]
        listing = _expand_entries(listing, alternatives)
        text = "\n".join(listing.entries)
    if " " in text:
        return _split_at_spaces(listing, text, request, is_segmented)
    return replace(listing, entries=_split_lines(text))


def _remove_cldf_markup(listing: Listing, text: str, request: Request) -> tuple[Listing, str]:
    characters = request.tokenizer.characters
    if "/" in text and "/" not in characters:
        text = _CLDF_ALIAS.sub("", text)
    if any(mark in text for mark in "+_#◦·"):
        bare = _CLDF_BOUNDARY.sub(lambda match: match[0] if match[0] in characters else "", text)
        if bare != text:
            return listing.add_ignored("morpheme boundaries"), bare
    return listing, text


def _split_at_spaces(listing: Listing, text: str, request: Request, is_segmented: bool) -> Listing:
    tokenizer, spaced = request.tokenizer, request.options.spaced
    if spaced or (spaced is None and (is_segmented or tokenizer.has_only_singles(text))):
        strict = spaced is None and QUOTED_SPACE not in text
        return replace(listing, entries=_split_lines(text), spaced=True, strict=strict)
    cells = text.split("\n")
    if spaced is None and (index := tokenizer.find_adjacent_singles(text)) is not None:
        # A cell of single segments is one word, even if other cells have no spaces.
        if tokenizer.has_only_singles("\n".join(cell for cell in cells if " " in cell)):
            return replace(listing, entries=_split_lines(text), spaced=True, strict=False)
        raise build_mixed_spacing_error(listing.locate(index))
    words = [_split_lines("\n".join(cell.split())) for cell in cells]
    if listing.labels is None:
        return _expand_entries(listing, words)
    phrases = [index for index, cell in enumerate(words) if len(cell) > 1]
    if phrases and not request.options.skip_invalid:
        raise MdlError(
            f"the form `{listing.entries[phrases[0]]}` has several words",
            listing.locate(phrases[0]),
            f"drop such forms with {format_convert_hint('--skip-unknown')}, or pass `--spaced` to "
            "read each as one word; a comma separates variants",
        )
    listing = _expand_entries(listing, [cell if len(cell) == 1 else [] for cell in words])
    skipped = f"{format_count(len(phrases), 'form')} of several words"
    return listing.add_ignored(skipped) if phrases else listing


def _split_lines(text: str) -> list[str]:
    """Return the lines of `text`, trimmed and with single spaces."""
    text = text.replace(QUOTED_SPACE, " ")
    if "  " in text:
        text = re.sub("  +", " ", text)
    lines = text.split("\n")
    return list(map(str.strip, lines)) if " " in text else lines


def _expand_entries(listing: Listing, words: list[list[str]]) -> Listing:
    """Replace entry `i` by the entries `words[i]`."""
    indices = [index for index, cell in enumerate(words) for _ in cell]
    return replace(listing.select_entries(indices), entries=list(chain.from_iterable(words)))
