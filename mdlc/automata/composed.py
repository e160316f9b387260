"""The composition of ordered rules, computed lazily.

A state is the vector of each rule's state. Its moves are computed when a word first reaches it,
and indexed by the first symbol that they write.
"""

from typing import NamedTuple

from mdlc.automata.kernel import inline_kernel, wide
from mdlc.automata.transducer import (
    BOUNDARY_SYMBOL,
    INPUT,
    INSERTED,
    LABEL,
    NOTHING,
    OUTPUT,
    TARGET,
    Ints,
    Longs,
    Transducer,
)

MAX_MOVE_LENGTH = 250
"""The segments written and the optional sites met when the rules read one symbol."""

SILENT = BOUNDARY_SYMBOL
"""The index key of the moves that write nothing; no word contains this symbol."""

STATES, EXPANDED, MOVES, POOL, ITEMS, EDGES, STAMP, PATHS, OPTIONS = range(9)
"""What `used` counts, here and in the chart."""
READS, _FILED, WRITES, SITES, STOP, REACHES = range(6)


class Cascade(NamedTuple):
    layers: Transducer
    """Every rule's states, side by side."""
    initial: Ints
    options: Ints
    """For each layer, the option to which a site's label is added; `NOTHING` if obligatory."""
    symbols: int
    fanout: int
    """The most arcs of one state that read one symbol."""


class Composed(NamedTuple):
    vectors: Ints
    slots: Ints
    """A hash table of states, each plus one."""
    rows: Ints
    """For each state, its row of `filed`, or `NOTHING` until it is expanded."""
    filed: Ints
    """By row and first symbol written, where those moves start."""
    moves: Ints
    pending_moves: Ints
    """One state's moves before they are indexed."""
    pool: Ints
    """Each move's surface symbols, and then its options."""
    threads: Ints
    used: Longs


@inline_kernel
def find_first_arc(machine: Transducer, state: int, symbol: int) -> int:
    low, high = machine.first[state], machine.first[state + 1]
    while low < high:
        middle = (low + high) >> 1
        if machine.arcs[middle, INPUT] < symbol:
            low = middle + 1
        else:
            high = middle
    return low  # type: ignore[no-any-return]


@inline_kernel
def intern_state(composed: Composed, vector: Ints) -> int:
    width, slot = composed.vectors.shape[1], 0
    for layer in range(width):
        slot = (slot * 1_000_003 + vector[layer]) & 0xFFFFFFFF
    while True:
        slot = (slot + 1) & (len(composed.slots) - 1)
        state = composed.slots[slot] - 1
        if state == NOTHING:
            state = composed.used[STATES]
            composed.used[STATES] += 1
            composed.slots[slot], composed.rows[state] = state + 1, NOTHING
            for layer in range(width):
                composed.vectors[state, layer] = vector[layer]
        same = True
        for layer in range(width):
            same &= composed.vectors[state, layer] == vector[layer]
        if same:
            return state  # type: ignore[no-any-return]


@inline_kernel
def _advance_thread(cascade: Cascade, threads: Ints, top: int) -> int:
    """Feed the top thread's next symbol to its layer, forking at a branch; return the new top.

    A thread is each layer's state, a waiting symbol for each layer and for the surface (two
    deep), the length of its record, and the record: symbols, and options as negative numbers.
    """
    width, arcs = len(cascade.initial), cascade.layers.arcs
    length = 3 * width + 2
    index = length - 1
    while index >= width and threads[top, index] == NOTHING:
        index -= 1
    if index < width:
        return -2 - top
    layer, symbol = (index - width) >> 1, threads[top, index]
    threads[top, index] = NOTHING
    if layer == width:
        if symbol != BOUNDARY_SYMBOL:
            threads[top, length] += 1
            threads[top, length + threads[top, length]] = symbol
        return top
    first = find_first_arc(cascade.layers, wide(threads[top, layer]), wide(symbol))
    forks = find_first_arc(cascade.layers, wide(threads[top, layer]), wide(symbol + 1)) - first
    for fork in range(forks - 1, -1, -1):
        thread, arc = top + fork, first + fork
        for column in range(length + threads[top, length] + 1 if fork else 0):
            threads[thread, column] = threads[top, column]
        threads[thread, layer] = arcs[arc, TARGET]
        threads[thread, width + 2 * layer + 2] = arcs[arc, OUTPUT]
        threads[thread, width + 2 * layer + 3] = arcs[arc, INSERTED]
        if arcs[arc, LABEL] != NOTHING and cascade.options[layer] != NOTHING:
            threads[thread, length] += 1
            option = cascade.options[layer] + arcs[arc, LABEL]
            threads[thread, length + threads[thread, length]] = -1 - option
    return top + forks - 1


@inline_kernel
def _buffer_move(composed: Composed, thread: Ints, symbol: int, move: Ints) -> None:
    length, pool, size = 3 * composed.vectors.shape[1] + 2, composed.pool, composed.used[POOL]
    move[READS], move[WRITES], move[REACHES] = symbol, size, intern_state(composed, thread)
    for options in range(2):
        move[SITES] = size
        for column in range(length + 1, length + 1 + thread[length]):
            if (thread[column] < 0) == options:
                pool[size] = -1 - thread[column] if options else thread[column]
                size += 1
    move[_FILED] = pool[move[WRITES]] if move[SITES] > move[WRITES] else SILENT
    move[STOP] = composed.used[POOL] = size


@inline_kernel
def expand_state(cascade: Cascade, composed: Composed, state: int) -> bool:
    """Compute the moves of `state`; return False on overflow."""
    width, threads, used, count = len(cascade.initial), composed.threads, composed.used, 0
    for symbol in range(cascade.symbols):
        for column in range(3 * width + 2):
            threads[0, column] = composed.vectors[state, column] if column < width else NOTHING
        threads[0, width], threads[0, 3 * width + 2], top = symbol, 0, 0
        while top >= 0:
            if (
                top + cascade.fanout >= len(threads)
                or threads[top, 3 * width + 2] >= MAX_MOVE_LENGTH
                or count == len(composed.pending_moves)
                or used[MOVES] + count == len(composed.moves)
                or used[STATES] == len(composed.rows)
                or used[POOL] + MAX_MOVE_LENGTH > len(composed.pool)
                or used[EXPANDED] == len(composed.filed)
            ):
                return False
            top = _advance_thread(cascade, threads, top)
            if top < NOTHING:
                _buffer_move(composed, threads[-2 - top], symbol, composed.pending_moves[count])
                top, count = -3 - top, count + 1
    filed = composed.filed[used[EXPANDED]]
    for symbol in range(len(filed)):
        filed[symbol] = 0 if symbol else used[MOVES]
    for move in range(count):
        filed[composed.pending_moves[move, _FILED]] += 1
    for symbol in range(1, len(filed)):
        filed[symbol] += filed[symbol - 1]
    for move in range(count - 1, -1, -1):
        filed[composed.pending_moves[move, _FILED]] -= 1
        for column in range(REACHES + 1):
            composed.moves[filed[composed.pending_moves[move, _FILED]], column] = (
                composed.pending_moves[move, column]
            )
    composed.rows[state] = used[EXPANDED]
    used[EXPANDED] += 1
    used[MOVES] += count
    return True
