"""The underlying segment of each set of allophones, and ordered rules that derive the others.

With the underlying segments chosen, every site has a known target. A beam search adds one rule at a
time, each of which moves some sites toward their targets and no site away from its target.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import combinations, product
from math import log2, prod
from typing import NamedTuple

from mdlc.evaluate.contrasts import count_differences, count_neighbours, measure_spread
from mdlc.evaluate.environments import (
    DEFAULT_WINDOW,
    VALUE_BITS,
    Environment,
    SiteIndex,
    join_words,
    list_sites,
)
from mdlc.evaluate.surfaces import derive_outputs
from mdlc.language.semantics.sequences import segment_as_change
from mdlc.model.bundle import Bundle
from mdlc.model.form import Form, segment_form, segment_row
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import Morpheme
from mdlc.model.natural_classes import name_segment
from mdlc.model.rule import Direction, Rule, Rules
from mdlc.model.table import Table, iterate_rows

RULE_BITS = 14.0
"""The approximate price of a rule with one value in its change and no environment."""
BEAM_WIDTH = 3
MAX_CHANGE_VALUES = 3
"""The largest change, other than a whole segment, that is tried."""
MAX_JOINT_CHOICES = 8
"""Up to this many combinations of underlying segments, all are tried."""

type Substitution = Mapping[Form, Form]
"""The underlying segment of each allophone that is not underlying itself."""


class AllophoneAnalysis(NamedTuple):
    rules: Rules
    substitution: Substitution
    bits: float
    """Approximate; it ranks analyses of the same sets."""


class _Step(NamedTuple):
    """A partial derivation of all words."""

    rules: Rules
    text: Form
    bits: float


def substitute_segments(form: Form, substitution: Substitution) -> Form:
    return form.translate({ord(allophone): new for allophone, new in substitution.items()})


def analyse_allophones(
    table: Table, words: Sequence[Form], sets: Sequence[Form], max_window: int = DEFAULT_WINDOW
) -> AllophoneAnalysis | None:
    """Return the shortest analysis found, or None. Each of `sets` is a string of its segments.

    Contexts reach up to `max_window` segments from a site, but only if shorter ones fail.
    """
    text = join_words(words)
    charts = count_neighbours(text)
    sets = ["".join(segment for segment in members if segment in charts) for members in sets]
    sets = [members for members in sets if len(members) > 1]

    @cache
    def analyse(underlying: tuple[Form, ...], window: int) -> AllophoneAnalysis | None:
        substitution = {
            member: segment
            for segment, members in zip(underlying, sets, strict=True)
            for member in members
            if segment and member != segment
        }
        found = find_rules(table, text, substitution, window)
        spread = sum(measure_spread(charts[segment]) for segment in underlying if segment)
        return found and found._replace(bits=found.bits - spread)

    def choose_best(choices: Sequence[tuple[Form, ...]], window: int) -> tuple[Form, ...] | None:
        bits = {choice: found.bits for choice in choices if (found := analyse(choice, window))}
        return min(bits, key=bits.__getitem__, default=None)

    def list_variants(choice: tuple[Form, ...], index: int) -> list[tuple[Form, ...]]:
        return [(*choice[:index], member, *choice[index + 1 :]) for member in sets[index]]

    for window in dict.fromkeys([DEFAULT_WINDOW, max(DEFAULT_WINDOW, max_window)]):
        if prod(map(len, sets)) <= MAX_JOINT_CHOICES:
            best = choose_best(list(product(*sets)), window)
        else:
            # Each set is first analysed alone, and then revised with the others in place.
            alone = [
                choose_best(list_variants(("",) * len(sets), i), window) for i in range(len(sets))
            ]
            best = tuple((own or sets)[i][0] for i, own in enumerate(alone))
            for index in range(len(sets)):
                best = choose_best(list_variants(best, index), window) or best
        if best is not None and (analysis := analyse(best, window)):
            return analysis._replace(rules=_prefer_iteration(table, words, analysis))
    return None


def find_rules(
    table: Table, target: Form, substitution: Substitution, window: int = DEFAULT_WINDOW
) -> AllophoneAnalysis | None:
    """Return rules that undo `substitution` in the text `target`, or None if none are found."""
    start = _Step((), substitute_segments(target, substitution), 0.0)
    beam, best = [start], None if start.text != target else start
    while beam:
        cheapest: dict[Form, _Step] = {}
        for step in beam:
            for child in _extend_step(SiteIndex(table, step.text, window), step, target):
                if child.bits < cheapest.setdefault(child.text, child).bits:
                    cheapest[child.text] = child
        if (finished := cheapest.pop(target, None)) and (not best or finished.bits < best.bits):
            best = finished
        unfinished = [s for s in cheapest.values() if not best or s.bits + RULE_BITS < best.bits]
        unfinished.sort(key=lambda step: step.bits + _estimate_remaining_bits(step.text, target))
        beam = unfinished[:BEAM_WIDTH]
    return best and AllophoneAnalysis(best.rules, substitution, best.bits)


def _estimate_remaining_bits(text: Form, target: Form) -> float:
    errors = Counter(pair for pair in zip(text, target, strict=True) if pair[0] != pair[1])
    return sum(RULE_BITS + VALUE_BITS * log2(1 + count) for count in errors.values())


def _extend_step(index: SiteIndex, step: _Step, target: Form) -> Iterator[_Step]:
    table, targets = index.table, SiteIndex(index.table, target)
    errors = sorted(
        (segment_row(old), segment_row(new))
        for old, new in set(zip(step.text, target, strict=True))
        if old != new
    )
    for change, results in _list_changes(table, tuple(errors)):
        improved: dict[int, int] = defaultdict(int)
        for source, goal in errors:
            if _is_closer(table, source, results[source], goal):
                improved[source] |= index.get_sites(1 << source) & targets.get_sites(1 << goal)
        changed = sum(1 << row for row, result in enumerate(results) if result != row)
        for focus in _list_foci(table, list(improved)):
            sites = index.get_sites(table.matching(focus) & changed)
            positive = sites & sum(improved.values())
            for environment in index.find_environments(positive, sites & ~positive, change)[:3]:
                rule = _build_rule(table, focus, change, results, environment)
                bits = RULE_BITS + environment.bits + (len(change.specs) - 1)
                segments = list(step.text)
                for site in list_sites(environment.sites).tolist():
                    segments[site] = segment_form(results[segment_row(segments[site])])
                yield _Step((*step.rules, rule), "".join(segments), step.bits + bits)


def _is_closer(table: Table, source: int, result: int, goal: int) -> bool:
    """Return whether `result` is `goal`, or lies between `source` and `goal` in every feature."""
    first, middle, last = map(segment_form, (source, result, goal))
    detour = count_differences(table, first, middle) + count_differences(table, middle, last)
    return result != source and detour == count_differences(table, first, last)


@lru_cache(maxsize=256)
def _list_changes(
    table: Table, errors: tuple[tuple[int, int], ...]
) -> list[tuple[Bundle, tuple[int, ...]]]:
    """Return the smallest change for each useful effect, with the row that it makes of each row."""
    differences = [table.difference(1 << source, goal).specs for source, goal in errors]
    candidates = {
        specs
        for difference in differences
        for size in {*range(1, MAX_CHANGE_VALUES + 1), len(difference)}
        for specs in combinations(difference, size)
    }
    by_effect: dict[tuple[tuple[int, int], ...], Bundle] = {}
    for specs in sorted(candidates, key=lambda s: (len(s), [table.column[f] for _, f in s], s)):
        change = Bundle(specs)
        effect = tuple(
            (source, result)
            for source, goal in errors
            if (result := table.changed(source, change)) is not None
            and _is_closer(table, source, result, goal)
        )
        if effect:
            by_effect.setdefault(effect, change)
    rows = range(len(table.segments))
    return [
        (change, tuple(row if (new := table.changed(row, change)) is None else new for row in rows))
        for change in by_effect.values()
    ]


def _list_foci(table: Table, rows: Sequence[int]) -> list[Bundle]:
    """Return the narrowest natural classes around all of `rows`, all but one, and each one."""
    every = sum(1 << row for row in rows)
    subsets = [every, *(every ^ 1 << row for row in rows), *(1 << row for row in rows)]
    return list(dict.fromkeys(map(table.smallest_bundle, filter(None, subsets))))


def _build_rule(
    table: Table, focus: Bundle, change: Bundle, results: Sequence[int], environment: Environment
) -> Rule:
    """Return the rule with its plainest focus. A rule that changes one segment names it."""
    rows = [row for row in iterate_rows(table.matching(focus)) if results[row] != row]
    if len(rows) == 1:
        focus = name_segment(table, rows[0])
        change = segment_as_change(table, focus, table.segments[results[rows[0]]])
    else:
        focus = _simplify_focus(table, focus, change)
    return Rule(focus, change, environment.left, environment.right)


@lru_cache(maxsize=256)
def _simplify_focus(table: Table, focus: Bundle, change: Bundle) -> Bundle:
    """Return the bundle with the effect of `focus` that has fewest values and blocked segments."""
    results = [table.changed(row, change) for row in range(len(table.segments))]
    blocked = sum(1 << row for row, result in enumerate(results) if result is None)
    changed = sum(1 << row for row, result in enumerate(results) if result not in (None, row))
    required = table.matching(focus) & changed
    shared = [spec for spec, segments in table.having.items() if not required & ~segments]
    sizes = range(1, min(len(focus.specs), MAX_CHANGE_VALUES) + 1)
    bundles = [*(Bundle(specs) for size in sizes for specs in combinations(shared, size)), focus]

    def measure_bundle(bundle: Bundle) -> tuple[float, int]:
        segments = table.matching(bundle)
        return len(bundle.specs) + log2(1 + (segments & blocked).bit_count()), segments.bit_count()

    return min((b for b in bundles if table.matching(b) & changed == required), key=measure_bundle)


def _prefer_iteration(table: Table, words: Sequence[Form], analysis: AllophoneAnalysis) -> Rules:
    """Return the rules, with one iterative rule for all that share a change where that suffices."""
    inputs = [(Morpheme(substitute_segments(word, analysis.substitution)),) for word in words]
    rules = analysis.rules
    for rule in analysis.rules:
        others = [other for other in rules if other != rule and other.change == rule.change]
        if (
            rule in rules
            and (others or rules.count(rule) > 1)
            and bool(rule.left) != bool(rule.right)
        ):
            direction = Direction.LEFT_TO_RIGHT if rule.left else Direction.RIGHT_TO_LEFT
            shorter = tuple(
                replace(each, direction=direction) if each == rule else each
                for each in dict.fromkeys(rules)
                if each not in others
            )
            outputs = derive_outputs(Grammar(table, phonology=shorter), inputs)
            if [tie.form(0) for tie in outputs] == list(words):
                rules = shorter
    return rules
