import math

import pytest

from mdlc.evaluate.score import score
from mdlc.model.grammar import Search
from mdlc.model.score import Score
from mdlc.search.baselines.anneal import Anneal, count_schedule_steps
from mdlc.search.baselines.genetic import Genetic
from mdlc.search.baselines.scorer import BoundedScorer
from mdlc.search.learn import learn
from mdlc.search.problem import Island, Problem, Scored
from tests.search.small import DEVOICING, LEXICON, load_case

REDUNDANT_RULES = "rules { [+cons] -> [-voice] / [-cons] _ #\n u -> a / p _ p }"


def test_the_schedule_of_the_thesis_has_614019_steps():
    assert count_schedule_steps(Search()) == 614_019


def test_annealing_stops_when_the_temperature_reaches_the_threshold():
    learned = learn(*load_case(strategy="anneal", temperature=8, cooling=0.5, threshold=0.9))
    assert (learned.steps, learned.finished) == (4, True)


def test_after_the_cutoff_one_island_finishes_the_schedule():
    options = {"temperature": 8, "cooling": 0.5, "threshold": 0.01, "islands": 3}
    learned = learn(*load_case(strategy="anneal", cutoff=4, **options))
    assert (learned.steps, learned.finished) == (3 * 4 + 6, True)
    assert learn(*load_case(strategy="anneal", cutoff=99, **options)).steps == 3 * 10


def test_the_island_that_continues_is_the_one_with_the_shortest_grammar():
    grammar, corpus = load_case(LEXICON, DEVOICING, cutoff=4)
    islands = [
        Island((grammar,), {"number": number}, Scored(grammar, Score(0, 0, 0, total)), steps=4)
        for number, total in enumerate([9, 7, 8])
    ]
    (winner,) = Anneal().regroup(Problem(grammar, corpus), islands)
    assert (winner.notes, winner.steps) == ({"number": 1, "first_step": 4}, 0)


def test_an_island_evolves_until_the_next_migration():
    problem = Problem(*load_case(LEXICON, DEVOICING, population=4, migration_interval=7))
    island = Genetic().advance(problem, Genetic().start(problem)[0], None, math.inf)
    assert (island.notes["age"], island.done) == (7, True)


def test_merging_allomorphs_finds_a_rule_that_saves_bits_only_with_a_smaller_lexicon():
    listed = LEXICON.replace("bad", "bad bat dup tap put")
    options = {"strategy": "genetic", "islands": 1, "population": 50, "generations": 20}
    learned = learn(*load_case(listed, "metric { data = 10 }", merge_rate=0.5, **options))
    assert learned.grammar.rules
    assert (
        learned.score.total
        < learn(*load_case(listed, "metric { data = 10 }", **options)).score.total
    )


def test_the_genetic_algorithm_runs_each_generation_on_each_island():
    learned = learn(*load_case(strategy="genetic", islands=2, population=6, generations=55))
    assert (learned.steps, learned.finished) == (2 * 6 * 55, True)


@pytest.mark.parametrize("strategy", ["anneal", "genetic"])
def test_mutations_find_final_devoicing_given_the_lexicon(strategy):
    options = {"fixed": frozenset({"lexicon"}), "temperature": 5, "cooling": 0.999, "islands": 1}
    learned = learn(*load_case(LEXICON, strategy=strategy, steps=4000, **options))
    assert learned.start.score.underivable
    assert learned.score.total <= score(*load_case(LEXICON, DEVOICING)).total + 1e-9


@pytest.mark.parametrize("strategy", ["anneal", "genetic"])
def test_mutations_drop_a_useless_constraint_and_a_useless_form(strategy):
    blocks = "wordlist by features { ba du tt }", "constraints { Faith >> Max([+cons]) }"
    options = {"words": ["ba", "du"], "temperature": 2, "cooling": 0.99, "population": 20}
    learned = learn(*load_case(*blocks, strategy=strategy, steps=1500, **options))
    assert len(learned.grammar.lexicon.entries) == 2
    assert len(learned.grammar.phonology.constraints) == 1


@pytest.mark.parametrize("strategy", ["anneal", "genetic"])
@pytest.mark.parametrize("phonology", [REDUNDANT_RULES, "constraints { Faith }"])
def test_early_termination_of_scoring_changes_no_decision(strategy, phonology, monkeypatch):
    problem = load_case(
        LEXICON, phonology, strategy=strategy, steps=300, population=25, temperature=9
    )
    bounded, score_within = learn(*problem), BoundedScorer.score_within

    def score_fully(scorer, candidate, parent, limit):
        score_within(scorer, candidate, None, math.inf)
        return candidate.total <= limit

    monkeypatch.setattr(BoundedScorer, "score_within", score_fully)
    assert learn(*problem).grammar == bounded.grammar
