"""OT for a finite-state toolkit: GEN writes each candidate as a string of edits, and a constraint
is an acceptor of such strings whose weights are violations. Composition then does all the work.
"""

from collections.abc import Hashable, Iterator
from itertools import product
from typing import Any, NamedTuple, Protocol

from mdlc.automata.transducer import BOUNDARY_SYMBOL, END_SYMBOL, LABEL, NOTHING, TARGET
from mdlc.language.syntax.notation import print_constraint
from mdlc.lowering.context import build_context_automaton, mirror_pattern
from mdlc.lowering.faithfulness import Fidelity, list_clauses, lower_edit, lower_faith
from mdlc.lowering.gaps import SyllableReader
from mdlc.lowering.markedness import lower_phonotactic
from mdlc.lowering.patterns import AT_BOUNDARY
from mdlc.lowering.syllable_contexts import CONDITION_SETS, WORD_EDGE_CONDITIONS, SyllableContext
from mdlc.model.bundle import Pattern
from mdlc.model.constraint import Constraint, Edit, Faith, Gen
from mdlc.model.diagnostic import LimitError
from mdlc.model.form import FIRST
from mdlc.model.table import Table

MAX_ARCS = 2_000_000

Pair = tuple[int, int]
"""An input symbol and an output symbol, either of which may be `NOTHING`."""


class Arc(NamedTuple):
    source: int
    target: int
    input: int | Pair
    output: int | Pair
    weight: float = 0


class Machine(NamedTuple):
    """The first arc leaves the initial state, which is 0."""

    arcs: list[Arc]
    finals: dict[int, float]


def list_gen_edits(table: Table, gen: Gen) -> list[Pair]:
    segments = range(FIRST, FIRST + len(table.segments))
    if gen.substitute and len(segments) ** 2 > MAX_ARCS:
        raise _build_too_large_error("GEN")
    edits = [(symbol, symbol) for symbol in (BOUNDARY_SYMBOL, *segments)]
    edits += [(NOTHING, segment) for segment in segments if gen.insert]
    edits += [(segment, NOTHING) for segment in segments if gen.delete]
    return edits + [(a, b) for a in segments if gen.substitute for b in segments if a != b]


def build_gen_machine(edits: list[Pair]) -> Machine:
    """State 1 follows an insertion, which belongs after a morpheme boundary and not before it."""
    arcs = [
        Arc(state, int(edit[0] == NOTHING), edit[0], edit)
        for state in (0, 1)
        for edit in edits
        if not (state and edit[0] == BOUNDARY_SYMBOL)
    ]
    return Machine(arcs, {0: 0, 1: 0})


def build_constraint_machine(table: Table, constraint: Constraint, edits: list[Pair]) -> Machine:
    """The product of the constraint's clauses."""
    clauses = _compile_clauses(table, constraint)
    states: list[tuple[Hashable, ...]] = [()]
    numbers: dict[tuple[Hashable, ...], int] = {}
    machine = Machine([], {})

    def add_arc(source: int, target: tuple[Hashable, ...], edit: int | Pair, marks: int) -> None:
        if numbers.setdefault(target, len(states)) == len(states):
            states.append(target)
        machine.arcs.append(Arc(source, numbers[target], edit, edit, marks))
        if len(machine.arcs) > MAX_ARCS:
            raise _build_too_large_error(f"`{print_constraint(constraint)}`")

    for start in product(*(clause.starts for clause in clauses)):
        add_arc(0, start, NOTHING, 0)
    for source, state in enumerate(states):
        if not source:
            continue
        parts = list(zip(clauses, state, strict=True))
        for edit in edits:
            for steps in product(*(clause.generate_steps(part, *edit) for clause, part in parts)):
                add_arc(source, tuple(s[0] for s in steps), edit, sum(s[1] for s in steps))
        closings = [clause.count_final_violations(part) for clause, part in parts]
        if None not in closings:
            machine.finals[source] = sum(filter(None, closings))
    return machine


def _build_too_large_error(what: str) -> LimitError:
    return LimitError(
        f"the automaton of {what} would have more than {MAX_ARCS:,} arcs",
        hint="cut the table down with `keep segments`",
    )


class _Clause(Protocol):
    starts: list[Any]

    def generate_steps(self, state: Any, read: int, written: int) -> Iterator[tuple[Hashable, int]]:
        """Each next state, with its violations."""

    def count_final_violations(self, state: Any) -> int | None:
        """The violations of ending here, or None if a word cannot."""


def _compile_clauses(table: Table, constraint: Constraint) -> list[_Clause]:
    if isinstance(constraint, Faith):
        return [_Faithfulness(table, lower_faith(table), (), ())]
    return [
        _lower_faithfulness(table, clause)
        if isinstance(clause, Edit)
        else _Markedness(table, clause.pattern)
        for clause in list_clauses(table, constraint)
    ]


def _lower_faithfulness(table: Table, edit: Edit) -> _Clause:
    flags = lower_edit(table, edit)
    match flags.contexts:
        case SyllableContext() as left, SyllableContext() as right:
            return _SyllableFaithfulness(flags, left, right)
    return _Faithfulness(table, flags, edit.left, edit.right)


def _is_counted(flags: Fidelity, read: int, written: int) -> bool:
    result = END_SYMBOL if written == NOTHING else written
    return bool(read != written and flags.sources[read] and flags.results[result])


class _Markedness:
    def __init__(self, table: Table, pattern: Pattern) -> None:
        self.starts = [0]
        self._acceptor = lower_phonotactic(table, pattern)

    def _follow_arc(self, state: int, symbol: int) -> tuple[int, int]:
        first, arcs = self._acceptor.automaton
        arc = arcs[first[state] + self._acceptor.classes[symbol]]
        return int(arc[TARGET]), int(arc[LABEL])

    def generate_steps(self, state: int, read: int, written: int) -> Iterator[tuple[Hashable, int]]:
        yield (state, 0) if written == NOTHING else self._follow_arc(state, written)

    def count_final_violations(self, state: int) -> int:
        return self._follow_arc(state, END_SYMBOL)[1]


class _Faithfulness:
    """A state guesses what the right context's automaton will make of the rest of the input.

    It holds the left context's state, the right one's in this gap, and the right one's after the
    gap's morpheme boundary.
    """

    def __init__(self, table: Table, flags: Fidelity, left: Pattern, right: Pattern) -> None:
        self._flags = flags
        self._left = build_context_automaton(table, left)
        self._right = build_context_automaton(table, mirror_pattern(right))
        self.starts = [(0, guess, guess) for guess in range(len(self._right.steps))]

    def generate_steps(
        self, state: tuple[int, int, int], read: int, written: int
    ) -> Iterator[tuple[Hashable, int]]:
        left, gap, rest = state
        marks = self._left.accepts[left] if _is_counted(self._flags, read, written) else 0
        if read == NOTHING:
            yield state, marks & self._right.accepts[gap]
            return
        for guess, matches in enumerate(self._right.accepts):
            if self._right.get_next_state(guess, read) == rest:
                next_gap = gap if read == BOUNDARY_SYMBOL else guess
                yield (self._left.get_next_state(left, read), next_gap, guess), marks & matches

    def count_final_violations(self, state: tuple[int, int, int]) -> int | None:
        return None if state[2] else 0


class _Gap(NamedTuple):
    """What is known and guessed in one gap of the input."""

    syllables: int
    left: int
    conditions: int
    right: tuple[int, int]
    """The state and the label of the right context, once it has read back to this gap."""
    awaits_boundary: bool
    is_final: bool


class _SyllableFaithfulness:
    """A state guesses the conditions of its gap, and what the right context makes of the rest."""

    def __init__(self, flags: Fidelity, left: SyllableContext, right: SyllableContext) -> None:
        self._flags, self._left, self._right = flags, left, right
        self._reader = SyllableReader(left.table)
        symbols = range(FIRST, FIRST + len(left.table.segments))
        self._right_guesses = [
            sorted({right.read_token(q, s, gap) for q in range(right.state_count) for s in symbols})
            for gap in range(CONDITION_SETS)
        ]
        self.starts = list(self._guess_gaps(0, 0, WORD_EDGE_CONDITIONS))

    def _guess_gaps(self, syllables: int, left: int, known: int) -> Iterator[_Gap]:
        for boundary in (0, AT_BOUNDARY):
            gap = known | boundary
            for right in self._right_guesses[gap]:
                yield _Gap(syllables, left, gap, right, bool(boundary), is_final=False)
            gap |= WORD_EDGE_CONDITIONS
            right = self._right.read_token(0, END_SYMBOL, gap)
            yield _Gap(syllables, left, gap, right, bool(boundary), is_final=True)

    def generate_steps(
        self, state: _Gap, read: int, written: int
    ) -> Iterator[tuple[Hashable, int]]:
        if state.awaits_boundary or read == BOUNDARY_SYMBOL:
            syllables = self._reader.read_boundary(state.syllables)
            if state.awaits_boundary and read == BOUNDARY_SYMBOL and syllables is not None:
                yield state._replace(syllables=syllables, awaits_boundary=False), 0
            return
        left, holds = self._left.read_token(state.left, max(read, END_SYMBOL), state.conditions)
        marks = holds * _is_counted(self._flags, read, written)
        if read == NOTHING:
            yield state, marks * state.right[1]
        elif not state.is_final:
            for syllables, edge in self._reader.read_segment(state.syllables, read - FIRST):
                for gap in self._guess_gaps(syllables, left, edge):
                    if self._right.read_token(gap.right[0], read, state.conditions) == state.right:
                        yield gap, marks * gap.right[1]

    def count_final_violations(self, state: _Gap) -> int | None:
        is_complete = state.is_final and not state.awaits_boundary
        return 0 if is_complete and self._reader.is_final(state.syllables) else None
