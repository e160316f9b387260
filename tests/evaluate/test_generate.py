from collections import Counter
from random import Random

import pytest

from mdlc.evaluate.generate import Language
from mdlc.language.load import parse_grammar
from tests.cli.sample_grammars import LEXICON, TABLE
from tests.oracles import rules as oracle
from tests.oracles.samples import draw_grammar, draw_hmm, draw_word_list

LOOP = TABLE + "lexicon {\n start -> s\n s { %s } -> s, end\n}\n"


def spell_words(grammar, words):
    return [grammar.table.spell(word.surface) for word in words]


@pytest.mark.parametrize("seed", range(40))
def test_a_finite_language_is_listed_completely_at_the_costs_of_the_oracle(seed):
    rng = Random(seed)
    grammar = draw_grammar(rng, draw_hmm(rng, False) if seed % 2 else draw_word_list(rng))
    expected = oracle.enumerate_language(grammar, 12)
    expected.pop("", None)
    words, is_complete, is_certain = Language(grammar).list_cheapest_words(2000)
    assert [round(word.bits, 6) for word in words] == sorted(round(w.bits, 6) for w in words)
    if is_complete:
        within_budget = {word.surface: word.bits for word in words if word.bits <= 12 + 1e-9}
        assert within_budget == pytest.approx(expected)
    else:
        assert len(words) == 2000 or not is_certain


@pytest.mark.parametrize("seed", range(30))
def test_the_first_words_of_a_language_with_loops_are_its_cheapest(seed):
    rng = Random(seed)
    grammar = draw_grammar(rng, draw_hmm(rng, True))
    expected = sorted(bits for word, bits in oracle.enumerate_language(grammar, 8).items() if word)[
        :10
    ]
    words = Language(grammar).list_cheapest_words(len(expected) or 1).words
    assert [word.bits for word in words][: len(expected)] == pytest.approx(expected)


def test_a_ranking_generates_from_a_loop_and_charges_for_ties():
    grammar = parse_grammar(LOOP % "t" + "constraints { *t t >> Max([]) >> Dep([+cons]) >> Faith }")
    words = Language(grammar).list_cheapest_words(3).words
    assert spell_words(grammar, words) == ["t", "tat", "tut"]
    assert [word.bits for word in words] == [1, 3, 3]


def test_infinitely_many_underlying_forms_for_one_word_end_the_search():
    grammar = parse_grammar(LOOP % "a u" + "rules {\n u -> a\n a -> 0 / a _\n}")
    words, is_complete, is_certain = Language(grammar).list_cheapest_words(5)
    assert (spell_words(grammar, words), is_complete, is_certain) == (["a"], False, False)


def test_forty_optional_sites_do_not_have_to_be_listed():
    grammar = parse_grammar(LOOP % ("da" * 40) + "rules { d -> t optional }")
    assert [word.bits for word in Language(grammar).list_cheapest_words(3).words] == [41, 41, 41]


@pytest.mark.parametrize("state", ["s { a } -> s", "s { 0 } -> s, end"])
def test_a_lexicon_without_a_nonempty_path_generates_no_word(state):
    language = Language(parse_grammar(TABLE + f"lexicon {{\n start -> s\n {state}\n}}"))
    assert language.list_cheapest_words(5) == ([], True, True)
    assert language.sample_words(5, 0) == []


@pytest.mark.parametrize(
    "phonology",
    [
        "rules { [+cons] -> [-voice] / _ # optional }",
        "constraints { *[+cons +voice] # >> Max([]) >> Dep([+cons]) >> Faith }",
    ],
)
def test_a_sample_follows_the_code_and_its_seed(phonology):
    language = Language(parse_grammar(TABLE + LEXICON + phonology))
    sample = language.sample_words(2000, seed=1)
    assert sample[:100] == language.sample_words(100, seed=1) != language.sample_words(100, seed=2)
    counts = Counter(word.surface for word in sample)
    words = language.list_cheapest_words(100).words
    assert set(counts) == {word.surface for word in words}
    assert all(counts[w.surface] > 0.7 * 2000 * 2**-w.bits for w in words)
