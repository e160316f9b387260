"""Which words of a corpus win for which inputs, under any ranking."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mdlc.automata.harmony import Evaluator, Sites
from mdlc.automata.matching import (
    DONE,
    PAIRS,
    WRITTEN,
    Matches,
    Workspace,
    allocate_workspace,
    evaluate_inputs,
)
from mdlc.automata.transducer import Floats, Ints, Longs, Packed, pack_forms
from mdlc.automata.trie import build_trie
from mdlc.lowering.faithfulness import build_plain_sites
from mdlc.lowering.ranking import LoweredRanking
from mdlc.model.constraint import Constraint, Gen
from mdlc.model.diagnostic import LimitError
from mdlc.model.form import END, Form
from mdlc.model.table import Table

MAX_LATTICE = 1 << 21
"""Arcs on the optimal paths of one input, and in the acceptor of its winners."""


class Inputs(NamedTuple):
    first: Longs
    sites: Sites
    longest: int


class Outcome(NamedTuple):
    ties: Floats
    """For each input, how many winners it has; perhaps infinitely many."""
    inputs: Ints
    words: Ints
    """Word `words[i]` is a winner of input `inputs[i]`, in a finite tie. Inputs ascend."""


class _Scratch(threading.local):
    """One thread's workspaces, which are kept between runs."""

    def __init__(self) -> None:
        self.capacity = 1 << 10
        self.get_workspace = lru_cache(maxsize=16)(allocate_workspace)


class Contest:
    def __init__(self, table: Table, gen: Gen, words: Sequence[Form]) -> None:
        self.table, self.gen = table, gen
        self._trie = build_trie(pack_forms(words))
        self._scratch = _Scratch()

    def prepare_inputs(self, forms: Sequence[Form] | Packed) -> Inputs:
        """Neighbours that begin alike share work."""
        first, symbols = forms if isinstance(forms, Packed) else pack_forms(forms)
        longest = int((first[1:] - first[:-1]).max(initial=0))
        return Inputs(first, build_plain_sites(self.table, symbols), longest | 15)

    def run(self, constraints: Sequence[Constraint], inputs: Inputs) -> Outcome:
        ranking = LoweredRanking(self.table, self.gen, constraints)
        edits, sites = ranking.classify_sites(inputs.sites)
        evaluator = ranking.build_evaluator(edits, ranking.field_bits(inputs.longest))
        matches, _ = self.evaluate_inputs(evaluator, inputs._replace(sites=sites))
        pairs = matches.pairs[: matches.progress[PAIRS]]
        return Outcome(matches.ties, pairs[:, 0], pairs[:, 1])

    def evaluate_inputs(self, evaluator: Evaluator, inputs: Inputs) -> tuple[Matches, Workspace]:
        """The workspace is left with the last lattice and tie that there were."""
        count, scratch = len(inputs.first) - 1, self._scratch
        progress = np.zeros(5, np.int64)
        pairs, headroom = np.empty((2 * count + 16, 2), np.int32), inputs.longest + scratch.capacity
        lone = np.empty(2 * (inputs.first[-1] - inputs.first[0]) + headroom, np.int32)
        matches = Matches(np.empty(count), pairs, lone, np.empty(count, np.bool_), progress)
        shape = len(evaluator.markedness.first) - 1, evaluator.marks.shape[1], inputs.longest
        while True:
            space = scratch.get_workspace(*shape, scratch.capacity)
            if evaluate_inputs(evaluator, inputs.first, inputs.sites, self._trie, space, matches):
                return matches, space
            headroom = inputs.longest + scratch.capacity
            if progress[WRITTEN] + headroom > len(matches.lone):
                matches = matches._replace(
                    lone=np.resize(matches.lone, 2 * len(matches.lone) + headroom)
                )
            elif progress[PAIRS] + self._trie.size >= len(matches.pairs):
                pairs = np.resize(matches.pairs, (2 * len(matches.pairs) + self._trie.size, 2))
                matches = matches._replace(pairs=pairs)
            elif scratch.capacity < MAX_LATTICE:
                scratch.capacity = min(8 * scratch.capacity, MAX_LATTICE)
                scratch.get_workspace.cache_clear()
            else:
                form = inputs.sites.symbols[inputs.first[progress[DONE]] :][: inputs.longest]
                underlying = self.table.spell("".join(map(chr, form)).partition(END)[0])
                raise LimitError(
                    f"the winners of /{underlying}/ need more than {MAX_LATTICE:,} arcs to hold",
                    hint="add `Faith` at the bottom of the ranking, so that fewer candidates tie",
                )
