"""Matching words that fit no paradigm with the gaps in other paradigms.

A rule that blurs a boundary leaves its words with a stem or an affix of their own: `debe+o` beside
`debel+a` and `debel+o`. Such a word is one or two edits from the missing `debel+0`.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist

from mdlc.model.form import Form
from mdlc.search.guided.edits import align_forms
from mdlc.search.guided.grouping import STEM, Frame, Grouping
from mdlc.search.guided.lexicon.slots import Path, join_path

MAX_EDITS = 2
_RARE_SHARE = 0.35
"""A group is rare if it has at most this share of the cells of a typical group in its slot."""
_MIN_DENSITY = 0.3
"""In sparser paradigms, some gap is near every word by chance."""


def fill_gaps(grouping: Grouping, words: Sequence[Form]) -> Grouping:
    """Return `grouping` with each word of a rare morpheme moved to the nearest gap, if any."""
    groups = list(map(grouping.get_groups, range(len(words))))
    rare = _find_rare_groups(grouping, groups)
    orphans = [word for word, sequence in enumerate(groups) if not rare.isdisjoint(sequence)]
    gaps = _list_gaps(grouping, groups, set(orphans))
    if not orphans or not gaps:
        return grouping
    expected = [join_path(path) for path, _ in gaps]
    distances = cdist(
        [words[word] for word in orphans],
        expected,
        scorer=OSA.distance,
        score_cutoff=MAX_EDITS,
    )
    paths, surface_paths = list(grouping.paths), list(grouping.surface_paths)
    sequences, filled, moved = list(grouping.sequences), set[int](), set[int]()
    matches = np.argwhere(distances <= MAX_EDITS).tolist()
    for row, gap in sorted(matches, key=lambda match: distances[match[0], match[1]]):
        word = orphans[row]
        if word in moved or gap in filled:
            continue
        pieces = cut_word(gaps[gap][0], words[word])
        if _is_recognisable(gaps[gap][0], pieces, int(distances[row, gap])):
            moved.add(word)
            filled.add(gap)
            paths[word], sequences[word] = gaps[gap]
            surface_paths[word] = pieces
    return replace(
        grouping,
        sequences=sequences,
        paths=paths,
        surface_paths=surface_paths,
        filled_gap_count=grouping.filled_gap_count + len(moved),
    )


def _is_recognisable(path: Path, pieces: Path, distance: int) -> bool:
    """Return whether the edits are few for the stem, and no morpheme is wholly replaced."""
    return 2 * distance < max(len(form) for _, form in path) and not any(
        len(form) > 1 and set(form).isdisjoint(piece)
        for (_, form), (_, piece) in zip(path, pieces, strict=True)
    )


def _find_rare_groups(grouping: Grouping, groups: list[tuple[int, ...]]) -> set[int]:
    counts = Counter(leader for sequence in set(groups) for leader in sequence)
    by_slot: dict[int, list[int]] = {}
    for leader, count in counts.items():
        by_slot.setdefault(grouping.units[leader].slot, []).extend([count] * count)
    typical = {slot: np.median(values) for slot, values in by_slot.items()}
    return {
        leader
        for leader, count in counts.items()
        if count <= _RARE_SHARE * typical[grouping.units[leader].slot]
    }


def _list_gaps(
    grouping: Grouping, groups: list[tuple[int, ...]], orphans: set[int]
) -> list[tuple[Path, tuple[int, ...]]]:
    """Return the path and the sequence of each unattested pair of a stem and a frame.

    Where there are free variants, an attested pair may lack its second variant.
    """
    frames: dict[Frame, Path] = {}
    attested: set[tuple[int, Frame]] = set()
    for word, sequence in enumerate(groups):
        if word not in orphans and (frame := grouping.get_frame(word)):
            frames.setdefault(frame, grouping.paths[word])
            attested.add((sequence[frame.index(STEM)], frame))
    stems = sorted({stem for stem, _ in attested})
    if len(attested) < _MIN_DENSITY * len(stems) * len(frames):
        return []
    return [
        grouping.fill_frame(frame, stem, template)
        for frame, template in frames.items()
        for stem in stems
        if grouping.has_variants or (stem, frame) not in attested
    ]


def cut_word(path: Path, word: Form) -> Path:
    """Return `path` with the pieces of `word` that align with its morphemes."""
    expected = join_path(path)
    edits = list(align_forms(expected, word))
    cuts = [
        end
        + sum(len(e.result) - len(e.source) for i, e in edits if i < end or end == len(expected))
        for end in accumulate(len(form) for _, form in path)
    ]
    pieces = (word[start:stop] for start, stop in pairwise([0, *cuts]))
    return tuple((state, piece) for (state, _), piece in zip(path, pieces, strict=True))
