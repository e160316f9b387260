"""Any rule as a short stack of transducers, the first of which carries the labels of its sites.

A rule over one segment whose contexts are plain is one bimachine (`rule.py`). Any other is a marker
of sites (`marker.py`) and then their writers (`writer.py`).
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

import numpy as np

from mdlc.automata.dfa import WorkBudget
from mdlc.automata.transducer import (
    INPUT,
    INSERTED,
    NOTHING,
    OUTPUT,
    SOURCE,
    TARGET,
    Transducer,
    build_transducer,
)
from mdlc.lowering.rule import lower_blocked_sites, lower_rule
from mdlc.model.alphabet import Alphabet
from mdlc.model.diagnostic import LimitError
from mdlc.model.form import FIRST
from mdlc.model.rule import Rule
from mdlc.model.table import Table, iterate_rows
from mdlc.model.variables import uses_nodes
lazy from mdlc.lowering.marker import MAX_RULE_ARCS, build_marker_arcs
lazy from mdlc.lowering.shape import ReducedRule, reduce_rule
lazy from mdlc.lowering.writer import build_writer_layers

LARGE_TABLE_SIZE = 64
"""Past this many segments, a marker and its writers cover only those that the input holds."""


def lower_layers(
    table: Table, rule: Rule, alphabet: Alphabet, segments: int | None = None
) -> tuple[Transducer, ...]:
    """The layers read at least the set `segments`, by default all, and keep every bracket."""
    with _name_rule_in_errors(rule):
        if is_bimachine(table, rule, alphabet):
            return (_pass_brackets(lower_rule(table, rule), alphabet),)
        return _lower_general(table, rule, alphabet, *_get_key(table, rule, alphabet, segments))


def lower_blocked_marker(
    table: Table, rule: Rule, alphabet: Alphabet, segments: int | None = None
) -> Transducer:
    """Changes nothing, and labels the first segment of each blocked site `APPLIED`."""
    with _name_rule_in_errors(rule):
        if is_bimachine(table, rule, alphabet):
            return _pass_brackets(lower_blocked_sites(table, rule), alphabet)
        key = _get_key(table, rule, alphabet, segments)
        reduced = reduce_rule(table, rule, alphabet, *key, True, WorkBudget(MAX_RULE_ARCS))
        marker = _expand_marker(reduced, alphabet)
        marker.arcs[:, INSERTED] = NOTHING
        return marker


def is_bimachine(table: Table, rule: Rule, alphabet: Alphabet) -> bool:
    if alphabet.tags and (rule.focus is None or rule.exception_tag in alphabet.tags):
        return False
    return _is_plain(table, rule)


@lru_cache(maxsize=8192)
def _is_plain(table: Table, rule: Rule) -> bool:
    return not (
        rule.has_sequence
        or rule.unless
        or rule.mentioned_tags
        or rule.uses_syllables
        or uses_nodes(table, rule.bundles())
    )


def collect_written_segments(table: Table, layers: Sequence[Transducer], segments: int) -> int:
    """Return the set of segments that `layers` may write when their input holds `segments`."""
    for layer in layers:
        absent = [FIRST + row for row in iterate_rows(table.everything & ~segments)]
        arcs = layer.arcs[~np.isin(layer.arcs[:, INPUT], absent)]
        rows = np.unique(arcs[:, INSERTED : OUTPUT + 1]) - FIRST
        segments = sum(1 << row for row in rows.tolist() if 0 <= row < len(table.segments))
    return segments


def _get_key(
    table: Table, rule: Rule, alphabet: Alphabet, segments: int | None
) -> tuple[str | None, int]:
    """Return the exception tag, which a rule's hash ignores, and the segments to cover."""
    is_whole = segments is None or len(table.segments) <= LARGE_TABLE_SIZE
    exception_tag = rule.exception_tag if rule.exception_tag in alphabet.tags else None
    return exception_tag, table.everything if is_whole else segments or 1


@contextmanager
def _name_rule_in_errors(rule: Rule) -> Iterator[None]:
    try:
        yield
    except LimitError as error:
        message = error.diagnostic.message
        if rule.name is not None:
            message = message.replace("this rule", f"the rule `{rule.name}`", 1)
        raise LimitError(message, rule.span, error.diagnostic.hint) from None


@lru_cache(maxsize=1024)
def _lower_general(
    table: Table, rule: Rule, alphabet: Alphabet, exception_tag: str | None, segments: int
) -> tuple[Transducer, ...]:
    budget = WorkBudget(MAX_RULE_ARCS)
    reduced = reduce_rule(table, rule, alphabet, exception_tag, segments, False, budget)
    writers = build_writer_layers(table, reduced.rewrites, alphabet, list(reduced.kinds))
    return _expand_marker(reduced, alphabet), *writers


def _expand_marker(reduced: ReducedRule, alphabet: Alphabet) -> Transducer:
    """Repeat each arc for every symbol of its kind."""
    by_kind, state_count = build_marker_arcs(reduced.shape)
    symbols, kinds = np.array(list(reduced.kinds.items())).T
    WorkBudget(4 * MAX_RULE_ARCS).charge_arcs(int(np.bincount(kinds)[by_kind[:, INPUT]].sum()))
    rows, columns = np.nonzero(by_kind[:, INPUT, None] == kinds)
    arcs = by_kind[rows]
    arcs[:, INPUT] = arcs[:, OUTPUT] = symbols[columns]
    arcs[arcs[:, INSERTED] != NOTHING, INSERTED] += alphabet.size
    return build_transducer(arcs, state_count)


def _pass_brackets(transducer: Transducer, alphabet: Alphabet) -> Transducer:
    """Add a loop for each bracket at every state."""
    if not alphabet.tags:
        return transducer
    state_count, symbols = len(transducer.first) - 1, alphabet.tag_symbols
    loops = np.full((state_count * len(symbols), TARGET + 1), NOTHING, np.int32)
    loops[:, SOURCE] = loops[:, TARGET] = np.repeat(np.arange(state_count), len(symbols))
    loops[:, INPUT] = loops[:, OUTPUT] = np.tile(symbols, state_count)
    return build_transducer(np.concatenate([transducer.arcs, loops]), state_count)
