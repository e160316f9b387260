"""The score of the grammar that only lists the words of a corpus, without parsing them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mdlc.automata.parses import Parses
from mdlc.automata.transducer import Floats, Ints, Packed
from mdlc.evaluate.analyse import analyse_with_parser, build_grammar_choices
from mdlc.evaluate.score import score_analyses
from mdlc.model.corpus import Corpus
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import FINAL, Entry, Hmm, Lexicon, State, WordList
from mdlc.model.score import Score


class _FixedParser(NamedTuple):
    paths: Ints
    """A row for each word, with the options of its only derivation."""

    def parse(self, prices: Floats) -> Parses:
        word_count, length = self.paths.shape
        options = Packed(np.arange(word_count + 1) * length, self.paths.ravel())
        return Parses(prices[self.paths].sum(axis=1), options, np.zeros(word_count))


def score_word_listing(grammar: Grammar, corpus: Corpus) -> Score:
    """Return the score with no phonology, and every word in a lexicon of the kind of `grammar`."""
    indices = np.arange(len(corpus.words), dtype=np.int32)
    lexicon: Lexicon
    if isinstance(grammar.lexicon, WordList):
        lexicon = replace(grammar.lexicon, entries=tuple(map(Entry, corpus.words)))
        paths = indices[:, None]
    else:
        lexicon = Hmm((0,), (State("word", corpus.words, (FINAL,)),))
        # The options are the transition from `start`, the words, and the transition to `end`.
        first, last = np.zeros_like(indices), np.full_like(indices, len(indices) + 1)
        paths = np.column_stack((first, indices + 1, last))
    listing = replace(grammar, lexicon=lexicon, phonology=())
    choices = build_grammar_choices(listing)
    analyses = analyse_with_parser(listing, corpus, choices, _FixedParser(paths))
    return score_analyses(listing, corpus, analyses)
