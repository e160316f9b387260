from dataclasses import replace
from itertools import product
from math import ceil, log2

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdlc.encoding.arithmetic import Decoder, Encoder
from mdlc.encoding.coder import Weights
from mdlc.encoding.codes import get_code
from mdlc.encoding.length import count_lexicon_bits, count_phonology_bits
from mdlc.model.form import segment_form
from mdlc.model.grammar import Grammar, Metric
from mdlc.model.lexicon import Entry, Hmm, WordList
from mdlc.model.table import Table
from tests.oracles.grammars import build_settings, grammar_strategy

TABLE = Table(("f", "g"), ("a", "b", "c", "d"), ("++", "+-", "-+", "--"))
SEGMENTS = [segment_form(row) for row in range(4)]


def normalize_lexicon(lexicon, metric):
    """A message numbers the states, and under the adaptive code it sorts each list."""
    order = (lambda items: tuple(sorted(items))) if metric.bits == "adaptive" else tuple
    if isinstance(lexicon, WordList):
        return replace(lexicon, entries=order(lexicon.entries))

    def order_successors(successors):
        is_adaptive = metric.bits == "adaptive"
        return tuple(sorted(successors, key=lambda s: (s < 0, s))) if is_adaptive else successors

    states = (
        replace(
            state,
            name=f"q{number}",
            morphemes=order(state.morphemes),
            successors=order_successors(state.successors),
        )
        for number, state in enumerate(lexicon.states, 1)
    )
    return replace(lexicon, initial=order_successors(lexicon.initial), states=tuple(states))


def check_length(string, bits, metric):
    assert string.length == bits if metric.bits == "whole" else -1e-6 < string.length - bits < 1.001


def check_lexicon(grammar):
    string = get_code(grammar.metric).encode_lexicon(grammar.lexicon, grammar.table)
    check_length(
        string, count_lexicon_bits(grammar.lexicon, grammar.table, grammar.metric), grammar.metric
    )
    states = len(grammar.lexicon.states) if isinstance(grammar.lexicon, Hmm) else 0
    assert get_code(grammar.metric).decode_lexicon(string, grammar, states) == normalize_lexicon(
        grammar.lexicon, grammar.metric
    )


@build_settings(max_examples=120)
@given(grammar_strategy())
def test_any_grammar_is_decoded_from_strings_of_the_counted_lengths(grammar):
    check_lexicon(grammar)
    string = get_code(grammar.metric).encode_phonology(grammar.phonology, grammar.table)
    check_length(
        string,
        count_phonology_bits(grammar.phonology, grammar.table, grammar.metric),
        grammar.metric,
    )
    assert get_code(grammar.metric).decode_phonology(string, grammar) == grammar.phonology


def build_listing(forms):
    words = WordList("segments", tuple(map(Entry, sorted(set(forms), reverse=True))))
    return Grammar(TABLE, words, metric=Metric(bits="adaptive"))


def test_a_set_too_unlikely_for_a_float_is_encoded_in_its_counted_length():
    a, b, c, _ = SEGMENTS
    tails = ["".join(tail) for tail in product([a, b], repeat=11)]
    check_lexicon(
        build_listing([c + a + tail for tail in tails] + [a + c + tail for tail in tails])
    )


@build_settings(max_examples=120)
@given(st.lists(st.tuples(st.lists(st.integers(1, 10**40), min_size=1), st.integers(0))))
def test_the_coder_is_within_a_bit_of_the_information(steps):
    steps = [(Weights(weights), index % len(weights)) for weights, index in steps]
    encoder = Encoder(is_whole=False)
    for step in steps:
        encoder.code_weighted(*step)
    string = encoder.finish()
    information = sum(log2(w.total) - log2(w.get_interval(option)[1]) for w, option in steps)
    assert ceil(information - 1e-6) <= string.length <= ceil(information + 1e-6)
    decoder = Decoder(string, is_whole=False)
    assert [decoder.code_weighted(weights) for weights, _ in steps] == [
        option for _, option in steps
    ]
    assert decoder.remaining_bits == 0


@pytest.mark.parametrize("last", [0, 2])
def test_a_carry_propagates_through_the_whole_string(last):
    options = [1] * 2000 + [last]
    encoder = Encoder(is_whole=False)
    for option in options:
        encoder.code_uniform(3, option)
    decoder = Decoder(encoder.finish(), is_whole=False)
    assert [decoder.code_uniform(3) for _ in options] == options
