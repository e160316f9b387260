"""Statistics that tell allomorphs from morphemes that are only similar by chance."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from mdlc.automata.transducer import Floats
from mdlc.model.form import Form

_CONTRAST_WEIGHT = 3
"""The expected overlaps that must be absent to outweigh one that is observed."""


class Environment(NamedTuple):
    """The segments and the vowels nearest to a morpheme; a word edge is the empty string."""

    left: Form
    right: Form
    left_vowel: Form
    right_vowel: Form


def build_environment(before: Form, after: Form, vowels: frozenset[Form]) -> Environment:
    left_vowel = next(filter(vowels.__contains__, reversed(before)), "")
    return Environment(
        before[-1:], after[:1], left_vowel, next(filter(vowels.__contains__, after), "")
    )


def measure_unpredictability(first: Sequence[Environment], second: Sequence[Environment]) -> float:
    """Return how poorly the environment tells two morphemes apart: 0 is exact, 1 is chance.

    It is the balanced leave-one-out error of the best predictor that looks at one side.
    """
    errors = []
    for fields in ((0,), (1,), (2,), (3,), (0, 2), (1, 3)):
        counts = [Counter(tuple([e[f] for f in fields]) for e in each) for each in (first, second)]
        error = 0.0
        for own, other in (counts, counts[::-1]):
            for key, count in own.items():
                own_share, other_share = (count - 1) / own.total(), other[key] / other.total()
                error += (
                    count
                    / own.total()
                    * (own_share <= other_share)
                    / (1 + (own_share == other_share))
                )
        errors.append(error)
    return min(errors)


def measure_shared_paradigm(frames: Sequence[Collection[Hashable]]) -> Floats:
    """Return for each two morphemes how often a third has frames of both: 1 is chance."""
    columns = {frame: column for column, frame in enumerate(dict.fromkeys(chain(*frames)))}
    incidence = np.zeros((len(frames), len(columns)))
    for row, own in zip(incidence, frames, strict=True):
        row[[columns[frame] for frame in own]] = 1
    overlaps = incidence @ incidence.T
    np.fill_diagonal(overlaps, 0)
    totals = overlaps.sum(axis=0)
    shares: Floats = (overlaps @ overlaps + 1) / (np.outer(totals, totals) / len(frames) + 1)
    return shares


def weigh_edits[Key: Hashable](
    pairs: Iterable[tuple[Iterable[Key], float, int]],
) -> dict[Key, float]:
    """Return for each edit the overlaps of frames that its pairs lack, less those that they have.

    Each of `pairs` is its edits, its expected overlap and its observed overlap.
    """
    weights: dict[Key, float] = defaultdict(float)
    for edits, expected, observed in pairs:
        for edit in edits:
            weights[edit] += min(expected, 2) - _CONTRAST_WEIGHT * min(observed, 2)
    return weights
