"""The description length of a grammar and a corpus."""

import numpy as np

from mdlc.encoding.length import count_phonology_bits, count_tagged_lexicon_bits
from mdlc.evaluate.analyse import Analyses, analyse
from mdlc.model.corpus import Corpus
from mdlc.model.grammar import Grammar
from mdlc.model.score import Score
lazy from mdlc.evaluate.paradigms import analyse_table


def score(grammar: Grammar, corpus: Corpus) -> Score:
    if corpus.paradigms is not None:
        return analyse_table(grammar, corpus).score
    return score_analyses(grammar, corpus, analyse(grammar, corpus))


def score_analyses(grammar: Grammar, corpus: Corpus, analyses: Analyses) -> Score:
    table, metric, data = grammar.table, grammar.metric, analyses.data
    lexicon = count_tagged_lexicon_bits(grammar)
    phonology = count_phonology_bits(grammar.phonology, table, metric)
    missed = np.flatnonzero(np.isinf(analyses.parses.bits)).tolist()
    total = np.inf if missed else metric.total(lexicon, phonology, data)
    underivable = tuple(table.spell(corpus.words[word]) for word in missed)
    return Score(lexicon, phonology, data, total, underivable)
