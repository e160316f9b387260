"""How learned rules read: the choice among equally short rules, and the names of their bundles."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from mdlc.features.tables import group_identical_rows
from mdlc.model.bundle import Bundle, Mark, map_bundles
from mdlc.model.natural_classes import (
    build_segment_change,
    find_implied_focus,
    get_major_values,
    get_segment_bundle,
    match_constants,
)
from mdlc.model.rule import Environment, Rule
from mdlc.model.table import Table, iterate_rows
from mdlc.model.variables import bind_change, iterate_bindings
from mdlc.search.guided.rules.alignment import compute_results

_TIE_BITS = 1e-3
_MAJOR_FEATURE_COUNT = 4


def narrow_focus(table: Table, rule: Rule) -> Rule:
    """Replace a focus C or V by the class that it implies, which has fewer blocked segments."""
    for major in get_major_values(table):
        if isinstance(rule.change, Bundle) and rule.focus == Bundle((major,)):
            return replace(rule, focus=find_implied_focus(table, major, rule.change) or rule.focus)
    return rule


def compute_tie_breaker(table: Table, rule: Rule) -> float:
    """Return a fraction of a bit that ranks equally short rules.

    A focus without blocked segments comes first; then major class features, which tables list
    first; then narrow classes, features before nodes, and contexts without `+` or `.`.
    """
    penalty = rule.contexts.count(Mark.BOUNDARY) + float(rule.uses_syllables)
    for bundle in rule.bundles():
        columns = [table.column.get(spec.feature, len(table.features)) for spec in bundle.specs]
        penalty += columns.count(len(table.features))
        if bundle is not rule.change:
            penalty += match_constants(table, bundle).bit_count() / len(table.segments)
            penalty += min([*columns, _MAJOR_FEATURE_COUNT]) / 2 + 2 * (not bundle.specs)
    if isinstance(rule.focus, Bundle) and isinstance(rule.change, Bundle):
        blocked = _find_blocked_segments(table, rule.change) & match_constants(table, rule.focus)
        penalty += 3 * bool(blocked) + 3 * blocked.bit_count() / len(table.segments)
    return _TIE_BITS * penalty


@lru_cache(maxsize=1 << 12)
def _find_blocked_segments(table: Table, change: Bundle) -> int:
    """Return the segments that `change` blocks under some binding."""
    bound = (bind_change(table, change, binding) for binding in iterate_bindings(table, [change]))
    rows = {row for b in bound for row, new in enumerate(compute_results(table, b)) if new is None}
    return sum(1 << row for row in rows)


def name_bundles(table: Table, classes: Sequence[Bundle], rule: Rule) -> Rule:
    """Give each bundle of `rule` the name of the class or segment that stands for it."""
    named = {frozenset(bundle.specs): bundle for bundle in reversed(classes)}
    twins = group_identical_rows(table)

    def name_class(bundle: Bundle) -> Bundle:
        values, segments = frozenset(bundle.specs), match_constants(table, bundle)
        if values.issubset(get_major_values(table)) or segments.bit_count() != 1:
            return named.get(values, bundle)
        segment = get_segment_bundle(table, row := segments.bit_length() - 1)
        if values == frozenset(segment.specs):
            return replace(segment, name=table.segments[row])
        return named.get(values, bundle)

    def name_side[Side](side: Side) -> Side:
        if isinstance(side, tuple):
            return tuple(map(name_side, side))  # type: ignore[return-value]
        return name_class(side) if isinstance(side, Bundle) else side  # type: ignore[return-value]

    change = name_side(rule.change)
    if isinstance(rule.focus, Bundle) and isinstance(rule.change, Bundle):
        change = Bundle(rule.change.specs)
        sources = match_constants(table, rule.focus)
        for row in iterate_rows(match_constants(table, change)):
            segment = build_segment_change(table, rule.focus, row)
            # `[+voice]` reads better than `b` unless the focus is one segment.
            is_clearer = sources.bit_count() == 1 or len(change.specs) > 1
            if is_clearer and set(segment.specs) == set(change.specs):
                if table.rows[row] not in twins:
                    change = replace(segment, name=table.segments[row])
                break
    (left, right), *unless = (
        Environment(*(map_bundles(side, name_class) for side in environment))
        for environment in (Environment(rule.left, rule.right), *rule.unless)
    )
    focus = name_side(rule.focus)
    return replace(rule, focus=focus, change=change, left=left, right=right, unless=tuple(unless))
