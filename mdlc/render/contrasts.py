"""Minimal pairs and complementary distributions, with environment charts."""

from collections.abc import Mapping, Sequence
from typing import Any

from mdlc.evaluate.contrasts import Distribution, MinimalPairs, NeighbourCounts, SegmentPair
from mdlc.language.syntax.notation import print_pattern
from mdlc.model.form import END, Form
from mdlc.model.table import Table
from mdlc.render.document import Cell, Document, Grid, Heading, Paragraph, Styled, format_truncated
from mdlc.text.numbers import format_count

MIN_SHOWN, MAX_SHOWN = 3, 12
"""Of distributions. Those with no support are shown only to reach the minimum."""
MAX_SHOWN_MINIMAL_PAIRS = 40
MAX_SHOWN_EXAMPLES = 3
MAX_SHOWN_NEIGHBOURS = 12

type Charts = Mapping[Form, NeighbourCounts]


def build_contrasts_document(
    table: Table,
    minimal_pairs: Sequence[MinimalPairs],
    complementary: Sequence[Distribution],
    charts: Charts,
    requested: Sequence[SegmentPair],
) -> Document:
    """The pairs in `requested` get a chart even if they are not complementary."""
    spell = table.spell
    document: Document = [Heading("Minimal pairs", format_count(len(minimal_pairs), "contrast"))]
    rows = [
        (
            " : ".join(map(spell, segments)),
            f"{pair_count:,}",
            ", ".join(" : ".join(map(spell, words)) for words in examples[:MAX_SHOWN_EXAMPLES]),
        )
        for segments, pair_count, examples in minimal_pairs[:MAX_SHOWN_MINIMAL_PAIRS]
    ]
    if rows:
        document.append(Grid(("segments", "pairs", "examples"), rows, numeric=(1,)))
    document += _describe_omitted(len(minimal_pairs) - len(rows))
    supported_count = sum(distribution.support > 0 for distribution in complementary)
    shown = complementary[: len(requested) or min(max(supported_count, MIN_SHOWN), MAX_SHOWN)]
    document.append(Heading("Complementary distributions", "the best supported first"))
    for distribution in shown:
        elsewhere, restricted = (
            " ".join(map(spell, s)) for s in zip(*distribution.pairs, strict=True)
        )
        title = ", ".join(" ~ ".join(map(spell, pair)) for pair in distribution.pairs)
        caveat = ", so perhaps chance" * (distribution.support <= 0)
        where = " or ".join(_format_environments(distribution))
        document += [
            Heading(title, f"support {distribution.support:.1f} bits{caveat}"),
            Paragraph(f"[{restricted}] in {where}; [{elsewhere}] elsewhere"),
            *(_build_chart(table, pair, charts) for pair in distribution.pairs),
        ]
    document += _describe_omitted(len(complementary) - len(shown))
    known = [set(pair) for distribution in shown for pair in distribution.pairs]
    for pair in (pair for pair in requested if set(pair) not in known):
        heading = Heading(" : ".join(map(spell, pair)), "no short environment separates them")
        document += [heading, _build_chart(table, pair, charts)]
    return document


def build_contrasts_json(
    table: Table,
    minimal_pairs: Sequence[MinimalPairs],
    complementary: Sequence[Distribution],
    charts: Charts,
) -> dict[str, Any]:
    spell = table.spell
    return {
        "minimal_pairs": [
            {
                "segments": list(map(spell, segments)),
                "count": pair_count,
                "examples": [list(map(spell, words)) for words in examples],
            }
            for segments, pair_count, examples in minimal_pairs
        ],
        "complementary": [
            {
                "segments": [spell(elsewhere), spell(restricted)],
                "elsewhere": spell(elsewhere),
                "restricted": spell(restricted),
                "environments": _format_environments(distribution),
                "support": round(distribution.support, 2),
            }
            for distribution in complementary
            for elsewhere, restricted in distribution.pairs
        ],
        "charts": {
            spell(segment): [
                {
                    "left": _spell_neighbour(table, left),
                    "right": _spell_neighbour(table, right),
                    "count": count,
                }
                for (left, right), count in charts[segment].most_common()
            ]
            for segment in sorted(charts)
        },
    }


def _describe_omitted(count: int) -> Document:
    return [Paragraph(f"and {count:,} more, which `--json` lists.", "faint")] * bool(count)


def _format_environments(distribution: Distribution) -> list[str]:
    return [
        f"{print_pattern(environment.left)} _ {print_pattern(environment.right)}".strip()
        for environment in distribution.environments
    ]


def _spell_neighbour(table: Table, neighbour: Form) -> str:
    return "#" if neighbour == END else table.spell(neighbour)


def _build_chart(table: Table, segments: SegmentPair, charts: Charts) -> Grid:
    """A row for each left neighbour, with the right neighbours that each segment has after it."""

    def list_right_neighbours(segment: Form, left: Form) -> Cell:
        rights = sorted(right for other, right in charts[segment] if other == left)
        spelled = [_spell_neighbour(table, right) for right in rights]
        if not spelled:
            return Styled("—", "faint")
        return (
            f"{_spell_neighbour(table, left)} _ {format_truncated(spelled, MAX_SHOWN_NEIGHBOURS)}"
        )

    lefts = sorted({left for segment in segments for left, _ in charts[segment]})
    header = [f"[{table.spell(s)}] × {charts[s].total():,}" for s in segments]
    return Grid(header, [[list_right_neighbours(s, left) for s in segments] for left in lefts])
