import json
from dataclasses import replace
from math import inf
from random import Random

import pytest

import mdlc
from mdlc.corpus.loading import build_corpus
from mdlc.evaluate.parse import parse
from mdlc.evaluate.score import score
from mdlc.language.load import parse_grammar
from mdlc.language.printing.printer import print_grammar
from mdlc.model.lexicon import WordList
from mdlc.search.guided.strategy import GuidedStrategy
from mdlc.search.initialization import complete_grammar
from mdlc.search.learn import learn
from mdlc.search.problem import Problem
from tests.search.guided.languages import DEVOICING, grammar, language, outputs, stems


def run_learner(start, words, **search):
    start = replace(start, search=replace(start.search, jobs=1, **search))
    result = learn(start, build_corpus(words, start.table))
    assert parse_grammar(print_grammar(result.grammar)) == result.grammar
    return result


def score_total(g, words):
    return score(g, build_corpus(words, g.table)).total


def test_a_prefix_a_suffix_and_final_devoicing_are_found_from_bare_words():
    reference, words = language([["", "mu", "lis"], stems(24), ["", "a", "in", "eku"]], DEVOICING)
    result = run_learner(grammar(""), words, islands=2)
    assert result.score.total <= score_total(reference, words) + 1e-6
    assert [state.name for state in result.grammar.lexicon.states] == ["prefix", "stem", "suffix"]
    assert outputs(result.grammar, "gazag") == ["gazak"]


def test_harmony_is_learned_across_consonants_and_through_two_suffixes():
    rule = "[+syl] -> [+back] / [+syl +back] [-syl]* _ left-to-right"
    reference, words = language([stems(24), ["", "le", "nit", "is"], ["", "me", "di"]], rule)
    result = run_learner(grammar(""), words, islands=1)
    assert result.score.total <= score_total(reference, words) + 1e-6
    assert outputs(result.grammar, "punt+le+di") == ["puntladu"]


def test_assimilation_both_ways_becomes_one_rule_with_a_variable():
    rule = "[-son] -> [αvoice] / _ [-son αvoice]"
    reference, words = language([stems(50), ["", "a", "ti", "ske", "du", "gal", "ben"]], rule)
    result = run_learner(grammar(""), words, islands=1)
    assert result.score.total <= score_total(reference, words) + 1e-6
    assert (outputs(result.grammar, "mab+ti"), outputs(result.grammar, "map+du")) == (
        ["mapti"],
        ["mabdu"],
    )


def test_dissimilation_is_learned_at_any_distance():
    rule = "[+syl] -> [-high] / _ []* [+high]"
    reference, words = language([stems(50), ["", "a", "ti", "ug", "ez", "nad"]], rule)
    result = run_learner(grammar(""), words, islands=1)
    assert result.score.total <= score_total(reference, words) + 1e-6
    assert outputs(result.grammar, "dilamen+ti") == ["delamenti"]


def test_a_fixed_lexicon_is_kept_and_given_the_rules_that_it_needs():
    reference, words = language([stems(16), ["", "a", "in"]], DEVOICING)
    result = run_learner(replace(reference, phonology=()), words, fixed=frozenset({"lexicon"}))
    assert result.grammar.lexicon == reference.lexicon
    assert result.score.total <= score_total(reference, words) + 1e-6


def test_fixed_rules_are_kept_and_given_the_lexicon_that_they_need():
    reference, words = language([stems(24), ["", "a", "in", "eku"]], DEVOICING)
    result = run_learner(grammar(f"rules {{ {DEVOICING} }}"), words, fixed=frozenset({"rules"}))
    assert result.grammar.phonology == reference.phonology
    assert result.score.total <= score_total(reference, words) + 1e-6


def test_the_cap_on_states_holds():
    _, words = language([["", "mu", "lis"], stems(12), ["", "a", "in", "eku"]], "")
    assert len(run_learner(grammar(""), words, states=2).grammar.lexicon.states) == 2


def test_a_word_list_does_as_well_as_stems_with_pointers_and_a_rule():
    _, words = language([stems(24), ["", "an", "ilu"]], DEVOICING)
    result = run_learner(grammar("wordlist by features { }"), words, islands=1)
    listed = " ".join(f"{stem}{{-an, -ilu}}" for stem in stems(24))
    reference = grammar(f"wordlist by features {{ {listed} }}\nrules {{ {DEVOICING} }}")
    assert isinstance(result.grammar.lexicon, WordList)
    assert result.score.total <= score_total(reference, words) + 1e-6


def test_a_predictable_segment_leaves_the_lexicon_though_nothing_alternates():
    words = [stem.replace("p", "ps").replace("t", "ts") for stem in stems(200)]
    result = run_learner(grammar("metric { data = 10 }"), words, states=1, islands=1)
    assert outputs(result.grammar, "patam") == ["psatsam"]


def test_a_process_with_exceptions_is_one_obligatory_rule_and_tagged_morphemes():
    _, words = language([stems(150), ["", "a", "in", "eku"]], DEVOICING)
    exceptions = ["lulub", "mimid", "nanag"]
    words += [stem + suffix for stem in exceptions for suffix in ("", "a", "in", "eku")]
    learned = run_learner(grammar("metric { bits = adaptive }"), words, islands=1).grammar
    (rule,) = learned.phonology
    morphemes = [m for state in learned.lexicon.states for m in state.list_morphemes()]
    tagged = [learned.table.spell(form) for form, tags in morphemes if rule.exception_tag in tags]
    assert (sorted(tagged), rule.optional) == (exceptions, False)
    assert outputs(learned, "gazag") == ["gazak"]


def test_a_rule_is_optional_where_both_variants_occur():
    _, words = language([stems(60), ["", "a", "in"]], f"{DEVOICING} optional")
    learned = run_learner(grammar("metric { bits = adaptive }"), words).grammar
    assert sorted(outputs(learned, "gazag")) == ["gazag", "gazak"]


@pytest.mark.parametrize(
    "slots",
    [
        [stems(3), ["", "a", "in", "eku", "ta", "lem"]],
        [stems(4, seed=1), ["i", "nu", "sak"]],
        [["", "mu", "lis"], stems(4, seed=2), ["a", "en", "ki"]],
    ],
)
def test_a_small_full_paradigm_is_analysed_and_generates_only_its_words(slots):
    _, words = language(slots, "")
    learned = run_learner(grammar("metric { bits = adaptive }"), words).grammar
    assert sorted(word.word for word in mdlc.generate(mdlc.Grammar.from_model(learned))) == sorted(
        words
    )
    assert len(learned.lexicon.states) == len(slots)


def test_the_glosses_and_state_names_of_the_start_are_kept():
    _, words = language([stems(16), ["", "a", "in"]], DEVOICING)
    listed = " ".join(stems(16))
    start = grammar(f"""lexicon {{ start -> noun
        noun {{ {listed} }} -> case
        case {{ 0<nom> a<gen> in<dat> }} -> end }}""")
    noun, case = run_learner(start, words).grammar.lexicon.states
    assert (noun.name, case.name) == ("noun", "case")
    assert sorted(case.tags) == [("dat",), ("gen",), ("nom",)]


def test_random_syllables_get_no_rules_under_the_adaptive_code():
    result = run_learner(grammar("metric { bits = adaptive }"), stems(300, seed=5), islands=1)
    assert result.grammar.phonology == ()


def test_a_suffix_that_repeats_is_a_loop():
    rng, words = Random(1), []
    for word in stems(40) * 10:
        while rng.random() < 0.6:
            word += rng.choice(["lu", "nek", "is"])
        words.append(word)
    result = run_learner(grammar("metric { bits = adaptive }"), words, islands=1)
    unseen = build_corpus([stems(1)[0] + "lunekis" * 5], result.grammar.table)
    assert parse(result.grammar, unseen)[0].bits is not None


@pytest.mark.parametrize("words", [["a"], ["a", "aa"], ["pa", "ba", "ta"]])
@pytest.mark.parametrize("bits", ["whole", "adaptive"])
def test_the_smallest_corpora_are_no_trouble(words, bits):
    result = run_learner(grammar(f"metric {{ bits = {bits} }}"), words)
    assert result.score.total <= result.start.score.total < inf


def test_an_island_goes_on_the_same_from_its_notes_as_json():
    _, words = language([stems(16), ["", "a", "in"]], DEVOICING)
    corpus = build_corpus(words, grammar("").table)
    problem, strategy = Problem(complete_grammar(grammar(""), corpus)[0], corpus), GuidedStrategy()
    island = strategy.advance(problem, strategy.start(problem)[1], 5, inf)
    stored = replace(island, notes=json.loads(json.dumps(island.notes)))
    assert island.steps == 5
    assert strategy.advance(problem, stored, 20, inf) == strategy.advance(problem, island, 20, inf)
