"""Which states of an HMM share a slot, and what to call them."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import count, groupby

from mdlc.model.form import BOUNDARY, Form
from mdlc.model.lexicon import FINAL, Hmm
from mdlc.model.roles import ROLE_NAMES, ROLES, STEM, assign_roles
from mdlc.search.guided.tuning import TUNING, is_dense_corpus

type Entry = tuple[str, Form]
"""The name of a state, and one of its morphemes."""

type Path = tuple[Entry, ...]

_MAX_ORDERED_STATES = 4
"""The states of one role that may form several slots; more than this are classes of one slot."""


def join_path(path: Path) -> Form:
    return "".join([form for _, form in path])


def find_stem_states(hmm: Hmm) -> list[str]:
    roles = zip(hmm.states, assign_roles(hmm), strict=True)
    return [state.name for state, role in roles if role == STEM]


def count_stems(hmm: Hmm) -> int:
    stem_states = find_stem_states(hmm)
    return sum(len(state.morphemes) for state in hmm.states if state.name in stem_states)


def has_full_paradigms(hmm: Hmm, word_count: int) -> bool:
    stem_count = count_stems(hmm)
    is_dense = is_dense_corpus(word_count, stem_count)
    return is_dense and word_count >= TUNING.min_paradigm_size * stem_count


def get_role_names(hmm: Hmm) -> dict[str, str]:
    roles = zip(hmm.states, assign_roles(hmm), strict=True)
    return {state.name: ROLE_NAMES[role] for state, role in roles}


def fuse_roles(hmm: Hmm, paths: Iterable[Path], separator: str = "") -> list[Path]:
    """Return `paths` with one entry a role, in which `separator` stands for each boundary."""
    roles = get_role_names(hmm)
    return [
        tuple(
            (role, BOUNDARY.join([form for _, form in group]).replace(BOUNDARY, separator))
            for role, group in groupby(path, key=lambda entry: roles[entry[0]])
        )
        for path in paths
    ]


def group_slots(hmm: Hmm) -> list[list[str]]:
    """Group the state names: all stems, and affixes of one role with a common predecessor."""
    roles = assign_roles(hmm)
    whole = [i for i, r in enumerate(roles) if r == STEM or roles.count(r) > _MAX_ORDERED_STATES]
    after_stems = [
        i for s, r in zip(hmm.states, roles, strict=True) if r == STEM for i in s.successors
    ]
    groups = [{index} for index in range(len(roles))]
    for siblings in (whole, after_stems, hmm.initial, *(s.successors for s in hmm.states)):
        for role in ROLES:
            members = {index for index in siblings if index != FINAL and roles[index] == role}
            if len(members) > 1:
                members = members.union(*(group for group in groups if group & members))
                groups = [*(group for group in groups if not group & members), members]
    return [[hmm.states[index].name for index in group] for group in sorted(map(sorted, groups))]


def name_states(hmm: Hmm, authored: Hmm) -> Hmm:
    """Sort the states as words meet them, and name each for its role.

    A state keeps its name if it has most of the morphemes of that state in `authored`.
    """
    order, roles = _sort_states(hmm), [ROLE_NAMES[role] for role in assign_roles(hmm)]
    own = {state.name: set(state.morphemes) for state in authored.states if authored.states[1:]}
    names: dict[int, str] = {}
    for index in order:
        state, role = hmm.states[index], roles[index]
        known = own.get(state.name, set())
        if 2 * len(known.intersection(state.morphemes)) > len(known):
            names[index] = state.name
            continue
        taken = {*names.values(), *own} - {state.name} | set(names.values())
        numbered = (f"{role}{number}" for number in count(1))
        is_unique = roles.count(role) == 1 and role not in taken
        names[index] = role if is_unique else next(n for n in numbered if n not in taken)

    def renumber_successors(successors: tuple[int, ...]) -> tuple[int, ...]:
        indices = sorted(order.index(successor) for successor in successors if successor != FINAL)
        return (*indices, FINAL) if FINAL in successors else tuple(indices)

    states = (
        replace(state, name=names[index], successors=renumber_successors(state.successors))
        for index in order
        for state in [hmm.states[index]]
    )
    return Hmm(renumber_successors(hmm.initial), tuple(states))


def _sort_states(hmm: Hmm) -> list[int]:
    """Return a topological order where there is one; a loop is entered at its largest state."""
    indices, roles = range(len(hmm.states)), assign_roles(hmm)
    predecessors = [{i for i in indices if index in hmm.states[i].successors} for index in indices]
    order: list[int] = []
    while remaining := [index for index in indices if index not in order]:
        entered = [i for i in remaining if i in hmm.initial or predecessors[i].intersection(order)]
        order.append(
            min(
                entered,
                key=lambda index: (
                    roles[index],
                    len(predecessors[index] - {index, *order}),
                    -len(hmm.states[index].morphemes),
                ),
            )
        )
    return order
