"""Choosing the order in which the families of allomorphs in a large lexicon get rules."""

from collections import Counter
from collections.abc import Iterable
from math import sqrt
from operator import itemgetter

from mdlc.model.form import Form
from mdlc.search.guided.conditioning import Pair, list_affix_families, sum_gains
from mdlc.search.guided.context import SearchContext
from mdlc.search.guided.edges import list_edge_families
from mdlc.search.guided.family_rules import FamilyAnalysis, analyse_family, apply_analysis
from mdlc.search.guided.hypothesis import Hypothesis, get_shortest, keep_shorter
from mdlc.search.guided.lexicon.segmenting import cluster_states
from mdlc.search.guided.lexicon.underlying import refit_underlying_forms
from mdlc.search.guided.tuning import TUNING, WORK_PER_SECOND, get_time_factor

_FAILURE_FACTOR = 5
_MIN_GAIN_BITS = 80.0
"""A family is tried while its gain, divided by that for each failure, is more than this."""
_MIN_PAIRS = 4
"""A large family has this many pairs that each gain more than `_MIN_PAIR_BITS`."""
_MIN_PAIR_BITS = 20.0
_MIN_LARGE_BITS = 300.0
"""What all its pairs gain together; more in a corpus that has a longer budget."""
_MAX_LARGE_STEPS = 14
"""Each step analyses a large family or applies its rules."""
_EXPECTED_SHARE = 0.8
"""Of the gain of a large family's pairs, what its rules are expected to save."""
_MIN_COVERED_SHARE = 0.35
_LOSS_SHARE_PER_PAIR, _MAX_LOSS_SHARE = 0.0005, 0.02
"""What their rules may lose for each further pair; the segmenter then gains from fewer affixes."""

_Failures = Counter[tuple[Form, Form]]
"""By the source and the target of a family's first pair."""


def explain_families(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    """Try one family after another, and keep each that shortens `base`."""
    seconds = TUNING.family_seconds / (3 if base.grammar.rules else 1)
    seconds *= get_time_factor(len(base.paths), len(base.hmm.states))
    max_work, failures = context.work + seconds * WORK_PER_SECOND, _Failures()
    best, families = _unify_large_families(context, base, failures, max_work)
    merged = None  # A rule gets no credit for what merging the states of `base` saves without it.
    while context.work < max_work and (pairs := _select_family(context, families, failures)):
        failures[pairs[0][:2]] += 1
        if rival := apply_analysis(context, best, analyse_family(context, best, pairs)):
            # Once one direction is accepted, the other cannot replace it.
            for mirror in [family for family in families if _is_mirror(family, pairs)][:1]:
                failures[pairs[0].target, pairs[0].source] += 1
                analysis = analyse_family(context, best, mirror)
                rival = keep_shorter(rival, apply_analysis(context, best, analysis))
            # A rule may pay only when the classes that selected the shapes are merged.
            rival = keep_shorter(rival, cluster_states(context, rival))
            if best is base and rival.cost < base.cost and merged is None:
                merged = keep_shorter(base, cluster_states(context, base))
            if rival.cost < min(best.cost, (merged or base).cost):
                best, families = rival, rank_families(context, rival)
    if best is base:
        return None
    # The new rules may also derive affixes that were in no pair.
    return keep_shorter(best, refit_underlying_forms(context, best, best.grammar.phonology))


def rank_families(context: SearchContext, base: Hypothesis) -> list[list[Pair]]:
    """Return the families by descending gain. Those with equal gains have the same pairs."""
    families = [*list_affix_families(context, base), *list_edge_families(context, base)]
    by_gain = {sum_gains(pairs): pairs for pairs in families}
    return [by_gain[gain] for gain in sorted(by_gain, reverse=True)]


def _unify_large_families(
    context: SearchContext, base: Hypothesis, failures: _Failures, max_work: float
) -> tuple[Hypothesis, list[list[Pair]]]:
    """Unify each family of many pairs that a rule nearly covers, and only then merge the states.

    Such a family is no accident. Its rule may still lose alone, since the classes of stems that
    select its shapes also select those of the next family. Also return the families that remain.
    """
    steps, families = [base], (initial_families := rank_families(context, base))
    analyses: dict[tuple[Form, Form], FamilyAnalysis | None] = {}
    min_bits = _MIN_LARGE_BITS * get_time_factor(len(base.paths), len(base.hmm.states))
    pair_count = 0

    def estimate_gain(pairs: list[Pair]) -> float:
        if (key := pairs[0][:2]) not in analyses:
            return _EXPECTED_SHARE * sum_gains(pairs) / float(_FAILURE_FACTOR ** failures[key])
        bits = analysis.net_bits if (analysis := analyses[key]) else 0
        return bits if bits > _MIN_COVERED_SHARE * sum_gains(pairs) else 0

    # One rule may exclude another, so a family waits until no other can gain more (lazy greedy).
    for _ in range(_MAX_LARGE_STEPS):
        large = (family for family in families if _is_large(family, min_bits))
        pairs = max(large, key=estimate_gain, default=[])
        if not pairs or estimate_gain(pairs) < _MIN_COVERED_SHARE * min_bits:
            break
        if (key := pairs[0][:2]) not in analyses:
            if context.work > max_work:
                break
            analyses[key] = analyse_family(context, steps[-1], pairs)
        elif unified := apply_analysis(context, steps[-1], analyses[key]):
            steps, families, analyses = [*steps, unified], rank_families(context, unified), {}
            pair_count += _count_strong_pairs(pairs) - _MIN_PAIRS
        else:
            analyses[key] = None
        # A family that has been applied counts too, since the parse may have undone it.
        failures[key] += analyses.get(key) is None
    ends = dict.fromkeys(filter(None, [get_shortest(steps[1:]), *steps[1:][-1:]]))
    best = get_shortest(keep_shorter(end, cluster_states(context, end)) for end in ends)
    loss_share = min(_LOSS_SHARE_PER_PAIR * pair_count, _MAX_LOSS_SHARE)
    if best and best.cost < (1 + loss_share) * base.cost:
        return best, rank_families(context, best)
    return base, initial_families


def _is_large(pairs: list[Pair], min_bits: float) -> bool:
    return _count_strong_pairs(pairs) >= _MIN_PAIRS and sum_gains(pairs) > min_bits


def _count_strong_pairs(pairs: list[Pair]) -> int:
    return sum(pair.gain_bits > _MIN_PAIR_BITS for pair in pairs)


def _is_mirror(family: list[Pair], pairs: list[Pair]) -> bool:
    return any((pair.target, pair.source) == pairs[0][:2] for pair in family)


def _select_family(
    context: SearchContext, families: Iterable[list[Pair]], failures: _Failures
) -> list[Pair] | None:
    """Return the most promising of `families`.

    Several pairs with one edit are less likely to be an accident than one frequent pair. With the
    noise, two islands or two calls do not try the same families.
    """
    priorities = [
        (sum(map(sqrt, gains)) * context.random.uniform(0.8, 1), pairs)
        for pairs in families
        for gains in [
            [pair.gain_bits / _FAILURE_FACTOR ** failures[pairs[0][:2]] for pair in pairs]
        ]
        if sum(gains) > _MIN_GAIN_BITS
    ]
    return max(priorities, key=itemgetter(0))[1] if priorities else None
