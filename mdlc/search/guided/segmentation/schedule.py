"""The order of the moves: descend from whole words, restart from a consensus, and descend again."""

from collections.abc import Callable, Iterable
from functools import partial
from math import inf

import numpy as np

from mdlc.model.roles import PREFIX, STEM, SUFFIX
from mdlc.search.guided.segmentation import affix_moves, state_moves, stem_moves, word_moves
from mdlc.search.guided.segmentation.consensus import (
    LARGE_WORD_COUNT,
    count_affix_strings,
    start_from_samples,
    start_from_votes,
)
from mdlc.search.guided.segmentation.model import FIRST_LABEL, Integers
from mdlc.search.guided.segmentation.search import MIN_GAIN, Search

type Move = Callable[[Search], None]

MIN_ROUND_GAIN = 1e-3
"""A descent ends with a round that saves less than this share of the length."""
MAX_RESTARTS = 3
MIN_PRICED_WORDS = 10_000
FINAL_TOKEN_BITS = 0.05
"""From that many words on, a boundary between affixes must save this much for each token.

With fewer words, it may lose as much.
"""
OSCILLATION_ROUNDS = 4.5
"""The work of an oscillation, in rounds. One that is cut short is useless."""

_CUTS: list[Move] = [
    move
    for role in (SUFFIX, PREFIX)
    for move in (
        partial(stem_moves.cut_stems, role=role, mode="attested"),
        partial(stem_moves.cut_stems, role=role, mode="new"),
        partial(stem_moves.cut_stems, role=role, mode="fused"),
        partial(stem_moves.cut_paradigms, role=role),
    )
]
_STEMS: list[Move] = [
    move
    for role in (SUFFIX, PREFIX)
    for move in (
        partial(stem_moves.extend_stems, role=role, by_affix=True),
        partial(stem_moves.extend_stems, role=role, by_affix=False),
        partial(stem_moves.merge_stems, role=role),
    )
]
_WORDS: list[Move] = [
    word_moves.reparse_words,
    partial(word_moves.replace_entries, stems=True),
    partial(word_moves.replace_entries, stems=False),
]
_AFFIXES: list[Move] = [
    *[partial(affix_moves.fuse_affixes, side=side) for side in affix_moves.SIDES],
    affix_moves.absorb_states,
    *[partial(affix_moves.join_entries, target=target) for target in affix_moves.TARGETS],
    *[
        partial(affix_moves.split_affixes, role=role, side=side)
        for role in (PREFIX, SUFFIX)
        for side in affix_moves.SIDES
    ],
]
_STATES: list[Move] = [
    state_moves.move_entries,
    state_moves.split_bare_stems,
    state_moves.split_states,
    state_moves.isolate_entries,
    state_moves.move_entries,
    partial(state_moves.move_entries, context=1),
    partial(state_moves.move_entries, context=-1),
    state_moves.merge_states,
]
_COMPOSITES: list[Move] = [
    affix_moves.decompose_affixes,
    partial(affix_moves.join_entries, target="left", composite=True),
    partial(affix_moves.join_entries, target="right", composite=True),
]
_ROUND = [*_STEMS, *_WORDS, *_AFFIXES, *_STATES]
_NOISY_ROUND = [*_CUTS, *_STEMS, *[word_moves.resample_words] * 2, *_WORDS, *_AFFIXES, *_STATES]
_DESCENT = [*_STATES, *_STATES, *_ROUND, *_NOISY_ROUND]
_OSCILLATION: list[Move] = [
    partial(Search.set_token_bits, bits=0.7),
    *_NOISY_ROUND,
    partial(Search.set_token_bits, bits=-0.6),
    *_NOISY_ROUND,
    partial(Search.set_token_bits, bits=-0.3),
    *_NOISY_ROUND,
    partial(Search.set_token_bits, bits=0),
    *_ROUND,
]
"""A price on each token fuses affixes and a reward splits them, where no single trial would."""
_REWARDED_ROUND: list[Move] = [partial(Search.set_token_bits, bits=-0.1), *_NOISY_ROUND]


def learn_labels(search: Search) -> None:
    """Segment the words of `search` from scratch."""
    labels = np.zeros_like(search.model.labels)
    labels[search.model.word_starts[:-1]] = STEM * FIRST_LABEL
    search.set_labels(labels)
    _run_moves(search, [*_CUTS, *_ROUND])
    _try_moves(search, _NOISY_ROUND)
    _restart_from_votes(search)
    improve_labels(search)


def relearn_labels(search: Search) -> None:
    """Descend from the labels of `search`, and restart if most of the work is then left."""
    improve_labels(search)
    if 4 * search.work < search.work_limit and _restart_from_votes(search):
        improve_labels(search)


def cross_labels(search: Search, partner: Integers) -> None:
    """Descend from the boundaries of `search` and of the labels `partner` together."""
    if _has_sequences(search):
        voters = [search.model.labels.copy(), partner]
        _run_moves(search, [partial(start_from_votes, voters=voters), *_DESCENT])
        improve_labels(search)


def are_sequences_likely(string_count: int, word_count: int) -> bool:
    """Return whether `string_count` distinct strings of affixes are too many for one slot."""
    return string_count >= min(max(word_count / 40, 30), 100)


def _has_sequences(search: Search) -> bool:
    return are_sequences_likely(count_affix_strings(search), search.word_count)


def _restart_from_votes(search: Search) -> bool:
    """Descend from a vote of samplers; as the work allows, repeat that and let the results vote.

    Return whether that has shortened the code.
    """
    if not _has_sequences(search):
        return False
    origin, ends = search.model.labels.copy(), [(search.bits, search.model.labels.copy())]
    for _ in range(MAX_RESTARTS):
        work = search.work
        search.set_labels(origin)
        _run_moves(search, [start_from_samples, *_DESCENT])
        ends.append((search.bits, search.model.labels.copy()))
        # The vote takes about half the work of a restart.
        if search.work + 1.5 * (search.work - work) > search.work_limit:
            break
    if len(ends) > 2:
        voters = [labels for _, labels in ends[1:]]
        _run_moves(search, [partial(start_from_votes, voters=voters), *_DESCENT])
        ends.append((search.bits, search.model.labels.copy()))
    search.set_labels(min(ends, key=lambda end: end[0])[1])
    return search.bits < ends[0][0] - MIN_GAIN


def improve_labels(search: Search) -> None:
    """Descend from the labels of `search`."""
    _run_moves(search, _STATES)
    is_steered = search.word_count >= LARGE_WORD_COUNT and _has_sequences(search)
    while True:
        bits, work = search.bits, search.work
        _run_moves(search, [word_moves.dissolve_states, *_ROUND, *_COMPOSITES])
        has_time = search.work + OSCILLATION_ROUNDS * (search.work - work) < search.work_limit
        steered_moves = _OSCILLATION if has_time else _REWARDED_ROUND
        _try_moves(search, steered_moves if is_steered else _NOISY_ROUND)
        if search.bits >= (1 - MIN_ROUND_GAIN) * bits:
            break
    if is_steered:
        _settle_weak_boundaries(search)


def _settle_weak_boundaries(search: Search) -> None:
    """Decide the cuts to which the code is nearly indifferent. This may exceed the work limit."""
    search.work_limit, work_limit = inf, search.work_limit
    search.set_token_bits(FINAL_TOKEN_BITS * (1 if search.word_count >= MIN_PRICED_WORDS else -1))
    _run_moves(search, _AFFIXES * 2)
    search.set_token_bits(0)
    _run_moves(search, [affix_moves.fuse_dependent_affixes])
    search.work_limit = work_limit


def improve_states(search: Search) -> None:
    """Descend from the labels of `search` without moving a boundary."""
    failure_count = 0
    while failure_count < 2:
        bits = search.bits
        _run_moves(search, _STATES)
        failure_count += search.bits >= (1 - MIN_ROUND_GAIN) * bits


def _run_moves(search: Search, moves: Iterable[Move]) -> None:
    for move in moves:
        if search.is_exhausted:
            return
        move(search)


def _try_moves(search: Search, moves: Iterable[Move]) -> None:
    """Run `moves`, which may lengthen the code on the way, and undo them all if it ends longer."""
    bits, labels = search.bits, search.model.labels.copy()
    _run_moves(search, moves)
    search.set_token_bits(0)
    if search.bits > bits:
        search.set_labels(labels)
