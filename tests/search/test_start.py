import pytest

from mdlc.evaluate.score import score
from mdlc.model.constraint import Faith
from mdlc.model.diagnostic import MdlError
from mdlc.search.initialization import complete_grammar
from mdlc.search.learn import learn
from tests.search.small import DEVOICING, LEXICON, WORDS, load_case, spell_forms


def complete_start(*blocks, **options):
    grammar, corpus = load_case(*blocks, **options)
    start, notes = complete_grammar(grammar, corpus)
    assert not score(start, corpus).underivable
    return start, " ".join(notes)


@pytest.mark.parametrize("block", ["", "lexicon { }"])
def test_with_no_lexicon_the_start_lists_the_corpus(block):
    start, notes = complete_start(block)
    (state,) = start.lexicon.states
    assert spell_forms(start, state.morphemes) == set(WORDS)
    assert not notes


def test_an_empty_word_list_is_filled_from_the_corpus():
    start, _ = complete_start("wordlist by segments { }", "constraints { Faith }")
    assert spell_forms(start, (entry.underlying for entry in start.lexicon.entries)) == set(WORDS)


def test_a_start_that_derives_the_corpus_is_unchanged():
    assert complete_start(LEXICON, DEVOICING) == (load_case(LEXICON, DEVOICING)[0], "")


def test_the_words_that_a_partial_lexicon_misses_are_listed_and_named():
    start, notes = complete_start(LEXICON)
    assert spell_forms(start, start.lexicon.states[-1].morphemes) == {"bat", "dup", "tap", "put"}
    assert "`bat`" in notes


def test_missing_words_fit_under_the_limit_on_states():
    start, _ = complete_start(LEXICON, states=2)
    assert len(start.lexicon.states) == 2


def test_a_start_with_too_many_states_becomes_a_list_of_its_inputs():
    start, notes = complete_start(LEXICON, DEVOICING, states=1)
    (state,) = start.lexicon.states
    assert {"bad", "bada"} <= spell_forms(start, state.morphemes)
    assert "states = 1" in notes


def test_a_word_is_listed_in_the_form_that_the_rules_turn_into_it():
    chain = "rules { t -> 0 / _ #\n d -> t / _ # }"
    start, _ = complete_start(chain, words=["bat"], fixed=frozenset({"rules"}))
    assert spell_forms(start, start.lexicon.states[0].morphemes) <= {"bad", "batt"}


def test_only_the_rule_that_forbids_a_word_becomes_optional():
    rules = "rules { [+cons] -> [-voice] / _ #\n u -> a / p _ p }"
    start, notes = complete_start(rules, words=["bad", "tu"])
    assert [rule.optional for rule in start.phonology] == [True, False]
    assert "`bad`" in notes


def test_faith_is_raised_over_a_constraint_that_forbids_a_word():
    start, _ = complete_start(
        "constraints { *[+cons] # >> Faith }", fixed=frozenset({"constraints"})
    )
    assert start.phonology.constraints[0] == Faith()
    assert len(start.phonology.constraints) == 2


def test_a_fixed_set_without_faith_is_only_reranked():
    ranking = "constraints { *[+cons] # >> Max([]) >> Dep([]) }"
    start, _ = complete_start(ranking, fixed=frozenset({"constraints"}))
    assert set(start.phonology.constraints) == set(load_case(ranking)[0].phonology.constraints)


@pytest.mark.parametrize(
    ("blocks", "options", "message"),
    [
        ([DEVOICING], {"fixed": {"rules"}, "words": ["bad"]}, "fixed = rules.*`bad`"),
        (["constraints { *[+cons] # >> Faith }"], {"fixed": {"ranking"}}, "`bat`"),
        ([LEXICON], {"fixed": {"lexicon", "rules"}}, "`bat`"),
        ([LEXICON], {"fixed": {"lexicon"}, "states": 1}, "states = 1"),
        ([LEXICON], {"fixed": {"lexicon"}, "strategy": "anneal", "steps": 0}, "`bat`"),
        (["constraints { Max([]) }"], {"fixed": {"ranking"}}, "infinite"),
        (["metric { suffixes = free }"], {}, "suffixes = free"),
    ],
)
def test_an_infeasible_search_is_an_error_with_the_reason(blocks, options, message):
    with pytest.raises(MdlError, match=f"(?s){message}"):
        learn(*load_case(*blocks, **options))
