"""The arrays that hold a segmentation and the counts that give its length.

The forms are concatenated, and a segmentation is one *label* a position: 0 inside a morpheme, and
`state * ROLE_COUNT + role` where one starts. `state` is 0 if that morpheme continues a composite
entry. Each distinct substring is a *node*, so no kernel compares or hashes strings.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlc.encoding.adaptive.spelling import (
    CLOSE,
    KIND_PRIOR,
    SEGMENT_PRIOR,
    Past,
    advance,
    find_segment_kinds,
    kind_context,
    segment_context,
)
from mdlc.model.form import Form
from mdlc.model.table import Table

type Integers = NDArray[np.int64]
type Floats = NDArray[np.float64]
type Costs = NDArray[np.int32]
type Mask = NDArray[np.bool_]
type Records = NDArray[Any]

EDGE = 0
"""The role, and the state, of both `start` and `end`."""
ROLE_COUNT = 4
STATES_PER_ROLE = 48
STATE_COUNT = ROLE_COUNT * STATES_PER_ROLE
"""The role of a state is `state // STATES_PER_ROLE`."""
FIRST_LABEL = STATES_PER_ROLE * ROLE_COUNT + 1
"""Times a role, the label of the first state of that role."""
MAX_LENGTH = 48
"""The longest form that is segmented; the boundaries of an entry are bits of one integer."""
POINTER_COUNT = 256
BIT_COST = 256 * POINTER_COUNT
INFINITY = 1 << 29
"""A *cost* is bits times `BIT_COST`, rounded to a multiple of `POINTER_COUNT`, plus a pointer."""

EMISSIONS, TRANSITIONS, INVENTORIES = 0, STATE_COUNT, 2 * STATE_COUNT
"""Offsets in `Model.points`, to which a state or a role is added."""

_NODE = np.dtype(
    [
        ("first_entry", "i4"),
        ("group_count", "i4"),  # Occurrences in the words of a trial that are still to be parsed.
        ("kind_event", "i4"),  # The two events that spell the last segment.
        ("segment_event", "i4"),
        ("close_event", "i4"),
        ("uses", "i4", (ROLE_COUNT,)),  # Pointers to it in the inventory of each role.
    ]
)
_ENTRY = np.dtype([("shape", "i8"), ("state", "i4"), ("count", "i4"), ("next", "i8")])
_POINT = np.dtype([("visits", "i8"), ("options", "i8"), ("bits", "f8")])
"""`bits` caches the terms that depend on the two sizes, and is negative when they have changed."""
_EVENT = np.dtype([("weight", "i4"), ("context", "i4"), ("log_weight", "f8")])
"""`weight` is twice the sum of the count and the prior."""
_TOTALS = np.dtype(
    [
        ("bits", "f8"),  # The terms of the length that `count_entries` maintains.
        ("total_bits", "f8"),
        ("token_bits", "f8"),  # A price for each token that steers the search, and is else 0.
        ("token_count", "i8"),  # With one for the end of each word.
        ("work", "i8"),
        ("free_entry", "i8"),
        ("noise_index", "i8"),
        ("links", "i8", (ROLE_COUNT, ROLE_COUNT)),
    ]
)


class Model(NamedTuple):
    word_starts: Integers
    """The first position of each word, and then the number of positions."""
    labels: Integers
    offsets: Integers
    substrings: NDArray[np.int32]
    """The node of `length` segments from `position` is at `offsets[position] + length`."""
    nodes: Records
    entries: Records
    """Linked lists, one a node and one of free records. Record 0 ends a list."""
    points: Records
    transitions: Integers
    transition_costs: Costs
    """The cost of -log2(1 + the count in `transitions`), or `INFINITY` where that count is 0."""
    events: Records
    """The outcomes, and then the contexts, of the Krichevsky-Trofimov estimates.

    Event `2 * role + flag` tells whether an entry of `role` has another part.
    """
    log_factorials: Floats
    totals: Records
    """One record."""


def create_model(forms: Sequence[Form], table: Table) -> Model:
    """Return a model of `forms`, each of 1 to `MAX_LENGTH` segments, with no word counted."""
    lengths = np.array([len(form) for form in forms], np.int64)
    word_starts = np.concatenate([[0], np.cumsum(lengths)])
    text = "".join(forms).encode("utf-32-le", "surrogatepass")
    symbols = np.frombuffer(text, "<i4").astype(np.int64)
    remaining = np.repeat(word_starts[1:], lengths) - np.arange(len(symbols))
    offsets = np.cumsum(remaining) - remaining - 1
    kinds = find_segment_kinds(forms, table)
    substrings, steps = _index_substrings(symbols, remaining, offsets, kinds)
    nodes = np.zeros(len(steps), _NODE)
    entries = np.zeros(len(symbols) + MAX_LENGTH + 2, _ENTRY)
    entries["next"] = np.arange(1, len(entries) + 1)
    totals = np.zeros(1, _TOTALS)
    totals["free_entry"] = 1
    logarithms = np.log2(np.arange(1, 2 * (len(symbols) + len(kinds) + STATES_PER_ROLE**2)))
    return Model(
        word_starts,
        np.zeros(len(symbols), np.int64),
        offsets,
        substrings,
        nodes,
        entries,
        np.zeros(INVENTORIES + ROLE_COUNT, _POINT),
        np.zeros((STATE_COUNT, STATE_COUNT), np.int64),
        np.full((STATE_COUNT, STATE_COUNT), INFINITY, np.int32),
        _index_events(steps, kinds, nodes),
        np.concatenate([[0], np.cumsum(logarithms)]),
        totals,
    )


def _index_substrings(
    symbols: Integers, remaining: Integers, offsets: Integers, kinds: Integers
) -> tuple[NDArray[np.int32], Integers]:
    """Number the substrings; return `Model.substrings` and each node's three events."""
    base = len(kinds)
    substrings = np.zeros(remaining.sum(), np.int32)
    positions, parents = np.arange(len(symbols)), np.zeros(len(symbols), np.int64)
    past, steps, node_count = Past(*np.zeros((4, 1), np.int64)), [], 0
    for length in range(1, remaining.max() + 1):
        fits = remaining[positions] >= length
        positions = positions[fits]
        keys = parents[fits] * base + symbols[positions + length - 1]
        keys, parents = np.unique(keys, return_inverse=True)
        substrings[offsets[positions] + length] = node_count + parents
        node_count += len(keys)
        before, symbol = Past(*(field[keys // base] for field in past)), keys % base
        past = advance(before, symbol, kinds[symbol])
        columns = [
            kind_context(before, kinds) * 3 + kinds[symbol],
            segment_context(before, kinds, kinds[symbol]) * base + symbol,
            kind_context(past, kinds) * 3 + CLOSE,
        ]
        steps.append(np.column_stack(columns))
    # In the order of their occurrences, the nodes that only one word has are adjacent in memory.
    occurrences = np.empty(node_count, np.int64)
    occurrences[substrings] = np.arange(len(substrings))
    order = substrings[np.sort(occurrences)]
    ranks = np.empty(node_count, np.int32)
    ranks[order] = np.arange(node_count)
    return ranks[substrings], np.concatenate(steps)[order]


def _index_events(steps: Integers, kinds: Integers, nodes: Records) -> Records:
    """Return `Model.events` for the flags, the kinds and the segments, and point `nodes` there."""
    base, flag_count = len(kinds), 2 * ROLE_COUNT
    kind_count = 3 * (steps[:, ::2].max() // 3 + 1)
    segment_keys, segment_events = np.unique(steps[:, 1], return_inverse=True)
    nodes["kind_event"], nodes["close_event"] = flag_count + steps[:, ::2].T
    nodes["segment_event"] = flag_count + kind_count + segment_events
    segments = segment_keys % base
    kind_sizes = np.bincount(kinds[np.unique(segments)])
    outcome_counts = np.concatenate(
        [np.full(flag_count, 2), np.full(kind_count, 3), kind_sizes[kinds[segments]]]
    )
    contexts = len(outcome_counts) + np.concatenate(
        [
            np.arange(flag_count) // 2,
            ROLE_COUNT + np.arange(kind_count) // 3,
            ROLE_COUNT + kind_count // 3 + segment_keys // base,
        ]
    )
    events = np.zeros(contexts.max() + 1, _EVENT)
    events["context"][: len(contexts)] = contexts
    priors = 2 * np.repeat(
        [0.5, KIND_PRIOR, SEGMENT_PRIOR], [flag_count, int(kind_count), len(segments)]
    )
    events["weight"] = 1
    events["weight"][: len(priors)], events["weight"][contexts] = priors, priors * outcome_counts
    events["log_weight"] = np.log2(events["weight"])
    return events
