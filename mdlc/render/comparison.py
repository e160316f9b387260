"""Rival grammars side by side."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import isinf

from mdlc.evaluate.compare import Rival, Rivalry
from mdlc.render.document import (
    Block,
    Cell,
    Document,
    Grid,
    Heading,
    Paragraph,
    Styled,
    format_truncated,
    serialize_bits,
)
from mdlc.render.grammar import describe_table_size, format_metric
from mdlc.render.score import (
    PARTS,
    build_part_rows,
    compute_weighted_parts,
    is_weighted,
    serialize_score,
)
from mdlc.text.numbers import format_bits, format_count


def build_comparison_document(rivalry: Rivalry) -> Document:
    rivalry = _strip_directory(rivalry)
    return [
        *(Paragraph(note, "warning") for note in list_rescoring_notes(rivalry)),
        _build_parts_grid(rivalry),
        *_describe_verdicts(rivalry),
        *_describe_deciding_words(rivalry),
        Heading("Rival criteria", "among the grammars that derive the corpus"),
        _build_criteria_grid(rivalry),
    ]


def serialize_comparison(rivalry: Rivalry) -> dict[str, object]:
    criteria = {name: [r.name for r in chosen] for name, chosen in rivalry.criteria.items()}
    return {
        "grammars": [
            {"name": rival.name, **serialize_score(rival.score), "entropy": rival.entropy}
            for rival in rivalry.rivals
        ],
        "criteria": criteria,
        "words": [
            {
                "word": word,
                "count": count,
                "bits": [*map(serialize_bits, bits)],
                "underlying": [*forms],
            }
            for word, count, bits, forms in rivalry.words
        ],
        "notes": list(list_rescoring_notes(rivalry)),
    }


def list_rescoring_notes(rivalry: Rivalry) -> Iterator[str]:
    table, rivals = rivalry.table, rivalry.rivals
    if any(rival.other_table for rival in rivals):
        size = describe_table_size(table)
        yield f"The feature tables differ, so all are rescored on their union: {size}."
    if any(rival.other_metric for rival in rivals):
        metric = format_metric(rivalry.metric)
        yield f"The metrics differ, so all are rescored under that of {rivals[0].name}: {metric}."
    for rival in rivals:
        if rival.own_derivations:
            yield (
                f"On the union, {rival.name} would lose words that it derives. Its lexicon and "
                "phonology are priced on the union, and its words derived on its own table."
            )


def _strip_directory(rivalry: Rivalry) -> Rivalry:
    """Names head columns, so the directory that all the files share is left out."""
    names = _list_names(rivalry.rivals)
    directories = (names[0][: end + 1] for end, mark in enumerate(names[0]) if mark == os.sep)
    shared = max(
        (len(f) for f in directories if all(name.startswith(f) for name in names)), default=0
    )
    rivals = (rival._replace(name=rival.name[shared:]) for rival in rivalry.rivals)
    return replace(rivalry, rivals=tuple(rivals))


def _build_parts_grid(rivalry: Rivalry) -> Grid:
    metric, rivals, winners = rivalry.metric, rivalry.rivals, rivalry.criteria["mdl"]
    rows = build_part_rows([rival.score for rival in rivals], metric)
    totals = (
        Styled(format_bits(r.score.total), "good" if r in winners else "strong") for r in rivals
    )
    rows.append((Styled("total", "strong"), *totals))
    return Grid(("bits", *_list_names(rivals)), rows, range(1, len(rivals) + 1), footed=True)


def _describe_verdicts(rivalry: Rivalry) -> Iterator[Block]:
    winners = rivalry.criteria["mdl"]
    if len(winners) > 1:
        yield Paragraph(f"{' and '.join(_list_names(winners))} tie.", "strong")
    for rival in rivalry.rivals:
        if missed := rival.score.underivable:
            words = f"{format_count(len(missed), 'word')}: {format_truncated(missed, 8)}"
            yield Paragraph(f"{rival.name} cannot derive {words}.", "bad")
        elif rival not in winners:
            yield Paragraph(_describe_margin(winners[0], rival, rivalry))


def _describe_margin(winner: Rival, loser: Rival, rivalry: Rivalry) -> str:
    won, lost = (
        compute_weighted_parts(winner.score, rivalry.metric),
        compute_weighted_parts(loser.score, rivalry.metric),
    )
    gains = sorted(((round(lost[part] - won[part], 2), part) for part in PARTS), reverse=True)
    saves = " and ".join(f"{format_bits(gain)} on the {part}" for gain, part in gains if gain > 0)
    extra_costs = " and ".join(
        f"{format_bits(-gain)} more for the {part}" for gain, part in gains if gain < 0
    )
    unit = "weighted bit" if is_weighted(rivalry.metric) else "bit"
    margin = format_count(loser.score.total - winner.score.total, unit)
    return f"{winner.name} beats {loser.name} by {margin}: it saves {saves or 'a trace'}" + (
        f", and pays {extra_costs}." if extra_costs else "."
    )


def _describe_deciding_words(rivalry: Rivalry) -> Iterator[Block]:
    if not rivalry.words:
        return
    rows = []
    for word, count, bits, forms in rivalry.words:
        row: list[Cell] = [word, f"{count:,}"]
        for own, form in zip(bits, forms, strict=True):
            row += [Styled("underivable", "bad") if isinf(own) else f"/{form}/", format_bits(own)]
        rows.append(row)
    header = ["word", "count", *(t for name in _list_names(rivalry.rivals) for t in (name, "bits"))]
    yield Heading("Words", "where the grammars differ most, with the bits of one token")
    yield Grid(header, rows, numeric=range(1, len(header), 2))


def _build_criteria_grid(rivalry: Rivalry) -> Grid:
    rivals = rivalry.rivals
    measures = {
        "mdl": ("description length (least)", [rival.score.total for rival in rivals]),
        "economy": ("economy alone (least grammar)", list(map(rivalry.count_grammar_bits, rivals))),
        "fit": ("fit alone (least data)", [rival.score.data for rival in rivals]),
        "entropy": ("lexicon entropy (most)", [rival.entropy for rival in rivals]),
    }
    rows = [
        (
            title,
            *(f"{value:.3f}" if key == "entropy" else format_bits(value) for value in values),
            ", ".join(_list_names(rivalry.criteria[key])) or "none",
        )
        for key, (title, values) in measures.items()
    ]
    return Grid(("criterion", *_list_names(rivals), "chooses"), rows, range(1, len(rivals) + 1))


def _list_names(rivals: Sequence[Rival]) -> list[str]:
    return [rival.name for rival in rivals]
