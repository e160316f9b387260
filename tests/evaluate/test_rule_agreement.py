"""The engine against brute force and OpenFst, on random grammars."""

import math
from itertools import pairwise
from random import Random

import pytest

from mdlc.evaluate.derive import derive
from mdlc.evaluate.parse import parse
from mdlc.evaluate.score import score
from mdlc.model.corpus import Corpus
from mdlc.model.form import BOUNDARY
from mdlc.model.grammar import Grammar
from tests.oracles import rules as oracle
from tests.oracles import samples
from tests.oracles.openfst import has_pynini, run_pynini, serialize_grammar
from tests.oracles.samples import TABLE

BATCHES = range(4)
SHORT_FORMS = samples.list_short_forms(3)


def create_generators(batch, size):
    return map(Random, range(batch * size, (batch + 1) * size))


def build_test_corpus(rng, language):
    """Return a corpus of up to 40 words of `language` and all of `SHORT_FORMS`."""
    words = sorted(filter(None, language))
    words = tuple(dict.fromkeys(rng.sample(words, min(40, len(words))) + SHORT_FORMS))
    return Corpus(words, (1,) * len(words))


def list_word_bits(grammar, corpus):
    return [
        math.inf if analysis.bits is None else analysis.bits for analysis in parse(grammar, corpus)
    ]


def encode_form(text):
    return "".join(samples.SEGMENTS[TABLE.row[symbol]] for symbol in text)


@pytest.mark.parametrize("batch", BATCHES)
def test_derive_gives_the_outputs_of_trying_every_site(batch):
    for rng in create_generators(batch, 60):
        rules = tuple(samples.draw_rule(rng) for _ in range(rng.randint(1, 3)))
        for underlying in (samples.draw_input(rng) for _ in range(2)):
            expected = oracle.list_surfaces(TABLE, rules, underlying)
            actual = derive(Grammar(TABLE, phonology=rules), underlying, max_outputs=20)
            assert actual.count == len(expected), (rules, underlying)
            assert len({column.surface for column in actual.columns}) == min(20, len(expected))
            for column in actual.columns:
                forms = [underlying, *(step.form for step in column.steps)]
                assert forms[-1].replace(BOUNDARY, "") == column.surface
                for rule, (before, after) in zip(rules, pairwise(forms), strict=True):
                    assert after in oracle.apply_rule(TABLE, rule, before), (rule, before)


@pytest.mark.parametrize("batch", BATCHES)
def test_a_word_costs_its_cheapest_derivation_in_a_finite_lexicon(batch):
    for rng in create_generators(batch, 50):
        is_word_list = rng.random() < 0.3
        lexicon = (
            samples.draw_word_list(rng) if is_word_list else samples.draw_hmm(rng, loops=False)
        )
        grammar = samples.draw_grammar(rng, lexicon)
        language = oracle.enumerate_language(grammar, budget=12)
        assert_agrees_within(12, grammar, build_test_corpus(rng, language), language)


@pytest.mark.parametrize("batch", BATCHES)
def test_a_word_costs_its_cheapest_derivation_through_loops(batch):
    for rng in create_generators(batch, 50):
        grammar = samples.draw_grammar(rng, samples.draw_hmm(rng, loops=True))
        language = oracle.enumerate_language(grammar, budget=8.001)
        assert_agrees_within(8.001, grammar, build_test_corpus(rng, language), language)


def assert_agrees_within(budget, grammar, corpus, language):
    for word, bits in zip(corpus.words, list_word_bits(grammar, corpus), strict=True):
        if word in language:
            assert bits == pytest.approx(language[word]), (grammar, word)
        else:
            assert bits > budget - 1e-9, (grammar, word)


@pytest.mark.parametrize("batch", BATCHES)
def test_the_pieces_of_a_parse_are_what_the_rules_make_of_its_morphemes(batch):
    for rng in create_generators(batch, 25):
        grammar = samples.draw_grammar(rng, samples.draw_hmm(rng, loops=True))
        listed = {state.name: state.morphemes for state in grammar.lexicon.states}
        for analysis in parse(
            grammar, build_test_corpus(rng, oracle.enumerate_language(grammar, budget=6))
        ):
            if analysis.morphemes and analysis.bits < 12:
                morphemes = list(map(encode_form, analysis.morphemes))
                underlying = BOUNDARY.join(morphemes)
                outputs = oracle.apply_cascade(TABLE, grammar.phonology, underlying, analysis.bits)
                assert BOUNDARY.join(map(encode_form, analysis.pieces)) in outputs, (
                    grammar,
                    analysis,
                )
                assert "".join(analysis.pieces) == analysis.word
                assert all(m in listed[q] for m, q in zip(morphemes, analysis.states, strict=True))


@pytest.mark.parametrize("batch", BATCHES)
def test_the_total_is_the_weighted_sum_of_symbols_counted_one_by_one(batch):
    for rng in create_generators(batch, 25):
        lexicon = samples.draw_word_list(rng) if batch % 2 else samples.draw_hmm(rng, False)
        grammar = samples.draw_grammar(rng, lexicon, samples.PAPER_NOTATION)
        metric, words = (
            grammar.metric,
            tuple(filter(None, oracle.enumerate_language(grammar, 12)))[:30],
        )
        corpus = Corpus(words, tuple(rng.randint(1, 5) for _ in words))
        actual = score(grammar, corpus)
        expected = (
            oracle.count_lexicon_bits(lexicon, TABLE, metric),
            oracle.count_phonology_bits(grammar.phonology, TABLE, metric),
            oracle.count_data_bits(grammar, corpus, 12),
        )
        assert (actual.lexicon, actual.phonology, actual.data) == pytest.approx(expected), grammar
        weights = (metric.lexicon, metric.phonology, metric.data)
        assert actual.total == pytest.approx(
            sum(map(math.prod, zip(weights, expected, strict=True)))
        )


@pytest.mark.skipif(not has_pynini(), reason="needs `make pynini`")
@pytest.mark.parametrize("batch", BATCHES)
def test_openfst_gives_every_word_the_same_cost_however_long_its_derivation(batch):
    cases = []
    for rng in create_generators(batch, 30):
        grammar = samples.draw_grammar(
            rng, samples.draw_hmm(rng, loops=True), samples.OPENFST_NOTATION
        )
        corpus = build_test_corpus(rng, oracle.enumerate_language(grammar, budget=6))
        cases.append((grammar, corpus))
    request = [(serialize_grammar(grammar), corpus.words) for grammar, corpus in cases]
    for (grammar, corpus), expected in zip(cases, run_pynini("bits", request), strict=True):
        assert list_word_bits(grammar, corpus) == pytest.approx(expected, abs=1e-3), grammar
