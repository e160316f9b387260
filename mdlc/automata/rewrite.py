"""Running one transducer over many forms, by depth-first search for each form's accepting path."""

from typing import NamedTuple

import numpy as np

from mdlc.automata.composed import find_first_arc
from mdlc.automata.kernel import inline_kernel, lean_kernel, wide
from mdlc.automata.transducer import (
    INPUT,
    INSERTED,
    LABEL,
    NOTHING,
    OUTPUT,
    SOURCE,
    TARGET,
    Ints,
    Packed,
    Transducer,
    build_transducer,
)

SKIPPED, APPLIED = 0, 1
"""The labels of a site; they are also the decisions that an optional rule asks for."""


class Rewritten(NamedTuple):
    forms: Packed
    labels: Ints
    """For each symbol of the input, what happened there or, in an insertion, just before it."""


class _Search(NamedTuple):
    rule: Transducer
    """Reversed if `backwards`."""
    backwards: bool
    visits: Ints
    """By step and state, 1 + the number of the last form whose search came there."""
    first_arcs: Ints
    """By state and symbol, 1 + the first arc that reads it; 0 until it is looked up."""
    path: Ints
    """The arc taken at each step."""


def run_rule(
    rule: Transducer, forms: Packed, decisions: Packed | None = None, backwards: bool = False
) -> Rewritten:
    """Each form's decisions are in the order in which the rule meets its sites.

    At sites past the last decision, the rule applies.
    """
    if decisions is None:
        decisions = Packed(np.zeros_like(forms.first), np.empty(0, np.int32))
    state_count = len(rule.first) - 1
    if backwards:
        arcs = rule.arcs.copy()
        arcs[:, [SOURCE, TARGET]] = rule.arcs[:, [TARGET, SOURCE]]
        rule = build_transducer(arcs, state_count)
    step_count = np.diff(forms.first).max(initial=0) + 1
    visits, path = np.zeros((step_count, state_count), np.int32), np.empty(step_count, np.int32)
    first_arcs = np.zeros((state_count, forms.items.max(initial=0) + 1), np.int32)
    search = _Search(rule, backwards, visits, first_arcs, path)
    written = Packed(np.zeros_like(forms.first), np.empty(2 * len(forms.items), np.int32))
    labels = np.empty_like(forms.items)
    count = _rewrite_forms(search, forms, decisions, written, labels)
    assert count == len(forms.first) - 1, f"the transducer does not accept form {count}"
    return Rewritten(written._replace(items=written.items[: written.first[-1]]), labels)


@lean_kernel
def _rewrite_forms(
    search: _Search, forms: Packed, decisions: Packed, written: Packed, labels: Ints
) -> int:
    """Fill `written` and `labels`. Return the index of the first form that has no path."""
    arcs, size = search.rule.arcs, 0
    for form in range(len(forms.first) - 1):
        if not _find_path(search, forms, decisions, form):
            return form
        start, length = forms.first[form], forms.first[form + 1] - forms.first[form]
        for offset in range(length):
            arc = search.path[length - 1 - offset if search.backwards else offset]
            labels[start + offset] = arcs[arc, LABEL]
            for column in (INSERTED, OUTPUT):
                written.items[size] = arcs[arc, column]
                size += arcs[arc, column] != NOTHING
        written.first[form + 1] = size
    return len(forms.first) - 1


@inline_kernel
def _find_path(search: _Search, forms: Packed, decisions: Packed, form: int) -> bool:
    """Fill `search.path` with the path from state 0 to state 0 that follows the decisions."""
    rule, arcs, path = search.rule, search.rule.arcs, search.path
    start, length = forms.first[form], forms.first[form + 1] - forms.first[form]
    step, state, arc, decided = wide(0), wide(0), wide(NOTHING), decisions.first[form]
    while step < length:
        symbol = wide(forms.items[start + (length - 1 - step if search.backwards else step)])
        decision = decisions.items[decided] if decided < decisions.first[form + 1] else APPLIED
        if arc == NOTHING:
            if not search.first_arcs[state, symbol]:
                search.first_arcs[state, symbol] = 1 + find_first_arc(rule, state, symbol)
            arc = wide(search.first_arcs[state, symbol]) - 2
        arc += 1
        if arc == rule.first[state + 1] or arcs[arc, INPUT] != symbol:
            if step == 0:
                return False
            step -= 1
            arc = wide(path[step])
            state = wide(arcs[arc, SOURCE])
            decided -= arcs[arc, LABEL] != NOTHING
            continue
        target = wide(arcs[arc, TARGET])
        is_dead = search.visits[step + 1, target] == form + 1 or (
            step + 1 == length and target != 0
        )
        if not is_dead and arcs[arc, LABEL] != 1 - decision:
            search.visits[step + 1, target], path[step] = form + 1, arc
            decided += arcs[arc, LABEL] != NOTHING
            step, state, arc = step + 1, target, wide(NOTHING)
    return True
