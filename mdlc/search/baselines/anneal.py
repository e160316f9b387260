"""Simulated annealing, as in Rasin (2014), section 3.1.3.

The thesis accepts a neighbour that is Δ bits longer with probability exp(-Δ/T). Drawing the random
number first turns that into a limit on the neighbour's length, at which scoring can stop.

`search.cutoff` is an addition. A repair can arise only while the temperature is high, and the
lexicon soon depends on it, so the first steps of an island show whether the rest are worth taking.
"""

import math
import time
from collections.abc import Sequence

from mdlc.automata.garbage_collection import pause_garbage_collection
from mdlc.model.grammar import Search
from mdlc.search.baselines.mutator import Mutator, sort_lexicon
from mdlc.search.baselines.sampler import Sampler
from mdlc.search.baselines.slices import count_slice_steps, create_scorer
from mdlc.search.problem import Island, Problem


class Anneal:
    """Each island follows the schedule by itself. A step is one neighbour."""

    def start(self, problem: Problem) -> list[Island]:
        grammars, count = (sort_lexicon(problem.start),), problem.start.search.islands or 1
        return [Island(grammars, {"number": number}) for number in range(count)]

    @pause_garbage_collection()
    def advance(self, problem: Problem, island: Island, steps: int | None, until: float) -> Island:
        search, first_step = problem.start.search, island.notes.get("first_step", 0)
        step, end = first_step + island.steps, count_schedule_steps(search)
        if search.cutoff and not first_step:
            end = min(end, search.cutoff)
        last = min(step + count_slice_steps(problem, steps), end)
        sampler = Sampler(problem, island.notes["number"], step)
        mutator, scorer = Mutator(sampler), create_scorer(problem)
        current = shortest = scorer.score_grammar(island.grammars[0])
        while step < last and time.time() < until:
            temperature = search.temperature * search.cooling**step
            limit = current.total - temperature * math.log(1 - sampler.draw_uniform())
            lexicon, phonology = mutator.draw_neighbour(
                current.lexicon.value, current.phonology.value
            )
            neighbour = scorer.get_candidate(lexicon, phonology, current)
            if scorer.score_within(neighbour, current, limit):
                current = neighbour
                if current.total < shortest.total:
                    shortest = current
            step += 1
        grammars = (scorer.build_grammar(current),)
        best = scorer.choose_shorter(island.best, shortest)
        return Island(grammars, island.notes, best, step - first_step, done=step >= end)

    def regroup(self, problem: Problem, islands: Sequence[Island]) -> list[Island]:
        """After `cutoff` steps, the island that has met the shortest grammar finishes alone."""
        step = islands[0].notes.get("first_step", 0) + islands[0].steps
        if step >= count_schedule_steps(problem.start.search):
            return []
        winner = min(islands, key=lambda i: i.best.score.total if i.best else math.inf)
        return [Island(winner.grammars, {**winner.notes, "first_step": step}, winner.best)]


def count_schedule_steps(search: Search) -> int:
    """Return how many steps begin at a temperature above `search.threshold`."""
    return max(0, math.ceil(math.log(search.threshold / search.temperature, search.cooling)))
