"""Helpers for the tests of messages."""

from dataclasses import replace

import pytest

from mdlc.evaluate.message import decode, encode
from mdlc.evaluate.score import score
from mdlc.language.load import parse_grammar

TABLE = "features {\n syl voice high\n a + + -\n i + + +\n t - - 0\n d - + 0\n s - - +\n}\n"


def build_grammar(body, bits="whole"):
    return parse_grammar(f"{TABLE}{body}\nmetric {{ bits = {bits} }}")


def list_tokens(corpus):
    return [corpus.words[w] for w, n in corpus.runs or enumerate(corpus.counts) for _ in range(n)]


def assert_round_trip(grammar, corpus):
    message, scored = encode(grammar, corpus), score(grammar, corpus)
    parts = (scored.lexicon, scored.phonology, scored.data)
    if grammar.metric.bits == "whole":
        assert message.lengths == parts
    assert all(-1e-6 < n - bits < 1.001 for n, bits in zip(message.lengths, parts, strict=True))
    decoded_grammar, decoded_corpus = decode(message.data, "m")
    assert list_tokens(decoded_corpus) == list_tokens(corpus)
    assert replace(decoded_grammar, lexicon=grammar.lexicon) == grammar
    assert score(decoded_grammar, decoded_corpus).total == pytest.approx(scored.total)
