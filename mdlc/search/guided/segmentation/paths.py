"""Conversions between labels and the `Segmentation` that callers see."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mdlc.model.form import BOUNDARY, Form
from mdlc.model.lexicon import FINAL, Hmm, State
from mdlc.model.roles import PREFIX, ROLE_NAMES, STEM, SUFFIX, assign_roles
from mdlc.search.guided.segmentation.model import EDGE, ROLE_COUNT, STATES_PER_ROLE, Integers

type Path = tuple[tuple[str, Form], ...]
"""The state's name and the entry for each step; a composite entry has `BOUNDARY` inside it."""

type StatePath = list[tuple[int, Form]]


class Segmentation(NamedTuple):
    hmm: Hmm
    paths: tuple[Path, ...]
    """One for each form."""
    work: int = 0
    """The work that the search took."""


def read_paths(forms: Sequence[Form], labels: Integers) -> list[StatePath]:
    """Return the states and entries that `labels` give to the concatenated `forms`."""
    text, starts = "".join(forms), np.flatnonzero(labels)
    rows = zip(pairwise([*starts.tolist(), len(text)]), labels[starts].tolist(), strict=True)
    paths: list[StatePath] = []
    word_end = 0
    for (start, end), label in rows:
        if start == word_end:
            word_end += len(forms[len(paths)])
            paths.append([])
        if label >= ROLE_COUNT:
            paths[-1].append((label // ROLE_COUNT, text[start:end]))
        else:
            state, entry = paths[-1][-1]
            paths[-1][-1] = state, entry + BOUNDARY + text[start:end]
    return paths


def build_segmentation(paths: Sequence[StatePath], work: int) -> Segmentation:
    """Return the HMM of `paths`, with its states ordered and named by role and mean position."""
    entries: dict[int, set[Form]] = defaultdict(set)
    successors: dict[int, set[int]] = defaultdict(set)
    visits, depths = Counter[int](), Counter[int]()
    for path in paths:
        previous, depth = EDGE, 0
        for state, entry in path:
            entries[state].add(entry)
            successors[previous].add(state)
            depth = depth + 1 if _get_role(previous) == _get_role(state) else 0
            visits[state] += 1
            depths[state] += depth
            previous = state
        successors[previous].add(EDGE)
    order = sorted(entries, key=lambda s: (_get_role(s), depths[s] / visits[s], -visits[s], s))
    roles = list(map(_get_role, order))
    names = {
        state: ROLE_NAMES[role]
        + str(index - roles.index(role) + 1) * (roles.count(role) > 1 or role != STEM)
        for index, (state, role) in enumerate(zip(order, roles, strict=True))
    }
    indices = {state: index for index, state in enumerate(order)} | {EDGE: FINAL}

    def list_successors(source: int) -> tuple[int, ...]:
        return tuple(index for state, index in indices.items() if state in successors[source])

    states = (State(names[s], tuple(sorted(entries[s])), list_successors(s)) for s in order)
    named = (tuple([(names[state], entry) for state, entry in path]) for path in paths)
    return Segmentation(Hmm(list_successors(EDGE), tuple(states)), tuple(named), work)


def _get_role(state: int) -> int:
    return state // STATES_PER_ROLE


def write_labels(hmm: Hmm, paths: Sequence[Path]) -> Integers:
    """Return the labels of `paths`, none of which is empty.

    Empty morphemes are dropped. A path keeps one stem, the longest of its parts in stem states
    or else of all its parts. States beyond `STATES_PER_ROLE` share the last state of their role.
    """
    roles = dict(zip([state.name for state in hmm.states], assign_roles(hmm), strict=True))
    numbers: dict[int, dict[str, int]] = {PREFIX: {}, STEM: {}, SUFFIX: {}}
    labels: list[int] = []
    for path in paths:
        parts = [
            (name, part, index > 0)
            for name, entry in path
            for index, part in enumerate(entry.split(BOUNDARY))
            if part
        ]
        ranks = [(roles[name] == STEM, len(part)) for name, part, _ in parts]
        root = ranks.index(max(ranks))
        for index, (name, part, is_inner) in enumerate(parts):
            role = PREFIX if index < root else STEM if index == root else SUFFIX
            number = min(numbers[role].setdefault(name, len(numbers[role])), STATES_PER_ROLE - 1)
            state = (
                0 if is_inner and not 0 <= index - root <= 1 else role * STATES_PER_ROLE + number
            )
            labels += [state * ROLE_COUNT + role, *[0] * (len(part) - 1)]
    return np.array(labels, np.int64)
