"""The interface through which one function defines a length, an encoder and a decoder.

A *layout function* takes a `Coder` and a value, makes a sequence of `code_*` calls, and returns the
value that it rebuilds from their results. `BitCounter` and `Encoder` return the argument of each
call. `Decoder` ignores the argument and returns what it reads, so a decoding caller passes an empty
placeholder. Control flow must therefore depend only on returned values:

    def code_word(coder: Coder, word: Sequence[int] = ()) -> list[int]:
        length = coder.code_gamma(len(word) + 1) - 1
        return [coder.code_uniform(26, letter) for letter in pad_items(word, length, 0)]
"""

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from itertools import accumulate, chain, islice, repeat
from math import log2
from typing import Protocol, override

from mdlc.encoding.errors import DamageError
from mdlc.encoding.numbers import get_gamma_length, log2_binomial, log2_factorial

DECIMAL_CONTEXT = Context(prec=20, Emin=MIN_EMIN, Emax=MAX_EMAX)
"""Decimals round identically on every platform, and hold probabilities that underflow a float."""

_MAX_ODDS = 10**18
"""`code_odds` splits larger odds into several flags, which keeps the coder's integers short."""


class Distribution(Protocol):
    """Options that partition the integers in `range(total)` into intervals."""

    total: int

    def get_interval(self, option: int) -> tuple[int, int]:
        """Return the start and the size of the interval of `option`."""

    def find_option(self, number: int) -> int:
        """Return the option whose interval contains `number`."""


class Weights:
    """A distribution with an integer weight for each option; a weight may be 0."""

    def __init__(self, weights: Iterable[int]) -> None:
        self._starts = list(accumulate(weights, initial=0))
        self.total = self._starts[-1]

    def get_interval(self, option: int) -> tuple[int, int]:
        return self._starts[option], self._starts[option + 1] - self._starts[option]

    def find_option(self, number: int) -> int:
        return bisect_right(self._starts, number) - 1


def pad_items[Item](items: Iterable[Item], length: int, placeholder: Item) -> Iterator[Item]:
    """Yield `length` values: `items` when encoding, and `placeholder` when decoding."""
    return islice(chain(items, repeat(placeholder)), length)


class Coder(ABC):
    @abstractmethod
    def code_uniform(self, option_count: int, option: int = 0, /) -> int:
        """Code one of `option_count` equally probable options."""

    @abstractmethod
    def code_weighted(self, distribution: Distribution, option: int = 0, /) -> int:
        """Code one option of `distribution`."""

    def begin_section(self, title: str) -> None:  # noqa: B027
        """Attribute the following bits to a state or a rule in `mdlc show`. Costs no bits."""

    def annotate_section(self, labels: Iterable[str]) -> None:  # noqa: B027
        """Add `labels`, which may be lazy, to the symbols that `mdlc show --bits` prints."""

    def require_bits(self, bit_count: float) -> None:  # noqa: B027
        """Declare that at least `bit_count` bits follow, so a decoder rejects a damaged size."""

    def code_item[Item](self, items: Sequence[Item], item: Item | None = None) -> Item:
        """Code one of the equally probable `items`. A decoder passes None."""
        return items[self.code_uniform(len(items), items.index(item) if item in items else 0)]

    def code_flag(self, flag: bool = False, false_weight: int = 1, true_weight: int = 1) -> bool:
        return bool(self.code_weighted(Weights((false_weight, true_weight)), flag))

    def code_odds(self, flag: bool, odds: Decimal) -> bool:
        """Code a flag whose `odds` of being true are positive. Requires `DECIMAL_CONTEXT`."""
        is_likely = odds > 1
        odds = odds if is_likely else 1 / odds
        while odds > _MAX_ODDS * _MAX_ODDS:
            if self.code_flag(flag == is_likely, 1, _MAX_ODDS):
                return is_likely
            odds /= _MAX_ODDS
        likely_weight, unlikely_weight = odds.as_integer_ratio()
        return self.code_flag(flag == is_likely, unlikely_weight, likely_weight) == is_likely

    def code_gamma(self, number: int = 1) -> int:
        """Code `number` >= 1 in Elias's gamma code."""
        exponent = 0
        while not self.code_uniform(2, int(exponent == number.bit_length() - 1)):
            exponent += 1
            if exponent > 64:
                raise DamageError("a gamma-coded number exceeds 64 bits")
        return (1 << exponent) + self.code_uniform(1 << exponent, number - (1 << exponent))

    def code_combination(self, universe: range, size: int, members: Sequence[int]) -> list[int]:
        """Code `size` sorted `members` of `universe`; all combinations are equally probable."""
        if size in (0, len(universe)):
            return list(universe[:size])
        if size == 1:
            return [self.code_item(universe, members[0] if members else universe[0])]
        lower, upper = universe[: len(universe) // 2], universe[len(universe) // 2 :]
        split = bisect_left(members, upper.start)
        split = self.code_split(size, (len(lower), len(upper)), -1, split)
        first = self.code_combination(lower, split, members[:split])
        return first + self.code_combination(upper, size - split, members[split:])

    def code_split(self, draws: int, weights: tuple[int, int], step: int, first_count: int) -> int:
        """Code how many of `draws` from a Pólya urn have the first of two outcomes.

        Each draw adds `step` to the weight of its outcome. The distribution is beta-binomial for
        `step` > 0, binomial for 0, and hypergeometric for -1.
        """
        first, second = weights
        if not first or not second:
            return draws if first else 0
        min_count, max_count = (
            (max(0, draws - second), min(draws, first)) if step < 0 else (0, draws)
        )
        with localcontext(DECIMAL_CONTEXT):
            masses = [Decimal(1)]
            for count in range(min_count, max_count):
                rest = draws - count
                numerator = rest * (first + count * step)
                masses.append(masses[-1] * numerator / ((count + 1) * (second + (rest - 1) * step)))
            return min_count + self._code_split_count(masses, first_count - min_count)

    def _code_split_count(self, masses: list[Decimal], index: int) -> int:
        """Code an `index` into `masses` by bisection."""
        low, high = 0, len(masses)
        while high - low > 1:
            middle = (low + high) // 2
            odds = sum(masses[middle:high], Decimal()) / sum(masses[low:middle])
            low, high = (middle, high) if self.code_odds(index >= middle, odds) else (low, middle)
        return low


class BitCounter(Coder):
    """Sums the information content of the coded values in `bits`."""

    def __init__(self) -> None:
        self.bits = 0.0

    @override
    def code_uniform(self, option_count: int, option: int = 0, /) -> int:
        self.bits += log2(option_count)
        return option

    @override
    def code_weighted(self, distribution: Distribution, option: int = 0, /) -> int:
        self.bits += log2(distribution.total) - log2(distribution.get_interval(option)[1])
        return option

    @override
    def code_flag(self, flag: bool = False, false_weight: int = 1, true_weight: int = 1) -> bool:
        self.bits += log2(false_weight + true_weight) - log2(true_weight if flag else false_weight)
        return bool(flag)

    @override
    def code_gamma(self, number: int = 1) -> int:
        self.bits += get_gamma_length(number)
        return number

    @override
    def code_combination(self, universe: range, size: int, members: Sequence[int]) -> list[int]:
        self.bits += log2_binomial(len(universe), size)
        return list(members)

    @override
    def code_split(self, draws: int, weights: tuple[int, int], step: int, first_count: int) -> int:
        first, second = weights
        if step <= 0 or not first or not second:
            return super().code_split(draws, weights, step, first_count)

        def log2_rising(weight: int, count: int) -> float:
            return log2_factorial(weight / step + count - 1) - log2_factorial(weight / step - 1)

        self.bits += log2_rising(first + second, draws) - log2_binomial(draws, first_count)
        self.bits -= log2_rising(first, first_count) + log2_rising(second, draws - first_count)
        return first_count
