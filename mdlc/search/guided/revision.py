"""Restating the rules of a hypothesis more briefly, with no guess at further allomorphs."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations

from mdlc.model.rule import Rules
from mdlc.search.guided.alternations import analyse_alternations
from mdlc.search.guided.context import SearchContext
from mdlc.search.guided.grouping import list_units
from mdlc.search.guided.hypothesis import Hypothesis, keep_shorter
from mdlc.search.guided.lexicon.fitting import fit_grammar, is_slow_to_fit
from mdlc.search.guided.lexicon.underlying import refit_underlying_forms
from mdlc.search.guided.phonology import Initialization
from mdlc.search.guided.rule_fitting import copy_lexicon_for_rules, fit_analysis
from mdlc.search.guided.rules.mutations import introduce_variable, list_neighbors, make_iterative
from mdlc.search.guided.rules.naturalness import name_bundles
from mdlc.search.guided.rules.validity import is_valid_rule
from mdlc.search.guided.tuning import TUNING, WORK_PER_SECOND

_MAX_EXCEPTION_SHARE = 0.002
"""A revision that breaks no more of the words is tried with exception tags."""


def revise_rules(context: SearchContext, base: Hypothesis) -> Hypothesis:
    """Try the revisions that the rule search cannot judge, and then run a long rule search."""
    if not base.grammar.rules or is_slow_to_fit(base):
        return base
    best, max_work = base, context.work + TUNING.revision_seconds * WORK_PER_SECOND
    revisions = list(_iterate_revisions(context, base.grammar.rules))
    for index in context.random.permutation(len(revisions)).tolist():
        if context.work >= max_work:
            break
        rules = revisions[index]
        lexicon = copy_lexicon_for_rules(base, rules)
        # Only a selection drops the variants that a wider optional rule derives.
        biases = (1,) if any(r.optional and r not in base.grammar.rules for r in rules) else ()
        rival, missed = fit_grammar(context, lexicon, rules, base, biases)
        if 0 < len(missed) <= _MAX_EXCEPTION_SHARE * len(base.paths):
            rival = refit_underlying_forms(context, base, rules, lexicon)
        best = keep_shorter(best, rival)
    analysis = analyse_alternations(
        context, best, list_units(best), Initialization.CURRENT, effort=TUNING.revision_effort
    )
    return keep_shorter(best, fit_analysis(context, best, analysis))


def _iterate_revisions(context: SearchContext, rules: Rules) -> Iterator[Rules]:
    """The rule search keeps the morphemes of each word, and only estimates an optional rule."""
    table = context.table
    for index, rule in enumerate(rules):
        others = rules[:index] + rules[index + 1 :]
        for source, target in permutations(range(len(others)), 2):
            if source != target + 1:
                moved = list(others)
                moved.insert(target, moved.pop(source))
                yield tuple(moved)
        # A variable may pay only by ruling out words, which the rule search does not count.
        symmetric = {make_iterative(introduce_variable(rule))} - {make_iterative(rule)}
        bits = context.code.count_rule_bits(rule, table)
        for neighbor in dict.fromkeys([*symmetric, *list_neighbors(table, rule, is_thorough=True)]):
            new_bits = context.code.count_rule_bits(neighbor, table)
            is_promising = rule.optional or new_bits < bits or neighbor in symmetric
            if is_promising and is_valid_rule(table, neighbor):
                named = name_bundles(table, context.start.classes, neighbor)
                yield (*others[:index], replace(named, name=rule.name), *others[index:])
