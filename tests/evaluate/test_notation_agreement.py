"""The engine against the brute-force oracle, on random grammars that use each addition.

`MDLC_SEEDS` multiplies the number of grammars.
"""

import math
import os
from dataclasses import replace
from random import Random

import pytest

from mdlc.evaluate.analyse import analyse
from mdlc.evaluate.derive import derive
from mdlc.evaluate.generate import Language
from mdlc.evaluate.message import decode, encode
from mdlc.evaluate.outputs import compute_outputs
from mdlc.evaluate.score import score
from mdlc.language.load import parse_grammar
from mdlc.language.printing.printer import print_grammar
from mdlc.language.syntax.notation import print_rule
from mdlc.model.corpus import Corpus
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import split_input
from mdlc.model.syllables import get_syllables
from tests.oracles import notation as oracle
from tests.oracles import rules as plain_oracle
from tests.oracles import samples
from tests.oracles.notation_samples import (
    ADDITIONS,
    draw_grammar,
    draw_input,
    draw_rules,
    draw_table,
)

SCALE = int(os.environ.get("MDLC_SEEDS", "1"))
COMBINATIONS = [*((addition,) for addition in ADDITIONS), ("sequence", "tag"), ADDITIONS]
each_combination = pytest.mark.parametrize("additions", COMBINATIONS, ids="-".join)


def test_the_two_oracles_agree_on_rules_over_one_segment():
    for seed in range(60 * SCALE):
        rng = Random(seed)
        rules, form = (
            (samples.draw_rule(rng), samples.draw_rule(rng)),
            samples.draw_input(rng),
        )
        expected = plain_oracle.list_surfaces(samples.TABLE, rules, form)
        assert oracle.derive_surfaces(samples.TABLE, rules, split_input(form)) == expected


@each_combination
def test_derivations_give_the_outputs_and_boundaries_of_the_oracle(additions):
    changed_count = 0
    for seed in range(10 * SCALE):
        rng = Random(seed)
        table, rules = draw_table(rng, additions), draw_rules(rng, additions)
        for _ in range(6):
            morphemes = draw_input(rng, additions)
            expected = oracle.derive_words(table, rules, morphemes)
            surfaces = {word.get_surface() for word in expected}
            case = seed, list(map(print_rule, rules)), morphemes
            assert set(compute_outputs(table, rules, morphemes)) == surfaces, case
            columns = derive(Grammar(table, phonology=rules), morphemes, max_outputs=8).columns
            pieces = {word.join_pieces() for word in expected}
            assert {column.steps[-1].form for column in columns} <= pieces, case
            changed_count += surfaces != {oracle.build_word(morphemes).get_surface()}
    assert changed_count > 6 * SCALE


@each_combination
@pytest.mark.parametrize("loops", [False, True])
def test_each_word_costs_what_the_oracle_finds(additions, loops):
    budget = 5 if loops else math.inf
    for seed in range(3 * SCALE):
        grammar = draw_grammar(Random(seed), additions, loops)
        expected = oracle.enumerate_language(grammar, budget)
        words = tuple(filter(None, dict.fromkeys([*expected, *samples.list_short_forms(3)])))
        bits = analyse(grammar, Corpus(words, (1,) * len(words))).parses.bits.tolist()
        actual = {word: b for word, b in zip(words, bits, strict=True) if b < budget - 1e-6}
        within_budget = {word: b for word, b in expected.items() if word and b < budget - 1e-6}
        assert actual == pytest.approx(within_budget), (seed, print_grammar(grammar))


def test_generation_lists_the_language_of_the_oracle():
    for seed in range(10 * SCALE):
        grammar = draw_grammar(Random(seed), ("sequence", "tag"))
        expected = {word: bits for word, bits in oracle.enumerate_language(grammar).items() if word}
        words = Language(grammar).list_cheapest_words(len(expected) + 1).words
        assert {word.surface: word.bits for word in words} == pytest.approx(expected), seed


@each_combination
def test_a_printed_grammar_loads_as_an_equal_one(additions):
    for seed in range(6 * SCALE):
        grammar = draw_grammar(Random(seed), additions)
        loaded = parse_grammar(print_grammar(grammar))
        assert (loaded.lexicon, loaded.rules) == (grammar.lexicon, grammar.rules), seed
        assert get_syllables(loaded.table) == get_syllables(grammar.table)


@pytest.mark.parametrize("bits", ["whole", "fractional", "adaptive"])
@each_combination
def test_a_message_decodes_and_is_as_long_as_the_score(additions, bits):
    for seed in range(2 * SCALE):
        grammar = draw_grammar(Random(seed), additions)
        grammar = replace(grammar, metric=replace(grammar.metric, bits=bits))
        words = tuple(filter(None, oracle.enumerate_language(grammar)))[:30]
        if not words:
            continue
        corpus = Corpus(words, (1,) * len(words))
        message, expected = encode(grammar, corpus), score(grammar, corpus)
        decoded, decoded_corpus = decode(message.data, "message")
        assert (decoded.rules, decoded_corpus.words) == (grammar.rules, words), seed
        assert get_syllables(decoded.table) == get_syllables(grammar.table)
        assert score(decoded, corpus).total == pytest.approx(expected.total), seed
        parts = expected.lexicon, expected.phonology
        assert message.lengths[:2] == pytest.approx(parts, abs=0 if bits == "whole" else 2), seed
