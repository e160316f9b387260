"""Sampling without replacement."""

from collections.abc import Sequence
from itertools import accumulate

from mdlc.encoding.coder import Coder


class Urn:
    """A `Distribution` of decreasing counts, in a Fenwick tree for logarithmic-time updates."""

    def __init__(self, counts: Sequence[int]) -> None:
        self._counts = list(counts)
        sums = list(accumulate(counts, initial=0))
        self._tree = [total - sums[end & end - 1] for end, total in enumerate(sums)]
        self.total = sums[-1]

    def sum_below(self, option: int) -> int:
        """Return the sum of the counts of the options before `option`."""
        total = 0
        while option:
            total += self._tree[option]
            option &= option - 1
        return total

    def get_interval(self, option: int) -> tuple[int, int]:
        return self.sum_below(option), self._counts[option]

    def find_option(self, number: int) -> int:
        tree, size = self._tree, len(self._tree)
        option, step = 0, 1 << len(self._counts).bit_length()
        while step := step >> 1:
            if option + step < size and tree[option + step] <= number:
                option += step
                number -= tree[option]
        return option

    def remove_draws(self, option: int, count: int) -> None:
        self.total -= count
        self._counts[option] -= count
        tree, size, end = self._tree, len(self._tree), option + 1
        while end < size:
            tree[end] -= count
            end += end & -end

    def draw_option(self, coder: Coder, option: int = 0) -> int:
        option = coder.code_weighted(self, option)
        self.remove_draws(option, 1)
        return option
