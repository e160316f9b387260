"""The genetic algorithm of Rasin, Berger, Lan and Katzir (2018), section 3.2, on islands.

The shortest grammars of a generation are selected, pairs of them are crossed, and every offspring
mutates. Only the selected need an exact score, so each offspring is scored only until it is known
to be longer than the last of those selected so far.
"""

import math
import time
from bisect import insort
from collections.abc import Iterator, Sequence
from itertools import islice

from mdlc.automata.garbage_collection import pause_garbage_collection
from mdlc.evaluate.listing import clear_lexicon, list_forms
from mdlc.model.lexicon import Hmm
from mdlc.search.baselines.mutator import Mutator, sort_lexicon
from mdlc.search.baselines.sampler import Sampler
from mdlc.search.baselines.scorer import BoundedScorer, Candidate
from mdlc.search.baselines.slices import count_slice_steps, create_scorer
from mdlc.search.problem import Island, Problem

DEFAULT_ISLAND_COUNT = 4
SELECTED_SHARE = 0.1
"""The share of a generation that breeds. They survive until shorter offspring replace them."""
CROSSOVER_RATE = 0.2
"""The share of pairs that exchange parts before they mutate."""
MIGRANT_COUNT = 2
MAX_RANDOM_MORPHEMES = 500
"""The most morphemes in a state of a random grammar."""

_Offspring = tuple[Candidate, Candidate | None]
"""An offspring and the parent that it is most like."""


class Genetic:
    """An island holds its selected grammars, shortest first. A step is one offspring."""

    def start(self, problem: Problem) -> list[Island]:
        """The starting grammar joins the random ones of the first island, unless it is an HMM that
        only lists the words: no small change improves on that, and it would displace the rest.
        """
        start = sort_lexicon(problem.start)
        listed = sort_lexicon(list_forms(clear_lexicon(start), problem.corpus.words)).lexicon
        seeds = () if isinstance(listed, Hmm) and listed == start.lexicon else (start,)
        return [
            Island(() if number else seeds, {"number": number, "age": 0})
            for number in range(start.search.islands or DEFAULT_ISLAND_COUNT)
        ]

    @pause_garbage_collection()
    def advance(self, problem: Problem, island: Island, steps: int | None, until: float) -> Island:
        search, generation = problem.start.search, island.notes["age"]
        interval = search.migration_interval
        end = min(search.generations, (generation // interval + 1) * interval)
        sampler = Sampler(problem, island.notes["number"], generation, island.steps)
        mutator, scorer = Mutator(sampler), create_scorer(problem)
        selected_count = max(2, int(SELECTED_SHARE * search.population))
        parents = sorted(
            map(scorer.score_grammar, island.grammars), key=lambda parent: parent.total
        )
        step_count = 0
        while (
            generation < end
            and step_count < count_slice_steps(problem, steps)
            and time.time() < until
        ):
            offspring = (
                _generate_offspring(scorer, mutator, sampler, parents)
                if generation
                else _generate_random(problem, scorer, mutator)
            )
            size = (
                search.population if steps is None else min(search.population, steps - step_count)
            )
            selected = _select_shortest(
                scorer, parents, islice(offspring, size), selected_count, until
            )
            if selected is None:
                break
            parents, generation, step_count = selected, generation + 1, step_count + size
        best = scorer.choose_shorter(island.best, parents[0]) if parents else island.best
        grammars, notes = (
            tuple(map(scorer.build_grammar, parents)),
            {**island.notes, "age": generation},
        )
        return Island(grammars, notes, best, island.steps + step_count, generation == end)

    def regroup(self, problem: Problem, islands: Sequence[Island]) -> list[Island]:
        """The islands form a ring, and each receives the best grammars of its predecessor."""
        if islands[0].notes["age"] >= problem.start.search.generations:
            return []
        return [
            Island(
                tuple(dict.fromkeys(island.grammars + islands[index - 1].grammars[:MIGRANT_COUNT])),
                island.notes,
            )
            for index, island in enumerate(islands)
        ]


def _generate_random(
    problem: Problem, scorer: BoundedScorer, mutator: Mutator
) -> Iterator[_Offspring]:
    while True:
        yield (
            scorer.get_candidate(
                *mutator.draw_random(min(MAX_RANDOM_MORPHEMES, len(problem.corpus.words)))
            ),
            None,
        )


def _generate_offspring(
    scorer: BoundedScorer, mutator: Mutator, sampler: Sampler, parents: list[Candidate]
) -> Iterator[_Offspring]:
    while True:
        pair = first, second = sampler.choose(parents), sampler.choose(parents)
        one = first.lexicon.value, first.phonology.value
        other = second.lexicon.value, second.phonology.value
        children = (
            mutator.cross(one, other) if sampler.draw_uniform() < CROSSOVER_RATE else (one, other)
        )
        for child, parent in zip(children, pair, strict=True):
            yield scorer.get_candidate(*mutator.mutate(*child), parent), parent


def _select_shortest(
    scorer: BoundedScorer,
    parents: list[Candidate],
    offspring: Iterator[_Offspring],
    selected_count: int,
    until: float,
) -> list[Candidate] | None:
    """The shortest distinct grammars; None if time runs out.

    On a tie offspring come first, so that a population can drift along a plateau.
    """
    ranks = [(parent.total, math.inf, order, parent) for order, parent in enumerate(parents)]
    for order, (child, parent) in enumerate(offspring):
        if time.time() >= until:
            return None
        limit = ranks[selected_count - 1][0] if len(ranks) >= selected_count else math.inf
        if scorer.score_within(child, parent, limit) and not any(
            total == child.total and child.is_equal(other) for total, _, _, other in ranks
        ):
            insort(ranks, (child.total, order, 0, child))
            del ranks[selected_count:]
    return [grammar for *_, grammar in ranks[:selected_count]]
