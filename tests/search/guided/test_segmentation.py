"""The segmenter, which knows no phonology."""

import random
from collections import Counter, defaultdict
from itertools import pairwise, product
from math import comb, factorial, inf, log2

import numpy as np
import pytest

from mdlc.encoding.codes import get_code
from mdlc.model.form import BOUNDARY, segment_form
from mdlc.model.grammar import Metric
from mdlc.model.roles import PREFIX, STEM, SUFFIX
from mdlc.model.table import Table
from mdlc.search.guided.segmentation import WORK_PER_SECOND, segment_words, segmenter
from mdlc.search.guided.segmentation.affix_moves import fuse_dependent_affixes
from mdlc.search.guided.segmentation.model import MAX_LENGTH, STATES_PER_ROLE
from mdlc.search.guided.segmentation.paths import build_segmentation, read_paths, write_labels
from mdlc.search.guided.segmentation.search import Search

CONSONANTS, VOWELS = "ptkbdgmnlrsz", "aeiou"
TABLE = Table(
    ("syllabic", *(f"f{bit}" for bit in range(5))),
    tuple(CONSONANTS + VOWELS),
    tuple(
        "-+"[segment in VOWELS] + f"{row:05b}".replace("0", "-").replace("1", "+")
        for row, segment in enumerate(CONSONANTS + VOWELS)
    ),
)
SEGMENTS = {ord(s): segment_form(row) for s, row in TABLE.row.items()} | {ord("+"): BOUNDARY}
WORK = 2 * WORK_PER_SECOND


def generate_stems(count, seed=0):
    rng, shape = random.Random(seed), [CONSONANTS, VOWELS, CONSONANTS, VOWELS, CONSONANTS]
    return list(dict.fromkeys("".join(map(rng.choice, shape)) for _ in range(count)))


def combine_slots(*slots):
    return ["+".join(filter(None, morphemes)) for morphemes in product(*slots)]


def run_segmenter(analyses, seed=0, **options):
    forms = [analysis.replace("+", "").translate(SEGMENTS) for analysis in analyses]
    return segment_words(forms, TABLE, seed, options.pop("work", WORK), **options)


def spell_paths(segmentation):
    return ["+".join(TABLE.spell(entry) for _, entry in path) for path in segmentation.paths]


@pytest.mark.parametrize("seed", range(3))
def test_three_stems_with_six_suffixes_are_segmented(seed):
    expected = combine_slots(generate_stems(3, seed), ["a", "en", "ol", "isu", "uk", "mi"])
    result = run_segmenter(expected, seed)
    assert spell_paths(result) == expected
    assert [state.name for state in result.hmm.states] == ["stem", "suffix1"]


def test_states_are_named_for_their_roles_and_positions():
    slots = ["", "ne", "mu"], generate_stems(30), ["ak", "il", "os"], ["", "mi", "tu", "ze"]
    expected = combine_slots(*slots)
    result = run_segmenter(expected)
    assert spell_paths(result) == expected
    assert [s.name for s in result.hmm.states] == ["prefix1", "stem", "suffix1", "suffix2"]


@pytest.mark.parametrize("seed", range(3))
def test_a_random_word_list_stays_unsegmented(seed):
    words = generate_stems(300, seed)
    assert spell_paths(run_segmenter(words, seed)) == words


def test_the_result_depends_only_on_the_seed_and_the_work():
    slots = (
        generate_stems(40),
        ["", "ak", "il", "os", "un"],
        ["", "mi", "tu", "ze", "ra", "ko", "be"],
    )
    words = random.Random(0).sample(combine_slots(*slots), 400)
    first, second = (run_segmenter(words, 5, work=WORK / 4) for _ in range(2))
    assert first == second


def test_a_sample_is_extended_to_all_words(monkeypatch):
    monkeypatch.setattr(segmenter, "SAMPLE_SIZE", 400)
    expected = combine_slots(generate_stems(300), ["", "a", "en", "ol", "isu"])
    assert spell_paths(run_segmenter(expected)) == expected


def test_empty_repeated_and_long_forms_get_paths():
    words = ["", "pat", "pat", "ta" * MAX_LENGTH]
    assert spell_paths(run_segmenter(words)) == words
    assert run_segmenter([]).paths == ()


def test_a_passed_deadline_leaves_whole_words():
    words = combine_slots(generate_stems(5), ["a", "en", "ol"])
    assert spell_paths(run_segmenter(words, deadline=0)) == [
        word.replace("+", "") for word in words
    ]


def build_initial(rows):
    """Each row is a list of (role, number of the state in that role, entry)."""
    paths = [
        [
            (role * STATES_PER_ROLE + number, entry.translate(SEGMENTS))
            for role, number, entry in row
        ]
        for row in rows
    ]
    return build_segmentation(paths, 0)


def test_keep_boundaries_changes_only_the_states():
    stems = generate_stems(40)
    pairs = [*product(stems[:20], ["ma", "mo", "mu"]), *product(stems[20:], ["te", "ti", "to"])]
    initial = build_initial(
        [(STEM, 0, s[:-1]), (SUFFIX, 0, s[-1]), (SUFFIX, 1, a)] for s, a in pairs
    )
    result = run_segmenter(spell_paths(initial), initial=initial, keep_boundaries=True)
    assert spell_paths(result) == spell_paths(initial)
    assert result.hmm != initial.hmm


def test_a_crossover_has_the_boundaries_of_both_segmentations():
    slots = ["", "ne", "mu"], ["a", "en", "ol", "isu", "uk", "em"], ["to", "ri", "ga", "ze", "bu"]
    rows = random.Random(0).sample(list(product(slots[0], generate_stems(30), *slots[1:])), 600)
    without_prefixes = build_initial(
        [(STEM, 0, prefix + stem), (SUFFIX, 0, first + second)]
        for prefix, stem, first, second in rows
    )
    with_inner_cuts = build_initial(
        [*[(PREFIX, 0, prefix)] * bool(prefix), (STEM, 0, stem + first), (SUFFIX, 0, second)]
        for prefix, stem, first, second in rows
    )
    expected = ["+".join(filter(None, row)) for row in rows]
    result = run_segmenter(expected, initial=without_prefixes, partner=with_inner_cuts)
    assert spell_paths(result) == expected


def test_the_price_of_a_token_steers_and_leaves_no_trace():
    initial = build_initial([(STEM, 0, stem), (SUFFIX, 0, "a")] for stem in generate_stems(20))
    forms = ["".join(entry for _, entry in path) for path in initial.paths]
    plain, steered = (Search(forms, TABLE, np.random.default_rng(0), inf, inf) for _ in range(2))
    steered.set_token_bits(0.5)
    for search in (plain, steered):
        search.set_labels(write_labels(initial.hmm, initial.paths))
    assert steered.bits == pytest.approx(plain.bits + 0.5 * 3 * len(forms))
    steered.set_token_bits(0)
    assert steered.bits == pytest.approx(plain.bits)


def test_only_an_affix_that_depends_on_its_inner_neighbour_is_fused_with_it():
    endings = [("k", "u"), ("a", "n"), ("o", "n")]
    initial = build_initial(
        [(STEM, 0, stem), (SUFFIX, index, inner), (SUFFIX, 3 + (outer == "n"), outer)]
        for stem in generate_stems(100)
        for index, (inner, outer) in enumerate(endings)
    )
    forms = ["".join(entry for _, entry in path) for path in initial.paths]
    search = Search(forms, TABLE, np.random.default_rng(0), inf, inf)
    search.set_labels(write_labels(initial.hmm, initial.paths))
    fuse_dependent_affixes(search)
    analyses = spell_paths(build_segmentation(read_paths(forms, search.model.labels), 0))
    assert {analysis.partition("+")[2] for analysis in analyses} == {"ku", "a+n", "o+n"}


def count_data_bits(paths):
    """The code by counts of docs/metric.md where every option is used, with the words' order."""
    points = defaultdict(Counter)
    for path in paths:
        for state, entry in path:
            points[state, "entries"][entry] += 1
        for state, successor in pairwise(["start", *(state for state, _ in path), "end"]):
            points[state, "successors"][successor] += 1
    return sum(
        log2(len(counts) * comb(counts.total() - 1, len(counts) - 1) * factorial(counts.total()))
        - sum(log2(factorial(count)) for count in counts.values())
        for counts in points.values()
    )


def test_the_running_length_is_that_of_the_adaptive_code():
    rng, stems = random.Random(1), generate_stems(60)
    rows = {}
    for _ in range(400):
        row = [(PREFIX, 0, rng.choice(["ne", "mu", "ne+mu"]))] * rng.randrange(2)
        row.append((STEM, rng.randrange(2), rng.choice(stems)))
        row += [(SUFFIX, n, rng.choice(["a", "il", "il+a"])) for n in range(rng.randrange(3))]
        rows["".join(entry for *_, entry in row).replace("+", "").translate(SEGMENTS)] = row
    hmm, paths, _ = build_initial(rows.values())
    search = Search(list(rows), TABLE, np.random.default_rng(0), inf, inf)
    whole_words = build_initial([(STEM, 0, TABLE.spell(form))] for form in rows)
    search.set_labels(write_labels(whole_words.hmm, whole_words.paths))
    search.set_labels(write_labels(hmm, paths))
    constant_bits = len(TABLE.segments) + log2(len(TABLE.having))
    lexicon_bits = get_code(Metric(bits="adaptive")).count_lexicon_bits(hmm, TABLE)
    assert search.bits + constant_bits == pytest.approx(lexicon_bits + count_data_bits(paths))
