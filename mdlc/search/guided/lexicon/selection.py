"""Choosing one derivation for each word so that lexicon and data together are short.

The lexicon is whatever the chosen derivations use, so this is a facility location problem. It is
solved by local search: reassign one word; close an option and reassign its words; open an option,
assign it every word that can take it, and let those that were cheaper before return.

The bits of a choice point follow from its counts, so each move is priced in constant time an
option. These are incremental estimates of the codes; the caller scores the result exactly.
"""

from collections.abc import Sequence
from math import ceil, lgamma
from typing import NamedTuple

import numpy as np

from mdlc.automata.kernel import inline_kernel, inner_kernel, lean_kernel, wide
from mdlc.automata.transducer import NOTHING, Floats, Ints, Longs, Packed

SUCCESSORS, MORPHEMES, SITES = range(3)
"""What a point chooses among."""

_MIN_GAIN = -1e-6
_CLOSING_MARGIN = 100
"""Closing an option is abandoned once it costs this many bits more than it could save."""
_MAX_BULK_HOLDERS = 64
"""An option with more holders than this is not assigned further words in bulk once it is open."""


class Lattice(NamedTuple):
    first: Longs
    """Word `w` has derivations `first[w]` to `first[w + 1]`."""
    options: Packed
    weights: Longs
    tie_bits: Floats
    """For each derivation, the bits that pick its word among the winners of a ranking."""


class Costs(NamedTuple):
    """All bits are weighted, except `log_factorials`."""

    points: Longs
    listing: Floats
    """For each option, the bits of listing it in the lexicon."""
    kinds: Longs
    opening: Floats
    """For each point, the bits of its state, paid if any word visits it."""
    is_adaptive: bool
    is_whole: bool
    lexicon: float
    data: float
    log_factorials: Floats


class Workspace(NamedTuple):
    holders: Packed
    """For each option, the words that have derivations with it and without it."""
    chosen: Longs
    counts: Longs
    visits: Longs
    used: Longs
    bits: Floats
    moved: Longs
    previous: Longs
    """For each word in `moved`, its derivation before the move being tried; else `NOTHING`."""
    undo_log: Longs
    last_sweep: Longs
    """For each word, the sweep in which it last moved."""
    cached_prices: Floats
    """For each option, what it would add to the word that is being moved."""
    cache_keys: Longs
    """The move for which each cached price is valid; last, the number of the current move."""


def select_derivations(
    lattice: Lattice,
    cost_passes: Sequence[Costs],
    chosen: Longs,
    max_sweeps: int,
    random: np.random.Generator,
) -> int:
    """Improve `chosen`, each word's derivation, in place under each of `cost_passes` in turn.

    Return how many times a word was reassigned, as a measure of the work.
    """
    option_count, point_count = len(cost_passes[0].points), len(cost_passes[0].kinds)
    holders = Packed(np.zeros(option_count + 1, np.int64), np.empty_like(lattice.options.items))
    is_essential, scratch = np.zeros(option_count, np.int32), np.zeros((3, option_count), np.int64)
    _index_holders(lattice.first, lattice.options, holders, is_essential, scratch)
    holder_counts, jitter = np.diff(holders.first), random.uniform(0.8, 1.25, option_count)
    order = np.argsort(-holder_counts * cost_passes[0].listing * jitter, kind="stable")
    order = order[holder_counts[order] > 1]
    move_count = 0
    for costs in cost_passes:
        work = Workspace(
            holders=holders,
            chosen=chosen,
            counts=np.zeros(option_count, np.int64),
            visits=np.zeros(point_count, np.int64),
            used=np.zeros(point_count, np.int64),
            bits=np.zeros(point_count),
            moved=np.empty(len(chosen), np.int64),
            previous=np.full(len(chosen), NOTHING, np.int64),
            undo_log=np.empty(2 * len(chosen), np.int64),
            last_sweep=np.zeros(len(chosen), np.int64),
            cached_prices=np.zeros(option_count),
            cache_keys=np.zeros(option_count + 1, np.int64),
        )
        _improve_selection(lattice, costs, work, order, is_essential, max_sweeps)
        move_count += int(work.cache_keys[-1])
    return move_count


@inline_kernel
def _get_log_factorial(costs: Costs, number: int) -> float:
    if number < len(costs.log_factorials):
        return costs.log_factorials[number]  # type: ignore[no-any-return]
    return lgamma(number + 1.0) * 1.4426950408889634


@inline_kernel
def _count_point_bits(costs: Costs, point: int, visits: int, used: int) -> float:
    if visits == 0:
        return 0.0
    kind, log_used = costs.kinds[point], _get_log_factorial(costs, used)
    log_previous = _get_log_factorial(costs, used - 1)
    bits: float = costs.opening[point]
    width = 1.0 if kind == SITES else log_used - log_previous
    if not costs.is_adaptive:
        return bits + costs.data * visits * (ceil(width - 1e-9) if costs.is_whole else width)
    log_visits, log_previous_visits = (
        _get_log_factorial(costs, visits),
        _get_log_factorial(costs, visits - 1),
    )
    data_bits = (
        log_visits + log_previous_visits - log_previous - _get_log_factorial(costs, visits - used)
    )
    if used > 1 or kind == SITES:
        data_bits += 2 * (log_visits - log_previous_visits) + width
    return bits + costs.data * data_bits - (costs.lexicon * log_used if kind == MORPHEMES else 0.0)


@inline_kernel
def _count_option_change(
    costs: Costs, work: Workspace, option: int, weight: int, keep: bool
) -> float:
    """Return the bits that `weight` more uses of `option` add; `keep` updates the counts."""
    point, count = costs.points[option], work.counts[option]
    opened = (count == 0) - (count + weight == 0)
    visits, used = work.visits[point] + weight, work.used[point] + opened
    bits = _count_point_bits(costs, point, visits, used)
    change: float = bits - work.bits[point] + opened * costs.listing[option]
    if costs.is_adaptive:
        change -= costs.data * (
            _get_log_factorial(costs, count + weight) - _get_log_factorial(costs, count)
        )
    if keep:
        work.counts[option], work.bits[point] = count + weight, bits
        work.visits[point], work.used[point] = visits, used
    return change


@inline_kernel
def _update_counts(
    lattice: Lattice, costs: Costs, work: Workspace, derivation: int, weight: int
) -> float:
    options = lattice.options
    change: float = costs.data * weight * lattice.tie_bits[derivation]
    for index in range(options.first[derivation], options.first[derivation + 1]):
        change += _count_option_change(costs, work, wide(options.items[index]), weight, True)
    return change


@inline_kernel
def _price_derivation(
    lattice: Lattice, costs: Costs, work: Workspace, derivation: int, weight: int
) -> float:
    """Return the bits that `derivation` would add. Option prices are cached for one word."""
    options = lattice.options
    bits: float = costs.data * weight * lattice.tie_bits[derivation]
    cache_key = work.cache_keys[len(work.cached_prices)]
    for index in range(options.first[derivation], options.first[derivation + 1]):
        option = wide(options.items[index])
        if work.cache_keys[option] != cache_key:
            work.cached_prices[option] = _count_option_change(costs, work, option, weight, False)
            work.cache_keys[option] = cache_key
        bits += work.cached_prices[option]
    return bits


@inline_kernel
def _has_option(options: Packed, derivation: int, option: int) -> bool:
    found = False
    for index in range(options.first[derivation], options.first[derivation + 1]):
        found |= options.items[index] == option
    return found


@inner_kernel
def _reassign_word(
    lattice: Lattice,
    costs: Costs,
    work: Workspace,
    word: int,
    derivations: tuple[int, int],
    option: int,
    is_required: bool,
) -> float:
    """Give `word` the cheapest of `derivations` that has `option` exactly if `is_required`."""
    options, weight = lattice.options, lattice.weights[word]
    best, best_bits = work.chosen[word], np.inf
    change = _update_counts(lattice, costs, work, best, -weight)
    work.cache_keys[len(work.cached_prices)] += 1
    for derivation in range(*derivations):
        if option == NOTHING or _has_option(options, derivation, option) == is_required:
            bits = (
                _price_derivation(lattice, costs, work, derivation, weight)
                if derivations[1] - derivations[0] > 1
                else 0.0
            )
            bits += _MIN_GAIN * (derivation == work.chosen[word])
            if bits < best_bits:
                best, best_bits = derivation, bits
    work.chosen[word] = best
    return change + _update_counts(lattice, costs, work, best, weight)


@inline_kernel
def _assign_word(
    lattice: Lattice, costs: Costs, work: Workspace, word: int, derivation: int
) -> float:
    """Give `word` this `derivation` or, for `NOTHING`, its cheapest."""
    if derivation == work.chosen[word]:
        return 0.0
    derivations = (
        (lattice.first[word], lattice.first[word + 1])
        if derivation == NOTHING
        else (derivation, derivation + 1)
    )
    return _reassign_word(lattice, costs, work, word, derivations, NOTHING, False)


@inner_kernel
def _restore_option(lattice: Lattice, costs: Costs, work: Workspace, option: int) -> float:
    """Return all moved words to the now closed `option` that they had, if that is shorter."""
    holders, change, count = work.holders, 0.0, 0
    for index in range(holders.first[option], holders.first[option + 1]):
        word = wide(holders.items[index])
        if work.previous[word] != NOTHING and _has_option(
            lattice.options, work.previous[word], option
        ):
            work.undo_log[count], work.undo_log[count + 1] = word, work.chosen[word]
            change += _assign_word(lattice, costs, work, word, work.previous[word])
            count += 2
    if change < _MIN_GAIN:
        return change
    for index in range(0, count, 2):
        _assign_word(lattice, costs, work, work.undo_log[index], work.undo_log[index + 1])
    return 0.0


@inline_kernel
def _force_word(
    lattice: Lattice,
    costs: Costs,
    work: Workspace,
    word: int,
    option: int,
    is_required: bool,
    change: float,
    count: int,
) -> tuple[float, int]:
    """Reassign `word` once, if `option` requires it; return the new `change` and `count`."""
    if (
        work.previous[word] != NOTHING
        or _has_option(lattice.options, work.chosen[word], option) == is_required
    ):
        return change, count
    work.moved[count], work.previous[word] = word, work.chosen[word]
    derivations = lattice.first[word], lattice.first[word + 1]
    return change + _reassign_word(
        lattice, costs, work, word, derivations, option, is_required
    ), count + 1


@inner_kernel
def _force_holders(
    lattice: Lattice, costs: Costs, work: Workspace, option: int, is_required: bool
) -> tuple[float, int]:
    """Reassign every holder to `option` or away from it. A newly opened stem takes its holders too.

    Return the change in bits, infinite if abandoned, and the number of moved words.
    """
    holders, options, change, count = work.holders, lattice.options, 0.0, 0
    share = work.visits[costs.points[option]] / max(work.used[costs.points[option]], 1)
    max_change = (
        costs.listing[option]
        + 3 * costs.data * share
        + _CLOSING_MARGIN * max(costs.lexicon, costs.data)
    )
    for index in range(holders.first[option], holders.first[option + 1]):
        word, start = wide(holders.items[index]), count
        change, count = _force_word(lattice, costs, work, word, option, is_required, change, count)
        derivation = work.chosen[word]
        for step in range(
            options.first[derivation],
            options.first[derivation + 1] if count > start and not is_required else 0,
        ):
            opened = wide(options.items[step])
            first, last = holders.first[opened], holders.first[opened + 1]
            if (
                opened != option
                and work.counts[opened] == lattice.weights[word]
                and last - first < _MAX_BULK_HOLDERS
            ):
                for other in holders.items[first:last]:
                    change, count = _force_word(
                        lattice, costs, work, wide(other), opened, True, change, count
                    )
        if change > max_change and not is_required:
            return np.inf, count
    return change, count


@inner_kernel
def _try_option(
    lattice: Lattice, costs: Costs, work: Workspace, option: int, is_required: bool, sweep: int
) -> bool:
    """Try opening or closing an option, and keep the outcome if it is shorter."""
    holders, options = work.holders, lattice.options
    change, count = _force_holders(lattice, costs, work, option, is_required)
    for index in range(count if count > 1 and change < np.inf else 0):
        change += _assign_word(lattice, costs, work, work.moved[index], NOTHING)
    for index in range(count if count > 2 and is_required else 0):
        old = work.previous[work.moved[index]]
        for index in range(options.first[old], options.first[old + 1]):
            closed = wide(options.items[index])
            if (
                work.counts[closed] == 0
                and holders.first[closed + 1] - holders.first[closed] < _MAX_BULK_HOLDERS
            ):
                change += _restore_option(lattice, costs, work, closed)
    for index in range(count):
        word = work.moved[index]
        if change < _MIN_GAIN:
            work.last_sweep[word] = sweep
        else:
            _assign_word(lattice, costs, work, word, work.previous[word])
        work.previous[word] = NOTHING
    return change < _MIN_GAIN


@lean_kernel
def _improve_selection(
    lattice: Lattice, costs: Costs, work: Workspace, order: Longs, is_essential: Ints, sweeps: int
) -> None:
    """Improve `work.chosen`, trying the options in `order`. Essential ones are never closed."""
    holders = work.holders
    for word in range(len(lattice.weights)):
        _update_counts(lattice, costs, work, work.chosen[word], lattice.weights[word])
    for sweep in range(1, sweeps + 1):
        improved = False
        for option in order:
            is_affected = False
            for index in range(holders.first[option], holders.first[option + 1]):
                is_affected |= work.last_sweep[holders.items[index]] >= sweep - 1
            if is_affected:
                if (
                    work.counts[option] == 0
                    or holders.first[option + 1] - holders.first[option] < _MAX_BULK_HOLDERS
                ):
                    improved |= _try_option(lattice, costs, work, option, True, sweep)
                if work.counts[option] and not is_essential[option]:
                    improved |= _try_option(lattice, costs, work, option, False, sweep)
        for word in range(len(lattice.weights)):
            is_ambiguous = lattice.first[word + 1] - lattice.first[word] > 1
            if is_ambiguous and _assign_word(lattice, costs, work, word, NOTHING) < _MIN_GAIN:
                improved, work.last_sweep[word] = True, sweep
        if not improved:
            break


@lean_kernel
def _index_holders(
    first: Longs, options: Packed, holders: Packed, is_essential: Ints, scratch: Longs
) -> None:
    """Fill `holders` and `is_essential`, which marks options in all derivations of a word."""
    seen, times, filled = scratch[0], scratch[1], scratch[2]
    for is_second_pass in range(2):
        for word in range(len(first) - 1):
            start, stop = options.first[first[word]], options.first[first[word + 1]]
            for derivation in range(first[word], first[word + 1]):
                for index in range(options.first[derivation], options.first[derivation + 1]):
                    option = options.items[index]
                    times[option] += seen[option] != derivation + 1 + is_second_pass * len(
                        options.first
                    )
                    seen[option] = derivation + 1 + is_second_pass * len(options.first)
            for index in range(start, stop):
                option = options.items[index]
                if times[option] == first[word + 1] - first[word]:
                    is_essential[option] = 1
                elif times[option] and is_second_pass:
                    holders.items[holders.first[option] + filled[option]] = word
                    filled[option] += 1
                elif times[option]:
                    holders.first[option + 1] += 1
                times[option] = 0
        for option in range(0 if is_second_pass else len(is_essential)):
            holders.first[option + 1] += holders.first[option]
