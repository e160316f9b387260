"""Pricing against preimages, and the bound from a shape, against `score` on random grammars."""

import math
from dataclasses import replace
from itertools import accumulate
from random import Random

import pytest

from mdlc.evaluate.parse import parse
from mdlc.evaluate.score import score
from mdlc.model.corpus import Corpus
from mdlc.model.grammar import Metric
from mdlc.search.baselines.hmm_bounds import compute_data_bound, get_shape
from mdlc.search.baselines.scorer import UNDERIVABLE_PENALTY
from mdlc.search.baselines.slices import create_scorer
from mdlc.search.problem import Problem
from tests.oracles import samples
from tests.search.small import load_case

FORMS = tuple(samples.list_short_forms(4))
ALL_FORMS_CORPUS = Corpus(FORMS, (1,) * len(FORMS))


def draw_cases(batch, draw_lexicon):
    """Yield random grammars, each with a corpus of words that it derives."""
    for rng in map(Random, range(batch * 50, (batch + 1) * 50)):
        grammar = samples.draw_grammar(rng, draw_lexicon(rng))
        grammar = replace(grammar, metric=Metric(bits=rng.choice(["whole", "fractional"]), data=3))
        parses = zip(FORMS, parse(grammar, ALL_FORMS_CORPUS), strict=True)
        if words := tuple(word for word, analysis in parses if analysis.bits is not None):
            yield grammar, Corpus(words, tuple(rng.choice([1, 1, 2, 9]) for _ in words))


def draw_hmm(rng):
    return samples.draw_hmm(rng, loops=rng.random() < 0.6)


def score_grammar(grammar, corpus):
    return create_scorer(Problem(grammar, corpus)).score_grammar(grammar).total


@pytest.mark.parametrize("batch", range(2))
@pytest.mark.parametrize("draw_lexicon", [draw_hmm, samples.draw_word_list])
def test_the_evaluator_gives_the_score_and_counts_the_underivable_words(draw_lexicon, batch):
    cases = list(draw_cases(batch, draw_lexicon))
    assert len(cases) > 30
    for grammar, corpus in cases:
        assert score_grammar(grammar, corpus) == pytest.approx(
            score(grammar, corpus).total, abs=1e-5
        )
        assert score_grammar(grammar, ALL_FORMS_CORPUS) // UNDERIVABLE_PENALTY == len(FORMS) - len(
            corpus.words
        )


def compute_bound(grammar, corpus):
    tokens = list(accumulate(sorted(corpus.counts, reverse=True), initial=0))
    optional = any(rule.optional for rule in grammar.rules)
    return compute_data_bound(get_shape(grammar.lexicon), optional, grammar.metric, tokens)


@pytest.mark.parametrize("batch", range(2))
def test_no_hmm_scores_below_the_bound_of_its_shape(batch):
    for grammar, corpus in draw_cases(batch, draw_hmm):
        underivable_count, data = compute_bound(grammar, corpus)
        assert not underivable_count and data <= score(grammar, corpus).data + 1e-9
        assert compute_bound(grammar, ALL_FORMS_CORPUS)[0] <= len(FORMS) - len(corpus.words)


def test_three_morphemes_make_a_fourth_word_only_by_an_optional_rule():
    blocks, words = ["lexicon { start -> q\n q { ba du ta } -> end }"], ["ba", "pa", "du", "ta"]
    assert compute_bound(*load_case(*blocks, words=words))[0] == 1
    grammar, corpus = load_case(*blocks, "rules { b -> p optional }", words=words)
    assert compute_bound(grammar, corpus) == (0, pytest.approx(4 * math.log2(3) + 2))
    assert score(grammar, corpus).data == pytest.approx(4 * math.log2(3) + 2)


@pytest.mark.parametrize(
    ("morpheme", "rule", "word"),
    [("a" * 60, "a -> 0", "a" * 30), ("a", "[] -> 0 / a [] [] _", "a" * 900)],
    ids=["many ways", "many nodes"],
)
def test_a_word_with_too_many_underlying_forms_is_still_priced(morpheme, rule, word):
    lexicon = f"lexicon {{ start -> q\n q {{ {morpheme} }} -> q, end }}"
    grammar, corpus = load_case(lexicon, f"rules {{ {rule} optional }}", words=[word])
    assert score_grammar(grammar, corpus) == pytest.approx(score(grammar, corpus).total)
