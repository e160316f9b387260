import math

import pytest

from mdlc.evaluate.explain import explain_grammar
from mdlc.evaluate.score import score
from mdlc.model.diagnostic import MdlError
from tests.search.small import DEVOICING, LEXICON, WORDS, load_case


def score_total(*blocks, **options):
    return score(*load_case(*blocks, **options)).total


def test_a_rule_saves_what_listing_its_allomorphs_would_cost():
    (explanation,) = explain_grammar(*load_case(LEXICON, DEVOICING))
    ablated_total = score_total(LEXICON.replace("bad", "bad bat dup tap put"))
    assert explanation.bits == pytest.approx(ablated_total - score_total(LEXICON, DEVOICING))
    assert explanation.words == 4
    assert explanation.examples[0] == ("bad", "bat", "bad")


def test_a_rule_that_never_applies_costs_its_own_bits():
    unused = DEVOICING.replace("}", "\n u -> a / p _ p }")
    _, explanation = explain_grammar(*load_case(LEXICON, unused))
    assert explanation.bits == pytest.approx(
        score_total(LEXICON, DEVOICING) - score_total(LEXICON, unused)
    )
    assert (explanation.words, explanation.examples) == (0, ())


def test_the_ablated_grammar_drops_underlying_forms_that_never_surface():
    words, lexicon = ["bat", "dup"], "wordlist by segments { bad dub }"
    (explanation,) = explain_grammar(*load_case(lexicon, DEVOICING, words=words))
    ablated_total = score_total("wordlist by segments { bat dup }", words=words)
    assert explanation.bits == pytest.approx(
        ablated_total - score_total(lexicon, DEVOICING, words=words)
    )


def test_an_example_shows_what_the_later_rules_would_have_done():
    rules = "rules { 0 -> a / d _ #\n [+cons] -> [-voice] / _ # }"
    explanation, _ = explain_grammar(
        *load_case("wordlist by segments { bad tab }", rules, words=["bada", "tap"])
    )
    assert explanation.examples == (("bad", "bada", "bat"),)


def test_an_optional_rule_has_exceptions_only_under_the_adaptive_code():
    blocks = LEXICON, DEVOICING.replace("#", "# optional")
    words = ["tab" if word == "tap" else word for word in WORDS]
    (adaptive,) = explain_grammar(*load_case(*blocks, "metric { bits = adaptive }", words=words))
    (uniform,) = explain_grammar(*load_case(*blocks, words=words))
    assert (adaptive.exceptions, uniform.exceptions) == (("tab",), ())


def test_a_constraint_is_shown_by_the_candidates_that_it_eliminates():
    words, lexicon = ["bat", "du"], "wordlist by features { batt du }"
    ranking = "constraints { *[+cons][+cons] >> Dep([]) >> Faith }"
    cluster, dep, faith = explain_grammar(*load_case(lexicon, ranking, words=words))
    ablated_total = score_total(
        "wordlist by features { bat du }", "constraints { Dep([]) >> Faith }", words=words
    )
    assert cluster.bits == pytest.approx(ablated_total - score_total(lexicon, ranking, words=words))
    assert (cluster.words, cluster.examples) == (1, (("batt", "bat", "batt"),))
    assert dep.examples[0].without in {"batat", "batut"}
    assert faith.words == 2


def test_a_constraint_that_prevents_an_infinite_tie_is_needed():
    (faith,) = explain_grammar(
        *load_case("wordlist by features { ba }", "constraints { Faith }", words=["ba"])
    )
    assert faith.bits == math.inf


def test_a_grammar_that_misses_words_cannot_be_explained():
    with pytest.raises(MdlError, match="`bat`"):
        explain_grammar(*load_case(LEXICON))


@pytest.mark.parametrize(
    "phonology",
    [DEVOICING, "constraints { *[+cons][+cons] >> *[+cons +voice] # >> Max >> Dep >> Ident }"],
)
def test_threads_give_the_same_explanations(phonology, monkeypatch):
    case = load_case(LEXICON, phonology)
    expected = explain_grammar(*case)
    monkeypatch.setattr("mdlc.evaluate.explain.MIN_THREADED_WORDS", 0)
    assert explain_grammar(*case) == expected
