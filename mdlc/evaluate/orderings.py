"""The crucial orderings of a list of rules, in the terms of Kiparsky (1968)."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from mdlc.evaluate.surfaces import count_sites, derive_outputs
from mdlc.model.form import Form
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import Input

MAX_CANDIDATES_PER_RULE = 300
"""Of the words that a rule changes, how many of the shortest may prove an ordering."""

type Interaction = Literal["feeding", "bleeding", "counterfeeding", "counterbleeding"]


class DerivedWord(NamedTuple):
    morphemes: Input
    word: Form


class Ordering(NamedTuple):
    earlier: int
    later: int
    """Indices of rules."""
    kind: Interaction
    proof: DerivedWord
    reversed_output: Form
    """What would surface if the later rule applied first."""


def select_candidates(changed: Iterable[Sequence[int]], words: Sequence[Form]) -> list[int]:
    """Return indices into `words`, the shortest first, given those that each rule changes."""
    lengths = np.fromiter(map(len, words), np.int64, len(words))
    shortest: set[int] = set()
    for each in changed:
        indices = np.array(each, np.int64)
        order = np.argsort(lengths[indices], kind="stable")
        shortest.update(indices[order[:MAX_CANDIDATES_PER_RULE]].tolist())
    return sorted(shortest, key=lambda index: (len(words[index]), index))


def find_crucial_orderings(grammar: Grammar, candidates: Sequence[DerivedWord]) -> list[Ordering]:
    """Return each kind of interaction of each pair of rules, with the first word that proves it.

    A word proves an ordering if it is lost both when the later rule moves up and when the earlier
    one moves down. A word that proves A < B and B < C is not counted for A < C.
    """
    site_counts = count_sites(grammar, [morphemes for morphemes, _ in candidates])
    proofs: dict[tuple[int, int], dict[int, Form]] = {}
    for earlier, later in combinations(range(len(grammar.rules)), 2):
        indices = np.flatnonzero(site_counts[earlier] | site_counts[later]).tolist()
        lowered = _find_lost_words(_move_rule(grammar, earlier, later), candidates, indices)
        proofs[earlier, later] = _find_lost_words(
            _move_rule(grammar, later, earlier), candidates, list(lowered)
        )
    orderings = []
    for (earlier, later), lost in proofs.items():
        between = range(earlier + 1, later)
        direct = [
            index
            for index in lost
            if not any(index in proofs[earlier, k] and index in proofs[k, later] for k in between)
        ]
        kinds = _classify_words(grammar, earlier, later, [candidates[i].morphemes for i in direct])
        first_words: dict[Interaction, int] = {}
        for kind, index in zip(kinds, direct, strict=True):
            if kind is not None:
                first_words.setdefault(kind, index)
        orderings += [
            Ordering(earlier, later, kind, candidates[index], lost[index])
            for kind, index in first_words.items()
        ]
    return orderings


def _move_rule(grammar: Grammar, source: int, target: int) -> Grammar:
    rules = list(grammar.rules)
    rules.insert(target, rules.pop(source))
    return replace(grammar, phonology=tuple(rules))


def _find_lost_words(
    grammar: Grammar, candidates: Sequence[DerivedWord], indices: Sequence[int]
) -> dict[int, Form]:
    """Return, for each of `indices` whose word `grammar` does not derive, what it derives."""
    outputs = derive_outputs(grammar, [candidates[index].morphemes for index in indices])
    return {
        index: tie.form(0)
        for index, tie in zip(indices, outputs, strict=True)
        if tie.rank(candidates[index].word) is None
    }


def _classify_words(
    grammar: Grammar, earlier: int, later: int, inputs: Sequence[Input]
) -> Iterator[Interaction | None]:
    """Yield how each rule changes the other's number of sites, or None if it does not."""
    rules = grammar.rules

    def count_last_sites(indices: Iterable[int]) -> list[int]:
        cascade = replace(grammar, phonology=tuple(rules[index] for index in indices))
        counts: list[int] = count_sites(cascade, inputs)[-1].tolist()
        return counts

    others = [index for index in range(later) if index != earlier]
    for actual, alone, postponed, unaffected in zip(
        count_last_sites(range(later + 1)),
        count_last_sites([*others, later]),
        count_last_sites([*others, later, earlier]),
        count_last_sites([*others, earlier]),
        strict=True,
    ):
        if actual != alone:
            yield "feeding" if actual > alone else "bleeding"
        elif postponed != unaffected:
            yield "counterfeeding" if postponed > unaffected else "counterbleeding"
        else:
            # Both apply in either order, but the later one to what the earlier one has made.
            yield "feeding" if actual and unaffected else None
