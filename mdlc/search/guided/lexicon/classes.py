"""Candidate lexicons that split a state into inflection classes, or merge states."""

from collections import Counter, defaultdict
from itertools import combinations, pairwise
from math import log2

import numpy as np

from mdlc.model.form import Form
from mdlc.search.guided.hypothesis import Hypothesis
from mdlc.search.guided.lexicon.candidates import END, NEW, START, CandidateLexicon
from mdlc.search.guided.lexicon.slots import Entry
from mdlc.search.guided.tuning import TUNING

type Neighbours = dict[Form, Counter[Entry]]
"""For each morpheme of a state, the words in which each entry stands next to it."""

type Signature = frozenset[Entry]
"""The distinct neighbours of one morpheme."""


def count_neighbours(hypothesis: Hypothesis, state: str, is_forward: bool) -> Neighbours:
    neighbours: Neighbours = defaultdict(Counter)
    for path in hypothesis.paths:
        entries = (*path, (END, "")) if is_forward else (*path[::-1], (START, ""))
        for (name, form), neighbour in pairwise(entries):
            if name == state:
                neighbours[form][neighbour] += 1
    return neighbours


def _count_signatures(neighbours: Neighbours) -> Counter[Signature]:
    word_counts: Counter[Signature] = Counter()
    for entries in neighbours.values():
        word_counts[frozenset(entries)] += entries.total()
    return word_counts


def find_restricted_class(neighbours: Neighbours) -> frozenset[Form]:
    """Return the morphemes that take only some neighbours, for the most restrictive such set."""
    word_counts = _count_signatures(neighbours)
    sizes = Counter(map(frozenset, neighbours.values()))
    common = [signature for signature, _ in word_counts.most_common(TUNING.max_signatures)]
    universe = frozenset[Entry]().union(*word_counts)

    def count_data_bits(allowed: Signature) -> float:
        inside = [signature for signature in sizes if signature <= allowed]
        outside = [signature for signature in sizes if not signature <= allowed]
        return sum(
            sum(word_counts[signature] for signature in group)
            * log2(sum(sizes[signature] for signature in group) * len(frozenset().union(*group)))
            for group in (inside, outside)
            if group
        )

    unions = (first | second for first, second in combinations(common, 2))
    complements = (universe - {entry} for entry in sorted(universe)[: 2 * len(common)])
    best = min([*common, *unions, *complements], key=count_data_bits)
    return frozenset(form for form, entries in neighbours.items() if entries.keys() <= best)


def group_by_signature(neighbours: Neighbours, class_count: int) -> list[frozenset[Form]]:
    """Make a class of each common signature; a morpheme joins the smallest that covers its own."""
    word_counts = _count_signatures(neighbours)
    universe = frozenset[Entry]().union(*word_counts)
    common = sorted(
        [s for s, _ in word_counts.most_common() if s != universe][:class_count], key=len
    )
    homes = {s: next((home for home in common if s <= home), None) for s in word_counts}
    return [
        frozenset(form for form in neighbours if homes[frozenset(neighbours[form])] == home)
        for home in common
    ]


def cluster_by_neighbours(neighbours: Neighbours, random: np.random.Generator) -> frozenset[Form]:
    """Fit a mixture of two multinomials by EM, and return the morphemes of one component."""
    indices: dict[Entry, int] = {}
    cells = [
        (row, indices.setdefault(entry, len(indices)), count)
        for row, entries in enumerate(neighbours.values())
        for entry, count in entries.items()
    ]
    rows, columns, counts = np.array(cells).T
    best_shares, best_likelihood = np.zeros(len(neighbours)), -np.inf
    for _ in range(3):
        shares = random.uniform(size=len(neighbours))
        for _ in range(25):
            log_joints = []
            for weights in (shares, 1 - shares):
                totals = np.bincount(columns, weights[rows] * counts) + 0.1
                log_likelihoods = np.bincount(rows, counts * np.log(totals / totals.sum())[columns])
                log_joints.append(log_likelihoods + np.log(weights.mean() + 1e-9))
            log_marginals = np.logaddexp(log_joints[0], log_joints[1])
            shares = np.exp(log_joints[0] - log_marginals)
        if log_marginals.sum() > best_likelihood:
            best_shares, best_likelihood = shares, log_marginals.sum()
    return frozenset(f for f, share in zip(neighbours, best_shares, strict=True) if share > 0.5)


def offer_classes(
    hypothesis: Hypothesis, state: str, classes: list[frozenset[Form]], is_forward: bool
) -> CandidateLexicon:
    """Copy `state` for each of `classes`, along with its successors or its predecessors."""
    lexicon, old = hypothesis.copy_lexicon(), hypothesis.copy_lexicon()
    adjacent = list(old.successors[state]) if is_forward else old.list_predecessors(state)
    copied = [name for name in [state, *adjacent * (len(adjacent) <= 4)] if name in old.morphemes]
    for members in classes:
        copies = {name: lexicon.add_state() for name in copied}
        for name, copy in copies.items():
            lexicon.morphemes[copy] = dict(old.morphemes[name])
            lexicon.successors[copy] = {
                copies.get(target, target): price for target, price in old.successors[name].items()
            }
        for name, successors in old.successors.items():
            for target in [state] if is_forward else copied:
                if target in successors and name not in copies:
                    lexicon.add_transition(name, copies[target], successors[target])
        for form in old.morphemes[state]:
            lexicon.morphemes[state if form in members else copies[state]][form] += NEW / 2
    return lexicon


def offer_merge(hypothesis: Hypothesis, targets: dict[str, str]) -> CandidateLexicon:
    """Merge each state among the keys of `targets` into its value."""
    lexicon = hypothesis.copy_lexicon()
    for source, target in targets.items():
        lexicon.morphemes[target] = lexicon.morphemes.pop(source) | lexicon.morphemes[target]
        lexicon.successors[target] = lexicon.successors.pop(source) | lexicon.successors[target]
    for name, successors in lexicon.successors.items():
        lexicon.successors[name] = {targets.get(s, s): price for s, price in successors.items()}
    return lexicon


def extend_merge(hypothesis: Hypothesis, source: str, target: str) -> dict[str, str]:
    """Return the merge of `source` into `target`, and of their sole successors, recursively."""
    successors, targets = hypothesis.copy_lexicon().successors, {source: target}
    while len(successors[source]) == len(successors[target]) == 1:
        (source,), (target,) = successors[source], successors[target]
        if source == target or {source, target} & {END, *targets, *targets.values()}:
            break
        targets[source] = target
    return targets


def offer_other_classes(hypothesis: Hypothesis) -> CandidateLexicon:
    """Offer each morpheme to the other states of its slot."""
    lexicon = hypothesis.copy_lexicon()
    for states in hypothesis.slots:
        lexicon.share_morphemes(sorted(states, key=lambda name: -len(lexicon.morphemes[name]))[:6])
    return lexicon
