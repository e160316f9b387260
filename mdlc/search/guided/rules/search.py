"""The entry point of the rule search: iterated local search (Lourenço, Martin and Stützle 2003)."""

from math import inf
from random import Random

import numpy as np

from mdlc.automata.transducer import Longs
from mdlc.search.guided.rules.descent import Descent
from mdlc.search.guided.rules.evaluation import (
    Cascade,
    Evaluator,
    Hypothesis,
    PackedRule,
    read_form,
    splice_rules,
)
from mdlc.search.guided.rules.losses import FORM_PRICE
from mdlc.search.guided.rules.mutations import list_generalizations
from mdlc.search.guided.rules.perturbation import AffixPerturber
from mdlc.search.guided.rules.proposals import could_make_edit, list_edits
from mdlc.search.guided.rules.revision import Reviser
from mdlc.search.guided.rules.rewriting import MAX_RULES
from mdlc.search.guided.rules.settings import SETTINGS
from mdlc.search.guided.rules.solution import build_solution
from mdlc.search.guided.rules.task import RuleSolution, RuleTask


def search_rules(task: RuleTask, seed: int, work: int, deadline: float = inf) -> RuleSolution:
    """Find ordered rules and underlying forms that derive the words of `task` in few bits.

    The search stops when it has converged, after about `work` units of work, or when `time.time()`
    passes `deadline`; only the last makes it nondeterministic. If the kernel cannot run an initial
    rule (tags, or `.` under a custom onset), the task comes back unchanged with infinite bits.
    """
    evaluator = Evaluator(task, work, deadline)
    cascade = tuple(filter(None, map(evaluator.pack_rule, task.rules)))
    if not task.words or len(cascade) < len(task.rules) or len(cascade) > MAX_RULES:
        underlying = tuple(morpheme.underlying for morpheme in task.morphemes)
        return RuleSolution(task.rules, underlying, (), bits=inf if task.words else 0.0)
    random = Random(seed)
    descent = Descent(evaluator, random)
    hypothesis = evaluator.evaluate_cascade(cascade, evaluator.pack_initial_forms())
    if not task.has_fixed_rules:
        hypothesis = _IteratedSearch(evaluator, descent, random).iterate_descents(hypothesis)
    return build_solution(evaluator, descent, hypothesis)


class _IteratedSearch:
    def __init__(self, evaluator: Evaluator, descent: Descent, random: Random) -> None:
        self._evaluator = evaluator
        self._task = evaluator.task
        self._random = random
        self._descent = descent
        self._stalled_count = 0
        self._base_weight = 1.0
        """The multiple of their price at which rules count when descents are compared."""
        self._reinduced: set[frozenset[PackedRule]] = set()
        self._reviser = Reviser(evaluator, descent)
        self._perturber = AffixPerturber(evaluator, random)

    def iterate_descents(self, start: Hypothesis) -> Hypothesis:
        descent = self._descent
        best = descent.polish_rules(
            descent.run_descent(self._search_coarsely(start)), start.cascade
        )
        if self._task.splits and (settled := descent.fitter.settle_affixes(start)).bits < best.bits:
            # The errors of wrong guesses have hidden what some initial rules gain.
            best = descent.polish_rules(descent.run_descent(settled), start.cascade)
        # A revision comes late, since it would entrench a poor analysis.
        best = self._perturb_until(best, (1 - SETTINGS.revision_share) * self._evaluator.max_work)
        revised = self._reviser.revise_cascade(best)
        if revised is not best or self._stalled_count < self._get_stall_limit(best):
            revised = self._reviser.revise_cascade(self._perturb_until(revised, inf))
        return revised

    def _search_coarsely(self, start: Hypothesis) -> Hypothesis:
        """Search among general rules only. Patching a poor analysis would take most of the work."""
        self._base_weight = weight = SETTINGS.coarse_weight
        best = self._descend_simply(start, weight, holds_affixes=False, best_bits=inf)
        best = self._perturb_until(best, SETTINGS.coarse_share * self._evaluator.max_work)
        self._base_weight = 1.0
        return self._reweigh_rules(best, 1.0)

    def _reweigh_rules(self, hypothesis: Hypothesis, weight: float) -> Hypothesis:
        self._evaluator.rule_weight = weight
        return self._evaluator.evaluate_cascade(hypothesis.cascade, hypothesis.forms)

    def _perturb_until(self, best: Hypothesis, max_work: float) -> Hypothesis:
        evaluator, descent, current = self._evaluator, self._descent, best
        tolerance = SETTINGS.acceptance_bits * self._task.metric.phonology
        self._stalled_count = 0
        while self._stalled_count < self._get_stall_limit(best):
            if evaluator.is_exhausted or evaluator.work > max_work:
                break
            trial = self._descend_from_perturbation(current, best.bits)
            if trial.bits < current.bits + 5 * tolerance:
                trial = descent.polish_rules(trial, current.cascade)
            if trial.bits < best.bits - 0.5:
                trial = descent.polish_rules(trial)
            if trial.bits < current.bits + tolerance * self._random.expovariate():
                current = trial
            self._stalled_count = 0 if trial.bits < best.bits - 0.5 else self._stalled_count + 1
            best = min(best, trial, key=lambda hypothesis: hypothesis.bits)
        return best

    def _get_stall_limit(self, best: Hypothesis) -> float:
        """Return how many descents in a row may fail; there are more ways to revise more rules."""
        rule_count = len(best.cascade)
        if self._base_weight > 1:
            return rule_count**2
        has_errors = np.count_nonzero(best.errors) > 2 * self._task.min_support
        has_errors |= best.forms[self._evaluator.splits, FORM_PRICE].any()
        extra_count = SETTINGS.extra_descents if has_errors else 0
        return self._task.persistence * (2 + rule_count * (rule_count + 1)) + extra_count

    def _descend_from_perturbation(self, hypothesis: Hypothesis, best_bits: float) -> Hypothesis:
        """Remove some rules, perhaps give the affixes other forms, and descend."""
        evaluator, descent, random = self._evaluator, self._descent, self._random
        cascade, forms = hypothesis.cascade, hypothesis.forms
        removal_count = random.choice((1, 1, 2, 2, 3, len(cascade)))
        is_affix_move = random.random() < SETTINGS.affix_perturbation_share
        listed = [split for split in evaluator.splits.tolist() if forms[split, FORM_PRICE]]
        if listed and random.random() < SETTINGS.rejoin_share:
            defaults, forms = evaluator.words.defaults, forms.copy()
            affixes = random.choice((defaults[listed], [defaults[random.choice(listed)]]))
            forms[[split for split in listed if defaults[split] in affixes]] = 0
            removal_count = random.choice((0, 0, 1))
        if is_affix_move := is_affix_move and bool(evaluator.alternating_affixes):
            forms = self._perturber.perturb_affixes(forms)
            cascade = self._drop_reversed_rules(hypothesis, forms)
            removal_count = random.choice(SETTINGS.affix_removals)
        is_widened = not is_affix_move and random.random() < SETTINGS.generalization_share
        if is_widened:
            cascade, removal_count = self._generalize_rule(cascade), random.choice((0, 0, 1, 2))
        for _ in range(min(removal_count, len(cascade))):
            (index,) = random.choices(range(len(cascade)), [rule.bits**2 for rule in cascade])
            if not is_affix_move and random.random() < SETTINGS.tabu_share:
                descent.tabu_rule = cascade[index].rule
            cascade = splice_rules(cascade, index, index + 1)
        trial = evaluator.evaluate_cascade(cascade, forms)
        if is_widened or (not is_affix_move and cascade and random.random() < SETTINGS.refit_share):
            trial = descent.fitter.refit_forms(trial)
        weight = max(self._base_weight, random.choice(SETTINGS.rule_weights))
        descent.sequence_share = random.choice(SETTINGS.sequence_shares)
        trial = self._descend_simply(trial, weight, is_affix_move, best_bits)
        descent.tabu_rule = None
        # Narrower rules can repair only some of the errors that remain.
        error_bits = evaluator.count_error_bits(trial)
        least_bits = trial.bits - SETTINGS.repairable_share * error_bits
        is_promising = least_bits < hypothesis.bits + SETTINGS.acceptance_bits
        return descent.run_descent(trial) if is_promising and weight > self._base_weight else trial

    def _drop_reversed_rules(self, hypothesis: Hypothesis, forms: Longs) -> Cascade:
        """Drop the rules that could turn an affix of `hypothesis` into its new form in `forms`."""
        table, edits = self._task.table, []
        for affix in self._evaluator.alternating_affixes:
            edits += list_edits(table, read_form(hypothesis.forms, affix), read_form(forms, affix))
        return tuple(
            packed
            for packed in hypothesis.cascade
            if not any(could_make_edit(table, packed.rule, e.source, e.target) for e in edits)
        )

    def _generalize_rule(self, cascade: Cascade) -> Cascade:
        """Make one rule too general, so that other forms or a further rule may correct it."""
        options = [
            (index, variant)
            for index, packed in enumerate(cascade)
            for variant in list_generalizations(self._task.table, packed.rule)
        ]
        if not options:
            return cascade
        index, variant = self._random.choice(options)
        packed = self._evaluator.pack_rule(variant) or cascade[index]
        return splice_rules(cascade, index, index + 1, packed)

    def _descend_simply(
        self, hypothesis: Hypothesis, weight: float, holds_affixes: bool, best_bits: float
    ) -> Hypothesis:
        """Descend with rules at `weight` times their price, so that only general ones are added."""
        descent = self._descent
        # An optional rule that comes first also covers the sites of an obligatory one.
        descent.allows_optional = self._random.random() < SETTINGS.early_optional_share
        hypothesis = self._reweigh_rules(hypothesis, weight)
        if holds_affixes:
            hypothesis = descent.prune_rules(hypothesis)
        hypothesis = descent.run_descent(hypothesis, holds_affixes)
        surcharge = (weight - self._base_weight) * sum(rule.bits for rule in hypothesis.cascade)
        if hypothesis.bits - surcharge < best_bits + SETTINGS.max_reinduced_loss:
            hypothesis = self._reinduce_rules(hypothesis)
        descent.allows_optional = True
        hypothesis = self._reweigh_rules(hypothesis, self._base_weight)
        # Splitting the affixes that are still wrong reveals the errors of the stems.
        return descent.fitter.settle_affixes(hypothesis) if self._task.splits else hypothesis

    def _reinduce_rules(self, hypothesis: Hypothesis) -> Hypothesis:
        if (rules := frozenset(hypothesis.cascade)) in self._reinduced:
            return hypothesis
        descent = self._descent
        if (revised := descent.reinduce_rules(hypothesis)) is not hypothesis:
            revised = descent.reinduce_rules(descent.run_descent(revised))
        self._reinduced |= {rules, frozenset(revised.cascade)}
        return revised
