"""The cheapest ranking that resolves a set of comparisons.

This is Tesar and Smolensky's Recursive Constraint Demotion: any constraint that prefers no loser
may go next. A beam search chooses among those, so as to spend few bits.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlc.automata.edits import Flags
from mdlc.automata.transducer import Floats, Longs

_Sets = NDArray[np.uint64]


class Demotion(NamedTuple):
    order: list[int]
    unresolved: Flags
    """The comparisons that no ranking of these constraints gets right along with the rest."""


def demote_constraints(excess: Longs, bits: Floats, beam_width: int) -> Demotion:
    """`excess[comparison, constraint]` is the loser's violations less the winner's."""
    unresolved = np.ones(len(excess), np.bool_)
    while unresolved.any():
        prefers_no_loser = ~(excess[unresolved] < 0).any(axis=0)
        decided = unresolved & (excess[:, prefers_no_loser] > 0).any(axis=1)
        if not decided.any():
            return Demotion([], unresolved)
        unresolved &= ~decided

    wins, loses = _pack_columns(excess > 0), _pack_columns(excess < 0)
    kinds = {
        (wins[c].tobytes(), loses[c].tobytes()): c for c in np.argsort(bits, kind="stable")[::-1]
    }
    useful = np.array(sorted(kinds.values()), np.int64)
    everything = _pack_columns(np.ones((len(excess), 1), np.bool_))
    order = _search_orders(wins[useful], loses[useful], bits[useful], everything, beam_width)
    return Demotion(useful[order].tolist(), unresolved)


def _pack_columns(flags: Flags) -> _Sets:
    """Return for each column the bit set of its rows."""
    padded = np.zeros((flags.shape[1], -(-len(flags) // 64) * 64), np.bool_)
    padded[:, : len(flags)] = flags.T
    return np.packbits(padded, axis=1).view(np.uint64)


def _search_orders(
    wins: _Sets, loses: _Sets, bits: Floats, remaining: _Sets, beam_width: int
) -> list[int]:
    orders: list[list[int]] = [[]]
    if not remaining.any():
        return []
    order_bits, best, best_bits = np.zeros(1), orders[0], np.inf
    # Comparisons repeat each other, so each constraint about halves the remaining ones.
    bits_per_halving = float(np.median(bits)) * 0.8
    while orders:
        after = remaining[:, None] & ~wins
        counts = np.bitwise_count(after).sum(axis=2)
        is_excluded = (remaining[:, None] & loses).any(axis=2) | (after == remaining[:, None]).all(
            axis=2
        )
        cost = np.where(is_excluded, np.inf, order_bits[:, None] + bits)
        finished = np.where(counts == 0, cost, np.inf)
        if finished.min() < best_bits:
            state, constraint = divmod(int(finished.argmin()), len(bits))
            best, best_bits = [*orders[state], constraint], finished.min()
        estimates = np.where(
            cost < best_bits, cost + bits_per_halving * np.log2(1 + counts), np.inf
        ).ravel()
        kept: dict[bytes, tuple[int, int]] = {}
        for cell in np.argsort(estimates, kind="stable")[: 8 * beam_width].tolist():
            if estimates[cell] == np.inf or len(kept) == beam_width:
                break
            kept.setdefault(after[divmod(cell, len(bits))].tobytes(), divmod(cell, len(bits)))
        orders = [[*orders[state], constraint] for state, constraint in kept.values()]
        states, constraints = np.array(list(kept.values()), np.int64).reshape(-1, 2).T
        remaining, order_bits = after[states, constraints], cost[states, constraints]
    return best
