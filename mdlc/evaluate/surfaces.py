"""The outputs of either kind of phonology for many inputs at once."""

from collections.abc import Sequence

import numpy as np

from mdlc.automata.rewrite import APPLIED
from mdlc.automata.transducer import END_SYMBOL, Longs, pack_forms, unpack_forms
from mdlc.evaluate.derive import derive
from mdlc.evaluate.optimal import compute_ties, insert_winner_boundaries
from mdlc.evaluate.outputs import Outputs, compute_outputs
from mdlc.evaluate.rules import apply_rule, remove_brackets
from mdlc.evaluate.tie import AcceptorTie, SingleWinner, Tie
from mdlc.model.alphabet import build_alphabet, select_active_tags
from mdlc.model.constraint import Ranking
from mdlc.model.form import BOUNDARY, Form
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import Input, join_input


def derive_outputs(grammar: Grammar, inputs: Sequence[Input]) -> list[Tie]:
    """Return the distinct surface forms of each of `inputs`."""
    if not inputs:
        return []
    if isinstance(grammar.phonology, Ranking):
        return list(compute_ties(grammar, list(map(join_input, inputs))))
    forms, site_counts = _apply_rules(grammar, inputs)
    is_optional = np.array([rule.optional for rule in grammar.rules], np.bool_)
    has_choice = site_counts[is_optional].any(axis=0).tolist()
    return [
        _build_tie(compute_outputs(grammar.table, grammar.rules, morphemes))
        if is_open
        else SingleWinner(form.replace(BOUNDARY, ""))
        for morphemes, form, is_open in zip(inputs, forms, has_choice, strict=True)
    ]


def split_outputs(grammar: Grammar, inputs: Sequence[Input], words: Sequence[Form]) -> list[Form]:
    """Return each of `words`, an output of its input, with that input's morpheme boundaries."""
    if not inputs:
        return []
    if isinstance(grammar.phonology, Ranking):
        return insert_winner_boundaries(grammar, pack_forms(list(map(join_input, inputs))), words)
    forms = _apply_rules(grammar, inputs)[0]
    for index, word in enumerate(words):
        if forms[index].replace(BOUNDARY, "") != word:
            columns = derive(grammar, inputs[index]).columns
            forms[index] = next((c.steps[-1].form for c in columns if c.surface == word), word)
    return forms


def count_sites(grammar: Grammar, inputs: Sequence[Input]) -> Longs:
    """Return, by rule and input, the number of sites rewritten when none is left alone."""
    return _apply_rules(grammar, inputs)[1]


def _apply_rules(grammar: Grammar, inputs: Sequence[Input]) -> tuple[list[Form], Longs]:
    """Return each output with every site rewritten, and the number of sites by rule and input."""
    site_counts = np.zeros((len(grammar.rules), len(inputs)), np.int64)
    if not inputs:
        return [], site_counts
    tags = select_active_tags(grammar.rules, {m.tags for each in inputs for m in each})
    forms = pack_forms(list(map(build_alphabet(grammar.table, tags).encode_input, inputs)))
    for rule, counts in zip(grammar.rules, site_counts, strict=True):
        after = apply_rule(grammar.table, rule, forms, tags=tags)
        counts[:] = np.add.reduceat(after.labels == APPLIED, forms.first[:-1], dtype=np.int64)
        forms = after.forms
    return unpack_forms(remove_brackets(grammar.table, forms).items), site_counts


def _build_tie(outputs: Outputs) -> Tie:
    return AcceptorTie(
        [
            (node, symbol, target)
            for node, arcs in enumerate(outputs.graph)
            for symbol, target in sorted(arcs.items())
            if symbol == END_SYMBOL or outputs.endings[target]
        ]
    )
