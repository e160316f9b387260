"""Moves that leave a lexicon in which no rule would pay, and the rounds that schedule them."""

from dataclasses import replace
from math import inf
from random import Random

import pytest

from mdlc.corpus.segmenter import get_segmenter
from mdlc.language.syntax.notation import print_rule
from mdlc.search.guided import rounds, schedule
from mdlc.search.guided.hill_climbing import HillClimber
from mdlc.search.guided.lexicon.fitting import fit_lexicon
from mdlc.search.guided.lexicon.moves import remove_slot
from mdlc.search.guided.lexicon.rebuilding import rebuild_slots
from mdlc.search.guided.lexicon.respelling import respell_morphemes
from mdlc.search.guided.lexicon.underlying import refit_underlying_forms
from mdlc.search.guided.revision import _iterate_revisions, revise_rules
from mdlc.search.guided.rule_fitting import name_rules
from mdlc.search.guided.rules.descent import Descent
from mdlc.search.guided.rules.evaluation import Evaluator
from mdlc.search.guided.rules.revision import Reviser
from mdlc.search.guided.rules.task import Morpheme, RuleTask
from mdlc.search.problem import Problem
from tests.search.guided.hypotheses import build_hypothesis, list_entries, parse_words
from tests.search.guided.languages import DEVOICING, grammar, language, outputs, stems

SUFFIXES = ["", "al", "ume", "ini"]


def parse_rules(text):
    return name_rules(grammar(f"rules {{\n{text}\n}}").rules, ())


def test_an_optional_rule_that_stands_for_a_suffix_is_replaced_by_a_slot():
    rule = "0 -> k / [+syl] []* _ # optional"
    context, base = parse_words(*language([stems(30), SUFFIXES], rule))
    result = context.phonology_search.simplify_phonology(context, base)
    assert not result.grammar.rules
    assert ["", "k"] in [list_entries(context, result, index) for index in range(3)]


def test_rebuilding_drops_optional_rules_and_divides_strings_of_affixes_into_slots():
    strings = [first + second for first in ("al", "um", "in") for second in ("", "te", "ga")]
    rules = f"{DEVOICING}\ne -> i / t _ # optional"
    context, base = parse_words(*language([stems(30), strings], rules))
    result = rebuild_slots(context, base)
    assert result.grammar.rules == base.grammar.rules[:1]
    slots = [list_entries(context, result, index) for index in range(3)]
    assert ["al", "in", "um"] in slots
    assert ["", "ga", "te", "ti"] in slots


def test_a_state_is_removed_together_with_the_class_that_selected_it():
    analyses = [
        [*([("vocalic", stem), ("vowel", "e")] if index % 4 else [("stem", stem)]), ("suffix", s)]
        for index, stem in enumerate(stems(12))
        for s in SUFFIXES
    ]
    context, base = build_hypothesis(analyses)
    assert sorted(len(state.morphemes) for state in remove_slot(context, base).hmm.states) == [
        4,
        12,
    ]


def test_a_word_that_no_tag_saves_from_a_rule_across_its_boundary_is_listed_whole():
    rules = parse_rules("0 -> i / [-syl] + _ [-syl]")
    analyses = [[("stem", stem), ("suffix", s)] for stem in stems(30) for s in ("ita", "al")]
    context, base = build_hypothesis([*analyses, [("stem", "lumak"), ("suffix", "ta")]])
    result = refit_underlying_forms(context, base, rules)
    assert result.grammar.rules == rules
    assert len(result.paths) == len(context.corpus.words)


def test_the_shortest_explanation_adopts_the_rules_of_a_longer_one():
    known, words = language([stems(30), SUFFIXES], DEVOICING)
    analyses = [
        [("stem", word.removesuffix(suffix)), ("suffix", suffix)]
        for word in words
        for suffix in [max((s for s in SUFFIXES if word.endswith(s)), key=len)]
    ]
    context, base = build_hypothesis(analyses)
    partner = replace(base.grammar, lexicon=known.lexicon, phonology=known.rules)
    ends = [
        rounds.build_island((each, each), HillClimber("explanation", 0), rounds.Progress(cost))
        for each, cost in ((base.grammar, 1), (partner, 2))
    ]
    problem = Problem(context.start, context.corpus)
    adoption, completion = rounds.start_next_round(problem, ends)
    assert adoption.grammars == (base.grammar, base.grammar, partner)
    assert completion.grammars == (partner, partner)
    context.partner = partner
    result = schedule.adopt_partner_rules(context, base)
    assert result.cost < base.cost
    assert outputs(result.grammar, "lab") == ["lap"]


def test_a_loop_of_empty_morphemes_is_replaced_by_transitions():
    analyses = [
        [("stem", stem), *[("suffix", "al")] * count] for stem in stems(20) for count in range(4)
    ]
    context, base = build_hypothesis(analyses)
    lexicon = base.copy_lexicon()
    lexicon.morphemes |= {"link": {"": 0.0}, "suffix": lexicon.morphemes["suffix"] | {"": 0.0}}
    lexicon.successors["link"] = {"suffix": 0.0}
    lexicon.add_transition("suffix", "link", 0.0)
    assert "" not in lexicon.remove_empty_loops().morphemes["suffix"]
    assert fit_lexicon(context, lexicon, base).cost <= base.cost


def test_a_revision_widens_an_optional_rule_and_drops_the_listed_variants():
    narrow = "[-son -cont] -> [-voice] / _ # optional"
    known, words = language([stems(20), ["ad", "ig", "uz", "us", "az", "as", "e"]], narrow)
    context, base = parse_words(known, words)
    result = revise_rules(context, base)
    assert result.cost < base.cost
    assert list_entries(context, result, 1) == ["ad", "az", "e", "ig", "uz"]


@pytest.mark.parametrize(("initial_cost", "expected"), [(2, True), (1, False)])
def test_only_a_new_shortest_grammar_with_rules_gets_a_revision(initial_cost, expected):
    known, words = language([stems(30), SUFFIXES], DEVOICING)
    context, base = parse_words(known, words)
    progress = rounds.Progress(shortest_cost=1, initial_cost=initial_cost)
    end = rounds.build_island((base.grammar,) * 2, HillClimber("extension", 0), progress)
    following = rounds.start_next_round(Problem(context.start, context.corpus), [end])
    plans = [island.notes["climber"]["plan"] for island in following]
    assert (schedule.REVISION in plans) is expected


def test_a_revision_tries_a_variable_although_it_lengthens_the_rule():
    known, words = language([stems(30), SUFFIXES], "[-son] -> [+voice] / [-son +voice] _")
    context, _ = parse_words(known, words)
    revised = [print_rule(rule) for (rule,) in _iterate_revisions(context, known.rules)]
    assert "[-son] -> [αvoice] / [-son αvoice] _ left-to-right" in revised


def test_respelling_restores_an_inserted_vowel_where_the_stems_are_then_more_alike():
    regular = [a + "e" + b + "a" + c for a in "pbtdkg" for b in "mnl" for c in "sz"]
    known, words = language([[*regular, "smat"], SUFFIXES], "0 -> e / [-syl] _ [-syl]")
    context, base = parse_words(known, words)
    result = respell_morphemes(context, base)
    assert result.cost < base.cost
    assert list_entries(context, result, 0) == sorted([*regular, "semat"])


@pytest.mark.parametrize(("stem_count", "expected"), [(30, "affix_slot"), (400, "resegment")])
def test_a_slot_is_forced_only_on_a_small_corpus(stem_count, expected):
    context, base = parse_words(*language([stems(stem_count), ["", "al"]], DEVOICING))
    progress = rounds.Progress(shortest_cost=1, initial_cost=1, perturbation_count=2)
    end = rounds.build_island((base.grammar,) * 2, HillClimber("extension", 0), progress)
    following = rounds.start_next_round(Problem(context.start, context.corpus), [end])
    assert [island.notes["climber"]["plan"] for island in following] == [expected, "resegment"]


@pytest.mark.parametrize("widens_focus", [True, False])
def test_a_revision_tries_a_longer_rule_with_a_wider_focus_only_on_request(widens_focus):
    known = grammar("rules { i -> [+back] / [+labial] _ }\nmetric { bits = adaptive }")
    form = get_segmenter(known.table).split("pu")
    task = RuleTask(known.table, known.metric, (Morpheme(form, (form,), True),), (form,), ((0,),))
    evaluator = Evaluator(task, inf, inf)
    narrow = evaluator.pack_rule(known.rules[0])
    reviser = Reviser(evaluator, Descent(evaluator, Random(0)))
    neighbors = reviser._list_promising_neighbors(narrow, widens_focus)
    longer = [print_rule(packed.rule) for packed in neighbors if packed.bits > narrow.bits]
    assert ("[+syl -back] -> [+back] / [+labial] _" in longer) is widens_focus


def test_the_adoption_gets_the_partner_when_a_revision_joins_its_round():
    known, words = language([stems(30), SUFFIXES], DEVOICING)
    context, base = parse_words(known, words)
    partner = replace(base.grammar, phonology=parse_rules("[+voice] -> [-voice] / _ #"))
    ends = [
        rounds.build_island((each, each), HillClimber("explanation", 0), rounds.Progress(cost))
        for each, cost in ((base.grammar, 1), (partner, 2))
    ]
    problem = Problem(context.start, context.corpus)
    revision, adoption, completion = rounds.start_next_round(problem, ends)
    assert revision.grammars == (base.grammar, base.grammar)
    assert adoption.grammars == (base.grammar, base.grammar, partner)
    assert completion.grammars == (partner, partner)
