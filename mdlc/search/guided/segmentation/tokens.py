"""A segmentation as tables with one row a token, from which moves are proposed with NumPy."""

from typing import NamedTuple

import numpy as np

from mdlc.search.guided.segmentation.model import EDGE, ROLE_COUNT, STATE_COUNT, Integers, Mask
from mdlc.search.guided.segmentation.search import Search

CALL_WORK = 7000
"""The work of the NumPy calls of one move, on a corpus of any size."""


class Tokens(NamedTuple):
    """The tokens of morphemes or of entries, in the order of their positions."""

    starts: Integers
    ends: Integers
    labels: Integers
    nodes: Integers
    types: Integers
    """Numbers from 0 for the distinct morphemes by role, or the distinct entries by state."""
    is_first: Mask
    is_last: Mask
    """In its word."""

    @property
    def states(self) -> Integers:
        return self.labels // ROLE_COUNT

    @property
    def roles(self) -> Integers:
        return self.labels % ROLE_COUNT

    def get_neighbours(self, values: Integers, after: bool, edge: int = EDGE) -> Integers:
        """The element of `values` for the next or the previous token; `edge` at a word's edge."""
        return np.where(
            self.is_last if after else self.is_first, edge, np.roll(values, -1 if after else 1)
        )


def get_nodes(search: Search, starts: Integers, ends: Integers) -> Integers:
    return search.model.substrings[search.model.offsets[starts] + ends - starts].astype(np.int64)


def list_morphemes(search: Search) -> Tokens:
    starts = np.flatnonzero(search.model.labels)
    return _build_tokens(search, starts, search.model.labels[starts] % ROLE_COUNT)


def list_entries(search: Search) -> Tokens:
    starts = np.flatnonzero(search.model.labels >= ROLE_COUNT)
    return _build_tokens(search, starts, search.model.labels[starts] // ROLE_COUNT)


def _build_tokens(search: Search, starts: Integers, classes: Integers) -> Tokens:
    ends = np.append(starts[1:], len(search.model.labels))
    is_edge = np.zeros(len(search.model.labels) + 1, np.bool_)
    is_edge[search.model.word_starts] = True
    search.add_work(3 * len(starts) + CALL_WORK)
    nodes = get_nodes(search, starts, ends)
    types = number_keys(nodes * STATE_COUNT + classes)
    return Tokens(
        starts, ends, search.model.labels[starts], nodes, types, is_edge[starts], is_edge[ends]
    )


def number_keys(keys: Integers) -> Integers:
    """The rank of each key among the distinct keys."""
    return np.unique(keys, return_inverse=True)[1]


def count_distinct(keys: Integers, values: Integers) -> Integers:
    """For each row, the number of distinct `values` among the rows that have its key."""
    ranks, base = number_keys(keys), values.max(initial=0) + 1
    return np.bincount(np.unique(ranks * base + values, sorted=True) // base)[ranks]


def expand_ranges(counts: Integers) -> tuple[Integers, Integers]:
    """Each index of `counts`, once with each of the numbers from 1 to its count."""
    indices = np.repeat(np.arange(len(counts)), counts)
    return indices, np.arange(len(indices)) - (np.cumsum(counts) - counts)[indices] + 1
