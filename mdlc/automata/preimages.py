"""Inverting the rules on a whole corpus, once for all the lexicons that a search tries with them.

A word's preimage is a small automaton: it accepts the underlying forms, boundaries and all, that
the rules can turn into the word. Its nodes are the pairs (rules' state, position in the word) that
lie on an accepting path.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlc.automata.composed import (
    REACHES,
    READS,
    SILENT,
    SITES,
    STOP,
    WRITES,
    Cascade,
    Composed,
    expand_state,
    intern_state,
)
from mdlc.automata.derivations import allocate_workspace
from mdlc.automata.kernel import inline_kernel, lean_kernel, wide
from mdlc.automata.transducer import END_SYMBOL, NOTHING, Ints, Longs, Packed

WORD_CAPACITY = 1 << 14
"""Arcs of one word's preimage, and moves of the composed rules."""

MAX_ARCS = 1 << 22
"""Of all the preimages together."""

SYMBOL, AFTER, CHOICES, _BEFORE = range(4)
"""Columns of an arc. `CHOICES` counts the sites of optional rules that it passes."""
FIRST_ARC, CLOSING = range(2)
"""Columns of a node. `CLOSING` is the `CHOICES` of ending the form there, or `NOTHING`."""
_STATE, _POSITION, _NEIGHBOUR, _CLOSING, _NUMBER = range(5)


Indices = NDArray[np.uint32]
"""Unsigned, so that kernels skip the check for negative indices."""


class Preimages(NamedTuple):
    first: Longs
    """Each word's first node, where its forms begin. Arcs number the nodes from there."""
    nodes: Ints
    arcs: Indices


class _Draft(NamedTuple):
    """One word's automaton, with its dead ends."""

    nodes: Ints
    arcs: Ints
    latest: Ints
    """For each position, its latest node; each node links to the one before."""


class PreimageBuilder:
    """Keeps its workspaces from one set of rules to the next."""

    def __init__(self, words: Packed) -> None:
        self._words = words
        self._composed: dict[int, Composed] = {}
        positions = np.empty(np.diff(words.first).max(), np.int32)
        self._draft = _Draft(
            np.empty((WORD_CAPACITY, 5), np.int32),
            np.empty((WORD_CAPACITY, 4), np.int32),
            positions,
        )
        capacity = min(MAX_ARCS, WORD_CAPACITY + 64 * len(words.items))
        nodes, arcs = np.empty((capacity, 2), np.int32), np.empty((capacity, 3), np.uint32)
        self._space = Preimages(np.zeros_like(words.first), nodes, arcs)

    def compute_preimages(self, cascade: Cascade) -> Preimages | None:
        """Return the preimages under `cascade`, or None if they exceed the size limits."""
        if (width := len(cascade.initial)) not in self._composed:
            self._composed[width] = allocate_workspace(cascade, WORD_CAPACITY, 0)[0]
        composed, (first, nodes, arcs) = self._composed[width], self._space
        composed.used[:] = composed.slots[:] = 0
        if not _invert_rules(cascade, composed, self._words, self._draft, self._space):
            return None
        nodes = nodes[: first[-1] + 1]
        return Preimages(first.copy(), nodes.copy(), arcs[: nodes[-1, FIRST_ARC]].copy())


@lean_kernel
def _invert_rules(
    cascade: Cascade, composed: Composed, words: Packed, draft: _Draft, out: Preimages
) -> bool:
    intern_state(composed, cascade.initial)
    out.nodes[0, FIRST_ARC] = 0
    for number in range(len(words.first) - 1):
        word = words.items[words.first[number] : words.first[number + 1]]
        nodes, arcs = _explore_word(cascade, composed, word, draft)
        start = out.first[number]
        if nodes == NOTHING or max(start, out.nodes[start, FIRST_ARC]) + WORD_CAPACITY >= len(
            out.arcs
        ):
            return False
        _number_live_nodes(draft, nodes, arcs)
        out.first[number + 1] = _append_live_nodes(draft, nodes, arcs, out, start)
    return True


@inline_kernel
def _explore_word(
    cascade: Cascade, composed: Composed, word: Ints, draft: _Draft
) -> tuple[int, int]:
    """Follow every move that writes what comes next. Return how many nodes and arcs it made."""
    moves, nodes = composed.moves, draft.nodes
    for position in range(len(word)):
        draft.latest[position] = NOTHING
    count, arcs, node = _intern_node(draft, wide(0), wide(0), wide(0)) + 1, 0, 0
    while node < count:
        state, position = wide(nodes[node, _STATE]), wide(nodes[node, _POSITION])
        if composed.rows[state] == NOTHING and not expand_state(cascade, composed, state):
            return NOTHING, NOTHING
        for is_reading in range(2):
            row, symbol = composed.rows[state], word[position] if is_reading else SILENT
            for move in range(composed.filed[row, symbol], composed.filed[row, symbol + 1]):
                reached, index = position, moves[move, WRITES]
                while index < moves[move, SITES] and composed.pool[index] == word[reached]:
                    reached, index = reached + 1, index + 1
                if index < moves[move, SITES]:
                    continue
                choices = moves[move, STOP] - index
                if moves[move, READS] == END_SYMBOL:
                    if not 0 <= nodes[node, _CLOSING] < choices:
                        nodes[node, _CLOSING] = choices
                    continue
                if arcs + 2 >= WORD_CAPACITY:
                    return NOTHING, NOTHING
                after = _intern_node(draft, wide(moves[move, REACHES]), reached, count)
                draft.arcs[arcs, SYMBOL], draft.arcs[arcs, CHOICES] = moves[move, READS], choices
                draft.arcs[arcs, _BEFORE], draft.arcs[arcs, AFTER] = node, after
                count, arcs = max(count, after + 1), arcs + 1
        node += 1
    return count, arcs


@inline_kernel
def _intern_node(draft: _Draft, state: int, position: int, free_node: int) -> int:
    """The node of a state and a position, which is `free_node` if they are new."""
    nodes, node = draft.nodes, wide(draft.latest[position])
    while node != NOTHING:
        if nodes[node, _STATE] == state:
            return node
        node = wide(nodes[node, _NEIGHBOUR])
    nodes[free_node, _STATE], nodes[free_node, _POSITION], nodes[free_node, _CLOSING] = (
        state,
        position,
        NOTHING,
    )
    nodes[free_node, _NEIGHBOUR], draft.latest[position] = draft.latest[position], free_node
    return free_node


@inline_kernel
def _number_live_nodes(draft: _Draft, count: int, arcs: int) -> None:
    """Number the first node and those from which a form can end; the rest get `NOTHING`."""
    nodes, again, living = draft.nodes, True, 0
    for node in range(count):
        nodes[node, _NUMBER] = node == 0 or nodes[node, _CLOSING] != NOTHING
    while again:
        again = False
        for arc in range(arcs - 1, -1, -1):
            if nodes[draft.arcs[arc, AFTER], _NUMBER] > nodes[draft.arcs[arc, _BEFORE], _NUMBER]:
                nodes[draft.arcs[arc, _BEFORE], _NUMBER], again = 1, True
    for node in range(count):
        alive = nodes[node, _NUMBER]
        nodes[node, _NUMBER], living = living if alive else NOTHING, living + alive


@inline_kernel
def _append_live_nodes(draft: _Draft, count: int, arcs: int, out: Preimages, start: int) -> int:
    """Append the live nodes, and the arcs between them, at node `start`; return the next node."""
    arc, written, stop = 0, wide(out.nodes[start, FIRST_ARC]), wide(start)
    for node in range(count):
        while arc < arcs and draft.arcs[arc, _BEFORE] == node:
            after = draft.nodes[draft.arcs[arc, AFTER], _NUMBER]
            if after != NOTHING:
                out.arcs[written, SYMBOL], out.arcs[written, AFTER] = draft.arcs[arc, SYMBOL], after
                out.arcs[written, CHOICES] = draft.arcs[arc, CHOICES]
                written += 1
            arc += 1
        if draft.nodes[node, _NUMBER] != NOTHING:
            out.nodes[stop, CLOSING] = draft.nodes[node, _CLOSING]
            stop += 1
            out.nodes[stop, FIRST_ARC] = written
    return stop
