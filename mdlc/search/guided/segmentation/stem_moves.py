"""Moves that change the edges of stems, in all the words of a stem or an affix at once.

`role` is `PREFIX` for the left edge and `SUFFIX` for the right edge.
"""

from typing import Literal, NamedTuple

import numpy as np

from mdlc.model.roles import STEM, SUFFIX
from mdlc.search.guided.segmentation.model import EMISSIONS, MAX_LENGTH, ROLE_COUNT, Integers
from mdlc.search.guided.segmentation.search import Search
from mdlc.search.guided.segmentation.tokens import (
    Tokens,
    count_distinct,
    expand_ranges,
    get_nodes,
    list_morphemes,
    number_keys,
)

MAX_AFFIX_LENGTH = 8
MAX_CANDIDATES = 40
"""The number of substrings that `cut_stems` tries as affixes."""
MAX_MERGED_STEMS = 12
PARADIGM_SEEDS = 8
PARADIGM_SIZES = (2, 4, 8)


class _Cuts(NamedTuple):
    """One row for each way to cut a stem token into an affix and the rest."""

    hosts: Integers
    """Rows of the morpheme tokens."""
    positions: Integers
    affixes: Integers
    rests: Integers
    """Nodes."""
    sizes: Integers
    """The length of the affix."""


def _list_cuts(search: Search, role: int) -> tuple[Tokens, _Cuts]:
    tokens = list_morphemes(search)
    counts = np.minimum(tokens.ends - tokens.starts - 1, MAX_AFFIX_LENGTH) * (tokens.roles == STEM)
    hosts, sizes = expand_ranges(counts)
    starts, ends = tokens.starts[hosts], tokens.ends[hosts]
    positions = ends - sizes if role == SUFFIX else starts + sizes
    left, right = get_nodes(search, starts, positions), get_nodes(search, positions, ends)
    affixes, rests = (right, left) if role == SUFFIX else (left, right)
    search.add_work(4 * len(hosts))
    return tokens, _Cuts(hosts, positions, affixes, rests, sizes)


def cut_stems(search: Search, role: int, mode: Literal["attested", "new", "fused"]) -> None:
    """Cut a recurring substring off the stems that have it at their edge.

    It joins the largest state of `role`, only where the rest is or could be another word's stem
    ("attested"); or it gets a new state ("new"); or it joins the adjacent affix ("fused").
    """
    tokens, cuts = _list_cuts(search, role)
    stems = tokens.types[cuts.hosts]
    is_attested = search.model.nodes["uses"][cuts.rests, STEM] > 0
    is_attested |= count_distinct(cuts.rests, cuts.affixes) > 1
    stem_counts = count_distinct(cuts.affixes, stems)
    scores = (
        count_distinct(cuts.affixes, (stems + 1) * is_attested) ** 2
        / (stem_counts + 5)
        * cuts.sizes
    )
    _, firsts, ranks = np.unique(cuts.affixes, return_index=True, return_inverse=True)
    best = np.argsort(-(scores * (stem_counts > 1))[firsts], kind="stable")[:MAX_CANDIDATES]
    rows = np.isin(ranks, best) & (is_attested | (mode != "attested"))
    hosts, positions, keys = cuts.hosts[rows], cuts.positions[rows], cuts.affixes[rows]
    used, unused = search.list_states(role), search.list_states(role, used=False)
    if len(unused) and (mode == "new" or not len(used)):
        label = unused[0] * ROLE_COUNT + role
    else:
        label = used[search.model.points["options"][EMISSIONS + used].argmax()] * ROLE_COUNT + role
    fuses = ~(tokens.is_last if role == SUFFIX else tokens.is_first)[hosts] & (mode == "fused")
    if role == SUFFIX:
        labels = np.where(fuses, np.roll(tokens.labels, -1)[hosts], label)
        search.try_edits(
            keys, (np.where(fuses, tokens.ends[hosts], positions), 0), (positions, labels)
        )
    else:
        search.try_edits(
            keys, (tokens.starts[hosts], label * ~fuses), (positions, tokens.labels[hosts])
        )


def cut_paradigms(search: Search, role: int) -> None:
    """Cut off a set of substrings that alternate on the same rests, which form a new stem state.

    No member of such a set saves anything alone.
    """
    tokens, cuts = _list_cuts(search, role)
    affix_states, stem_states = (
        search.list_states(role, used=False),
        search.list_states(STEM, used=False),
    )
    if not (len(cuts.hosts) and len(affix_states) and len(stem_states)):
        return
    pair_keys = cuts.rests * len(search.model.nodes) + cuts.affixes
    _, firsts, pairs = np.unique(pair_keys, return_index=True, return_inverse=True)
    rests, affixes = number_keys(cuts.rests[firsts]), number_keys(cuts.affixes[firsts])
    # A long rest is seldom shared by chance.
    weights = ((tokens.ends - tokens.starts)[cuts.hosts] - cuts.sizes - 1)[firsts] ** 2
    support = np.bincount(affixes, weights * (np.bincount(rests)[rests] > 1))
    support *= search.random.uniform(0.3, 1, len(support))
    trials = []
    for seed in np.argsort(-support, kind="stable")[:PARADIGM_SEEDS]:
        shared = np.bincount(affixes, weights * np.bincount(rests, affixes == seed)[rests])
        partners = np.argsort(-shared, kind="stable")[: np.count_nonzero(shared)]
        for size in PARADIGM_SIZES:
            is_member = np.isin(affixes, partners[:size])
            rows = np.flatnonzero((is_member & (np.bincount(rests, is_member)[rests] > 1))[pairs])
            trials.append(rows[np.unique(cuts.hosts[rows], return_index=True)[1]])
    keys, rows = np.repeat(np.arange(len(trials)), list(map(len, trials))), np.concatenate(trials)
    affix = affix_states[keys // len(PARADIGM_SIZES) % len(affix_states)] * ROLE_COUNT + role
    stem = stem_states[keys // len(PARADIGM_SIZES) % len(stem_states)] * ROLE_COUNT + STEM
    first, second = (stem, affix) if role == SUFFIX else (affix, stem)
    search.try_edits(keys, (tokens.starts[cuts.hosts[rows]], first), (cuts.positions[rows], second))


def merge_stems(search: Search, role: int) -> None:
    """Parse together the words of the stems that are one string, alone or with a known affix."""
    tokens, cuts = _list_cuts(search, role)
    rows = search.model.nodes["uses"][cuts.affixes, role] > 0
    stems = np.flatnonzero(tokens.roles == STEM)
    hosts, rests = (
        np.append(cuts.hosts[rows], stems),
        np.append(cuts.rests[rows], tokens.nodes[stems]),
    )
    counts = count_distinct(rests, tokens.nodes[hosts])
    rows = (counts > 1) & (counts < MAX_MERGED_STEMS)
    search.try_reparses(rests[rows], search.words[tokens.starts[hosts[rows]]])


def extend_stems(search: Search, role: int, by_affix: bool) -> None:
    """Move adjacent segments into stems.

    A trial moves one or two segments of one affix (`by_affix`), or one substring into each stem
    that it adjoins in all words.
    """
    tokens, step = list_morphemes(search), 1 if role == SUFFIX else -1
    is_adjacent = (tokens.roles == role) & (np.roll(tokens.roles, step) == STEM)
    affixes, sizes = expand_ranges((tokens.ends - tokens.starts) * is_adjacent)
    stems, starts, ends = affixes - step, tokens.starts[affixes], tokens.ends[affixes]
    cuts = starts + sizes if role == SUFFIX else ends - sizes
    if by_affix:
        keys, rows = tokens.types[affixes] * MAX_LENGTH + sizes, sizes <= 2
    else:
        keys = get_nodes(search, *((starts, cuts) if role == SUFFIX else (cuts, ends)))
        pairs = number_keys(keys * len(tokens.types) + tokens.types[stems])
        rows = np.bincount(pairs)[pairs] == np.bincount(tokens.types)[tokens.types[stems]]
    keys, affixes, stems, cuts = keys[rows], affixes[rows], stems[rows], cuts[rows]
    starts, ends = starts[rows], ends[rows]
    if role == SUFFIX:
        # What is left of the entry keeps its state.
        is_left = (cuts < ends) | (np.roll(tokens.labels, -1)[affixes] == SUFFIX)
        moved = np.where(is_left, cuts, starts), tokens.labels[affixes] * is_left
        search.try_edits(keys, (starts, 0), moved)
    else:
        search.try_edits(keys, (ends, 0), (cuts, tokens.labels[stems]))
