"""Description lengths and analyses."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from math import isinf

import numpy as np

from mdlc.automata.transducer import Packed, filter_items
from mdlc.evaluate.parse import Columns
from mdlc.model.form import BOUNDARY
from mdlc.model.grammar import Metric
from mdlc.model.score import Score
from mdlc.render.document import (
    Cell,
    Document,
    Grid,
    Heading,
    Items,
    Paragraph,
    Styled,
    serialize_bits,
)
from mdlc.text.numbers import format_bits, format_count
lazy from mdlc.automata.texts import TextColumn
lazy from mdlc.render.bulk_grid import BulkRows

PARTS = ("lexicon", "phonology", "data")
PARSE_HEADER = ("word", "bits", "underlying", "surface", "states")
MAX_NAMED_UNDERIVABLE = 1000


def serialize_score(score: Score) -> dict[str, object]:
    bits = {part: serialize_bits(getattr(score, part)) for part in (*PARTS, "total")}
    return {**bits, "underivable": list(score.underivable)}


def compute_weighted_parts(score: Score, metric: Metric) -> dict[str, float]:
    return {part: getattr(metric, part) * getattr(score, part) for part in PARTS}


def is_weighted(metric: Metric) -> bool:
    return any(getattr(metric, part) != 1 for part in PARTS)


def build_score_grid(score: Score, metric: Metric) -> Grid:
    total = Styled("total", "strong"), Styled(format_bits(score.total), "strong")
    rows: list[Sequence[Cell]] = [(part, format_bits(getattr(score, part))) for part in PARTS]
    if not is_weighted(metric):
        return Grid(("part", "bits"), [*rows, total], numeric=(1,), footed=True)
    rows = [
        (*row, f"× {getattr(metric, part):g}", format_bits(bits))
        for row, (part, bits) in zip(
            rows, compute_weighted_parts(score, metric).items(), strict=True
        )
    ]
    rows.append((total[0], "", "", total[1]))
    return Grid(("part", "bits", "weight", "weighted"), rows, numeric=(1, 2, 3), footed=True)


def build_underivable_document(words: Sequence[str], nearest: Mapping[str, str]) -> Document:
    if not words:
        return []
    document: Document = [Heading("Underivable", format_count(len(words), "word"))]
    if nearest:
        document.append(Grid(("word", "nearest derivable form"), list(nearest.items())))
    if others := [word for word in words[:MAX_NAMED_UNDERIVABLE] if word not in nearest]:
        document += [Paragraph("and")] * bool(nearest) + [Items(others)]
    if len(words) > MAX_NAMED_UNDERIVABLE:
        rest = f"and {len(words) - MAX_NAMED_UNDERIVABLE:,} more, which `--json` lists."
        document.append(Paragraph(rest, "faint"))
    return document


def build_parses_grid(parses: Columns) -> Grid:
    return Grid(PARSE_HEADER, _build_bulk_rows(parses) or _list_parse_rows(parses), numeric=(1,))


def _build_bulk_rows(parses: Columns) -> BulkRows | None:
    """Return None unless `parses` are many and in arrays. These rows have no colour."""
    match parses:
        case Columns(
            TextColumn(is_large=True) as words,
            bits,
            TextColumn() as morphemes,
            TextColumn() as pieces,
            TextColumn() as states,
        ):
            values, indices = np.unique(bits, return_inverse=True)
            numbers = Packed(np.arange(len(bits) + 1), indices.astype(np.int32))
            is_empty = np.diff(morphemes.rows.first) == 0
            pieces = replace(
                pieces,
                rows=filter_items(pieces.rows, np.repeat(~is_empty, np.diff(pieces.rows.first))),
            )
            return BulkRows(
                [
                    words,
                    TextColumn(list(map(format_bits, values.tolist())), numbers),
                    morphemes.replace_text(BOUNDARY, "+").fill_rows(
                        np.isinf(values)[indices], "underivable"
                    ),
                    pieces.replace_text(BOUNDARY, "+"),
                    states.replace_text(BOUNDARY, " "),
                ]
            )
    return None


def _list_parse_rows(parses: Columns) -> list[Sequence[Cell]]:
    shown, listed = cache(format_bits), cache(lambda states: states.replace(BOUNDARY, " "))
    return [
        (word, "∞", Styled("underivable", "bad"), "", "")
        if isinf(bits)
        else (
            word,
            shown(bits),
            morphemes.replace(BOUNDARY, "+"),
            pieces.replace(BOUNDARY, "+") if morphemes else "",
            listed(states),
        )
        for word, bits, morphemes, pieces, states in zip(*parses[:-1], strict=True)
    ]


def build_part_rows(scores: Sequence[Score], metric: Metric) -> list[Sequence[Cell]]:
    """A row for each part, and in it a column for each score."""
    return [
        (
            f"{part} (× {getattr(metric, part):g})" if is_weighted(metric) else part,
            *(format_bits(getattr(score, part)) for score in scores),
        )
        for part in PARTS
    ]
