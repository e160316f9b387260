"""The rules that are one small step away from a rule."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import product

from mdlc.model.bundle import (
    VARIABLES,
    Bundle,
    Item,
    Mark,
    Maybe,
    OneOf,
    Pattern,
    Spec,
    Star,
    map_bundles,
)
from mdlc.model.form import FIRST
from mdlc.model.natural_classes import (
    build_segment_change,
    get_major_values,
    get_segment_bundle,
    match_constants,
    sort_values,
)
from mdlc.model.rule import Direction, Environment, Position, Rule, build_sides
from mdlc.model.table import Table, iterate_rows
from mdlc.search.guided.rules.alignment import (
    compute_results,
    compute_substitution_distances,
    list_minimal_changes,
)
from mdlc.search.guided.rules.naturalness import narrow_focus
from mdlc.search.guided.rules.templates import build_class
from mdlc.search.guided.rules.validity import is_valid_rule

_MAX_SPLIT_CLASS = 4
"""A class of at most this many segments may be replaced by one of them."""
_MAX_NEAREST_SEGMENTS = 4

type _ClassVariation = Callable[[Bundle], Iterable[Bundle]]


def list_neighbors(table: Table, rule: Rule, is_thorough: bool) -> list[Rule]:
    """Return simpler and wider variants of `rule`; if `is_thorough`, also other spellings."""
    vary = partial(_vary_class if is_thorough else _drop_values, table)
    variants = [
        *(replace(rule, left=left[::-1]) for left in _vary_pattern(table, vary, rule.left[::-1])),
        *(replace(rule, right=right) for right in _vary_pattern(table, vary, rule.right)),
        *_vary_focus(table, vary, rule),
        *(_respell_change(table, rule) if is_thorough else ()),
        *(_list_distant_triggers(table, rule) if is_thorough else ()),
        *(list_exclusions(table, rule) if is_thorough else ()),
        *_vary_variables(table, rule),
        introduce_variable(rule) if is_thorough else rule,
        *(replace(rule, direction=direction) for direction in Direction),
        narrow_focus(table, rule),
        replace(rule, optional=False),
        replace(rule, unless=()),
    ]
    return [other for other in dict.fromkeys(variants) if other != rule]


def list_specializations(table: Table, rule: Rule) -> list[Rule]:
    """Return `rule` with one more value in one of its classes."""
    vary = partial(_add_values, table)
    foci = vary(rule.focus) if isinstance(rule.focus, Bundle) else ()
    return [
        *(replace(rule, left=left) for left in _vary_classes(vary, rule.left)),
        *(replace(rule, right=right) for right in _vary_classes(vary, rule.right)),
        *(replace(rule, focus=focus) for focus in foci),
    ]


def _vary_classes[Other](
    vary: _ClassVariation, items: tuple[Bundle | Other, ...]
) -> Iterator[tuple[Bundle | Other, ...]]:
    for index, item in enumerate(items):
        for bundle in vary(item) if isinstance(item, Bundle) else ():
            yield *items[:index], bundle, *items[index + 1 :]


@lru_cache(maxsize=1 << 10)
def _add_values(table: Table, bundle: Bundle) -> list[Bundle]:
    """Return one bundle for each proper subclass that one more value selects."""
    segments, used = match_constants(table, bundle), {spec.feature for spec in bundle.specs}
    subclasses = {
        segments & members: spec
        for spec, members in reversed(table.having.items())
        if spec.feature not in used and 0 < segments & members < segments
    }
    return [build_class(table, (*bundle.specs, spec)) for spec in subclasses.values()]


def list_generalizations(table: Table, rule: Rule) -> list[Rule]:
    """Return `rule` without the far end of a context, or with only a part of its change."""
    variants = [replace(rule, left=rule.left[1:]), replace(rule, right=rule.right[:-1])]
    if isinstance(rule.focus, Bundle) and isinstance(rule.change, Bundle):
        values = rule.change.specs
        variants += [replace(rule, change=Bundle((value,))) for value in values]
    return [other for other in variants if other != rule and is_valid_rule(table, other)]


def list_changed_features(rule: Rule) -> set[str]:
    changes = (item.bundle for item in rule.change_items if isinstance(item, Position))
    return {spec.feature for change in changes for spec in change.specs}


def has_variable(rule: Rule) -> bool:
    return any(spec.variable for bundle in rule.bundles() for spec in bundle.specs)


def list_tested_features(pattern: Pattern) -> set[str]:
    return {spec.feature for item in pattern if isinstance(item, Bundle) for spec in item.specs}


def make_iterative(rule: Rule) -> Rule:
    """Return `rule` applied away from its one context, if its result could then trigger it."""
    if rule.direction is not Direction.SIMULTANEOUS or bool(rule.left) == bool(rule.right):
        return rule
    tested = list_tested_features((*rule.left, *rule.right))
    direction = Direction.LEFT_TO_RIGHT if rule.left else Direction.RIGHT_TO_LEFT
    return replace(rule, direction=direction) if tested & list_changed_features(rule) else rule


def _list_distant_triggers(table: Table, rule: Rule) -> Iterator[Rule]:
    """Replace both contexts by one value of the changed feature, in the next vowel or anywhere."""
    features = list_changed_features(rule) & table.column.keys()
    if len(features) != 1 or rule.has_sequence:
        return
    consonants = Bundle(get_major_values(table)[1:])
    for sign, skipped in product("+-", (Bundle(), consonants)):
        pattern = (Star(skipped), Bundle((Spec(sign, *features),)))
        for left, right, direction in (
            (pattern[::-1], (), Direction.LEFT_TO_RIGHT),
            ((), pattern, Direction.RIGHT_TO_LEFT),
        ):
            yield Rule(rule.focus, rule.change, left, right)
            yield Rule(rule.focus, rule.change, left, right, direction=direction)


def list_exclusions(table: Table, rule: Rule) -> Iterator[Rule]:
    """Exclude, with `unless`, a cluster or an edge that no single context can keep out."""
    vowel, consonant = (Bundle((value,)) for value in get_major_values(table))
    for environment in (
        Environment((consonant,), (consonant,)),
        Environment((vowel,), (vowel,)),
        Environment((consonant, consonant), ()),
        Environment((), (consonant, consonant)),
        Environment((Mark.EDGE, consonant), ()),
        Environment((), (consonant, Mark.EDGE)),
    ):
        yield replace(rule, unless=(environment,))


def _drop_values(table: Table, bundle: Bundle) -> Iterator[Bundle]:
    """Drop one value, or all but C or V."""
    variables = [spec for spec in bundle.specs if spec.variable]
    for spec in bundle.specs:
        if not spec.variable:
            yield build_class(table, (other for other in bundle.specs if other != spec))
    for major in get_major_values(table):
        if match_constants(table, bundle) & table.having[major]:
            yield build_class(table, (major, *variables))


def _vary_class(table: Table, bundle: Bundle) -> Iterator[Bundle]:
    """Drop values, or keep only one that the class implies, with or without C or V."""
    variables = tuple(spec for spec in bundle.specs if spec.variable)
    constants = tuple(spec for spec in bundle.specs if not spec.variable)
    segments, majors = match_constants(table, bundle), get_major_values(table)
    yield from _drop_values(table, bundle)
    if not variables and 0 < segments.bit_count() <= _MAX_SPLIT_CLASS:
        yield from (get_segment_bundle(table, row) for row in iterate_rows(segments))
        yield from _list_wider_classes(table, segments)
    used = {spec.feature for spec in variables}
    for spec, members in table.having.items():
        is_wider = not segments & ~members and members != table.everything
        if spec.feature not in used and is_wider:
            yield build_class(table, (spec, *variables))
            for major in majors if len(constants) > 1 else ():
                if not segments & ~table.having[major]:
                    yield build_class(table, (major, spec, *variables))


@lru_cache(maxsize=1 << 10)
def _list_wider_classes(table: Table, segments: int) -> list[Bundle]:
    """Return the narrowest classes that also have one of the segments nearest to `segments`."""
    members = [FIRST + row for row in iterate_rows(segments)]
    distances = compute_substitution_distances(table)[members].sum(axis=0)
    others = sorted(iterate_rows(table.everything & ~segments), key=lambda r: distances[FIRST + r])
    wider = (table.smallest_bundle(segments | 1 << row) for row in others[:_MAX_NEAREST_SEGMENTS])
    return list(dict.fromkeys(wider))


def _vary_item(table: Table, vary: _ClassVariation, item: Item) -> Iterator[Pattern]:
    yield ()
    match item:
        case Bundle():
            yield from zip(vary(item))
        case Star(bundle):
            yield from ((bundle,), (Star(Bundle()),))
        case Maybe(items):
            yield items
        case OneOf(alternatives):
            yield from alternatives
            for index, items in enumerate(alternatives):
                for varied in filter(None, _vary_pattern(table, vary, items)):
                    yield (OneOf((*alternatives[:index], varied, *alternatives[index + 1 :])),)
        case Mark.SYLLABLE:
            yield (Mark.EDGE,)


def _vary_pattern(table: Table, vary: _ClassVariation, pattern: Pattern) -> Iterator[Pattern]:
    """Vary a context whose first item is next to the site."""
    if pattern and not any(isinstance(item, Star) for item in pattern):
        yield from ((Star(Bundle((major,))), *pattern) for major in get_major_values(table))
        yield Star(Bundle()), pattern[-1]
    if Mark.BOUNDARY in pattern[1:2] and pattern[0] in pattern[2:3]:
        yield pattern[2:]
    for index, item in enumerate(pattern):
        yield pattern[:index]
        for items in _vary_item(table, vary, item):
            varied = (*pattern[:index], *items, *pattern[index + 1 :])
            if Mark.EDGE not in varied[:-1]:
                yield varied


def _vary_focus(table: Table, vary: _ClassVariation, rule: Rule) -> Iterator[Rule]:
    if isinstance(rule.focus, tuple):
        segments = tuple(item for item in rule.focus if item is not Mark.BOUNDARY)
        yield replace(rule, focus=segments)
        if len(segments) == 2:
            yield replace(rule, focus=(segments[0], Mark.BOUNDARY, segments[1]))
        yield from (replace(rule, focus=focus) for focus in _vary_classes(vary, rule.focus))
    elif rule.focus is not None:
        target = _find_only_result(table, rule)
        for bundle in vary(rule.focus):
            yield replace(rule, focus=bundle)
            if target is not None:
                yield replace(
                    rule, focus=bundle, change=build_segment_change(table, bundle, target)
                )


def _list_covering_foci(table: Table, rule: Rule) -> list[Bundle]:
    """Return the one-value classes that contain every segment that `rule` changes."""
    sources = sum(1 << source for source, _ in _list_changed_rows(table, rule))
    covering = (value for value, members in table.having.items() if not sources & ~members)
    return [Bundle((value,)) for value in covering] if sources else []


def _list_changed_rows(table: Table, rule: Rule) -> list[tuple[int, int]]:
    """Return the sources and results of a substitution without variables."""
    if not isinstance(rule.focus, Bundle) or not isinstance(rule.change, Bundle):
        return []
    if any(spec.variable for spec in rule.change.specs):
        return []
    results = compute_results(table, rule.change)
    pairs = ((row, results[row]) for row in iterate_rows(match_constants(table, rule.focus)))
    return [(source, result) for source, result in pairs if result not in (None, source)]


def _find_only_result(table: Table, rule: Rule) -> int | None:
    results = {result for _, result in _list_changed_rows(table, rule)}
    return results.pop() if len(results) == 1 else None


def _vary_change(table: Table, rule: Rule) -> Iterator[Rule]:
    """Drop a value that the change gives a segment, or add one that unblocks more segments."""
    items = rule.change_items
    focus = [item for item in rule.focus_items if item is not Mark.BOUNDARY]
    for index, item in enumerate(items):
        if not isinstance(item, Position):
            continue
        specs, source = item.bundle.specs, focus[item.number - 1]
        variants = [set(specs) - {spec} for spec in specs if specs[1:] and not spec.variable]
        if isinstance(source, Bundle) and specs and not any(spec.variable for spec in specs):
            variants += _list_unblocking_changes(table, source, item.bundle)
        for values in variants:
            varied = Position(item.number, sort_values(table, values))
            change = (*items[:index], varied, *items[index + 1 :])
            yield replace(rule, change=build_sides(rule.focus_items, change)[1])


def _list_unblocking_changes(table: Table, focus: Bundle, change: Bundle) -> list[set[Spec]]:
    """Add a value that every result already has, if a segment of `focus` is then not blocked."""
    results = compute_results(table, change)
    rows = list(iterate_rows(match_constants(table, focus)))
    changed = {results[row] for row in rows if results[row] != row}
    mask = sum(1 << row for row in changed if row is not None)
    blocked = [row for row in rows if results[row] is None]
    shared = [spec for spec, members in table.having.items() if mask and not mask & ~members]
    variants = ({*change.specs, spec} for spec in shared if spec not in change.specs)
    return [
        values
        for values in variants
        if any(compute_results(table, sort_values(table, values))[r] is not None for r in blocked)
    ]


def _respell_change(table: Table, rule: Rule) -> Iterator[Rule]:
    yield from _vary_change(table, rule)
    if not isinstance(rule.focus, Bundle) or not isinstance(rule.change, Bundle):
        return
    yield from (replace(rule, focus=focus) for focus in _list_covering_foci(table, rule))
    pairs = _list_changed_rows(table, rule)
    for source, result in pairs if len(pairs) <= 3 else ():
        segment = table.smallest_bundle(1 << source)
        yield replace(rule, focus=segment, change=build_segment_change(table, segment, result))
        yield replace(rule, change=build_segment_change(table, rule.focus, result))
        for change in list_minimal_changes(table, source, result):
            yield replace(rule, change=change)


def _vary_variables(table: Table, rule: Rule) -> Iterator[Rule]:
    """Remove a variable, bind it to `+` or `-`, narrow its node to a feature, or rename it."""
    if rule.has_sequence or rule.unless:
        return
    features = {s.variable: s.feature for b in rule.bundles() for s in b.specs if s.variable}
    unused = [name for name in VARIABLES[: len(features)] if name not in features]
    for variable, feature in features.items():
        node = dict(table.nodes).get(feature, ())
        values = [Spec(variable, name) for name in node if len(node) <= 3]
        values += [
            Spec(sign, feature) for sign in (unused[:1] if node else ["+", "-", *unused[:1]])
        ]
        for value in (None, *values):
            substitute = partial(_substitute_value, Spec(variable, feature), value)
            sides = (rule.focus, rule.change)
            focus, change = (substitute(s) if isinstance(s, Bundle) else None for s in sides)
            left, right = map_bundles(rule.left, substitute), map_bundles(rule.right, substitute)
            varied = replace(rule, focus=focus, change=change, left=left, right=right)
            if change is None or change.specs:
                yield varied


def introduce_variable(rule: Rule) -> Rule:
    """If `rule` spreads one value from its context, return the rule that spreads either."""
    if not isinstance(rule.change, Bundle) or len(rule.change.specs) != 1 or rule.unless:
        return rule
    (value,) = rule.change.specs
    substitute = partial(_substitute_value, value, Spec(VARIABLES[0], value.feature))
    left, right = map_bundles(rule.left, substitute), map_bundles(rule.right, substitute)
    if has_variable(rule) or (left, right) == (rule.left, rule.right):
        return rule
    return replace(rule, change=substitute(rule.change), left=left, right=right)


def _substitute_value(old: Spec, new: Spec | None, bundle: Bundle) -> Bundle:
    return Bundle(tuple(filter(None, (new if spec == old else spec for spec in bundle.specs))))
