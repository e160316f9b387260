"""Moves that keep all boundaries and change which state emits an entry."""

from collections.abc import Callable

import numpy as np

from mdlc.model.roles import PREFIX, ROLES, STEM, SUFFIX
from mdlc.search.guided.segmentation.model import (
    EMISSIONS,
    ROLE_COUNT,
    STATE_COUNT,
    STATES_PER_ROLE,
    Floats,
    Integers,
    Mask,
)
from mdlc.search.guided.segmentation.search import Search
from mdlc.search.guided.segmentation.tokens import CALL_WORK, Tokens, list_entries, number_keys

EM_ITERATIONS = 12
SMOOTHING = 0.1


def _try_states(
    search: Search,
    tokens: Tokens,
    keys: Integers,
    rows: Integers,
    states: Integers,
    best_first: bool = True,
) -> bool:
    return search.try_edits(
        keys, (tokens.starts[rows], states * ROLE_COUNT + tokens.roles[rows]), best_first=best_first
    )


def move_entries(search: Search, context: int = 0) -> None:
    """Move each entry to the other state of its role that best fits its neighbours.

    With `context` = -1 or 1, move an affix's tokens with each previous or next state separately.
    """
    tokens = list_entries(search)
    before, after = (tokens.get_neighbours(tokens.states, side) for side in (False, True))
    log_counts = np.log(search.model.transitions + SMOOTHING)
    visits = search.model.points["visits"][EMISSIONS : EMISSIONS + STATE_COUNT]
    for role in ROLES if not context else (PREFIX, SUFFIX):
        states = search.list_states(role)
        rows = np.flatnonzero(tokens.states // STATES_PER_ROLE == role)
        if len(states) < 2:
            continue
        keys = number_keys(
            tokens.types[rows] * STATE_COUNT + (0, after[rows], before[rows])[context]
        )
        sizes = np.bincount(keys)
        scores = np.empty((len(sizes), len(states)))
        sources, targets = before[rows], after[rows]
        for column, state in enumerate(states):
            fits = log_counts[:, state][sources] + log_counts[state][targets]
            scores[:, column] = np.bincount(keys, fits) - 2 * sizes * np.log(
                visits[state] + sizes / 2
            )
        scores[keys, np.searchsorted(states, tokens.states[rows])] = -np.inf
        _try_states(
            search, tokens, keys, rows, states[scores.argmax(axis=1)][keys], best_first=False
        )


def isolate_entries(search: Search) -> None:
    """Move an affix to a state of its own."""
    for role in (PREFIX, SUFFIX):
        tokens = list_entries(search)
        unused = search.list_states(role, used=False)
        counts = np.bincount(tokens.types, tokens.states // STATES_PER_ROLE == role)
        chosen = np.argsort(-counts * search.random.uniform(size=len(counts)), kind="stable")[
            : min(len(unused), np.count_nonzero(counts))
        ]
        targets = np.zeros(len(counts), np.int64)
        targets[chosen] = unused[: len(chosen)]
        rows = np.flatnonzero(targets[tokens.types])
        _try_states(search, tokens, tokens.types[rows], rows, targets[tokens.types[rows]])


def merge_states(search: Search) -> None:
    """Merge each state with the state of its role whose transitions are most like its own."""
    tokens = list_entries(search)
    profiles = np.hstack([search.model.transitions, search.model.transitions.T]).astype(float)
    targets = np.zeros(STATE_COUNT, np.int64)
    for role in ROLES:
        states = search.list_states(role)
        if len(states) > 1:
            own = _compute_entropy(profiles[states])
            losses = (
                _compute_entropy(profiles[states, None] + profiles[states]) - own - own[:, None]
            )
            np.fill_diagonal(losses, np.inf)
            targets[states] = states[
                (losses * search.random.uniform(0.5, 1, losses.shape)).argmin(axis=1)
            ]
    rows = np.flatnonzero(targets[tokens.states])
    _try_states(search, tokens, tokens.states[rows], rows, targets[tokens.states[rows]])


def _compute_entropy(counts: Floats) -> Floats:
    """The entropy of each row of `counts`, times the row's sum."""
    totals = counts.sum(axis=-1)
    entropy: Floats = totals * np.log(totals) - (counts * np.log(np.maximum(counts, 1))).sum(
        axis=-1
    )
    return entropy


def split_states(search: Search) -> None:
    """Split each state into two clusters of entries with similar neighbours on a random side."""

    def cluster_tokens(items: Integers, neighbours: Integers) -> Mask:
        return _cluster_items(search.random, items, number_keys(neighbours))[items]

    _split_each_state(search, cluster_tokens, ROLES)


def split_bare_stems(search: Search) -> None:
    """Split off the stems that take no affix on a random side, which EM seldom separates."""

    def find_bare_tokens(items: Integers, neighbours: Integers) -> Mask:
        is_bare: Mask = np.bincount(items, neighbours)[items] == 0
        return is_bare

    _split_each_state(search, find_bare_tokens, (STEM,))


def _split_each_state(
    search: Search, select: Callable[[Integers, Integers], Mask], roles: tuple[int, ...]
) -> None:
    """`select` takes the entry and the neighbouring entry (0 for none) of a state's tokens."""
    tokens = list_entries(search)
    for state in np.concatenate([search.list_states(role) for role in roles]):
        rows = np.flatnonzero(tokens.states == state)
        items = number_keys(tokens.types[rows])
        if not items.any() or not len(search.list_states(state // STATES_PER_ROLE, used=False)):
            continue
        after = bool(search.random.integers(2))
        after ^= bool((tokens.is_last if after else tokens.is_first)[rows].all())
        is_moved = select(items, tokens.get_neighbours(tokens.types + 1, after)[rows])
        search.add_work(len(tokens.types) // 2 + CALL_WORK)
        if (
            is_moved.any()
            and not is_moved.all()
            and _try_split(search, tokens, rows, is_moved, after)
        ):
            tokens = list_entries(search)


def _try_split(search: Search, tokens: Tokens, rows: Integers, is_moved: Mask, after: bool) -> bool:
    """Try to move `rows[is_moved]` to a new state: alone, or with twins of the adjacent states.

    A dependence on the neighbouring entry saves bits only if that entry's state is split too.
    """
    state, states = tokens.states[rows[0]], tokens.states
    unused = {role: list(search.list_states(role, used=False)) for role in ROLES}
    alone = states.copy()
    alone[rows[is_moved]] = unused[state // STATES_PER_ROLE].pop()
    has_neighbour = ~(tokens.is_last if after else tokens.is_first)[rows]
    adjacent = rows[has_neighbour] + (1 if after else -1)
    is_marked = np.zeros(len(states), np.bool_)
    is_marked[adjacent[is_moved[has_neighbour]]] = True
    shares = np.bincount(tokens.types, is_marked) / np.bincount(tokens.types)
    by_type, by_token = alone.copy(), alone.copy()
    for other in np.argsort(-np.bincount(states[adjacent]), kind="stable")[:2]:
        is_member = states == other
        if (
            other != state
            and is_marked[is_member].any()
            and (free := unused[other // STATES_PER_ROLE])
        ):
            twin = free.pop()
            by_type[is_member & (shares[tokens.types] > is_marked[is_member].mean())] = twin
            by_token[is_member & is_marked] = twin
    variants = np.stack([alone, by_type, by_token])
    keys, changed = np.nonzero(variants != states)
    return _try_states(search, tokens, keys, changed, variants[keys, changed])


def _cluster_items(random: np.random.Generator, items: Integers, features: Integers) -> Mask:
    """Whether each item is in the first of two multinomial components, fitted by EM."""
    base = features.max() + 1
    cells, counts = np.unique(items * base + features, return_counts=True)
    items, features = cells // base, cells % base
    totals = np.bincount(features, counts)
    shares = random.uniform(size=items.max() + 1)
    for _ in range(EM_ITERATIONS):
        first = np.bincount(features, shares[items] * counts)
        first, second = first + SMOOTHING, totals - first + SMOOTHING
        ratios = np.log(first / first.sum() * second.sum() / second)
        prior = np.log((shares.sum() + 1) / (len(shares) - shares.sum() + 1))
        shares = (1 + np.tanh((np.bincount(items, counts * ratios[features]) + prior) / 2)) / 2
    is_first: Mask = np.greater(shares, 0.5)
    return is_first
