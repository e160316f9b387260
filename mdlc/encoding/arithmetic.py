"""An arithmetic coder on unbounded integers (Witten, Neal and Cleary 1987).

Each choice narrows an interval by its probability, and the string is a binary fraction inside the
last interval, so it is less than a bit longer than the sum of -log2 of the probabilities. Where
every choice is among a power of two, the string is exactly the choices' binary codes in a row.
"""

from abc import abstractmethod
from typing import NamedTuple, Self, override

from mdlc.encoding.coder import Coder, Distribution
from mdlc.encoding.errors import DamageError

_SPARE_BITS = 48
"""Rounding costs each choice about 2 to the minus this many bits."""


class BitString(NamedTuple):
    data: bytes
    """Padded with zeros to a whole byte."""
    length: int


EMPTY_STRING = BitString(b"", 0)


class _IntervalCoder(Coder):
    def __init__(self, is_whole: bool = False) -> None:
        """Under `is_whole`, `code_uniform` rounds its option count up to a power of two."""
        self._is_whole = is_whole
        self._width = 1
        self._scale = 0
        """The interval is `_width / 2 ** _scale` wide."""

    @property
    def bit_count(self) -> int:
        """The length of the string, if it ended here."""
        return self._scale + 1 - self._width.bit_length()

    def _compute_unit(self, total: int) -> int:
        missing = total.bit_length() + _SPARE_BITS - self._width.bit_length()
        if missing > 0:
            count = missing // 8 + 8
            self._width <<= 8 * count
            self._scale += 8 * count
            self._extend_precision(count)
        return self._width // total

    def _count_code_words(self, option_count: int) -> int:
        return 1 << (option_count - 1).bit_length() if self._is_whole else option_count

    @abstractmethod
    def _extend_precision(self, count: int) -> None:
        """Work with `count` more bytes of the fraction."""


class Encoder(_IntervalCoder):
    def __init__(self, is_whole: bool = False) -> None:
        super().__init__(is_whole)
        self._low = 0
        self._chunks: list[tuple[int, int]] = []
        """The interval's low end is a sum, whose carries wait for `finish`."""

    def _extend_precision(self, count: int) -> None:
        self._chunks.append((self._low, count))
        self._low = 0

    @override
    def code_uniform(self, option_count: int, option: int = 0, /) -> int:
        if option_count > 1:
            self._width = self._compute_unit(self._count_code_words(option_count))
            self._low += self._width * option
        return option

    @override
    def code_weighted(self, distribution: Distribution, option: int = 0, /) -> int:
        unit = self._compute_unit(distribution.total)
        start, size = distribution.get_interval(option)
        self._low += unit * start
        self._width = unit * size
        return option

    def finish(self) -> BitString:
        # Adding this and truncating to `bit_count` bits rounds the low end up, into the interval.
        carry = self._low + (1 << self._width.bit_length() - 1) - 1
        digits = []
        for low, count in reversed(self._chunks):
            digits.append((carry & (1 << 8 * count) - 1).to_bytes(count))
            carry = (carry >> 8 * count) + low
        fraction = int.from_bytes(b"".join(reversed(digits))) >> self._scale - self.bit_count
        return BitString(
            (fraction << -self.bit_count % 8).to_bytes((self.bit_count + 7) // 8), self.bit_count
        )


class Decoder(_IntervalCoder):
    def __init__(self, string: BitString, is_whole: bool = False) -> None:
        super().__init__(is_whole)
        self._string = string
        self._offset = 0
        """How far the fraction lies above the interval's low end."""

    @property
    def remaining_bits(self) -> int:
        return self._string.length - self.bit_count

    def _extend_precision(self, count: int) -> None:
        end = self._scale // 8
        digits = self._string.data[end - count : end].ljust(count, b"\0")
        self._offset = self._offset << 8 * count | int.from_bytes(digits)

    def _check_range(self, number: int, total: int) -> None:
        if number >= total:
            raise DamageError("a code word is outside the range of its options")

    def _narrow_interval(self, start: int, width: int) -> None:
        self._offset -= start
        self._width = width
        if self._scale - width.bit_length() >= self._string.length:
            raise DamageError("a bit string is truncated")

    @override
    def code_uniform(self, option_count: int, option: int = 0, /) -> int:
        if option_count == 1:
            return 0
        self._check_range(0, option_count)
        unit = self._compute_unit(self._count_code_words(option_count))
        option = self._offset // unit
        self._check_range(option, option_count)
        self._narrow_interval(unit * option, unit)
        return option

    @override
    def code_weighted(self, distribution: Distribution, option: int = 0, /) -> int:
        self._check_range(0, distribution.total)
        unit = self._compute_unit(distribution.total)
        number = self._offset // unit
        self._check_range(number, distribution.total)
        option = distribution.find_option(number)
        start, size = distribution.get_interval(option)
        self._narrow_interval(unit * start, unit * size)
        return option

    @override
    def require_bits(self, bit_count: float) -> None:
        if bit_count > self.remaining_bits + 1:
            raise DamageError("a size exceeds what the remaining bits can hold")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        """Verify that the whole string was read."""
        if error_type is None and self.remaining_bits:
            raise DamageError("a bit string has trailing bits")
