"""Running EVAL over many inputs, and finding the corpus's words among their winners."""

from math import inf
from typing import NamedTuple

import numpy as np

from mdlc.automata.edits import Flags
from mdlc.automata.harmony import (
    Evaluator,
    Lattice,
    Sites,
    fill_costs,
    is_faithful_winner,
    trace_back,
)
from mdlc.automata.kernel import inline_kernel, lean_kernel, wide
from mdlc.automata.ties import COLUMNS, Subsets, count_paths, determinize_lattice
from mdlc.automata.transducer import (
    BOUNDARY_SYMBOL,
    END_SYMBOL,
    INPUT,
    NOTHING,
    OUTPUT,
    TARGET,
    Floats,
    Ints,
    Longs,
    Transducer,
)
from mdlc.automata.trie import ROOT, Trie, find_slot

DONE, PAIRS, WRITTEN, NODES, STATES = range(5)
"""What `Matches.progress` holds. `NODES` and `STATES` measure the latest lattice and tie."""


class Workspace(NamedTuple):
    lattice: Lattice
    subsets: Subsets
    pending: Longs


class Matches(NamedTuple):
    ties: Floats
    """For each input, its number of winners."""
    pairs: Ints
    """Rows of an input and a word that is among its winners."""
    lone: Ints
    """The winners of the inputs that have one optimal path, each closed by the end symbol."""
    alone: Flags
    """Which inputs those are."""
    progress: Longs


def allocate_workspace(states: int, limbs: int, longest: int, capacity: int) -> Workspace:
    """For inputs of up to `longest` symbols, and lattices and ties of up to `capacity` arcs."""

    def allocate_graph() -> Transducer:
        return Transducer(
            np.empty(capacity + 1, np.int32), np.empty((capacity, TARGET + 1), np.int32)
        )

    lattice = Lattice(
        allocate_graph(),
        np.empty((capacity, 2), np.int32),
        np.zeros((longest + 1, states), np.int32),
        np.empty((longest + 1, states, limbs), np.int64),
    )
    notes = np.empty((capacity, COLUMNS), np.int32)
    subsets = Subsets(allocate_graph(), np.empty(4 * capacity, np.int32), notes, np.empty(capacity))
    return Workspace(lattice, subsets, np.empty((capacity, 2), np.int64))


@inline_kernel
def _write_winner(symbols: Ints, silent: int, trie: Trie, matches: Matches) -> int:
    """Add a unique winner to `matches`. If it is a word, record its index and return 1."""
    node, known, at = wide(ROOT), True, matches.progress[WRITTEN]
    for index in range(len(symbols)):
        if symbols[index] != silent:
            matches.lone[at] = symbols[index]
            at += 1
            if known:
                node = find_slot(trie, node, symbols[index])
                known = trie.keys[node] != 0
    matches.progress[WRITTEN] = at
    matches.pairs[matches.progress[PAIRS], 1] = trie.words[node]
    return int(known)


@inline_kernel
def _list_tied_words(trie: Trie, winners: Transducer, pending: Longs, words: Ints) -> int:
    """List the words that `winners` accepts, and return their number."""
    pending[0, 0], pending[0, 1] = 0, ROOT
    depth, found = 1, 0
    while depth:
        depth -= 1
        state, node = pending[depth, 0], pending[depth, 1]
        for arc in range(winners.first[state], winners.first[state + 1]):
            child = find_slot(trie, node, winners.arcs[arc, INPUT])
            if trie.keys[child] and winners.arcs[arc, INPUT] == END_SYMBOL:
                words[found] = trie.words[child]
                found += 1
            elif trie.keys[child]:
                pending[depth, 0], pending[depth, 1] = winners.arcs[arc, TARGET], child
                depth += 1
    return found


@inline_kernel
def _count_shared_positions(sites: Sites, start: int, last: int, length: int) -> int:
    """Return the length of the common prefix of the inputs at `start` and at `last`."""
    for step in range(length):
        one, other = start + step, last + step
        if sites.segments[one] != sites.segments[other] or sites.gaps[one] != sites.gaps[other]:
            return step
    return length


@lean_kernel
def evaluate_inputs(
    ranking: Evaluator, first: Longs, sites: Sites, trie: Trie, space: Workspace, matches: Matches
) -> bool:
    """Resume after the inputs that are done. Return False on overflow."""
    (lattice, subsets, pending), (ties, pairs, lone, alone, progress) = space, matches
    last = known = wide(0)
    while progress[DONE] < len(ties):
        index, words = progress[DONE], pairs[progress[PAIRS] :, 1]
        start, end, size, found = first[index], first[index + 1], 1.0, 0
        alone[index] = True
        if not len(words) or progress[WRITTEN] + end - start + len(pending) > len(lone):
            return False
        if is_faithful_winner(ranking, sites.symbols, start, end):
            found = _write_winner(sites.symbols[start:end], BOUNDARY_SYMBOL, trie, matches)
        else:
            known = _count_shared_positions(sites, start, last, min(known, end - start))
            fill_costs(ranking, sites, start, end, known, lattice.costs)
            last, known = start, end - start
            nodes = progress[NODES] = trace_back(ranking, sites, start, end, lattice)
            if not nodes:
                return False
            alone[index] = lattice.paths.first[nodes] == nodes - 1
            if alone[index]:
                found = _write_winner(
                    lattice.paths.arcs[nodes - 2 :: -1, OUTPUT], NOTHING, trie, matches
                )
            elif count_paths(lattice.paths, nodes, subsets) == inf:
                size = inf
            else:
                states = progress[STATES] = determinize_lattice(lattice, nodes, subsets)
                if not states:
                    return False
                size = count_paths(subsets.winners, states, subsets)
                if min(size, trie.size) > len(words):
                    return False
                found = _list_tied_words(trie, subsets.winners, pending, words)
        for pair in range(progress[PAIRS], progress[PAIRS] + found):
            pairs[pair, 0] = index
        ties[index] = size
        progress[DONE] += 1
        progress[PAIRS] += found
    return True
