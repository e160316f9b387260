"""Random mutations of ordered rules. A mutation that does not apply returns None."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from mdlc.language.semantics.changes import check_rule
from mdlc.model.bundle import Bundle, Item, Mark, Pattern, Star, iterate_bundles
from mdlc.model.diagnostic import MdlError
from mdlc.model.rule import Direction, Rule, Rules
from mdlc.model.table import Table
from mdlc.search.baselines.sampler import Sampler, replace_item

RuleMutation = Callable[[Sampler, Rules], Rules | None]


def add_rule(sampler: Sampler, rules: Rules) -> Rules | None:
    table, kind = sampler.start.table, sampler.draw_index(3)
    focus = sampler.draw_bundle() if kind else None
    change = None if kind == 1 else sampler.draw_bundle() if kind else _draw_segment_bundle(sampler)
    if not _changes_any_segment(table, focus, change):
        return None
    left, right = ((_draw_item(sampler),) if sampler.draw_uniform() < 0.5 else () for _ in range(2))
    return sampler.insert_item(
        rules, Rule(focus, change, left, right, sampler.draw_uniform() < 0.5)
    )


def remove_rule(sampler: Sampler, rules: Rules) -> Rules | None:
    return sampler.remove_item(rules) if rules else None


def demote_rule(sampler: Sampler, rules: Rules) -> Rules | None:
    return sampler.demote_item(rules) if len(rules) > 1 else None


def _apply_to_one_rule(edit: Callable[[Sampler, Rule], Rule]) -> RuleMutation:
    def mutate(sampler: Sampler, rules: Rules) -> Rules | None:
        if not rules:
            return None
        index = sampler.draw_index(len(rules))
        if rules[index].has_sequence:  # The papers have no such rules.
            return None
        new = edit(sampler, rules[index])
        if new == rules[index] or not is_statable_rule(sampler.start.table, new):
            return None
        return replace_item(rules, index, replace(new, name=None, span=None))

    return mutate


def _apply_to_one_context(edit: Callable[[Sampler, Pattern], Pattern]) -> RuleMutation:
    return _apply_to_one_rule(
        lambda sampler, rule: (
            replace(rule, left=edit(sampler, rule.left))
            if sampler.draw_uniform() < 0.5
            else replace(rule, right=edit(sampler, rule.right))
        )
    )


@_apply_to_one_rule
def change_focus(sampler: Sampler, rule: Rule) -> Rule:
    return (
        replace(rule, focus=_mutate_bundle(sampler, rule.focus))
        if isinstance(rule.focus, Bundle)
        else rule
    )


@_apply_to_one_rule
def change_result(sampler: Sampler, rule: Rule) -> Rule:
    if rule.focus is None:
        return replace(rule, change=_draw_segment_bundle(sampler))
    if not isinstance(rule.change, Bundle):
        return replace(rule, change=sampler.draw_bundle())
    return replace(
        rule, change=None if sampler.draw_uniform() < 0.25 else _mutate_bundle(sampler, rule.change)
    )


@_apply_to_one_rule
def toggle_optional(sampler: Sampler, rule: Rule) -> Rule:
    return replace(rule, optional=not rule.optional)


@_apply_to_one_rule
def change_direction(sampler: Sampler, rule: Rule) -> Rule:
    return replace(rule, direction=sampler.choose(list(Direction)))


@_apply_to_one_context
def add_context(sampler: Sampler, pattern: Pattern) -> Pattern:
    return sampler.insert_item(pattern, _draw_item(sampler))


@_apply_to_one_context
def remove_context(sampler: Sampler, pattern: Pattern) -> Pattern:
    return sampler.remove_item(pattern)


@_apply_to_one_context
def change_context(sampler: Sampler, pattern: Pattern) -> Pattern:
    """One bundle changes a value, or gains or loses its star."""
    if not pattern:
        return pattern
    index, toggles_star = sampler.draw_index(len(pattern)), sampler.draw_uniform() < 0.25
    match pattern[index]:
        case Bundle() as bundle:
            return replace_item(
                pattern, index, Star(bundle) if toggles_star else _mutate_bundle(sampler, bundle)
            )
        case Star(bundle):
            return replace_item(
                pattern, index, bundle if toggles_star else Star(_mutate_bundle(sampler, bundle))
            )
    return pattern


def _draw_segment_bundle(sampler: Sampler) -> Bundle:
    table = sampler.start.table
    return table.smallest_bundle(1 << sampler.draw_index(len(table.segments)))


def _draw_item(sampler: Sampler) -> Item:
    kind = sampler.draw_uniform()
    return Mark.EDGE if kind < 0.2 else Mark.BOUNDARY if kind < 0.25 else sampler.draw_bundle()


def _mutate_bundle(sampler: Sampler, bundle: Bundle) -> Bundle:
    """Remove a value, add a value, or draw a new bundle."""
    kind = sampler.draw_index(3)
    if kind == 0 and len(bundle.specs) > 1:
        return Bundle(sampler.remove_item(bundle.specs))
    return sampler.add_feature(bundle) if kind == 1 else sampler.draw_bundle()


def is_statable_rule(table: Table, rule: Rule) -> bool:
    """Return whether a file could hold `rule`: edges are outermost, and variables are bound."""
    if Mark.EDGE in rule.left[1:] + rule.right[:-1]:
        return False
    assert not isinstance(rule.focus, tuple) and not isinstance(rule.change, tuple)
    matched = [*filter(None, [rule.focus]), *iterate_bundles(rule.left + rule.right)]
    variables = {None, *(spec.variable for bundle in matched for spec in bundle.specs)}
    is_bound = not rule.change or all(spec.variable in variables for spec in rule.change.specs)
    return is_bound and _changes_any_segment(table, rule.focus, rule.change)


@lru_cache(maxsize=1 << 14)
def _changes_any_segment(table: Table, focus: Bundle | None, change: Bundle | None) -> bool:
    try:
        check_rule(table, Rule(focus, change))
    except MdlError:
        return False
    return True


RULE_MUTATIONS = (
    *(add_rule, remove_rule, demote_rule, change_focus, change_result),
    *(add_context, remove_context, change_context, toggle_optional, change_direction),
)
