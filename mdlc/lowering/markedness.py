"""Phonotactics as acceptors of the output that count violations, and their intersection."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from mdlc.automata.acceptors import Acceptor, build_acceptor, intersect_acceptors
from mdlc.automata.edits import SILENCE
from mdlc.automata.transducer import (
    END_SYMBOL,
    LABEL,
    SOURCE,
    TARGET,
    Transducer,
    build_transducer,
)
from mdlc.lowering.context import build_context_automaton
from mdlc.lowering.gaps import has_syllable_edge
from mdlc.lowering.syllable_phonotactics import CountingArcs, build_syllable_phonotactic
from mdlc.model.bundle import Pattern
from mdlc.model.diagnostic import LimitError
from mdlc.model.form import FIRST
from mdlc.model.table import Table

MAX_RANKING_ARCS = 250_000
"""States of the intersected phonotactics, times the classes of symbols that they tell apart."""


@dataclass(frozen=True, eq=False)
class Markedness:
    """Several phonotactics at once. An arc's label is its own row."""

    acceptor: Acceptor
    marks: NDArray[np.int8]
    """[arc, phonotactic]: violations."""

    @property
    def states(self) -> int:
        return len(self.acceptor.automaton.first) - 1

    @cached_property
    def into(self) -> Transducer:
        arcs = self.acceptor.automaton.arcs.copy()
        arcs[:, [SOURCE, TARGET]] = arcs[:, [TARGET, SOURCE]]
        return build_transducer(arcs, self.states)


@lru_cache(maxsize=8192)
def lower_phonotactic(table: Table, pattern: Pattern) -> Acceptor:
    """The smallest acceptor whose labels add up to the positions where a match ends."""
    build = build_syllable_phonotactic if has_syllable_edge(pattern) else _build_counting_arcs
    symbol_classes, rows = build(table, pattern)
    blocks, size = [0] * len(rows), 0
    while True:
        numbers: dict[tuple[tuple[int, int], ...], int] = {}
        futures = [tuple((blocks[target], marks) for target, marks in row) for row in rows]
        blocks = [numbers.setdefault(future, len(numbers)) for future in futures]
        if len(numbers) == size:
            break
        size = len(numbers)
    classes = np.array(symbol_classes, np.int32)
    classes[FIRST:] += 1
    arcs = np.array(list(numbers), np.int32)
    return build_acceptor(classes, arcs[..., 0], arcs[..., 1])


def _build_counting_arcs(table: Table, pattern: Pattern) -> tuple[list[int], CountingArcs]:
    context = build_context_automaton(table, pattern)
    accepts, rows = context.accepts, []
    for state, (end, boundary, *segments) in enumerate(context.steps):
        # A position counts once, as soon as a match is certain. The first is counted last.
        closing = accepts[end] - accepts[state] + accepts[0]
        gap = [(0, closing), (boundary, accepts[boundary] - accepts[state]), (state, 0)]
        rows.append(gap + [(target, accepts[target]) for target in segments])
    return list(context.classes), rows


@lru_cache(maxsize=16)
def build_empty_markedness(table: Table) -> Markedness:
    """The intersection of no phonotactics."""
    classes = np.array([*range(FIRST), *[SILENCE + 1] * len(table.segments)], np.int32)
    labels = np.arange(SILENCE + 2)
    acceptor = build_acceptor(classes, np.zeros((1, len(labels)), np.int32), labels)
    return Markedness(acceptor, np.zeros((len(labels), 0), np.int8))


@lru_cache(maxsize=2048)
def add_phonotactic(markedness: Markedness, table: Table, pattern: Pattern) -> Markedness:
    """One more phonotactic."""
    one, other = markedness.acceptor, lower_phonotactic(table, pattern)
    pairs = list(zip(one.classes[FIRST:].tolist(), other.classes[FIRST:].tolist(), strict=True))
    kinds = [(kind, kind) for kind in range(END_SYMBOL, SILENCE + 1)] + sorted(set(pairs))
    number = {pair: kind for kind, pair in enumerate(kinds)}
    classes = np.array([*range(FIRST), *map(number.__getitem__, pairs)], np.int32)

    numbers = np.zeros((markedness.states, len(other.automaton.first) - 1), np.int32)
    rows = np.empty((min(numbers.size, MAX_RANKING_ARCS // len(kinds)), len(kinds), 3), np.int32)
    states = intersect_acceptors(
        one.automaton, other.automaton, np.array(kinds, np.int32), numbers, rows
    )
    if not states:
        raise LimitError(
            f"with the phonotactics above it, it needs more than {MAX_RANKING_ARCS:,} arcs",
            hint="remove or shorten phonotactics that are long, starred or hold `[]`",
        )
    left_arcs, right_arcs, targets = rows[:states].reshape(-1, 3).T
    if len(targets) > MAX_RANKING_ARCS // 100:
        # The cache is bounded in entries, so it must not gather large ones.
        add_phonotactic.cache_clear()
    marks = np.column_stack([markedness.marks[left_arcs], other.automaton.arcs[right_arcs, LABEL]])
    labels = np.arange(len(targets)).reshape(states, -1)
    acceptor = build_acceptor(classes, targets.reshape(states, -1), labels)
    return Markedness(acceptor, marks.astype(np.int8))
