"""The length of the data under the adaptive code, which does not pay for the order of a corpus.

The data is the shortest of up to three models, and flags tell which (docs/metric.md):

- the distinct words as a multiset: each option's count, and then the derivations as draws without
  replacement. This is nearly optimal where a corpus is a small sample of the language.
- the distinct words as a Poisson set: a derivation of probability p is present with probability
  1 - exp(-rate * p). A corpus that exhausts the language then costs almost nothing.
- the tokens as a multiset, if any word is repeated. The first two then add the token counts.

`mdlc.encoding.adaptive.data_stream` writes the bits that this module counts.
"""

from bisect import bisect_left
from math import expm1, inf, isqrt, log, log2
from typing import NamedTuple

import numpy as np

from mdlc.encoding.adaptive.counts import (
    count_gamma_bits,
    count_histogram_bits,
    count_token_count_bits,
    count_visit_bits,
    log2_factorials,
)
from mdlc.encoding.numbers import log2_factorial
from mdlc.encoding.prices import count_options, list_option_points
from mdlc.encoding.protocol import DataCost, Floats, Integers, OptionLists
from mdlc.model.choices import Choices

_FLAG_BITS = 1
_MAX_PRICE = 900
"""Beyond this many bits 2 ** -price is about to underflow, and 1 - exp(-x) equals x."""


class PoissonParameters(NamedTuple):
    rate_index: int
    """From 1 to `count_rate_indices`; see `compute_rate`."""
    levels: Integers
    """For each option, the square root of its weight; all 0 at a point that is uniform."""


class DataModel(NamedTuple):
    cost: DataCost
    draws_tokens: bool = False
    """Whether each token is derived, rather than each distinct word."""
    poisson: PoissonParameters | None = None
    """None for a multiset."""


def count_rate_indices(word_count: int) -> int:
    """Return the size of the grid of rates; rounding to it loses at most about 1 bit."""
    return isqrt(word_count) + 1


def compute_rate(word_count: int, rate_index: int) -> float:
    """Return the Poisson rate. It is at least `word_count`, and the same on all platforms."""
    return word_count * count_rate_indices(word_count) ** 2 / rate_index**2


def estimate_option_prices(choices: Choices, option_counts: Floats) -> Floats:
    """Return -log2 of each option's Krichevsky-Trofimov estimate."""
    points, weights = list_option_points(choices), option_counts + 0.5
    return np.log2(np.bincount(points, weights)[points] / weights)


def select_data_model(
    choices: Choices, options: OptionLists, token_counts: Floats | Integers, tie_bits: Floats | None
) -> DataModel:
    """Return the shortest model. Every word has a derivation, and a positive token count."""
    tokens = np.asarray(token_counts, np.float64)
    word_count = len(tokens)
    if not word_count:
        return DataModel(DataCost(0.0, np.zeros(choices.first[-1]), tokens))
    ties, ones = np.zeros(word_count) if tie_bits is None else tie_bits, np.ones(word_count)
    derivations = _Derivations(choices, options, ties)
    counts = count_options(choices, options, ones)
    bits = derivations.count_multiset_bits(counts, word_count) + float(ties.sum())
    poisson_bits, poisson = derivations.fit_poisson_set(counts)
    is_poisson = poisson_bits < bits
    bits = float(_FLAG_BITS + min(bits, poisson_bits))
    if (token_count := int(tokens.sum())) > word_count:
        bits += _FLAG_BITS + count_token_count_bits(tokens.astype(np.int64))
        weighted = count_options(choices, options, tokens)
        token_bits = _FLAG_BITS + derivations.count_multiset_bits(weighted, token_count)
        token_bits += (ties * tokens).sum() + log2_factorials(tokens).sum()
        if token_bits < bits:
            return DataModel(DataCost(float(token_bits), weighted, tokens), draws_tokens=True)
    return DataModel(DataCost(bits, counts, ones), poisson=poisson if is_poisson else None)


class _Derivations:
    """One derivation for each word."""

    def __init__(self, choices: Choices, options: OptionLists, tie_bits: Floats) -> None:
        self._choices, self._options, self._tie_bits = choices, options, tie_bits
        self._sizes, self._points = np.array(choices.sizes), list_option_points(choices)

    def _sum_by_point(self, values: Floats | Integers) -> Floats:
        sums = np.bincount(self._points, values, len(self._sizes))
        return sums.astype(np.float64, copy=False)

    def _count_histogram_bits(self, counts: Floats) -> tuple[Integers, Floats]:
        """Return, for each point, the sum of its `counts` and the bits that code them given it."""
        totals = self._sum_by_point(counts).astype(np.int64)
        used_counts = self._sum_by_point(np.minimum(counts, 1)).astype(np.int64)
        return totals, count_histogram_bits(self._sizes, totals, used_counts)

    def count_multiset_bits(self, counts: Floats, draw_count: int) -> float:
        """Return the bits of `counts` and of `draw_count` distinct derivations in no order."""
        visits, histogram_bits = self._count_histogram_bits(counts)
        draw_bits = log2_factorials(visits).sum() - log2_factorials(counts).sum()
        visit_bits = count_visit_bits(self._choices, counts.astype(np.int64))
        return float(visit_bits + histogram_bits.sum() + draw_bits - log2_factorial(draw_count))

    def fit_poisson_set(self, counts: Floats) -> tuple[float, PoissonParameters]:
        """Try uniform options everywhere, then weights at each point where they save bits."""
        sizes, points = self._sizes, self._points
        # The square root of a Poisson count has a constant standard error, so it is rounded.
        levels = np.rint(np.sqrt(counts))
        totals, level_bits = self._count_histogram_bits(levels)
        level_bits += count_gamma_bits(np.maximum(totals, 1))
        weights = np.maximum(levels * levels, 1)
        uniform = np.log2(sizes[points])
        weighted = np.log2(np.maximum(self._sum_by_point(levels * levels), 1)[points] / weights)
        is_weighted = self._sum_by_point(counts * (uniform - weighted)) > level_bits

        bits, rate_index = self._fit_rate(uniform)
        best = bits, PoissonParameters(rate_index, np.zeros(len(points), np.int64))
        if is_weighted.any():
            mask = is_weighted[points]
            bits, rate_index = self._fit_rate(np.where(mask, weighted, uniform))
            if (bits := bits + level_bits[is_weighted].sum()) < best[0]:
                best = bits, PoissonParameters(rate_index, (levels * mask).astype(np.int64))
        return best[0] + _FLAG_BITS * int((sizes > 1).sum()), best[1]

    def _fit_rate(self, option_prices: Floats) -> tuple[float, int]:
        """Return the bits of the best rate index and of the set under it, and that index."""
        first, items = self._options
        word_count = len(first) - 1
        prices = np.add.reduceat(option_prices.take(items), first[:-1]) + self._tie_bits
        excess_bits = np.maximum(prices - _MAX_PRICE, 0).sum()
        prices, multiplicities = np.unique(np.minimum(prices, _MAX_PRICE), return_counts=True)
        masses = np.exp2(-prices)
        absent_mass = max(1 - float((masses * multiplicities).sum()), 0)
        lengths = {count_rate_indices(word_count) + 1: inf}

        def count_set_bits(rate_index: int) -> float:
            if rate_index not in lengths:
                rate = compute_rate(word_count, rate_index)
                present_bits = -(np.log2(-np.expm1(-rate * masses)) * multiplicities).sum()
                # The set is known not to be empty.
                lengths[rate_index] = present_bits + rate * absent_mass / log(2)
                lengths[rate_index] += log2(-expm1(-rate))
            return lengths[rate_index]

        # The length is unimodal in the rate.
        indices = range(1, count_rate_indices(word_count) + 1)
        best = indices[
            bisect_left(indices, True, key=lambda i: count_set_bits(i) <= count_set_bits(i + 1))
        ]
        return float(log2(len(indices)) + count_set_bits(best) + excess_bits), best
