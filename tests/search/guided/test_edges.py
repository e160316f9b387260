"""Alternations at the edges of morphemes, which transitions alone could predict."""

import pytest

from mdlc.search.guided.conditioning import sum_gains
from mdlc.search.guided.edges import list_edge_families
from mdlc.search.guided.families import explain_families
from tests.search.guided.hypotheses import build_hypothesis
from tests.search.guided.languages import outputs, stems

VOWELS = "aeiu"


def build_classes(forms, change, step=1):
    """List the shape of each stem before a vowel, `change(stem)`, in a state of its own.

    With `step` = -1 every word is reversed, so that the affixes are prefixes.
    """
    analyses = []
    for stem in forms:
        for affix in ("ta", "ku", "im", "al"):
            shape = change(stem) if affix[0] in VOWELS else stem
            state = "stem" if change(stem) == stem else f"stem_{shape == stem}"
            path = [(state, shape[::step]), (f"affix_{affix[0] in VOWELS}", affix[::step])]
            analyses.append(path[::step])
    return build_hypothesis(analyses)


def add_final_vowels(count):
    return [stem + VOWELS[index % 8 : index % 8 + 1] for index, stem in enumerate(stems(count))]


def spell_best_family(context, base):
    family = max(list_edge_families(context, base), key=sum_gains, default=[])
    return {(context.table.spell(p.source), context.table.spell(p.target)) for p in family}


@pytest.mark.parametrize("step", [1, -1])
def test_the_deletions_of_all_vowels_beside_a_vowel_form_one_family(step):
    forms = add_final_vowels(80)
    context, base = build_classes(forms, lambda stem: stem.rstrip(VOWELS), step)
    expected = {(stem[::step], stem[:-1][::step]) for stem in forms if stem[-1] in VOWELS}
    assert spell_best_family(context, base) == expected


def test_hiatus_becomes_one_deletion_and_each_stem_is_listed_once():
    forms = add_final_vowels(80)
    context, base = build_classes(forms, lambda stem: stem.rstrip(VOWELS))
    result = explain_families(context, base)
    listed = [form for state, form in result.words_by_entry if state in result.stem_states]
    assert sorted(map(context.table.spell, listed)) == sorted(forms)
    assert len(result.grammar.rules) == 1
    assert outputs(result.grammar, "lumi+al") == ["lumal"]


def test_substitutions_of_one_feature_form_one_family():
    voicing = str.maketrans("ptks", "bdgz")
    forms = [stem for stem in stems(120) if stem[-1] not in "bdgz" and len(stem) > 3]
    context, base = build_classes(forms, lambda stem: stem[:-1] + stem[-1].translate(voicing))
    pairs = {frozenset(pair) for pair in spell_best_family(context, base)}
    changed = (stem for stem in forms if stem[-1] in "ptks")
    assert pairs == {frozenset([s, s[:-1] + s[-1].translate(voicing)]) for s in changed}


def test_an_edit_that_most_morphemes_do_not_make_forms_no_family():
    forms = [stem + "a" for stem in stems(80)]
    context, base = build_classes(forms, lambda stem: stem[:-1] if stem in forms[:6] else stem)
    assert all(source[:-1] != target for source, target in spell_best_family(context, base))
