"""EVAL as a shortest path, after Riggle (2004), *Generation, Recognition, and Learning in Finite
State Optimality Theory*.

Every candidate is a path through input position × the state of the markedness constraints, and
strict domination is the lexicographic order of the paths' violation vectors. Insertions stay at
one position, so the infinite candidate set is a finite graph. The arcs on its cheapest paths are a
lattice whose strings are exactly the winners.

A vector is packed, highest constraint first, into as many 64-bit limbs as it needs. The fields are
wide enough never to carry, so vectors add and compare limb by limb.
"""

from typing import NamedTuple

from mdlc.automata.edits import IMPOSSIBLE, SEVERAL, UNREACHED, EditCosts
from mdlc.automata.kernel import inline_kernel
from mdlc.automata.transducer import (
    BOUNDARY_SYMBOL,
    INPUT,
    LABEL,
    OUTPUT,
    SOURCE,
    TARGET,
    Ints,
    Longs,
    Transducer,
)
from mdlc.model.form import FIRST


class Evaluator(NamedTuple):
    """A ranking, ready to run. Outputs that markedness cannot tell apart are one class."""

    classes: Ints
    markedness: Transducer
    into: Transducer
    """The same arcs reversed, each labelled with its row in `markedness`."""
    marks: Longs
    """[arc, limb]: the violations of each arc."""
    faithfulness: EditCosts


class Sites(NamedTuple):
    """For each symbol of some inputs, the kind of site that it is, and that the gap before is."""

    symbols: Ints
    segments: Ints
    gaps: Ints


class Lattice(NamedTuple):
    """A buffer for the optimal paths of one input, from its end (node 0) back to its start."""

    paths: Transducer
    coordinates: Ints
    """For each node, its position and state."""
    nodes: Ints
    """[position, state]: the node there, or 0."""
    costs: Longs
    """[position, state, limb]: the violations of the cheapest path to it."""


@inline_kernel
def is_faithful_winner(ranking: Evaluator, symbols: Ints, start: int, end: int) -> bool:
    """Whether the input as it stands is more harmonic than any one edit, and so wins alone."""
    (first, arcs), min_cost = ranking.markedness, ranking.faithfulness.min_cost
    for limb in range(len(min_cost)):
        state, excess = 0, min_cost[limb]
        for at in range(start, end):
            arc = first[state] + ranking.classes[symbols[at]]
            excess -= ranking.marks[arc, limb]
            state = arcs[arc, TARGET]
        if excess:
            return excess > 0  # type: ignore[no-any-return]
    return False


@inline_kernel
def _relax_site(
    markedness: Transducer, marks: Longs, charges: Longs, outputs: Ints, here: Longs, there: Longs
) -> bool:
    """Try every output of one site from every state. True if a state already tried got cheaper."""
    again = False
    for state in range(len(here)):
        if here[state, 0] == UNREACHED:
            continue
        for kind in range(len(outputs)):
            if outputs[kind] == IMPOSSIBLE:
                continue
            arc = markedness.first[state] + kind
            target, better = markedness.arcs[arc, TARGET], False
            for limb in range(here.shape[1]):
                cost = here[state, limb] + marks[arc, limb] + charges[kind, limb]
                if better or cost < there[target, limb]:
                    there[target, limb], better = cost, True
                elif cost > there[target, limb]:
                    break
            again |= better and target < state
    return again


@inline_kernel
def fill_costs(
    ranking: Evaluator, sites: Sites, start: int, end: int, known: int, costs: Longs
) -> None:
    """Compute the lowest cost of each position and state, reusing the first `known` positions."""
    markedness, marks = ranking.markedness, ranking.marks
    charges, outputs = ranking.faithfulness.costs, ranking.faithfulness.outputs
    for column in range(known, end - start + 1):
        at, here = start + column, costs[column]
        for state in range(len(here)):
            here[state, 0] = UNREACHED
        if column:
            site = sites.segments[at - 1]
            _relax_site(markedness, marks, charges[site], outputs[site], costs[column - 1], here)
        else:
            for limb in range(here.shape[1]):
                here[0, limb] = 0
        # What is inserted at a boundary stands after it.
        again = at < end and sites.symbols[at] != BOUNDARY_SYMBOL
        while again:
            site = sites.gaps[at]
            again = _relax_site(markedness, marks, charges[site], outputs[site], here, here)


@inline_kernel
def trace_back(ranking: Evaluator, sites: Sites, start: int, end: int, lattice: Lattice) -> int:
    """Fill the lattice and return its number of nodes, or 0 on overflow."""
    (first, arcs), coordinates, nodes, costs = lattice
    into, (charges, outputs, cheapest, _) = ranking.into, ranking.faithfulness
    coordinates[0, 0], coordinates[0, 1] = end - start, 0
    node, found, used, full = 0, 1, 0, False
    while node < found and not full:
        first[node] = used
        column, target = coordinates[node, 0], coordinates[node, 1]
        inserts = start + column < end and sites.symbols[start + column] != BOUNDARY_SYMBOL
        for back in range(max(column - 1, 0), column + inserts):
            site = sites.gaps[start + back] if back == column else sites.segments[start + back]
            for row in range(into.first[target], into.first[target + 1]):
                state, kind = into.arcs[row, TARGET], into.arcs[row, INPUT]
                output, excess = outputs[site, kind], 0
                if output == IMPOSSIBLE or costs[back, state, 0] == UNREACHED:
                    continue
                for limb in range(costs.shape[2]):
                    excess = costs[back, state, limb] - costs[column, target, limb]
                    excess += ranking.marks[into.arcs[row, LABEL], limb] + charges[site, kind, limb]
                    if excess:
                        break
                full |= used + len(ranking.classes) >= len(arcs)
                if excess or full:
                    continue
                if not nodes[back, state]:
                    nodes[back, state], coordinates[found, 0], coordinates[found, 1] = (
                        found,
                        back,
                        state,
                    )
                    found += 1
                several = output == SEVERAL
                low = FIRST if several else output
                for symbol in range(low, len(ranking.classes) if several else low + 1):
                    if not several or (ranking.classes[symbol] == kind and cheapest[site, symbol]):
                        arcs[used, SOURCE], arcs[used, TARGET] = node, nodes[back, state]
                        arcs[used, OUTPUT] = symbol
                        used += 1
        node += 1
    first[found] = used
    for node in range(1, found):
        nodes[coordinates[node, 0], coordinates[node, 1]] = 0
    return 0 if full else found
