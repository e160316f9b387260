"""From the best hypothesis of a search to its solution."""

from itertools import chain
from math import inf

from mdlc.search.guided.rules.descent import Descent
from mdlc.search.guided.rules.evaluation import (
    MIN_GAIN,
    Evaluator,
    Hypothesis,
    read_form,
    splice_rules,
)
from mdlc.search.guided.rules.losses import EXEMPTIONS, FORM_PRICE
from mdlc.search.guided.rules.naturalness import name_bundles
from mdlc.search.guided.rules.settings import SETTINGS
from mdlc.search.guided.rules.task import RuleSolution

_TIE_DISTANCE_SHARE = 0.002
"""Of two forms with equally many exceptions, the one that comes nearer to them wins."""


def build_solution(evaluator: Evaluator, descent: Descent, hypothesis: Hypothesis) -> RuleSolution:
    """Refit the forms, and reprice them with no credit for near misses."""
    task = evaluator.task
    evaluator.max_work = inf
    hypothesis = descent.fitter.edit_stems(
        descent.fitter.refit_forms(hypothesis), len(task.morphemes)
    )
    evaluator.prices = evaluator.prices._replace(
        distance_share=_TIE_DISTANCE_SHARE,
        excess_error=SETTINGS.excess_error_bits * float(task.metric.data),
    )
    hypothesis = evaluator.evaluate_cascade(hypothesis.cascade, hypothesis.forms)
    if not task.has_fixed_rules:
        hypothesis = descent.polish_rules(hypothesis)
        hypothesis = descent.prune_rules(_drop_narrow_rules(evaluator, hypothesis))
    hypothesis = _tag_exceptions(evaluator, hypothesis)
    cascade, forms = hypothesis.cascade, hypothesis.forms
    suspects = chain(*(evaluator.occurrences[s] for s in hypothesis.errors.nonzero()[0]))
    underived = (w for w in suspects if evaluator.derive_word(cascade, forms, w) != task.words[w])
    given = {rule: rule for rule in task.rules}
    return RuleSolution(
        rules=tuple(
            given.get(packed.rule) or name_bundles(task.table, task.classes, packed.rule)
            for packed in cascade
        ),
        underlying=tuple(read_form(forms, index) for index in range(len(task.morphemes))),
        underived=tuple(sorted(underived)),
        exceptions={
            morpheme: (mask.bit_length() - 1,)
            for morpheme, mask in enumerate(forms[:, EXEMPTIONS].tolist())
            if mask
        },
        split_forms={
            index: read_form(forms, morpheme)
            for index, morpheme in enumerate(evaluator.splits.tolist())
            if forms[morpheme, FORM_PRICE]
        },
        bits=hypothesis.bits,
        work=evaluator.work,
    )


def _drop_narrow_rules(evaluator: Evaluator, hypothesis: Hypothesis) -> Hypothesis:
    """Replace by exceptions each rule that exceeds `max_bits_per_repair`."""
    limit = evaluator.task.max_bits_per_repair
    for index in reversed(range(len(hypothesis.cascade) if limit < inf else 0)):
        shorter = splice_rules(hypothesis.cascade, index, index + 1)
        trial = evaluator.evaluate_cascade(shorter, hypothesis.forms)
        repair_count = trial.errors.sum() - hypothesis.errors.sum()
        if 0.5 < repair_count < hypothesis.cascade[index].bits / limit:
            hypothesis = trial
    return hypothesis


def _tag_exceptions(evaluator: Evaluator, hypothesis: Hypothesis) -> Hypothesis:
    """Exempt each wrong stem from the one rule whose absence saves more than a tag costs."""
    tag_bits, cascade = evaluator.task.tag_bits, hypothesis.cascade
    stems = hypothesis.errors[: len(evaluator.task.morphemes)].nonzero()[0]
    if tag_bits is None or not len(stems):
        return hypothesis
    table, prices, forms = evaluator.candidate_table, evaluator.prices, hypothesis.forms.copy()
    best_bits = evaluator.select_among(cascade, forms, stems, table, prices)[:, 0]
    for index in range(len(cascade)):
        tagged = hypothesis.forms.copy()
        tagged[stems, EXEMPTIONS] = 1 << index
        bits = evaluator.select_among(cascade, tagged, stems, table, prices)[:, 0] + tag_bits
        is_better = bits < best_bits - MIN_GAIN
        forms[is_better], best_bits[is_better] = tagged[is_better], bits[is_better]
    hypothesis = evaluator.evaluate_cascade(cascade, forms)
    tag_count = int((forms[:, EXEMPTIONS] != 0).sum())
    return hypothesis._replace(bits=hypothesis.bits + tag_bits * tag_count)
