"""Moves that add or remove a boundary between two affixes, in all their words at once."""

from typing import Literal

import numpy as np

from mdlc.model.roles import PREFIX, STEM, SUFFIX
from mdlc.search.guided.segmentation.model import EMISSIONS, MAX_LENGTH, ROLE_COUNT, Integers
from mdlc.search.guided.segmentation.search import Search
from mdlc.search.guided.segmentation.tokens import (
    Tokens,
    expand_ranges,
    get_nodes,
    list_entries,
    list_morphemes,
    number_keys,
)

type Side = Literal["left", "right", "both"]
"""The part that all rows of one trial have in common."""
SIDES: tuple[Side, ...] = ("left", "right", "both")
type Target = Literal["left", "right", "new"]
TARGETS: tuple[Target, ...] = ("left", "right", "new")
DEPENDENT_SHARE = 0.7
"""An affix depends on a neighbour that this share of its tokens has."""
DEPENDENT_TOKEN_BITS = 0.2
"""The bits a token that the boundary between them must save."""


def _list_cuts(
    search: Search, tokens: Tokens, is_host: Integers
) -> tuple[Integers, Integers, Integers, Integers]:
    """Return for each cut of each host: its token, its position, and the nodes on either side."""
    hosts, sizes = expand_ranges((tokens.ends - tokens.starts - 1) * is_host)
    starts, ends = tokens.starts[hosts], tokens.ends[hosts]
    cuts = starts + sizes
    return hosts, cuts, get_nodes(search, starts, cuts), get_nodes(search, cuts, ends)


def _choose_keys(side: Side, left: Integers, right: Integers) -> Integers:
    both = left * (right.max(initial=0) + 1) + right
    return number_keys({"left": left, "right": right, "both": both}[side])


def split_affixes(search: Search, role: int, side: Side) -> None:
    """Cut affixes in two where one part is known. A part joins its state, or a new one."""
    tokens, transitions = list_entries(search), search.model.transitions
    hosts, cuts, left, right = _list_cuts(search, tokens, (tokens.roles == role) * 1)
    uses = search.model.nodes["uses"][:, role]
    rows = (uses[left] > 0) & (side != "left") | (uses[right] > 0) & (side != "right")
    if not rows.any():
        return
    hosts, cuts, left, right = hosts[rows], cuts[rows], left[rows], right[rows]
    keys, own = _choose_keys(side, left, right), tokens.states[hosts]
    before, after = (tokens.get_neighbours(tokens.states, after)[hosts] for after in (False, True))
    first = _find_states(search, tokens, role, left, transitions, before)
    second = _find_states(search, tokens, role, right, transitions.T, after)
    unused = search.list_states(role, used=False)
    new = unused[keys % len(unused)] if len(unused) else own
    variants = [(np.where(first, first, new), np.where(second, second, new))]
    if len(unused) and side != "left":
        variants.append((np.where(first, first, own), new))
    if len(unused) and side != "right":
        variants.append((new, np.where(second, second, own)))
    count = len(variants)
    firsts, seconds = np.hstack(variants) * ROLE_COUNT + role
    keys = (keys * count + np.arange(count)[:, None]).ravel()
    search.try_edits(
        keys, (np.tile(tokens.starts[hosts], count), firsts), (np.tile(cuts, count), seconds)
    )


def _find_states(
    search: Search,
    tokens: Tokens,
    role: int,
    nodes: Integers,
    links: Integers,
    neighbours: Integers,
) -> Integers:
    """Return for each node the state of `role` that has it and best fits its neighbour, or 0."""
    states = search.list_states(role)
    distinct, ranks = np.unique(nodes, return_inverse=True)
    rows = np.flatnonzero((tokens.roles == role) & np.isin(tokens.nodes, distinct))
    counts = np.zeros((len(distinct), len(states)))
    np.add.at(
        counts,
        (
            np.searchsorted(distinct, tokens.nodes[rows]),
            np.searchsorted(states, tokens.states[rows]),
        ),
        1,
    )
    emissions = counts / search.model.points["visits"][EMISSIONS + states]
    scores = emissions[ranks] * (links[:, states] + 0.1)[neighbours]
    return np.where(scores.any(axis=1), states[scores.argmax(axis=1)], 0)


def decompose_affixes(search: Search) -> None:
    """Make an affix a composite of two known ones: all such affixes at once, and then each alone.

    The first composite of a role is the most expensive.
    """
    for is_joint in (True, False):
        tokens = list_morphemes(search)
        hosts, cuts, left, right = _list_cuts(search, tokens, (tokens.roles != STEM) * 1)
        roles, uses = tokens.roles[hosts], search.model.nodes["uses"]
        sizes = tokens.ends[hosts] - tokens.starts[hosts]
        rows = np.flatnonzero(
            (uses[left, roles] > 0) & (uses[right, roles] > 0) & (sizes > 3 * is_joint)
        )
        if is_joint:
            rows = rows[np.unique(hosts[rows], return_index=True)[1]]
        keys = roles if is_joint else tokens.types[hosts] * MAX_LENGTH + cuts - tokens.starts[hosts]
        search.try_edits(keys[rows], (cuts[rows], roles[rows]))


def fuse_affixes(search: Search, side: Side) -> None:
    """Remove the boundaries between affixes that have the same morpheme on `side`."""
    tokens = list_morphemes(search)
    rows = np.flatnonzero(~tokens.is_first & (tokens.roles == np.roll(tokens.roles, 1)))
    keys = _choose_keys(side, tokens.types[rows - 1], tokens.types[rows])
    search.try_edits(keys, (tokens.starts[rows], 0))


def fuse_dependent_affixes(search: Search) -> None:
    """Fuse each affix with the inner neighbour that it mostly has, even at a small loss.

    The code can save a few bits by cutting a frequent affix into a chain of states, whereas the
    saving of a true boundary grows with its tokens.
    """
    tokens = list_morphemes(search)
    rows = np.flatnonzero(~tokens.is_first & (tokens.roles == np.roll(tokens.roles, 1)))
    keys = _choose_keys("both", tokens.types[rows - 1], tokens.types[rows])
    outer = tokens.types[rows - (tokens.roles[rows] == PREFIX)]
    is_dependent = np.bincount(keys)[keys] > DEPENDENT_SHARE * np.bincount(tokens.types)[outer]
    search.set_token_bits(DEPENDENT_TOKEN_BITS)
    search.try_edits(keys[is_dependent], (tokens.starts[rows[is_dependent]], 0))
    search.set_token_bits(0)


def absorb_states(search: Search) -> None:
    """Fuse every entry of a state with the affix before it, or with the affix after it."""
    for after in (False, True):
        tokens = list_entries(search)
        rows = np.flatnonzero(~tokens.is_first & (tokens.roles == np.roll(tokens.roles, 1)))
        kept = tokens.labels[rows - (not after)]
        search.try_edits(
            tokens.states[rows - after], (tokens.starts[rows - 1], kept), (tokens.starts[rows], 0)
        )


def join_entries(search: Search, target: Target, composite: bool = False) -> None:
    """Make one entry of two that are often adjacent, in the state of one of them or a new state."""
    for role in (PREFIX, SUFFIX):
        tokens, unused = list_entries(search), search.list_states(role, used=False)
        rows = np.flatnonzero(
            ~tokens.is_first & (tokens.roles == role) & (np.roll(tokens.roles, 1) == role)
        )
        left, right, counts = tokens.types[rows - 1], tokens.types[rows], np.bincount(tokens.types)
        keys = _choose_keys("both", left, right)
        is_frequent = 3 * np.bincount(keys)[keys] > np.minimum(counts[left], counts[right])
        keys, rows = keys[is_frequent], rows[is_frequent]
        labels = tokens.labels[rows - (target == "left")]
        if target == "new" and len(unused):
            labels = unused[keys % len(unused)] * ROLE_COUNT + role
        search.try_edits(
            keys, (tokens.starts[rows - 1], labels), (tokens.starts[rows], role * composite)
        )
