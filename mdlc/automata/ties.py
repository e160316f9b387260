"""The distinct strings of a lattice of optimal paths.

Two alignments may spell one string, so the lattice is made deterministic before it is counted.
"""

from math import inf
from typing import NamedTuple

from mdlc.automata.harmony import Lattice
from mdlc.automata.kernel import inline_kernel, wide
from mdlc.automata.transducer import (
    INPUT,
    LABEL,
    NOTHING,
    OUTPUT,
    SOURCE,
    TARGET,
    Floats,
    Ints,
    Transducer,
)

MAX_FINITE_COUNT = 1e300
"""A finite count saturates here, so that it never overflows to infinity."""

_ARCS, _STAMP, _BUCKET, _START, _STOP, _CHAIN, _WAITING, _READY = range(8)
COLUMNS = 8


class Subsets(NamedTuple):
    """A buffer for an acceptor of the winners, each of whose states is a set of lattice nodes."""

    winners: Transducer
    members: Ints
    notes: Ints
    """By node: its first arc forwards, the last set that it joined, a hash bucket. By state: where
    its members lie, the next state in its bucket. Two columns serve `count_paths`."""
    counts: Floats


@inline_kernel
def count_paths(graph: Transducer, size: int, subsets: Subsets) -> float:
    """The paths from state 0 to a state with no arcs; infinite if there is a cycle."""
    notes, counts = subsets.notes, subsets.counts
    for state in range(size):
        notes[state, _WAITING], counts[state] = 0, 0.0
    for arc in range(graph.first[size]):
        notes[graph.arcs[arc, TARGET], _WAITING] += 1
    notes[0, _READY], counts[0] = 0, 1.0
    done, ready, total = 0, 1, 0.0
    while done < ready:
        state = notes[done, _READY]
        if graph.first[state] == graph.first[state + 1]:
            total += counts[state]
        for arc in range(graph.first[state], graph.first[state + 1]):
            target = graph.arcs[arc, TARGET]
            counts[target] = min(counts[target] + counts[state], MAX_FINITE_COUNT)
            notes[target, _WAITING] -= 1
            if not notes[target, _WAITING]:
                notes[ready, _READY] = target
                ready += 1
        done += 1
    return total if done == size else inf


@inline_kernel
def _follow_symbol(
    paths: Ints, subsets: Subsets, node: int, symbol: int, stamp: int, stop: int
) -> int:
    """Add to the set that ends at `stop` the nodes that `symbol` leads to from `node`."""
    notes, arc = subsets.notes, subsets.notes[node, _ARCS]
    while arc != NOTHING:
        reached = paths[arc, SOURCE]
        if paths[arc, OUTPUT] == symbol and notes[reached, _STAMP] != stamp:
            notes[reached, _STAMP], subsets.members[stop] = stamp, reached
            stop += 1
        arc = paths[arc, LABEL]
    return stop


@inline_kernel
def _intern_subset(
    paths: Ints, subsets: Subsets, nodes: int, states: int, stamp: int, start: int, stop: int
) -> int:
    """Close a set over silent arcs and number it; a new one becomes state `states`."""
    notes, members = subsets.notes, subsets.members
    at, bucket = start, 0
    while at < stop:
        stop = _follow_symbol(paths, subsets, members[at], wide(NOTHING), stamp, stop)
        bucket = (bucket + members[at]) % nodes
        at += 1
    state = notes[bucket, _BUCKET]
    while state != NOTHING:
        same = notes[state, _STOP] - notes[state, _START] == stop - start
        for at in range(notes[state, _START], notes[state, _STOP] if same else 0):
            same &= notes[members[at], _STAMP] == stamp
        if same:
            return state  # type: ignore[no-any-return]
        state = notes[state, _CHAIN]
    notes[states, _START], notes[states, _STOP] = start, stop
    notes[states, _CHAIN], notes[bucket, _BUCKET] = notes[bucket, _BUCKET], states
    return states


@inline_kernel
def _find_next_symbol(paths: Ints, subsets: Subsets, state: int, after: int) -> int:
    notes, min_symbol = subsets.notes, NOTHING
    for at in range(notes[state, _START], notes[state, _STOP]):
        arc = notes[subsets.members[at], _ARCS]
        while arc != NOTHING:
            if paths[arc, OUTPUT] > after and (
                min_symbol == NOTHING or paths[arc, OUTPUT] < min_symbol
            ):
                min_symbol = paths[arc, OUTPUT]
            arc = paths[arc, LABEL]
    return min_symbol


@inline_kernel
def determinize_lattice(lattice: Lattice, nodes: int, subsets: Subsets) -> int:
    """Fill `winners`, forwards, from a lattice with no cycle: its states, or 0 on overflow."""
    (first, arcs), members, notes, _ = subsets
    paths = lattice.paths.arcs
    for node in range(nodes):
        notes[node, _ARCS] = notes[node, _STAMP] = notes[node, _BUCKET] = NOTHING
        if lattice.paths.first[node] == lattice.paths.first[node + 1]:
            members[0] = node
    for arc in range(lattice.paths.first[nodes]):
        paths[arc, LABEL], notes[paths[arc, TARGET], _ARCS] = notes[paths[arc, TARGET], _ARCS], arc
    state = used = states = wide(0)
    states += 1 + _intern_subset(paths, subsets, nodes, states, used, used, used + 1)
    while state < states:
        first[state], symbol = used, _find_next_symbol(paths, subsets, state, wide(NOTHING))
        while symbol != NOTHING:
            start = stop = wide(notes[states - 1, _STOP])
            if used + 2 >= len(arcs) or start + nodes > len(members):
                return 0
            for at in range(notes[state, _START], notes[state, _STOP]):
                stop = _follow_symbol(paths, subsets, members[at], symbol, used + 1, stop)
            target = _intern_subset(paths, subsets, nodes, states, used + 1, start, stop)
            arcs[used, SOURCE], arcs[used, INPUT], arcs[used, TARGET] = state, symbol, target
            states += target == states
            used, symbol = used + 1, _find_next_symbol(paths, subsets, state, symbol)
        state += 1
    first[states] = used
    return states
