"""The verdicts that are still possible for a position, as the word is read on from there.

A rule with syllable edges runs one `SiteReader` for each syllabification that is still possible, of
which the end of the word leaves one.
"""

from collections.abc import Callable, Iterator
from functools import cache

from mdlc.automata.dfa import WorkBudget
from mdlc.lowering.nesting import OUTSIDE, Nesting, advance_nesting
from mdlc.lowering.patterns import FIRST_BRACKET, SYLLABLE_EDGE
from mdlc.lowering.shape import RuleShape
from mdlc.lowering.site_reader import Interner, SiteReader, Verdict
from mdlc.model.rule import Direction

_Pairs = frozenset[tuple[int, int]]
"""Pairs of a state of the syllabifier and a state of the reader."""


class SiteClassifier:
    """States are numbers. A *check* is a state after the beginning of a focus."""

    def __init__(self, shape: RuleShape, budget: WorkBudget) -> None:
        self._shape, self._budget = shape, budget
        self._reader = reader = SiteReader(shape, budget)
        self._states = Interner[tuple[Nesting, _Pairs]]()
        self._syllable_arcs = list(map(dict, shape.syllabifier.arcs)) if shape.syllabifier else []
        self._possible: dict[int, frozenset[Verdict | None]] = {}
        self.read_kind = cache(self._read_kind)
        self.begin_site = cache(self._begin_site)
        self.get_final_verdicts = cache(self._compute_final_verdicts)
        self._list_successors = cache(self._compute_successors)
        self.initial = self._states.get_number(
            (OUTSIDE, frozenset([(0, self._read_edge(reader.initial))]))
        )

    def get_possible_verdicts(self, check: int) -> frozenset[Verdict | None]:
        """Return the verdicts to which some rest of the word leads from `check`."""
        if check not in self._possible:
            self._explore_checks(check)
        return self._possible[check]

    def _explore_checks(self, start: int) -> None:
        found = {start: set(self.get_final_verdicts(start))}
        sources: dict[int, set[int]] = {start: set()}
        checks = [start]
        for check in checks:
            kinds = self.list_next_kinds(check)
            for target in {self.read_kind(check, kind) for kind in kinds}:
                if target in self._possible:
                    found[check] |= self._possible[target]
                    continue
                if target not in found:
                    found[target], sources[target] = set(self.get_final_verdicts(target)), set()
                    checks.append(target)
                sources[target].add(check)
        while checks:
            check = checks.pop()
            for source in sources[check]:
                if not found[check] <= found[source]:
                    found[source] |= found[check]
                    checks.append(source)
        self._possible.update((check, frozenset(verdicts)) for check, verdicts in found.items())

    def list_next_kinds(self, number: int) -> dict[int, Nesting]:
        """Return the input kinds that may be read in state `number`."""
        return self._list_successors(self._states.values[number][0])

    def can_end(self, number: int) -> bool:
        return self._states.values[number][0] == OUTSIDE

    def _compute_successors(self, nesting: Nesting) -> dict[int, Nesting]:
        pairs = ((kind, self._advance_nesting(nesting, kind)) for kind in self._shape.input_kinds)
        return {kind: following for kind, following in pairs if following is not None}

    def _advance_nesting(self, nesting: Nesting, kind: int) -> Nesting | None:
        mirrored = self._shape.direction is Direction.RIGHT_TO_LEFT
        return advance_nesting(nesting, kind, self._shape.behind.first_class, mirrored)

    def _read_edge(self, state: int) -> int:
        return self._reader.read_kind(state, SYLLABLE_EDGE) if self._shape.syllabifier else state

    def _compute_final_verdicts(self, check: int) -> tuple[Verdict | None, ...]:
        """Return the verdict if the word ends at `check`, or nothing if it cannot end there."""
        syllabifier = self._shape.syllabifier
        return tuple(
            self._reader.get_verdict(self._read_edge(state))
            for syllable_state, state in self._states.values[check][1]
            if self.can_end(check) and (syllabifier is None or syllable_state in syllabifier.final)
        )

    def _read_kind(self, number: int, kind: int) -> int:
        return self._advance_state(number, kind, lambda state: self._reader.read_kind(state, kind))

    def _begin_site(self, number: int, kind: int | None) -> int:
        """Return the check after a focus's first segment `kind`; for an insertion, pass None."""
        reader, (nesting, pairs) = self._reader, self._states.values[number]
        if kind is None:
            begun = ((syllable_state, reader.begin_focus(state)) for syllable_state, state in pairs)
            return self._states.get_number((nesting, frozenset(begun)))
        return self._advance_state(
            number, kind, lambda s: reader.read_kind(reader.begin_focus(s), kind)
        )

    def _advance_state(self, number: int, kind: int, read: Callable[[int], int]) -> int:
        """A `kind` that cannot come next leads to a state with no pairs, and so no verdicts."""
        nesting, pairs = self._states.values[number]
        if (following := self._advance_nesting(nesting, kind)) is None:
            return self._states.get_number((OUTSIDE, frozenset()))
        return self._states.get_number(
            (following, frozenset(self._advance_pairs(pairs, kind, read)))
        )

    def _advance_pairs(
        self, pairs: _Pairs, kind: int, read: Callable[[int], int]
    ) -> Iterator[tuple[int, int]]:
        """Yield the pairs after `kind`, with and without a syllable edge before it."""
        shape = self._shape
        self._budget.charge_arcs(len(pairs))
        symbol, first_class = shape.symbols[kind], shape.behind.first_class
        if shape.syllabifier is None or FIRST_BRACKET <= symbol < first_class:
            yield from ((syllable_state, read(state)) for syllable_state, state in pairs)
            return
        if symbol >= first_class:
            symbol = shape.syllable_symbols[symbol - first_class]
        arcs = self._syllable_arcs
        for syllable_state, state in pairs:
            if (target := arcs[syllable_state].get(symbol)) is not None:
                yield target, read(state)
            after_edge = arcs[syllable_state].get(SYLLABLE_EDGE)
            if after_edge is not None and (target := arcs[after_edge].get(symbol)) is not None:
                yield target, read(self._read_edge(state))
