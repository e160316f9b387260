"""The exported machines, composed by OpenFst, against mdlc's own results."""

import math
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdlc.corpus.segmenter import get_segmenter
from mdlc.evaluate.analyse import analyse
from mdlc.evaluate.optimal import compute_tie
from mdlc.evaluate.tableau import build_tableau
from mdlc.language.load import parse_grammar
from mdlc.model.constraint import Faith
from mdlc.model.corpus import Corpus
from mdlc.model.form import join_morphemes
from mdlc.model.grammar import Grammar
from mdlc.render.export import export
from tests.evaluate.test_ranking_agreement import draw_syllable_grammar, draw_underlying
from tests.oracles import samples
from tests.oracles.grammars import build_settings, form_strategy, ranking_strategy
from tests.oracles.notation import enumerate_language
from tests.oracles.notation_samples import draw_grammar
from tests.oracles.openfst import has_pynini, run_pynini

pytestmark = pytest.mark.skipif(not has_pynini(), reason="needs `make pynini`")


def run_openfst(job, grammar, forms=()):
    exported = export(grammar, "att")
    files = dict(exported.files)
    symbols = files.pop(".syms")
    return run_pynini(job, [symbols, [exported.text, *files.values()], forms], "att_peer.py")


def check_winners(grammar, underlying):
    """Assert that OpenFst and EVAL agree on `underlying`, and return the winners' violations."""
    winners, violations = run_openfst("winners", grammar, [underlying])
    assert winners == list(compute_tie(grammar, underlying).forms())
    assert tuple(violations) == build_tableau(grammar, underlying).candidates[0].violations
    return violations


@pytest.mark.parametrize("seed", range(40))
def test_the_cheapest_path_to_a_word_weighs_its_bits(seed):
    rng = Random(seed)
    lexicon = samples.draw_hmm(rng, loops=True) if seed % 3 else samples.draw_word_list(rng)
    grammar = samples.draw_grammar(rng, lexicon)
    words = samples.list_short_forms(3)
    expected = run_openfst("bits", grammar, words)
    actual = analyse(grammar, Corpus(tuple(words), (1,) * len(words))).parses.bits.tolist()
    assert expected == pytest.approx(actual, abs=1e-3)


@pytest.mark.parametrize("seed", range(6))
def test_sequences_tags_and_syllables_are_exported(seed):
    grammar, words = (
        draw_grammar(Random(seed), ("sequence", "tag", "syllable")),
        samples.list_short_forms(3),
    )
    expected = enumerate_language(grammar)
    words = [*words, *filter(None, expected)]
    expected_bits = [expected.get(word, math.inf) for word in words]
    assert run_openfst("bits", grammar, words) == pytest.approx(expected_bits, abs=1e-3)


@build_settings(max_examples=30)
@given(
    ranking_strategy(samples.TABLE),
    st.lists(form_strategy(samples.TABLE, 1), min_size=1, max_size=2),
)
def test_pruning_by_each_constraint_leaves_the_winners(ranking, morphemes):
    ranking = replace(ranking, constraints=(*ranking.constraints, Faith()))
    grammar, underlying = Grammar(samples.TABLE, phonology=ranking), join_morphemes(morphemes)
    check_winners(grammar, underlying)


@pytest.mark.parametrize(
    ("ranking", "written"),
    [
        ("Max([]) >> Joint([]) >> Dep([+high])", "tt+tt"),
        ("Dep([]) >> Final([])", "tt+t"),
    ],
)
def test_the_contexts_of_faithfulness_are_exported(ranking, written):
    grammar = parse_grammar(
        "features {\n syl high\n a + -\n i + +\n t - -\n}\n"
        "schema Joint(F) = 0 -> F / [] _ +\nschema Final(F) = F -> 0 / _ {#, +}\n"
        f"constraints {{ *t t >> {ranking} >> Faith }}"
    )
    underlying = get_segmenter(grammar.table).underlying(written)
    violations = check_winners(grammar, underlying)
    assert violations[2] == 1


@pytest.mark.parametrize("seed", range(25))
def test_constraints_with_syllable_edges_are_exported(seed):
    rng = Random(seed)
    table, ranking = draw_syllable_grammar(rng)
    grammar, underlying = Grammar(table, phonology=ranking), draw_underlying(rng, 6)
    check_winners(grammar, underlying)


def test_a_segment_named_like_a_special_symbol_keeps_its_name():
    grammar = parse_grammar(
        'features {\n f g\n "<eps>" + +\n "+" + -\n "\\\\x" - +\n "+:+" - -\n}\n'
        'wordlist by features { "<eps> + \\\\x" "+:+" }\nconstraints { Faith }'
    )
    names = run_openfst("symbols", grammar)
    assert names[:6] == ["@0@", "+'", "<eps>", "+", "\\x", "+:+"]
    assert run_openfst("bits", grammar, [grammar.lexicon.entries[0].underlying])[0] == 1
