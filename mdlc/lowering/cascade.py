"""Ordered rules as one stack of transducers."""

from functools import lru_cache

import numpy as np

from mdlc.automata.composed import Cascade
from mdlc.automata.transducer import (
    BOUNDARY_SYMBOL,
    INPUT,
    NOTHING,
    SOURCE,
    TARGET,
    Transducer,
    build_transducer,
)
from mdlc.lowering.layers import (
    LARGE_TABLE_SIZE,
    collect_written_segments,
    is_bimachine,
    lower_layers,
)
from mdlc.model.alphabet import Alphabet, build_alphabet
from mdlc.model.choices import Choices
from mdlc.model.form import collect_segments
from mdlc.model.rule import Rules
from mdlc.model.table import Table


def lower_cascade(table: Table, rules: Rules, choices: Choices) -> Cascade:
    """Without morphemes in `choices`, the cascade reads every segment of a large table too."""
    alphabet, segments = build_alphabet(table, choices.active_tags), None
    if len(table.segments) > LARGE_TABLE_SIZE and any(choices.morphemes):
        segments = _select_segments(table, rules, alphabet, choices)
    exempting = tuple(rule.exception_tag for rule in rules) if alphabet.tags else ()
    cascade, first_layers = _stack_rules(table, rules, alphabet, segments, exempting)
    options = cascade.options.copy()
    for layer, option in zip(first_layers, choices.rule_options, strict=True):
        options[layer] = NOTHING if option is None else option
    return cascade._replace(options=options)


def _select_segments(
    table: Table, rules: Rules, alphabet: Alphabet, choices: Choices
) -> int | None:
    """Return the lexicon's segments, or None if no rule's size depends on them."""
    if all(is_bimachine(table, rule, alphabet) for rule in rules):
        return None
    return collect_segments("".join(choices.morphemes))


@lru_cache(maxsize=256)
def _stack_rules(
    table: Table,
    rules: Rules,
    alphabet: Alphabet,
    segments: int | None,
    exception_tags: tuple[str | None, ...],  # Only a cache key: `rules` hash without names.
) -> tuple[Cascade, list[int]]:
    """Return the cascade, and the index of each rule's first layer."""
    layers, first_layers = [_build_first_boundary_dropper(alphabet)], []
    for rule in rules:
        first_layers.append(len(layers))
        layers += lower_layers(table, rule, alphabet, segments)
        if segments is not None:
            segments = collect_written_segments(table, layers[first_layers[-1] :], segments)
    if alphabet.tags:
        layers.append(_build_bracket_dropper(alphabet))
    return _stack_layers(layers, alphabet.size), first_layers


def _stack_layers(layers: list[Transducer], symbols: int) -> Cascade:
    arcs = np.concatenate([layer.arcs for layer in layers])
    firsts, initial, states, rows = [], [], 0, 0
    for layer in layers:
        arcs[rows : rows + len(layer.arcs), SOURCE :: TARGET - SOURCE] += states
        firsts.append(layer.first[:-1] + rows)
        initial.append(states)
        states += len(layer.first) - 1
        rows += len(layer.arcs)
    first = np.concatenate([*firsts, [rows]], dtype=np.int32)
    starts = np.array(initial, np.int32)
    keys = arcs[:, SOURCE].astype(np.int64) << 32 | arcs[:, INPUT]
    fanout = np.diff(np.flatnonzero(np.diff(keys, prepend=-1, append=-1))).max()
    options = np.full_like(starts, NOTHING)
    return Cascade(Transducer(first, arcs), starts, options, symbols, int(fanout))


@lru_cache(maxsize=16)
def _build_first_boundary_dropper(alphabet: Alphabet) -> Transducer:
    """The lexicon writes a boundary before every morpheme, but a word begins with none."""
    arcs = [
        (state, symbol, NOTHING, symbol, NOTHING, int(symbol >= BOUNDARY_SYMBOL))
        for state in (0, 1)
        for symbol in range(alphabet.size)
    ]
    arcs[BOUNDARY_SYMBOL] = (0, BOUNDARY_SYMBOL, NOTHING, NOTHING, NOTHING, 1)
    for symbol in alphabet.tag_symbols:
        arcs[symbol] = (0, symbol, NOTHING, symbol, NOTHING, 0)
    return build_transducer(np.array(arcs, np.int32), 2)


def _build_bracket_dropper(alphabet: Alphabet) -> Transducer:
    arcs = [
        (0, symbol, NOTHING, NOTHING if symbol in alphabet.tag_symbols else symbol, NOTHING, 0)
        for symbol in range(alphabet.size)
    ]
    return build_transducer(np.array(arcs, np.int32), 1)
