"""The winners of inputs under rankings, cached across the steps of a search.

Many rankings share results: a constraint that GEN cannot violate decides nothing, one below
Faith decides only the ties that remain there, and with no markedness above Faith nothing changes.
"""

from collections.abc import Callable, Mapping, Set
from functools import cache, cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from mdlc.automata.harmony import Evaluator
from mdlc.automata.matching import PAIRS
from mdlc.automata.transducer import Packed, symbols_of
from mdlc.encoding.prices import count_choice_bits
from mdlc.evaluate.contest import Contest
from mdlc.lowering.ranking import LoweredRanking
from mdlc.model.constraint import Constraint, Faith, Ranking, is_markedness
from mdlc.model.form import BOUNDARY, Form
from mdlc.model.grammar import Metric
from mdlc.search.baselines.faithful_inputs import compile_violation_pattern
from mdlc.search.problem import Problem

MAX_CACHED_RESULTS = 500_000


class Result(NamedTuple):
    tie_bits: float
    words: tuple[int, ...]
    """The indices of the corpus words among the winners."""


_intern_result = lru_cache(maxsize=1 << 16)(Result)
"""Equal results are one object, which makes comparing them fast."""

_NO_WORDS = _intern_result(0.0, ())


class _ResultCache:
    """The results so far under one sequence of constraints."""

    def __init__(
        self,
        contest: Contest,
        metric: Metric,
        faithful_results: Mapping[Form, Result],
        constraints: tuple[Constraint, ...],
    ) -> None:
        self._contest, self._metric, self._constraints = contest, metric, constraints
        self._faithful_results = faithful_results
        self._find_violation = compile_violation_pattern(contest.table, constraints).search
        self._evaluators: dict[int, Evaluator] = {}
        self._results: dict[Form, Result] = {}
        self.tied_forms: set[Form] = set()

    def get_results(self, forms: Set[Form]) -> dict[Form, Result]:
        marked_forms = []
        for form in set(forms).difference(self._results):
            if self._find_violation(surface := form.replace(BOUNDARY, "")):
                marked_forms.append(form)
            else:
                self._results[form] = self._faithful_results.get(surface, _NO_WORDS)
        if marked_forms:
            self._evaluate_forms(sorted(marked_forms))
        return dict(zip(forms, map(self._results.__getitem__, forms), strict=True))

    @cached_property
    def _ranking(self) -> LoweredRanking:
        return LoweredRanking(self._contest.table, self._contest.gen, self._constraints)

    def _evaluate_forms(self, forms: list[Form]) -> None:
        # Most batches have one or two forms, for which this is faster than `pack_forms`.
        first = np.array([0, *accumulate([len(form) + 1 for form in forms])])
        inputs = self._contest.prepare_inputs(Packed(first, symbols_of(forms)))
        edits, sites = self._ranking.classify_sites(inputs.sites)
        # Clauses with contexts classify the sites of each batch anew.
        if sites is not inputs.sites or inputs.longest not in self._evaluators:
            field_bits = self._ranking.field_bits(inputs.longest)
            self._evaluators[inputs.longest] = self._ranking.build_evaluator(edits, field_bits)
        evaluator = self._evaluators[inputs.longest]
        matches, _ = self._contest.evaluate_inputs(evaluator, inputs._replace(sites=sites))
        winning_words: list[tuple[int, ...]] = [()] * len(forms)
        for index, word in matches.pairs[: matches.progress[PAIRS]].tolist():
            winning_words[index] += (word,)
        for form, words, tie_size in zip(forms, winning_words, matches.ties.tolist(), strict=True):
            tie_bits = 0.0
            if words and tie_size > 1:
                self.tied_forms.add(form)
                tie_bits = count_choice_bits(int(tie_size), self._metric)
            self._results[form] = _intern_result(tie_bits, words)


class WinnerCache(NamedTuple):
    """The caches of one ranking: for its constraints down to Faith, and for all of them."""

    upper: _ResultCache
    whole: _ResultCache

    def get_results(self, forms: Set[Form]) -> dict[Form, Result]:
        results = self.upper.get_results(forms)
        if self.whole is not self.upper:
            results |= self.whole.get_results(self.upper.tied_forms.intersection(forms))
        return results


def build_cache_factory(problem: Problem) -> Callable[[Ranking], WinnerCache]:
    start, words = problem.start, problem.corpus.words
    assert isinstance(start.phonology, Ranking)
    contest = Contest(start.table, start.phonology.gen, words)
    is_violable, is_marked = cache(start.phonology.gen.can_violate), cache(is_markedness)
    faithful_results = {word: _intern_result(0.0, (index,)) for index, word in enumerate(words)}

    @lru_cache(max(4, min(1024, MAX_CACHED_RESULTS // len(words))))
    def get_result_cache(constraints: tuple[Constraint, ...]) -> _ResultCache:
        return _ResultCache(contest, start.metric, faithful_results, constraints)

    def get_winner_cache(ranking: Ranking) -> WinnerCache:
        active = tuple(filter(is_violable, ranking.constraints))
        end = next((i + 1 for i, each in enumerate(active) if isinstance(each, Faith)), 0)
        if end and not any(map(is_marked, active[:end])):
            active, end = (Faith(),), 1
        return WinnerCache(get_result_cache(active[:end] or active), get_result_cache(active))

    return get_winner_cache
