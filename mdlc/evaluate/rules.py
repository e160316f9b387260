"""Ordered rules, run backwards to parse and forwards to derive."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from mdlc.automata.chart import Query
from mdlc.automata.derivations import Derivations, find_derivations
from mdlc.automata.parses import Parses
from mdlc.automata.rewrite import Rewritten, run_rule
from mdlc.automata.transducer import (
    BOUNDARY_SYMBOL,
    END_SYMBOL,
    Floats,
    Ints,
    Longs,
    Packed,
    compute_offsets,
    compute_owners,
    filter_items,
    pack_forms,
    scatter_sequences,
    select_sequences,
)
from mdlc.lowering.cascade import lower_cascade
from mdlc.lowering.lexicon import encode_options, lower_lexicon
from mdlc.model.alphabet import build_alphabet
from mdlc.model.choices import Choices
from mdlc.model.form import FIRST, Form
from mdlc.model.lexicon import Input, Tags
from mdlc.model.rule import Direction, Rule, Rules
from mdlc.model.table import Table
lazy from mdlc.lowering.layers import LARGE_TABLE_SIZE, lower_blocked_marker, lower_layers


class RuleParser:
    def __init__(
        self, table: Table, rules: Rules, choices: Choices, words: Sequence[Form] | Packed
    ) -> None:
        self.lexicon = lower_lexicon(table, choices)
        self.cascade = lower_cascade(table, rules, choices)
        self.words = words if isinstance(words, Packed) else pack_forms(words)

    def near_cheapest(self, prices: Floats, margin: float, max_paths: int) -> Derivations:
        """Return up to `max_paths` derivations a word, within `margin` bits of its cheapest."""
        return find_derivations(
            Query(self.lexicon, self.cascade, self.words, prices, margin, max_paths)
        )

    def parse(self, prices: Floats) -> Parses:
        found, count = self.near_cheapest(prices, 0.0, 1), len(self.words.first) - 1
        bits = np.full(count, np.inf)
        bits[found.words] = found.bits
        return Parses(bits, scatter_sequences(found.options, found.words, count), np.zeros(count))


def apply_rule(
    table: Table, rule: Rule, forms: Packed, decisions: Packed | None = None, tags: Tags = ()
) -> Rewritten:
    """Apply a rule. An optional one takes decisions in its own direction, and then applies.

    `forms` and the results hold the brackets of the active `tags` (see `mdlc.model.alphabet`).
    """
    alphabet = build_alphabet(table, tags)
    marker, *writers = lower_layers(table, rule, alphabet, _find_segments(table, forms))
    backwards = rule.optional and rule.direction is Direction.RIGHT_TO_LEFT
    forms, labels = run_rule(marker, forms, decisions, backwards)
    for writer in writers:
        forms = run_rule(writer, forms).forms
    return Rewritten(forms, labels)


def label_blocked_sites(table: Table, rule: Rule, forms: Packed, tags: Tags = ()) -> Ints:
    """Return `APPLIED` for each symbol of `forms` that begins a blocked site, else `NOTHING`."""
    alphabet = build_alphabet(table, tags)
    marker = lower_blocked_marker(table, rule, alphabet, _find_segments(table, forms))
    return run_rule(marker, forms).labels


def _find_segments(table: Table, forms: Packed) -> int | None:
    if len(table.segments) <= LARGE_TABLE_SIZE:
        return None
    symbols = np.flatnonzero(np.bincount(forms.items)).tolist()
    return sum(1 << symbol for symbol in symbols) >> FIRST & table.everything


def build_inputs(table: Table, choices: Choices, options: Packed) -> Packed:
    """Return the underlying forms with brackets for `choices.active_tags`, for `apply_rule`."""
    if not choices.active_tags:
        return build_underlying_forms(choices, options)
    lexical = filter_items(options, options.items < len(choices.morphemes))
    texts = pack_forms([*encode_options(table, choices), ""])
    ends = np.insert(lexical.items, lexical.first[1:], len(choices.morphemes))
    pieces = select_sequences(texts, ends)
    first = pieces.first[lexical.first + np.arange(len(lexical.first))]
    keep = pieces.items != END_SYMBOL
    keep[first[1:] - 1] = True
    boundaries = np.flatnonzero(pieces.items == BOUNDARY_SYMBOL)
    words = np.searchsorted(first, boundaries, side="right")
    keep[boundaries[np.diff(words, prepend=0) > 0]] = False
    return filter_items(Packed(first, pieces.items), keep)


def mask_brackets(table: Table, forms: Packed) -> NDArray[np.bool_]:
    """Return False for each bracket in `forms`, and True for every other symbol."""
    return forms.items < FIRST + len(table.segments)


def remove_brackets(table: Table, forms: Packed) -> Packed:
    is_plain = mask_brackets(table, forms)
    return forms if is_plain.all() else filter_items(forms, is_plain)


def list_input_morphemes(choices: Choices, options: Packed, word: int) -> Input:
    """Return the morphemes of derivation number `word`, without the empty ones that lack tags."""
    taken = options.items[options.first[word] : options.first[word + 1]].tolist()
    morphemes = (
        choices.get_morpheme(option) for option in taken if option < len(choices.morphemes)
    )
    return tuple(morpheme for morpheme in morphemes if morpheme.form or morpheme.tags)


def build_underlying_forms(choices: Choices, options: Packed) -> Packed:
    """The segments of each derivation, with its morpheme boundaries and without tags."""
    return join_texts(choices.morphemes, select_nonempty_options(choices, options))


def select_nonempty_options(choices: Choices, options: Packed) -> Packed:
    """Return, for each derivation, the options that emit a nonempty morpheme."""
    is_nonempty = np.zeros(choices.first[-1], np.bool_)
    is_nonempty[: len(choices.morphemes)] = np.fromiter(map(bool, choices.morphemes), np.bool_)
    return filter_items(options, is_nonempty[options.items])


def join_texts(texts: Sequence[str], indices: Packed) -> Packed:
    """For each sequence of numbers, those texts with a boundary between two."""
    symbols = select_sequences(pack_forms(texts), indices.items)
    symbols.items[symbols.items == END_SYMBOL] = BOUNDARY_SYMBOL
    first = symbols.first[indices.first]
    silent = first[1:] == first[:-1]
    items = np.insert(symbols.items, first[:-1][silent], END_SYMBOL)
    first += compute_offsets(silent)
    items[first[1:] - 1] = END_SYMBOL
    return Packed(first, items)


def find_forms_with_label(label: int, before: Packed, after: Rewritten) -> Longs:
    """The numbers of the forms in which a rule did that at some site."""
    return np.flatnonzero(np.logical_or.reduceat(after.labels == label, before.first[:-1]))


def extract_decisions(rule: Rule, option: int | None, options: Packed) -> Packed | None:
    """What each derivation chose at the sites of one rule, in the rule's direction."""
    if option is None:
        return None
    first, items = filter_items(options, (options.items == option) | (options.items == option + 1))
    if rule.direction is Direction.RIGHT_TO_LEFT:
        mirror = (first[1:] + first[:-1] - 1)[compute_owners(Packed(first, items))]
        items = items[mirror - np.arange(len(items))]
    return Packed(first, items - option)


def replay_derivations(
    table: Table, rules: Rules, choices: Choices, options: Packed
) -> Iterator[Rewritten]:
    """The derivations' underlying forms, and then what each rule makes of them, without tags."""
    steps = replay_with_tags(table, rules, choices, options)
    if not choices.active_tags:
        yield from steps
        return
    is_plain = np.empty(0, np.bool_)
    for forms, labels in steps:
        yield Rewritten(remove_brackets(table, forms), labels[is_plain])
        is_plain = mask_brackets(table, forms)


def replay_with_tags(
    table: Table, rules: Rules, choices: Choices, options: Packed
) -> Iterator[Rewritten]:
    """As `replay_derivations`, but the forms keep the brackets of `choices.active_tags`."""
    step = Rewritten(build_inputs(table, choices, options), np.empty(0, np.int32))
    yield step
    for rule, option in zip(rules, choices.rule_options, strict=True):
        decisions = extract_decisions(rule, option, options)
        step = apply_rule(table, rule, step.forms, decisions, choices.active_tags)
        yield step
