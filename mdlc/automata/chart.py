"""Parsing: cheap paths through lexicon ∘ rules, restricted to one word and built lazily.

A word's chart holds only the (lexicon state, rules' state, position) items that agree with the word
so far. It may have cycles, which makes loops, empty morphemes and unbounded deletion exact. The
next word reuses the part of the chart that was built from their common prefix.
"""

from typing import NamedTuple

import numpy as np

from mdlc.automata.composed import (
    EDGES,
    ITEMS,
    MAX_MOVE_LENGTH,
    OPTIONS,
    PATHS,
    REACHES,
    READS,
    SILENT,
    SITES,
    STAMP,
    STOP,
    WRITES,
    Cascade,
    Composed,
    expand_state,
    find_first_arc,
    intern_state,
)
from mdlc.automata.kernel import inline_kernel, lean_kernel, wide
from mdlc.automata.transducer import (
    INPUT,
    LABEL,
    NOTHING,
    TARGET,
    Floats,
    Ints,
    Longs,
    Packed,
    Transducer,
)

TIE = 1e-9

_NODE, _STATE, _POSITION, _INCOMING, _SLOT, _LOOKAHEAD, _ITEMS_BEFORE, _EDGES_BEFORE = range(8)
"""The last three record an item's expansion: the furthest position that it read, and the size of
the chart when it began."""
_FROM, _TO, _OPTION, _MOVE, _NEXT = range(5)


class Query(NamedTuple):
    lexicon: Transducer
    cascade: Cascade
    words: Packed
    prices: Floats
    margin: float
    """The bits by which a derivation may exceed the cheapest one."""
    max_paths: int
    """Derivations of one word; the margin shrinks until they fit."""


class Chart(NamedTuple):
    items: Ints
    slots: Longs
    """A hash table of items, each plus the stamp; earlier calls' entries fall below the stamp."""
    edges: Ints
    prices: Floats
    cheapest: Floats
    stack: Ints
    spent: Floats


class Found(NamedTuple):
    words: Ints
    bits: Floats
    ends: Longs
    options: Ints
    edge_budget: Longs
    """One number, from which each word's chart edges are subtracted. Parsing stops below 0."""


@inline_kernel
def _add_edge(
    chart: Chart, used: Longs, edge: tuple[int, int, int], item: tuple[int, int, int], price: float
) -> None:
    """Add an edge (source, option, move) to an item (node, state, position), new or known."""
    items = chart.items
    slot = item[_NODE] * 40_503 + item[_STATE] * 9_973 + item[_POSITION] * 131
    while True:
        slot = (slot + 1) & (len(chart.slots) - 1)
        known = chart.slots[slot] - used[STAMP]
        if known < 0:
            known = used[ITEMS]
            used[ITEMS] += 1
            chart.slots[slot] = known + used[STAMP]
            items[known, _NODE], items[known, _STATE], items[known, _POSITION] = item
            items[known, _INCOMING], items[known, _SLOT] = NOTHING, slot
        if (items[known, _NODE], items[known, _STATE], items[known, _POSITION]) == item:
            break
    new = used[EDGES]
    used[EDGES] += 1
    chart.edges[new, _FROM], chart.edges[new, _OPTION], chart.edges[new, _MOVE] = edge
    chart.edges[new, _TO], chart.edges[new, _NEXT] = known, items[known, _INCOMING]
    items[known, _INCOMING], chart.prices[new] = new, price


@inline_kernel
def _rewind_chart(chart: Chart, used: Longs, last: Ints, word: Ints) -> int:
    """Undo the chart of `last` back to the first expansion that `word` changes; return its item."""
    items, shared, item = chart.items, 0, 0
    while shared < len(last) - 1 and last[shared] == word[shared]:
        shared += 1
    while item < used[ITEMS] and items[item, _LOOKAHEAD] < shared:
        item += 1
    if item < used[ITEMS]:
        for edge in range(used[EDGES] - 1, items[item, _EDGES_BEFORE] - 1, -1):
            items[chart.edges[edge, _TO], _INCOMING] = chart.edges[edge, _NEXT]
        for later in range(items[item, _ITEMS_BEFORE], used[ITEMS]):
            chart.slots[items[later, _SLOT]] = 0
        used[ITEMS], used[EDGES] = items[item, _ITEMS_BEFORE], items[item, _EDGES_BEFORE]
    return item


@inline_kernel
def _fill_chart(query: Query, composed: Composed, chart: Chart, word: Ints, item: int) -> int:
    """Resume at `item`. Return the final item: 0 if there is none, `NOTHING` on overflow."""
    lexicon, moves, pool, used = query.lexicon, composed.moves, composed.pool, composed.used
    items, final = chart.items, 0
    while item < used[ITEMS]:
        node, state = wide(items[item, _NODE]), wide(items[item, _STATE])
        position, items[item, _LOOKAHEAD] = wide(items[item, _POSITION]), NOTHING
        items[item, _ITEMS_BEFORE], items[item, _EDGES_BEFORE] = used[ITEMS], used[EDGES]
        arc, last = lexicon.first[node], lexicon.first[node + 1]
        if position == len(word):
            final, item = item, item + 1
            continue
        if composed.rows[state] == NOTHING and not expand_state(query.cascade, composed, state):
            return NOTHING
        while arc < last and lexicon.arcs[arc, INPUT] == NOTHING:
            if used[EDGES] + 1 >= len(chart.edges):
                return NOTHING
            option, target = wide(lexicon.arcs[arc, LABEL]), wide(lexicon.arcs[arc, TARGET])
            edge = (item, option, wide(NOTHING))
            _add_edge(chart, used, edge, (target, state, position), query.prices[option])
            arc += 1
        lowest = arc
        if arc < last:
            items[item, _LOOKAHEAD] = position
        for is_reading in range(2 if arc < last else 0):
            row, symbol, arc = (
                composed.rows[state],
                word[position] if is_reading else SILENT,
                lowest,
            )
            # Moves and arcs are both sorted by what they read.
            for move in range(composed.filed[row, symbol], composed.filed[row, symbol + 1]):
                reads = moves[move, READS]
                if reads > lexicon.arcs[arc, INPUT]:
                    if reads > lexicon.arcs[last - 1, INPUT]:
                        break
                    arc = find_first_arc(lexicon, node, wide(reads))
                if reads != lexicon.arcs[arc, INPUT]:
                    continue
                fits, reached, price = True, position, 0.0
                for index in range(moves[move, WRITES], moves[move, SITES]):
                    # Only the last symbol written can be the end, so this stays inside the word.
                    fits = fits and pool[index] == word[reached]
                    reached += 1
                items[item, _LOOKAHEAD] = max(items[item, _LOOKAHEAD], reached - 1)
                if not fits:
                    continue
                if used[EDGES] + 1 >= len(chart.edges):
                    return NOTHING
                for index in range(moves[move, SITES], moves[move, STOP]):
                    price += query.prices[pool[index]]
                after = (
                    wide(lexicon.arcs[arc, TARGET]),
                    wide(moves[move, REACHES]),
                    reached,
                )
                _add_edge(chart, used, (item, wide(NOTHING), wide(move)), after, price)
        item += 1
    return final


@inline_kernel
def _relax_edges(chart: Chart, used: Longs) -> None:
    """Bellman-Ford. Edges were added breadth first, so one pass is nearly always enough."""
    for item in range(used[ITEMS]):
        chart.cheapest[item] = np.inf if item else 0.0
    again = True
    while again:
        again = False
        for edge in range(used[EDGES]):
            source, target = chart.edges[edge, _FROM], chart.edges[edge, _TO]
            bits = chart.cheapest[source] + chart.prices[edge]
            if bits < chart.cheapest[target]:
                chart.cheapest[target] = bits
                again |= target < source


@inline_kernel
def _record_path(composed: Composed, chart: Chart, found: Found, depth: int) -> bool:
    """Append the path on the stack to `found`; return False on overflow."""
    size = composed.used[OPTIONS]
    for step in range(depth, -1, -1):
        if size + MAX_MOVE_LENGTH >= len(found.options):
            return False
        option, move = (
            chart.edges[chart.stack[step], _OPTION],
            chart.edges[chart.stack[step], _MOVE],
        )
        if move == NOTHING:
            found.options[size] = option
            size += 1
        else:
            for index in range(composed.moves[move, SITES], composed.moves[move, STOP]):
                found.options[size] = composed.pool[index]
                size += 1
    found.ends[composed.used[PATHS]] = composed.used[OPTIONS] = size
    composed.used[PATHS] += 1
    return True


@inline_kernel
def _enumerate_paths(
    composed: Composed, chart: Chart, found: Found, final: int, margin: float, max_paths: int
) -> int:
    """Record up to `max_paths` paths within the margin, backwards from the final item."""
    stack, spent, count, depth = chart.stack, chart.spent, 0, 0
    bound = chart.cheapest[final] + margin + TIE
    stack[0], spent[0] = chart.items[final, _INCOMING], 0.0
    while depth >= 0 and count < max_paths:
        edge = stack[depth]
        if edge == NOTHING:
            depth -= 1
        else:
            source, bits = chart.edges[edge, _FROM], spent[depth] + chart.prices[edge]
            if bits + chart.cheapest[source] <= bound and depth < composed.used[ITEMS]:
                if source:
                    depth += 1
                    stack[depth], spent[depth] = chart.items[source, _INCOMING], bits
                    continue
                found.bits[composed.used[PATHS]] = bits
                if not _record_path(composed, chart, found, depth):
                    return NOTHING
                count += 1
        if depth >= 0:
            stack[depth] = chart.edges[stack[depth], _NEXT]
    return count


@lean_kernel
def parse_words(query: Query, composed: Composed, chart: Chart, found: Found, start: int) -> int:
    """Parse from word `start` until a buffer is full; return the first word not parsed."""
    used, (first, symbols) = composed.used, query.words
    intern_state(composed, query.cascade.initial)
    used[STAMP] += used[ITEMS] + 1
    used[ITEMS], used[EDGES] = 1, 0
    chart.items[0, _NODE] = chart.items[0, _STATE] = chart.items[0, _POSITION] = 0
    last = symbols[:0]
    for number in range(start, len(first) - 1):
        word = symbols[first[number] : first[number + 1]]
        item = _rewind_chart(chart, used, last, word) if number > start else 0
        final, last = _fill_chart(query, composed, chart, word, item), word
        paths, options, margin = used[PATHS], used[OPTIONS], query.margin
        found.edge_budget[0] -= used[EDGES]
        is_full = paths + query.max_paths > len(found.words)
        if final == NOTHING or is_full or found.edge_budget[0] < 0:
            return number
        if final:
            _relax_edges(chart, used)
        while final:
            count = _enumerate_paths(composed, chart, found, final, margin, query.max_paths)
            if count != NOTHING and (count < query.max_paths or margin == 0):
                break
            used[PATHS], used[OPTIONS] = paths, options
            if count == NOTHING:
                return number
            margin = 0.75 * margin if margin > 1 else 0.0
        for path in range(paths, used[PATHS]):
            found.words[path] = number
    return len(first) - 1
