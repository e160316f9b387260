"""A rule over one segment lowered: its result and its bimachine's arcs for each segment."""

from functools import lru_cache
from operator import methodcaller

import numpy as np

from mdlc.automata.transducer import (
    END_SYMBOL,
    INPUT,
    INSERTED,
    NOTHING,
    OUTPUT,
    Transducer,
    build_transducer,
)
from mdlc.lowering.bimachine import Bimachine, Kind, build_kind_arcs
from mdlc.lowering.context import Context, build_context_automaton, mirror_pattern
from mdlc.model.bundle import Bundle, Pattern, map_bundles
from mdlc.model.diagnostic import LimitError
from mdlc.model.form import FIRST
from mdlc.model.rule import Direction, Rule
from mdlc.model.table import Table, iterate_rows

Results = dict[int, tuple[int, int]]
"""For each symbol that a rule can rewrite, what it inserts and what replaces it."""


@lru_cache(maxsize=4096)
def lower_rule(table: Table, rule: Rule) -> Transducer:
    """An arc is labelled `APPLIED` or `SKIPPED` at a site, and `NOTHING` elsewhere."""
    return _lower_results(table, rule, rule_results(table, rule))


def rule_results(table: Table, rule: Rule) -> list[Results]:
    """What the rule does under each binding of its variables, contexts aside."""
    return [_compute_results(table, rule, values) for values in rule.bindings()]


def lower_blocked_sites(table: Table, rule: Rule) -> Transducer:
    """Changes nothing, and labels the sites where the rule's result would not be a row."""
    blocked: list[Results] = [
        {
            FIRST + row: (NOTHING, FIRST + row)
            for row in iterate_rows(table.matching(rule.focus.bind_variables(values)))
            if table.changed(row, rule.change.bind_variables(values)) is None
        }
        if isinstance(rule.focus, Bundle) and isinstance(rule.change, Bundle)
        else {}
        for values in rule.bindings()
    ]
    return _lower_results(table, rule, blocked)


def _compute_results(table: Table, rule: Rule, values: dict[str, str]) -> Results:
    assert not isinstance(rule.focus, tuple) and not isinstance(rule.change, tuple)
    change = rule.change and rule.change.bind_variables(values)
    if rule.focus is not None:
        return map_rewritten_symbols(table, rule.focus.bind_variables(values), change)
    inserted = list(iterate_rows(table.matching(change))) if change else []
    if len(inserted) != 1:
        return {}
    symbols = [END_SYMBOL, *range(FIRST, FIRST + len(table.segments))]
    return {symbol: (FIRST + inserted[0], symbol) for symbol in symbols}


@lru_cache(maxsize=4096)
def map_rewritten_symbols(table: Table, focus: Bundle, change: Bundle | None) -> Results:
    rows = iterate_rows(table.matching(focus))
    if change is None:
        return {FIRST + row: (NOTHING, NOTHING) for row in rows}
    return {
        FIRST + row: (NOTHING, FIRST + result)
        for row in rows
        if (result := table.changed(row, change)) is not None and result != row
    }


def _lower_results(table: Table, rule: Rule, results: list[Results]) -> Transducer:
    bindings = rule.bindings() if len(results) > 1 else []

    def build_context(pattern: Pattern) -> Context:
        bound = (
            map_bundles(pattern, methodcaller("bind_variables", values)) for values in bindings
        )
        return build_context_automaton(table, *(bound if bindings else [pattern]))

    try:
        left, right = build_context(rule.left), build_context(mirror_pattern(rule.right))
        kinds = _classify_symbols(rule.direction, left, right, results)
        distinct = tuple(sorted(set(kinds)))
        contexts = left.steps, left.accepts, right.steps, right.accepts
        machine = Bimachine(*contexts, distinct, rule.focus is None, rule.optional, rule.direction)
        by_kind, states = build_kind_arcs(machine)
    except LimitError as error:
        raise LimitError(error.diagnostic.message, rule.span, error.diagnostic.hint) from None

    # The last row is for arcs that apply no binding.
    written = np.empty((len(results) + 1, len(kinds), 2), np.int32)
    written[:, :, 0], written[:, :, 1] = NOTHING, np.arange(len(kinds))
    for row, result in zip(written, results, strict=False):
        if result:
            row[list(result)] = list(result.values())
    numbers = {kind: number for number, kind in enumerate(distinct)}
    which, symbols = np.nonzero(by_kind[:, INPUT, None] == [numbers[kind] for kind in kinds])
    arcs = by_kind[which]
    arcs[:, INPUT], arcs[:, INSERTED : OUTPUT + 1] = symbols, written[arcs[:, OUTPUT], symbols]
    return build_transducer(arcs, states)


def _classify_symbols(
    direction: Direction, left: Context, right: Context, results: list[Results]
) -> list[Kind]:
    """The kind of each symbol."""
    able = [0] * len(left.classes)
    output_classes: list[tuple[tuple[int, ...], ...]] = [()] * len(able)
    output_context = left if direction is Direction.LEFT_TO_RIGHT else right
    for binding, result in enumerate(results):
        for symbol in result:
            able[symbol] |= 1 << binding
        if direction is not Direction.SIMULTANEOUS:
            for symbol, earlier in enumerate(output_classes):
                written = (new for new in result.get(symbol, ()) if new > END_SYMBOL)
                output_classes[symbol] = (
                    *earlier,
                    tuple(output_context.classes[new] for new in written),
                )
    return list(zip(left.classes, right.classes, able, output_classes, strict=True))
