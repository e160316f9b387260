"""Kernels that add a word's labels to the counts or remove them, and keep the length up to date.

The length is that of the adaptive code (docs/metric.md) for the lexicon and for the words as a
multiset, less the terms that no segmentation changes. `delta` is 1 to add and -1 to remove.
"""

from math import log2
from typing import Any

import numpy as np

from mdlc.automata.kernel import inline_kernel, inner_kernel, wide
from mdlc.model.roles import PREFIX, STEM, SUFFIX
from mdlc.search.guided.segmentation.model import (
    BIT_COST,
    EDGE,
    EMISSIONS,
    INFINITY,
    INVENTORIES,
    POINTER_COUNT,
    ROLE_COUNT,
    STATES_PER_ROLE,
    TRANSITIONS,
    Floats,
    Integers,
    Model,
    Records,
)


@inline_kernel
def get_node(model: Model, start: int, end: int) -> int:
    return wide(model.substrings[model.offsets[start] + end - start])


@inline_kernel
def get_log(factorials: Floats, number: int) -> float:
    """Return log2(`number`) from the table of log2(n!), for `number` >= 1."""
    bits: float = factorials[number] - factorials[number - 1]
    return bits


@inline_kernel
def convert_to_cost(bits: Any) -> int:
    return wide(np.int32(bits * np.float32(BIT_COST))) & -POINTER_COUNT


@inline_kernel
def price_event(events: Records, index: int) -> float:
    bits: float = events[events[index].context].log_weight - events[index].log_weight
    return bits


@inline_kernel
def _count_event(events: Records, factorials: Floats, index: int, delta: int) -> float:
    event = events[index]
    context = events[event.context]
    before: float = context.log_weight - event.log_weight
    event.weight += 2 * delta
    context.weight += 2 * delta
    event.log_weight = get_log(factorials, wide(event.weight))
    context.log_weight = get_log(factorials, wide(context.weight))
    return before if delta > 0 else event.log_weight - context.log_weight


@inner_kernel
def count_spelling(model: Model, start: int, end: int, delta: int) -> float:
    """Count the spelling of one morpheme; return the change in bits, as the next kernels do."""
    node, factorials = model.nodes[get_node(model, start, end)], model.log_factorials
    bits = _count_event(model.events, factorials, wide(node.close_event), delta)
    for stop in range(start + 1, end + 1):
        node = model.nodes[get_node(model, start, stop)]
        bits += _count_event(model.events, factorials, wide(node.kind_event), delta)
        bits += _count_event(model.events, factorials, wide(node.segment_event), delta)
    return bits


@inline_kernel
def _count_option(points: Records, factorials: Floats, index: int, count: int, delta: int) -> float:
    """Count a visit to an option of point `index` that has had `count` visits."""
    smaller = min(count, count + delta)
    points[index].visits += delta
    points[index].options += delta * (smaller == 0)
    points[index].bits = -1
    return -delta * get_log(factorials, smaller + 1)


@inner_kernel
def _count_parts(model: Model, labels: Integers, start: int, end: int, delta: int) -> float:
    """Count what the lexicon says of an entry: its pointers, its flags and any new spelling."""
    role, bits = labels[start] % ROLE_COUNT, 0.0
    for stop in range(start + 1, end + 1):
        if stop == end or labels[stop]:
            node = model.nodes[get_node(model, start, stop)]
            uses = wide(node.uses[role])
            node.uses[role] = uses + delta
            bits += _count_option(
                model.points, model.log_factorials, INVENTORIES + role, uses, delta
            )
            bits += _count_event(model.events, model.log_factorials, 2 * role + (stop < end), delta)
            if min(uses, uses + delta) == 0:
                bits += count_spelling(model, start, stop, delta)
            start = stop
    return bits


@inline_kernel
def _count_entry(
    model: Model, labels: Integers, start: int, end: int, shape: int, delta: int
) -> float:
    """Count a token of an entry; bit `i` of `shape` is set if a later part starts at offset `i`."""
    node, totals = model.nodes[get_node(model, start, end)], model.totals[0]
    state, entries = labels[start] // ROLE_COUNT, model.entries
    previous, index = wide(0), wide(node.first_entry)
    while index and (entries[index].state != state or entries[index].shape != shape):
        previous, index = index, entries[index].next
    if not index:
        index = totals.free_entry
        totals.free_entry = entries[index].next
        entries[index].state, entries[index].shape = state, shape
        entries[index].next, node.first_entry = node.first_entry, index
    entry = entries[index]
    count = wide(entry.count)
    entry.count = count + delta
    bits = _count_option(model.points, model.log_factorials, EMISSIONS + state, count, delta)
    if entry.count == 0:
        if previous:
            entries[previous].next = entry.next
        else:
            node.first_entry = entry.next
        entry.next, totals.free_entry = totals.free_entry, index
    if min(count, count + delta) == 0:
        bits += _count_parts(model, labels, start, end, delta)
    return bits


@inner_kernel
def count_entries(
    model: Model, labels: Integers, word: int, start: int, stop: int, delta: int
) -> None:
    """Count the entries of `word` from `start` to `stop`, and the transitions on both sides."""
    first, end = model.word_starts[word], model.word_starts[word + 1]
    if not labels[first]:
        return
    totals, source, shape = model.totals[0], wide(EDGE), wide(0)
    totals.work += end - first
    for position in range(first, start):
        source = labels[position] // ROLE_COUNT or source
    for position in range(start + 1, stop + 2):
        label = labels[position] if position < stop else ROLE_COUNT
        if label >= ROLE_COUNT:
            state = labels[start] // ROLE_COUNT if start < end else EDGE
            count = model.transitions[source, state]
            model.transitions[source, state] = count + delta
            cost = convert_to_cost(-get_log(model.log_factorials, count + delta + 1))
            model.transition_costs[source, state] = cost if count + delta else INFINITY
            if min(count, count + delta) == 0:
                totals.links[source // STATES_PER_ROLE, state // STATES_PER_ROLE] += delta
            bits = _count_option(
                model.points, model.log_factorials, TRANSITIONS + source, count, delta
            )
            if start < stop:
                bits += _count_entry(model, labels, start, position, shape, delta)
            totals.bits += bits
            totals.token_count += delta
            source, start, shape = state, position, 0
        elif label:
            shape |= 1 << (position - start)


@inner_kernel
def count_word(model: Model, word: int, delta: int) -> None:
    """Count the labels of `word`, if it has any."""
    start, stop = model.word_starts[word], model.word_starts[word + 1]
    count_entries(model, model.labels, word, start, stop, delta)


@inner_kernel
def _count_gamma_bits(number: int) -> int:
    return 2 * int(log2(number)) + 1


@inner_kernel
def _count_subset_bits(factorials: Floats, total: int, size: int) -> float:
    bits: float = factorials[total] - factorials[size] - factorials[total - size]
    return bits


@inner_kernel
def _count_size_bits(factorials: Floats, index: int, visits: int, options: int) -> float:
    """Return the terms of point `index` that depend only on its `visits` and its `options`."""
    bits: float = factorials[visits] + _count_subset_bits(factorials, visits - 1, options - 1)
    if index >= INVENTORIES:
        bits += _count_gamma_bits(visits - options + 1)
    else:
        bits += get_log(factorials, options)
    if not TRANSITIONS <= index < INVENTORIES:
        bits += _count_gamma_bits(options) - factorials[options]
    return bits


@inner_kernel
def compute_total_bits(points: Records, factorials: Floats, totals: Records) -> float:
    """Return the running `bits` plus the terms for the sizes of points and for the transitions."""
    bits: float = totals[0].bits + totals[0].token_bits * totals[0].token_count
    prefixes = stems = suffixes = wide(0)
    for index in range(len(points)):
        point = points[index]
        if not point.visits:
            continue
        if point.bits < 0:
            point.bits = _count_size_bits(factorials, index, point.visits, point.options)
        bits += point.bits
        prefixes += index // STATES_PER_ROLE == PREFIX
        stems += index // STATES_PER_ROLE == STEM
        suffixes += index // STATES_PER_ROLE == SUFFIX
    state_counts = (wide(1), prefixes, stems, suffixes)
    for source in range(ROLE_COUNT):
        for target in range(ROLE_COUNT):
            cells = state_counts[source] * state_counts[target]
            bits += get_log(factorials, cells + 1)
            bits += _count_subset_bits(factorials, cells, totals[0].links[source, target])
    state_count = prefixes + stems + suffixes
    return bits + _count_gamma_bits(state_count + 1) + state_count * log2(3)
