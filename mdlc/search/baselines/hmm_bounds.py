"""Lower bounds on the data bits from the shape of an HMM, under rules and uniform prices.

Most mutations keep the shape, so the bounds are cached by shape.
"""

import heapq
import math
from collections import Counter
from collections.abc import Iterator, Sequence

from mdlc.encoding.prices import count_choice_bits
from mdlc.model.grammar import Metric
from mdlc.model.lexicon import FINAL, Hmm

Shape = tuple[tuple[int, ...], tuple[tuple[int, tuple[int, ...]], ...]]
"""The successors of `start`; each state's number of morphemes, and its successors."""


def get_shape(hmm: Hmm) -> Shape:
    return hmm.initial, tuple([(len(state.morphemes), state.successors) for state in hmm.states])


def compute_data_bound(
    shape: Shape, optional: bool, metric: Metric, tokens: Sequence[int]
) -> tuple[int, float]:
    """Lower bounds on the underivable words and, if there are none, on the data's bits.

    `tokens[n]` counts the tokens of the `n` commonest words. Words need derivations of their own,
    and at best the commonest have the cheapest. If a rule is `optional`, `k` words may share a path
    through the HMM, but then their sites cost at least `k log k` bits in all.
    """
    word_count, assigned_count, data = len(tokens) - 1, 0, 0.0
    heap = [
        (bits, 1, bits, paths)
        for bits, paths in _generate_cheapest_paths(shape, metric, word_count)
    ]
    while heap and assigned_count < word_count:
        price, k, bits, paths = heapq.heappop(heap)
        before, assigned_count = assigned_count, min(word_count, assigned_count + paths)
        data += price * (tokens[assigned_count] - tokens[before])
        if optional:
            sites = (k + 1) * math.log2(k + 1) - k * math.log2(k)
            heapq.heappush(heap, (bits + sites, k + 1, bits, paths))
    return word_count - assigned_count, data


def _generate_cheapest_paths(
    shape: Shape, metric: Metric, max_count: int
) -> Iterator[tuple[float, int]]:
    """The bits of the `max_count` cheapest paths, ascending, each with how many paths cost that."""
    initial, states = shape
    queue = sorted((count_choice_bits(len(initial), metric), state, 1) for state in initial)
    visit_counts: Counter[int] = Counter()
    while queue and visit_counts[FINAL] < max_count:
        bits, state, paths = heapq.heappop(queue)
        if visit_counts[state] >= max_count:
            continue
        visit_counts[state] += paths
        if state == FINAL:
            yield bits, paths
        else:
            size, successors = states[state]
            bits += count_choice_bits(size, metric) + count_choice_bits(len(successors), metric)
            for successor in successors:
                heapq.heappush(queue, (bits, successor, paths * size))
