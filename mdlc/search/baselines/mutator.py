"""The mutations and crossovers that simulated annealing and the genetic algorithm share."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from mdlc.model.constraint import Ranking
from mdlc.model.grammar import Grammar, Phonology
from mdlc.model.lexicon import Hmm, Lexicon, WordList
from mdlc.search.baselines import hmm_mutations, word_list_mutations
from mdlc.search.baselines.hmm_mutations import HMM_MUTATIONS, cross_hmms, draw_hmm, sort_hmm
from mdlc.search.baselines.merging_mutations import merge_allomorphs
from mdlc.search.baselines.ranking_mutations import (
    RANKING_MUTATIONS,
    add_constraint,
    demote_constraint,
    replace_constraints,
)
from mdlc.search.baselines.rule_mutations import RULE_MUTATIONS, add_rule
from mdlc.search.baselines.sampler import MAX_ATTEMPTS, Sampler
from mdlc.search.baselines.word_list_mutations import (
    STEM_MUTATIONS,
    SUFFIX_MUTATIONS,
    cross_word_lists,
    draw_word_list,
)
from mdlc.search.problem import get_freedom

Analysis = tuple[Lexicon, Phonology]
"""The parts of a grammar that a search changes."""

Mutation = Callable[[Sampler, Any], Any]

LEXICON_MUTATION_RATE = 0.9
"""The share of mutations that go to the lexicon, which is the larger part."""

MAX_RANDOM_RULES = 3
"""The most rules, or added constraints, in a random grammar."""


class Mutator:
    """Applies only the mutations that `fixed` and `states` allow."""

    def __init__(self, sampler: Sampler) -> None:
        self._sampler = sampler
        self._start = start = sampler.start
        self._free = free = get_freedom(start)
        self._merge_rate = start.search.merge_rate if free.lexicon and free.members else 0
        self._lexical: Sequence[Mutation] = ()
        self._phonological: Sequence[Mutation] = ()
        if free.lexicon:
            self._lexical = _list_lexical_mutations(start)
        if free.order:
            self._phonological = RULE_MUTATIONS
            if isinstance(start.phonology, Ranking):
                self._phonological = RANKING_MUTATIONS if free.members else [demote_constraint]

    def draw_neighbour(self, lexicon: Lexicon, phonology: Phonology) -> Analysis:
        """Apply one mutation, drawn uniformly from all that apply."""
        sampler, lexical, phonological = self._sampler, self._lexical, self._phonological
        for _ in range(MAX_ATTEMPTS):
            index = sampler.draw_index(len(lexical) + len(phonological)) - len(lexical)
            if index < 0:
                if (new := lexical[index](sampler, lexicon)) is not None:
                    return new, phonology
            elif (new := phonological[index](sampler, phonology)) is not None:
                return lexicon, new
        return lexicon, phonology

    def mutate(self, lexicon: Lexicon, phonology: Phonology) -> Analysis:
        """Apply one mutation, of the lexicon or else of the phonology; at `merge_rate`, of both."""
        if (
            self._merge_rate
            and isinstance(lexicon, Hmm)
            and isinstance(phonology, tuple)
            and self._sampler.draw_uniform() < self._merge_rate
            and (merged := merge_allomorphs(self._sampler, lexicon, phonology))
        ):
            return merged
        if not self._phonological or (
            self._lexical and self._sampler.draw_uniform() < LEXICON_MUTATION_RATE
        ):
            return self._apply_mutation(lexicon, self._lexical), phonology
        return lexicon, self._apply_mutation(phonology, self._phonological)

    def cross(self, one: Analysis, other: Analysis) -> tuple[Analysis, Analysis]:
        """The parents exchange their phonologies, parts of them, or parts of their lexicons."""
        kind, sampler = self._sampler.draw_index(3), self._sampler
        lexicons: tuple[Lexicon, Lexicon] = one[0], other[0]
        phonologies = one[1], other[1]
        if kind == 0:
            phonologies = other[1], one[1]
        elif kind == 1 and self._free.members:
            phonologies = self._cross_phonologies(one[1], other[1])
        elif isinstance(one[0], Hmm) and isinstance(other[0], Hmm):
            lexicons = cross_hmms(sampler, one[0], other[0]) if self._free.lexicon else lexicons
        elif (
            isinstance(one[0], WordList)
            and isinstance(other[0], WordList)
            and self._may_replace_word_list()
        ):
            lexicons = cross_word_lists(sampler, one[0], other[0])
        return (lexicons[0], phonologies[0]), (lexicons[1], phonologies[1])

    def draw_random(self, size: int) -> Analysis:
        """Return a random grammar with the fixed parts, and up to `size` morphemes a state."""
        sampler, lexicon, phonology = self._sampler, self._start.lexicon, self._start.phonology
        if isinstance(lexicon, Hmm):
            lexicon = draw_hmm(sampler, size) if self._free.lexicon else lexicon
        elif self._may_replace_word_list():
            lexicon = draw_word_list(sampler, lexicon, size)
        if isinstance(phonology, Ranking):
            for _ in range(self._free.members * sampler.draw_index(MAX_RANDOM_RULES + 1)):
                phonology = self._apply_mutation(phonology, [add_constraint])
            for _ in range(self._free.order * len(phonology.constraints) ** 2):
                phonology = demote_constraint(sampler, phonology) or phonology
        elif self._free.members:
            phonology = ()
            for _ in range(sampler.draw_index(MAX_RANDOM_RULES + 1)):
                phonology = self._apply_mutation(phonology, [add_rule])
        return lexicon, phonology

    def _may_replace_word_list(self) -> bool:
        lexicon = self._start.lexicon
        has_fixed_suffixes = (
            isinstance(lexicon, WordList) and not self._free.suffixes and lexicon.suffixes
        )
        return self._free.lexicon and not has_fixed_suffixes

    def _apply_mutation[Part](self, part: Part, mutations: Sequence[Mutation]) -> Part:
        sampler = self._sampler
        for _ in range(MAX_ATTEMPTS):
            new: Part | None = mutations[sampler.draw_index(len(mutations))](sampler, part)
            if new is not None:
                return new
        return part

    def _cross_phonologies(self, one: Phonology, other: Phonology) -> tuple[Phonology, Phonology]:
        if isinstance(one, Ranking) and isinstance(other, Ranking):
            first, second = self._swap_tails(one.constraints, other.constraints)
            return replace_constraints(one, first), replace_constraints(other, second)
        assert isinstance(one, tuple) and isinstance(other, tuple)
        return self._swap_tails(one, other)

    def _swap_tails[Part](
        self, one: tuple[Part, ...], other: tuple[Part, ...]
    ) -> tuple[tuple[Part, ...], tuple[Part, ...]]:
        cut = self._sampler.draw_index(max(len(one), len(other)))
        first, second = one[:cut] + other[cut:], other[:cut] + one[cut:]
        return tuple(dict.fromkeys(first)), tuple(dict.fromkeys(second))


def _list_lexical_mutations(start: Grammar) -> Sequence[Mutation]:
    """The mutation that removes a segment is listed `removal_weight` times."""
    copy_count = start.search.removal_weight - 1
    if isinstance(start.lexicon, Hmm):
        return [*HMM_MUTATIONS, *[hmm_mutations.remove_segment] * copy_count]
    suffix_mutations = SUFFIX_MUTATIONS if get_freedom(start).suffixes else ()
    return [*STEM_MUTATIONS, *suffix_mutations, *[word_list_mutations.remove_segment] * copy_count]


def sort_lexicon(grammar: Grammar) -> Grammar:
    """Return `grammar` with its lexicon sorted as the mutations keep it, unless that is fixed."""
    lexicon = grammar.lexicon
    if not get_freedom(grammar).lexicon:
        return grammar
    if isinstance(lexicon, Hmm):
        return replace(grammar, lexicon=sort_hmm(lexicon))
    return replace(grammar, lexicon=replace(lexicon, entries=tuple(sorted(lexicon.entries))))
