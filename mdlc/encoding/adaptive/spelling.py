"""The adaptive code's model of how morphemes are spelled.

The underlying inventory is sent first, and segments outside it have probability 0.
One feature value, named at the start, divides the segments into nuclei and margins: as a rule, into
vowels and consonants. Each step then says whether a nucleus, a margin or the end comes next, and
after that which segment it is. The kind is predicted by the estimator of Krichevsky and Trofimov
(1981) and the segment by Laplace's, whose products are the same in any order.

A bigram model would miss syllable shapes and vowel harmony within stems. The search then invents
affixes to say what the spelling cannot.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import lgamma, log
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlc.model.bundle import Spec
from mdlc.model.form import END, FIRST, Form
from mdlc.model.table import Table

CLOSE, NUCLEUS, MARGIN = range(3)
"""The kinds of symbol."""
MAX_COUNTED_NUCLEI = 2
"""Morphemes with more nuclei than this are not told apart."""
PRIORS = KIND_PRIOR, SEGMENT_PRIOR = 0.5, 1.0
"""The initial count of each outcome in a context. With 0.5 for segments, a context would learn
that an allophone is absent about as cheaply as a rule states it."""

_Longs = NDArray[np.int64]


class Past(NamedTuple):
    """What a step knows of its morpheme, as numbers or as arrays. Code point 0 is the edge."""

    previous: Any = 0
    before: Any = 0
    nucleus: Any = 0
    """The last one."""
    nuclei: Any = 0


def kind_context(past: Past, kinds: Any) -> Any:
    return (past.previous * 3 + kinds[past.before]) * (MAX_COUNTED_NUCLEI + 1) + past.nuclei


def segment_context(past: Past, kinds: Any, kind: Any) -> Any:
    """A margin follows the previous segment; a nucleus the last nucleus, and whether it adjoins."""
    tier = past.nucleus * 3 + 1 + (kinds[past.previous] == NUCLEUS)
    return (kind == NUCLEUS) * tier + (kind != NUCLEUS) * past.previous * 3


def advance(past: Past, symbol: Any, kind: Any) -> Past:
    nucleus = (kind == NUCLEUS) * symbol + (kind != NUCLEUS) * past.nucleus
    nuclei = past.nuclei + (kind == NUCLEUS) * (past.nuclei < MAX_COUNTED_NUCLEI)
    return Past(symbol, past.previous, nucleus, nuclei)


@lru_cache(maxsize=16)
def divisions(table: Table) -> _Longs:
    """For each value of `table.having` as the mark of nuclei, the kind of each code point."""
    values = np.array([list(row) for row in table.rows]).reshape(len(table.rows), -1)
    kinds = np.full((len(table.having), FIRST + len(table.segments)), CLOSE)
    for row, (sign, feature) in zip(kinds, table.having, strict=True):
        row[FIRST:] = np.where(values[:, table.column[feature]] == sign, NUCLEUS, MARGIN)
    return kinds


def nuclear_value(morphemes: Sequence[Form], table: Table) -> Spec:
    """The value that neighbours most often differ in; of equals, the rarest and then the first."""
    symbols, base = _encode_morphemes(morphemes), FIRST + len(table.segments)
    pairs, counts = np.unique(symbols[:-1] * base + symbols[1:], return_counts=True)
    kinds = divisions(table)
    unlike = kinds[:, pairs // base] * kinds[:, pairs % base] == NUCLEUS * MARGIN
    best = np.lexsort(((kinds == NUCLEUS).sum(axis=1), -(unlike @ counts)))[0]
    return list(table.having)[int(best)]


def find_segment_kinds(morphemes: Sequence[Form], table: Table) -> _Longs:
    """Return the kind of each code point under the `nuclear_value` of `morphemes`."""
    kinds: _Longs = divisions(table)[list(table.having).index(nuclear_value(morphemes, table))]
    return kinds


def _encode_morphemes(morphemes: Sequence[Form]) -> _Longs:
    text = END.join([*morphemes, ""]).encode("utf-32-le", "surrogatepass")
    return np.frombuffer(text, "<i4").astype(np.int64)


class Spelling:
    """The model after it has seen some morphemes."""

    def __init__(self, morphemes: Sequence[Form], table: Table) -> None:
        self._kinds = find_segment_kinds(morphemes, table)
        symbols = _encode_morphemes(morphemes)
        self._is_underlying = np.bincount(symbols, minlength=len(self._kinds)) > 0
        self._sizes = np.maximum(np.bincount(self._kinds[self._is_underlying], minlength=3), 1)
        self._sizes[CLOSE] = 1
        self._seen = self._list_steps(symbols)

    def _list_steps(self, symbols: _Longs) -> list[tuple[_Longs, _Longs, _Longs]]:
        """For kinds and then for segments: each step's context, outcome and number of outcomes."""
        kinds, positions = self._kinds[symbols], np.arange(len(symbols))
        opens = np.roll(kinds == CLOSE, 1)
        last = np.maximum.accumulate(np.where(kinds == MARGIN, 0, positions + 1))
        nuclei = np.cumsum(kinds == NUCLEUS) - (kinds == NUCLEUS)
        past = Past(
            np.roll(symbols, 1),
            np.roll(symbols, 2) * ~opens,
            np.roll(symbols[last - 1], 1),
            np.minimum(nuclei - np.maximum.accumulate(nuclei * opens), MAX_COUNTED_NUCLEI),
        )
        closing = 3 * len(self._kinds) * (kinds == CLOSE)
        return [
            (kind_context(past, self._kinds), kinds, np.full_like(kinds, 3)),
            (segment_context(past, self._kinds, kinds) + closing, symbols, self._sizes[kinds]),
        ]

    def bits(self) -> float:
        """Of the morphemes that it has seen, given the inventory and the nuclear value."""
        nats = 0.0
        for (contexts, outcomes, sizes), prior in zip(self._seen, PRIORS, strict=True):
            visits = np.bincount(contexts)
            context_sizes = np.zeros(len(visits), np.int64)
            context_sizes[contexts] = sizes
            context_sizes, visits = context_sizes[visits > 0], visits[visits > 0]
            _, counts = np.unique(contexts * len(self._kinds) + outcomes, return_counts=True)
            priors = (context_sizes * prior).tolist()
            nats += sum(
                [lgamma(p + n) - lgamma(p) for p, n in zip(priors, visits.tolist(), strict=True)]
            )
            nats -= sum([lgamma(prior + n) for n in counts.tolist()]) - len(counts) * lgamma(prior)
        return nats / log(2)

    def count_morpheme_bits(self) -> NDArray[np.float64]:
        """What each morpheme that it has seen added to those before; together they are `bits`."""
        symbols = self._seen[-1][1]
        bits = np.zeros(len(symbols))
        for (contexts, outcomes, sizes), prior in zip(self._seen, PRIORS, strict=True):
            counts = _count_earlier_equals(contexts * len(self._kinds) + outcomes)
            bits += _count_step_bits(counts, _count_earlier_equals(contexts), sizes, prior)
        return _sum_by_morpheme(bits, symbols)

    def prices(self, morphemes: Sequence[Form]) -> NDArray[np.float64]:
        """About what each of these would add."""
        symbols, base = _encode_morphemes(morphemes), len(self._kinds)
        # A segment outside the inventory must also be added to it.
        bits = np.where(self._is_underlying[symbols], 0.0, np.log2(base))
        for (seen, outcomes, _), (contexts, targets, sizes), prior in zip(
            self._seen, self._list_steps(symbols), PRIORS, strict=True
        ):
            visits = np.bincount(seen, minlength=9 * base)[contexts]
            events = contexts * base + targets
            counts = np.bincount(seen * base + outcomes, minlength=events.max() + 1)[events]
            bits += _count_step_bits(counts, visits, sizes, prior)
        return _sum_by_morpheme(bits, symbols)


def _count_step_bits(
    counts: _Longs, visits: _Longs, sizes: _Longs, prior: float
) -> NDArray[np.float64]:
    bits: NDArray[np.float64] = np.log2((visits + sizes * prior) / (counts + prior))
    return bits


def _sum_by_morpheme(bits: NDArray[np.float64], symbols: _Longs) -> NDArray[np.float64]:
    sums: NDArray[np.float64] = np.diff(np.cumsum(bits)[symbols == ord(END)], prepend=0)
    return sums


def _count_earlier_equals(keys: _Longs) -> _Longs:
    """For each key, how many like it come before it."""
    order = np.argsort(keys, kind="stable")
    ordered, earlier = keys[order], np.empty_like(keys)
    earlier[order] = np.arange(len(keys)) - np.searchsorted(ordered, ordered)
    return earlier
