"""The derivation table of one underlying form under ordered rules."""

from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np

from mdlc.automata.rewrite import APPLIED, SKIPPED
from mdlc.automata.transducer import Ints, Packed, unpack_forms
from mdlc.evaluate.outputs import compute_outputs
from mdlc.evaluate.rules import (
    RuleParser,
    label_blocked_sites,
    mask_brackets,
    remove_brackets,
    replay_with_tags,
)
from mdlc.model.choices import build_choices
from mdlc.model.form import Form
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import FINAL, Hmm, Input, Morpheme, State, join_input, split_input
from mdlc.model.rule import Rules

MAX_OUTPUTS = 1024
"""How many outputs of one form are listed; all are counted."""


@dataclass(frozen=True)
class Step:
    """What one rule does. A site is an index into its input, which may hold boundaries."""

    form: Form
    applied: tuple[int, ...]
    skipped: tuple[int, ...]
    """The sites that an optional rule left alone."""
    blocked: tuple[int, ...]
    """Where the result would not be a row of the table."""


@dataclass(frozen=True)
class Column:
    surface: Form
    steps: tuple[Step, ...]
    """One for each rule, in the derivation with the fewest optional sites."""


@dataclass(frozen=True)
class Derivation:
    morphemes: Input
    rules: Rules
    columns: tuple[Column, ...]
    """One for each distinct output listed, sorted by spelling."""
    count: int
    """The number of distinct outputs, listed or not."""

    @property
    def underlying(self) -> Form:
        return join_input(self.morphemes)


def derive(
    grammar: Grammar, underlying: Form | Input, max_outputs: int = MAX_OUTPUTS
) -> Derivation:
    table, rules = grammar.table, grammar.phonology
    assert isinstance(rules, tuple)
    morphemes = split_input(underlying) or (Morpheme(""),)
    outputs = compute_outputs(table, rules, morphemes)
    surfaces = sorted(islice(outputs, max_outputs), key=table.spell)

    successors = [*range(1, len(morphemes)), FINAL]
    states = (
        State("", (), (successor,)).replace_morphemes([morpheme])
        for morpheme, successor in zip(morphemes, successors, strict=True)
    )
    choices = build_choices(Hmm((0,), tuple(states)), rules)
    parses = RuleParser(table, rules, choices, surfaces).parse(np.ones(choices.first[-1]))
    rows = []
    levels = pairwise(replay_with_tags(table, rules, choices, parses.options))
    for rule, (before, after) in zip(rules, levels, strict=True):
        blocked = label_blocked_sites(table, rule, before.forms, choices.active_tags)
        plain, is_plain = remove_brackets(table, before.forms), mask_brackets(table, before.forms)
        cells = zip(
            unpack_forms(remove_brackets(table, after.forms).items),
            _list_sites(plain, after.labels[is_plain], APPLIED),
            _list_sites(plain, after.labels[is_plain], SKIPPED),
            _list_sites(plain, blocked[is_plain], APPLIED),
            strict=True,
        )
        rows.append([Step(*cell) for cell in cells])
    columns = (Column(form, tuple(row[i] for row in rows)) for i, form in enumerate(surfaces))
    return Derivation(morphemes, rules, tuple(columns), outputs.count)


def _list_sites(forms: Packed, labels: Ints, label: int) -> list[tuple[int, ...]]:
    spans = pairwise(forms.first.tolist())
    return [tuple(np.flatnonzero(labels[start:stop] == label).tolist()) for start, stop in spans]
