"""How much of a grammar a corpus uses, going by each word's cheapest derivation."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mdlc.automata.rewrite import APPLIED
from mdlc.evaluate.analyse import Analyses
from mdlc.evaluate.rules import find_forms_with_label, replay_derivations
from mdlc.model.choices import get_entry_point
from mdlc.model.form import Form
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import Hmm


class Usage(NamedTuple):
    morphemes: list[Counter[Form]]
    """How often the distinct words take each: by state, or the URs and then the suffixes."""
    transitions: list[list[int]]
    """How often they take each successor of `start` and of each state; none in a word list."""
    changed: list[list[int]]
    """For each rule, the words that it applies to."""


def compute_usage(grammar: Grammar, analyses: Analyses) -> Usage:
    choices = analyses.choices
    taken = np.bincount(analyses.parses.options.items, minlength=choices.first[-1]).tolist()

    def count_morphemes(first_point: int, stop: int) -> Counter[Form]:
        counts = Counter[Form]()
        for option in range(choices.first[first_point], choices.first[stop]):
            counts[choices.morphemes[option]] += taken[option]
        return counts

    transitions = []
    if isinstance(grammar.lexicon, Hmm):
        points = [get_entry_point(state) for state in range(len(grammar.lexicon.states))]
        morphemes = [count_morphemes(point, point + 1) for point in points]
        leaving = [0, *(point + 1 for point in points)]
        transitions = [taken[choices.first[p] : choices.first[p + 1]] for p in leaving]
    else:
        morphemes = [count_morphemes(0, 1), count_morphemes(1, choices.lexical_points)]
        del morphemes[1][""]
    return Usage(morphemes, transitions, _list_changed_words(grammar, analyses))


def _list_changed_words(grammar: Grammar, analyses: Analyses) -> list[list[int]]:
    if not grammar.rules:
        return []
    derived = np.isfinite(analyses.parses.bits)
    steps = replay_derivations(
        grammar.table, grammar.rules, analyses.choices, analyses.parses.options
    )
    changed = []
    for before, after in pairwise(steps):
        words = find_forms_with_label(APPLIED, before.forms, after)
        changed.append(words[derived[words]].tolist())
    return changed
