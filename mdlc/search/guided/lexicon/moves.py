"""The moves that change the lexicon and keep the phonology."""

from itertools import combinations

from mdlc.model.lexicon import State
from mdlc.search.guided.context import SearchContext
from mdlc.search.guided.hypothesis import Hypothesis, get_shortest, keep_shorter
from mdlc.search.guided.lexicon import boundaries, classes
from mdlc.search.guided.lexicon.fitting import fit_lexicon
from mdlc.search.guided.lexicon.segmenting import segment_words
from mdlc.search.guided.lexicon.underlying import refit_underlying_forms
from mdlc.search.guided.tuning import TUNING

_EAGER_BIAS = 35.0
"""The factor on the lexicon's weight at which almost any recurring affix is split off."""
_MAX_FORCED_STATES = 3
_SPLIT_NOISE = 15
"""The most segments that chance adds to a forced split when two are compared."""
_MIN_SAVED_SHARE = 0.3
"""Of the morphemes of a state, those that a forced split must save."""
_MIN_SHORTENED_SHARE = 0.42
"""The same for the segments of a state of affixes."""


def improve_segmentation(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    return segment_words(context, base) if _is_left_to_segmenter(context, base) else None


def _is_left_to_segmenter(context: SearchContext, base: Hypothesis) -> bool:
    has_many_states = len(base.hmm.states) > TUNING.max_fitted_states
    return context.can_segment and (has_many_states or len(base.paths) > TUNING.max_refitted_words)


def move_boundaries(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    if len(base.hmm.states) < 2 or _is_left_to_segmenter(context, base):
        return None
    return fit_lexicon(context, boundaries.offer_boundaries(base), base)


def refit_forms(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    phonology = base.grammar.phonology
    return refit_underlying_forms(context, base, phonology) if phonology else None


def add_slot(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    return _add_slot(context, base, (1,))


def add_slot_eagerly(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    return _add_slot(context, base, (_EAGER_BIAS, 1))


def _add_slot(
    context: SearchContext, base: Hypothesis, biases: tuple[float, ...]
) -> Hypothesis | None:
    """On a large corpus the segmenter finds the same slots for the adaptive code much faster."""
    is_large = len(base.paths) >= TUNING.large_word_count
    if is_large and context.code.is_adaptive and context.can_segment:
        return None
    return get_shortest(_fit_slots(context, base, _list_large_states(context, base), biases))


def force_affix_slot(
    context: SearchContext, base: Hypothesis, is_lenient: bool = False
) -> Hypothesis | None:
    """Split off slots of affixes, even at a loss, while that leaves far fewer morphemes.

    Sequences of morphemes that are listed whole hide the rules that would pay for splitting them.
    With `is_lenient`, far fewer segments suffice, since allomorphs keep the morphemes many.
    """

    def add_noise(hypothesis: Hypothesis) -> float:
        return _count_segments(hypothesis) + context.random.uniform(0, _SPLIT_NOISE)

    for state in _list_large_states(context, base)[:_MAX_FORCED_STATES]:
        max_count = len(base.words_by_entry) - _MIN_SAVED_SHARE * len(state.morphemes)
        max_length = _count_segments(base) - _MIN_SHORTENED_SHARE * len("".join(state.morphemes))
        counts_segments = is_lenient and state.name not in base.stem_states
        splits = (
            fitted
            for fitted in _fit_slots(context, base, [state], (_EAGER_BIAS**1.5,))
            if len(fitted.words_by_entry) <= max_count
            or (counts_segments and _count_segments(fitted) <= max_length)
        )
        # A string can often be cut near either end, and only its rules tell which is right.
        if split := min(splits, key=add_noise, default=None):
            return force_affix_slot(context, split, is_lenient) or split
    return None


def _count_segments(hypothesis: Hypothesis) -> int:
    return sum(len(form) for _, form in hypothesis.words_by_entry)


def _list_large_states(context: SearchContext, base: Hypothesis) -> list[State]:
    if _is_left_to_segmenter(context, base):
        return []
    states = sorted(base.hmm.states, key=lambda state: -len(state.morphemes))
    return [state for state in states[: TUNING.max_split_states] if len(state.morphemes) > 2]


def _fit_slots(
    context: SearchContext, base: Hypothesis, states: list[State], biases: tuple[float, ...]
) -> list[Hypothesis]:
    """Return the results that have a new slot beside one of `states`."""
    closed_states = boundaries.list_closed_states(base)
    fitted = (
        fit_lexicon(context, boundaries.offer_slot(base, state.name, is_suffix), base, biases)
        for state in states
        if len(base.hmm.states) < context.max_states and state.name not in closed_states
        for is_suffix in ((True, False) if context.allows_prefixes else (True,))
    )
    return [found for found in fitted if found and _count_states(found) > _count_states(base)]


def _count_states(hypothesis: Hypothesis) -> int:
    return sum(state.morphemes != ("",) for state in hypothesis.hmm.states)


def remove_slot(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    """Join one of the smallest affix states to its neighbours."""
    states = sorted(base.hmm.states, key=lambda state: len(state.morphemes))
    if len(states) < 3 or _is_left_to_segmenter(context, base):
        return None
    removals = [
        fit_lexicon(context, boundaries.remove_state(base, state.name, joins_left), base)
        for state in [state for state in states if state.name not in base.stem_states][:3]
        for joins_left in (True, False)
    ]
    # A class of stems may have existed only to select the removed state.
    left_joins = filter(None, removals[:4:2])
    merges = [_merge_classes(context, removal) for removal in left_joins]
    return get_shortest([*removals, *merges])


def change_transitions(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    offers = boundaries.offer_skips, boundaries.offer_empty_morphemes, boundaries.offer_loops
    if _is_left_to_segmenter(context, base):
        return None
    return get_shortest(
        fit_lexicon(context, offer(base), base) for offer in offers if len(base.hmm.states) > 1
    )


def _merge_classes(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    """Merge all states of each slot."""
    targets = {name: names[0] for names in base.slots for name in names[1:]}
    return fit_lexicon(context, classes.offer_merge(base, targets), base) if targets else None


def merge_states(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    """Merge all classes of each slot, or pairs of states with similar morphemes and successors."""

    def measure_similarity(pair: tuple[State, State]) -> float:
        first, second = pair
        compared = (first.morphemes, second.morphemes), (first.successors, second.successors)
        return sum(len({*one} & {*other}) / len({*one, *other}) for one, other in compared)

    if _is_left_to_segmenter(context, base):
        return _merge_classes(context, base)
    first_stems, *other_stems = base.stem_states
    merges = [dict.fromkeys(other_stems, first_stems)]
    pairs = sorted(combinations(base.hmm.states, 2), key=measure_similarity, reverse=True)
    for target, source in pairs[: TUNING.max_merge_pairs]:
        if measure_similarity((target, source)) > 0:
            merges += (
                {source.name: target.name},
                classes.extend_merge(base, source.name, target.name),
            )
    best = keep_shorter(base, _merge_classes(context, base))
    for index, targets in enumerate(merges):
        names = {state.name for state in best.hmm.states}
        if targets and targets not in merges[:index] and names >= {*targets, *targets.values()}:
            best = keep_shorter(
                best, fit_lexicon(context, classes.offer_merge(best, targets), best)
            )
    return best


def reassign_classes(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    if len(base.slots) == len(base.hmm.states) or _is_left_to_segmenter(context, base):
        return None
    return fit_lexicon(context, classes.offer_other_classes(base), base)


def split_classes(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    """Divide each large state by what follows its morphemes, or by what precedes them."""
    best = base
    for state in _list_large_states(context, base):
        for is_forward in (True, False):
            best = keep_shorter(best, _split_state(context, best, state.name, is_forward))
    return best


def _split_state(
    context: SearchContext, base: Hypothesis, state: str, is_forward: bool
) -> Hypothesis | None:
    neighbours = classes.count_neighbours(base, state, is_forward)
    if len(set().union(*neighbours.values())) < 2 or len(base.hmm.states) >= context.max_states:
        return None
    partitions = [
        [classes.find_restricted_class(neighbours)],
        [classes.cluster_by_neighbours(neighbours, context.random)],
        *(classes.group_by_signature(neighbours, n) for n in (3, 5) if len(neighbours) > 15 * n),
    ]
    found = get_shortest(
        fit_lexicon(context, classes.offer_classes(base, state, partition, is_forward), base, ())
        for partition in partitions
        if partition and all(partition) and len(partition[0]) < len(neighbours)
    )
    if found and len(found.hmm.states) > len(base.hmm.states) and found.cost < 1.01 * base.cost:
        found = keep_shorter(found, reassign_classes(context, found))
        return keep_shorter(found, change_transitions(context, found))
    return found
