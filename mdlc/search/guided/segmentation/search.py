"""The state of one search: a model, its random numbers and its budget."""

import time
from collections.abc import Sequence
from math import inf, log

import numpy as np

from mdlc.model.form import Form
from mdlc.model.table import Table
from mdlc.search.guided.segmentation.model import (
    EDGE,
    EMISSIONS,
    STATES_PER_ROLE,
    TRANSITIONS,
    Integers,
    create_model,
)
from mdlc.search.guided.segmentation.parsing import NOISE_SIZE, create_chart
from mdlc.search.guided.segmentation.trials import Batch, run_trials

WORK_PER_SECOND = 21_000_000
"""The units of work that take about one CPU second."""
MIN_GAIN = 1e-6
"""A change that saves fewer bits than this is a rounding error."""

type Write = tuple[Integers, Integers | int]
"""Positions, and the labels to write there."""


class Search:
    def __init__(
        self,
        forms: Sequence[Form],
        table: Table,
        random: np.random.Generator,
        work: float,
        deadline: float,
    ) -> None:
        self.forms, self.table, self.random = forms, table, random
        self.model = model = create_model(forms, table)
        self.add_work(6 * len(model.substrings))
        self.work_limit, self.deadline = work, deadline
        self.word_count = len(model.word_starts) - 1
        self.words = np.repeat(np.arange(self.word_count), np.diff(model.word_starts))
        """The word of each position."""
        self._backup, self._chart = np.zeros_like(model.labels), create_chart()

    @property
    def bits(self) -> float:
        return float(self.model.totals["total_bits"][0])

    @property
    def work(self) -> int:
        return int(self.model.totals["work"][0])

    @property
    def is_exhausted(self) -> bool:
        return self.work >= self.work_limit or time.time() >= self.deadline

    def add_work(self, work: int) -> None:
        self.model.totals["work"] += work

    def set_token_bits(self, bits: float) -> None:
        """Add `bits` to the length for each token, instead of the previous value."""
        totals = self.model.totals
        totals["total_bits"] += (bits - totals["token_bits"]) * totals["token_count"]
        totals["token_bits"] = bits

    def list_states(self, role: int, used: bool = True) -> Integers:
        states = role * STATES_PER_ROLE + np.arange(STATES_PER_ROLE)
        selected: Integers = states[(self.model.points["visits"][EMISSIONS + states] > 0) == used]
        return selected

    def set_labels(self, labels: Integers) -> None:
        """Replace the labels; a word whose `labels` are all 0 keeps its own."""
        positions = np.flatnonzero(labels != self.model.labels)
        self.try_edits(np.zeros_like(positions), (positions, labels[positions]), min_gain=-inf)

    def try_edits(
        self, keys: Integers, *writes: Write, best_first: bool = True, min_gain: float = MIN_GAIN
    ) -> bool:
        """Make one trial of the rows with each key; return whether any trial was kept.

        With `best_first`, all are measured first and then applied by descending gain.
        """
        if not len(keys):
            return False
        positions = np.concatenate([positions for positions, _ in writes])
        labels = np.concatenate([np.broadcast_to(labels, len(keys)) for _, labels in writes])
        keys = np.tile(keys, len(writes))
        order = np.lexsort((positions, keys))
        batch = self._build_batch(
            keys[order], self.words[positions[order]], positions[order], labels[order]
        )
        if best_first and len(batch.starts) > 1:
            run_trials(self.model, self._chart, batch, True, inf)
            kept = np.argsort(-batch.gains, kind="stable")[: (batch.gains > min_gain).sum()]
            batch = batch._replace(
                starts=batch.starts[kept], ends=batch.ends[kept], gains=batch.gains[kept]
            )
        run_trials(self.model, self._chart, batch, True, min_gain)
        return bool((batch.gains > min_gain).any())

    def try_reparses(
        self,
        keys: Integers,
        words: Integers,
        banned: tuple[Integers, Integers] | None = None,
        closed_states: Sequence[int] | Integers = (),
        temperature: float = 0,
        min_gain: float = MIN_GAIN,
    ) -> None:
        """Make one trial, in random order, of parsing the `words` with each key again.

        `banned` has for each row a node and a state that the word may not use, and no word may
        add an entry to `closed_states`.
        """
        if not len(keys):
            return
        ranks = self.random.permutation(keys.max() + 1)[keys] * self.word_count
        ranks += self.random.permutation(self.word_count)[words]
        rows = np.unique(ranks, return_index=True)[1]
        nodes, states = banned or (np.zeros_like(keys), np.zeros_like(keys))
        batch = self._build_batch(keys[rows], words[rows], nodes[rows], states[rows])
        used = np.flatnonzero(self.model.points["visits"][EMISSIONS:TRANSITIONS])
        chart = self._chart._replace(states=np.append(EDGE, used[~np.isin(used, closed_states)]))
        if temperature:
            chart = chart._replace(
                noise=-temperature / log(2) * self.random.gumbel(size=NOISE_SIZE)
            )
        run_trials(self.model, chart, batch, False, min_gain)

    def _build_batch(
        self, keys: Integers, words: Integers, positions: Integers, labels: Integers
    ) -> Batch:
        bounds = np.concatenate([[0], np.flatnonzero(np.diff(keys)) + 1, [len(keys)]])
        gains = np.zeros(len(bounds) - 1)
        return Batch(bounds[:-1], bounds[1:], words, positions, labels, gains, self._backup)
