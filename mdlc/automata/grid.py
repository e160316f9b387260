"""The most harmonic path from an input to a given output: an edit distance that counts violations.

A cell of the grid is so many symbols read and so many written. Markedness sees morpheme boundaries,
which edits can move, so a cell has an item for each state in which some path to the cell ends.
"""

from typing import NamedTuple

from mdlc.automata.acceptors import Acceptor
from mdlc.automata.edits import SILENCE, Edits
from mdlc.automata.harmony import Sites
from mdlc.automata.kernel import inline_kernel, lean_kernel, wide
from mdlc.automata.transducer import (
    BOUNDARY_SYMBOL,
    END_SYMBOL,
    NOTHING,
    TARGET,
    Ints,
    Longs,
    Packed,
)
from mdlc.model.form import FIRST

_STATE, _PREVIOUS, _READ, _WRITTEN, COSTS = range(5)
"""An item's columns. Its costs are each constraint's violations, and then the number of edits."""


class CostModel(NamedTuple):
    markedness: Acceptor
    marks: Ints
    """[arc, cost]: what each arc adds."""
    edits: Edits
    ranks: Longs
    """The constraint that each clause of faithfulness belongs to."""


class Pairs(NamedTuple):
    first: Longs
    sites: Sites
    outputs: Packed


class Grid(NamedTuple):
    cells: Ints
    """The first item of each cell, row by row."""
    items: Ints


class Aligned(NamedTuple):
    """A pair has one slot for a step per symbol. Unused slots are not written."""

    read: Ints
    written: Ints
    costs: Ints
    """[pair, cost]; not written where GEN cannot make the output."""


@inline_kernel
def _initialize_item(cost_model: CostModel, items: Ints, new: int, site: int) -> None:
    """Give a new item its state and costs, from the previous item and what it reads and writes."""
    (classes, (first, arcs)), edits = cost_model.markedness, cost_model.edits
    previous, written = items[new, _PREVIOUS], items[new, _WRITTEN]
    arc = first[items[previous, _STATE]] + (SILENCE if written == NOTHING else classes[written])
    items[new, _STATE] = arcs[arc, TARGET]
    for column in range(COSTS, items.shape[1]):
        items[new, column] = items[previous, column] + cost_model.marks[arc, column - COSTS]
    if items[new, _READ] != written:
        items[new, items.shape[1] - 1] += 1
        for clause in range(len(cost_model.ranks)):
            is_violated = (
                edits.site_matches[site, clause] & edits.penalised[max(written, END_SYMBOL), clause]
            )
            items[new, COSTS + cost_model.ranks[clause]] += is_violated


@inline_kernel
def _keep_best(items: Ints, oldest: int, new: int) -> int:
    """Merge the new item with the cell's item of the same state; return the number of items."""
    rival, column = oldest, COSTS
    while items[rival, _STATE] != items[new, _STATE]:
        rival += 1
    if rival == new:
        return new + 1
    while column < items.shape[1] - 1 and items[new, column] == items[rival, column]:
        column += 1
    if items[new, column] < items[rival, column]:
        for column in range(items.shape[1]):
            items[rival, column] = items[new, column]
    return new


@inline_kernel
def _is_step_allowed(edits: Edits, source: int, result: int, reads: int, writes: int) -> bool:
    """Whether a step may take the next symbol of the input, of the output, or of both."""
    if not reads:
        return edits.insert and source != BOUNDARY_SYMBOL and result >= FIRST
    if not writes:
        return source == BOUNDARY_SYMBOL or (edits.delete and source >= FIRST)
    return source == result or (edits.substitute and min(source, result) >= FIRST)


@inline_kernel
def _fill_grid(
    cost_model: CostModel, sites: Sites, start: int, end: int, output: Ints, grid: Grid
) -> int:
    """Return the item count, or 0 on overflow. Among equal paths, edits come early."""
    (cells, items), width, used = grid, len(output) + 1, wide(1)
    cells[0] = 0
    for cell in range(1, (end - start + 1) * width):
        cells[cell], row, column = used, cell // width, cell % width
        for way in range(3):
            reads, writes = wide(way != 2), wide(way != 1)
            at, done, origin = start + row - reads, column - writes, cell - reads * width - writes
            if not (start <= at < end and 0 <= done < len(output)):
                continue
            source, result = wide(sites.symbols[at]), wide(output[done])
            if not _is_step_allowed(cost_model.edits, source, result, reads, writes):
                continue
            site = wide(sites.segments[at] if reads else sites.gaps[at])
            silent = BOUNDARY_SYMBOL if source == BOUNDARY_SYMBOL else NOTHING
            for previous in range(cells[origin], cells[origin + 1]):
                if used == len(items):
                    return 0
                items[used, _PREVIOUS], items[used, _READ] = previous, source if reads else NOTHING
                items[used, _WRITTEN] = result if writes else silent
                _initialize_item(cost_model, items, used, site)
                used = _keep_best(items, wide(cells[cell]), used)
    return used


@lean_kernel
def align_pairs(
    cost_model: CostModel, pairs: Pairs, grid: Grid, aligned: Aligned, done: int
) -> int:
    """Resume at pair `done` until the grid overflows; return the first pair not aligned."""
    (cells, items), (first, symbols) = grid, pairs.outputs
    for column in range(items.shape[1]):
        items[0, column] = 0
    for pair in range(done, len(first) - 1):
        start, end = pairs.first[pair], pairs.first[pair + 1]
        output = symbols[first[pair] : first[pair + 1]]
        size = (end - start + 1) * (len(output) + 1)
        used = (
            _fill_grid(cost_model, pairs.sites, start, end, output, grid)
            if size <= len(cells)
            else 0
        )
        if not used:
            return pair
        item, index = wide(cells[size - 1]), end + first[pair + 1]
        if item == used:
            continue
        for column in range(COSTS, items.shape[1]):
            aligned.costs[pair, column - COSTS] = items[item, column]
        while item:
            index -= 1
            aligned.read[index], aligned.written[index] = items[item, _READ], items[item, _WRITTEN]
            item = wide(items[item, _PREVIOUS])
    return len(first) - 1
