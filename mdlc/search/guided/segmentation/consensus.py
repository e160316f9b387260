"""Combines several segmentations into a starting point.

Each run ends in a local minimum with errors of its own, so the boundaries that several runs share
are a better start than any one of them.
"""

from collections.abc import Sequence

import numpy as np

from mdlc.model.form import Form
from mdlc.model.roles import PREFIX, STEM, SUFFIX
from mdlc.search.guided.segmentation.model import (
    FIRST_LABEL,
    ROLE_COUNT,
    Floats,
    Integers,
    Mask,
    create_model,
)
from mdlc.search.guided.segmentation.sampler import sample_roles
from mdlc.search.guided.segmentation.search import Search
from mdlc.search.guided.segmentation.tokens import list_morphemes

MIN_VOTE = 0.34
"""The share of the votes that makes a boundary. A descent removes boundaries more easily than it
adds them, so this is less than a half."""
SWEEP_COUNT = 16
WORD_STRENGTH = 10.0
STRING_STRENGTHS = (30.0, 100.0)
"""Of the sampler's contexts, on words and on strings of affixes: a lower one cuts more often."""
LARGE_WORD_COUNT = 3000
LARGE_STRENGTHS = (1.0, 10.0)
"""The lower strengths on words and on strings where the corpus has enough data for bigrams."""
CUT_PROBABILITY = 0.35
STEM_LENGTH = 4
"""A random start has a stem of this length or one more, and cuts the rest at that probability."""
ISOLATED_AFFIXES = 20


def start_from_votes(search: Search, voters: Sequence[Integers]) -> None:
    """Replace the labels by the vote of the label arrays `voters`."""
    stem_votes = np.sum([_spread_roles(labels % ROLE_COUNT) == STEM for labels in voters], axis=0)
    _adopt_votes(search, [labels > 0 for labels in voters], stem_votes)


def _adopt_votes(search: Search, votes: Sequence[Floats | Mask], stem_votes: Floats) -> None:
    search.set_labels(_build_labels(search, np.mean(votes, axis=0) > MIN_VOTE, stem_votes**2))
    _isolate_affixes(search)


def start_from_samples(search: Search) -> None:
    """Replace the labels by the vote of themselves and of five samplers."""
    low, high = STRING_STRENGTHS
    is_large = search.word_count >= LARGE_WORD_COUNT
    word_strength, fine_strength = LARGE_STRENGTHS if is_large else (WORD_STRENGTH, low)
    roles = search.model.labels % ROLE_COUNT
    is_stem = (_spread_roles(roles) == STEM).astype(float)
    fine = _sample_affix_cuts(search, roles, fine_strength)
    continued = _sample_words(
        search, _build_labels(search, fine >= 0.5, is_stem) % ROLE_COUNT, word_strength
    )
    fresh = _sample_words(search, _draw_roles(search, STEM_LENGTH + 1), WORD_STRENGTH)
    short = _sample_words(search, _draw_roles(search, STEM_LENGTH), word_strength)
    votes: list[Floats | Mask] = [
        roles > 0,
        fine,
        _sample_affix_cuts(search, roles, high),
        np.mean(continued > 0, axis=0),
        np.mean(fresh > 0, axis=0),
        _sample_affix_cuts(search, short[-1], low),
    ]
    stems = [_spread_roles(chain[-1]) == STEM for chain in (continued, fresh, short)]
    _adopt_votes(search, votes, 3 * is_stem + np.sum(stems, axis=0))


def _sample_words(search: Search, roles: Integers, strength: float) -> Integers:
    """Return the last third of the samples of a chain that starts at `roles`."""
    return sample_roles(search.model, roles, SWEEP_COUNT, strength, search.random)[
        -SWEEP_COUNT // 3 :
    ]


def count_affix_strings(search: Search) -> int:
    """Return the number of distinct strings before the stems plus the number after them."""
    spread = _spread_roles(search.model.labels % ROLE_COUNT)
    return sum(len(set(_list_affix_strings(search, spread, role)[1])) for role in (PREFIX, SUFFIX))


def _list_affix_strings(search: Search, spread: Integers, role: int) -> tuple[Integers, list[Form]]:
    """Return the start and the text of the affixes of `role`, for each word that has some."""
    text = "".join(search.forms)
    starts = np.flatnonzero(np.diff(spread + ROLE_COUNT * search.words, prepend=0))
    rows = spread[starts] == role
    spans = np.column_stack([starts, np.append(starts[1:], len(text))])[rows]
    return starts[rows], [text[start:end] for start, end in spans.tolist()]


def _spread_roles(roles: Integers) -> Integers:
    """Return the role of the morpheme that each position is in."""
    return roles[np.maximum.accumulate(np.arange(len(roles)) * (roles > 0))]


def _draw_roles(search: Search, stem_length: int) -> Integers:
    """Return a random segmentation, as `Sampler.roles`."""
    starts, lengths = search.model.word_starts[:-1], np.diff(search.model.word_starts)
    sizes = np.minimum(lengths, stem_length + search.random.integers(2, size=len(lengths)))
    stem_starts = starts + search.random.integers(lengths - sizes + 1)
    offsets = np.arange(len(search.words)) - stem_starts[search.words]
    roles = np.where(offsets < 0, PREFIX, np.where(offsets < sizes[search.words], STEM, SUFFIX))
    is_cut = (roles != STEM) & (search.random.random(len(roles)) < CUT_PROBABILITY)
    is_cut |= np.diff(roles, prepend=0) != 0
    is_cut[starts] = True
    drawn: Integers = roles * is_cut
    return drawn


def _sample_affix_cuts(search: Search, roles: Integers, strength: float) -> Floats:
    """Return the probability of a boundary at each position, given the stems of `roles`.

    Each distinct string of prefixes, or of suffixes, is segmented once, however frequent it is.
    """
    spread, cuts = _spread_roles(roles), (roles > 0).astype(float)
    for role in (PREFIX, SUFFIX):
        starts, strings = _list_affix_strings(search, spread, role)
        if not strings:
            continue
        indices = {string: index for index, string in enumerate(dict.fromkeys(strings))}
        model, samples = create_model(list(indices), search.table), []
        for _ in range(2):
            initial = SUFFIX * (search.random.random(len(model.labels)) < 0.5)
            initial[model.word_starts[:-1]] = SUFFIX
            chain = sample_roles(model, initial, SWEEP_COUNT, strength, search.random)
            samples.append(chain[SWEEP_COUNT // 2 :] > 0)
        search.add_work(int(model.totals["work"][0]))
        shifts = model.word_starts[[indices[string] for string in strings]] - starts
        positions = np.flatnonzero(spread == role)
        sources = positions + np.repeat(shifts, list(map(len, strings)))
        cuts[positions] = np.mean(samples, axis=(0, 1))[sources]
    return cuts


def _build_labels(search: Search, is_cut: Mask, stem_scores: Floats) -> Integers:
    """Return labels with one state a role; a word's stem has the highest sum of `stem_scores`."""
    starts = np.flatnonzero(is_cut)
    words, scores = search.words[starts], np.add.reduceat(stem_scores, starts)
    stems = np.lexsort((-scores, words))[np.searchsorted(words, np.arange(search.word_count))]
    labels = np.zeros_like(search.model.labels)
    labels[starts] = FIRST_LABEL * (STEM + np.sign(np.arange(len(starts)) - stems[words]))
    return labels


def _isolate_affixes(search: Search) -> None:
    """Give the most frequent affixes of each role a state each, whatever that costs."""
    tokens, labels = list_morphemes(search), search.model.labels.copy()
    for role in (PREFIX, SUFFIX):
        sizes = np.bincount(tokens.types, tokens.roles == role)
        ranks = np.argsort(np.argsort(-sizes, kind="stable"))
        rows = ((ranks < ISOLATED_AFFIXES) & (sizes > 0))[tokens.types]
        labels[tokens.starts[rows]] = (
            role * FIRST_LABEL + (ranks[tokens.types[rows]] + 1) * ROLE_COUNT
        )
    search.set_labels(labels)
