"""Rival grammars of one corpus on one scale, and the choice of each rival criterion.

The criteria are those that Rasin (2014) argues against: economy alone, as in SPE; fit alone, as in
Jarosz's maximum likelihood; and Riggle's lexicon entropy.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, compress, pairwise
from math import inf, isinf, log2
from typing import NamedTuple

import numpy as np

from mdlc.automata.transducer import Floats, symbols_of
from mdlc.corpus.segmenter import get_segmenter
from mdlc.encoding.length import count_phonology_bits, count_tagged_lexicon_bits
from mdlc.evaluate.analyse import analyse
from mdlc.evaluate.paradigms import analyse_table
from mdlc.evaluate.rules import build_underlying_forms
from mdlc.evaluate.spelling import spell_all
from mdlc.evaluate.union import is_same_table, translate_grammar
from mdlc.model.corpus import Corpus
from mdlc.model.diagnostic import MdlError
from mdlc.model.grammar import Grammar, Metric
from mdlc.model.lexicon import Lexicon, join_input, list_lexicon_forms
from mdlc.model.score import Score
from mdlc.model.table import Table

MAX_DECIDING_WORDS = 12
TOLERANCE = 1e-6


class Rival(NamedTuple):
    name: str
    score: Score
    entropy: float
    other_table: bool
    other_metric: bool
    """It was written with another table, or metric, than the comparison uses."""
    own_derivations: bool
    """On the common table it loses words, so they are derived on its own."""


class Contrast(NamedTuple):
    word: str
    tokens: int
    bits: tuple[float, ...]
    """For each rival, of one token."""
    underlying: tuple[str, ...]


@dataclass(frozen=True)
class Rivalry:
    table: Table
    metric: Metric
    rivals: tuple[Rival, ...]
    words: tuple[Contrast, ...]
    """Those on which the rivals differ most."""

    def select_cheapest(self, cost: Callable[[Rival], float]) -> list[Rival]:
        """The least costly of the rivals that derive the corpus."""
        able = [rival for rival in self.rivals if not rival.score.underivable]
        min_cost = min(map(cost, able), default=inf)
        return [rival for rival in able if cost(rival) <= min_cost + TOLERANCE]

    @property
    def criteria(self) -> dict[str, list[Rival]]:
        return {
            "mdl": self.select_cheapest(lambda rival: rival.score.total),
            "economy": self.select_cheapest(self.count_grammar_bits),
            "fit": self.select_cheapest(lambda rival: rival.score.data),
            "entropy": self.select_cheapest(lambda rival: -rival.entropy),
        }

    def count_grammar_bits(self, rival: Rival) -> float:
        return self.metric.total(rival.score.lexicon, rival.score.phonology, 0)


class _Fit(NamedTuple):
    data: float
    bits: Floats
    underlying: list[str]

    @property
    def missed(self) -> int:
        return int(np.isinf(self.bits).sum())


def compare(
    grammars: Sequence[Grammar], names: Sequence[str], table: Table, corpus: Corpus
) -> Rivalry:
    """`table` is the union of the grammars' tables, and the corpus is split by it."""
    metric = grammars[0].metric
    words = spell_all(table, symbols_of(corpus.words))
    if corpus.paradigms is not None:
        return _compare_on_table(grammars, names, table, corpus)
    rivals, fits = [], []
    for written, name in zip(grammars, names, strict=True):
        own = replace(written, metric=metric)
        grammar, moved = translate_grammar(own, table), not is_same_table(own.table, table)
        fit = common = _compute_fit(grammar, corpus)
        if moved and common.missed:
            with suppress(MdlError):
                fit = min(
                    common, _fit_on_own_table(own, words, corpus), key=lambda each: each.missed
                )
        lexicon = count_tagged_lexicon_bits(grammar)
        phonology = count_phonology_bits(grammar.phonology, table, metric)
        total = inf if fit.missed else metric.total(lexicon, phonology, fit.data)
        score = Score(lexicon, phonology, fit.data, total, (*compress(words, np.isinf(fit.bits)),))
        entropy = compute_lexicon_entropy(grammar.lexicon)
        rivals.append(
            Rival(name, score, entropy, moved, written.metric != metric, fit is not common)
        )
        fits.append(fit)
    return Rivalry(table, metric, tuple(rivals), _list_deciding_words(words, corpus.counts, fits))


def _compare_on_table(
    grammars: Sequence[Grammar], names: Sequence[str], table: Table, corpus: Corpus
) -> Rivalry:
    """As `compare`, for a paradigm table. Each form is an item of its own."""
    metric, rivals, fits = grammars[0].metric, [], []
    for written, name in zip(grammars, names, strict=True):
        grammar = translate_grammar(replace(written, metric=metric), table)
        _, forms, score = analyse_table(grammar, corpus)
        moved, entropy = (
            not is_same_table(written.table, table),
            compute_lexicon_entropy(grammar.lexicon),
        )
        rivals.append(Rival(name, score, entropy, moved, written.metric != metric, False))
        underlying = [
            table.spell(f.word if f.is_exception else join_input(f.morphemes)) for f in forms
        ]
        fits.append(_Fit(score.data, np.array([form.bits for form in forms]), underlying))
    words = [table.spell(form.word) for form in forms]
    return Rivalry(
        table, metric, tuple(rivals), _list_deciding_words(words, [1] * len(words), fits)
    )


def compute_lexicon_entropy(lexicon: Lexicon) -> float:
    """The entropy of a segment given the one before it, inside the listed morphemes."""
    morphemes = list_lexicon_forms(lexicon)
    bigrams = Counter(chain.from_iterable(map(pairwise, morphemes)))
    firsts = Counter(chain.from_iterable(morpheme[:-1] for morpheme in morphemes))
    surprise = sum(n * log2(firsts[first] / n) for (first, _), n in bigrams.items())
    return surprise / max(bigrams.total(), 1)


def _compute_fit(grammar: Grammar, corpus: Corpus) -> _Fit:
    choices, parses, data = analyse(grammar, corpus)
    forms = build_underlying_forms(choices, parses.options)
    return _Fit(data, parses.bits, spell_all(grammar.table, forms.items))


def _fit_on_own_table(grammar: Grammar, words: list[str], corpus: Corpus) -> _Fit:
    forms = get_segmenter(grammar.table).split_all(words)
    known = [form is not None for form in forms]
    fit = _compute_fit(
        grammar, Corpus(tuple(filter(None, forms)), (*compress(corpus.counts, known),))
    )
    bits, underlying = np.full(len(words), inf), iter(fit.underlying)
    bits[known] = fit.bits
    return _Fit(
        fit.data if all(known) else inf, bits, [next(underlying) if k else "" for k in known]
    )


def _list_deciding_words(
    words: list[str], counts: Sequence[int], fits: list[_Fit]
) -> tuple[Contrast, ...]:
    """By the bits at stake; among equals, first those whose underlying segments are disputed."""
    bits = np.array([fit.bits for fit in fits])
    cheapest = bits.min(axis=0)
    spread = np.subtract(bits.max(axis=0), cheapest, np.zeros(len(words)), where=cheapest < inf)
    weighted_spread = np.round(spread * np.array(counts, np.float64), 6)
    analyses = list(zip(*(fit.underlying for fit in fits), strict=True))
    disputed = np.fromiter(map(_measure_disagreement, analyses), np.int64)
    return tuple(
        Contrast(words[word], counts[word], (*bits[:, word].tolist(),), analyses[word])
        for word in np.lexsort((-disputed, -weighted_spread))[:MAX_DECIDING_WORDS].tolist()
        if not isinf(cheapest[word]) and (weighted_spread[word] or disputed[word])
    )


def _measure_disagreement(forms: tuple[str, ...]) -> int:
    """A point for each further analysis, and another where its segments differ too."""
    if forms.count(forms[0]) == len(forms):
        return 0
    return len(set(forms)) + len({form.replace("+", "") for form in forms}) - 2
