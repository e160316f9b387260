"""Hypotheses with a given analysis of each word, for testing one move at a time."""

from dataclasses import replace
from math import inf

from mdlc.corpus.loading import build_corpus
from mdlc.corpus.segmenter import get_segmenter
from mdlc.model.grammar import Metric
from mdlc.search.guided.context import SearchContext
from mdlc.search.guided.lexicon.candidates import build_path_hmm
from mdlc.search.guided.lexicon.fitting import parse_corpus
from mdlc.search.guided.rule_phonology import RulePhonology
from mdlc.search.problem import Problem
from tests.search.guided.languages import grammar


def build_context(words):
    start = replace(grammar(""), metric=Metric(bits="adaptive"))
    problem = Problem(start, build_corpus(words, start.table))
    return SearchContext(problem, RulePhonology(problem), start.metric, inf)


def build_hypothesis(analyses):
    """Each analysis is a list of (state name, morpheme); the grammar has no rules."""
    context = build_context(["".join(form for _, form in path) for path in analyses])
    split = get_segmenter(context.table).split
    paths = (tuple((state, form and split(form)) for state, form in path) for path in analyses)
    return context, parse_corpus(context, build_path_hmm(paths), ())


def parse_words(known, words):
    """Return the context of `words`, and their hypothesis under the grammar `known`."""
    context = build_context(words)
    return context, parse_corpus(context, known.lexicon, known.rules)


def list_entries(context, hypothesis, index):
    return sorted(map(context.table.spell, hypothesis.hmm.states[index].morphemes))
