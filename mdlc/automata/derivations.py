"""Running the chart parser within bounded memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

import numpy as np

from mdlc.automata.chart import Chart, Found, Query, parse_words
from mdlc.automata.composed import MAX_MOVE_LENGTH, MOVES, OPTIONS, PATHS, Cascade, Composed
from mdlc.automata.kernel import lean_kernel
from mdlc.automata.transducer import Floats, Ints, Longs, Packed, compute_offsets, select_sequences
from mdlc.model.diagnostic import LimitError

MAX_CHART = 1 << 22
"""Edges in the chart of one word, and moves of the composed rules that it may visit."""

MIN_SORTED_WORDS = 1000
"""The word count below which sorting costs more time than it saves."""

_edge_budget: ContextVar[Longs | None] = ContextVar("edge_budget", default=None)


@contextmanager
def limit_chart_edges(max_edges: int) -> Iterator[Longs]:
    """Raise `LimitError` from a parse in this block once all charts have had `max_edges` edges.

    A move of the composed rules counts as two edges for each layer, which take about as long.
    Yield an array whose one element is the number of edges that remain.
    """
    budget = np.array([max_edges], np.int64)
    with _edge_budget.set(budget):
        yield budget


class Derivations(NamedTuple):
    words: Ints
    """The word index of each derivation, in ascending order."""
    bits: Floats
    options: Packed


def find_derivations(query: Query) -> Derivations:
    """Parse `query.words`. A large batch is sorted by prefix, to reuse more of each chart."""
    count = len(query.words.first) - 1
    if count < MIN_SORTED_WORDS:
        return _parse_in_order(query, np.arange(count, dtype=np.int32))
    order = sort_by_prefix(query.words)
    words, bits, options = _parse_in_order(
        query._replace(words=select_sequences(query.words, order)), order
    )
    # With distinct keys the sort need not be stable, and is several times as fast.
    back = np.argsort(words * np.int64(len(words)) + np.arange(len(words)))
    return Derivations(words[back], bits[back], select_sequences(options, back))


def _parse_in_order(query: Query, numbers: Ints) -> Derivations:
    """Parse the words at indices `numbers`. The workspace is reallocated larger on overflow."""
    parts = []
    capacity, word, count = 1 << 13, 0, len(numbers)
    while True:
        paths = query.max_paths + count - word + capacity * (query.max_paths > 1) * 8
        composed, chart, found = allocate_workspace(query.cascade, capacity, paths)
        reached = parse_words(query, composed, chart, found, word)
        found.edge_budget[0] -= 2 * len(query.cascade.initial) * composed.used[MOVES]
        size = composed.used[PATHS]
        lengths = np.diff(found.ends[:size], prepend=0)
        options = found.options[: composed.used[OPTIONS]]
        parts.append((numbers[found.words[:size]], found.bits[:size], lengths, options))
        if reached == count:
            words, bits, lengths, options = map(np.concatenate, zip(*parts, strict=True))
            return Derivations(words, bits, Packed(compute_offsets(lengths), options))
        if found.edge_budget[0] < 0:
            raise LimitError("parsing has exceeded its budget of chart edges")
        if reached == word and capacity == MAX_CHART:
            raise LimitError(
                f"word {numbers[word] + 1} of the corpus has too many partial analyses to parse",
                hint="give the rules that insert or delete freely a context, or shorten the word",
            )
        capacity, word = min(8 * capacity, MAX_CHART), reached


def sort_by_prefix(forms: Packed) -> Ints:
    """Return the indices of `forms`, sorted by as many of their first symbols as fit 63 bits."""
    keys = np.empty(len(forms.first) - 1, np.int64)
    _compute_prefix_keys(forms, int(forms.items.max(initial=1)).bit_length(), keys)
    return np.argsort(keys).astype(np.int32)


@lean_kernel
def _compute_prefix_keys(words: Packed, width: int, keys: Longs) -> None:
    """As many symbols of each word as fit in an integer, at `width` bits each."""
    for word in range(len(keys)):
        key, start, end = 0, words.first[word], words.first[word + 1] - 1
        for at in range(start, start + 63 // width):
            key = key << width | words.items[min(at, end)]
        keys[word] = key


def allocate_workspace(
    cascade: Cascade, capacity: int, paths: int
) -> tuple[Composed, Chart, Found]:
    found = Found(
        np.empty(paths, np.int32),
        np.empty(paths),
        np.empty(paths, np.int64),
        np.empty(8 * paths + capacity, np.int32),
        np.array([np.iinfo(np.int64).max]) if (budget := _edge_budget.get()) is None else budget,
    )
    return _allocate_composed(cascade, capacity), _allocate_chart(capacity), found


def _allocate_composed(cascade: Cascade, capacity: int) -> Composed:
    width, states = len(cascade.initial), capacity // 8
    return Composed(
        vectors=np.empty((states, width), np.int32),
        slots=np.zeros(2 * states, np.int32),
        rows=np.empty(states, np.int32),
        filed=np.empty((capacity // cascade.symbols + 1, cascade.symbols + 1), np.int32),
        moves=np.empty((capacity, 6), np.int32),
        pending_moves=np.empty((capacity // 8, 6), np.int32),
        pool=np.empty(4 * capacity, np.int32),
        threads=np.empty((2 * cascade.fanout + 1024, 3 * width + 4 + MAX_MOVE_LENGTH), np.int32),
        used=np.zeros(OPTIONS + 1, np.int64),
    )


def _allocate_chart(capacity: int) -> Chart:
    edges = capacity if capacity == MAX_CHART else capacity // 8
    return Chart(
        items=np.empty((edges, 8), np.int32),
        slots=np.zeros(2 * edges, np.int64),
        edges=np.empty((edges, 5), np.int32),
        prices=np.empty(edges),
        cheapest=np.empty(edges),
        stack=np.empty(edges + 1, np.int32),
        spent=np.empty(edges + 1),
    )
