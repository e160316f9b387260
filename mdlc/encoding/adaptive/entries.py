"""Codes the entries of an HMM's states as pointers into one inventory of morphemes for each role.

An inventory is a set of morphemes, each with the number of pointers to it. A state is a multiset of
entries, and an entry is one pointer or, if it is composite, several. Pointers are drawn without
replacement, and a flag after each tells whether another follows. Like a set of morphemes, a state
is sent as a trie, which saves the bits of its order.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, pairwise
from math import log2

import numpy as np

from mdlc.corpus.segmenter import MAX_WORD_SEGMENTS
from mdlc.encoding.adaptive.counts import log2_factorials
from mdlc.encoding.adaptive.morpheme_sets import MorphemeSetCoder, build_set_coder, label_forms
from mdlc.encoding.adaptive.spelling import Spelling
from mdlc.encoding.coder import BitCounter, Coder
from mdlc.encoding.errors import DamageError
from mdlc.encoding.numbers import log2_factorial
from mdlc.encoding.protocol import Floats, SpellingPricer
from mdlc.encoding.urn import Urn
from mdlc.model.form import BOUNDARY, Form
from mdlc.model.lexicon import State
from mdlc.model.roles import ROLES
from mdlc.model.table import Table


def _list_parts(entries: Sequence[Form]) -> list[Form]:
    return BOUNDARY.join(entries).split(BOUNDARY) if entries else []


class EntryCoder:
    """Codes the inventory of a role when the first state of that role needs it."""

    def __init__(
        self, coder: Coder, table: Table, states: Sequence[State], roles: Sequence[int]
    ) -> None:
        """A decoder passes no `states`."""
        self._coder, self._table = coder, table
        self._uses = {role: Counter[Form]() for role in [*roles, *ROLES]}
        for state, role in zip(states, roles, strict=False):
            self._uses[role].update(_list_parts(state.morphemes))
        self._sets = build_set_coder(coder, table, [m for u in self._uses.values() for m in u])
        self._inventories: dict[int, _Inventory] = {}

    def code_entries(self, role: int, entries: Sequence[Form]) -> tuple[Form, ...]:
        """Code the `entries` of one state. A decoder passes none, and gets them sorted."""
        if role not in self._inventories:
            kind = _CountedInventory if isinstance(self._coder, BitCounter) else _Inventory
            self._inventories[role] = kind(self._coder, self._sets, self._uses[role])
        self._coder.annotate_section(label_forms(entries, self._table))
        return self._inventories[role].code_entries(entries)


class _Inventory:
    def __init__(self, coder: Coder, sets: MorphemeSetCoder, uses: Counter[Form]) -> None:
        self._coder, self._flag_weights = coder, (1, 1)
        self._morphemes = sets.code_set(coder.code_gamma(len(uses) or 1), list(uses))
        size = len(self._morphemes)
        self._total = size + coder.code_gamma(uses.total() - len(uses) + 1) - 1
        coder.require_bits((self._total - size) / MAX_WORD_SEGMENTS)
        self._code_uses(uses)

    def _code_uses(self, uses: Counter[Form]) -> None:
        cuts = list(accumulate(uses[morpheme] for morpheme in self._morphemes))[:-1] if uses else []
        cuts = self._coder.code_combination(range(1, self._total), len(self._morphemes) - 1, cuts)
        self._urn = Urn([end - start for start, end in pairwise([0, *cuts, self._total])])

    def code_entries(self, entries: Sequence[Form]) -> tuple[Form, ...]:
        known = sorted(
            [bisect_left(self._morphemes, part) for part in entry.split(BOUNDARY)]
            for entry in entries
        )
        found: list[Form] = []
        nodes: list[tuple[list[Form], int, list[list[int]]]]
        nodes = [([], self._coder.code_gamma(len(entries) or 1), known)]
        while nodes:
            parts, count, known = nodes.pop()
            if count > self._urn.total or len(parts) >= MAX_WORD_SEGMENTS:
                raise DamageError("the states have more pointers than the inventory counts")
            pointers = [entry[len(parts)] for entry in known]
            remaining = iter(known)
            for index, share in list(self._code_draws(0, len(self._morphemes), count, pointers)):
                self._urn.remove_draws(index, share)
                extended = [*parts, self._morphemes[index]]
                longer = [entry for entry in islice(remaining, share) if len(entry) > len(extended)]
                longer_count = self._code_flags(share, len(longer))
                if "" in extended and (parts or longer_count):
                    raise DamageError("a composite entry has an empty part")
                found += [BOUNDARY.join(extended)] * (share - longer_count)
                if longer_count:
                    nodes.append((extended, longer_count, longer))
        return tuple(sorted(found))

    def _code_draws(
        self, low: int, high: int, count: int, pointers: list[int]
    ) -> Iterator[tuple[int, int]]:
        """Code how `count` sorted `pointers` fall on the morphemes from `low` up to `high`."""
        if count and high - low == 1:
            yield low, count
        elif count:
            middle = (low + high) // 2
            first, second, third = map(self._urn.sum_below, (low, middle, high))
            weights = second - first, third - second
            lower = self._coder.code_split(count, weights, -1, bisect_left(pointers, middle))
            yield from self._code_draws(low, middle, lower, pointers[:lower])
            yield from self._code_draws(middle, high, count - lower, pointers[lower:])

    def _code_flags(self, count: int, true_count: int) -> int:
        """Code how many of `count` pointers have a successor, by Krichevsky and Trofimov."""
        true_count = self._coder.code_split(count, self._flag_weights, 2, true_count)
        true_weight, false_weight = self._flag_weights
        self._flag_weights = true_weight + 2 * true_count, false_weight + 2 * (count - true_count)
        return true_count


class _CountedInventory(_Inventory):
    """Counts the bits of `_Inventory` in closed form."""

    _coder: BitCounter

    def _code_uses(self, uses: Counter[Form]) -> None:
        self._coder.code_combination(range(1, self._total), len(uses) - 1, ())
        counts = np.fromiter(uses.values(), np.int64, len(uses))
        self._pointer_bits = (
            log2_factorial(self._total) - log2_factorials(counts).sum()
        ) / self._total

    def code_entries(self, entries: Sequence[Form]) -> tuple[Form, ...]:
        size, pointer_count = len(entries), BOUNDARY.join(entries).count(BOUNDARY) + 1
        self._coder.code_gamma(size)
        self._code_flags(pointer_count, pointer_count - size)
        # `_code_flags` does not tell which flags are set.
        self._coder.code_combination(range(pointer_count), size, ())
        self._coder.bits += float(pointer_count * self._pointer_bits) - log2_factorial(size)
        if len(set(entries)) < size:
            self._coder.bits += sum(map(log2_factorial, Counter(entries).values()))
        return tuple(entries)


def build_entry_pricer(entries: Sequence[Form], table: Table) -> SpellingPricer:
    """Return the approximate price of one more entry in an HMM that lists `entries`.

    A part costs its spelling, or a pointer if the HMM has that morpheme more than once.
    """
    uses = Counter(_list_parts(entries))
    spelling = Spelling(list(uses), table)
    shared = {morpheme: count for morpheme, count in uses.items() if count > 1}
    pointer_bits = log2(2 * sum(shared.values()) + 1)

    def price_entries(candidates: Sequence[Form]) -> Floats:
        parts = _list_parts(candidates)
        bits = spelling.prices(parts)
        for index, part in enumerate(parts if shared else ()):
            if part in shared:
                bits[index] = min(bits[index], pointer_bits - log2(shared[part]))
        if len(parts) == len(candidates):
            return bits
        ends = np.cumsum([candidate.count(BOUNDARY) + 1 for candidate in candidates])
        sums: Floats = np.diff(np.cumsum(bits)[ends - 1], prepend=0)
        return sums

    return price_entries
