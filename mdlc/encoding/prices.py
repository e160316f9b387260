"""What the choices of a derivation cost."""

from math import log2

import numpy as np
from numpy.typing import NDArray

from mdlc.encoding.protocol import Floats, OptionLists
from mdlc.model.choices import Choices
from mdlc.model.grammar import Grammar, Metric
from mdlc.model.lexicon import WordList


def count_choice_bits(options: int, metric: Metric) -> float:
    """Bits that pick one of `options`; a forced choice is free."""
    if options < 2:
        return 0
    return (options - 1).bit_length() if metric.bits == "whole" else log2(options)


def list_option_points(choices: Choices) -> NDArray[np.int64]:
    """For each option, its point."""
    return np.repeat(np.arange(len(choices.sizes)), choices.sizes)


def count_options(choices: Choices, options: OptionLists, word_weights: Floats) -> Floats:
    """Return the uses of each option, where word `w` counts `word_weights[w]` times."""
    first, items = options
    weights = np.repeat(word_weights, np.diff(first))
    return np.bincount(items, weights, choices.first[-1]).astype(np.float64, copy=False)


def compute_uniform_prices(choices: Choices, metric: Metric) -> Floats:
    """Each option of a point costs the same."""
    bits = [count_choice_bits(size, metric) for size in choices.sizes]
    return np.array(bits, np.float64).repeat(choices.sizes)


def flag_charged_points(grammar: Grammar, choices: Choices) -> NDArray[np.bool_]:
    """Under `suffixes = free`, nothing is paid for choosing among a UR's pointers."""
    charged = np.ones(len(choices.sizes), np.bool_)
    if isinstance(grammar.lexicon, WordList) and grammar.metric.suffixes == "free":
        charged[1 : choices.lexical_points] = False
    return charged
