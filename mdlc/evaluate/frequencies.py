"""Conversion between a grammar's `Counts` and the counts of its options."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np

from mdlc.automata.transducer import Floats, symbols_of
from mdlc.encoding.codes import get_code
from mdlc.encoding.prices import flag_charged_points, list_option_points
from mdlc.evaluate.analyse import Analyses, analyse
from mdlc.evaluate.spelling import spell_all
from mdlc.model.choices import Choices
from mdlc.model.corpus import Corpus
from mdlc.model.counts import APPLIED, SKIPPED, Counts
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import FINAL, Hmm
from mdlc.model.rule import list_rule_labels

type _Key = tuple[Literal["morphemes", "successors", "sites"], str, str]
"""The field of `Counts`, and the two keys in it."""


def attach_counts(grammar: Grammar, corpus: Corpus, analyses: Analyses | None = None) -> Grammar:
    """Return `grammar` with the counts of `corpus`, or with none if its code has fixed prices."""
    code = get_code(grammar.metric)
    if not code.is_adaptive or corpus.paradigms is not None:
        return replace(grammar, counts=Counts())
    choices, parses, data_bits = analyses or analyse(grammar, corpus)
    if np.isinf(data_bits):
        return replace(grammar, counts=Counts())
    cost = code.measure_data(choices, parses.options, np.array(corpus.counts), parses.tie_bits)
    tables: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    option_counts = cost.option_counts.astype(np.int64).tolist()
    for (kind, owner, key), count in zip(_list_keys(grammar, choices), option_counts, strict=True):
        tables[kind][owner][key] += count
    counts = {
        kind: {owner: dict(entries) for owner, entries in table.items()}
        for kind, table in tables.items()
    }
    return replace(grammar, counts=Counts(**counts))


def get_option_counts(grammar: Grammar, choices: Choices) -> Floats:
    """Return the count that `grammar` keeps for each option, or 0."""
    if grammar.counts == Counts():
        return np.zeros(choices.first[-1])
    keys = list(_list_keys(grammar, choices))
    counts = [getattr(grammar.counts, kind).get(owner, {}).get(key, 0) for kind, owner, key in keys]
    # Options of one point that are spelled alike share a count.
    point_keys = list(zip(list_option_points(choices).tolist(), keys, strict=True))
    sharers = Counter(point_keys)
    return np.array([count / sharers[key] for count, key in zip(counts, point_keys, strict=True)])


def compute_fixed_prices(grammar: Grammar, choices: Choices) -> Floats:
    """Return option prices that depend only on `grammar`; they are uniform if it has no counts."""
    counts = get_option_counts(grammar, choices)
    is_charged = np.repeat(flag_charged_points(grammar, choices), choices.sizes)
    return get_code(grammar.metric).compute_option_prices(choices, counts) * is_charged


def list_point_names(grammar: Grammar, choices: Choices) -> list[str]:
    """Return the name of the state that each point of the lexicon belongs to."""
    if isinstance(grammar.lexicon, Hmm):
        return ["start", *(state.name for state in grammar.lexicon.states for _ in range(2))]
    return ["word", *["suffix"] * (choices.lexical_points - 1)]


def _list_keys(grammar: Grammar, choices: Choices) -> Iterator[_Key]:
    names, is_hmm = list_point_names(grammar, choices), isinstance(grammar.lexicon, Hmm)
    spellings = spell_all(grammar.table, symbols_of(choices.morphemes))
    points = list_option_points(choices).tolist()
    for point, spelling, target in zip(points, spellings, choices.targets, strict=False):
        if is_hmm and point % 2 == 0:
            yield "successors", names[point], "end" if target == FINAL else names[target]
        else:
            yield "morphemes", names[point], spelling
    for rule, label in zip(grammar.rules, list_rule_labels(grammar.rules), strict=True):
        if rule.optional:
            yield from (("sites", label, key) for key in (SKIPPED, APPLIED))
