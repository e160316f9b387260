"""The sites where a rule matches but does not apply, because its result is not in the table."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mdlc.automata.rewrite import APPLIED
from mdlc.automata.transducer import get_form, select_sequences
from mdlc.evaluate.analyse import build_grammar_choices, compute_initial_prices, create_parser
from mdlc.evaluate.rules import (
    label_blocked_sites,
    mask_brackets,
    remove_brackets,
    replay_with_tags,
)
from mdlc.language.semantics.changes import list_blocked_segments
from mdlc.model.form import Form, segment_form
from mdlc.model.grammar import Grammar
from mdlc.model.rule import Rule
lazy from mdlc.evaluate.derive import Derivation

MAX_EXAMINED_WORDS = 10_000


class BlockedSite(NamedTuple):
    rule: Rule
    form: Form
    """The input of the rule."""
    position: int


def find_blocked_sites(grammar: Grammar, words: Sequence[Form]) -> Iterator[BlockedSite]:
    """Yield the first blocked site of each rule in the cheapest derivations of `words`."""
    table, rules = grammar.table, grammar.rules
    blocked = [list_blocked_segments(table, rule) for rule in rules]
    if not any(blocked) or not grammar.has_lexicon or not words:
        return
    segments = "".join({segment_form(table.row[b.segment]) for each in blocked for b in each})
    choices = build_grammar_choices(grammar)
    parser = create_parser(grammar, choices, _sample_words(words, segments))
    parses = parser.parse(compute_initial_prices(grammar, choices))
    options = select_sequences(parses.options, np.flatnonzero(np.isfinite(parses.bits)))
    if not len(options.items):
        return
    steps = pairwise(replay_with_tags(table, rules, choices, options))
    for rule, can_block, (before, _) in zip(rules, blocked, steps, strict=True):
        if not can_block:
            continue
        labels = label_blocked_sites(table, rule, before.forms, choices.active_tags)
        forms = remove_brackets(table, before.forms)
        for site in np.flatnonzero(labels[mask_brackets(table, before.forms)] == APPLIED)[:1]:
            word = int(np.searchsorted(forms.first, site, "right")) - 1
            yield BlockedSite(rule, get_form(forms, word), int(site - forms.first[word]))


def _sample_words(words: Sequence[Form], segments: Form) -> list[Form]:
    """Return a sample of all `words`, and one of those in which one of `segments` surfaces."""
    if len(words) <= 2 * MAX_EXAMINED_WORDS:
        return list(dict.fromkeys(words))
    likely = list(filter(re.compile(f"[{re.escape(segments)}]").search, words))
    samples = (each[:: len(each) // MAX_EXAMINED_WORDS + 1] for each in (likely, words))
    return list(dict.fromkeys(word for sample in samples for word in sample))


def collect_blocked_sites(derivations: Iterable[Derivation]) -> list[BlockedSite]:
    """Return the first blocked site of each rule in `derivations`."""
    sites: dict[int, BlockedSite] = {}
    for derivation in derivations:
        for column in derivation.columns:
            forms = [derivation.underlying, *(step.form for step in column.steps)]
            for index, step in enumerate(column.steps):
                for position in step.blocked[:1]:
                    site = BlockedSite(derivation.rules[index], forms[index], position)
                    sites.setdefault(index, site)
    return [sites[index] for index in sorted(sites)]
