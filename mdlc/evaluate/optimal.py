"""A ranking, run over a lexicon to parse and over one input to derive."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mdlc.automata.parses import Parses
from mdlc.automata.transducer import (
    Floats,
    Ints,
    Longs,
    Packed,
    compute_offsets,
    compute_owners,
    concatenate_sequences,
    scatter_sequences,
    select_sequences,
    unpack_forms,
)
from mdlc.encoding.prices import count_choice_bits
from mdlc.evaluate.alignment import Aligner
from mdlc.evaluate.contest import Contest
from mdlc.evaluate.input_set import InputSet
from mdlc.evaluate.inputs import NumberedPaths
from mdlc.evaluate.rules import build_underlying_forms
from mdlc.evaluate.tie import InfiniteTieError, Tie, find_all_optimal_outputs
from mdlc.lowering.ranking import LoweredRanking
from mdlc.model.choices import Choices, build_choices
from mdlc.model.constraint import Constraint, Gen, Ranking
from mdlc.model.diagnostic import Diagnostic
from mdlc.model.form import BOUNDARY, Form
from mdlc.model.grammar import Grammar
from mdlc.model.table import Table

MAX_CACHED_TIES = 1 << 14

_MAX_EXACT_TIE = 2.0**40
"""Up to here a float counts a tie exactly, and its logarithm rounds up rightly."""


def get_ranking(grammar: Grammar) -> Ranking:
    assert isinstance(grammar.phonology, Ranking)
    return grammar.phonology


class RankingParser:
    """Runs every input once; prices then only choose among the inputs that give a word."""

    def __init__(
        self,
        grammar: Grammar,
        choices: Choices,
        words: Sequence[Form],
        inputs: InputSet | None = None,
    ) -> None:
        """Given `inputs`, whose contest is over `words`, the lexicon's others are ignored."""
        self._count = len(words)
        found = [(np.empty(0, np.int32), np.empty(0))]
        derivations = []
        for options, paths, winners, tie_bits in (
            _match_all_inputs(grammar, choices, words)
            if inputs is None
            else [_match_input_set(grammar, choices, inputs)]
        ):
            derivations.append(select_sequences(options, paths))
            found.append((winners, tie_bits))
        self._options = concatenate_sequences(derivations)
        self._words, self._tie_bits = map(np.concatenate, zip(*found, strict=True))

    def parse(self, prices: Floats) -> Parses:
        """Of a word's equally cheap derivations, the one whose morphemes sort first."""
        spent = np.add.reduceat(prices[self._options.items], self._options.first[:-1])
        spent += self._tie_bits
        bits = np.full(self._count, np.inf)
        np.minimum.at(bits, self._words, spent)
        cheapest = np.flatnonzero(spent <= bits[self._words] + 1e-9)
        best = np.full(self._count, len(spent))
        np.minimum.at(best, self._words[cheapest], cheapest)
        derived = best < len(spent)
        options = select_sequences(self._options, best[derived])
        tie_bits = np.zeros(self._count)
        tie_bits[derived] = self._tie_bits[best[derived]]
        return Parses(bits, scatter_sequences(options, derived, self._count), tie_bits)


class _Matches(NamedTuple):
    """Path `paths[i]` of `options` derives word `words[i]`, which takes `tie_bits[i]` more."""

    options: Packed
    paths: Ints | Longs
    words: Ints
    tie_bits: Floats


def _match_all_inputs(
    grammar: Grammar, choices: Choices, words: Sequence[Form]
) -> Iterator[_Matches]:
    ranking = get_ranking(grammar)
    contest = Contest(grammar.table, ranking.gen, words)
    for options in NumberedPaths(grammar.lexicon, choices).iterate_batches():
        forms = build_underlying_forms(choices, options)
        ties, paths, winners = contest.run(ranking.constraints, contest.prepare_inputs(forms))
        bits = _count_tie_bits(grammar, forms, ties, paths.astype(np.int64))
        yield _Matches(options, paths, winners, bits)


def _match_input_set(grammar: Grammar, choices: Choices, inputs: InputSet) -> _Matches:
    options, indices = inputs.select_paths(grammar.lexicon, choices)
    ties, sources, words = inputs.evaluate_ranking(get_ranking(grammar).constraints)
    first = compute_offsets(np.bincount(sources, minlength=len(ties)))
    winners = select_sequences(Packed(first, np.ascontiguousarray(words)), indices)
    paths = compute_owners(winners)
    bits = _count_tie_bits(grammar, inputs.forms, ties, indices[paths])
    return _Matches(options, paths, winners.items, bits)


def _count_tie_bits(grammar: Grammar, forms: Packed, ties: Floats, inputs: Longs) -> Floats:
    whole = grammar.metric.bits == "whole"
    bits = np.ceil(np.log2(ties)) if whole else np.log2(ties)
    inexact_inputs = np.unique(inputs[ties[inputs] > _MAX_EXACT_TIE])
    for index, form in zip(
        inexact_inputs, unpack_forms(select_sequences(forms, inexact_inputs).items), strict=True
    ):
        bits[index] = count_choice_bits(compute_tie(grammar, form).size, grammar.metric)
    return bits[inputs]


def compute_tie(grammar: Grammar, underlying: Form) -> Tie:
    return next(compute_ties(grammar, [underlying]))


def compute_ties(grammar: Grammar, forms: Sequence[Form]) -> Iterator[Tie]:
    """Far faster than `compute_tie` for each."""
    ranking = get_ranking(grammar)
    return find_all_optimal_outputs(grammar.table, ranking.gen, ranking.constraints, forms)


class TieCache:
    """For batches of tokens, in which the same inputs come again and again."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._known: dict[Form, Tie] = {}

    def get_ties(self, forms: Sequence[Form]) -> list[Tie]:
        if len(self._known) > MAX_CACHED_TIES:
            self._known.clear()
        if new := [form for form in dict.fromkeys(forms) if form not in self._known]:
            self._known.update(zip(new, compute_ties(self._grammar, new), strict=True))
        return [self._known[form] for form in forms]


@lru_cache(maxsize=4)
def build_aligner(table: Table, gen: Gen, constraints: tuple[Constraint, ...]) -> Aligner:
    return Aligner(table, LoweredRanking(table, gen, constraints))


def insert_winner_boundaries(
    grammar: Grammar, inputs: Packed, winners: Sequence[Form]
) -> list[Form]:
    """Each winner with the morpheme boundaries of its input, where the edits leave them."""
    ranking, forms = get_ranking(grammar), unpack_forms(inputs.items)
    bounded = [form if BOUNDARY in form else won for form, won in zip(forms, winners, strict=True)]
    edited = [n for n, form in enumerate(bounded) if form.replace(BOUNDARY, "") != winners[n]]
    aligner = build_aligner(grammar.table, ranking.gen, ranking.constraints)
    found = aligner.insert_boundaries(
        select_sequences(inputs, np.array(edited, np.int64)), [winners[n] for n in edited]
    )
    for number, form in zip(edited, found, strict=True):
        bounded[number] = form
    return bounded


def warn_about_infinite_ties(grammar: Grammar) -> list[Diagnostic]:
    """A warning about the first input that has infinitely many winners, if there is one."""
    ranking, choices = get_ranking(grammar), build_choices(grammar.lexicon)
    contest = Contest(grammar.table, ranking.gen, ())
    for options in NumberedPaths(grammar.lexicon, choices).iterate_batches():
        forms = build_underlying_forms(choices, options)
        endless = np.isinf(contest.run(ranking.constraints, contest.prepare_inputs(forms)).ties)
        for form in unpack_forms(select_sequences(forms, np.flatnonzero(endless)[:1]).items):
            try:
                compute_tie(grammar, form)
            except InfiniteTieError as error:
                found = error.diagnostic
                return [Diagnostic(found.message, found.span, found.hint, "warning")]
    return []
