"""Steps of the rule search that change the underlying forms, to suit a cascade."""

from collections.abc import Sequence
from random import Random

from mdlc.automata.transducer import Longs
from mdlc.model.bundle import Bundle
from mdlc.model.form import Form, segment_form
from mdlc.model.natural_classes import match_constants
from mdlc.model.rule import Rule
from mdlc.model.table import iterate_rows
from mdlc.search.guided.edits import Edit, list_substitutions, undo_edits
from mdlc.search.guided.rules.candidates import list_neutralizations, list_prosodic_swaps
from mdlc.search.guided.rules.evaluation import (
    Cascade,
    Evaluator,
    Hypothesis,
    read_form,
    splice_rules,
)
from mdlc.search.guided.rules.settings import SETTINGS

_MAX_ERROR_SHARE = 0.95
"""The share of a morpheme's errors that an edit may leave."""


class FormFitter:
    def __init__(self, evaluator: Evaluator, random: Random) -> None:
        self._evaluator = evaluator
        self._task = evaluator.task
        self._random = random
        self._error_bits = evaluator.uncapped_prices.exception
        self._neutralizations = list_neutralizations(self._task)

    def refit_forms(self, hypothesis: Hypothesis, holds_affixes: bool = False) -> Hypothesis:
        """Choose the affixes anew, and edit the morphemes of wrong words, while that gains much.

        A rule that came next would otherwise patch the words of the forms that are still wrong.
        """
        while True:
            previous_bits, hypothesis = hypothesis.bits, self._refit_once(hypothesis, holds_affixes)
            if hypothesis.bits >= previous_bits - SETTINGS.min_refit_errors * self._error_bits:
                return hypothesis

    def _refit_once(self, hypothesis: Hypothesis, holds_affixes: bool) -> Hypothesis:
        evaluator, cascade = self._evaluator, hypothesis.cascade
        if not hypothesis.errors.any():
            return hypothesis
        if holds_affixes:
            return self.edit_stems(hypothesis, SETTINGS.max_edited_stems)
        if evaluator.alternating_affixes:
            forms = self.select_affixes(cascade, hypothesis.forms)
            hypothesis = self._evaluator.keep_better(hypothesis, cascade, forms)
        hypothesis = self.edit_stems(hypothesis, SETTINGS.max_edited_stems)
        affixes = self._list_involved(hypothesis, evaluator.free_affixes)
        return self._edit_forms(hypothesis, self._draw_sample(affixes, SETTINGS.max_edited_affixes))

    def add_abstract_candidates(self, hypothesis: Hypothesis) -> None:
        """Offer the morphemes of wrong words forms that pay only together with a further rule.

        An affix gets allomorphs with a substitution undone, and a stem a segment that no word has
        or a shift of its stress or tone undone.
        """
        task, rules = self._task, (packed.rule for packed in hypothesis.cascade)
        edits = [edit for rule in rules for edit in list_substitutions(task.table, rule)]
        has_sequence = any(packed.rule.has_sequence for packed in hypothesis.cascade)
        for affix in self._list_involved(hypothesis, self._evaluator.alternating_affixes):
            self._add_sources(affix, edits, task.morphemes[affix].allomorphs)
        for stem in hypothesis.errors[: len(task.morphemes)].nonzero()[0].tolist():
            form = read_form(hypothesis.forms, stem)
            self._add_sources(stem, self._neutralizations, [form])
            if has_sequence and not task.morphemes[stem].is_fixed:
                for source in list_prosodic_swaps(task.table, form):
                    self._evaluator.add_candidate(stem, source)

    def add_shortened_candidates(self, hypothesis: Hypothesis, rule: Rule) -> None:
        """Offer each stem its form without a segment that `rule` inserts, in any context."""
        if rule.focus is None and isinstance(rule.change, Bundle):
            rows = iterate_rows(match_constants(self._task.table, rule.change))
            edits = [Edit("", segment_form(row)) for row in rows]
            for index, morpheme in enumerate(self._task.morphemes):
                if morpheme.is_stem:
                    self._add_sources(index, edits, [read_form(hypothesis.forms, index)])

    def _add_sources(self, morpheme: int, edits: list[Edit], forms: Sequence[Form]) -> None:
        """Add as candidates a few of `forms` with one of `edits` undone."""
        if not self._task.morphemes[morpheme].is_fixed:
            sources = list(dict.fromkeys(undo_edits(edits, forms[: SETTINGS.max_allomorphs])))
            for source in self._draw_sample(sources, SETTINGS.max_abstract_forms):
                self._evaluator.add_candidate(morpheme, source)

    def _list_involved(self, hypothesis: Hypothesis, affixes: list[int]) -> list[int]:
        """Return those of `affixes` that occur with a stem that has wrong words."""
        words = (w for s in hypothesis.errors.nonzero()[0] for w in self._evaluator.occurrences[s])
        involved = {morpheme for word in words for morpheme in self._task.sequences[word]}
        return [affix for affix in affixes if affix in involved]

    def _draw_sample[Item](self, items: list[Item], max_count: int) -> list[Item]:
        return self._random.sample(items, min(len(items), max_count))

    def edit_stems(self, hypothesis: Hypothesis, max_count: int) -> Hypothesis:
        """Try each single edit on a sample of the stems that have wrong words."""
        morphemes = self._task.morphemes
        stems = hypothesis.errors[: len(morphemes)].nonzero()[0].tolist()
        stems = [stem for stem in stems if not morphemes[stem].is_fixed]
        return self._edit_forms(hypothesis, self._draw_sample(stems, max_count))

    def _edit_forms(self, hypothesis: Hypothesis, morphemes: list[int]) -> Hypothesis:
        evaluator, forms = self._evaluator, hypothesis.forms.copy()
        if not morphemes:
            return hypothesis
        cascade, table = hypothesis.cascade, evaluator.candidate_table
        editor = evaluator.build_editor(cascade, _MAX_ERROR_SHARE)
        evaluator.select_among(cascade, forms, morphemes, table, evaluator.uncapped_prices, editor)
        edited = self._evaluator.keep_better(hypothesis, cascade, forms)
        evaluator.add_changed_forms(hypothesis.forms, edited.forms)
        return edited

    def settle_affixes(self, hypothesis: Hypothesis) -> Hypothesis:
        """Split the affixes where that pays, and drop each rule that other affix forms replace."""
        if not self._evaluator.alternating_affixes:
            return hypothesis
        hypothesis = self.split_affixes(hypothesis) if self._task.splits else hypothesis
        for index in reversed(range(len(hypothesis.cascade))):
            shorter = splice_rules(hypothesis.cascade, index, index + 1)
            forms = self._select_splits(shorter, self.select_affixes(shorter, hypothesis.forms))
            hypothesis = self._evaluator.keep_better(hypothesis, shorter, forms)
        return hypothesis

    def split_affixes(self, hypothesis: Hypothesis) -> Hypothesis:
        forms = self._select_splits(hypothesis.cascade, hypothesis.forms)
        return self._evaluator.keep_better(hypothesis, hypothesis.cascade, forms)

    def _select_splits(self, cascade: Cascade, forms: Longs) -> Longs:
        evaluator, forms = self._evaluator, forms.copy()
        if self._task.splits:
            table, prices = evaluator.split_table, evaluator.uncapped_prices
            evaluator.select_among(cascade, forms, evaluator.splits, table, prices)
        return forms

    def select_affixes(self, cascade: Cascade, forms: Longs) -> Longs:
        evaluator, forms = self._evaluator, forms.copy()
        affixes, table = evaluator.alternating_affixes, evaluator.candidate_table
        evaluator.select_among(cascade, forms, affixes, table, evaluator.uncapped_prices)
        return forms
