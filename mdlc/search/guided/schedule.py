"""The one schedule of the guided search, for every code and for rules and rankings alike.

It is an iterated local search. Openings build hypotheses from the word list, perturbations restart
from the shortest so far, and a closing plan adds the structure that would hide alternations.
"""

from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from mdlc.model.grammar import Metric
from mdlc.search.guided.context import Move, SearchContext
from mdlc.search.guided.hypothesis import Hypothesis
from mdlc.search.guided.lexicon.moves import (
    add_slot,
    add_slot_eagerly,
    change_transitions,
    force_affix_slot,
    improve_segmentation,
    merge_states,
    move_boundaries,
    reassign_classes,
    refit_forms,
    remove_slot,
    split_classes,
)
from mdlc.search.guided.lexicon.rebuilding import rebuild_slots
from mdlc.search.guided.lexicon.respelling import respell_morphemes
from mdlc.search.guided.lexicon.segmenting import (
    cluster_states,
    cross_segmentations,
    remove_classes,
    segment_words,
)
from mdlc.search.guided.phonology import Initialization


class Mode(Enum):
    REPEAT = auto()
    """Cycle through the moves until none saves enough."""
    ONCE = auto()
    FORCE = auto()
    """Apply each move once even if it lengthens the grammar, if it has a result."""


class Stage(NamedTuple):
    moves: tuple[Move, ...]
    mode: Mode = Mode.REPEAT
    min_gain: float = 0
    """The share of the total that a step must save; small steps can hide an alternation."""
    data_weight: float = 0
    """If not 0, the stage steers by the fractional code with this weight for a distinct word."""

    def get_metric(self, metric: Metric) -> Metric:
        if not self.data_weight:
            return metric
        return replace(metric, lexicon=1, phonology=1, data=self.data_weight, bits="fractional")


def explain_alternations(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    return context.phonology_search.explain_alternations(context, base, Initialization.CURRENT, 0)


def explain_variants(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    search, variant_kinds = context.phonology_search, 1 + (context.random.random() < 0.25)
    return search.explain_alternations(context, base, Initialization.CURRENT, variant_kinds)


def restart_from_shortest(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    search = context.phonology_search
    return search.explain_alternations(context, base, Initialization.SHORTEST_ALLOMORPH, 0)


def restart_from_longest(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    search = context.phonology_search
    return search.explain_alternations(context, base, Initialization.LONGEST_ALLOMORPH, 0)


def adopt_partner_rules(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    variant_kinds = any(rule.optional for rule in context.partner.rules) if context.partner else 0
    search = context.phonology_search
    return search.explain_alternations(context, base, Initialization.PARTNER, variant_kinds)


def explain_distribution(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    return context.phonology_search.explain_distribution(context, base)


def simplify_phonology(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    return context.phonology_search.simplify_phonology(context, base)


def revise_phonology(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    return context.phonology_search.revise_phonology(context, base)


RULE_SEARCH_MOVES = (
    explain_alternations,
    explain_variants,
    restart_from_shortest,
    restart_from_longest,
    adopt_partner_rules,
)
"""After one of these, `explain_alternations` waits until the lexicon has changed."""

PHONOLOGY_MOVES = (*RULE_SEARCH_MOVES, simplify_phonology, revise_phonology, refit_forms)
"""Those that apply to a fixed lexicon."""

_LEXICON_MOVES = (
    merge_states,
    move_boundaries,
    refit_forms,
    improve_segmentation,
    add_slot_eagerly,
    remove_slot,
    change_transitions,
    simplify_phonology,
)
_COARSE_DESCENT = Stage(_LEXICON_MOVES, min_gain=0.003)
_EXPLAIN = Stage((explain_alternations,), Mode.FORCE)
"""A rule may pay only after the lexicon has adapted, and is removed again if it does not."""
_SPLIT_CLASSES = Stage((split_classes, reassign_classes), min_gain=0.02)
_REFINE = (_COARSE_DESCENT, _EXPLAIN, Stage((*_LEXICON_MOVES, respell_morphemes)))
_EXPLANATION = (_EXPLAIN, Stage((explain_variants,), Mode.ONCE), *_REFINE)


def _force(move: Move) -> Stage:
    return Stage((move,), Mode.FORCE)


def _add_slots(move: Move, data_weight: float) -> Stage:
    return Stage((move, move_boundaries), Mode.REPEAT, 0.015, data_weight)


type Plan = tuple[Stage, ...]

OPENINGS: dict[str, Plan] = {
    "segmenter": (_force(segment_words), Stage((merge_states, change_transitions), min_gain=0.003)),
    "eager_slots": (_add_slots(add_slot_eagerly, 1), Stage(_LEXICON_MOVES, min_gain=0.015)),
    "slots": (_add_slots(add_slot, 2.5), Stage((move_boundaries,), min_gain=0.015)),
}
REVISION = "revision"
"""On a small corpus it also follows each new shortest grammar, since it gains most often."""
PERTURBATIONS: dict[str, Plan] = {
    "shortest": (_force(restart_from_shortest), *_REFINE),
    "variants": (_force(explain_variants), *_REFINE),
    "extension": (_EXPLAIN, *_REFINE),
    REVISION: (Stage((revise_phonology,), Mode.ONCE), *_REFINE),
    "affix_slot": (_force(rebuild_slots), *_EXPLANATION, _SPLIT_CLASSES),
    "longest": (_force(restart_from_longest), *_REFINE),
    "resegment": (_force(segment_words), *_REFINE),
}
PERTURBATION_CYCLE = (
    *("variants", "extension"),
    *("affix_slot", "resegment"),
    *("shortest", "longest"),
    *(REVISION, "variants"),
)
"""Each pair is one round on two cores. The restarts come late, since they seldom gain."""
SPARSE_CYCLE = tuple("resegment" if plan == "affix_slot" else plan for plan in PERTURBATION_CYCLE)
"""In the sparse paradigms of a real word list, a forced slot only cuts up the stems."""
_ADD_CLASSES = Stage((split_classes, reassign_classes), min_gain=0.0005)
CLOSINGS: dict[str, Plan] = {
    "classes": (
        Stage((explain_distribution, respell_morphemes, segment_words), Mode.ONCE),
        _ADD_CLASSES,
        _EXPLAIN,
        Stage((*_LEXICON_MOVES, reassign_classes)),
    ),
    "last_revision": (
        Stage((revise_phonology, explain_distribution, refit_forms, respell_morphemes), Mode.ONCE),
        _ADD_CLASSES,
    ),
}
EXPLANATION, CLASS_FREE = "explanation", "class_free"
ADOPTION, COMPLETION = "adoption", "completion"
"""These follow the explanations if a longer result has other rules than the shortest."""
CONDITIONAL_PLANS = {*PERTURBATIONS, ADOPTION, "last_revision"}
"""These end as soon as a step leaves or returns to the grammar that they began with."""


def _plan_without_classes(rule_search: Move) -> Plan:
    return (
        Stage((cross_segmentations,), Mode.ONCE),
        _force(remove_classes),
        Stage((move_boundaries,), Mode.ONCE),
        _force(rule_search),
        Stage((explain_alternations, simplify_phonology), Mode.ONCE),
        _force(cluster_states),
        Stage((refit_forms, reassign_classes), Mode.ONCE),
        _force(segment_words),
        Stage((refit_forms, segment_words), Mode.ONCE),
        Stage(_LEXICON_MOVES),
    )


CLASS_FREE_CYCLE = CLASS_FREE, "class_free_restart"
"""Replaces `PERTURBATION_CYCLE` where the classes are too many, or too large, to refit."""
PLANS: dict[str, Plan] = {
    **OPENINGS,
    EXPLANATION: _EXPLANATION,
    CLASS_FREE: _plan_without_classes(explain_alternations),
    "class_free_restart": _plan_without_classes(restart_from_longest),
    ADOPTION: (_force(adopt_partner_rules), *_REFINE),
    COMPLETION: (
        Stage((force_affix_slot, segment_words), min_gain=0.02),
        _SPLIT_CLASSES,
        *_REFINE,
    ),
    **PERTURBATIONS,
    **CLOSINGS,
}
