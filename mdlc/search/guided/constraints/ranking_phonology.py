"""The guided search's moves on a ranking: propose underlying forms, rank, and refit the lexicon."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from math import inf, log2

import numpy as np

from mdlc.automata.derivations import Derivations
from mdlc.automata.transducer import Floats
from mdlc.evaluate.inputs import NumberedPaths
from mdlc.evaluate.optimal import get_ranking
from mdlc.evaluate.score import score
from mdlc.lowering.ranking import lower_constraint
from mdlc.model.bundle import Bundle
from mdlc.model.choices import Choices, build_choices
from mdlc.model.constraint import Constraint, Faith, Phonotactic, Ranking
from mdlc.model.corpus import Corpus
from mdlc.model.diagnostic import LimitError, MdlError
from mdlc.model.form import Form, join_morphemes
from mdlc.model.grammar import Phonology
from mdlc.model.lexicon import Hmm, Lexicon, WordList
from mdlc.search.guided.alternations import analyse_alternations
from mdlc.search.guided.constraints.distribution import propose_predictable
from mdlc.search.guided.constraints.proposals import (
    Proposal,
    propose_allomorphs,
    propose_variants,
)
from mdlc.search.guided.constraints.ranking_search import RankingSearch
from mdlc.search.guided.constraints.relaxation import list_ranking_derivations, probe_edits
from mdlc.search.guided.context import SearchContext
from mdlc.search.guided.conversion import build_word_list, convert_to_hmm
from mdlc.search.guided.edits import Edit
from mdlc.search.guided.hypothesis import Hypothesis, get_shortest, keep_shorter
from mdlc.search.guided.lexicon.candidates import build_path_hmm
from mdlc.search.guided.lexicon.fitting import parse_corpus
from mdlc.search.guided.lexicon.slots import Path, join_path
from mdlc.search.guided.lexicon.underlying import refit_underlying_forms
from mdlc.search.guided.pairing import group_allomorphs
from mdlc.search.guided.phonology import Initialization
from mdlc.search.guided.tuning import TUNING
from mdlc.search.problem import Problem


class RankingPhonology:
    def __init__(self, problem: Problem) -> None:
        start, self._words = problem.start, problem.corpus.words
        self._search = search = RankingSearch(start, problem.corpus)
        self.identity: Phonology = replace(get_ranking(start), constraints=(Faith(),))
        self._max_inputs = max(
            TUNING.max_inputs_per_word * len(self._words), _count_inputs(convert_to_hmm(start))
        )
        self._probe_edits = lru_cache(maxsize=64)(
            lambda ranking: probe_edits(search.contest, ranking, self._words)
        )

    def accepts_lexicon(self, hmm: Hmm) -> bool:
        return _count_inputs(hmm) <= self._max_inputs

    def list_edits(self, base: Hypothesis) -> list[Edit]:
        return list(dict.fromkeys(base.edits + self._probe_edits(base.grammar.phonology)))

    def list_derivations(
        self, phonology: Phonology, choices: Choices, prices: Floats, base: Hypothesis | None
    ) -> tuple[Derivations, Floats]:
        assert isinstance(phonology, Ranking)
        edits = self.list_edits(base) if base else []
        found, ties = list_ranking_derivations(
            self._search.contest, phonology, self._words, edits, choices, prices
        )
        is_whole = (base.grammar if base else self._search.start).metric.bits == "whole"
        return found, np.ceil(np.log2(ties)) if is_whole else np.log2(ties)

    def explain_alternations(
        self,
        context: SearchContext,
        base: Hypothesis,
        initialization: Initialization,
        variant_kinds: int,
    ) -> Hypothesis | None:
        """Rules only supply underlying forms here; the ranking must then derive the same words."""
        if variant_kinds:
            return self._try_proposals(context, base, propose_variants(self._search, base))
        grouping = group_allomorphs(context, base)
        if initialization is Initialization.CURRENT:
            if context.fixed_morphemes:
                forms = {
                    u: grouping.units[leader].form for u, leader in enumerate(grouping.leaders)
                }
                proposals: Iterable[Proposal] = [dict(enumerate(grouping.replace_forms(forms)))]
            else:
                proposals = propose_allomorphs(self._search, base, grouping)
            return self._try_proposals(context, base, proposals)
        analysis = analyse_alternations(context, base, grouping, initialization)
        paths = analysis.paths
        for word in analysis.underived:
            paths[word] = base.surface_paths[word]
        if paths == base.paths:
            return None
        budget = self._estimate_budget(context, base, paths)
        return self._rank_paths(context, base, paths, base.surface_paths, budget)

    def explain_distribution(self, context: SearchContext, base: Hypothesis) -> Hypothesis | None:
        return self._try_proposals(context, base, propose_predictable(self._search, base))

    def simplify_phonology(self, context: SearchContext, base: Hypothesis) -> Hypothesis | None:
        return _refine_ranking(context, base)

    def revise_phonology(self, context: SearchContext, base: Hypothesis) -> Hypothesis | None:
        """Rank anew, or promote a phonotactic, which may let the lexicon shrink."""
        budget = self._estimate_budget(context, base, base.paths)
        best = keep_shorter(base, self._rank_paths(context, base, base.paths, base.paths, budget))
        ranking = get_ranking(best.grammar)
        for constraint in ranking.constraints[1:] if context.freedom.order else ():
            if lower_constraint(context.table, constraint).patterns:
                others = (other for other in ranking.constraints if other != constraint)
                promoted = replace(ranking, constraints=(constraint, *others))
                best = keep_shorter(
                    best, _refine_ranking(context, parse_corpus(context, best.hmm, promoted))
                )
        return _refine_ranking(context, best)

    def _try_proposals(
        self, context: SearchContext, base: Hypothesis, proposals: Iterable[Proposal]
    ) -> Hypothesis | None:
        """Rank for the proposals that would save most, if their ranking cost no more than now."""
        budgets: dict[tuple[Path, ...], float] = {}
        for proposal in filter(None, proposals):
            paths = tuple([proposal.get(word, path) for word, path in enumerate(base.paths)])
            if paths not in budgets:
                budgets[paths] = self._estimate_budget(context, base, paths)
        current_bits = context.code.count_phonology_bits(base.grammar.phonology, context.table)
        threshold = current_bits + TUNING.min_proposal_gain * base.cost / len(self._words) ** 0.5
        promising = sorted(budgets, key=budgets.__getitem__, reverse=True)[: TUNING.max_proposals]
        return get_shortest(
            self._rank_paths(context, base, paths, base.paths, budgets[paths])
            for paths in promising
            if budgets[paths] > threshold
        )

    def _estimate_budget(
        self, context: SearchContext, base: Hypothesis, paths: Sequence[Path]
    ) -> float:
        """Return the bits that a ranking for `paths` may take, if it derives exactly the words."""
        metric, tie_sizes, token_counts = context.metric, Counter(paths), Counter[Form]()
        tie_bits = 0.0
        for path, count in zip(paths, context.word_weights.tolist(), strict=True):
            token_counts[join_path(path)] += count
            tie_bits += count * log2(tie_sizes[path])
        lexicon: Lexicon = build_path_hmm(paths)
        if isinstance(context.start.lexicon, WordList):
            lexicon = build_word_list(paths, context.start.lexicon)
        context.add_work(5 * context.segment_count)
        faithful = score(
            replace(base.grammar, lexicon=lexicon, phonology=self.identity),
            Corpus(tuple(token_counts), tuple(token_counts.values())),
        )
        current_bits = context.code.count_phonology_bits(base.grammar.phonology, context.table)
        gain = base.cost - metric.total(faithful.lexicon, current_bits, faithful.data + tie_bits)
        return current_bits + TUNING.budget_factor * gain / (metric.phonology or 1e-9)

    def _rank_paths(
        self,
        context: SearchContext,
        base: Hypothesis,
        paths: Sequence[Path],
        fallback_paths: Sequence[Path],
        max_bits: float,
    ) -> Hypothesis | None:
        """Return a hypothesis whose words have `paths` or, where those conflict, the fallbacks."""
        inputs = [join_morphemes([form for _, form in path]) for path in paths]
        mappings: dict[Form, list[int]] = {}
        for word, underlying in enumerate(inputs):
            mappings.setdefault(underlying, []).append(word)
        doubtful = {inputs[word] for word, path in enumerate(paths) if path != fallback_paths[word]}
        search, initial_work = self._search, self._search.work
        try:
            ranking = search.find_ranking(
                get_ranking(base.grammar), mappings, doubtful, max_bits, context.deadline
            )
            context.add_work(search.work - initial_work)
            if ranking is None:
                return None
            outcome = search.contest.run(ranking.constraints, search.contest.prepare_inputs(inputs))
        except LimitError:
            return None
        derived = set(outcome.words[outcome.inputs == outcome.words].tolist())
        chosen = (path if w in derived else fallback_paths[w] for w, path in enumerate(paths))
        found = parse_corpus(context, build_path_hmm(chosen), ranking)
        return _refine_ranking(context, found) if found and found.cost < 1.1 * base.cost else found


def _count_inputs(hmm: Hmm) -> float:
    try:
        return NumberedPaths(hmm, build_choices(hmm)).count
    except MdlError:
        return inf


def _refine_ranking(context: SearchContext, hypothesis: Hypothesis | None) -> Hypothesis | None:
    """Refit the underlying forms, and drop or widen constraints, while the grammar shortens."""
    while hypothesis:
        previous, ranking = hypothesis, get_ranking(hypothesis.grammar)
        hypothesis = keep_shorter(previous, refit_underlying_forms(context, previous, ranking))
        for constraints in _list_simpler(ranking.constraints) if context.freedom.members else ():
            simpler = parse_corpus(
                context, hypothesis.hmm, replace(ranking, constraints=constraints)
            )
            if keep_shorter(hypothesis, simpler) is simpler:
                hypothesis = simpler
                break
        if hypothesis is previous:
            break
    return hypothesis


def _list_simpler(constraints: tuple[Constraint, ...]) -> Iterator[tuple[Constraint, ...]]:
    """Yield `constraints` without one constraint, or without one value of a phonotactic."""
    for rank, constraint in enumerate(constraints):
        above, below = constraints[:rank], constraints[rank + 1 :]
        if above or below:
            yield above + below
        pattern = constraint.pattern if isinstance(constraint, Phonotactic) else ()
        for index, item in enumerate(pattern):
            for removed in (specs := item.specs if isinstance(item, Bundle) else ()):
                bundle = Bundle(tuple(spec for spec in specs if spec != removed))
                wider = Phonotactic((*pattern[:index], bundle, *pattern[index + 1 :]))
                if wider not in constraints:
                    yield (*above, wider, *below)
