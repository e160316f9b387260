"""The adaptive code of the data: its lengths against combinatorial figures, and its streams."""

from itertools import combinations, islice, permutations, product
from math import comb, log2
from random import Random

import numpy as np
import pytest

from mdlc.corpus.loading import build_corpus
from mdlc.encoding.adaptive.data import select_data_model
from mdlc.evaluate.analyse import analyse
from mdlc.evaluate.parse import parse
from mdlc.evaluate.score import score
from tests.evaluate.messages import assert_round_trip, build_grammar

STEMS = ["".join(stem) for stem in product("tds", "ai", "tds", "ai")]
SUFFIXES = ["t", "d", "s", "ta", "da", "sa"]
OPTIONAL = "rules { t -> d / # _ optional }"
TIED = "constraints { *[-syl] # >> Max([]) >> Faith }"
LOOP = "lexicon { start -> x\n x { ta di s } -> x, end }"


def build_paradigms(stems, suffixes, phonology=""):
    states = f"x {{ {' '.join(stems)} }} -> y\n y {{ {' '.join(suffixes)} }} -> end"
    grammar = build_grammar(f"lexicon {{ start -> x\n {states} }}\n{phonology}", "adaptive")
    return grammar, [stem + suffix for stem, suffix in product(stems, suffixes)]


def count_data_bits(grammar, words):
    return score(grammar, build_corpus(words, grammar.table)).data


def assert_model_round_trips(grammar, words, expected):
    corpus = build_corpus(words, grammar.table)
    choices, parses, _ = analyse(grammar, corpus)
    model = select_data_model(choices, parses.options, np.array(corpus.counts), parses.tie_bits)
    if model.poisson is None:
        assert expected == ("tokens" if model.draws_tokens else "multiset")
    else:
        assert expected == ("weighted" if model.poisson.levels.any() else "uniform")
    assert_round_trip(grammar, corpus)


def test_a_full_paradigm_costs_only_its_flags_and_its_rate():
    grammar, words = build_paradigms(STEMS, SUFFIXES)
    assert count_data_bits(grammar, words) == pytest.approx(3 + log2(15), abs=0.01)
    assert_model_round_trips(grammar, words, "uniform")


@pytest.mark.parametrize("word_count", [20, 108, 200, 215])
def test_a_random_subset_of_the_language_costs_about_its_binomial_coefficient(word_count):
    grammar, words = build_paradigms(STEMS, SUFFIXES)
    words = Random(0).sample(words, word_count)
    assert 0 < count_data_bits(grammar, words) - log2(comb(216, word_count)) < 12
    assert_model_round_trips(grammar, words, "uniform")


def test_the_order_of_the_tokens_costs_nothing():
    grammar, words = build_paradigms(STEMS, SUFFIXES)
    tokens = Random(0).choices(words, k=300)
    assert count_data_bits(grammar, tokens) == pytest.approx(
        count_data_bits(grammar, sorted(tokens))
    )


@pytest.mark.parametrize("word_count", range(1, 7))
def test_the_lengths_of_all_corpora_of_one_size_satisfy_krafts_inequality(word_count):
    grammar, words = build_paradigms(["ta", "sa"], ["t", "s"], OPTIONAL)
    corpora = combinations([*words, "dat", "das"], word_count)
    assert 0.001 < sum(2 ** -count_data_bits(grammar, list(corpus)) for corpus in corpora) <= 1


def test_an_optional_rule_with_both_variants_everywhere_costs_one_flag():
    grammar, words = build_paradigms(STEMS[:12], SUFFIXES, OPTIONAL)
    words += ["d" + word[1:] for word in words]
    assert count_data_bits(grammar, words) == pytest.approx(4 + log2(13), abs=0.01)
    assert_model_round_trips(grammar, words, "uniform")


def test_all_winners_of_a_tie_cost_nothing_more():
    grammar, words = build_paradigms(STEMS[:6], SUFFIXES[:3], TIED)
    words = [word + vowel for word in words for vowel in "ai"]
    assert count_data_bits(grammar, words) == pytest.approx(3 + log2(7), abs=0.01)
    assert_model_round_trips(grammar, words, "uniform")


def test_a_loop_with_all_of_its_short_words_is_a_poisson_set():
    words = ["".join(parts) for n in range(1, 5) for parts in product(["ta", "di", "s"], repeat=n)]
    assert_model_round_trips(build_grammar(LOOP, "adaptive"), words, "uniform")


def test_a_derivation_too_improbable_for_a_float_is_encoded_in_its_counted_length():
    grammar = build_grammar(LOOP.replace("ta di s", "t a d i s"), "adaptive")
    words = ["".join(parts) for n in range(1, 4) for parts in product("tadis", repeat=n)]
    assert_round_trip(grammar, build_corpus([*words, "tadis" * 40], grammar.table))


def test_a_dense_corpus_with_a_rare_suffix_has_weights():
    grammar, words = build_paradigms(STEMS, SUFFIXES)
    words = [word for word in words if word[4:] not in ("t", "d")] + ["tatat", "didid"]
    assert_model_round_trips(grammar, words, "weighted")


@pytest.mark.parametrize("phonology", ["", OPTIONAL])
def test_a_sparse_skewed_corpus_is_a_multiset(phonology):
    grammar = build_grammar(f"{LOOP}\n{phonology}", "adaptive")
    rng = Random(1)
    words = ("".join(rng.choices(["ta", "di", "s"], [30, 10, 1], k=20)) for _ in range(999))
    words = [word.replace("s", "ta") + "di" for word in islice(dict.fromkeys(words), 60)]
    corpus = build_corpus(words, grammar.table)
    assert_round_trip(grammar, corpus)
    # A uniform choice of morpheme would cost log2(3) bits.
    assert score(grammar, corpus).data < 60 * 21 * 1.2


def test_the_order_of_successors_does_not_decide_between_derivations():
    results = set()
    for successors in permutations(["x", "y", "z"]):
        states = "x { ta da sa } -> end\n y { ta di si } -> end\n z { di sa ti } -> end"
        lexicon = f"lexicon {{ start -> {', '.join(successors)}\n {states} }}"
        counts = {"ta": 9, "di": 9, "sa": 9, "da": 40, "si": 1}
        grammar = build_grammar(lexicon, "adaptive")
        parses = parse(grammar, build_corpus(counts, grammar.table))
        results.add((round(count_data_bits(grammar, counts), 6), *(p.states for p in parses)))
    assert len(results) == 1


def test_counts_that_the_grammar_predicts_are_drawn_through_it():
    grammar, words = build_paradigms(STEMS, SUFFIXES)
    weights = [(1 + stem) ** 2 * 2**suffix for stem in range(36) for suffix in range(6)]
    assert_model_round_trips(grammar, Random(0).choices(words, weights, k=3000), "tokens")


def test_zipfian_counts_cost_every_grammar_the_same():
    grammar, words = build_paradigms(STEMS, SUFFIXES)
    listed = build_grammar(f"wordlist by segments {{ {' '.join(words)} }}", "adaptive")
    Random(0).shuffle(words)
    counts = {word: 1000 // rank for rank, word in enumerate(words, 1)}
    added = [count_data_bits(g, counts) - count_data_bits(g, words) for g in (grammar, listed)]
    assert added[0] == pytest.approx(added[1])
    assert_model_round_trips(grammar, counts, "uniform")
