"""EVAL against brute force, on seeded random rankings."""

import random
from dataclasses import replace
from itertools import product

import pytest

from mdlc.automata.transducer import pack_forms
from mdlc.evaluate.contest import Contest
from mdlc.evaluate.optimal import build_aligner
from mdlc.evaluate.tie import InfiniteTieError, find_optimal_outputs
from mdlc.model.bundle import Bundle, Mark, Maybe, OneOf, Spec, Star, Syllables
from mdlc.model.constraint import (
    IDENT_FEATURES,
    Edit,
    Faith,
    Gen,
    Instance,
    Phonotactic,
    Ranking,
    Schema,
)
from mdlc.model.form import BOUNDARY, segment_form
from mdlc.model.table import Table
from tests.oracles.ot import count_violations, find_optimum, split_boundaries

TABLE = Table(("cons", "voice"), ("a", "b", "p"), ("-+", "++", "+-"))
SEGMENTS = [segment_form(row) for row in range(3)]
MAX_INSERTIONS = 2


def draw_bundle(rng):
    features = rng.sample(TABLE.features, rng.choice([0, 1, 1, 1, 1, 2]))
    return Bundle(tuple(Spec(rng.choice("+-"), feature) for feature in features))


def draw_pattern(rng, size):
    def draw_item():
        if rng.random() < 0.75:
            return draw_bundle(rng)
        alternatives = OneOf(((draw_bundle(rng),), (Mark.EDGE,)))
        return rng.choice(
            [Star(draw_bundle(rng)), Maybe((draw_bundle(rng),)), alternatives, Mark.BOUNDARY]
        )

    edges = [(Mark.EDGE,) * (rng.random() < 0.15) for _ in range(2)]
    return (*edges[0], *(draw_item() for _ in range(size)), *edges[1])


def draw_any_clause(rng):
    if rng.random() < 0.45:
        return Phonotactic(draw_pattern(rng, rng.choice([1, 2, 2, 3, 4])))
    source, result = rng.choice(
        [(None, draw_bundle(rng)), (draw_bundle(rng), None), (draw_bundle(rng),) * 2]
    )
    contexts = [draw_pattern(rng, rng.choice([0, 0, 1, 2])) for _ in range(2)]
    outside = source is result and rng.random() < 0.8
    return Edit(source, result, outside, *(contexts if rng.random() < 0.5 else ()))


def draw_ranking(rng):
    constraints = [
        Instance(
            Schema("Own", (), tuple(draw_any_clause(rng) for _ in range(rng.choice([1, 1, 2])))), ()
        )
        for _ in range(rng.choice([1, 2, 3, 4, 5, 12]))
    ]
    if rng.random() < 0.8:
        constraints.insert(rng.randint(len(constraints) // 2, len(constraints)), Faith())
    gen = Gen(*(rng.random() < p for p in (0.8, 0.8, 0.4)))
    if gen.substitute and rng.random() < 0.5:
        constraints.insert(rng.randint(0, len(constraints)), IDENT_FEATURES)
    return Ranking(tuple(constraints), gen)


def draw_syllable_grammar(rng):
    """Return a table with a random onset, and a ranking with `.` in some of its patterns."""
    consonant, voiced = Bundle((Spec("+", "cons"),)), Bundle((Spec("+", "voice"),))
    onset = rng.choice(
        [
            (consonant,),
            (Maybe((consonant,)), voiced),
            (OneOf(((consonant,), (voiced, consonant, consonant))),),
        ]
    )

    def insert_edge(items):
        index = rng.randint(0, len(items))
        return (*items[:index], Mark.SYLLABLE, *items[index:])

    def draw_clause():
        clause = draw_any_clause(rng)
        if isinstance(clause, Phonotactic):
            return Phonotactic(insert_edge(clause.pattern[:3]))
        side = rng.choice(["left", "right"])
        return replace(clause, **{side: insert_edge(getattr(clause, side))})

    instances = [
        Instance(Schema("Own", (), (draw_clause(),)), ()) for _ in range(rng.randint(1, 4))
    ]
    gen = Gen(*(rng.random() < p for p in (0.8, 0.8, 0.4)))
    table = replace(TABLE, syllables=Syllables(Bundle((Spec("-", "cons"),)), onset))
    return table, Ranking((*instances, Faith()), gen)


def draw_underlying(rng, max_length):
    segments = rng.choices(SEGMENTS, k=rng.randint(0, max_length))
    return "".join(s + BOUNDARY * (rng.random() < 0.25) for s in segments).rstrip(BOUNDARY)


@pytest.mark.parametrize("seed", range(200))
def test_the_winners_are_those_that_brute_force_finds(seed):
    rng = random.Random(seed)
    ranking = draw_ranking(rng)
    check_winners(TABLE, ranking, draw_underlying(rng, 3 if ranking.gen.substitute else 4))


@pytest.mark.parametrize("seed", range(40))
def test_the_winners_under_syllable_edges_are_those_that_brute_force_finds(seed):
    rng = random.Random(seed)
    table, ranking = draw_syllable_grammar(rng)
    check_winners(table, ranking, draw_underlying(rng, 3 if ranking.gen.substitute else 4))


@pytest.mark.parametrize("seed", range(100))
def test_syllable_edges_count_as_by_brute_force_in_a_long_form(seed):
    rng = random.Random(seed)
    table, ranking = draw_syllable_grammar(rng)
    form = draw_underlying(rng, 12)
    string, boundaries = split_boundaries(form)
    aligner = build_aligner(table, Gen(insert=False), ranking.constraints)
    candidates = [(string, boundaries, ()), ([], {0} if boundaries else set(), None)]
    for output, output_boundaries, edits in candidates:
        edits = [(gap, row, None) for gap, row in enumerate(string)] if edits is None else edits
        candidate = output, output_boundaries, edits
        expected = [
            count_violations(table, c, string, boundaries, candidate) for c in ranking.constraints
        ]
        actual = aligner.align(form, "".join(map(segment_form, output)))
        assert list(actual.violations) == expected


def check_winners(table, ranking, form):
    expected, marks = find_optimum(table, ranking, form, MAX_INSERTIONS)
    try:
        tie = find_optimal_outputs(table, ranking.gen, ranking.constraints, form)
    except InfiniteTieError:
        ranking = replace(ranking, constraints=(*ranking.constraints, Faith()))
        expected, marks = find_optimum(table, ranking, form, MAX_INSERTIONS)
        tie = find_optimal_outputs(table, ranking.gen, ranking.constraints, form)
    aligner = build_aligner(table, ranking.gen, ranking.constraints)
    alignments = {winner: aligner.align(form, winner) for winner in tie.forms()}
    (best,) = {alignment.violations for alignment in alignments.values()}
    within_insertion_limit = {
        winner
        for winner, alignment in alignments.items()
        if sum(not change.source for change in alignment.changes) <= MAX_INSERTIONS
    }
    assert len(alignments) == tie.size
    assert best <= marks
    assert within_insertion_limit <= set(expected)
    if best == marks:
        assert set(expected) <= set(alignments)


@pytest.mark.parametrize("seed", range(60))
def test_a_batch_of_inputs_has_the_winners_that_each_has_alone(seed):
    rng = random.Random(seed)
    ranking = draw_ranking(rng)
    forms = sorted(draw_underlying(rng, 5) for _ in range(12))
    words = ["".join(w) for size in range(1, 5) for w in product(SEGMENTS, repeat=size)][::2]
    contest = Contest(TABLE, ranking.gen, words)
    outcome = contest.run(ranking.constraints, contest.prepare_inputs(forms))
    for index, form in enumerate(forms):
        winners = sorted(words[word] for word in outcome.words[outcome.inputs == index])
        try:
            tie = find_optimal_outputs(TABLE, ranking.gen, ranking.constraints, form)
        except InfiniteTieError:
            assert (outcome.ties[index], winners) == (float("inf"), [])
        else:
            assert outcome.ties[index] == tie.size
            assert winners == sorted(word for word in words if tie.rank(word) is not None)


@pytest.mark.parametrize("seed", range(20))
def test_winners_get_the_same_boundaries_together_as_one_by_one(seed):
    rng = random.Random(seed)
    ranking = draw_ranking(rng)
    constraints = (*ranking.constraints, Faith())
    forms = [draw_underlying(rng, size) for size in (5, 60, 2, 5, 5)]
    winners = [
        find_optimal_outputs(TABLE, ranking.gen, constraints, form).form(0) for form in forms
    ]
    aligner = build_aligner(TABLE, ranking.gen, constraints)
    expected = [aligner.align(*pair).surface for pair in zip(forms, winners, strict=True)]
    assert aligner.insert_boundaries(pack_forms(forms), winners) == expected
    assert [form.replace(BOUNDARY, "") for form in expected] == winners
