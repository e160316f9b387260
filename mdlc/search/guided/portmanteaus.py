"""Matching strings of affixes that fit no slot with the combinations that no stem has.

A rule that fuses two affixes leaves a portmanteau: `nu` where `m+tu` is missing for every stem.
"""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from itertools import product
from math import prod

from rapidfuzz.distance import OSA

from mdlc.model.form import Form
from mdlc.search.guided.gaps import MAX_EDITS, cut_word
from mdlc.search.guided.grouping import STEM, Frame, Grouping

_MAX_DEFECTIVE_SHARE = 0.45
"""A defective affix has at most this share of the frames of the commonest one in its slot."""
_MIN_FRAME_WORDS = 4
"""With fewer words a frame, a combination may be missing by chance."""
_MAX_FRAMES = 400


def split_portmanteaus(grouping: Grouping, words: tuple[Form, ...]) -> Grouping:
    """Return `grouping` with the words of each defective frame moved to the nearest missing one."""
    by_frame: dict[Frame, list[int]] = defaultdict(list)
    for word, path in enumerate(grouping.paths):
        if len(path) == len(grouping.paths[0]) and (frame := grouping.get_frame(word)):
            by_frame[frame].append(word)
    if len(words) < _MIN_FRAME_WORDS * len(by_frame):
        return grouping
    paths, surface_paths = list(grouping.paths), list(grouping.surface_paths)
    sequences, moved_count = list(grouping.sequences), 0
    for old, new in _match_frames(grouping, list(by_frame)).items():
        for word in by_frame[old]:
            stem = sequences[word][old.index(STEM)]
            paths[word], sequences[word] = grouping.fill_frame(new, stem, paths[word])
            surface_paths[word] = cut_word(paths[word], words[word])
            moved_count += 1
    return replace(
        grouping,
        sequences=sequences,
        paths=paths,
        surface_paths=surface_paths,
        filled_gap_count=grouping.filled_gap_count + moved_count,
    )


def _match_frames(grouping: Grouping, frames: list[Frame]) -> dict[Frame, Frame]:
    """Pair frames that have a defective affix with missing frames that have none, nearest first."""
    columns = [Counter(column) for column in zip(*frames, strict=True)]
    regular = [
        [unit for unit, count in c.items() if count > _MAX_DEFECTIVE_SHARE * max(c.values())]
        for c in columns
    ]
    if not frames or prod(map(len, regular)) > _MAX_FRAMES:
        return {}

    @cache
    def spell_frame(frame: Frame) -> Form:
        return "".join(["\0\0" if unit == STEM else grouping.units[unit].form for unit in frame])

    combinations = [frame for frame in product(*regular) if frame.count(STEM) == 1]
    defective, missing = sorted({*frames} - {*combinations}), sorted({*combinations} - {*frames})
    matches: dict[Frame, Frame] = {}
    for distance, old, new in sorted(
        (OSA.distance(spell_frame(old), spell_frame(new)), old, new)
        for old, new in product(defective, missing)
        if old.index(STEM) == new.index(STEM)
    ):
        if distance <= MAX_EDITS and old not in matches and new not in matches.values():
            matches[old] = new
    return matches
