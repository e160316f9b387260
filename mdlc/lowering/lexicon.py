"""A lexicon as an acceptor of underlying forms: a trie at each choice point."""

import numpy as np

from mdlc.automata.kernel import lean_kernel, wide
from mdlc.automata.transducer import (
    END_SYMBOL,
    INPUT,
    INSERTED,
    LABEL,
    NOTHING,
    OUTPUT,
    SOURCE,
    TARGET,
    Ints,
    Transducer,
    symbols_of,
)
from mdlc.model.alphabet import build_alphabet
from mdlc.model.choices import Choices
from mdlc.model.form import BOUNDARY, Form
from mdlc.model.lexicon import FINAL, Morpheme
from mdlc.model.table import Table

_READS, _OPTION, _REACHES, _NEXT, _HEAD = range(5)
"""Columns of the linked lists: four of a draft arc, and the first draft of a state."""


def encode_options(table: Table, choices: Choices) -> list[Form]:
    """Return what each option of the lexicon writes: a boundary, brackets and segments."""
    if not choices.active_tags:
        return [form and BOUNDARY + form for form in choices.morphemes]
    encode = build_alphabet(table, choices.active_tags).encode_morpheme
    return list(map(encode, map(Morpheme, choices.morphemes, choices.tags)))


def lower_lexicon(table: Table, choices: Choices) -> Transducer:
    """State `p` is choice point `p`. Each morpheme with segments has a boundary before it.

    An option is the label of the ε arc that follows its morpheme. The order of a state's arcs does
    not depend on the order in which morphemes are listed, so neither does the winner of a tie.
    """
    points, symbols = choices.lexical_points, symbols_of(encode_options(table, choices))
    shape = np.array(choices.sizes[:points] + choices.targets, np.int32)
    capacity = len(symbols) + len(shape) + 3
    links, first = np.empty((capacity, _HEAD + 1), np.int32), np.empty(capacity, np.int32)
    arcs = np.empty((capacity, TARGET + 1), np.int32)
    states = _build_tries(symbols, shape, points, links, first, arcs)
    return Transducer(first[: states + 1], arcs[: first[states]])


@lean_kernel
def _follow_symbol(links: Ints, state: int, symbol: int, free_row: int) -> int:
    """Return the arc of `state` that reads `symbol`; link in `free_row` for ε or a new symbol."""
    row, column = state, _HEAD
    while links[row, column] != NOTHING and links[links[row, column], _READS] <= symbol:
        row, column = wide(links[row, column]), _NEXT
        if symbol != NOTHING and links[row, _READS] == symbol:
            return row
    links[free_row, _READS], links[free_row, _OPTION] = symbol, NOTHING
    links[free_row, _NEXT], links[row, column] = links[row, column], free_row
    return free_row


@lean_kernel
def _build_tries(
    symbols: Ints, shape: Ints, points: int, links: Ints, first: Ints, arcs: Ints
) -> int:
    """`shape` is each point's size and then each option's target. Return the number of states."""
    for state in range(len(links)):
        links[state, _HEAD] = NOTHING
    links[_follow_symbol(links, points, wide(END_SYMBOL), wide(0)), _REACHES] = points + 1
    drafts, states, option, at = wide(1), points + 2, 0, 0
    for point in range(points):
        for _ in range(shape[point]):
            state = point
            while symbols[at] != END_SYMBOL:
                draft = _follow_symbol(links, state, wide(symbols[at]), drafts)
                if draft == drafts:
                    links[draft, _REACHES], states, drafts = states, states + 1, drafts + 1
                state, at = wide(links[draft, _REACHES]), at + 1
            draft, target = (
                _follow_symbol(links, state, wide(NOTHING), drafts),
                shape[points + option],
            )
            links[draft, _OPTION] = option
            links[draft, _REACHES] = points if target == FINAL else target
            drafts, option, at = drafts + 1, option + 1, at + 1
    _write_arcs(links, states, first, arcs)
    return states


@lean_kernel
def _write_arcs(links: Ints, states: int, first: Ints, arcs: Ints) -> None:
    row = first[0] = 0
    for state in range(states):
        draft = links[state, _HEAD]
        while draft != NOTHING:
            arcs[row, SOURCE], arcs[row, INSERTED] = state, NOTHING
            arcs[row, INPUT] = arcs[row, OUTPUT] = links[draft, _READS]
            arcs[row, LABEL], arcs[row, TARGET] = links[draft, _OPTION], links[draft, _REACHES]
            draft, row = links[draft, _NEXT], row + 1
        first[state + 1] = row
