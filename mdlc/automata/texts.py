"""Many short texts that are made of few distinct tokens, kept as arrays until they are needed."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from mdlc.automata.kernel import lean_kernel
from mdlc.automata.transducer import Longs, Packed, compute_offsets

_BULK_ROW_COUNT = 20_000
"""From this many rows on, the kernels here repay loading or compiling them."""


class _Encoded(NamedTuple):
    """The tokens in UTF-8; the last one is the separator."""

    first: Longs
    data: NDArray[np.uint8]


class LazySequence[Item](Sequence[Item]):
    """Computes all of its items when one is first needed."""

    @abstractmethod
    def _compute_items(self) -> Sequence[Item]: ...

    @cached_property
    def _items(self) -> Sequence[Item]:
        return self._compute_items()

    def __len__(self) -> int:
        return len(self._items)

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Item]: ...
    def __getitem__(self, index: int | slice) -> Item | Sequence[Item]:
        return self._items[index]

    def __iter__(self) -> Iterator[Item]:
        return iter(self._items)


@dataclass(frozen=True, eq=False)
class DeferredTexts(LazySequence[str]):
    compute_texts: Callable[[], Sequence[str]]

    def _compute_items(self) -> Sequence[str]:
        return self.compute_texts()


@dataclass(frozen=True, eq=False)
class TextColumn(LazySequence[str]):
    """Text `i` is `separator.join(tokens[t] for t in row i)`. No token holds a null character."""

    tokens: Sequence[str]
    rows: Packed
    separator: str = ""

    def __len__(self) -> int:
        return len(self.rows.first) - 1

    @property
    def is_large(self) -> bool:
        return len(self) >= _BULK_ROW_COUNT

    def _compute_items(self) -> list[str]:
        if not self.is_large:
            first = self.rows.first.tolist()
            tokens = list(map(self.tokens.__getitem__, self.rows.items.tolist()))
            return [self.separator.join(tokens[a:b]) for a, b in pairwise(first)]
        starts = compute_offsets(self.measure_texts(count_bytes) + 1)
        buffer = np.zeros(starts[-1], np.uint8)
        self.write_texts(buffer, starts)
        return str(buffer.data, "utf-8", "surrogatepass").split("\0")[:-1]

    def replace_text(self, old: str, new: str) -> TextColumn:
        """Replace `old` within each token and in the separator."""
        tokens = [token.replace(old, new) for token in self.tokens]
        return TextColumn(tokens, self.rows, self.separator.replace(old, new))

    def fill_rows(self, is_filled: NDArray[np.bool_], text: str) -> TextColumn:
        """Put `text` at the start of each row that `is_filled` marks."""
        first, items = self.rows
        items = np.insert(items, first[:-1][is_filled], len(self.tokens))
        rows = Packed(first + compute_offsets(is_filled), items)
        return TextColumn([*self.tokens, text], rows, self.separator)

    def measure_texts(self, measure: Callable[[Sequence[str]], Sequence[int]]) -> Longs:
        """Return the size of each text, given a function that returns the sizes of tokens."""
        sizes = np.empty(len(self), np.int64)
        _sum_sizes(self.rows, np.array(measure([*self.tokens, self.separator]), np.int64), sizes)
        return sizes

    def write_texts(self, buffer: NDArray[np.uint8], starts: Longs) -> None:
        """Write text `i` in UTF-8 at `buffer[starts[i]]`."""
        tokens = [*self.tokens, self.separator]
        data = np.frombuffer(bytearray("".join(tokens), "utf-8", "surrogatepass"), np.uint8)
        encoded = _Encoded(compute_offsets(np.array(count_bytes(tokens))), data)
        _copy_tokens(self.rows, encoded, starts, buffer)


def count_bytes(texts: Sequence[str]) -> list[int]:
    return [len(text.encode("utf-8", "surrogatepass")) for text in texts]


@lean_kernel
def _sum_sizes(rows: Packed, token_sizes: Longs, sizes: Longs) -> None:
    for row in range(len(sizes)):
        start, stop = rows.first[row], rows.first[row + 1]
        size = token_sizes[-1] * max(stop - start - 1, 0)
        for index in range(start, stop):
            size += token_sizes[rows.items[index]]
        sizes[row] = size


@lean_kernel
def _copy_tokens(rows: Packed, tokens: _Encoded, starts: Longs, buffer: NDArray[np.uint8]) -> None:
    for row in range(len(rows.first) - 1):
        cursor = starts[row]
        for index in range(rows.first[row], rows.first[row + 1]):
            if index > rows.first[row]:
                for offset in range(tokens.first[-2], tokens.first[-1]):
                    buffer[cursor] = tokens.data[offset]
                    cursor += 1
            token = rows.items[index]
            for offset in range(tokens.first[token], tokens.first[token + 1]):
                buffer[cursor] = tokens.data[offset]
                cursor += 1
