"""The guided search's moves on ordered rules."""

import numpy as np

from mdlc.automata.derivations import Derivations
from mdlc.automata.transducer import Floats, pack_forms
from mdlc.evaluate.rules import RuleParser
from mdlc.evaluate.surfaces import count_sites
from mdlc.model.choices import Choices
from mdlc.model.grammar import Phonology
from mdlc.model.lexicon import Hmm
from mdlc.model.rule import Rule
from mdlc.search.guided.alternations import analyse_alternations
from mdlc.search.guided.context import SearchContext
from mdlc.search.guided.edits import Edit
from mdlc.search.guided.families import explain_families
from mdlc.search.guided.hypothesis import Hypothesis, get_shortest, keep_shorter
from mdlc.search.guided.lexicon.exceptions import trim_tags
from mdlc.search.guided.lexicon.fitting import is_slow_to_fit
from mdlc.search.guided.lexicon.moves import add_slot_eagerly, move_boundaries
from mdlc.search.guided.lexicon.underlying import refit_underlying_forms
from mdlc.search.guided.pairing import group_allomorphs
from mdlc.search.guided.phonology import Initialization
from mdlc.search.guided.predictability import explain_allophones, explain_insertions
from mdlc.search.guided.revision import revise_rules
from mdlc.search.guided.rule_fitting import copy_lexicon_for_rules, fit_analysis
from mdlc.search.guided.tuning import TUNING, WORK_PER_SECOND
from mdlc.search.problem import Problem

_MIN_SAVED_ENTRIES = 3
_MAX_LOSS_SHARE = 0.05
_MAX_REMOVABLE_WORDS = 40
_MIN_REPEATED_GAIN = 0.03
"""Where rules save this share of the total in a sparse corpus, they are searched again."""


def _is_near_miss(base: Hypothesis, rival: Hypothesis) -> bool:
    """Return whether `rival` unifies allomorphs of `base`, but with rules that are too long."""
    saved_count = len(base.words_by_entry) - len(rival.words_by_entry)
    return saved_count >= _MIN_SAVED_ENTRIES and 1 < rival.cost / base.cost < 1 + _MAX_LOSS_SHARE


def _list_removable_rules(context: SearchContext, base: Hypothesis) -> list[Rule]:
    """In a large corpus each removal takes a long fit, and a rule of many words always pays."""
    rules = list(base.grammar.rules)
    if is_slow_to_fit(base):
        return []
    if len(base.paths) < TUNING.large_word_count or not rules:
        return rules
    context.add_work(context.segment_count)
    word_counts = np.count_nonzero(count_sites(base.grammar, base.tagged_inputs), axis=1)
    return [
        rule
        for rule, word_count in zip(rules, word_counts, strict=True)
        if rule.optional or word_count <= _MAX_REMOVABLE_WORDS
    ]


class RulePhonology:
    identity: Phonology = ()

    def __init__(self, problem: Problem) -> None:
        self._table, self._words = problem.start.table, pack_forms(problem.corpus.words)

    def accepts_lexicon(self, hmm: Hmm) -> bool:
        return True

    def list_edits(self, base: Hypothesis) -> list[Edit]:
        return base.edits

    def list_derivations(
        self, phonology: Phonology, choices: Choices, prices: Floats, base: Hypothesis | None
    ) -> tuple[Derivations, Floats]:
        assert isinstance(phonology, tuple)
        parser = RuleParser(self._table, phonology, choices, self._words)
        found = parser.near_cheapest(prices, TUNING.derivation_margin, TUNING.max_derivations)
        return found, np.zeros(len(found.words))

    def explain_alternations(
        self,
        context: SearchContext,
        base: Hypothesis,
        initialization: Initialization,
        variant_kinds: int,
    ) -> Hypothesis | None:
        is_plain = initialization is Initialization.CURRENT and not variant_kinds
        if is_slow_to_fit(base) and context.freedom.members:
            return explain_families(context, base) if is_plain else None
        grouping = group_allomorphs(context, base, variant_kinds)
        if variant_kinds and not grouping.has_variants:
            return None
        has_rules = bool(base.grammar.rules) or initialization is Initialization.PARTNER
        is_restart = has_rules and initialization is not Initialization.CURRENT
        if grouping.count_joined_units() < 2 - bool(context.fixed_morphemes) and not is_restart:
            return None
        best, max_work = None, context.work + TUNING.max_explanation_seconds * WORK_PER_SECOND
        is_repeatable = not grouping.is_dense and len(base.paths) <= TUNING.max_refitted_words
        for _ in range(TUNING.max_rule_searches if is_plain else 1):
            analysis = analyse_alternations(context, base, grouping, initialization)
            best = get_shortest([best, fit_analysis(context, base, analysis)])
            saves_much = best and best.cost < (1 - _MIN_REPEATED_GAIN) * base.cost
            if saves_much and is_repeatable and context.work < max_work:
                # A sample leaves much to chance, and the later steps take longer than a search.
                grouping = group_allomorphs(context, base, variant_kinds)
            elif not (best and _is_near_miss(base, best)):
                break
        return best

    def explain_distribution(self, context: SearchContext, base: Hypothesis) -> Hypothesis | None:
        if not (context.freedom.members and context.freedom.lexicon):
            return None
        return explain_allophones(context, keep_shorter(base, explain_insertions(context, base)))

    def simplify_phonology(self, context: SearchContext, base: Hypothesis) -> Hypothesis | None:
        if not context.freedom.members:
            return None
        best = keep_shorter(base, trim_tags(context, base) if context.freedom.lexicon else None)
        for rule in reversed(_list_removable_rules(context, best)):
            rules = tuple(other for other in best.grammar.rules if other is not rule)
            lexicon = copy_lexicon_for_rules(best, rules)
            fitted = refit_underlying_forms(context, best, rules, lexicon)
            may_be_morpheme = rule.optional and context.freedom.lexicon
            for move in (move_boundaries, add_slot_eagerly) if may_be_morpheme else ():
                fitted = fitted and keep_shorter(fitted, move(context, fitted))
            best = keep_shorter(best, fitted)
        return best

    def revise_phonology(self, context: SearchContext, base: Hypothesis) -> Hypothesis | None:
        return revise_rules(context, base) if context.freedom.members else None
