"""The automaton that marks where a rule's sites begin.

It reads a word in the rule's direction and guesses the verdict at each position. A guess stays in
the state as an obligation until the rest of the word confirms it, so each word has one accepting
path for each set of decisions at optional sites. A right-to-left automaton is then reversed.
"""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from mdlc.automata.dfa import (
    Automaton,
    WorkBudget,
    build_minimal_dfa,
    explore_states,
    reverse_automaton,
)
from mdlc.automata.rewrite import APPLIED, SKIPPED
from mdlc.automata.transducer import NOTHING, Ints
from mdlc.lowering.patterns import END
from mdlc.lowering.shape import RuleShape
from mdlc.lowering.site_reader import Verdict, is_trailing_bracket
from mdlc.lowering.sites import SiteClassifier
from mdlc.model.rule import Direction

MAX_RULE_ARCS = 500_000
"""The arcs that one stage of a rule's construction may compute."""

_Mark = tuple[int, int]
"""An action, or `NOTHING` unless the site is rewritten, and a label."""
_NO_MARK = NOTHING, NOTHING
_Label = tuple[int, int, int]
"""A kind and its mark."""
_Obligations = frozenset[tuple[int, Verdict | None]]
_Chunks = tuple[tuple[int, ...] | None, ...]
"""What the context behind reads at each remaining position of a site; None for the input."""


class _State(NamedTuple):
    history: int
    """The classifier's state after the word so far: its output, if the rule has a direction."""
    obligations: _Obligations = frozenset()
    chunks: _Chunks = ()
    mark: _Mark = _NO_MARK
    """That of the current site, if it belongs on a symbol that is not yet read."""


_BEFORE_WORD, _AFTER_WORD = _State(-1), _State(-2)


@lru_cache(maxsize=2048)
def build_marker_arcs(shape: RuleShape) -> tuple[Ints, int]:
    """Return the arcs and the number of states. An arc reads a kind, and inserts an action.

    A site is marked at its first segment, and an insertion at the next segment or the end.
    """
    budget = WorkBudget(MAX_RULE_ARCS)
    builder = _MarkerBuilder(shape, budget)
    automaton: Automaton[_Label] = explore_states(
        _BEFORE_WORD, builder.list_arcs, _AFTER_WORD.__eq__, budget
    )
    if shape.direction is Direction.RIGHT_TO_LEFT:
        automaton = reverse_automaton(automaton)
    dfa = build_minimal_dfa(automaton, budget)
    # States 0 and 1 stand before and after the first `END`. The final state leads back to 1.
    inner = [state for state in range(1, len(dfa.arcs)) if state not in dfa.final]
    numbers = {state: number for number, state in enumerate(inner)}
    arcs = [
        (numbers[source], kind, action, kind, label, numbers.get(target, 0))
        for source in inner
        for (kind, action, label), target in dfa.arcs[source]
    ]
    return np.array(arcs, np.int32), len(inner)


class _MarkerBuilder:
    """The word is read between two `END` symbols, so that the reversal has the same form."""

    def __init__(self, shape: RuleShape, budget: WorkBudget) -> None:
        self._shape, self._budget = shape, budget
        self._classifier = SiteClassifier(shape, budget)
        self._mirrored = shape.direction is Direction.RIGHT_TO_LEFT
        self._advance_obligations = cache(self._compute_obligations)
        self._list_guesses = cache(self._compute_guesses)

    def list_arcs(self, state: _State) -> Iterator[tuple[_Label, _State]]:
        shape, classifier = self._shape, self._classifier
        if state == _AFTER_WORD:
            return
        if state == _BEFORE_WORD:
            start = _State(classifier.initial)
            if shape.focus_length:
                yield (END, *_NO_MARK), start
            else:
                yield from self._guess_insertion(start, END, _NO_MARK)
            return
        kinds = classifier.list_next_kinds(state.history)
        self._budget.charge_arcs(len(kinds))
        is_confirmed = all(v in classifier.get_final_verdicts(c) for c, v in state.obligations)
        is_in_focus = shape.focus_length and state.chunks
        if is_confirmed and classifier.can_end(state.history) and not is_in_focus:
            yield (END, *state.mark), _AFTER_WORD
        for kind in kinds:
            obligations = self._advance_obligations(state.obligations, kind)
            if obligations is not None:
                yield from self._read_kind(state._replace(obligations=obligations), kind)

    def _read_kind(self, state: _State, kind: int) -> Iterator[tuple[_Label, _State]]:
        shape, read = self._shape, self._classifier.read_kind
        is_segment = kind >= shape.behind.first_class
        if not shape.focus_length:
            if is_segment or (self._mirrored and not is_trailing_bracket(shape, kind)):
                state = self._write_insertion(state)
            following = state._replace(history=read(state.history, kind))
            if is_segment:
                yield from self._guess_insertion(following, kind, state.mark)
            else:
                yield (kind, *_NO_MARK), following
        elif not is_segment:
            yield (kind, *_NO_MARK), state._replace(history=read(state.history, kind))
        elif state.chunks:
            yield self._read_in_site(state, kind)
        else:
            for added, chunks, mark in self._list_guesses(state.history, kind):
                begun = _State(state.history, state.obligations | added, chunks or (None,), mark)
                yield self._read_in_site(begun, kind)

    def _read_in_site(self, state: _State, kind: int) -> tuple[_Label, _State]:
        chunk, chunks = state.chunks[0], state.chunks[1:]
        history = self._read_all(state.history, (kind,) if chunk is None else chunk)
        if self._mirrored and chunks:
            return (kind, *_NO_MARK), _State(history, state.obligations, chunks, state.mark)
        return (kind, *state.mark), _State(history, state.obligations, chunks)

    def _guess_insertion(
        self, state: _State, kind: int, earlier: _Mark
    ) -> Iterator[tuple[_Label, _State]]:
        """Guess at the gap after `kind`; `earlier` is the mark of the gap before it."""
        for added, chunks, mark in self._list_guesses(state.history, None):
            following = _State(state.history, state.obligations | added, chunks)
            if not self._mirrored:
                yield (kind, *earlier), following._replace(mark=mark)
            else:
                yield (kind, *mark), following if kind == END else self._write_insertion(following)

    def _write_insertion(self, state: _State) -> _State:
        written = state.chunks[0] if state.chunks else None
        return state._replace(history=self._read_all(state.history, written or ()), chunks=())

    def _read_all(self, history: int, kinds: tuple[int, ...]) -> int:
        for kind in kinds:
            history = self._classifier.read_kind(history, kind)
        return history

    def _compute_guesses(
        self, history: int, kind: int | None
    ) -> list[tuple[_Obligations, _Chunks, _Mark]]:
        shape, check = self._shape, self._classifier.begin_site(history, kind)
        verdicts = self._classifier.get_possible_verdicts(check)
        # Blocked sites change nothing, and so they may overlap.
        unchanged = (None,) * (
            min(shape.focus_length, 1) if shape.finds_blocked else shape.focus_length
        )
        guesses: list[tuple[_Obligations, _Chunks, _Mark]] = []
        for verdict in sorted(verdicts, key=lambda verdict: verdict or ()):
            added = frozenset([(check, verdict)] if len(verdicts) > 1 else [])
            if verdict is None:
                guesses.append((added, (), _NO_MARK))
                continue
            if shape.optional:
                guesses.append((added, unchanged, (NOTHING, SKIPPED)))
            guesses.append((added, verdict.output or unchanged, (verdict.action, APPLIED)))
        return guesses

    def _compute_obligations(self, obligations: _Obligations, kind: int) -> _Obligations | None:
        """Return those that are still open after `kind`, or None if one of them has failed."""
        remaining = []
        self._budget.charge_arcs(len(obligations))
        for check, verdict in obligations:
            following = self._classifier.read_kind(check, kind)
            verdicts = self._classifier.get_possible_verdicts(following)
            if verdict not in verdicts:
                return None
            if len(verdicts) > 1:
                remaining.append((following, verdict))
        return frozenset(remaining)
