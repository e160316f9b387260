"""The data bits under a ranking, evaluating only the inputs that a mutation has changed."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from operator import mul
from typing import NamedTuple

import numpy as np

from mdlc.automata.transducer import unpack_forms
from mdlc.encoding.prices import compute_uniform_prices, count_choice_bits
from mdlc.evaluate.inputs import NumberedPaths
from mdlc.evaluate.rules import build_underlying_forms
from mdlc.model.choices import build_choices
from mdlc.model.constraint import Ranking
from mdlc.model.diagnostic import LimitError
from mdlc.model.form import Form, join_morphemes
from mdlc.model.lexicon import Entry, Hmm, Lexicon, WordList
from mdlc.search.baselines.scorer import Candidate, Evaluation
from mdlc.search.baselines.winner_cache import Result, WinnerCache, build_cache_factory
from mdlc.search.problem import Problem

MAX_INPUTS_PER_WORD = 100
"""An HMM that makes this many more inputs a word than the start is rejected unevaluated."""

type Prices = dict[Form, float]
type Results = dict[Form, Result]


class _Coverage:
    """How a grammar's inputs cover the corpus. Grammars with equal coverage share one."""

    def __init__(self, prices: Prices, results: Results, token_counts: Sequence[int]) -> None:
        word_bits = [math.inf] * len(token_counts)
        for form, (tie_bits, words) in results.items():
            for word in words:
                word_bits[word] = min(word_bits[word], prices[form] + tie_bits)
        self.underivable_count = word_bits.count(math.inf)
        self.data_bits = math.fsum(filter(math.isfinite, map(mul, word_bits, token_counts)))
        self._results = results

    @cached_property
    def input_counts(self) -> Counter[int]:
        """For each word, how many inputs yield it."""
        return Counter(chain.from_iterable(words for _, words in self._results.values()))


class _State(NamedTuple):
    winners: WinnerCache
    prices: Prices
    results: Results
    coverage: _Coverage


class RankingEvaluator:
    def __init__(self, problem: Problem) -> None:
        start, corpus = problem.start, problem.corpus
        self._get_winner_cache = build_cache_factory(problem)
        self._metric, self._token_counts = start.metric, corpus.counts
        start_inputs = NumberedPaths(start.lexicon, build_choices(start.lexicon)).count
        self._max_inputs = MAX_INPUTS_PER_WORD * len(corpus.words) + start_inputs

    def evaluate(
        self, candidate: Candidate, parent: Candidate | None, max_underivable: int, max_bits: float
    ) -> Evaluation:
        ranking, lexicon = candidate.phonology.value, candidate.lexicon.value
        assert isinstance(ranking, Ranking)
        old: _State | None = parent.state if parent else None
        if parent and old and candidate.phonology is parent.phonology:
            removed, added = self._diff_inputs(parent, lexicon, old.prices)
            added_results = old.winners.get_results(added.keys())
            if (lost_count := _count_lost_words(old, removed, added_results)) > max_underivable:
                return lost_count, 0, False
            if _count_entries(lexicon) == _count_entries(parent.lexicon.value):
                state = self._update_inputs(old, removed, added, added_results)
            else:
                state = self._build_state(old.winners, self._price_inputs(lexicon))
        elif parent and old and candidate.lexicon is parent.lexicon:
            winners = self._get_winner_cache(ranking)
            state = old._replace(winners=winners)
            if winners.upper is not old.winners.upper or winners.upper.tied_forms:
                state = self._build_state(winners, old.prices, old)
        else:
            state = self._build_state(self._get_winner_cache(ranking), self._price_inputs(lexicon))
        candidate.state = state
        return state.coverage.underivable_count, state.coverage.data_bits, True

    def _build_state(
        self, winners: WinnerCache, prices: Prices, old: _State | None = None
    ) -> _State:
        results = winners.get_results(prices.keys())
        if old and results == old.results:
            return old._replace(winners=winners)
        return _State(winners, prices, results, _Coverage(prices, results, self._token_counts))

    def _update_inputs(
        self, old: _State, removed: Prices, added: Prices, added_results: Results
    ) -> _State:
        prices, results, coverage = old.prices.copy(), old.results.copy(), old.coverage
        removed_pairs = sorted([(prices.pop(form), results.pop(form)) for form in removed])
        prices |= added
        results |= added_results
        if removed_pairs != sorted([(added[form], added_results[form]) for form in added]):
            coverage = _Coverage(prices, results, self._token_counts)
        return _State(old.winners, prices, results, coverage)

    def _diff_inputs(
        self, parent: Candidate, lexicon: Lexicon, old: Prices
    ) -> tuple[Prices, Prices]:
        """Return the inputs that `lexicon` removes from `parent` and adds. Some may be in both."""
        part = parent.lexicon
        if isinstance(part.value, WordList) and isinstance(lexicon, WordList):
            entries = part.lowered = part.lowered or frozenset(part.value.entries)
            changed, size = entries.symmetric_difference(lexicon.entries), len(lexicon.entries)
            removed, added = changed & entries, changed - entries
            return self._price_entries(removed, size), self._price_entries(added, size)
        prices = self._price_inputs(lexicon)
        return dict(old.items() - prices.items()), dict(prices.items() - old.items())

    def _price_inputs(self, lexicon: Lexicon) -> Prices:
        if not isinstance(lexicon, Hmm):
            return self._price_entries(lexicon.entries, len(lexicon.entries))
        choices = build_choices(lexicon)
        paths = NumberedPaths(lexicon, choices)
        if not 0 < paths.count <= self._max_inputs:
            raise LimitError("this lexicon makes no input, or far more than the corpus has words")
        options = paths.compute_options(np.arange(paths.count))
        option_bits = compute_uniform_prices(choices, self._metric)[options.items]
        prices = np.add.reduceat(option_bits, options.first[:-1]).tolist()
        forms = unpack_forms(build_underlying_forms(choices, options).items)
        # The lowest price of a form comes last, and so replaces the others.
        return {
            form: price for price, form in sorted(zip(prices, forms, strict=True), reverse=True)
        }

    def _price_entries(self, entries: Iterable[Entry], entry_count: int) -> Prices:
        entry_bits, metric = count_choice_bits(entry_count, self._metric), self._metric
        return {
            join_morphemes((stem, suffix)): entry_bits
            + count_choice_bits(1 + len(suffixes), metric)
            for stem, suffixes in entries
            for suffix in ("", *suffixes)
        }


def _count_entries(lexicon: Lexicon) -> int:
    """A word list's size sets the price of every entry."""
    return len(lexicon.entries) if isinstance(lexicon, WordList) else 0


def _count_lost_words(old: _State, removed: Prices, added_results: Results) -> int:
    gained = {word for _, words in added_results.values() for word in words}
    lost = [word for form in removed for word in old.results[form].words if word not in gained]
    return sum(count == old.coverage.input_counts[word] for word, count in Counter(lost).items())
