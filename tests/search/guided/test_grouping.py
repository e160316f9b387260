"""Which morphemes are guessed to be allomorphs, and which words the rule search then sees."""

from itertools import product

import numpy as np

from mdlc.search.guided.grouping import list_units
from mdlc.search.guided.pairing import group_allomorphs
from mdlc.search.guided.sampling import sample_words
from tests.search.guided.hypotheses import build_hypothesis
from tests.search.guided.languages import stems


def list_groups(context, grouping):
    groups = {}
    for unit, leader in zip(grouping.units, grouping.leaders, strict=True):
        groups.setdefault(leader, set()).add(context.table.spell(unit.form))
    return [group for group in groups.values() if len(group) > 1]


def test_a_portmanteau_is_analysed_as_the_combination_that_no_stem_has():
    strings = [*product(["ak", "il", "m"], ["", "tu", "le", "ga"]), ("nu", "")]
    strings.remove(("m", "tu"))
    context, base = build_hypothesis(
        [[("stem", s), ("first", a), ("second", b)] for s in stems(20) for a, b in strings]
    )
    paths = group_allomorphs(context, base).paths
    words = map(context.table.spell, context.corpus.words)
    fused = [path for word, path in zip(words, paths, strict=True) if word.endswith("nu")]
    assert len(fused) == 20
    assert {tuple(context.table.spell(form) for _, form in p[1:]) for p in fused} == {("m", "tu")}


def test_affixes_that_differ_by_a_metathesis_and_a_feature_are_grouped():
    analyses = [
        [("stem", stem + vowel), ("suffix", suffix)]
        for index, stem in enumerate(stems(30))
        for vowel in ["a" * (index % 2)]
        for suffix in ("us" if vowel else "zu", "mil", "ke")
    ]
    context, base = build_hypothesis(analyses)
    results = []
    for seed in range(5):
        context.random = np.random.default_rng(seed)
        results.append(list_groups(context, group_allomorphs(context, base)))
    assert [{"us", "zu"}] in results


def test_similar_stems_of_two_inflection_classes_are_not_grouped():
    classes = {
        ("al", "um", "ike"): [*stems(20, 1), "bamudik"],
        ("te", "naz", "lu"): [*stems(20, 2), "bamugik"],
    }
    analyses = [
        [("stem", stem), ("suffix", suffix)]
        for suffixes, members in classes.items()
        for stem, suffix in product(members, suffixes)
    ]
    analyses += [[("stem", "sedilub"), ("suffix", "al")], [("stem", "sedilup"), ("suffix", "um")]]
    context, base = build_hypothesis(analyses)
    groups = list_groups(context, group_allomorphs(context, base))
    assert {"sedilub", "sedilup"} in groups
    assert not any("bamudik" in group for group in groups)


def test_a_sample_has_the_only_word_with_a_rare_shape_of_an_affix():
    analyses = [[("stem", s), ("suffix", a)] for s in stems(100) for a in ("al", "um", "ike")]
    analyses[0][1] = "suffix", "el"
    context, base = build_hypothesis(analyses)
    grouping = group_allomorphs(context, base)
    rare = list(map(context.table.spell, context.corpus.words)).index(stems(1)[0] + "el")
    samples = [sample_words(context, base, grouping, 30) for _ in range(5)]
    assert all(rare in sample and len(sample) < 40 for sample in samples)


def test_a_sample_of_a_large_corpus_has_several_words_with_a_rare_allomorph(monkeypatch):
    monkeypatch.setattr("mdlc.search.guided.grouping.is_dense_corpus", lambda *_: False)
    analyses = [[("stem", s), ("suffix", a)] for s in stems(100) for a in ("al", "um", "ike")]
    for analysis in analyses[:24:3]:
        analysis[1] = "suffix", "el"
    context, base = build_hypothesis(analyses)
    grouping = list_units(base)
    forms = [context.table.spell(unit.form) for unit in grouping.units]
    grouping.leaders[forms.index("el")] = forms.index("al")
    sample = sample_words(context, base, grouping, 30)
    assert sum(forms.index("el") in grouping.sequences[word] for word in sample) == 8
