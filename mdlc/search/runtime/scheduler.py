"""Advances islands, round after round, within a budget of steps and a deadline.

The slices of work depend only on the islands and the budget. Workers decide only when they run.
"""

import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Protocol

from mdlc.model.grammar import Grammar
from mdlc.search.problem import Island, Problem, Scored, Strategy
from mdlc.search.runtime.background import POLL_SECONDS, call_interruptibly


class Slice(NamedTuple):
    """The arguments of one `Strategy.advance`."""

    island: Island
    steps: int | None
    until: float


@dataclass(frozen=True)
class Job:
    """What every slice shares. A worker receives it once."""

    strategy: Strategy
    problem: Problem

    def advance(self, work: Slice) -> Island:
        if time.time() >= work.until:
            return work.island
        return self.strategy.advance(self.problem, *work)


class Workers(Protocol):
    def submit(self, work: Slice) -> Future[Island]: ...

    def poll(self, pending_count: int) -> None:
        """Called regularly while `pending_count` slices are unfinished. Raises if workers fail."""


class Deadlines(NamedTuple):
    """Values of `time.time()`."""

    soft: float
    """Islands return their partial results."""
    hard: float
    """Results that have not arrived are discarded."""


@dataclass(frozen=True)
class Run:
    """The state of a search between two slices, as a checkpoint stores it."""

    islands: tuple[Island, ...] | None
    """None before the strategy has started, and empty once it has finished."""
    earlier_best: Scored
    earlier_steps: int = 0
    """The steps of the rounds before this one."""
    restart: Grammar | None = None
    """Replaces the starting grammar, after a migration has discarded the islands."""

    @property
    def is_finished(self) -> bool:
        return self.islands == ()

    @property
    def steps(self) -> int:
        return self.earlier_steps + sum(island.steps for island in self.islands or ())

    @property
    def best(self) -> Scored:
        """A tie goes to the earliest round, and then to the first island."""
        found = [self.earlier_best, *(island.best for island in self.islands or () if island.best)]
        return min(found, key=lambda scored: scored.score.total)


def run_rounds(job: Job, run: Run, workers: Workers, deadlines: Deadlines) -> Iterator[Run]:
    """Yield the state after each slice, and every `POLL_SECONDS` while slices run."""
    strategy, problem, budget = job.strategy, job.problem, job.problem.start.search.steps
    while not run.is_finished and time.time() < deadlines.soft:
        if budget is not None and run.steps >= budget:
            return
        if run.islands and not all(island.done for island in run.islands):
            limits = _share_steps(run.islands, budget and budget - run.earlier_steps)
            for islands in _advance_islands(list(run.islands), limits, workers, deadlines):
                yield (run := replace(run, islands=islands))
            continue
        create_islands = partial(strategy.start, problem)
        if run.islands:
            create_islands = partial(strategy.regroup, problem, run.islands)
        with suppress(TimeoutError):
            islands = tuple(call_interruptibly(create_islands, deadlines.hard))
            yield (run := Run(islands, run.best, run.steps, run.restart))


def _share_steps(islands: tuple[Island, ...], budget: int | None) -> dict[int, int | None]:
    """Return the step count that each unfinished island may reach, within the round's `budget`."""
    active = [index for index, island in enumerate(islands) if not island.done]
    if budget is None:
        return dict.fromkeys(active)
    remaining = budget - sum(island.steps for island in islands)
    while True:
        share, extra = divmod(remaining + sum(islands[i].steps for i in active), len(active))
        limits = {index: share + (rank < extra) for rank, index in enumerate(active)}
        within_limit = [index for index in active if islands[index].steps <= limits[index]]
        if within_limit == active:
            return dict(limits)
        active = within_limit


def _advance_islands(
    islands: list[Island], limits: dict[int, int | None], workers: Workers, deadlines: Deadlines
) -> Iterator[tuple[Island, ...]]:
    """Advance each island, independently of the others, until it is done or reaches its limit."""
    pending: dict[Future[Island], int] = {}

    def submit_next_slice(index: int) -> None:
        island, limit = islands[index], limits[index]
        steps = None if limit is None else limit - island.steps
        if not island.done and steps != 0 and time.time() < deadlines.soft:
            pending[workers.submit(Slice(island, steps, deadlines.soft))] = index

    for index in limits:
        submit_next_slice(index)
    while pending and (remaining := deadlines.hard - time.time()) > 0:
        workers.poll(len(pending))
        for future in wait(pending, min(POLL_SECONDS, remaining), FIRST_COMPLETED).done:
            index = pending.pop(future)
            islands[index] = future.result()
            submit_next_slice(index)
        yield tuple(islands)
