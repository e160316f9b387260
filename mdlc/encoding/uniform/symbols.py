"""What every layout is made of: runs of symbols, each run from one alphabet.

A layout is a list of runs. Counting looks only at their lengths, and writing walks through them,
so the score and the message cannot drift apart.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from math import log2
from typing import NamedTuple, Protocol

from mdlc.encoding.coder import Coder
from mdlc.encoding.errors import DamageError
lazy from mdlc.encoding.arithmetic import Decoder

Symbol = str | int


class Alphabet:
    """Symbols that cost the same, in the order of their codes, each with its display label."""

    def __init__(self, labels: Mapping[Symbol, str], reserved: int = 0) -> None:
        self.labels = labels
        self.size = len(labels) + reserved
        self.whole_bits = (self.size - 1).bit_length()
        self.fractional_bits = log2(self.size)

    @cached_property
    def symbols(self) -> list[Symbol]:
        return list(self.labels)

    @cached_property
    def codes(self) -> dict[Symbol, int]:
        return {symbol: code for code, symbol in enumerate(self.labels)}


BIT = Alphabet({0: "0", 1: "1"})


class Symbols(Protocol):
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Symbol]: ...


class Deferred:
    """A long string of symbols that is spelled out only if it is written."""

    def __init__(self, length: int, spell: Callable[[], Iterator[Symbol]]) -> None:
        self._length = length
        self._spell = spell

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Symbol]:
        return self._spell()


class Run(NamedTuple):
    alphabet: Alphabet
    symbols: Symbols


def write_runs(coder: Coder, runs: Iterable[Run]) -> None:
    for alphabet, symbols in runs:
        size, codes = alphabet.size, alphabet.codes
        for symbol in symbols:
            coder.code_uniform(size, codes[symbol])


class SymbolReader:
    """Reads the symbols that `write_runs` wrote."""

    def __init__(self, decoder: Decoder) -> None:
        self._decoder = decoder

    @property
    def is_exhausted(self) -> bool:
        return not self._decoder.remaining_bits

    def read_symbol(self, alphabet: Alphabet) -> Symbol:
        code = self._decoder.code_uniform(alphabet.size)
        if code >= len(alphabet.symbols):
            raise DamageError("a reserved code word is used")
        return alphabet.symbols[code]
