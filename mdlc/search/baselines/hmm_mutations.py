"""Random mutations of an HMM. A mutation that does not apply returns None.

Morphemes and successors stay sorted, so that equal lexicons compare equal.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable

from mdlc.evaluate.listing import get_alphabet, make_unique_name
from mdlc.model.form import Form
from mdlc.model.lexicon import FINAL, Hmm, State
from mdlc.search.baselines.sampler import Sampler, replace_item

MAX_RANDOM_STATES = 3


def add_segment(sampler: Sampler, hmm: Hmm) -> Hmm | None:
    return _edit_morpheme(sampler, hmm, sampler.insert_segment)


def remove_segment(sampler: Sampler, hmm: Hmm) -> Hmm | None:
    return _edit_morpheme(sampler, hmm, sampler.delete_segment)


def change_segment(sampler: Sampler, hmm: Hmm) -> Hmm | None:
    return _edit_morpheme(sampler, hmm, sampler.replace_segment)


def add_morpheme(sampler: Sampler, hmm: Hmm) -> Hmm | None:
    state = sampler.draw_index(len(hmm.states))
    return set_morphemes(
        hmm, state, _insert_sorted(hmm.states[state].morphemes, _draw_morpheme(sampler))
    )


def remove_morpheme(sampler: Sampler, hmm: Hmm) -> Hmm | None:
    state, _, others = extract_morpheme(sampler, hmm)
    return set_morphemes(hmm, state, others)


def move_morpheme(sampler: Sampler, hmm: Hmm) -> Hmm | None:
    state, morpheme, others = extract_morpheme(sampler, hmm)
    target_state = sampler.draw_index(len(hmm.states))
    rest = set_morphemes(hmm, state, others) if target_state != state else None
    return rest and set_morphemes(
        rest, target_state, _insert_sorted(hmm.states[target_state].morphemes, morpheme)
    )


def split_morpheme(sampler: Sampler, hmm: Hmm) -> Hmm | None:
    """A suffix of the morpheme becomes a morpheme of a following state."""
    state, morpheme, others = extract_morpheme(sampler, hmm)
    target_state = sampler.choose(hmm.states[state].successors)
    if target_state == FINAL or len(morpheme) < 2:
        return None
    cut = 1 + sampler.draw_index(len(morpheme) - 1)
    hmm = set_morphemes(hmm, state, _insert_sorted(others, morpheme[:cut])) or hmm
    return (
        set_morphemes(
            hmm, target_state, _insert_sorted(hmm.states[target_state].morphemes, morpheme[cut:])
        )
        or hmm
    )


def add_state(sampler: Sampler, hmm: Hmm) -> Hmm | None:
    """Insert a state on a transition, which it replaces or parallels."""
    limit, new = sampler.start.search.states, len(hmm.states)
    if limit is not None and new >= limit:
        return None
    source, successors = _draw_source(sampler, hmm)
    target, morphemes = sampler.choose(successors), _sort_unique([_draw_morpheme(sampler)])
    if sampler.draw_uniform() < 0.5:
        successors = tuple(state for state in successors if state != target)
        morphemes = _insert_sorted(morphemes, "")
    state = State(make_unique_name(hmm.states, "q"), morphemes, (target,))
    return _set_successors(
        Hmm(hmm.initial, (*hmm.states, state)), source, _insert_sorted(successors, new)
    )


def remove_state(sampler: Sampler, hmm: Hmm) -> Hmm | None:
    """Its predecessors inherit its successors."""
    deleted = sampler.draw_index(len(hmm.states))
    return _delete_state(hmm, deleted, hmm.states[deleted].successors)


def merge_states(sampler: Sampler, hmm: Hmm) -> Hmm | None:
    kept, deleted = sampler.draw_index(len(hmm.states)), sampler.draw_index(len(hmm.states))
    if kept == deleted:
        return None
    one, other = hmm.states[kept], hmm.states[deleted]
    morphemes, successors = one.morphemes + other.morphemes, one.successors + other.successors
    states = replace_item(
        hmm.states, kept, State(one.name, _sort_unique(morphemes), _sort_unique(successors))
    )
    return _delete_state(Hmm(hmm.initial, states), deleted, (kept,))


def add_transition(sampler: Sampler, hmm: Hmm) -> Hmm | None:
    source, successors = _draw_source(sampler, hmm)
    target = sampler.draw_index(len(hmm.states) + 1) - 1
    if target in successors or target == source == FINAL:
        return None
    return _set_successors(hmm, source, _insert_sorted(successors, target))


def remove_transition(sampler: Sampler, hmm: Hmm) -> Hmm | None:
    source, successors = _draw_source(sampler, hmm)
    return _set_successors(hmm, source, sampler.remove_item(successors))


def absorb_bypass(sampler: Sampler, hmm: Hmm) -> Hmm | None:
    """The transitions that skip a state give way to an empty morpheme in that state."""
    source, successors = _draw_source(sampler, hmm)
    skipped = sampler.choose(successors)
    if skipped == FINAL:
        return None
    state = hmm.states[skipped]
    if skipped in state.successors or not set(state.successors) <= set(successors):
        return None
    hmm = set_morphemes(hmm, skipped, _insert_sorted(state.morphemes, "")) or hmm
    return _set_successors(hmm, source, tuple(s for s in successors if s not in state.successors))


def draw_hmm(sampler: Sampler, size: int) -> Hmm:
    """A chain of states with random further transitions. Some states can spell anything."""
    count = 1 + sampler.draw_index(
        min(MAX_RANDOM_STATES, sampler.start.search.states or MAX_RANDOM_STATES)
    )
    states: list[State] = []
    for state in range(count):
        morphemes = [_draw_morpheme(sampler) for _ in range(1 + sampler.draw_index(size))]
        if sampler.draw_uniform() < 0.5:
            morphemes += get_alphabet(sampler.start.table)
        successors = [target for target in range(FINAL, count) if sampler.draw_uniform() < 0.3]
        successors.append(state + 1 if state + 1 < count else FINAL)
        states.append(
            State(make_unique_name(states, "q"), _sort_unique(morphemes), _sort_unique(successors))
        )
    return Hmm((0,), tuple(states))


def cross_hmms(sampler: Sampler, one: Hmm, other: Hmm) -> tuple[Hmm, Hmm]:
    """A state of each exchanges its morphemes from a random point of the alphabet on."""
    state = sampler.draw_index(min(len(one.states), len(other.states)))
    first, second = one.states[state].morphemes, other.states[state].morphemes
    cut = sampler.choose(first)
    here, there = bisect_left(first, cut), bisect_left(second, cut)
    return (
        set_morphemes(one, state, first[:here] + second[there:]) or one,
        set_morphemes(other, state, second[:there] + first[here:]) or other,
    )


def sort_hmm(hmm: Hmm) -> Hmm:
    states = (
        State(s.name, _sort_unique(s.morphemes), _sort_unique(s.successors)) for s in hmm.states
    )
    return Hmm(_sort_unique(hmm.initial), tuple(states))


def _draw_morpheme(sampler: Sampler) -> Form:
    kind = sampler.draw_uniform()
    return "" if kind < 0.1 else sampler.draw_segment() if kind < 0.3 else sampler.draw_substring()


def extract_morpheme(sampler: Sampler, hmm: Hmm) -> tuple[int, Form, tuple[Form, ...]]:
    """Return a random state, one of its morphemes, and the others."""
    state = sampler.draw_index(len(hmm.states))
    morphemes = hmm.states[state].morphemes
    index = sampler.draw_index(len(morphemes))
    return state, morphemes[index], replace_item(morphemes, index)


def _edit_morpheme(sampler: Sampler, hmm: Hmm, edit: Callable[[Form], Form]) -> Hmm | None:
    state, morpheme, others = extract_morpheme(sampler, hmm)
    return set_morphemes(hmm, state, _insert_sorted(others, edit(morpheme)))


def set_morphemes(hmm: Hmm, state: int, morphemes: tuple[Form, ...]) -> Hmm | None:
    old = hmm.states[state]
    if not morphemes or morphemes == old.morphemes:
        return None
    return Hmm(
        hmm.initial, replace_item(hmm.states, state, State(old.name, morphemes, old.successors))
    )


def _draw_source(sampler: Sampler, hmm: Hmm) -> tuple[int, tuple[int, ...]]:
    """Return a random state, or -1 for `start`, and its successors."""
    source = sampler.draw_index(len(hmm.states) + 1) - 1
    return source, hmm.initial if source < 0 else hmm.states[source].successors


def _set_successors(hmm: Hmm, source: int, successors: tuple[int, ...]) -> Hmm | None:
    if not successors:
        return None
    if source < 0:
        return Hmm(successors, hmm.states)
    old = hmm.states[source]
    return Hmm(
        hmm.initial, replace_item(hmm.states, source, State(old.name, old.morphemes, successors))
    )


def _delete_state(hmm: Hmm, deleted: int, replacements: tuple[int, ...]) -> Hmm | None:
    def redirect_successors(successors: tuple[int, ...]) -> tuple[int, ...]:
        targets = successors + replacements if deleted in successors else successors
        return _sort_unique(target - (target > deleted) for target in targets if target != deleted)

    if len(hmm.states) == 1:
        return None
    states = tuple(
        State(s.name, s.morphemes, redirect_successors(s.successors))
        for s in replace_item(hmm.states, deleted)
    )
    initial = redirect_successors(hmm.initial)
    return Hmm(initial, states) if initial and all(s.successors for s in states) else None


def _insert_sorted[Key: (int, str)](items: tuple[Key, ...], new: Key) -> tuple[Key, ...]:
    index = bisect_left(items, new)
    return items if items[index : index + 1] == (new,) else items[:index] + (new,) + items[index:]  # noqa: RUF005


def _sort_unique[Key: (int, str)](items: Iterable[Key]) -> tuple[Key, ...]:
    return tuple(sorted(set(items)))


HMM_MUTATIONS = (
    *(add_segment, remove_segment, change_segment),
    *(add_morpheme, remove_morpheme, move_morpheme, split_morpheme),
    *(add_state, remove_state, merge_states, add_transition, remove_transition, absorb_bypass),
)
