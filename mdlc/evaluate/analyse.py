"""The derivation that each word of a corpus is charged for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mdlc.automata.parses import Parser, Parses
from mdlc.automata.transducer import Floats, Ints, Packed, compute_owners, select_sequences
from mdlc.encoding.codes import get_code
from mdlc.encoding.prices import compute_uniform_prices, flag_charged_points
from mdlc.evaluate.runners import create_runner
from mdlc.model.choices import Choices, build_choices
from mdlc.model.corpus import Corpus
from mdlc.model.form import Form
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import FINAL, Hmm
lazy from mdlc.evaluate.input_set import InputSet

MAX_REPARSES = 10
"""How often the adaptive code may reprice and parse again."""


class Analyses(NamedTuple):
    choices: Choices
    parses: Parses
    data: float
    """The bits of the whole corpus; infinite if a word has no derivation."""


def create_parser(
    grammar: Grammar, choices: Choices, words: Sequence[Form], inputs: InputSet | None = None
) -> Parser:
    """Under the adaptive code successors are a set, so their order must not break ties."""
    if not get_code(grammar.metric).is_adaptive or not isinstance(grammar.lexicon, Hmm):
        return create_runner(grammar, choices).build_parser(words, inputs)
    order, targets = np.arange(choices.first[-1], dtype=np.int32), list(choices.targets)
    for point in range(0, choices.lexical_points, 2):
        start, end = choices.first[point : point + 2]
        options = sorted(range(start, end), key=lambda o: (targets[o] == FINAL, targets[o]))
        order[start:end], targets[start:end] = options, [targets[option] for option in options]
    runner = create_runner(grammar, replace(choices, targets=targets))
    parser = runner.build_parser(words, inputs)
    return parser if targets == choices.targets else _ReorderedParser(parser, order)


class _ReorderedParser(NamedTuple):
    parser: Parser
    order: Ints
    """For each option of `parser`, the caller's number for it."""

    def parse(self, prices: Floats) -> Parses:
        parses = self.parser.parse(prices[self.order])
        first, items = parses.options
        return parses._replace(options=Packed(first, self.order[items]))


def build_grammar_choices(grammar: Grammar) -> Choices:
    return build_choices(grammar.lexicon, grammar.rules)


def compute_initial_prices(grammar: Grammar, choices: Choices) -> Floats:
    """What each option costs under a uniform code, and before the adaptive one has counted."""
    is_charged = np.repeat(flag_charged_points(grammar, choices), choices.sizes)
    prices = compute_uniform_prices(choices, grammar.metric) * is_charged
    if choices.active_tags and get_code(grammar.metric).is_adaptive:
        # A tagged version that makes no difference to a word would take counts from the plain one.
        prices[: len(choices.tags)] += [
            len({*tags} & {*choices.active_tags}) for tags in choices.tags
        ]
    return prices


def analyse(grammar: Grammar, corpus: Corpus, inputs: InputSet | None = None) -> Analyses:
    """Parse at uniform prices. The adaptive code then reprices while that shortens the data.

    Given `inputs`, a ranking is run on those only, and not on all that the lexicon makes.
    """
    choices = build_grammar_choices(grammar)
    parser = create_parser(grammar, choices, corpus.words, inputs)
    return analyse_with_parser(grammar, corpus, choices, parser)


def analyse_with_parser(
    grammar: Grammar, corpus: Corpus, choices: Choices, parser: Parser
) -> Analyses:
    """As `analyse`, given a `parser` of the words of `corpus` over the grammar's `choices`."""
    code, tokens = get_code(grammar.metric), np.array(corpus.counts, np.float64)
    parses = parser.parse(compute_initial_prices(grammar, choices))
    if not code.is_adaptive:
        return Analyses(choices, parses, float((parses.bits * tokens).sum()))

    is_charged = np.repeat(flag_charged_points(grammar, choices), choices.sizes)
    is_derivable = np.isfinite(parses.bits)
    derivable = np.flatnonzero(is_derivable)
    best, best_bits, is_stable = parses, np.inf, False
    for _ in range(1 + MAX_REPARSES):
        options = (
            parses.options if is_derivable.all() else select_sequences(parses.options, derivable)
        )
        cost = code.measure_data(choices, options, tokens[derivable], parses.tie_bits[derivable])
        estimates = code.compute_option_prices(choices, cost.option_counts)
        bits = max(cost.bits - float((estimates * cost.option_counts)[~is_charged].sum()), 0.0)
        if bits > best_bits - 1e-9:
            break
        best, best_bits, prices = parses, bits, estimates * is_charged
        parses = parser.parse(prices)
        if is_stable := np.array_equal(parses.options.items, best.options.items):
            break
    if not is_stable:
        word_bits = np.bincount(
            compute_owners(best.options), prices[best.options.items], len(tokens)
        )
        parses = best._replace(bits=np.where(is_derivable, word_bits + best.tie_bits, np.inf))
    return Analyses(choices, parses, best_bits if is_derivable.all() else np.inf)
