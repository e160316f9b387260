"""The rules and changes that might replace several related rules, or compete with one."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

from mdlc.model.bundle import Bundle, Spec
from mdlc.model.form import segment_row
from mdlc.model.natural_classes import get_major_values, get_segment_bundle, match_constants
from mdlc.model.rule import Direction, Position, Rule
from mdlc.model.table import Table
from mdlc.search.guided.rules.alignment import align_forms
from mdlc.search.guided.rules.mutations import (
    has_variable,
    list_changed_features,
    list_exclusions,
    list_tested_features,
    make_iterative,
)
from mdlc.search.guided.rules.task import RuleTask
from mdlc.search.guided.rules.templates import (
    DIRECTIONS,
    LEFT,
    RIGHT,
    Slot,
    Template,
    Tier,
    build_assimilation,
)

_MAX_VARIABLES = 3
_MAX_RIVAL_FEATURES = 2


def are_related(first: Rule, second: Rule) -> bool:
    """Whether two rules change a common feature, or both insert, or both delete or reorder."""
    growths = [len(rule.change_items) - rule.focus_length for rule in (first, second)]
    shared = list_changed_features(first) & list_changed_features(second)
    return bool(shared) or growths[0] * growths[1] > 0 or first.change == second.change


def list_unions(table: Table, first: Rule, second: Rule) -> list[Rule]:
    """If two rules differ only in context, return them without that side, and with `unless`."""
    if (first.focus, first.change) != (second.focus, second.change):
        return []
    left, right = (
        first.left * (first.left == second.left),
        first.right * (first.right == second.right),
    )
    return list(list_exclusions(table, replace(first, left=left, right=right)))


def list_rival_templates(task: RuleTask, rule: Rule) -> list[Template]:
    """Return the change of `rule`, and those that explain its alternation from other forms."""
    templates: Iterable[Template] = ()
    if rule.focus is None and not has_variable(rule):
        templates = Template(1), Template(0, rule.change_items)
    elif isinstance(rule.focus, Bundle) and not rule.has_sequence:
        focus = match_constants(task.table, rule.focus)
        if rule.change is None:
            templates = (*_iterate_insertions(task, focus), Template(1))
        else:
            templates = _iterate_feature_changes(task.table, rule, focus)
    return [replace(template, is_optional=rule.optional) for template in templates]


def _iterate_insertions(task: RuleTask, focus: int) -> Iterator[Template]:
    """Yield the insertion of the row of `focus` that most often alternates with nothing."""
    pairs = (sorted(m.allomorphs[:2], key=len) for m in task.morphemes if m.allomorphs[1:])
    columns = (column for pair in pairs for column in align_forms(task.table, *pair))
    rows = (segment_row(column.target) for column in columns if not column.source)
    for row, _ in Counter(row for row in rows if focus >> row & 1).most_common(1):
        yield Template(0, (get_segment_bundle(task.table, row),))


def _iterate_feature_changes(table: Table, rule: Rule, focus: int) -> Iterator[Template]:
    """Yield each value of a changed feature, and its assimilation to a context that tests it."""
    features = sorted(list_changed_features(rule) & table.column.keys())
    vowel_count = (focus & table.having[get_major_values(table)[0]]).bit_count()
    tier = Tier.VOWELS if 2 * vowel_count > focus.bit_count() else Tier.SEGMENTS
    directions = list(DIRECTIONS.values()) if tier is Tier.VOWELS else [Direction.SIMULTANEOUS]
    for feature in features if len(features) <= _MAX_RIVAL_FEATURES else ():
        for sign, direction in product("+-", directions):
            yield Template(1, (Position(1, Bundle((Spec(sign, feature),))),), (), direction)
        for side, context in ((LEFT, rule.left), (RIGHT, rule.right)):
            if feature in list_tested_features(context):
                yield build_assimilation(Slot(side, tier, 0), [feature])


def list_merges(rules: Sequence[Rule]) -> list[Template]:
    """Return the changes with which one rule like the first of `rules` might do the work of all."""
    first, templates = rules[0], []
    if not has_variable(first):
        template = Template(first.focus_length, first.change_items, (), first.direction)
        templates += [replace(template, is_optional=first.optional or r.optional) for r in rules]
        templates.append(replace(template, direction=make_iterative(first).direction))
        has_deletion = any(rule.change is None for rule in rules)
        if has_deletion and isinstance(first.focus, Bundle) and isinstance(first.change, Bundle):
            templates += [Template(2, (Position(number, first.change),)) for number in (1, 2)]
    features = sorted(set().union(*map(list_changed_features, rules)))
    is_substitution = all(isinstance(rule.change, Bundle) and rule.focus for rule in rules)
    if is_substitution and len({r.change for r in rules}) > 1 and len(features) <= _MAX_VARIABLES:
        for side, tier in product((LEFT, RIGHT), (Tier.SEGMENTS, Tier.VOWELS)):
            templates.append(build_assimilation(Slot(side, tier, 0), features))
    return list(dict.fromkeys(templates))
