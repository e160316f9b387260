"""Where a rule applies, as an automaton over kinds of symbol.

A rule is a bimachine (Schützenberger 1961): one automaton reads the left context forwards, another
reads the right context backwards, and their two states decide each site. To run in one pass from
the left, a state holds the set of states that the backward automaton may be in. A site splits that
set, and the rest of the word bears out exactly one half.

Nothing here names a segment or a feature, so the many rules of one shape that a search tries share
one construction.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mdlc.automata.rewrite import APPLIED, SKIPPED
from mdlc.automata.transducer import BOUNDARY_SYMBOL, END_SYMBOL, NOTHING, Ints
from mdlc.lowering.context import Steps
from mdlc.model.diagnostic import LimitError
from mdlc.model.rule import Direction
from mdlc.model.table import iterate_rows

MAX_RULE_SIZE = 2_000_000
"""States × kinds of symbol × states of the right context."""

Kind = tuple[int, int, int, tuple[tuple[int, ...], ...]]
"""What a rule can tell of a symbol: its classes in the left and right contexts, the set of bindings
that rewrite it and, if the rule has a direction, the classes of what each binding writes, for the
context that reads them.
"""

_State = tuple[int, int, bool]
"""The left state, the set of right states, and whether an insertion has a boundary in its gap."""


class Bimachine(NamedTuple):
    left_steps: Steps
    left_accepts: tuple[int, ...]
    right_steps: Steps
    right_accepts: tuple[int, ...]
    kinds: tuple[Kind, ...]
    inserting: bool
    optional: bool
    direction: Direction


@lru_cache(maxsize=4096)
def build_kind_arcs(machine: Bimachine) -> tuple[Ints, int]:
    """The arcs and the number of states. An arc reads a kind, and its output is a binding."""
    states: list[_State] = [(0, (1 << len(machine.right_steps)) - 1, False)]
    numbers = {states[0]: 0}
    arcs = []
    for source, state in enumerate(states):
        for number, kind in enumerate(machine.kinds):
            for binding, label, target in _generate_arcs(machine, state, kind):
                if numbers.setdefault(target, len(states)) == len(states):
                    states.append(target)
                arcs.append((source, number, NOTHING, binding, label, numbers[target]))
        if len(states) * len(machine.kinds) * len(machine.right_steps) > MAX_RULE_SIZE:
            raise LimitError(
                "the automaton of this rule would be too large",
                hint="shorten its contexts, or split it into two rules",
            )
    return np.array(arcs, np.int32), len(states)


def _generate_arcs(
    machine: Bimachine, state: _State, kind: Kind
) -> Iterator[tuple[int, int, _State]]:
    """The binding applied, the label and the target of each arc."""
    left, allowed, _ = state
    context_class, _, _, output_classes = kind
    if machine.inserting and context_class == BOUNDARY_SYMBOL:
        yield NOTHING, NOTHING, (machine.left_steps[left][context_class], allowed, True)
        return
    forwards = machine.direction is Direction.LEFT_TO_RIGHT
    for (binding, label), rights in _list_guesses(machine, state, kind).items():
        if context_class == END_SYMBOL:
            yield binding, label, (0, (1 << len(machine.right_steps)) - 1, False)
        else:
            seen = output_classes[binding] if forwards and label == APPLIED else (context_class,)
            yield binding, label, (_read_classes(machine.left_steps, left, seen), rights, False)


def _list_guesses(machine: Bimachine, state: _State, kind: Kind) -> dict[tuple[int, int], int]:
    """For each binding and label, the right states after the symbol that would bear it out."""
    left, allowed, boundary = state
    _, context_class, able, output_classes = kind
    able &= machine.left_accepts[left]
    steps, gap = machine.right_steps, (BOUNDARY_SYMBOL,) * boundary
    guesses: dict[tuple[int, int], int] = defaultdict(int)
    for right in range(1 if context_class == END_SYMBOL else len(steps)):
        before = _read_classes(
            steps, right, gap if context_class == END_SYMBOL else (context_class, *gap)
        )
        matched = able & machine.right_accepts[before if machine.inserting else right]
        if (not matched or machine.optional) and allowed >> before & 1:
            guesses[NOTHING, SKIPPED if matched else NOTHING] |= 1 << right
        if matched:
            binding = next(iterate_rows(matched))
            if machine.direction is Direction.RIGHT_TO_LEFT:
                before = _read_classes(steps, right, output_classes[binding][::-1] + gap)
            if allowed >> before & 1:
                guesses[binding, APPLIED] |= 1 << right
    return guesses


def _read_classes(steps: Steps, state: int, classes: Iterable[int]) -> int:
    for number in classes:
        state = steps[state][number]
    return state
