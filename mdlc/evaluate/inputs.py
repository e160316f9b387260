"""Every input that a lexicon without loops gives the phonology, by number."""

from collections.abc import Iterator
from graphlib import TopologicalSorter

import numpy as np

from mdlc.automata.transducer import NOTHING, Longs, Packed, compute_offsets
from mdlc.model.choices import Choices
from mdlc.model.diagnostic import LimitError, MdlError
from mdlc.model.graph import find_coreachable, find_reachable, loop_in
from mdlc.model.lexicon import FINAL, Hmm, Lexicon

MAX_INPUTS = 20_000_000
BATCH = 1 << 16


class NumberedPaths:
    """The paths through the choice points, in an order that does not depend on the listing's."""

    def __init__(self, lexicon: Lexicon, choices: Choices) -> None:
        self._first = np.array(choices.first)
        self._sorted = np.array(choices.sorted_options, np.int64)
        self._targets = np.array(choices.targets, np.int64)[self._sorted]
        # The last index is `FINAL`'s. Floats hold every count below the limit exactly.
        below = np.zeros(len(choices.sizes) + 1)
        below[FINAL] = 1
        for point in _sort_points_topologically(lexicon, choices):
            options = slice(choices.first[point], choices.first[point + 1])
            below[point] = min(below[self._targets[options]].sum(), MAX_INPUTS + 1)
        if below[0] > MAX_INPUTS:
            raise LimitError(
                f"the lexicon makes more than {MAX_INPUTS:,} inputs, and a ranking tries each one",
                hint="join slots whose morphemes do not combine freely, or use rules",
            )
        self.count = int(below[0])
        self._before = compute_offsets(below[self._targets].astype(np.int64))

    def compute_options(self, numbers: Longs) -> Packed:
        taken = []
        alive, rest = np.arange(len(numbers)), numbers
        points, lengths = np.zeros(len(numbers), np.int64), np.zeros(len(numbers), np.int64)
        while len(alive):
            rest = rest + self._before[self._first[points]]
            options = np.searchsorted(self._before, rest, "right") - 1
            taken.append((alive, options))
            lengths[alive] += 1
            going = self._targets[options] != FINAL
            rest, points = (rest - self._before[options])[going], self._targets[options][going]
            alive = alive[going]
        first = compute_offsets(lengths)
        items = np.full(first[-1], NOTHING, np.int32)
        for step, (alive, options) in enumerate(taken):
            items[first[alive] + step] = self._sorted[options]
        return Packed(first, items)

    def iterate_batches(self) -> Iterator[Packed]:
        """Yield the options of all paths in order, `BATCH` paths at a time."""
        for start in range(0, self.count, BATCH):
            yield self.compute_options(np.arange(start, min(start + BATCH, self.count)))


def _sort_points_topologically(lexicon: Lexicon, choices: Choices) -> list[int]:
    """The points that lie on some path, each after those that it leads to."""
    after = {
        point: set(choices.targets[choices.first[point] : choices.first[point + 1]])
        for point in range(len(choices.sizes))
    }
    used = (find_reachable([0], after) & find_coreachable(FINAL, after)) - {FINAL}
    links = {point: after[point] & used for point in sorted(used)}
    if points := loop_in(links):
        assert isinstance(lexicon, Hmm)
        loop = [lexicon.states[point // 2] for point in points if point % 2]
        names = " -> ".join(state.name for state in [*loop, loop[0]])
        raise MdlError(
            f"a ranking cannot be run over a lexicon with a loop: {names}",
            loop[0].span,
            "write out the repetitions that you need as states of their own, or use rules",
        )
    return list(TopologicalSorter(links).static_order())
