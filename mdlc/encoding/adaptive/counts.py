"""The code of the counts of a grammar's options: layout functions, and their vectorized lengths."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from mdlc.encoding.coder import Coder, pad_items
from mdlc.encoding.errors import DamageError
from mdlc.encoding.numbers import get_gamma_length, log2_factorial
from mdlc.encoding.protocol import Floats, Integers
from mdlc.encoding.urn import Urn
from mdlc.model.choices import Choices
from mdlc.model.lexicon import FINAL

_TABLE_SIZE = 1 << 12


def code_histogram(coder: Coder, total: int, counts: Sequence[int]) -> list[int]:
    """Code `counts`, whose sum is `total`: how many are positive, which, and their values.

    A decoder passes zeros.
    """
    coded = [0] * len(counts)
    if total:
        used = [option for option, count in enumerate(counts) if count]
        cuts = list(accumulate(filter(None, counts)))[:-1]
        size = 1 + coder.code_uniform(min(len(counts), total), len(used) - 1)
        used = coder.code_combination(range(len(counts)), size, used)
        cuts = coder.code_combination(range(1, total), size - 1, cuts)
        for option, (start, end) in zip(used, pairwise([0, *cuts, total]), strict=True):
            coded[option] = end - start
    return coded


def count_histogram_bits(sizes: Integers, totals: Integers, used_counts: Integers) -> Floats:
    """Return the length of `code_histogram` for each point, given its positive counts' number."""
    sizes, totals, used = np.maximum(sizes, 1), np.maximum(totals, 1), np.maximum(used_counts, 1)
    terms = log2_factorials(
        np.array([sizes, used, sizes - used, totals - 1, used - 1, totals - used])
    )
    bits = np.log2(np.minimum(sizes, totals)) + np.array([1, -1, -1, 1, -1, -1]) @ terms
    return np.where(used_counts > 0, bits, 0.0)


def log2_factorials(counts: Floats | Integers) -> Floats:
    counts = counts.astype(np.int64, copy=False)
    logarithms = _get_factorial_table().take(counts, mode="clip")
    if (is_large := counts >= _TABLE_SIZE).any():
        distinct, indices = np.unique(counts[is_large], return_inverse=True)
        logarithms[is_large] = np.array(list(map(log2_factorial, distinct.tolist())))[indices]
    return logarithms


@cache
def _get_factorial_table() -> Floats:
    return np.array(list(map(log2_factorial, range(_TABLE_SIZE))))


class PointOrder(NamedTuple):
    """An order in which the visits of most points follow from the counts of earlier points."""

    points: list[int]
    """The reachable points of the lexicon in reverse postorder, then those of optional rules."""
    back_edges: dict[int, list[int]]
    """For each point that starts a loop, the later points that lead to it."""


def order_points(choices: Choices) -> PointOrder:
    first, targets, lexical_count = choices.first, choices.targets, choices.lexical_points

    def list_successors(point: int) -> list[int]:
        return sorted(set(targets[first[point] : first[point + 1]]) - {FINAL})

    postorder: list[int] = []
    back_edges: dict[int, list[int]] = {}
    is_open, stack = {0: True}, [(0, list_successors(0))]
    while stack:
        point, successors = stack[-1]
        if not successors:
            is_open[point] = False
            postorder.append(stack.pop()[0])
        elif (successor := successors.pop()) not in is_open:
            is_open[successor] = True
            stack.append((successor, list_successors(successor)))
        elif is_open[successor]:
            back_edges.setdefault(successor, []).append(point)
    return PointOrder([*reversed(postorder), *range(lexical_count, len(choices.sizes))], back_edges)


def code_option_counts(
    coder: Coder, choices: Choices, draw_count: int, counts: Sequence[int], max_visits: int
) -> list[int]:
    """Code the `counts` of all options in `draw_count` derivations. A decoder passes zeros."""
    first, order, lexical_count = choices.first, order_points(choices), choices.lexical_points
    coded, visits = [0] * len(counts), Counter({0: draw_count})
    for point in order.points:
        start, end = first[point], first[point + 1]
        total = visits[point]
        if point in order.back_edges or point >= lexical_count:
            total += coder.code_gamma(max(sum(counts[start:end]) - total, 0) + 1) - 1
        if total > max_visits:
            raise DamageError("the visit count of a choice point is too large")
        coded[start:end] = code_histogram(coder, total, counts[start:end])
        for target, count in zip(choices.targets[start:end], coded[start:end], strict=False):
            visits[target] += count
    return coded


def count_visit_bits(choices: Choices, counts: Integers) -> int:
    """Return the bits of `code_option_counts` for visits that do not follow from earlier points."""
    first, targets = choices.first, choices.targets
    totals = [
        sum(
            int(counts[option])
            for source in sources
            for option in range(first[source], first[source + 1])
            if targets[option] == point
        )
        for point, sources in order_points(choices).back_edges.items()
    ]
    totals += counts[len(targets) :].reshape(-1, 2).sum(axis=1).tolist()
    return sum(get_gamma_length(total + 1) for total in totals)


def code_token_counts(coder: Coder, word_count: int, token_counts: Sequence[int]) -> list[int]:
    """Code each word's token count, independently of the grammar. A decoder passes none.

    Each distinct count is sent with its number of words, and then the assignment to the words.
    """
    known = iter(sorted(Counter(token_counts).items()))
    values, multiplicities, remaining = [0], [0], word_count
    while remaining > 0:
        value, multiplicity = next(known, (values[-1] + 1, 1))
        values.append(values[-1] + coder.code_gamma(value - values[-1]))
        multiplicities.append(coder.code_gamma(multiplicity))
        remaining -= multiplicities[-1]
    if remaining:
        raise DamageError("there are more token counts than words")
    urn, indices = Urn(multiplicities), {value: index for index, value in enumerate(values)}
    padded = pad_items(token_counts, word_count, 0)
    return [values[urn.draw_option(coder, indices[count])] for count in padded]


def count_token_count_bits(token_counts: Integers) -> float:
    """Return the length of `code_token_counts`."""
    values, multiplicities = np.unique(token_counts, return_counts=True)
    numbers = np.concatenate([np.diff(values, prepend=0), multiplicities])
    assignment = log2_factorial(len(token_counts)) - log2_factorials(multiplicities).sum()
    return float(count_gamma_bits(numbers).sum() + assignment)


def count_gamma_bits(numbers: Integers) -> Integers:
    """Return `get_gamma_length` of each of the positive `numbers`."""
    bit_lengths: Integers = np.frexp(numbers)[1]
    return 2 * bit_lengths - 1
