"""Faithfulness: the cheapest way for each kind of site to write each class of output."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlc.automata.kernel import inline_kernel, lean_kernel
from mdlc.automata.transducer import END_SYMBOL, NOTHING, Ints, Longs
from mdlc.model.form import FIRST

Flags = NDArray[np.bool_]

LIMB_BITS = 61
UNREACHED = 1 << LIMB_BITS

SILENCE = 2
"""The class of writing nothing. Classes 0 and 1 are the end and the boundary; segments follow."""

IMPOSSIBLE, SEVERAL = -2, -3


class Edits(NamedTuple):
    """What GEN may write at each kind of site, and the clauses that it violates."""

    sources: Ints
    """For each kind of site its input symbol, or `NOTHING` for a gap."""
    site_matches: Flags
    """[site, clause]: the clause's source and contexts match."""
    penalised: Flags
    """[symbol, clause]: the clause's result matches. The end symbol stands for a deletion."""
    insert: bool
    delete: bool
    substitute: bool


class EditCosts(NamedTuple):
    costs: Longs
    """[site, class, limb]: the violations of the cheapest output in the class."""
    outputs: Ints
    """[site, class]: that output, or `NOTHING`, `IMPOSSIBLE` or `SEVERAL`."""
    cheapest: Flags
    """[site, symbol]: GEN may write it, and nothing in its class is cheaper."""
    min_cost: Longs
    """The violations of the cheapest edit of all."""


def compute_edit_costs(edits: Edits, weights: Longs, classes: Ints, width: int) -> EditCosts:
    """`weights` holds one violation of each clause, packed; there are `width` classes."""
    sites, limbs = len(edits.sources), weights.shape[1]
    charges = EditCosts(
        np.zeros((sites, width, limbs), np.int64),
        np.empty((sites, width), np.int32),
        np.zeros((sites, len(classes)), np.bool_),
        np.empty(limbs, np.int64),
    )
    _fill_edit_costs(edits, weights, classes, np.empty((len(classes), limbs), np.int64), charges)
    return charges


@inline_kernel
def _compare_costs(one: Longs, other: Longs) -> int:
    for limb in range(len(one)):
        if one[limb] != other[limb]:
            return -1 if one[limb] < other[limb] else 1
    return 0


@inline_kernel
def _copy_costs(source: Longs, target: Longs) -> None:
    for limb in range(len(source)):
        target[limb] = source[limb]


@lean_kernel
def _fill_edit_costs(
    edits: Edits, weights: Longs, classes: Ints, each: Longs, charges: EditCosts
) -> None:
    costs, outputs, cheapest, min_cost = charges
    for limb in range(len(min_cost)):
        min_cost[limb] = UNREACHED
    for site in range(len(edits.sources)):
        source = edits.sources[site]
        for kind in range(outputs.shape[1]):
            outputs[site, kind] = IMPOSSIBLE
        if 0 <= source < FIRST:
            outputs[site, source] = END_SYMBOL if source == END_SYMBOL else NOTHING
            continue
        deletes = edits.delete and source != NOTHING
        free = edits.insert if source == NOTHING else edits.substitute
        for symbol in range(len(classes)):
            if not (free or symbol == source if symbol >= FIRST else deletes and not symbol):
                continue
            cheapest[site, symbol] = True
            for limb in range(len(min_cost)):
                each[symbol, limb] = 0
                for clause in range(len(weights) if symbol != source else 0):
                    if edits.site_matches[site, clause] and edits.penalised[symbol, clause]:
                        each[symbol, limb] += weights[clause, limb]
            if symbol != source and _compare_costs(each[symbol], min_cost) < 0:
                _copy_costs(each[symbol], min_cost)
            kind = classes[symbol] if symbol else SILENCE
            sign = _compare_costs(each[symbol], costs[site, kind])
            if sign < 0 or outputs[site, kind] == IMPOSSIBLE:
                outputs[site, kind] = symbol if symbol else NOTHING
                _copy_costs(each[symbol], costs[site, kind])
            elif sign == 0:
                outputs[site, kind] = SEVERAL
        for symbol in range(FIRST, len(classes)):
            if cheapest[site, symbol] and _compare_costs(
                each[symbol], costs[site, classes[symbol]]
            ):
                cheapest[site, symbol] = False
