"""The guided search for rankings, on the thesis's simulations and on small made-up languages."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from mdlc.corpus.loading import build_corpus, read_corpus
from mdlc.corpus.segmenter import get_segmenter
from mdlc.evaluate.optimal import compute_tie
from mdlc.evaluate.score import score
from mdlc.language.load import load_grammar, parse_grammar
from mdlc.language.printing.printer import print_grammar
from mdlc.language.syntax.notation import print_constraint
from mdlc.search.guided.constraints.demotion import demote_constraints
from mdlc.search.guided.constraints.phonotactics import PhonotacticInducer
from mdlc.search.learn import learn

EXAMPLES = Path(__file__).parents[3] / "examples"
TABLE = """
features {
    syl son voice high labial
  a +   +   +     -    -
  i +   +   +     +    -
  j -   +   +     +    -
  b -   -   +     -    +
  p -   -   -     -    +
  d -   -   +     -    -
  t -   -   -     -    -
}
"""
STEMS = sorted({"".join(random.Random(n).choices("bpdt", k=3)) for n in range(40)})[:16]
STEMS = [f"{a}{'ai'[n % 2]}{b}{'ai'[n % 3 == 0]}{c}" for n, (a, b, c) in enumerate(STEMS)]


def build_grammar(*blocks, **options):
    grammar = parse_grammar("\n".join([TABLE, *blocks]))
    return replace(grammar, search=replace(grammar.search, jobs=1, **options))


def list_outputs(grammar, text):
    form = get_segmenter(grammar.table).underlying(text)
    return sorted(map(grammar.table.spell, compute_tie(grammar, form).forms()))


def build_language(ranking, stems, suffixes, *blocks):
    """A lexicon block, and the corpus that it makes under a ranking."""
    listed = " ".join(suffixes)
    lexicon = (
        f"lexicon {{ start -> s\n s {{ {' '.join(stems)} }} -> x\n x {{ 0 {listed} }} -> end }}"
    )
    grammar = build_grammar(lexicon, f"constraints {{ {ranking} }}", *blocks)
    inputs = [stem + ending for stem in stems for ending in ["", *(f"+{s}" for s in suffixes)]]
    words = [word for form in inputs for word in list_outputs(grammar, form)]
    return lexicon, grammar, build_corpus(words, grammar.table)


def learn_example(name, **options):
    start = load_grammar(EXAMPLES / name / "start.mdl")
    start = replace(start, search=replace(start.search, jobs=1, **options))
    return learn(start, read_corpus(EXAMPLES / name / "corpus.txt", start.table))


@pytest.mark.parametrize(
    ("name", "total", "underlying", "expected"),
    [
        ("abnese", 205_628, "abbb", ["ababab"]),
        ("aspiration", 163_402, "tikat", ["thikhat"]),
        ("optionality", 1165, "dabl", ["dab", "dabil"]),
        ("hebrew", 566, "rakad+t", ["rakadet"]),
    ],
)
def test_each_simulation_of_the_thesis_is_learned(name, total, underlying, expected):
    result = learn_example(name)
    assert result.score.total <= total
    assert list_outputs(result.grammar, underlying) == expected


def test_one_seed_gives_one_grammar_and_a_budget_of_steps_is_kept():
    first, second = (learn_example("optionality", seed=3, steps=8) for _ in range(2))
    assert print_grammar(first.grammar) == print_grammar(second.grammar)
    assert first.steps == 8


def test_morphemes_and_epenthesis_are_found_from_faith_alone():
    ranking = "Max([]) >> *[-syl][-syl] >> Dep([-high]) >> Faith"
    _, reference, corpus = build_language(
        ranking, STEMS + [s + "a" for s in ["bid", "tad", "pap"]], ["ab", "ta", "dij"]
    )
    result = learn(build_grammar("constraints { Faith }", states=2), corpus)
    assert result.score.total <= score(reference, corpus).total + 1e-6
    assert len(result.grammar.lexicon.states) == 2


def test_with_the_underlying_forms_fixed_only_the_ranking_is_learned():
    settings = "gen { insert, delete, substitute }\nmetric { data = 10 }"
    ranking = """*[-son +voice] # >> Max([]) >> Dep([])
        >> Ident([-son]) >> Ident([+labial]) >> Ident([-labial]) >> Faith"""
    lexicon, _, corpus = build_language(ranking, STEMS, ["a", "ij"], settings)
    start = build_grammar(lexicon, "constraints { Faith }", settings, fixed=frozenset({"lexicon"}))
    learned = learn(start, corpus).grammar
    assert learned.lexicon == start.lexicon
    assert [list_outputs(learned, form) for form in ("tad", "tab", "tab+a")] == [
        ["tat"],
        ["tap"],
        ["taba"],
    ]


def test_a_users_schema_is_learned_like_a_built_in_one():
    schema = "schema MaxSuffix(F) = F -> 0 / + _\nmetric { data = 10 }"
    ranking = "*[+syl][+syl] >> Dep([]) >> MaxSuffix([]) >> Faith"
    stems = [stem[:4] for stem in STEMS[::2]] + STEMS[1::2]
    lexicon, _, corpus = build_language(ranking, dict.fromkeys(stems), ["ab", "it"], schema)
    start = build_grammar(lexicon, "constraints { Faith }", schema, fixed=frozenset({"lexicon"}))
    learned = learn(start, corpus).grammar
    assert "MaxSuffix([])" in map(print_constraint, learned.phonology.constraints)
    assert [list_outputs(learned, form) for form in ("pa+it", "pi+ab")] == [["pit"], ["pab"]]


def test_with_the_ranking_fixed_only_the_lexicon_is_learned():
    ranking = "constraints { Max([]) >> *[-syl][-syl] >> Dep([-high]) >> Faith }"
    start = build_grammar(
        "wordlist by features { }", ranking, fixed=frozenset({"ranking", "suffixes"})
    )
    learned = learn(start, build_corpus(["bidit", "tapip"], start.table)).grammar
    assert learned.phonology == start.phonology
    assert [start.table.spell(entry.underlying) for entry in learned.lexicon.entries] == [
        "bdt",
        "tapp",
    ]


def test_demotion_takes_two_cheap_constraints_over_a_costly_one_and_in_a_safe_order():
    excess = np.array([[1, 1, 0], [1, -1, 1]])
    assert demote_constraints(excess, np.array([10.0, 3, 3]), 4).order == [2, 1]


def test_demotion_names_the_comparisons_that_contradict_each_other():
    excess = np.array([[1, -1, 0], [-1, 1, 0], [0, 0, 1]])
    assert demote_constraints(excess, np.ones(3), 4).unresolved.tolist() == [True, True, False]


def test_a_phonotactic_is_induced_across_the_segments_between_two_vowels():
    table = build_grammar().table
    good = build_corpus(["batabda", "tibdidi", "adabta", "ipijpi", "jabpa", "jipti"], table).words
    bad = build_corpus(["batabdi", "adti", "dajpi", "tabi", "pabti"], table).words
    found = [
        p for p in PhonotacticInducer(table, good).induce_surface_true(bad) if p.support == len(bad)
    ]
    assert any("[-syl]*" in print_constraint(p.constraint) for p in found)


def test_nothing_is_induced_where_no_feature_tells_segments_apart():
    table = parse_grammar("features {\n  syl\n a +\n}").table
    good, bad = build_corpus(["a", "aa"], table).words
    assert PhonotacticInducer(table, [good]).induce_preferring([(good, bad)]) == []
