"""The evidence for rules in a corpus: alternations, interactions, and bits saved.

An observation is a path through the lexicon with one of its histories.
"""

import math
from collections import defaultdict
from dataclasses import replace
from itertools import combinations, product

from mdlc.encoding.length import count_phonology_bits
from mdlc.encoding.tags import count_tag_bits
from mdlc.model.form import BOUNDARY
from tests.benchmarks.rewriting import derive_surfaces, remove_markers, rewrite_form, tag_exceptions
from tests.oracles import rules as oracle

MIN_SAVED_BITS = 20
"""The minimum by which each rule must reduce the description length."""


def join_path(path):
    return BOUNDARY.join(morpheme for _, morpheme in path)


def list_histories(table, rules, form):
    """Return each derivation as a tuple: `form`, then the output of each of `rules`."""
    histories = [(form,)]
    for rule in rules:
        histories = [(*h, output) for h in histories for output in rewrite_form(table, rule, h[-1])]
    return histories


def get_surface(history):
    return remove_markers(history[-1])


def find_interactions(table, rules, forms):
    """Return the interaction types that at least 4 of `forms` show for one pair of `rules`."""
    optional_rules = [replace(rule, optional=True) for rule in rules]

    def measure_interaction(first, second, form):
        """Return a positive number if rule `first` adds sites of `second`, negative if fewer."""
        before = len(rewrite_form(table, optional_rules[second], form))
        outputs = rewrite_form(table, rules[first], form)
        return max(
            (len(rewrite_form(table, optional_rules[second], o)) - before for o in outputs), key=abs
        )

    counts = defaultdict(int)
    for form in forms:
        history = list_histories(table, rules, form)[0]
        for i, j in combinations(range(len(rules)), 2):
            if history[i] == history[i + 1] and history[j] == history[j + 1]:
                continue
            pair = [rules[i], rules[j]]
            if derive_surfaces(table, pair, history[i]) == derive_surfaces(
                table, pair[::-1], history[i]
            ):
                continue
            for prefix, first, second in (("", i, j), ("counter", j, i)):
                if change := measure_interaction(first, second, history[i]):
                    counts[prefix + ("feeding" if change > 0 else "bleeding"), i, j] += 1
    return {order for (order, *_), count in counts.items() if count >= 4}


def derive_paths(table, rules, paths):
    return [
        (path, history)
        for path in paths
        for history in list_histories(table, rules, join_path(path))
    ]


def count_alternations(observed, index):
    """Return the change count of each morpheme that rule `index` changes in only some words."""
    change_counts, unchanged = defaultdict(int), set()
    for path, history in observed:
        stages = (form.split(BOUNDARY) for form in history[index : index + 2])
        for entry, before, after in zip(path, *stages, strict=True):
            if before == after:
                unchanged.add(entry)
            else:
                change_counts[entry] += 1
    return {entry: count for entry, count in change_counts.items() if entry in unchanged}


def count_lexicon_and_data_bits(grammar, words):
    table, metric = grammar.table, grammar.metric
    language = {}
    for morphemes, bits in oracle.list_paths(grammar.lexicon, metric):
        form = BOUNDARY.join(filter(None, morphemes))
        for word, site_bits in derive_surfaces(table, grammar.phonology, form).items():
            oracle.keep_cheapest(language, word, bits + site_bits)
    lexicon = tag_exceptions(grammar)
    return {
        "lexicon": oracle.count_lexicon_bits(lexicon, table, metric)
        + count_tag_bits(lexicon, grammar.phonology),
        "data": sum(language.get(word, math.inf) for word in words),
    }


def build_ablated_analysis(grammar, observed, dropped):
    """Return `grammar` with listed allomorphs instead of the `dropped` rules, or None."""
    table = grammar.table
    rules = tuple(rule for index, rule in enumerate(grammar.phonology) if index not in dropped)
    listed = [{m for m in state.morphemes if not m} for state in grammar.lexicon.states]
    for path, history in observed:
        stages = [form.split(BOUNDARY) for form in history]
        options = (dict.fromkeys(stage[k] for stage in stages) for k in range(len(path)))
        for allomorphs in product(*options):
            form = BOUNDARY.join(filter(None, allomorphs))
            if get_surface(history) in derive_surfaces(table, rules, form):
                break
        else:
            return None
        for (state, _), allomorph in zip(path, allomorphs, strict=True):
            listed[state].add(allomorph)
    states = zip(grammar.lexicon.states, listed, strict=True)
    new_states = tuple(
        replace(state, morphemes=tuple(sorted(morphemes))) for state, morphemes in states
    )
    return replace(grammar, lexicon=replace(grammar.lexicon, states=new_states), phonology=rules)


def is_every_rule_justified(grammar, observed, words, score):
    def compute_total(analysis, bits):
        return sum(bits.values()) + count_phonology_bits(analysis.phonology, table, analysis.metric)

    table, indices = grammar.table, range(len(grammar.phonology))
    for dropped in dict.fromkeys([*((index,) for index in indices), tuple(indices)]):
        ablated = build_ablated_analysis(grammar, observed, dropped)
        if (
            ablated
            and compute_total(ablated, count_lexicon_and_data_bits(ablated, words))
            < compute_total(grammar, score) + MIN_SAVED_BITS
        ):
            return False
    return True
