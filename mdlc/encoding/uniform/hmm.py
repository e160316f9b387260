"""An HMM as symbols, after Rasin, Berger, Lan and Katzir (2018), section 3.1.2.

Their code never writes `q0` among the successors. There it marks a state that needs the symbol `+`:
inside a composite entry, and alone for each empty morpheme after the first.
"""

from collections.abc import Callable
from functools import lru_cache

from mdlc.encoding.errors import DamageError
from mdlc.encoding.uniform.morphemes import build_segment_alphabet, join_delimited, read_delimited
from mdlc.encoding.uniform.symbols import Alphabet, Run, Symbol, SymbolReader
from mdlc.model.form import BOUNDARY, Form
from mdlc.model.lexicon import FINAL, Hmm, State
from mdlc.model.table import Table

_START, _END_OF_SUCCESSORS = "q0", "#S"


@lru_cache(maxsize=64)
def _build_state_alphabet(states: int) -> Alphabet:
    labels: dict[Symbol, str] = {_END_OF_SUCCESSORS: "#S", _START: "q0"}
    return Alphabet(labels | {state: f"q{state + 1}" for state in range(states)} | {FINAL: "qf"})


@lru_cache(maxsize=64)
def _build_hmm_alphabet(table: Table) -> Alphabet:
    return build_segment_alphabet(table, "#w", range(len(table.segments)))


@lru_cache(maxsize=64)
def _build_extended_alphabet(table: Table) -> Alphabet:
    return Alphabet({**_build_hmm_alphabet(table).labels, BOUNDARY: "+"})


def lay_out_hmm(hmm: Hmm, table: Table) -> list[list[Run]]:
    """The runs of `start`, and then those of each state."""
    states, segments = _build_state_alphabet(len(hmm.states)), _build_hmm_alphabet(table)
    start = Run(states, (_START, *hmm.initial, _END_OF_SUCCESSORS))
    layout = [[start, Run(segments, join_delimited([""]))]]
    for index, state in enumerate(hmm.states):
        marks: tuple[Symbol, ...] = ()
        forms, alphabet = state.morphemes, segments
        if BOUNDARY in (text := join_delimited(forms)) or forms[1:2] == ("",):
            text = join_delimited([forms[0], *(form or BOUNDARY for form in forms[1:])])
            marks, alphabet = (_START,), _build_extended_alphabet(table)
        shape = Run(states, (index, *state.successors, *marks, _END_OF_SUCCESSORS))
        layout.append([shape, Run(alphabet, text)])
    return layout


def read_hmm(source: SymbolReader, count: int, table: Table) -> Hmm:
    """An HMM with `count` states, which are named by their numbers."""
    states, segments = _build_state_alphabet(count), _build_hmm_alphabet(table)

    def read_header(name: Symbol) -> tuple[tuple[int, ...], Callable[[], Form]]:
        """Return the successors of a state, and a function that reads a symbol of its list."""
        if source.read_symbol(states) != name:
            raise DamageError("the states are out of order")
        found = []
        while isinstance(symbol := source.read_symbol(states), int):
            found.append(symbol)
        alphabet = segments
        if symbol == _START:
            symbol, alphabet = source.read_symbol(states), _build_extended_alphabet(table)
        if symbol != _END_OF_SUCCESSORS or len(set(found)) < len(found):
            raise DamageError("a state has impossible successors")
        return tuple(found), lambda: str(source.read_symbol(alphabet))

    def read_state(index: int) -> State:
        following, segment = read_header(index)
        morphemes = tuple("" if f == BOUNDARY else f for f in read_delimited(segment(), segment))
        return State(states.labels[index], morphemes, following)

    initial, segment = read_header(_START)
    if read_delimited(segment(), segment) != ("",):
        raise DamageError("the start has a morpheme")
    return Hmm(initial, tuple(map(read_state, range(count))))
