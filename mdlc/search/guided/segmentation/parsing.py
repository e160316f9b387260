"""The Viterbi kernel: the cheapest labels for one word, given the counts of all the others.

A word may use new entries and transitions, at about what they would add to the lexicon. The inner
loops run over all states of a role, without branches, so that they vectorise.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlc.automata.kernel import inline_kernel, inner_kernel, wide
from mdlc.model.roles import PREFIX, STEM, SUFFIX
from mdlc.search.guided.segmentation.counting import convert_to_cost, get_log, get_node, price_event
from mdlc.search.guided.segmentation.model import (
    BIT_COST,
    EDGE,
    EMISSIONS,
    INFINITY,
    INVENTORIES,
    MAX_LENGTH,
    POINTER_COUNT,
    ROLE_COUNT,
    STATE_COUNT,
    STATES_PER_ROLE,
    TRANSITIONS,
    Costs,
    Floats,
    Integers,
    Model,
    Records,
)

BEAM = 10 * BIT_COST
"""A state that is this far behind the best on its side of the stem is not continued."""
LINK_BITS = 3.0
STATE_BITS = 12.0
"""Estimates of what a new transition and a new state add to the lexicon."""
NOISE_SIZE = 4093

ENTER, LEAVE = range(2)
KNOWN, NEW = range(2)


class Chart(NamedTuple):
    spellings: Floats
    """[start, end]: the bits that spell this span of the word."""
    prices: NDArray[np.float32]
    """[KNOWN or NEW, point]: the bits of an option, before the discount for its count."""
    costs: Costs
    """[ENTER or LEAVE, position, state]. The pointer of `ENTER` is the previous state. That of
    `LEAVE` is the entry's start, plus `MAX_LENGTH` if the entry is a known one."""
    states: Integers
    """`EDGE`, and then the states in use in ascending order."""
    noise: Floats
    """Added to the price of each span, which makes the parse a sample (perturb-and-MAP)."""


def create_chart() -> Chart:
    size = MAX_LENGTH + 1
    return Chart(
        np.empty((size, size)),
        np.zeros((2, INVENTORIES + ROLE_COUNT), np.float32),
        np.empty((2, size, STATE_COUNT), np.int32),
        np.zeros(1, np.int64),
        np.zeros(NOISE_SIZE),
    )


@inner_kernel
def price_spellings(model: Model, spellings: Floats, first: int, length: int) -> None:
    """Fill `spellings` for the word of `length` segments at position `first`."""
    for start in range(length):
        bits = 0.0
        for end in range(start + 1, length + 1):
            node = model.nodes[get_node(model, first + start, first + end)]
            bits += price_event(model.events, wide(node.kind_event))
            bits += price_event(model.events, wide(node.segment_event))
            spellings[start, end] = bits + price_event(model.events, wide(node.close_event))


@inline_kernel
def _price_point(points: Records, factorials: Floats, prices: Any, index: int) -> None:
    visits, options = points[index].visits, points[index].options
    known, new = 0.0, STATE_BITS
    if visits:
        bits = factorials[visits + 1] - factorials[visits - 1]
        known = bits - get_log(factorials, visits - options + 1)
        new = bits - get_log(factorials, options)
    is_transition = TRANSITIONS <= index < INVENTORIES
    prices[KNOWN, index] = known
    prices[NEW, index] = new + (LINK_BITS if is_transition else -get_log(factorials, options + 1))


@inline_kernel
def _relax_cost(costs: Costs, index: int, cost: int) -> None:
    costs[index] = min(costs[index], np.int32(cost))


@inline_kernel
def _enter_states(model: Model, chart: Chart, position: int, sources: Integers, role: int) -> None:
    """Follow the transitions from the `sources` at `position` to the states of `role`."""
    left, first = chart.costs[LEAVE, position], role * STATES_PER_ROLE
    entered, best, new = chart.costs[ENTER, position, first:], INFINITY // 2, INFINITY
    for source in sources:
        best = min(best, left[source])
    for source in sources:
        if left[source] > best + BEAM:
            continue
        cost = (left[source] & -POINTER_COUNT) + source
        new = min(new, cost + convert_to_cost(chart.prices[NEW, TRANSITIONS + source]))
        cost += convert_to_cost(chart.prices[KNOWN, TRANSITIONS + source])
        transitions = model.transition_costs[source, first:]
        for index in range(STATES_PER_ROLE):
            _relax_cost(entered, index, cost + transitions[index])
    for index in range(STATES_PER_ROLE):
        _relax_cost(entered, index, new)


@inline_kernel
def _emit_span(model: Model, chart: Chart, index: int, start: int, end: int, banned: int) -> None:
    """Try node `index` as a new entry and as each known one, in the states but `banned`."""
    node, prices, factorials = model.nodes[index], chart.prices, model.log_factorials
    entered, left, totals = chart.costs[ENTER, start], chart.costs[LEAVE, end], model.totals[0]
    noise = totals.noise_index = (totals.noise_index + ROLE_COUNT) % NOISE_SIZE
    # The other words of the trial that contain the span would share the price of a new entry.
    sharing = max(1, wide(node.group_count))
    share, reuse = np.float32(1 / sharing), np.float32(get_log(factorials, 1 + (sharing + 1) // 2))
    rest, banned_cost = np.float32(1 - share), left[banned]
    banned_role = STEM if banned // STATES_PER_ROLE == STEM else EDGE
    for role in range(PREFIX, ROLE_COUNT if start else SUFFIX):
        if role == banned_role:
            continue
        listing = prices[NEW, INVENTORIES + role] + chart.spellings[start, end]
        if node.uses[role]:
            listing = prices[KNOWN, INVENTORIES + role] - get_log(factorials, node.uses[role] + 1)
        base = np.float32(share * listing + chart.noise[noise - role] + totals.token_bits)
        first = role * STATES_PER_ROLE
        known, new = prices[KNOWN, first:], prices[NEW, first:]
        sources, targets = entered[first:], left[first:]
        for state in range(STATES_PER_ROLE):
            bits = base + share * new[state] + rest * (known[state] - min(known[state], reuse))
            cost = (sources[state] & -POINTER_COUNT) + convert_to_cost(bits)
            _relax_cost(targets, state, cost + start)
    record = wide(node.first_entry)
    while record:
        entry = model.entries[record]
        record, role = entry.next, entry.state // STATES_PER_ROLE
        if role != banned_role:
            price = prices[KNOWN, entry.state] - get_log(factorials, entry.count + 1 + sharing // 2)
            cost = convert_to_cost(price + chart.noise[noise - role] + totals.token_bits)
            cost += entered[entry.state] & -POINTER_COUNT
            _relax_cost(left, entry.state, cost + MAX_LENGTH + start)
    left[banned] = banned_cost


@inline_kernel
def _find_shape(model: Model, index: int, state: int) -> int:
    """Return the shape of the most frequent entry of node `index` in `state`."""
    record, shape, count = wide(model.nodes[index].first_entry), 0, 0
    while record:
        entry = model.entries[record]
        if entry.state == state and entry.count > count:
            shape, count = entry.shape, entry.count
        record = entry.next
    return shape


@inner_kernel
def parse_word(model: Model, chart: Chart, word: int, banned_node: int, banned_state: int) -> None:
    """Relabel `word`, which is not counted, without the entry `banned_node` in `banned_state`.

    A banned stem is banned in all stem states. The labels stay if there is no other analysis.
    """
    first, costs, points = model.word_starts[word], chart.costs, model.points
    length, first_stem = model.word_starts[word + 1] - first, 0
    model.totals[0].work += length * length * (len(chart.states) + 16) // 24
    price_spellings(model, chart.spellings, first, length)
    for role in range(PREFIX, ROLE_COUNT):
        _price_point(points, model.log_factorials, chart.prices, INVENTORIES + role)
    for state in chart.states:
        _price_point(points, model.log_factorials, chart.prices, EMISSIONS + state)
        _price_point(points, model.log_factorials, chart.prices, TRANSITIONS + state)
        first_stem += state < STEM * STATES_PER_ROLE
    for position in range(length + 1):
        for state in range(STATE_COUNT):
            costs[ENTER, position, state] = costs[LEAVE, position, state] = INFINITY
    costs[LEAVE, 0, EDGE] = 0
    before, after = chart.states[:first_stem], chart.states[first_stem:]
    for start in range(length + 1):
        for role in range(PREFIX, ROLE_COUNT) if start < length else range(EDGE, PREFIX):
            _enter_states(model, chart, start, before if PREFIX <= role <= STEM else after, role)
        for end in range(start + 1, length + 1):
            node = get_node(model, first + start, first + end)
            _emit_span(model, chart, node, start, end, banned_state * (node == banned_node))
    end, state = length, wide(EDGE)
    while end and costs[ENTER, length, EDGE] < INFINITY // 2:
        state = costs[ENTER, end, state] % POINTER_COUNT
        is_known, start = divmod(costs[LEAVE, end, state] % POINTER_COUNT, MAX_LENGTH)
        node = get_node(model, first + start, first + end)
        shape = is_known * _find_shape(model, node, state) | 1
        for offset in range(end - start):
            model.labels[first + start + offset] = (shape >> offset & 1) * (
                state // STATES_PER_ROLE
            )
        model.labels[first + start] += state * ROLE_COUNT
        end = start
