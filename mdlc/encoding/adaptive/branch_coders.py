"""The two `BranchCoder`s of the adaptive code. Both bisect the range of a node's branches."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal, localcontext
from functools import lru_cache
from itertools import accumulate

from mdlc.encoding.coder import DECIMAL_CONTEXT, Coder
from mdlc.encoding.errors import DamageError
from mdlc.encoding.urn import Urn

type _Splitter[Load] = Callable[[Load, tuple[int, int], int, int], tuple[Load, Load]]
"""Divides a load between two halves, given their weights and an encoder's draws in each."""


def _bisect_branches[Load: (int, Decimal)](
    load: Load,
    branch_count: int,
    sum_below: Callable[[int], int],
    taken: Mapping[int, int],
    split_load: _Splitter[Load],
) -> Iterator[tuple[int, Load]]:
    """Yield each branch whose load is not 0. `sum_below` gives the cumulative weights."""
    branches = sorted(taken)
    draws = list(accumulate(map(taken.__getitem__, branches), initial=0))
    stack = [(load, 0, branch_count)]
    while stack:
        load, low, high = stack.pop()
        if high - low == 1:
            yield low, load
            continue
        bounds = low, (middle := (low + high) // 2), high
        start, cut, end = map(sum_below, bounds)
        before, within, after = (draws[bisect_left(branches, bound)] for bound in bounds)
        if start == end:
            raise DamageError("a derivation reaches a choice point with no options")
        lower, upper = split_load(load, (cut - start, end - cut), within - before, after - within)
        stack += [half for half in ((upper, middle, high), (lower, low, middle)) if half[0]]


class MultisetCoder:
    """The load is a number of derivations, which draw each point's options without replacement."""

    def __init__(self, coder: Coder, point_counts: Sequence[Sequence[int]]) -> None:
        self._coder = coder
        self._urns = list(map(Urn, point_counts))
        self._sizes = list(map(len, point_counts))

    def code_options(
        self, load: int, point: int, taken: Mapping[int, int]
    ) -> Sequence[tuple[int, int]]:
        urn = self._urns[point]
        if load > urn.total:
            raise DamageError("the derivations exceed the option counts")
        if load == 1:
            return [(urn.draw_option(self._coder, next(iter(taken), 0)), 1)]
        branches = self._code_draws(load, self._sizes[point], urn.sum_below, taken, step=-1)
        for option, count in branches:
            urn.remove_draws(option, count)
        return branches

    def code_winners(
        self, load: int, winner_count: int, taken: Mapping[int, int]
    ) -> Sequence[tuple[int, int]]:
        return self._code_draws(load, winner_count, int, taken, step=0)

    def _code_draws(
        self,
        load: int,
        branch_count: int,
        sum_below: Callable[[int], int],
        taken: Mapping[int, int],
        step: int,
    ) -> list[tuple[int, int]]:
        def split_load(draws: int, weights: tuple[int, int], lower: int, _: int) -> tuple[int, int]:
            lower = self._coder.code_split(draws, weights, step, lower)
            return lower, draws - lower

        return list(_bisect_branches(load, branch_count, sum_below, taken, split_load))

    def verify_exhausted(self) -> None:
        sizes = zip(self._urns, self._sizes, strict=True)
        if any(urn.total for urn, size in sizes if size > 1):
            raise DamageError("the option counts exceed the derivations")


class PoissonCoder:
    """The load is the rate times the probability of a subtree, which is known not to be empty.

    A subtree with load m is empty with probability exp(-m), independently of disjoint subtrees.
    """

    def __init__(self, coder: Coder, point_weights: Sequence[Sequence[int]]) -> None:
        self._coder = coder
        self._sums = [list(accumulate(weights, initial=0)) for weights in point_weights]

    def code_options(
        self, load: Decimal, point: int, taken: Mapping[int, int]
    ) -> Sequence[tuple[int, Decimal]]:
        sums = self._sums[point]
        with localcontext(DECIMAL_CONTEXT):
            return list(
                _bisect_branches(load, len(sums) - 1, sums.__getitem__, taken, self._split_load)
            )

    def code_winners(
        self, load: Decimal, winner_count: int, taken: Mapping[int, int]
    ) -> Sequence[tuple[int, Decimal]]:
        with localcontext(DECIMAL_CONTEXT):
            return list(_bisect_branches(load, winner_count, int, taken, self._split_load))

    def _split_load(
        self, load: Decimal, weights: tuple[int, int], lower_draws: int, upper_draws: int
    ) -> tuple[Decimal, Decimal]:
        lower, upper = (load * weight / sum(weights) for weight in weights)
        if not lower or not upper:
            return lower, upper
        upper_odds = _compute_presence_odds(upper)
        lower_odds = _compute_presence_odds(lower) * (1 + upper_odds) / upper_odds
        if not self._coder.code_odds(lower_draws > 0, lower_odds):
            return Decimal(), upper
        return lower, upper if self._coder.code_odds(upper_draws > 0, upper_odds) else Decimal()


@lru_cache(maxsize=1 << 16)
def _compute_presence_odds(load: Decimal) -> Decimal:
    """Return exp(`load`) - 1, without cancellation. Requires `DECIMAL_CONTEXT`."""
    return load + load * load / 2 if load.adjusted() < -6 else load.exp() - 1
