"""A systematic search around a good cascade, for a shorter statement of the same alternations.

A descent seldom finds one: it usually needs other underlying forms, another order, or one rule that
replaces two.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, permutations, product

from mdlc.automata.transducer import Longs
from mdlc.model.rule import Rule
from mdlc.search.guided.rules.descent import Descent
from mdlc.search.guided.rules.evaluation import (
    Cascade,
    Evaluator,
    Hypothesis,
    PackedRule,
    read_form,
    splice_rules,
)
from mdlc.search.guided.rules.form_selection import Editor
from mdlc.search.guided.rules.mutations import introduce_variable, make_iterative
from mdlc.search.guided.rules.replacements import (
    are_related,
    list_merges,
    list_rival_templates,
    list_unions,
)
from mdlc.search.guided.rules.templates import Template
from mdlc.search.guided.rules.validity import is_valid_rule

_MIN_GAIN_BITS = 0.5
_MAX_AFFIX_REPAIRS = 3
_MAX_AFFIX_ERROR_SHARE = 0.25


class Reviser:
    def __init__(self, evaluator: Evaluator, descent: Descent) -> None:
        self._evaluator = evaluator
        self._descent = descent
        self._revised: set[tuple[frozenset[Rule], int]] = set()

    def revise_cascade(self, hypothesis: Hypothesis) -> Hypothesis:
        """Take the first revision that is shorter, until there is none."""
        while (
            key := (frozenset(packed.rule for packed in hypothesis.cascade), round(hypothesis.bits))
        ) not in self._revised:
            self._revised.add(key)
            for trial in self._iterate_trials(hypothesis):
                if trial and trial.bits < hypothesis.bits - _MIN_GAIN_BITS:
                    self._evaluator.add_changed_forms(hypothesis.forms, trial.forms)
                    hypothesis = self._descent.polish_rules(trial)
                    break
                if self._evaluator.is_exhausted:
                    return hypothesis
        return hypothesis

    def _iterate_trials(self, hypothesis: Hypothesis) -> Iterator[Hypothesis | None]:
        cascade = hypothesis.cascade
        has_errors = bool(hypothesis.errors.any())
        yield self._fit_cascade(hypothesis, cascade, self._evaluator.free_affixes)
        for index, rule in enumerate(cascade):
            others = splice_rules(cascade, index, index + 1)
            yield self._fit_cascade(hypothesis, others)
            for neighbor in self._list_promising_neighbors(rule, has_errors):
                yield self._fit_cascade(hypothesis, splice_rules(others, index, index, neighbor))
                editor = self._evaluator.build_editor((*others, neighbor), 0.0)
                for level in range(len(cascade) if neighbor.bits < rule.bits else 0):
                    moved = splice_rules(others, level, level, neighbor)
                    yield self._fit_stems(hypothesis, moved, hypothesis.forms, editor)
        yield from self._iterate_iterative_trials(hypothesis)
        for first, second in permutations(cascade, 2):
            rest = tuple(packed for packed in cascade if packed not in (first, second))
            level = sum(packed in rest for packed in cascade[: cascade.index(first)])
            unions = list_unions(self._evaluator.task.table, first.rule, second.rule)
            for union in filter(None, map(self._evaluator.pack_rule, unions)):
                yield self._fit_cascade(hypothesis, splice_rules(rest, level, level, union))
            has_same_focus = first.rule.focus == second.rule.focus
            if are_related(first.rule, second.rule) or has_same_focus or second.rule.change is None:
                templates = list_merges([first.rule, second.rule])
                yield self._induce_rule(hypothesis.forms, rest, templates, [level])
        groups = (tuple(r for r in cascade if are_related(r.rule, rule.rule)) for rule in cascade)
        yield from (self._replace_group(hypothesis, group) for group in dict.fromkeys(groups))

    def _iterate_iterative_trials(self, hypothesis: Hypothesis) -> Iterator[Hypothesis | None]:
        """Make rules iterative, and drop or shorten one that may have done that work for them."""
        rules = (make_iterative(packed.rule) for packed in hypothesis.cascade)
        cascade = tuple(filter(None, map(self._evaluator.pack_rule, rules)))
        for index, rule in enumerate(cascade if cascade != hypothesis.cascade else ()):
            shorter = (n for n in self._list_promising_neighbors(rule) if n.bits < rule.bits)
            for replacement in ((), *zip(shorter)):
                varied = splice_rules(cascade, index, index + 1, *replacement)
                yield self._fit_cascade(hypothesis, varied)

    def _list_promising_neighbors(
        self, packed: PackedRule, widens_focus: bool = False
    ) -> list[PackedRule]:
        """Return the shorter neighbors, and those that other underlying forms may make better.

        A wider focus lets a stem take a free ride, and so escape an earlier rule that breaks it.
        """
        rule, neighbors = packed.rule, self._descent.list_neighbors(packed, True)
        with_variable, inputs = introduce_variable(rule), set(packed.input_symbols)
        return [
            neighbor
            for neighbor in filter(None, map(self._evaluator.pack_rule, neighbors))
            if neighbor.bits < packed.bits - _MIN_GAIN_BITS
            or rule.focus is None
            or (widens_focus and set(neighbor.input_symbols) > inputs)
            or neighbor.rule == with_variable
            or replace(neighbor.rule, direction=rule.direction) == rule
        ]

    def _fit_cascade(
        self, hypothesis: Hypothesis, cascade: Cascade, affixes: Sequence[int] = ()
    ) -> Hypothesis | None:
        """Edit `affixes`, the stems, and the affixes of wrong words; return only an improvement."""
        evaluator, forms = self._evaluator, hypothesis.forms.copy()
        editor, table = evaluator.build_editor(cascade, 0.0), evaluator.candidate_table
        affix_editor = editor._replace(max_error_share=_MAX_AFFIX_ERROR_SHARE)
        for attempt in range(_MAX_AFFIX_REPAIRS + 1):
            if affixes:
                prices, previous = evaluator.uncapped_prices, forms.copy()
                evaluator.select_among(cascade, forms, affixes, table, prices, affix_editor)
                if attempt and all(read_form(forms, a) == read_form(previous, a) for a in affixes):
                    break
            trial = self._fit_stems(hypothesis, cascade, forms, editor)
            if trial or not (affixes := evaluator.list_wrong_affixes()):
                return trial
        return None

    def _fit_stems(
        self, hypothesis: Hypothesis, cascade: Cascade, forms: Longs, editor: Editor
    ) -> Hypothesis | None:
        evaluator, bound = self._evaluator, hypothesis.bits - _MIN_GAIN_BITS
        trial = evaluator.evaluate_against(hypothesis, cascade, forms, bound, editor=editor)
        is_valid = trial and all(is_valid_rule(evaluator.task.table, r.rule) for r in cascade)
        return trial if is_valid else None

    def _replace_group(self, hypothesis: Hypothesis, group: Cascade) -> Hypothesis | None:
        """Induce one rule at any level in place of `group`, or an obligatory and an optional one.

        An optional rule also covers the sites of an obligatory one, so that one must come first.
        """
        task, rules = self._evaluator.task, [packed.rule for packed in group]
        rest = tuple(packed for packed in hypothesis.cascade if packed not in group)
        for rule in rules:
            self._descent.fitter.add_shortened_candidates(hypothesis, rule)
        merges = chain(*(list_merges([rule, *rules]) for rule in rules))
        rivals = chain(*(list_rival_templates(task, rule) for rule in rules))
        templates = list(dict.fromkeys(replace(t, is_optional=False) for t in (*merges, *rivals)))
        grown = self._induce_rule(hypothesis.forms, rest, templates, range(len(rest) + 1))
        if grown and any(rule.optional for rule in rules):
            templates = [replace(template, is_optional=True) for template in templates]
            levels = range(len(grown.cascade) + 1)
            return self._induce_rule(grown.forms, grown.cascade, templates, levels) or grown
        return grown

    def _induce_rule(
        self, forms: Longs, cascade: Cascade, templates: list[Template], levels: Sequence[int]
    ) -> Hypothesis | None:
        evaluator, descent = self._evaluator, self._descent
        affix_choices = (False, True) if evaluator.alternating_affixes else (False,)
        inductions = product(templates, levels, affix_choices)
        grown = descent.add_rule(evaluator.evaluate_cascade(cascade, forms), inductions)
        return grown and descent.prune_rules(descent.fitter.refit_forms(grown))
