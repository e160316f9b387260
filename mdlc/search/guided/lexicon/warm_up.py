"""Compiles the selection's kernels ahead of their use."""

import numpy as np

from mdlc.automata.transducer import Packed
from mdlc.search.guided.lexicon.selection import Costs, Lattice, select_derivations


def compile_kernels() -> None:
    first, index, bits = np.arange(2), np.zeros(1, np.int64), np.zeros(1)
    lattice = Lattice(first, Packed(first, np.zeros(1, np.int32)), np.ones(1, np.int64), bits)
    costs = Costs(index, bits, index, bits, False, False, 1.0, 1.0, bits)
    select_derivations(lattice, [costs], index.copy(), 1, np.random.default_rng(0))
