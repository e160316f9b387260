"""Sends a set of morphemes without its order, in the bits that `Spelling` counts for it.

The set goes as a trie. At each node the coder says how many of the morphemes go on with each
symbol, by the Dirichlet-multinomial law of that node's context. Over the whole trie those laws
multiply to the probability of one ordering, under the model of `spelling`, times the M! orderings.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Protocol

from mdlc.corpus.segmenter import MAX_WORD_SEGMENTS
from mdlc.encoding.adaptive.spelling import (
    CLOSE,
    KIND_PRIOR,
    SEGMENT_PRIOR,
    Past,
    Spelling,
    advance,
    divisions,
    kind_context,
    nuclear_value,
    segment_context,
)
from mdlc.encoding.coder import BitCounter, Coder, Weights
from mdlc.encoding.errors import DamageError
from mdlc.encoding.numbers import log2_factorial
from mdlc.encoding.sections import SectionRecorder
from mdlc.model.form import END, FIRST, Form
from mdlc.model.table import Table


class MorphemeSetCoder(Protocol):
    def code_set(self, size: int, morphemes: Sequence[Form]) -> tuple[Form, ...]:
        """Code a set of `size` morphemes. A decoder passes none, and gets them sorted."""


def build_set_coder(coder: Coder, table: Table, morphemes: Sequence[Form]) -> MorphemeSetCoder:
    """Code the underlying inventory and the nuclear value, and return the spelling model.

    `morphemes` has the members of all sets, in the order of the `code_set` calls that follow.
    """
    # One flag for each segment, so that a smaller inventory never costs more than a larger one.
    used, symbols = (
        set(map(ord, set("".join(morphemes)))),
        range(FIRST, FIRST + len(table.segments)),
    )
    inventory = [symbol for symbol in symbols if coder.code_uniform(2, symbol in used)]
    if isinstance(coder, BitCounter):
        coder.code_uniform(len(table.having))
        return _SetCounter(coder, table, morphemes)
    values = list(table.having)
    index = values.index(nuclear_value(morphemes, table)) if morphemes else 0
    kinds = divisions(table)[coder.code_uniform(len(values), index)].tolist()
    return TrieCoder(coder, kinds, inventory)


class _SetCounter:
    """Counts the bits of `TrieCoder` in closed form."""

    def __init__(self, counter: BitCounter, table: Table, morphemes: Sequence[Form]) -> None:
        self._counter = counter
        self._morpheme_bits: Iterator[float] = iter(())
        if morphemes and isinstance(counter, SectionRecorder):
            self._morpheme_bits = iter(Spelling(morphemes, table).count_morpheme_bits().tolist())
        elif morphemes:
            counter.bits += Spelling(morphemes, table).bits()

    def code_set(self, size: int, morphemes: Sequence[Form]) -> tuple[Form, ...]:
        self._counter.bits += sum(islice(self._morpheme_bits, size)) - log2_factorial(size)
        return tuple(morphemes)


def label_forms(forms: Sequence[Form], table: Table) -> Iterator[str]:
    """Yield the symbols that `mdlc show --bits` prints for a list."""
    for form in sorted(forms):
        yield from (*table.symbols(form), "#w")


class TrieCoder:
    """One spelling model, which is updated by each set that it codes."""

    def __init__(self, coder: Coder, kinds: list[int], inventory: Sequence[int]) -> None:
        self._coder, self._kinds, self._inventory = coder, kinds, set(inventory)
        # Weights are counts plus their prior, doubled.
        self._kind_weights: dict[int, list[int]] = defaultdict(lambda: [int(2 * KIND_PRIOR)] * 3)
        self._segment_weights: dict[int, list[int]] = {}

    def code_set(self, size: int, morphemes: Sequence[Form]) -> tuple[Form, ...]:
        # A trie with M leaves forks M - 1 times, and no fork is likelier than one half.
        self._coder.require_bits(size - 2)
        found: list[Form] = []
        nodes = [("", Past(), size, [morpheme + END for morpheme in morphemes])] if size else []
        while nodes:
            prefix, past, count, known = nodes.pop()
            if len(prefix) > MAX_WORD_SEGMENTS:
                raise DamageError("a morpheme does not end")
            below = defaultdict(list)
            for morpheme in known:
                below[ord(morpheme[len(prefix)])].append(morpheme)
            symbols = sorted(ord(morpheme[len(prefix)]) for morpheme in known)
            for symbol, share in self._code_branches(past, count, symbols):
                if symbol != ord(END):
                    onward = advance(past, symbol, self._kinds[symbol])
                    nodes.append((prefix + chr(symbol), onward, share, below[symbol]))
                elif share > 1:
                    raise DamageError("a morpheme is listed twice")
                else:
                    found.append(prefix)
        return tuple(sorted(found))

    def _code_branches(
        self, past: Past, count: int, symbols: list[int]
    ) -> Iterator[tuple[int, int]]:
        kinds = self._kinds
        weights = self._kind_weights[kind_context(past, kinds)]
        for kind, share in self._code_draws(weights, count, sorted(kinds[s] for s in symbols)):
            if kind == CLOSE:
                yield ord(END), share
                continue
            context = segment_context(past, kinds, kind)
            if context not in self._segment_weights:
                self._segment_weights[context] = [
                    int(2 * SEGMENT_PRIOR) * (other == kind and symbol in self._inventory)
                    for symbol, other in enumerate(kinds)
                ]
                if not any(self._segment_weights[context]):
                    raise DamageError("a morpheme has a kind of segment that the inventory lacks")
            alike = [symbol for symbol in symbols if kinds[symbol] == kind]
            yield from self._code_draws(self._segment_weights[context], share, alike)

    def _code_draws(
        self, weights: list[int], count: int, outcomes: list[int]
    ) -> list[tuple[int, int]]:
        shares = list(self._code_shares(weights, 0, len(weights), count, outcomes))
        for outcome, share in shares:
            weights[outcome] += 2 * share
        return shares

    def _code_shares(
        self, weights: list[int], low: int, high: int, count: int, symbols: list[int]
    ) -> Iterator[tuple[int, int]]:
        """How `count` sorted outcomes fall on those from `low` up to `high`."""
        if count and high - low == 1:
            yield low, count
        elif count == 1:
            known = symbols[0] - low if symbols else 0
            yield low + self._coder.code_weighted(Weights(weights[low:high]), known), 1
        elif count:
            middle = (low + high) // 2
            halves = sum(weights[low:middle]), sum(weights[middle:high])
            known = bisect_left(symbols, middle)
            part = self._coder.code_split(count, halves, 2, known)
            yield from self._code_shares(weights, low, middle, part, symbols[:part])
            yield from self._code_shares(weights, middle, high, count - part, symbols[part:])
