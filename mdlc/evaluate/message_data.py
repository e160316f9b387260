"""A grammar's tree of derivations, which an encoder and a decoder of the data traverse alike.

The traversal takes every path through the lexicon, depth first. Then, for each optional rule, it
takes the first site of every form, the second site of those that have one, and so on, so that the
rule is applied to many forms at once. Under a ranking it takes each form's winners.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import cast

import numpy as np

from mdlc.automata.transducer import (
    NOTHING,
    Packed,
    compute_offsets,
    filter_items,
    select_sequences,
    unpack_forms,
)
from mdlc.encoding.branches import MAX_DERIVATION, BranchCoder, Root
from mdlc.encoding.errors import DamageError
from mdlc.encoding.prices import list_option_points
from mdlc.evaluate.analyse import Analyses, build_grammar_choices
from mdlc.evaluate.optimal import TieCache, compute_ties
from mdlc.evaluate.rules import (
    apply_rule,
    build_inputs,
    build_underlying_forms,
    extract_decisions,
    replay_derivations,
)
from mdlc.model.alphabet import build_alphabet
from mdlc.model.choices import Choices
from mdlc.model.constraint import Ranking
from mdlc.model.corpus import Corpus
from mdlc.model.diagnostic import LimitError
from mdlc.model.form import Form
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import FINAL
from mdlc.model.rule import Rule

type _Draw = tuple[Iterator[int], int]
"""An encoder's remaining branches of one word, and the word's number of derivations."""


@dataclass(slots=True)
class _Node[Load]:
    load: Load
    draws: Sequence[_Draw]
    path: tuple[int, ...] = ()
    """The options or the decisions taken in the current stage."""


class GrammarTree:
    """The `DerivationTree` of a grammar. An encoder passes `word_branches`."""

    def __init__(self, grammar: Grammar, word_branches: Sequence[Sequence[int]] = ()) -> None:
        self._grammar, self._word_branches = grammar, word_branches
        self.choices = build_grammar_choices(grammar)
        self._ties = TieCache(grammar)

    def traverse_derivations[Load](
        self, branches: BranchCoder[Load], roots: Sequence[Root[Load]], max_leaves: int
    ) -> list[tuple[Form, Load]]:
        traversal = _Traversal(branches, max_leaves)
        nodes = [
            _Node(load, [(iter(self._word_branches[word]), count) for word, count in draws])
            for load, draws in roots
        ]
        traversal.leaf_count = len(nodes)
        nodes = list(self._traverse_lexicon(traversal, nodes))
        table, tags = self._grammar.table, self.choices.active_tags
        forms = build_inputs(table, self.choices, _pack_paths(nodes))
        _check_lengths(forms)
        if isinstance(self._grammar.phonology, Ranking):
            ties = self._ties.get_ties(unpack_forms(forms.items))
            return [
                (tie.form(leaf.path[0]), leaf.load)
                for node, tie in zip(nodes, ties, strict=True)
                for leaf in traversal.expand_tie(node, tie.size)
            ]
        point = self.choices.lexical_points
        for rule in self._grammar.rules:
            decisions = None
            if rule.optional:
                nodes, forms = self._traverse_sites(traversal, point, rule, nodes, forms)
                decisions, point = _pack_paths(nodes), point + 1
            forms = apply_rule(table, rule, forms, decisions, tags).forms
            _check_lengths(forms)
        surfaces = map(build_alphabet(table, tags).extract_surface, unpack_forms(forms.items))
        return [(surface, node.load) for surface, node in zip(surfaces, nodes, strict=True)]

    def _traverse_lexicon[Load](
        self, traversal: _Traversal[Load], roots: Sequence[_Node[Load]]
    ) -> Iterator[_Node[Load]]:
        first, sizes, targets = self.choices.first, self.choices.sizes, self.choices.targets
        stack = [(root, 0) for root in reversed(roots)]
        while stack:
            node, point = stack.pop()
            while point != FINAL:
                if len(node.path) > MAX_DERIVATION or not sizes[point]:
                    raise DamageError("a path through the lexicon does not end")
                if sizes[point] == 1:
                    node.path += (first[point],)
                else:
                    node, *siblings = traversal.expand_point(node, point, first[point])
                    if siblings:
                        stack += [(other, targets[other.path[-1]]) for other in reversed(siblings)]
                point = targets[node.path[-1]]
            yield node

    def _traverse_sites[Load](
        self,
        traversal: _Traversal[Load],
        point: int,
        rule: Rule,
        nodes: Sequence[_Node[Load]],
        forms: Packed,
    ) -> tuple[list[_Node[Load]], Packed]:
        """Take one site of each form at a time, since a decision can create or remove the next."""
        pending = [(index, _Node(node.load, node.draws)) for index, node in enumerate(nodes)]
        finished = []
        while pending:
            inputs = select_sequences(forms, np.array([index for index, _ in pending]))
            decisions = _pack_paths([node for _, node in pending])
            labels = apply_rule(
                self._grammar.table, rule, inputs, decisions, self.choices.active_tags
            ).labels
            site_counts = np.diff(compute_offsets(labels != NOTHING)[inputs.first]).tolist()
            current, pending = pending, []
            for (index, node), site_count in zip(current, site_counts, strict=True):
                if site_count > len(node.path):
                    pending += [(index, child) for child in traversal.expand_point(node, point)]
                else:
                    finished.append((index, node))
        finished.sort(key=lambda entry: entry[0])
        indices = np.array([index for index, _ in finished])
        return [node for _, node in finished], select_sequences(forms, indices)


class _Traversal[Load]:
    """Expands nodes through a `BranchCoder`, and bounds the number of leaves."""

    def __init__(self, branches: BranchCoder[Load], max_leaves: int) -> None:
        self._branches, self._max_leaves = branches, max_leaves
        self.leaf_count = 0

    def expand_point(self, node: _Node[Load], point: int, offset: int = 0) -> list[_Node[Load]]:
        """Return the children of `node`; each appends `offset` plus its branch to the path."""
        return self._expand_node(node, self._branches.code_options, point, offset)

    def expand_tie(self, node: _Node[Load], winner_count: int) -> list[_Node[Load]]:
        """Return the children of `node`, whose paths are just their ranks."""
        if winner_count == 1:
            return [_Node(node.load, node.draws, (0,))]
        code_branches = self._branches.code_winners
        return self._expand_node(_Node(node.load, node.draws), code_branches, winner_count, 0)

    def _expand_node(
        self,
        node: _Node[Load],
        code_branches: Callable[[Load, int, Mapping[int, int]], Sequence[tuple[int, Load]]],
        choice: int,
        offset: int,
    ) -> list[_Node[Load]]:
        draws: dict[int, list[_Draw]] = {}
        taken: dict[int, int] = {}
        for draw in node.draws:
            if (branch := next(draw[0])) in taken:
                draws[branch].append(draw)
                taken[branch] += draw[1]
            else:
                draws[branch], taken[branch] = [draw], draw[1]
        children = [
            _Node(load, draws.get(branch, ()), (*node.path, offset + branch))
            for branch, load in code_branches(node.load, choice, taken)
        ]
        self.leaf_count += len(children) - 1
        if self.leaf_count > self._max_leaves:
            raise DamageError("the data has more words than the header gives")
        return children


def renumber_analyses(analyses: Analyses, choices: Choices) -> Analyses:
    """Return `analyses` in terms of `choices`, which orders each point's options differently."""
    numbers = np.arange(choices.first[-1], dtype=np.int32)
    numbers[_sort_options(analyses.choices)] = _sort_options(choices)
    first, items = analyses.parses.options
    parses = analyses.parses._replace(options=Packed(first, numbers[items]))
    return Analyses(choices, parses, analyses.data)


def _sort_options(choices: Choices) -> list[int]:
    points = list_option_points(choices).tolist()
    keys = list(zip(points, choices.morphemes, choices.targets, strict=False))
    return sorted(range(len(keys)), key=keys.__getitem__)


def list_word_branches(grammar: Grammar, corpus: Corpus, analyses: Analyses) -> list[list[int]]:
    """Return the branches that each word takes, in the order of a `GrammarTree`'s traversal."""
    choices, options = analyses.choices, analyses.parses.options
    lexical = filter_items(options, options.items < len(choices.morphemes))
    _check_lengths(lexical)
    for step in replay_derivations(grammar.table, grammar.rules, choices, options):
        _check_lengths(step.forms)
    points = list_option_points(choices)
    first, items = filter_items(lexical, np.array(choices.sizes)[points[lexical.items]] > 1)
    stages = [Packed(first, items - np.array(choices.first, np.int32)[points[items]])]
    for rule, option in zip(grammar.rules, choices.rule_options, strict=True):
        if (decisions := extract_decisions(rule, option, options)) is not None:
            stages.append(decisions)
    branches = [list(chain(*parts)) for parts in zip(*map(_unpack_paths, stages), strict=True)]
    if len(tied := np.flatnonzero(analyses.parses.tie_bits)):
        forms = unpack_forms(build_underlying_forms(choices, select_sequences(options, tied)).items)
        for word, tie in zip(tied.tolist(), compute_ties(grammar, forms), strict=True):
            branches[word].append(cast(int, tie.rank(corpus.words[word])))
    return branches


def _pack_paths[Load](nodes: Sequence[_Node[Load]]) -> Packed:
    paths = [node.path for node in nodes]
    first = compute_offsets(np.fromiter(map(len, paths), np.int64))
    return Packed(first, np.fromiter(chain.from_iterable(paths), np.int32))


def _unpack_paths(paths: Packed) -> Iterator[list[int]]:
    items = paths.items.tolist()
    return (items[start:end] for start, end in pairwise(paths.first.tolist()))


def _check_lengths(sequences: Packed) -> None:
    if np.diff(sequences.first).max(initial=0) > MAX_DERIVATION:
        raise LimitError(f"a derivation exceeds the limit of {MAX_DERIVATION:,} symbols or choices")
