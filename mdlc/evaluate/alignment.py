"""The most harmonic way to reach a given surface form from an input, and its violations."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mdlc.automata.grid import COSTS, Aligned, CostModel, Grid, Pairs, align_pairs
from mdlc.automata.transducer import (
    NOTHING,
    Packed,
    get_form,
    pack_forms,
    unpack_forms,
)
from mdlc.lowering.faithfulness import build_plain_sites
from mdlc.lowering.ranking import LoweredRanking
from mdlc.model.diagnostic import LimitError
from mdlc.model.form import Form
from mdlc.model.table import Table

MAX_GRID = 1 << 27
"""Numbers in the grid of one input and one output."""


class Change(NamedTuple):
    """One edit. An insertion has no source, and stands before its position."""

    position: int
    source: Form
    result: Form


class Alignment(NamedTuple):
    underlying: Form
    surface: Form
    """With the morpheme boundaries where the edits leave them."""
    changes: tuple[Change, ...]
    violations: tuple[int, ...]


def apply_changes(underlying: Form, changes: Sequence[Change]) -> Form:
    form = underlying
    for position, source, result in reversed(changes):
        form = form[:position] + result + form[position + len(source) :]
    return form


class Aligner:
    """Of equally harmonic alignments it takes the one with the fewest edits."""

    def __init__(self, table: Table, ranking: LoweredRanking) -> None:
        self._table, self._ranking = table, ranking
        columns = np.eye(ranking.size + 1, dtype=np.int32)
        self._marks = ranking.markedness.marks @ columns[ranking.pattern_ranks]
        self._ranks = np.array(ranking.faithfulness_ranks, np.int64)

    def align(self, underlying: Form, surface: Form) -> Alignment | None:
        """None where GEN cannot make the one from the other."""
        read, written, costs = self._align_pairs(pack_forms([underlying]), pack_forms([surface]))
        *violations, edits = costs[0].tolist()
        if edits == NOTHING:
            return None
        changes, position = [], 0
        for source, result in zip(read.tolist(), written.tolist(), strict=True):
            if source != result:
                changes.append(Change(position, _decode_symbol(source), _decode_symbol(result)))
            position += source != NOTHING
        return Alignment(
            underlying, apply_changes(underlying, changes), (*changes,), (*violations,)
        )

    def insert_boundaries(self, inputs: Packed, surfaces: Sequence[Form]) -> list[Form]:
        """Each surface form, which GEN can make from its input, with that input's boundaries."""
        written = self._align_pairs(inputs, pack_forms(surfaces)).written
        return unpack_forms(written[written != NOTHING])

    def _align_pairs(self, inputs: Packed, surfaces: Packed) -> Aligned:
        edits, sites = self._ranking.classify_sites(build_plain_sites(self._table, inputs.items))
        cost_model = CostModel(self._ranking.markedness.acceptor, self._marks, edits, self._ranks)
        pairs, count = Pairs(inputs.first, sites, surfaces), len(inputs.first) - 1
        read, written = np.full((2, len(inputs.items) + len(surfaces.items)), NOTHING, np.int32)
        aligned = Aligned(read, written, np.full((count, self._marks.shape[1]), NOTHING, np.int32))
        done, capacity, width = 0, 1 << 10, COSTS + self._marks.shape[1]
        while capacity * width <= MAX_GRID:
            grid = Grid(np.empty(capacity, np.int32), np.empty((capacity, width), np.int32))
            if (done := align_pairs(cost_model, pairs, grid, aligned, done)) == count:
                return aligned
            capacity *= 2
        form = get_form(inputs, done)
        raise LimitError(
            f"/{self._table.spell(form[:20])}…/ is too long to align with its output",
            hint="try a shorter form",
        )


def _decode_symbol(symbol: int) -> Form:
    return "" if symbol == NOTHING else chr(symbol)
