"""The affixes that the analyses of a word list use, by slot, with their allomorphs."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from mdlc.evaluate.parse import Columns
from mdlc.model.form import BOUNDARY
from mdlc.model.lexicon import Hmm, Lexicon
from mdlc.model.roles import find_stem_states

MAX_NAMED_SLOTS = 8
"""With more affix states than this, slots are named by their distance from the stem."""


type _Frame = tuple[str, int, tuple[str, ...], tuple[str, ...]]
"""A word's states, the index of its stem, and its morphemes and pieces with that one empty."""


class AffixExample(NamedTuple):
    morpheme_count: int
    pieces: tuple[str, ...]


@dataclass
class AffixUse:
    underlying: str
    words: set[int] = field(default_factory=set)
    """Indices of the words that have it."""
    allomorphs: Counter[str] = field(default_factory=Counter)
    examples: dict[str, AffixExample] = field(default_factory=dict)
    """For each allomorph, the word of fewest morphemes that has it."""
    offsets: Counter[int] = field(default_factory=Counter)
    """How many morphemes after the stem it stands; negative for a prefix."""
    states: Counter[str] = field(default_factory=Counter)


def collect_affixes(lexicon: Lexicon, parses: Columns) -> dict[str, list[AffixUse]]:
    """Return the slots in the order of a word, each with its commonest affix first."""
    stem_states = _name_stem_states(lexicon)
    uses: dict[tuple[bool, str], AffixUse] = {}
    for (states, stem, morphemes, pieces), words in _group_by_affixes(parses, stem_states).items():
        example, names = tuple(parses.pieces[words[0]].split(BOUNDARY)), states.split(BOUNDARY)
        for index, (morpheme, piece) in enumerate(zip(morphemes, pieces, strict=False)):
            if index == stem:
                continue
            use = uses.setdefault((index > stem, morpheme), AffixUse(morpheme))
            use.words.update(words)
            use.allomorphs[piece] += len(words)
            use.offsets[index - stem] += len(words)
            use.states[names[index]] += len(words)
            if piece not in use.examples or len(morphemes) < use.examples[piece].morpheme_count:
                use.examples[piece] = AffixExample(len(morphemes), example)
    return _group_by_slot(list(uses.values()), stem_states)


def _group_by_affixes(parses: Columns, stem_states: set[str]) -> dict[_Frame, list[int]]:
    """Return the indices of the words of several morphemes, grouped by all but their stems."""

    @cache
    def list_stem_candidates(states: str) -> list[int]:
        names = states.split(BOUNDARY)
        indices = range(len(names))
        return [index for index in indices if names[index] in stem_states] or list(indices)

    groups: dict[_Frame, list[int]] = defaultdict(list)
    columns = zip(parses.morphemes, parses.pieces, parses.states, strict=True)
    for word, (underlying, surface, states) in enumerate(columns):
        if BOUNDARY not in underlying:
            continue
        morphemes, pieces = underlying.split(BOUNDARY), surface.split(BOUNDARY)
        stem, *others = list_stem_candidates(states)
        for index in others:
            if len(morphemes[index]) > len(morphemes[stem]):
                stem = index
        morphemes[stem] = ""
        if stem < len(pieces):
            pieces[stem] = ""
        groups[states, stem, tuple(morphemes), tuple(pieces)].append(word)
    return groups


def _name_stem_states(lexicon: Lexicon) -> set[str]:
    if not isinstance(lexicon, Hmm):
        return {"word"}
    return {lexicon.states[index].name for index in find_stem_states(lexicon)}


def _group_by_slot(uses: Sequence[AffixUse], stem_states: set[str]) -> dict[str, list[AffixUse]]:
    states = {state for use in uses for state in use.states}
    by_state = (
        len(states) <= MAX_NAMED_SLOTS
        and states.isdisjoint(stem_states)
        and all(len(use.states) == 1 for use in uses)
    )
    slots: dict[str, list[AffixUse]] = defaultdict(list)
    for use in sorted(uses, key=lambda use: -len(use.words)):
        offset = use.offsets.most_common(1)[0][0]
        position = f"{'suffix' if offset > 0 else 'prefix'} {abs(offset)}"
        slots[next(iter(use.states)) if by_state else position].append(use)

    def compute_mean_offset(name: str) -> float:
        offsets = [use.offsets.most_common(1)[0][0] for use in slots[name]]
        return sum(offsets) / len(offsets)

    return {name: slots[name] for name in sorted(slots, key=compute_mean_offset)}
