"""A ranking as one evaluator: its phonotactics intersected, and every clause given its weight."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mdlc.automata.edits import LIMB_BITS, Edits, compute_edit_costs
from mdlc.automata.harmony import Evaluator, Sites
from mdlc.automata.transducer import Longs
from mdlc.language.syntax.notation import print_constraint
from mdlc.lowering.faithfulness import (
    Fidelity,
    build_plain_edits,
    list_clauses,
    lower_edit,
    lower_faith,
    split_sites_by_context,
)
from mdlc.lowering.markedness import Markedness, add_phonotactic, build_empty_markedness
from mdlc.model.bundle import Pattern
from mdlc.model.constraint import Constraint, Edit, Faith, Gen, Phonotactic
from mdlc.model.diagnostic import LimitError
from mdlc.model.table import Table


class Clauses(NamedTuple):
    patterns: tuple[Pattern, ...]
    fidelities: tuple[Fidelity, ...]


@lru_cache(maxsize=1 << 14)
def lower_constraint(table: Table, constraint: Constraint) -> Clauses:
    if isinstance(constraint, Faith):
        return Clauses((), (lower_faith(table),))
    clauses = list_clauses(table, constraint)
    return Clauses(
        tuple(clause.pattern for clause in clauses if isinstance(clause, Phonotactic)),
        tuple(lower_edit(table, clause) for clause in clauses if isinstance(clause, Edit)),
    )


class LoweredRanking:
    def __init__(self, table: Table, gen: Gen, constraints: Sequence[Constraint]) -> None:
        self.size = len(constraints)
        self.markedness: Markedness = build_empty_markedness(table)
        self.fidelities: list[Fidelity] = []
        self.pattern_ranks: list[int] = []
        self.faithfulness_ranks: list[int] = []
        self._max_clauses = 1
        for rank, constraint in enumerate(constraints):
            try:
                patterns, fidelities = lower_constraint(table, constraint)
                for pattern in patterns:
                    self.markedness = add_phonotactic(self.markedness, table, pattern)
            except LimitError as error:
                found = error.diagnostic
                message = f"`{print_constraint(constraint)}` makes the ranking too large: "
                raise LimitError(message + found.message, constraint.span, found.hint) from None
            self.fidelities += fidelities
            self.pattern_ranks += [rank] * len(patterns)
            self.faithfulness_ranks += [rank] * len(fidelities)
            self._max_clauses = max(self._max_clauses, len(patterns) + len(fidelities))
        self._edits = build_plain_edits(table, gen, self.fidelities)
        self._contextual = any(clause.contexts for clause in self.fidelities)

    def field_bits(self, longest: int) -> int:
        """Enough for the violations of one constraint by inputs of up to `longest` symbols.

        A cheapest path meets no state twice at one position, and an arc violates a clause at most
        twice. One more bit keeps the fields of a difference apart.
        """
        max_violations = 2 * self._max_clauses * (longest + 1) * (self.markedness.states + 1)
        return max_violations.bit_length() + 1

    def classify_sites(self, sites: Sites) -> tuple[Edits, Sites]:
        """The edits, and plain sites sorted into the kinds that contexts tell apart."""
        if self._contextual:
            return split_sites_by_context(self._edits, sites, self.fidelities)
        return self._edits, sites

    def build_evaluator(self, edits: Edits, field_bits: int) -> Evaluator:
        weights, markedness = _pack_weights(self.size, field_bits), self.markedness
        classes, automaton = markedness.acceptor
        marks = markedness.marks @ weights.take(self.pattern_ranks, axis=0)
        fidelities = weights.take(self.faithfulness_ranks, axis=0)
        charges = compute_edit_costs(edits, fidelities, classes, len(marks) // markedness.states)
        return Evaluator(classes, automaton, markedness.into, marks, charges)


@lru_cache(maxsize=256)
def _pack_weights(constraints: int, field_bits: int) -> Longs:
    """For each rank, one violation, packed."""
    fields = LIMB_BITS // field_bits
    weights = np.zeros((constraints, max(1, -(-constraints // fields))), np.int64)
    for rank in range(constraints):
        limb, field = divmod(rank, fields)
        weights[rank, limb] = 1 << field_bits * (fields - 1 - field)
    return weights
