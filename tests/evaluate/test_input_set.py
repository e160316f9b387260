from math import isinf

import pytest

import mdlc
from mdlc.automata.transducer import pack_forms
from mdlc.corpus.loading import build_corpus
from mdlc.corpus.segmenter import get_segmenter
from mdlc.evaluate.analyse import analyse
from mdlc.evaluate.contest import Contest
from mdlc.evaluate.input_set import InputSet

GRAMMAR = """
features {
    syl voice
  a + +
  d - +
  t - -
}
lexicon {
  start -> stem
  stem { ta tad tat } -> suffix
  suffix { 0 a d } -> end
}
constraints { *[-syl +voice] # >> Max >> Dep >> Ident }
"""


def test_a_ranking_derives_words_only_from_the_inputs_of_the_set():
    grammar = mdlc.loads(GRAMMAR)
    corpus = build_corpus(["tat", "tada", "tata", "ta"], grammar.table)
    # The lexicon does not make /tadad/, and /tad/ is listed twice.
    texts = ["tad+a", "tadad", "tad", "tad"]
    forms = pack_forms(list(map(get_segmenter(grammar.table).underlying, texts)))
    inputs = InputSet(Contest(grammar.table, grammar.phonology.gen, corpus.words), forms)
    restricted, complete = (
        analyse(grammar, corpus, input_set).parses.bits for input_set in (inputs, None)
    )
    assert list(map(isinf, restricted)) == [False, False, True, True]
    # From /tad/, [tat] ties with [taa].
    assert list(restricted[:2] - complete[:2]) == pytest.approx([1, 0])
