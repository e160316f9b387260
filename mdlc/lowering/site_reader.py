"""Whether a site begins at a position, decided by reading the word on from there.

A deterministic automaton reads the word up to the position, is told that the focus begins, reads
the rest and gives a verdict.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from mdlc.automata.dfa import WorkBudget
from mdlc.lowering.patterns import (
    AT_SYLLABLE_EDGE,
    AT_WORD_EDGE,
    BOUNDARY,
    END,
    FIRST_BRACKET,
    SYLLABLE_EDGE,
    MatchState,
    PrefixMatcher,
    SuffixMatcher,
    get_bracket_symbol,
)
from mdlc.lowering.shape import ABSENT_TAG, Action, RuleShape
from mdlc.model.alphabet import Bracket
from mdlc.model.rule import Direction

_REQUIRED, _EXEMPT = 1, 2
"""Bits for being inside a morpheme with the rule's required tag, and with its exception tag."""


class Verdict(NamedTuple):
    """A site."""

    action: int
    output: tuple[tuple[int, ...], ...]
    """In reading order, the classes written at each position; empty without a direction."""


@dataclass(frozen=True, slots=True)
class _BeforeFocus:
    behind: MatchState
    inside: int
    at_word_start: bool = False


@dataclass(frozen=True, slots=True)
class _InGap:
    """An insertion's gap, all of which both contexts read."""

    before: _BeforeFocus
    ahead: MatchState
    joined: int
    """The tag bits of the morpheme that the insertion would join, as far as is known."""
    is_joined_known: bool


@dataclass(frozen=True, slots=True)
class _InFocus:
    cases: tuple[tuple[int, int, int], ...]
    """Each case that is still possible: its action, its pattern ahead and those that exclude it."""
    inside: int
    kinds: tuple[int, ...] = ()
    after_boundary: bool = False


@dataclass(frozen=True, slots=True)
class _AfterFocus:
    candidates: tuple[tuple[Verdict, int, int], ...]
    ahead: MatchState


_State = _BeforeFocus | _InGap | _InFocus | _AfterFocus
_NO_SITE = _AfterFocus((), MatchState(frozenset(), 0))


def is_trailing_bracket(shape: RuleShape, kind: int) -> bool:
    """Whether `kind` may follow the position that a word-final insertion takes."""
    is_bracket = FIRST_BRACKET <= kind < shape.behind.first_class
    return is_bracket and (kind - FIRST_BRACKET) % len(Bracket) != Bracket.OPEN


class Interner[Value: Hashable]:
    def __init__(self) -> None:
        self.values: list[Value] = []
        self._numbers: dict[Value, int] = {}

    def get_number(self, value: Value) -> int:
        number = self._numbers.setdefault(value, len(self.values))
        if number == len(self.values):
            self.values.append(value)
        return number


class SiteReader:
    """The automaton for one syllabification, whose edges it reads as symbols."""

    def __init__(self, shape: RuleShape, budget: WorkBudget) -> None:
        self._shape, self._budget = shape, budget
        self._behind, self._ahead = SuffixMatcher(shape.behind), PrefixMatcher(shape.ahead)
        self._mirrored = shape.direction is Direction.RIGHT_TO_LEFT
        self._states = Interner[_State]()
        self._ahead_start = self._ahead.start_matches()
        self.read_kind = cache(self._read_kind)
        self.begin_focus = cache(self._begin_focus)
        start = self._behind.start_matches(conditions=AT_WORD_EDGE)
        tracks_start = not shape.focus_length
        self.initial = self._states.get_number(_BeforeFocus(start, 0, tracks_start))

    def get_verdict(self, number: int) -> Verdict | None:
        """Return the verdict if the word ends in state `number`."""
        state = self._states.values[self.read_kind(number, END)]
        assert isinstance(state, _AfterFocus)
        matches = self._ahead.get_matches(state.ahead)
        for verdict, pattern, exclusions in state.candidates:
            if matches >> pattern & 1 and not matches & exclusions:
                return verdict
        return None

    def _begin_focus(self, number: int) -> int:
        state = self._states.values[number]
        assert isinstance(state, _BeforeFocus)
        if self._shape.focus_length:
            cases = self._select_cases(state.behind)
            return self._states.get_number(_InFocus(cases, state.inside) if cases else _NO_SITE)
        is_known = self._mirrored and not state.at_word_start
        ahead = self._ahead.start_matches(conditions=AT_SYLLABLE_EDGE * state.at_word_start)
        return self._states.get_number(_InGap(state, ahead, state.inside, is_known))

    def _read_kind(self, number: int, kind: int) -> int:
        state, symbol = self._states.values[number], self._shape.symbols[kind]
        following: _State
        match state:
            case _BeforeFocus():
                following = self._read_before(state, symbol)
                self._budget.charge_arcs(1 + len(state.behind.threads) // 2)
            case _InGap():
                following = self._read_in_gap(state, symbol)
                self._budget.charge_arcs(2 + len(state.ahead.threads) // 2)
            case _InFocus():
                following = self._read_in_focus(state, kind)
                self._budget.charge_arcs(1 + len(state.cases) // 2)
            case _AfterFocus():
                following = self._keep_candidates(state.candidates, state.ahead, symbol)
                self._budget.charge_arcs(1 + len(state.ahead.threads) // 2)
        return self._states.get_number(following)

    def _read_before(self, state: _BeforeFocus, symbol: int) -> _BeforeFocus:
        entered, left = self._get_tag_changes(symbol)
        return _BeforeFocus(
            self._behind.read_symbol(state.behind, symbol),
            state.inside & ~left | entered,
            state.at_word_start and symbol < self._shape.behind.first_class,
        )

    def _get_tag_changes(self, symbol: int) -> tuple[int, int]:
        """Return the tag bits that reading `symbol` sets, and those that it clears."""
        tags = (self._shape.required_tag, _REQUIRED), (self._shape.exception_tag, _EXEMPT)
        opened, closed = (
            sum(bit for tag, bit in tags if tag > 0 and symbol == get_bracket_symbol(tag, bracket))
            for bracket in (Bracket.OPEN, Bracket.CLOSE)
        )
        return (closed, opened) if self._mirrored else (opened, closed)

    def _read_in_gap(self, state: _InGap, symbol: int) -> _State:
        after = self._read_before(state.before, symbol)
        joined, is_known = state.joined, state.is_joined_known
        if symbol != SYLLABLE_EDGE and not (is_known or is_trailing_bracket(self._shape, symbol)):
            if self._mirrored:
                joined, is_known = state.before.inside, True
            elif symbol != END:
                joined = after.inside
        if END < symbol < self._shape.behind.first_class:
            return _InGap(after, self._ahead.read_symbol(state.ahead, symbol), joined, is_known)
        candidates = self._list_candidates(self._select_cases(state.before.behind), (), joined)
        return self._keep_candidates(candidates, state.ahead, symbol)

    def _read_in_focus(self, state: _InFocus, kind: int) -> _State:
        shape = self._shape
        if kind == END:
            return _NO_SITE
        if kind < shape.behind.first_class:
            inside = state.inside & ~self._get_tag_changes(kind)[1]
            boundary = state.after_boundary or kind == BOUNDARY
            return _InFocus(state.cases, inside, state.kinds, boundary)
        kinds = (*state.kinds, kind)
        cases = tuple(
            case
            for case in state.cases
            if self._accepts_last(shape.actions[case[0]], kinds, state.after_boundary)
        )
        if cases and len(kinds) < shape.focus_length:
            return _InFocus(cases, state.inside, kinds)
        in_word_order = kinds[::-1] if self._mirrored else kinds
        candidates = self._list_candidates(cases, in_word_order, state.inside)
        return self._keep_candidates(candidates, self._ahead_start)

    def _accepts_last(self, action: Action, kinds: tuple[int, ...], after_boundary: bool) -> bool:
        *earlier, slot = action.slots[:: -1 if self._mirrored else 1][: len(kinds)]
        allowed = slot.kinds if self._shape.finds_blocked else slot.kinds & ~slot.blocked_kinds
        return (
            bool(allowed >> kinds[-1] & 1)
            and (after_boundary or not slot.needs_boundary)
            and all(kinds[i] == kinds[-1] for i, s in enumerate(earlier) if s.origin == slot.origin)
        )

    def _select_cases(self, behind: MatchState) -> tuple[tuple[int, int, int], ...]:
        matches = self._behind.get_matches(behind)
        return tuple(
            (action, context[1], sum({1 << ahead for b, ahead in exclusions if matches >> b & 1}))
            for action, context, exclusions in self._shape.cases
            if matches >> context[0] & 1
        )

    def _list_candidates(
        self, cases: tuple[tuple[int, int, int], ...], kinds: tuple[int, ...], inside: int
    ) -> tuple[tuple[Verdict, int, int], ...]:
        required = self._shape.required_tag
        if inside & _EXEMPT or required == ABSENT_TAG or (required and not inside & _REQUIRED):
            return ()
        return tuple(
            (verdict, pattern, exclusions)
            for action, pattern, exclusions in cases
            if (verdict := self._compute_verdict(action, kinds))
        )

    def _compute_verdict(self, number: int, kinds: tuple[int, ...]) -> Verdict | None:
        """`kinds` are those of the focus, in the order of the word."""
        slots, outputs = self._shape.actions[number]
        if self._shape.finds_blocked:
            pairs = zip(slots, kinds, strict=True)
            is_blocked = any(slot.blocked_kinds >> kind & 1 for slot, kind in pairs)
            return Verdict(0, ()) if is_blocked else None
        keys = [0 if output.origin is None else kinds[output.origin] for output in outputs]
        if tuple(output.same_kinds[k] for output, k in zip(outputs, keys, strict=True)) == kinds:
            return None
        if self._shape.direction is Direction.SIMULTANEOUS:
            return Verdict(number, ())
        written = tuple(output.symbols[k] for output, k in zip(outputs, keys, strict=True))
        chunks = split_output(written, max(len(kinds), 1))
        if self._mirrored:
            chunks = tuple(chunk[::-1] for chunk in reversed(chunks))
        return Verdict(number, chunks)

    def _keep_candidates(
        self,
        candidates: tuple[tuple[Verdict, int, int], ...],
        ahead: MatchState,
        symbol: int | None = None,
    ) -> _AfterFocus:
        """Read `symbol`, if any, and keep only the patterns that `candidates` depend on."""
        if not candidates:
            return _NO_SITE
        patterns = 0
        for _, pattern, exclusions in candidates:
            patterns |= 1 << pattern | exclusions
        ahead = self._ahead.restrict_patterns(ahead, patterns)
        if symbol is not None:
            ahead = self._ahead.read_symbol(ahead, symbol)
        return _AfterFocus(candidates, ahead) if ahead.threads else _NO_SITE


def split_output[Item](output: tuple[Item, ...], length: int) -> tuple[tuple[Item, ...], ...]:
    """Assign one item of `output` to each of `length` positions, and the rest to the last."""
    return (*(output[index : index + 1] for index in range(length - 1)), output[length - 1 :])
