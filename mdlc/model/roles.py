"""Which states of an HMM hold prefixes, stems and suffixes, judged by its structure alone."""

from mdlc.model.form import BOUNDARY
from mdlc.model.graph import find_coreachable, find_reachable
from mdlc.model.lexicon import Hmm, State

PREFIX, STEM, SUFFIX = ROLES = (1, 2, 3)
ROLE_NAMES = {PREFIX: "prefix", STEM: "stem", SUFFIX: "suffix"}


STEM_PREFIXES = ("stem", "root", "word")
"""A state whose name starts with one of these holds stems."""


def assign_roles(hmm: Hmm) -> list[int]:
    """Return the role of each state. Names and the order of morphemes play no part.

    States are taken by descending size, those with an empty morpheme last. One that is on no path
    with an earlier stem state holds stems; the states that it leads to hold suffixes, and those
    that lead to it hold prefixes.
    """
    links = {index: state.successors for index, state in enumerate(hmm.states)}
    roles: dict[int, int] = {}
    for index in sorted(links, key=lambda index: _rank_state(hmm.states[index])):
        if index not in roles:
            before = dict.fromkeys(find_coreachable(index, links), PREFIX)
            roles = (
                before
                | dict.fromkeys(find_reachable([index], links), SUFFIX)
                | {index: STEM}
                | roles
            )
    return [roles[index] for index in links]


def _rank_state(state: State) -> tuple[bool, int]:
    """The size is the sum of squared lengths, so a few long stems outweigh many short affixes."""
    morphemes = set(BOUNDARY.join(state.morphemes).split(BOUNDARY))
    return "" in morphemes, -sum([len(morpheme) ** 2 for morpheme in morphemes])


def find_stem_states(hmm: Hmm) -> list[int]:
    """Return the states that are named for stems, or else those that hold stems by structure."""
    named = [i for i, s in enumerate(hmm.states) if s.name.lower().startswith(STEM_PREFIXES)]
    return named or [index for index, role in enumerate(assign_roles(hmm)) if role == STEM]
