"""Complete deterministic acceptors over classes of symbols: intersecting them, and running them.

With `width` classes, the arc that leaves state `q` on class `c` is row `q * width + c`.
"""

from typing import NamedTuple

import numpy as np

from mdlc.automata.kernel import lean_kernel
from mdlc.automata.transducer import (
    INPUT,
    LABEL,
    NOTHING,
    OUTPUT,
    SOURCE,
    TARGET,
    Ints,
    Longs,
    Transducer,
)


class Acceptor(NamedTuple):
    classes: Ints
    """The class of each symbol."""
    automaton: Transducer


def build_acceptor(classes: Ints, targets: Ints, labels: Ints | Longs) -> Acceptor:
    """Build an acceptor from tables that are indexed by state and class."""
    states, width = targets.shape
    arcs = np.full((states, width, TARGET + 1), NOTHING, np.int32)
    arcs[..., SOURCE] = np.arange(states)[:, None]
    arcs[..., INPUT] = arcs[..., OUTPUT] = np.arange(width)
    arcs[..., LABEL], arcs[..., TARGET] = labels, targets
    first = np.arange(0, (states + 1) * width, width, dtype=np.int32)
    return Acceptor(classes, Transducer(first, arcs.reshape(states * width, -1)))


@lean_kernel
def intersect_acceptors(
    one: Transducer, other: Transducer, kinds: Ints, numbers: Ints, rows: Ints
) -> int:
    """Return the product's state count, or 0 if it exceeds the capacity of `rows`.

    `kinds` pairs the classes. `rows[state, class]` becomes the arc of each acceptor and the next
    state. `numbers`, by pair of states, starts as zeros.
    """
    state, found = 0, 1
    numbers[0, 0], rows[0, 0, 0], rows[0, 0, 1] = 1, 0, 0
    while state < found:
        left, right = one.first[rows[state, 0, 0]], other.first[rows[state, 0, 1]]
        for kind in range(len(kinds)):
            left_arc, right_arc = left + kinds[kind, 0], right + kinds[kind, 1]
            pair = one.arcs[left_arc, TARGET], other.arcs[right_arc, TARGET]
            if not numbers[pair]:
                if found == len(rows):
                    return 0
                rows[found, 0, 0], rows[found, 0, 1] = pair
                found += 1
                numbers[pair] = found
            rows[state, kind, 0], rows[state, kind, 1] = left_arc, right_arc
            rows[state, kind, 2] = numbers[pair] - 1
        state += 1
    return found


def compute_path_labels(acceptor: Acceptor, symbols: Ints) -> Ints:
    """The label of the arc that reads each symbol. Arcs on the end symbol lead back to state 0."""
    labels = np.empty_like(symbols)
    _run_acceptor(acceptor, symbols, labels)
    return labels


@lean_kernel
def _run_acceptor(acceptor: Acceptor, symbols: Ints, labels: Ints) -> None:
    (first, arcs), state = acceptor.automaton, 0
    for at in range(len(symbols)):
        arc = first[state] + acceptor.classes[symbols[at]]
        state, labels[at] = arcs[arc, TARGET], arcs[arc, LABEL]
