"""The rule search on tasks whose words the oracle derives from a known grammar."""

import math
from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from mdlc.corpus.segmenter import get_segmenter
from mdlc.language.load import parse_grammar
from mdlc.language.syntax.notation import print_rule
from mdlc.model.form import BOUNDARY
from mdlc.model.grammar import Metric
from mdlc.model.lexicon import Morpheme as TaggedMorpheme
from mdlc.search.guided.rules.descent import Descent
from mdlc.search.guided.rules.evaluation import Evaluator, count_weighted_rule_bits
from mdlc.search.guided.rules.replacements import list_rival_templates
from mdlc.search.guided.rules.revision import Reviser
from mdlc.search.guided.rules.search import search_rules
from mdlc.search.guided.rules.task import Morpheme, RuleTask, Split
from mdlc.search.guided.rules.templates import build_rule
from tests.oracles import notation

WORK = 500_000
START = "import features.ipa\nkeep segments p b t d k ɡ s z m n ŋ l r i e a o u\n"
STEMS = "bad lut moɡ sip tak rez nol kam dub pis len ɡor tol sud mak bin ros kel"


def build_task(rules, stems, suffixes, **options):
    """Return the grammar, and the task that starts from each morpheme's commonest shape."""
    grammar = parse_grammar(f"{START}rules {{\n{rules}\n}}")
    split = get_segmenter(grammar.table).split_all
    stems, suffixes = split(stems.split()), ["", *split(suffixes.split())]
    shapes = [Counter() for _ in (*stems, *suffixes)]
    words, sequences = [], []
    for stem_index, stem in enumerate(stems):
        for suffix_index, suffix in enumerate(suffixes, len(stems)):
            morphemes = [TaggedMorpheme(stem), TaggedMorpheme(suffix)]
            for word in notation.derive_words(grammar.table, grammar.rules, morphemes):
                first, _, second = word.join_pieces().partition(BOUNDARY)
                shapes[stem_index][first] += 1
                shapes[suffix_index][second] += 1
                words.append(word.get_surface())
                sequences.append((stem_index, suffix_index))
    attested = [tuple(shape for shape, _ in counts.most_common()) for counts in shapes]
    morphemes = tuple(Morpheme(forms[0], forms, i < len(stems)) for i, forms in enumerate(attested))
    metric, words, sequences = Metric(bits="adaptive"), tuple(words), tuple(sequences)
    task = RuleTask(grammar.table, metric, morphemes, words, sequences, classes=grammar.classes)
    return grammar, replace(task, **options), (*stems, *suffixes)


def search_table(task, seed_count):
    """Search as for a paradigm table, which keeps the shortest of its restarts."""
    task = replace(task, allomorph_bits=math.inf, persistence=3)
    solutions = (search_rules(task, seed, WORK) for seed in range(seed_count))
    return min(solutions, key=lambda found: found.bits)


@pytest.mark.parametrize("bits", ["whole", "fractional", "adaptive"])
def test_final_devoicing_is_found_and_named_under_every_code(bits):
    rule = "Obstruent -> [-voice] / _ #"
    _, task, underlying = build_task(rule, STEMS, "a im", metric=Metric(bits=bits))
    solution = search_rules(task, 0, WORK)
    assert list(map(print_rule, solution.rules)) == [rule]
    assert solution.underlying == underlying
    assert not solution.underived


@pytest.mark.parametrize(
    ("rules", "stems", "suffixes", "seed_count"),
    [
        ("l -> o / _ #", STEMS + " mil bel ko ta mi", "a i", 1),
        ("V -> 0 / V C _ C V", "takil bodum selak nirot kupan lemis tak bol sen", "a om ta", 1),
        ("N -> [αplace] / _ [αplace]", "tan lon bin sun ken lat mos", "a pa ka bo ɡi", 1),
        ("C 1 -> 1 / _ #", "tass lonn bill sut ken lakk mos darr tamp", "a im", 1),
        ("l -> r / l []* _", "lat lumo bolik pelod tak mos kun dabe slom", "al il om ta", 3),
        ("k s -> 2 1", "tak lok bik suk ken lat mop dak", "a si so ta", 1),
        ("k + s -> 2 1", "tak lok bik suk laksa moksi ken lat mop", "a si sa ta", 1),
    ],
)
def test_a_rule_of_each_kind_is_found_with_its_underlying_forms(rules, stems, suffixes, seed_count):
    grammar, task, underlying = build_task(rules, stems, suffixes, exception_bits=80)
    solution = search_table(task, seed_count)
    expected = search_rules(replace(task, rules=grammar.rules, has_fixed_rules=True), 0, WORK)
    assert len(solution.rules) == 1
    assert solution.underlying == underlying
    assert not solution.underived
    assert solution.bits <= expected.bits + 0.1


def test_a_rule_with_an_exclusion_is_found():
    rule = "V -> 0 / _ # unless C C _"
    stems = "tabi lupa mako soli nedu dori kuna tampi losko narta polki sandu tok tao lui kea moa"
    _, task, underlying = build_task(rule, stems, "tam mes", exception_bits=80)
    solution = search_table(task, seed_count=3)
    assert list(map(print_rule, solution.rules)) == [rule]
    assert solution.underlying == underlying


def test_an_opaque_order_is_found():
    rules = "Obstruent -> [-voice] / [-voice] _\n0 -> i / Sibilant _ Sibilant"
    _, task, underlying = build_task(rules, STEMS + " las tos miz nuz pat lok", "z do a")
    solution = search_rules(task, 0, WORK)
    assert not solution.underived
    assert solution.underlying == underlying
    assert [rule.focus is None for rule in solution.rules] == [False, True]


def test_a_coalescence_at_a_boundary_is_one_rule():
    rule = "N + Obstruent -> 2[+nasal +sonorant]"
    stems = "tan lon bin sum kem lat mos dok pal ta lamba tondi"
    _, task, underlying = build_task(rule, stems, "a bo du ba de ɡa ɡi la", exception_bits=80)
    solution = search_rules(replace(task, allomorph_bits=math.inf, persistence=3), 0, WORK)
    assert list(map(print_rule, solution.rules)) == ["[+nasal] + Obstruent -> 2[+sonorant]"]
    assert solution.underlying == underlying


def start_descent(task, rules):
    evaluator = Evaluator(task, math.inf, math.inf)
    cascade = tuple(map(evaluator.pack_rule, rules))
    start = evaluator.evaluate_cascade(cascade, evaluator.pack_initial_forms())
    return evaluator, Descent(evaluator, Random(0)), start


def test_polishing_narrows_a_class_that_is_too_wide():
    rule, stems = "t -> s / [+syllabic -low] _", "ka pa le mo re ki lu mi nu tak tol tup"
    _, task, underlying = build_task(rule, stems, "ta", exception_bits=80)
    task = replace(task, morphemes=tuple(map(replace_underlying, task.morphemes, underlying)))
    too_wide = build_task("t -> s / V _", "ki", "")[0].rules
    _, descent, start = start_descent(replace(task, allomorph_bits=math.inf), too_wide)
    assert start.errors.any()
    assert not descent.polish_rules(start).errors.any()


def test_an_edit_does_not_lengthen_a_form_while_rules_are_overpriced():
    grammar, task, _ = build_task("V -> 0 / _ V", "ta lo mi", "a im")
    evaluator, _, start = start_descent(task, grammar.rules)
    limits = evaluator.build_editor(start.cascade, 0).max_lengths
    evaluator.rule_weight = 3
    longest = [max(map(len, forms)) for forms in evaluator.candidates]
    assert evaluator.build_editor(start.cascade, 0).max_lengths.tolist() == longest
    assert (limits - longest == 1).all()


def test_a_revision_splits_an_obligatory_rule_off_an_optional_one():
    rules = "Obstruent -> 0 / C _ C\nObstruent -> 0 / C _ # optional"
    stems = "tamp lort binz sulk kand morb pelt rums tak lom"
    _, task, _ = build_task(rules, stems, "a ta mi ko lu", exception_bits=80)
    task = replace(task, counts=(4,) * len(task.words), allomorph_bits=math.inf)
    catch_all = build_task("Obstruent -> 0 / C _ {C, #} optional", stems, "")[0].rules
    evaluator, descent, start = start_descent(task, catch_all)
    revised = Reviser(evaluator, descent).revise_cascade(start)
    assert sorted(packed.rule.optional for packed in revised.cascade) == [False, True]
    assert not revised.errors.any()


def test_a_stem_with_wrong_words_is_offered_a_segment_that_never_surfaces():
    rules, stems = "t -> s / [+syllabic -high] _\no -> u", "ka la pe po no ki li lu mu ku ti ni"
    grammar, task, underlying = build_task(rules, stems, "ta tu tam mu", exception_bits=80)
    evaluator, descent, start = start_descent(task, grammar.rules[:1])
    start = descent.fitter.refit_forms(start)
    descent.fitter.add_abstract_candidates(start)
    assert all(underlying[stem] in evaluator.candidates[stem] for stem in evaluator.stems)


def test_free_variants_give_an_optional_rule():
    stems = "tabl arbr lutr sikl ordr mapl bal kor mal tir lam"
    _, task, underlying = build_task("L -> 0 / Obstruent _ # optional", stems, "a")
    solution = search_rules(task, 0, WORK)
    assert [rule.optional for rule in solution.rules] == [True]
    assert solution.underlying == underlying
    assert not solution.underived


def test_a_stem_that_resists_a_rule_is_tagged_and_a_stray_word_is_listed():
    grammar, task, _ = build_task(
        "Obstruent -> [-voice] / _ #", STEMS + " lad bod", "a im", tag_bits=8
    )
    words, stray = list(task.words), get_segmenter(grammar.table).split_all(["rumi"])[0]
    words[0], words[4] = task.morphemes[0].underlying, stray
    solution = search_rules(replace(task, words=tuple(words), min_support=2), 0, WORK)
    assert len(solution.rules) == 1
    assert solution.exceptions == {0: (0,)}
    assert solution.underived == (4,)


def replace_underlying(morpheme, form):
    return replace(morpheme, underlying=form)


def test_the_result_depends_only_on_the_seed_and_the_work():
    _, task, _ = build_task("V -> 0 / _ V\nObstruent -> [-voice] / _ #", STEMS + " ta lo", "a im")
    assert search_rules(task, 3, 60_000) == search_rules(task, 3, 60_000)


def test_rules_that_the_kernel_cannot_run_come_back_unchanged():
    grammar, task, _ = build_task("0 -> a / _ <plural>", STEMS, "i")
    solution = search_rules(replace(task, rules=grammar.rules), 0, WORK)
    assert (solution.rules, solution.bits) == (grammar.rules, math.inf)


def test_harmony_spares_disharmonic_stems_by_requiring_a_boundary():
    rule = "[+high] -> [αback βround] / [+syllabic +high αback βround] C* + C* _"
    stems = "kitul pumis tibun sulik lim dur bikur tuzin mut sil ɡurip nisuk"
    _, task, underlying = build_task(rule, stems, "ti im kis un")
    solution = search_rules(task, 0, WORK)
    assert solution.underlying[:12] == underlying[:12]
    assert (len(solution.rules), solution.underived) == (1, ())


def restart_from(task, rules):
    """Return `task` with `rules` as its start, and with the forms that suit them."""
    rules = parse_grammar(f"{START}rules {{\n{rules}\n}}").rules
    fitted = search_rules(replace(task, rules=rules, has_fixed_rules=True), 0, WORK)
    assert not fitted.underived
    morphemes = tuple(map(replace_underlying, task.morphemes, fitted.underlying))
    return replace(task, rules=rules, morphemes=morphemes), fitted


def test_two_rules_with_opposite_values_become_one_with_a_variable():
    rule = "Obstruent -> [αvoice] / _ [-sonorant αvoice]"
    _, task, underlying = build_task(rule, STEMS, "a ta da ko bi", exception_bits=80)
    task, start = restart_from(task, rule.replace("α", "+") + "\n" + rule.replace("α", "-"))
    solution = search_rules(task, 0, WORK)
    assert len(solution.rules) == 1
    assert solution.bits < start.bits
    assert solution.underlying == underlying


def test_a_stem_loses_a_segment_that_an_insertion_restores():
    rule = "0 -> e / [+coronal] _ [+coronal]"
    grammar, task, _ = build_task(rule, STEMS + " maset", "a ta so", exception_bits=80)
    solution = search_rules(replace(task, rules=grammar.rules), 0, WORK)
    assert "mast" in map(grammar.table.spell, solution.underlying)
    assert not solution.underived


@pytest.mark.parametrize(("bits", "is_split"), [(20, True), (5000, False)])
def test_a_guessed_allomorph_is_split_off_only_if_that_is_shorter(bits, is_split):
    grammar, task, _ = build_task("Obstruent -> [-voice] / _ #", STEMS, "a im", min_support=2)
    split_all, affix = get_segmenter(grammar.table).split_all, len(task.morphemes) - 1
    im, um = split_all(["im", "um"])
    changed = [w for w, (stem, last) in enumerate(task.sequences) if last == affix and stem % 2]
    words = [word[:-2] + um if w in changed else word for w, word in enumerate(task.words)]
    morphemes = (*task.morphemes[:affix], Morpheme(im, (im, um), is_stem=False))
    splits = (Split(affix, tuple(changed), (um,), bits),)
    task = replace(task, words=tuple(words), morphemes=morphemes, splits=splits)
    solution = search_rules(task, 0, WORK)
    assert solution.split_forms == ({0: um} if is_split else {})
    assert not is_split or (len(solution.rules), solution.underived) == (1, ())


@pytest.mark.parametrize(
    ("rule", "initial", "suffixes"),
    [
        (
            "V -> [+high] / [+syllabic +high] C* _ left-to-right",
            "V -> [+high] / [+syllabic +high] C* _\nV -> [+high] / [+syllabic +high] C* V C* _",
            "e ode eko",
        ),
        ("C -> [αvoice] / [-sonorant αvoice] _", "C -> [+voice] / [-sonorant +voice] _", "ta do a"),
    ],
)
def test_a_revision_makes_a_spreading_rule_iterative_or_symmetric(rule, initial, suffixes):
    grammar, task, _ = build_task(rule, STEMS, suffixes, exception_bits=80)
    evaluator, descent, start = start_descent(task, build_task(initial, STEMS, "")[0].rules)
    (revised,) = Reviser(evaluator, descent).revise_cascade(start).cascade
    assert revised.rule.direction == grammar.rules[0].direction
    assert revised.rule.change == grammar.rules[0].change


def test_the_rivals_of_a_rule_include_its_inverse():
    grammar, task, _ = build_task("0 -> i / C _ C #\nObstruent -> [-voice] / _ #", STEMS, "t a")
    insertion, devoicing = (list_rival_templates(task, rule) for rule in grammar.rules)
    assert {print_rule(build_rule(task.table, each)) for each in insertion} == {"[] -> 0", "0 -> i"}
    changes = {print_rule(build_rule(task.table, each)) for each in devoicing}
    assert changes == {"[] -> [+voice]", "[] -> [-voice]"}


def test_a_rule_in_the_wrong_direction_is_induced_again_as_its_inverse():
    stems, raising = "bad lut moɡ rez dub sud kib naz lobe kane tire mile", "V -> [+high] / _ #\n"
    grammar, task, _ = build_task(raising + "Obstruent -> [-voice] / _ #", stems, "am os")
    reversed_rules = build_task(raising + "Obstruent -> [+voice] / _ + V", stems, "")[0].rules
    _, descent, start = start_descent(task, reversed_rules)
    assert start.errors.any()
    result = descent.reinduce_rules(start)
    assert not result.errors.any()
    assert grammar.rules[1].change in [packed.rule.change for packed in result.cascade]


def test_an_overpriced_rule_is_not_replaced_by_a_split_that_costs_more():
    grammar, task, underlying = build_task("t -> d / N _", STEMS, "ta", exception_bits=80)
    affix = len(task.morphemes) - 1
    voiced = task.morphemes[affix].allomorphs[1]
    words = tuple(index for index, word in enumerate(task.words) if word.endswith(voiced))
    rule_bits = count_weighted_rule_bits(task.table, task.metric, grammar.rules[0])
    task = replace(
        task, splits=(Split(affix, words, (voiced,), rule_bits),), allomorph_bits=math.inf
    )
    evaluator, descent, start = start_descent(task, grammar.rules)
    assert task.morphemes[affix].underlying == underlying[affix]
    evaluator.rule_weight = 3
    start = evaluator.evaluate_cascade(start.cascade, start.forms)
    assert descent.fitter.settle_affixes(start).cascade == start.cascade
