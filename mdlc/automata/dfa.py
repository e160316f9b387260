"""Small finite automata in Python containers, for constructions that run once per rule."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from mdlc.model.diagnostic import LimitError
from mdlc.model.graph import find_reachable


class Automaton[Label](NamedTuple):
    """It is deterministic if it has one initial state and no state has a label twice."""

    arcs: list[list[tuple[Label, int]]]
    """For each state, pairs of a label and a target."""
    initial: frozenset[int]
    final: frozenset[int]


class WorkBudget:
    """Counts the arcs that a construction computes, and raises `LimitError` past `limit`."""

    def __init__(self, limit: int) -> None:
        self._limit = self._remaining = limit

    def charge_arcs(self, arc_count: int) -> None:
        self._remaining -= arc_count
        if self._remaining < 0:
            raise LimitError(
                f"the automaton of this rule would need more than {self._limit:,} arcs",
                hint="shorten its focus or contexts, narrow their classes, "
                "or split it into two rules",
            )


def explore_states[State: Hashable, Label](
    initial: State,
    list_arcs: Callable[[State], Iterable[tuple[Label, State]]],
    is_final: Callable[[State], bool],
    budget: WorkBudget,
) -> Automaton[Label]:
    """Number the states that `initial` reaches, breadth first from 0."""
    states, numbers, arcs = [initial], {initial: 0}, []
    for state in states:
        row = []
        for label, target in list_arcs(state):
            number = numbers.setdefault(target, len(states))
            if number == len(states):
                states.append(target)
            row.append((label, number))
        budget.charge_arcs(len(row))
        arcs.append(row)
    final = frozenset(number for number, state in enumerate(states) if is_final(state))
    return Automaton(arcs, frozenset([0]), final)


def reverse_automaton[Label](automaton: Automaton[Label]) -> Automaton[Label]:
    arcs: list[list[tuple[Label, int]]] = [[] for _ in automaton.arcs]
    for source, row in enumerate(automaton.arcs):
        for label, target in row:
            arcs[target].append((label, source))
    return Automaton(arcs, automaton.final, automaton.initial)


def find_live_states[Label](automaton: Automaton[Label]) -> set[int]:
    """Return the states from which a final state can be reached."""
    sources = defaultdict(set)
    for source, row in enumerate(automaton.arcs):
        for _, target in row:
            sources[target].add(source)
    return find_reachable(automaton.final, sources)


def build_minimal_dfa[Label: Hashable](
    automaton: Automaton[Label], budget: WorkBudget
) -> Automaton[Label]:
    """Return the minimal deterministic automaton, without dead states. State 0 is initial."""
    return _merge_equivalent_states(_determinize_automaton(automaton, budget), budget)


def _determinize_automaton[Label: Hashable](
    automaton: Automaton[Label], budget: WorkBudget
) -> Automaton[Label]:
    live = find_live_states(automaton)

    def list_arcs(subset: frozenset[int]) -> Iterable[tuple[Label, frozenset[int]]]:
        targets = defaultdict(list)
        for state in subset:
            for label, target in automaton.arcs[state]:
                if target in live:
                    targets[label].append(target)
        # Merging an arc into a subset takes about an eighth of the time of computing one.
        budget.charge_arcs(sum(map(len, targets.values())) // 8)
        return ((label, frozenset(states)) for label, states in targets.items())

    def is_final(subset: frozenset[int]) -> bool:
        return not subset.isdisjoint(automaton.final)

    return explore_states(automaton.initial, list_arcs, is_final, budget)


def _merge_equivalent_states[Label: Hashable](
    dfa: Automaton[Label], budget: WorkBudget
) -> Automaton[Label]:
    """Moore's algorithm. Blocks are numbered by their first state, so 0 stays initial."""
    label_numbers: dict[Label, int] = {}
    rows = [
        sorted((label_numbers.setdefault(label, len(label_numbers)), to) for label, to in row)
        for row in dfa.arcs
    ]
    targets = [[target for _, target in row] for row in rows]
    blocks = _number_values(
        (state in dfa.final, *(label for label, _ in row)) for state, row in enumerate(rows)
    )
    while True:
        budget.charge_arcs(sum(map(len, targets)) // 32)
        refined = _number_values(
            (block, *map(blocks.__getitem__, row))
            for block, row in zip(blocks, targets, strict=True)
        )
        if refined == blocks:
            break
        blocks = refined
    members = dict(zip(blocks, dfa.arcs, strict=True))
    arcs = [[(label, blocks[target]) for label, target in row] for row in members.values()]
    return Automaton(arcs, dfa.initial, frozenset(blocks[state] for state in dfa.final))


def _number_values(values: Iterable[Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(value, len(numbers)) for value in values]
