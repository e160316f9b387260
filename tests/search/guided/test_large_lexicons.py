"""The moves for lexicons that are too large to refit, on small examples."""

from dataclasses import replace

import pytest

from mdlc.automata.derivations import limit_chart_edges
from mdlc.corpus.loading import build_corpus
from mdlc.evaluate.score import score
from mdlc.model.diagnostic import LimitError
from mdlc.search.guided import families, rounds, rule_phonology
from mdlc.search.guided.conditioning import list_affix_families
from mdlc.search.guided.conversion import build_flat_hmm
from mdlc.search.guided.families import explain_families
from mdlc.search.guided.family_rules import analyse_family, apply_analysis
from mdlc.search.guided.hill_climbing import HillClimber
from mdlc.search.guided.lexicon.exceptions import trim_tags
from mdlc.search.guided.lexicon.fitting import find_missed_words, parse_corpus, prune_lexicon
from mdlc.search.guided.lexicon.segmenting import cluster_states, remove_classes
from mdlc.search.guided.phonology import Initialization
from mdlc.search.guided.tuning import TUNING, WORK_PER_SECOND, get_time_factor, is_dense_corpus
from mdlc.search.problem import Problem
from tests.search.guided.hypotheses import build_hypothesis, list_entries, parse_words
from tests.search.guided.languages import DEVOICING, grammar, language, outputs, stems


def build_assimilation():
    """Two prefixes agree in voice with the stem, and `mi` and `ni` merely look alike."""
    analyses = [
        [("prefix", prefix), ("stem", stem)]
        for stem in stems(120)
        for prefix in (*(("ut", "es") if stem[0] in "ptks" else ("ud", "ez")), "mi", "ni")
    ]
    return build_hypothesis(analyses)


def test_only_pairs_that_a_segment_predicts_form_a_family():
    context, base = build_assimilation()
    ranked = list_affix_families(context, base)
    spelled = {
        tuple(sorted(context.table.spell(p.source + p.target) for p in pairs)) for pairs in ranked
    }
    # A prefix has the stem on the side of its trigger only if that is the next segment.
    sites = [site for pairs in ranked for pair in pairs for site in pair.sites]
    assert {site.adjoins_stem for site in sites} == {True}
    assert spelled == {("esez", "utud"), ("ezes", "udut")}


def test_a_family_of_affixes_is_unified_by_one_rule(monkeypatch):
    monkeypatch.setattr(rule_phonology, "is_slow_to_fit", lambda _: True)
    context, base = build_assimilation()
    search = context.phonology_search
    result = search.explain_alternations(context, base, Initialization.CURRENT, 0)
    assert result.cost < base.cost
    assert len(result.grammar.rules) == 1
    assert list_entries(context, result, 0) == ["ez", "mi", "ni", "ud"]
    assert outputs(result.grammar, "ud+kapa") == ["utkapa"]


@pytest.mark.parametrize(("step", "expected"), [(1, "lapni"), (-1, "lapin")])
def test_a_predictable_vowel_that_was_cut_off_beside_an_affix_becomes_an_insertion(step, expected):
    analyses = [
        [("stem", stem + vowel), *[("case", case), *[("vowel", "i")] * (not vowel)][::step]]
        for index, stem in enumerate(stems(120))
        for vowel in ["a" * (index % 2)]
        for case in "nk"
    ]
    context, base = build_hypothesis(analyses)
    result = explain_families(context, base)
    assert result.cost < base.cost
    assert [len(state.morphemes) for state in result.hmm.states] == [120, 2]
    assert outputs(result.grammar, "lap+n") == [expected]


def test_a_consonant_that_is_an_affix_is_not_joined_to_the_next_as_an_insertion():
    analyses = [
        [("stem", stem + vowel), *[("consonant", "l")] * bool(vowel), ("mood", mood)]
        for index, stem in enumerate(stems(120))
        for vowel in ["a" * (index % 2)]
        for mood in "eiu"
    ]
    context, base = build_hypothesis(analyses)
    pairs = [pair for family in list_affix_families(context, base) for pair in family]
    assert [pair for pair in pairs if len(pair.target) > 1] == []


def test_a_homophone_of_an_allomorph_keeps_its_state():
    analyses = []
    for index, stem in enumerate(stems(120)):
        shape = "ut" if stem[0] in "ptks" else "ud"
        analyses.append([("outer", "mi"), (f"inner_{shape}", shape), ("stem", stem)])
        if shape == "ut":
            analyses.append(
                [("other", "lan"[: 2 + index % 2]), ("homophone", "ut"), ("stem", stem)]
            )
        analyses.append([("stem", stem)])
    context, base = build_hypothesis(analyses)
    pairs = next(
        family
        for family in list_affix_families(context, base)
        if context.table.spell(family[0].source) == "ud"
    )
    paths = analyse_family(context, base, pairs).paths.values()
    assert {(path[0][0], path[1][0]) for path in paths} == {
        ("outer", "inner_ud"),
        ("other", "homophone"),
    }


def test_a_morpheme_keeps_only_the_exception_tags_that_it_needs():
    known = grammar("""lexicon {
        start -> stem
        stem { kab lub<-first, -second, -third> nid<-first, -third> } -> end
    }
    rules {
        first: [-son] -> [-voice] / _ #
        second: u -> i / l _
        third: m -> n / # _
    }""")
    context, base = parse_words(known, ["kap", "lub", "nid"])
    result = context.phonology_search.simplify_phonology(context, base)
    assert result.cost < base.cost
    trimmed = trim_tags(context, base).hmm.states[0].list_morphemes()
    assert {context.table.spell(form): tags for form, tags in trimmed} == {
        "kab": (),
        "lub": ("-first", "-second"),
        "nid": ("-first",),
    }


@pytest.mark.parametrize(("large_word_count", "expected"), [(10**6, 2), (100, 1)])
def test_a_rule_of_many_words_in_a_large_corpus_is_not_tried_for_removal(
    monkeypatch, large_word_count, expected
):
    monkeypatch.setattr(
        rule_phonology, "TUNING", replace(TUNING, large_word_count=large_word_count)
    )
    context, base = parse_words(*language([stems(200), ["", "a"]], f"{DEVOICING}\nm -> n / # _ m"))
    tried = []
    monkeypatch.setattr(
        rule_phonology, "refit_underlying_forms", lambda *args: tried.append(args[2])
    )
    context.phonology_search.simplify_phonology(context, base)
    assert len(tried) == expected
    assert tried[0] == base.grammar.rules[:1]


def test_removing_classes_fuses_suffixes_and_returns_rare_material_to_the_stem():
    analyses = [
        path
        for index, stem in enumerate(stems(60))
        for path in (
            [(f"stem{index % 2}", stem), ("vowel", "a"), ("case", "n")],
            [(f"stem{index % 2}", stem), ("vowel", "i")],
        )
    ]
    analyses.append([("stem0", "lulu"), ("rare", "d"), ("vowel", "i")])
    context, base = build_hypothesis(analyses)
    result = remove_classes(context, base)
    assert [state.name for state in result.hmm.states] == ["stem", "suffix"]
    assert list_entries(context, result, 1) == ["an", "i"]
    assert "lulud" in list_entries(context, result, 0)


def test_the_first_class_free_step_gets_the_other_segmentation(monkeypatch):
    limits = replace(TUNING, max_fitted_words=9, max_dense_words=9, max_paradigm_words=9)
    monkeypatch.setattr(rounds, "TUNING", limits)
    monkeypatch.setattr("mdlc.search.guided.tuning.TUNING", limits)
    monkeypatch.setattr(rounds, "_is_plain", lambda _: False)
    context, base = build_assimilation()
    assert rounds.list_openings(context) == ["segmenter", "segmenter"]
    other = replace(base.grammar, lexicon=build_flat_hmm(context.corpus.words))
    ends = [
        rounds.build_island((each, each), HillClimber("segmenter", 0), rounds.Progress(cost))
        for each, cost in ((other, 2), (base.grammar, 1))
    ]
    following = rounds.start_next_round(Problem(context.start, context.corpus), ends)
    assert [each.grammars for each in following] == [(base.grammar, base.grammar, other)] * 2


def test_a_large_lexicon_is_perturbed_without_its_classes(monkeypatch):
    monkeypatch.setattr(rounds, "is_large_lexicon", lambda *_: True)
    context, base = build_assimilation()
    climber, progress = HillClimber("class_free", 0), rounds.Progress(base.cost)
    end = rounds.build_island((base.grammar,) * 2, climber, progress)
    following = rounds.start_next_round(Problem(context.start, context.corpus), [end])
    assert [each.notes["climber"]["plan"] for each in following] == [
        "class_free",
        "class_free_restart",
    ]


@pytest.mark.parametrize(
    ("word_count", "state_count", "expected"), [(6000, 50, 1), (30_000, 50, 3), (200_000, 3, 1)]
)
def test_only_a_large_corpus_with_many_states_gets_more_time(word_count, state_count, expected):
    assert get_time_factor(word_count, state_count) == expected


def test_a_lexicon_that_the_phonology_refuses_is_not_parsed(monkeypatch):
    context, base = build_assimilation()
    assert find_missed_words(context, base.hmm, ()) == []
    monkeypatch.setattr(context.phonology_search, "accepts_lexicon", lambda _: False)
    assert find_missed_words(context, base.hmm, ()) is None


def test_parsing_stops_at_the_limit_of_chart_edges():
    reference, words = language([stems(10), ["", "a"]], DEVOICING)
    corpus = build_corpus(words, reference.table)
    with limit_chart_edges(10**6) as remaining:
        expected = score(reference, corpus)
    with pytest.raises(LimitError), limit_chart_edges((10**6 - int(remaining[0])) // 2):
        score(reference, corpus)
    assert score(reference, corpus) == expected


def build_two_families():
    """Classes of stems select the shapes of five suffixes, by harmony and by voicing."""
    rules = """[+syl] -> [-back] / [+syl -back] [-syl]* + [-syl]* _
        [-son] -> [-voice] / [-voice] + _"""
    suffixes = ["da", "gun", "bal", "zum", "dul"]
    analyses = [
        [(f"stem{stem[-2] in 'ei'}{stem[-1] in 'ptks'}", stem), ("suffix", word[len(stem) :])]
        for stem in stems(150)
        for word in language([[stem], suffixes], rules)[1]
    ]
    analyses = [[first, (f"after_{first[0]}", second[1])] for first, second in analyses]
    return build_hypothesis(analyses)


def test_two_large_families_are_unified_before_the_classes_that_select_both_are_merged(monkeypatch):
    context, base = build_two_families()
    merged_rule_counts = []

    def record_merge(context, hypothesis):
        merged_rule_counts.append(len(hypothesis.grammar.rules))
        return cluster_states(context, hypothesis)

    monkeypatch.setattr(families, "cluster_states", record_merge)
    result = explain_families(context, base)
    assert merged_rule_counts[0] == 2
    assert result.cost < base.cost
    assert len({form for state in result.hmm.states for form in state.morphemes}) == 150 + 5


def test_a_family_that_gains_less_than_expected_waits_for_the_next(monkeypatch):
    context, base = build_two_families()
    analysed, applied = [], []

    def reduce_first_gain(context, hypothesis, pairs):
        analysis = analyse_family(context, hypothesis, pairs)
        if not analysed:
            analysis = analysis._replace(gain_bits=0.4 * sum(pair.gain_bits for pair in pairs))
        analysed.append(analysis)
        return analysis

    def record_application(context, hypothesis, analysis):
        applied.append(analysis)
        return apply_analysis(context, hypothesis, analysis)

    monkeypatch.setattr(families, "analyse_family", reduce_first_gain)
    monkeypatch.setattr(families, "apply_analysis", record_application)
    explain_families(context, base)
    assert applied[0].net_bits > analysed[0].net_bits > 0


def test_a_pruned_lexicon_is_parsed_until_every_option_is_used():
    context, base = build_assimilation()
    lexicon = base.copy_lexicon()
    lexicon.add_morphemes("stem", [base.corpus.words[0] * 2])
    hmm = lexicon.build_hmm()[0]
    assert not prune_lexicon(context, hmm, ()).is_parsed
    parsed = parse_corpus(context, hmm, ())
    assert parsed.is_parsed
    assert parsed.cost == pytest.approx(score(parsed.grammar, context.corpus).total)


@pytest.mark.parametrize(("plan", "expected"), [("explanation", True), ("class_free", False)])
def test_a_slow_explanation_of_a_small_corpus_ends_before_the_budget(plan, expected):
    context, base = build_assimilation()
    problem, climber = Problem(context.start, context.corpus), HillClimber(plan, 0)
    progress = rounds.Progress(work=int(TUNING.max_explanation_seconds * WORK_PER_SECOND))
    assert not rounds.should_end_plan(problem, climber, progress, base)
    progress.work += 1
    assert rounds.should_end_plan(problem, climber, progress, base) is expected


@pytest.mark.parametrize(("stem_count", "expected"), [(150, True), (151, False)])
def test_a_corpus_of_few_stems_counts_as_paradigms_up_to_a_larger_size(stem_count, expected):
    assert is_dense_corpus(TUNING.max_dense_words, stem_count)
    assert is_dense_corpus(TUNING.max_paradigm_words, stem_count) is expected
    assert not is_dense_corpus(TUNING.max_paradigm_words + 1, stem_count)
