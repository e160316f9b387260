"""The adaptive code of HMMs: shared morphemes, composite entries and roles."""

import random
from dataclasses import replace

import pytest

from mdlc.encoding.codes import get_code
from mdlc.model.form import BOUNDARY, segment_form
from mdlc.model.grammar import Grammar, Metric
from mdlc.model.lexicon import FINAL, Hmm, State
from mdlc.model.roles import PREFIX, STEM, SUFFIX, assign_roles
from mdlc.model.table import Table

TABLE = Table(("syl", "f", "g"), tuple("aiptk"), ("+--", "++-", "---", "-+-", "--+"))
CODE = get_code(Metric(bits="adaptive"))
SEGMENTS = {ord(s): segment_form(row) for s, row in TABLE.row.items()} | {ord("+"): BOUNDARY}
STEMS = "pataki tikapa kapita pitaka takipi kitapi"


def build_hmm(initial, *states):
    return Hmm(
        initial,
        tuple(
            State(f"q{number}", tuple(m.translate(SEGMENTS) for m in entries.split()), successors)
            for number, (entries, successors) in enumerate(states, 1)
        ),
    )


def count_bits(*suffix_lists):
    suffixes = [(entries, (FINAL,)) for entries in suffix_lists]
    successors = tuple(range(1, len(suffixes) + 1))
    return CODE.count_lexicon_bits(build_hmm((0,), (STEMS, successors), *suffixes), TABLE)


def generate_hmm(rng):
    def generate_form(min_length):
        return "".join(segment_form(rng.randrange(5)) for _ in range(rng.randint(min_length, 3)))

    def generate_entry():
        if rng.random() < 0.7:
            return generate_form(0)
        return BOUNDARY.join(generate_form(1) for _ in range(rng.randint(2, 4)))

    def generate_successors():
        states = sorted(rng.sample(range(state_count), rng.randint(0, state_count)))
        return (*states, *[FINAL] * rng.randrange(2))

    state_count = rng.randint(0, 6)
    entries = [
        sorted(generate_entry() for _ in range(rng.randint(1, 15))) for _ in range(state_count)
    ]
    states = (State(f"q{n}", tuple(e), generate_successors()) for n, e in enumerate(entries, 1))
    return Hmm(generate_successors(), tuple(states))


@pytest.mark.parametrize("seed", range(40))
def test_a_random_hmm_is_decoded_from_the_counted_number_of_bits(seed):
    hmm = generate_hmm(random.Random(seed))
    string, expected = CODE.encode_lexicon(hmm, TABLE), CODE.count_lexicon_bits(hmm, TABLE)
    assert CODE.decode_lexicon(string, Grammar(TABLE, Hmm()), len(hmm.states)) == hmm
    assert string.length == pytest.approx(expected, abs=2.01)
    assert sum(s.bits for s in CODE.describe_lexicon(hmm, TABLE)) == pytest.approx(expected)


def test_the_length_does_not_depend_on_the_order_of_entries():
    hmm = generate_hmm(random.Random(5))
    states = tuple(replace(state, morphemes=state.morphemes[::-1]) for state in hmm.states)
    expected = CODE.count_lexicon_bits(hmm, TABLE)
    assert CODE.count_lexicon_bits(replace(hmm, states=states), TABLE) == pytest.approx(expected)


def test_a_second_state_pays_the_same_for_a_short_and_a_long_affix():
    assert count_bits("a tipik", "a") == pytest.approx(count_bits("a tipik", "tipik"))


def test_a_composite_of_listed_affixes_is_shorter_than_its_spelling():
    assert count_bits("kit pik kit+pik") < count_bits("kit pik kitpik") - 5


def test_roles_follow_from_the_structure():
    hmm = build_hmm(
        (1, 2, 3), ("a ki", (0, FINAL)), ("ta", (2,)), (STEMS, (0,)), ("papa", (0, FINAL))
    )
    assert assign_roles(hmm) == [SUFFIX, PREFIX, STEM, STEM]
