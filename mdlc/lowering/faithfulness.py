"""Faithfulness clauses as flags over kinds of site.

Contexts look at the input alone, so an acceptor each way sorts an input's segments and gaps into
kinds before EVAL runs, and contexts add nothing to the states that it searches.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mdlc.automata.acceptors import Acceptor, build_acceptor, compute_path_labels
from mdlc.automata.edits import Edits, Flags
from mdlc.automata.harmony import Sites
from mdlc.automata.transducer import BOUNDARY_SYMBOL, END_SYMBOL, NOTHING, Ints
from mdlc.lowering.context import build_context_automaton, mirror_pattern
from mdlc.lowering.gaps import has_syllable_edge
from mdlc.lowering.syllable_contexts import (
    SyllableContext,
    lower_syllable_context,
    match_syllable_contexts,
)
from mdlc.model.bundle import Bundle, Pattern
from mdlc.model.constraint import IDENT_FEATURES, Clause, Constraint, Edit, Gen, get_clauses
from mdlc.model.form import FIRST
from mdlc.model.table import Table, iterate_rows

type Context = Acceptor | SyllableContext


class Fidelity(NamedTuple):
    """One clause."""

    sources: Flags
    """By symbol, and last for a gap."""
    results: Flags
    """By symbol; the end symbol stands for a deletion."""
    contexts: tuple[Context, Context] | None
    """The right one reads backwards."""


def segment_flags(table: Table, segments: int) -> Flags:
    """By symbol."""
    flags = np.zeros(FIRST + len(table.segments), np.bool_)
    flags[FIRST:][list(iterate_rows(segments))] = True
    return flags


def lower_faith(table: Table) -> Fidelity:
    anything = segment_flags(table, table.everything)
    results = anything.copy()
    results[END_SYMBOL] = True
    return Fidelity(np.append(anything, True), results, None)


def list_clauses(table: Table, constraint: Constraint) -> tuple[Clause, ...]:
    """Return the clauses of `constraint`; for `Ident` alone, one for each value that can change."""
    if constraint != IDENT_FEATURES:
        return get_clauses(constraint)
    values = (Bundle((s,)) for s, rows in table.having.items() if 0 < rows < table.everything)
    return tuple(Edit(value, value, outside=True) for value in values)


def lower_edit(table: Table, edit: Edit) -> Fidelity:
    def get_members(bundle: Bundle | None) -> int:
        return 0 if bundle is None else table.matching(bundle)

    sources = np.append(segment_flags(table, get_members(edit.source)), edit.source is None)
    written = (
        table.everything & ~get_members(edit.result) if edit.outside else get_members(edit.result)
    )
    results = segment_flags(table, written)
    results[END_SYMBOL] = edit.result is None
    if not edit.left and not edit.right:
        return Fidelity(sources, results, None)
    if has_syllable_edge(edit.left + edit.right):
        left = lower_syllable_context(table, edit.left, is_right=False)
        right = lower_syllable_context(table, edit.right, is_right=True)
        return Fidelity(sources, results, (left, right))
    contexts = _build_context(table, edit.left), _build_context(table, mirror_pattern(edit.right))
    return Fidelity(sources, results, contexts)


@lru_cache(maxsize=1024)
def _build_context(table: Table, pattern: Pattern) -> Acceptor:
    """A label says whether a match ends in the gap before the segment, or at the end."""
    classes, steps, accepts = (
        np.array(x, np.int32) for x in build_context_automaton(table, pattern)
    )
    labels = np.repeat(accepts[:, None], steps.shape[1], axis=1)
    labels[:, END_SYMBOL], steps[:, END_SYMBOL] = accepts[steps[:, END_SYMBOL]], 0
    return build_acceptor(classes, steps, labels)


@lru_cache(maxsize=16)
def _list_plain_sources(symbols: int) -> Ints:
    return np.array([*range(symbols), NOTHING], np.int32)


def build_plain_edits(table: Table, gen: Gen, clauses: Sequence[Fidelity]) -> Edits:
    """The edits where contexts are ignored: a symbol's kind is itself, and a gap's is the last."""
    symbols = FIRST + len(table.segments)
    site_matches = np.empty((symbols + 1, len(clauses)), np.bool_)
    penalised = np.empty((symbols, len(clauses)), np.bool_)
    for column, clause in enumerate(clauses):
        site_matches[:, column], penalised[:, column] = clause.sources, clause.results
    sources = _list_plain_sources(symbols)
    return Edits(sources, site_matches, penalised, gen.insert, gen.delete, gen.substitute)


def build_plain_sites(table: Table, symbols: Ints) -> Sites:
    return Sites(symbols, symbols, np.full(len(symbols), FIRST + len(table.segments), np.int32))


def split_sites_by_context(
    edits: Edits, sites: Sites, clauses: Sequence[Fidelity]
) -> tuple[Edits, Sites]:
    """Split the kinds of site by whether each clause's contexts hold."""
    kinds = np.stack([sites.segments, sites.gaps])
    sources, site_matches = edits.sources, edits.site_matches
    for column, clause in enumerate(clauses):
        if clause.contexts:
            split = 2 * kinds + (
                match_contexts(*clause.contexts, sites.symbols) & site_matches[kinds, column]
            )
            present = np.bincount(split.ravel()) > 0
            kinds = (np.cumsum(present, dtype=np.int32) - np.int32(1))[split]
            parents, holds = np.divmod(np.flatnonzero(present), 2)
            sources, site_matches = sources[parents], site_matches[parents]
            site_matches[:, column] = holds
    return edits._replace(sources=sources, site_matches=site_matches), Sites(sites.symbols, *kinds)


def match_contexts(left: Context, right: Context, symbols: Ints) -> Flags:
    """Whether both contexts hold around each symbol, and then around the gap before each."""
    if isinstance(left, SyllableContext) and isinstance(right, SyllableContext):
        return match_syllable_contexts(left, right, symbols)
    assert isinstance(left, Acceptor) and isinstance(right, Acceptor)
    before, after = (
        compute_path_labels(left, symbols),
        compute_path_labels(right, np.roll(symbols[::-1], -1)),
    )
    # Read backwards, the end of one form stands for the start of the next.
    after = np.roll(after, 1)[::-1]
    previous = np.arange(-1, len(symbols) - 1)
    previous -= symbols[previous] == BOUNDARY_SYMBOL
    return (before & np.stack([after, after[previous]])) > 0
