"""Moves that parse words again."""

from math import inf

import numpy as np

from mdlc.model.roles import STEM
from mdlc.search.guided.segmentation.model import ROLE_COUNT
from mdlc.search.guided.segmentation.search import Search
from mdlc.search.guided.segmentation.tokens import list_entries

MAX_REPLACED_WORDS = 60
"""An entry with more words than this is left to the moves that need no parse."""
MAX_DISSOLVED_SHARE = 0.15
"""Of all words, for a state."""


def reparse_words(search: Search) -> None:
    """Give each word its best analysis, given the others."""
    words = np.arange(search.word_count)
    search.try_reparses(words, words)


def resample_words(search: Search) -> None:
    """Give each word a random analysis, given the others. This may lengthen the code."""
    words = np.arange(search.word_count)
    search.try_reparses(words, words, temperature=1, min_gain=-inf)


def parse_new_words(search: Search) -> None:
    """Give the words that have no labels their best analyses."""
    words = np.flatnonzero(search.model.labels[search.model.word_starts[:-1]] == 0)
    search.try_reparses(words, words, min_gain=-inf)


def replace_entries(search: Search, stems: bool) -> None:
    """For each repeated stem, or each affix, parse all its words again without it."""
    tokens = list_entries(search)
    counts = np.bincount(tokens.types)[tokens.types]
    rows = ((tokens.roles == STEM) == stems) & (counts > stems) & (counts <= MAX_REPLACED_WORDS)
    banned = tokens.nodes[rows], tokens.states[rows]
    search.try_reparses(tokens.types[rows], search.words[tokens.starts[rows]], banned)


def dissolve_states(search: Search) -> None:
    """Parse the words of each small stem state again, without the states that only they use."""
    for state in search.list_states(STEM):
        states = search.model.labels // ROLE_COUNT
        words = search.words[states == state]
        if len(words) <= MAX_DISSOLVED_SHARE * search.word_count:
            closed = np.setdiff1d(states, states[~np.isin(search.words, words)])
            search.try_reparses(np.zeros_like(words), words, closed_states=closed)
