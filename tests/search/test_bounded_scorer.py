"""Incremental and early-terminated scores against those of `score`."""

import math
from itertools import product

import pytest

from mdlc.evaluate.score import score
from mdlc.model.diagnostic import MdlError
from mdlc.search.baselines.mutator import Mutator, sort_lexicon
from mdlc.search.baselines.sampler import Sampler
from mdlc.search.baselines.scorer import UNDERIVABLE_PENALTY
from mdlc.search.baselines.slices import create_scorer
from mdlc.search.initialization import complete_grammar
from mdlc.search.problem import Problem
from tests.search.small import DEVOICING, LEXICON, WORDS, load_case

LIST = "wordlist by segments { bad{-a, -u} dub{-a} }"
PHONOLOGIES = {
    "rules": DEVOICING,
    "substitution": "constraints { *[+voice +cons] # >> Max([]) >> Dep([]) >> Faith"
    " >> Ident([+labial]) >> Ident([-labial]) >> Ident([+cons]) }"
    "\ngen { insert, delete, substitute }",
    "ties": "schema MaxInitial(F) = F -> 0 / # _\nconstraints { *[+cons][+cons] >> Faith }",
}
METRICS = ["bits = whole, data = 3", "bits = fractional, lexicon = 2", "bits = adaptive"]


def compute_reference_score(grammar, corpus):
    """Return the number of underivable words and the total; None if `score` raises."""
    try:
        reference = score(grammar, corpus)
    except MdlError:
        return None
    return len(reference.underivable), reference.total


@pytest.mark.parametrize(
    ("lexicon", "phonology", "metric"), list(product([LEXICON, LIST], PHONOLOGIES, METRICS))
)
def test_an_accepted_grammar_has_its_fresh_score_and_a_rejected_one_is_past_the_limit(
    lexicon, phonology, metric, monkeypatch
):
    monkeypatch.setattr("mdlc.search.baselines.ranking_evaluator.MAX_INPUTS_PER_WORD", math.inf)
    words = {word: 1 + len(word) % 3 * (word < "d") for word in WORDS}
    grammar, corpus = load_case(
        lexicon, PHONOLOGIES[phonology], f"metric {{ {metric} }}", words=words
    )
    problem = Problem(sort_lexicon(complete_grammar(grammar, corpus)[0]), corpus)
    sampler, scorer = Sampler(problem), create_scorer(problem)
    mutator, start = Mutator(sampler), scorer.score_grammar(problem.start)
    current, accepted_count, rejected_count = start, 0, 0
    for step in range(100):
        current = start if step % 50 == 0 else current
        limit = current.total + sampler.choose(
            [0, 10, 50, 200, 200, UNDERIVABLE_PENALTY * (step % 50 > 40)]
        )
        neighbour = scorer.get_candidate(
            *mutator.draw_neighbour(current.lexicon.value, current.phonology.value), current
        )
        is_within_limit = scorer.score_within(neighbour, current, limit)
        reference = compute_reference_score(scorer.build_grammar(neighbour), corpus)
        if reference is None:
            assert not is_within_limit
        elif neighbour.is_exact:
            assert neighbour.total // UNDERIVABLE_PENALTY == reference[0]
            assert reference[0] or neighbour.total == pytest.approx(reference[1], abs=1e-6)
        else:
            true_total = (
                (reference[0] + 0.5) * UNDERIVABLE_PENALTY if reference[0] else reference[1]
            )
            assert limit < neighbour.total <= true_total + 1e-6
        if is_within_limit:
            current = neighbour
        accepted_count, rejected_count = (
            accepted_count + is_within_limit,
            rejected_count + (not is_within_limit),
        )
    assert accepted_count > 5 and rejected_count > 5


@pytest.mark.parametrize(
    "constraints",
    [
        "Max([+cons]) >> Faith >> *[+cons]",
        "*[+cons][-cons] >> Max([+cons]) >> Faith",
        "*[+cons -voice][+cons] >> Faith",
        "*[+cons +voice] # >> Faith",
        "*[-cons -voice] >> Faith",
        "Max([]) >> Dep([+cons]) >> Dep([+labial]) >> *[-cons][-cons] >> Dep([])",
    ],
)
def test_inputs_that_skip_evaluation_get_the_winners_that_it_would_give(constraints):
    words = ["bad", "bada", "badta", "dub", "dubta", "bd", "db", "ba", "du"]
    lexicon = "wordlist by segments { bad{-a, -ta} dub{-ta} bd db ba du }"
    grammar, corpus = load_case(lexicon, f"constraints {{ {constraints} }}", words=words)
    total = create_scorer(Problem(grammar, corpus)).score_grammar(grammar).total
    underivable_count, expected = compute_reference_score(grammar, corpus)
    assert total // UNDERIVABLE_PENALTY == underivable_count
    assert underivable_count or total == pytest.approx(expected)


def test_the_total_includes_the_bits_of_tags():
    rules = DEVOICING.replace("{", "{ devoicing:")
    lexicon = LEXICON.replace("bad", "bad<-devoicing>")
    grammar, corpus = load_case(lexicon, rules, words=["bad", *WORDS[1:]])
    total = create_scorer(Problem(grammar, corpus)).score_grammar(grammar).total
    assert total == pytest.approx(score(grammar, corpus).total)


def test_a_loop_under_a_ranking_has_an_infinite_total():
    grammar, corpus = load_case("constraints { Faith }")
    scorer = create_scorer(Problem(complete_grammar(grammar, corpus)[0], corpus))
    looped = load_case("lexicon { start -> q\n q { a } -> q, end }", "constraints { Faith }")[0]
    assert scorer.score_grammar(looped).total == math.inf
