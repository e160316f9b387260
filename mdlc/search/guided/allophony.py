"""Proposes allophonic rules from the distribution of segments, where nothing alternates."""

from collections.abc import Sequence
from typing import NamedTuple

from mdlc.encoding.length import count_phonology_bits
from mdlc.evaluate.contrasts import Distribution, align_pair, find_complementary_pairs
from mdlc.evaluate.surfaces import derive_outputs
from mdlc.model.form import Form
from mdlc.model.grammar import Grammar, Metric
from mdlc.model.lexicon import Morpheme
from mdlc.model.rule import Rules
from mdlc.model.table import Table
from mdlc.search.allophone_rules import Substitution, analyse_allophones

MAX_DISTRIBUTIONS = 4
MIN_SUPPORT_BITS = 10


class AllophonyProposal(NamedTuple):
    rules: Rules
    """The given rules, and then the new ones."""
    substitution: Substitution
    """To be made in every morpheme, by `substitute_segments`."""


def propose_allophony(
    table: Table, forms: Sequence[Form], rules: Rules, metric: Metric
) -> list[AllophonyProposal]:
    """Return proposals for the underlying `forms` of the words, the most promising first.

    The new rules undo the substitution in what `rules` make of `forms`. Whether `rules` still work
    on the substituted forms is left to the caller's score.
    """
    outputs = derive_outputs(Grammar(table, phonology=rules), [(Morpheme(f),) for f in forms])
    words = list(dict.fromkeys(tie.form(0) for tie in outputs))
    underlying = set().union(*forms)
    distributions = [
        distribution
        for distribution in find_complementary_pairs(table, words)
        if distribution.support > MIN_SUPPORT_BITS
        and all(map(underlying.issuperset, distribution.pairs))
    ][:MAX_DISTRIBUTIONS]
    base_bits = count_phonology_bits((), table, metric)
    savings: list[tuple[float, AllophonyProposal]] = []
    for group in _group_distributions(table, distributions):
        sets = ["".join(pair) for distribution in group for pair in distribution.pairs]
        if found := analyse_allophones(table, words, sets):
            cost = count_phonology_bits(found.rules, table, metric) - base_bits
            saving = sum(distribution.choice_bits for distribution in group) - cost
            savings.append((saving, AllophonyProposal(rules + found.rules, found.substitution)))
    return [proposal for _, proposal in sorted(savings, key=lambda item: -item[0])]


def _group_distributions(
    table: Table, distributions: Sequence[Distribution]
) -> list[list[Distribution]]:
    """Return each distribution alone, and the first with those that share its change."""
    joint = list(distributions[:1])
    for distribution in distributions[1:]:
        pairs = [pair for member in joint for pair in member.pairs]
        if all(align_pair(table, pair, pairs) for pair in distribution.pairs):
            joint.append(distribution)
    return [[distribution] for distribution in distributions] + [joint] * (len(joint) > 1)
