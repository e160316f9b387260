"""Local search over cascades: each step shortens the hypothesis."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import zip_longest
from math import inf
from random import Random

from mdlc.model.rule import Rule
from mdlc.search.guided.rules.evaluation import (
    MIN_GAIN,
    Cascade,
    Evaluator,
    Hypothesis,
    PackedRule,
    splice_rules,
)
from mdlc.search.guided.rules.induction import RuleInducer
from mdlc.search.guided.rules.losses import price_errors
from mdlc.search.guided.rules.mutations import list_neighbors, list_specializations
from mdlc.search.guided.rules.proposals import (
    could_make_edit,
    find_variant_edits,
    sample_edits,
    sample_template,
)
from mdlc.search.guided.rules.refitting import FormFitter
from mdlc.search.guided.rules.replacements import list_rival_templates
from mdlc.search.guided.rules.settings import SETTINGS
from mdlc.search.guided.rules.templates import Template
from mdlc.search.guided.rules.validity import is_valid_rule

type Induction = tuple[Template, int, bool]
"""A change, a level, and whether the affixes first take the forms that suit the change."""


class Descent:
    def __init__(self, evaluator: Evaluator, random: Random) -> None:
        self._evaluator = evaluator
        self._task = task = evaluator.task
        self._random = random
        self.tabu_rule: Rule | None = None
        """No change is proposed from an edit that this rule could make."""
        self.allows_optional = True
        self.sequence_share = SETTINGS.sequence_shares[0]
        self.fitter = FormFitter(evaluator, random)
        self._inducer = RuleInducer(evaluator)
        self._neighbors: dict[tuple[PackedRule, bool], list[Rule]] = {}
        self._list_specializations = cache(partial(list_specializations, task.table))
        self._local_optima: set[tuple[Cascade, int, float, bool]] = set()
        stem_size = max(len(evaluator.occurrences[stem]) for stem in evaluator.stems)
        self._max_stem_loss = price_errors(2 * stem_size, evaluator.prices)
        self._variant_edits = find_variant_edits(task)

    def run_descent(self, hypothesis: Hypothesis, holds_affixes: bool = False) -> Hypothesis:
        """Add rules while that pays, revising the others and the forms after each.

        With `holds_affixes`, the affixes keep their forms until a step adds no rule.
        """
        previous_bits, settled_bits, unpaid_count = inf, inf, 0
        while hypothesis.bits < previous_bits - 1 and not self._evaluator.is_exhausted:
            previous_bits = hypothesis.bits
            if self._evaluator.rule_weight == 1:
                self.fitter.add_abstract_candidates(hypothesis)
            grown = self.add_rule(hypothesis, self._sample_inductions(hypothesis, holds_affixes))
            holds_affixes &= grown is not None
            if grown and not holds_affixes:
                grown = self._compare_rivals(hypothesis, grown)
            hypothesis = self.prune_rules(
                self.fitter.refit_forms(grown or hypothesis, holds_affixes)
            )
            if self._task.splits and hypothesis.bits < previous_bits - 1:
                # Rules that only force a wrong guess on an affix cost more than splitting it.
                bits = self.fitter.split_affixes(hypothesis).bits
                unpaid_count = 0 if bits < settled_bits - 1 else unpaid_count + 1
                settled_bits = min(settled_bits, bits)
                if unpaid_count == SETTINGS.max_unpaid_rules:
                    hypothesis = self.fitter.settle_affixes(hypothesis)
        return hypothesis

    def _compare_rivals(self, hypothesis: Hypothesis, grown: Hypothesis) -> Hypothesis:
        """Return `grown`, or a shorter hypothesis that explains its new alternation otherwise.

        Later rules would adapt to a change in the wrong direction, and entrench it.
        """
        pairs = zip_longest(grown.cascade, hypothesis.cascade)
        level = next(index for index, (new, old) in enumerate(pairs) if new is not old)
        rival = self._add_rival(hypothesis, grown.cascade[level], level, grown.bits)
        return rival if rival and rival.bits < grown.bits else grown

    def reinduce_rules(self, hypothesis: Hypothesis) -> Hypothesis:
        """Induce each rule again, now that the others explain what its context had to exclude."""
        evaluator = self._evaluator
        for rule in hypothesis.cascade if len(hypothesis.cascade) > 1 else ():
            if rule not in hypothesis.cascade or evaluator.is_exhausted:
                continue
            level = hypothesis.cascade.index(rule)
            others = splice_rules(hypothesis.cascade, level, level + 1)
            rest = evaluator.evaluate_cascade(others, hypothesis.forms)
            max_bits = hypothesis.bits + SETTINGS.reinduction_margin_bits
            rival = self._add_rival(rest, rule, level, max_bits)
            if rival and rival.cascade != hypothesis.cascade:
                rival = self.prune_rules(self.fitter.refit_forms(rival))
                hypothesis = rival if rival.bits < hypothesis.bits else hypothesis
        return hypothesis

    def _add_rival(
        self, hypothesis: Hypothesis, rule: PackedRule, level: int, max_bits: float
    ) -> Hypothesis | None:
        templates = list_rival_templates(self._task, rule.rule)
        varies_affixes = bool(self._evaluator.alternating_affixes)
        inductions = [(template, level, varies_affixes) for template in templates]
        return self.add_rule(hypothesis, inductions, max_bits)

    def add_rule(
        self, hypothesis: Hypothesis, inductions: Iterable[Induction], max_bits: float = inf
    ) -> Hypothesis | None:
        """Insert the best of several induced rules, if it pays after simplification.

        A rule whose total is far above `max_bits` is not simplified.
        """
        evaluator, cascade = self._evaluator, hypothesis.cascade
        best, best_level = None, 0
        bound = (
            min(hypothesis.bits, max_bits)
            + SETTINGS.polish_margin_bits * self._task.metric.phonology * evaluator.rule_weight
        )
        for template, level, varies_affixes in inductions:
            forms = hypothesis.forms
            if varies_affixes:
                forms = self._inducer.select_source_affixes(hypothesis, template, level)
            start = hypothesis._replace(forms=forms)
            rules = self._inducer.induce_rules(start, template, level, bound, self._random)
            for rule in filter(None, map(evaluator.pack_rule, rules)):
                grown = splice_rules(cascade, level, level, rule)
                trial = evaluator.evaluate_against(hypothesis, grown, forms, bound)
                if trial and is_valid_rule(self._task.table, rule.rule):
                    best, best_level, bound = trial, level, trial.bits
        if best is None or not self._has_support(best, hypothesis):
            return None
        best = self._reorder_rule(self._simplify_rule(best, best_level, False), best_level)
        is_better = best.bits < hypothesis.bits - MIN_GAIN
        return best if is_better and self._has_support(best, hypothesis) else None

    def _sample_inductions(
        self, hypothesis: Hypothesis, holds_affixes: bool
    ) -> Iterator[Induction]:
        evaluator, random, rule_count = self._evaluator, self._random, len(hypothesis.cascade)
        if rule_count >= SETTINGS.max_rules:
            return
        # A rule that bleeds a later one shows its edit only before that one has applied.
        is_early = random.random() < SETTINGS.early_edit_share
        last_level = random.randint(0, rule_count) if is_early else rule_count
        edits, tried = sample_edits(evaluator, hypothesis, last_level, random), set()
        if self.tabu_rule is not None:
            table, rule = self._task.table, self.tabu_rule
            edits = [e for e in edits if not could_make_edit(table, rule, e.source, e.target)]
        affix_share = SETTINGS.source_affix_share * bool(evaluator.alternating_affixes)
        for _ in range(SETTINGS.inductions_per_step if edits else 0):
            evaluator.add_work(2 * SETTINGS.python_work)
            edit = random.choice(edits)
            template = sample_template(self._task.table, edit, edits, self.sequence_share, random)
            if self.allows_optional and (edit.source, edit.target) in self._variant_edits:
                template = replace(template, is_optional=random.random() < SETTINGS.optional_share)
            is_last = random.random() < SETTINGS.last_level_share
            level = last_level if is_last else random.randint(0, last_level)
            induction = (template, level, not holds_affixes and random.random() < affix_share)
            if induction not in tried and not evaluator.is_exhausted:
                tried.add(induction)
                yield induction

    def _has_support(self, with_rule: Hypothesis, without_rule: Hypothesis) -> bool:
        if (min_support := self._task.min_support) == 1:
            return True
        return bool((with_rule.stem_bits < without_rule.stem_bits - MIN_GAIN).sum() >= min_support)

    def _simplify_rule(self, hypothesis: Hypothesis, index: int, is_thorough: bool) -> Hypothesis:
        """Replace the rule at `index` by a neighbor for as long as one is better."""
        evaluator, table, position = self._evaluator, self._task.table, 0
        while not evaluator.is_exhausted:
            cascade, rule = hypothesis.cascade, hypothesis.cascade[index]
            if (key := (cascade, index, hypothesis.bits, is_thorough)) in self._local_optima:
                break
            neighbors = self.list_neighbors(rule, is_thorough)
            if is_thorough and (rule.rule.optional or hypothesis.errors.any()):
                neighbors = [*neighbors, *self._list_specializations(rule.rule)]
            min_rule_bits, bound = (
                evaluator.count_cascade_bits(cascade) - evaluator.rule_weight * rule.bits / 2,
                hypothesis.bits,
            )
            # Resume where the last gain was, since the neighbors before it have just failed.
            for offset in range(len(neighbors)):
                neighbor = neighbors[(position + offset) % len(neighbors)]
                if (packed := evaluator.pack_rule(neighbor)) is None:
                    continue
                changed = splice_rules(cascade, index, index + 1, packed)
                trial = evaluator.evaluate_against(
                    hypothesis, changed, hypothesis.forms, bound - MIN_GAIN, min_rule_bits
                )
                if trial and is_valid_rule(table, neighbor):
                    hypothesis, position = trial, position + offset
                    break
            else:
                self._local_optima.add(key)
                break
        return hypothesis

    def _reorder_rule(self, hypothesis: Hypothesis, index: int) -> Hypothesis:
        rule, others = hypothesis.cascade[index], splice_rules(hypothesis.cascade, index, index + 1)
        for level in range(len(others) + 1):
            if level != index and hypothesis.errors.any():
                moved = splice_rules(others, level, level, rule)
                hypothesis = self._evaluator.keep_better(hypothesis, moved, hypothesis.forms)
        return hypothesis

    def prune_rules(self, hypothesis: Hypothesis) -> Hypothesis:
        for index in reversed(range(len(hypothesis.cascade))):
            shorter = splice_rules(hypothesis.cascade, index, index + 1)
            bound = hypothesis.bits + (self._task.min_support - 1) * self._max_stem_loss
            trial = self._evaluator.evaluate_against(hypothesis, shorter, hypothesis.forms, bound)
            if trial and (trial.bits < hypothesis.bits or not self._has_support(hypothesis, trial)):
                hypothesis = trial
        return hypothesis

    def polish_rules(self, hypothesis: Hypothesis, polished: Cascade = ()) -> Hypothesis:
        """Simplify and reorder the rules not in `polished`, and drop those that are redundant."""
        for rule in [rule for rule in hypothesis.cascade if rule not in polished]:
            if rule in hypothesis.cascade:
                index = hypothesis.cascade.index(rule)
                hypothesis = self._reorder_rule(self._simplify_rule(hypothesis, index, True), index)
        return self.prune_rules(self.fitter.settle_affixes(hypothesis))

    def _may_be_optional(self, rule: Rule) -> bool:
        table, edits = self._task.table, self._variant_edits
        return not rule.optional and any(could_make_edit(table, rule, *edit) for edit in edits)

    def list_neighbors(self, rule: PackedRule, is_thorough: bool) -> list[Rule]:
        if (neighbors := self._neighbors.get((rule, is_thorough))) is None:
            neighbors = list_neighbors(self._task.table, rule.rule, is_thorough)
            if is_thorough and self._may_be_optional(rule.rule):
                neighbors.append(replace(rule.rule, optional=True))
            self._neighbors[rule, is_thorough] = neighbors
            self._evaluator.add_work(SETTINGS.python_work * len(neighbors) // 3)
        return neighbors
