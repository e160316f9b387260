"""The contexts of a faithfulness clause that name a syllable edge of the input.

The input is syllabified first. Each side then reads it as tokens: a segment or the end, with the
conditions of the gap before it.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from mdlc.automata.acceptors import Acceptor, build_acceptor, compute_path_labels
from mdlc.automata.dfa import WorkBudget, explore_states
from mdlc.automata.edits import Flags
from mdlc.automata.transducer import BOUNDARY_SYMBOL, END_SYMBOL, LABEL, TARGET, Ints, unpack_forms
from mdlc.lowering.context import MAX_CONTEXT_STATES
from mdlc.lowering.gaps import GapMatcher, SyllableReader
from mdlc.lowering.patterns import AT_BOUNDARY, AT_SYLLABLE_EDGE, AT_WORD_EDGE, MatchState
from mdlc.model.bundle import Pattern
from mdlc.model.diagnostic import LimitError
from mdlc.model.form import BOUNDARY, END, FIRST, Form, segment_form, segment_row
from mdlc.model.syllables import get_syllables
from mdlc.model.table import Table, iterate_rows

CONDITION_SETS = 8
"""A token is `CONDITION_SETS * symbol + conditions`."""
WORD_EDGE_CONDITIONS = AT_WORD_EDGE | AT_SYLLABLE_EDGE


class SyllableContext(NamedTuple):
    table: Table
    acceptor: Acceptor
    """Over tokens. A label says whether the context holds in the token's gap."""

    @property
    def state_count(self) -> int:
        return len(self.acceptor.automaton.first) - 1

    def read_token(self, state: int, symbol: int, conditions: int) -> tuple[int, int]:
        """Return the next state and the label."""
        classes, (first, arcs) = self.acceptor
        arc = arcs[first[state] + classes[CONDITION_SETS * symbol + conditions]]
        return int(arc[TARGET]), int(arc[LABEL])


@lru_cache(maxsize=256)
def lower_syllable_context(table: Table, pattern: Pattern, is_right: bool) -> SyllableContext:
    """The right context reads the tokens backwards."""
    matcher = GapMatcher(table, pattern, mirrored=is_right)

    def read_token(state: MatchState, segment_class: int, gap: int) -> tuple[int, MatchState]:
        is_end = segment_class < 0
        if is_right:
            state = matcher.initial if is_end else matcher.read_segment(state, segment_class)
            state = matcher.read_gap(state, gap)
            return matcher.is_match(state), state
        state = matcher.read_gap(state, gap)
        following = matcher.initial if is_end else matcher.read_segment(state, segment_class)
        return matcher.is_match(state), following

    def list_arcs(state: MatchState) -> Iterator[tuple[int, MatchState]]:
        for segment_class in range(-1, len(matcher.rows)):
            yield from (read_token(state, segment_class, gap) for gap in range(CONDITION_SETS))

    budget = WorkBudget(MAX_CONTEXT_STATES * CONDITION_SETS * (len(matcher.rows) + 1))
    try:
        arcs = np.array(explore_states(matcher.initial, list_arcs, lambda _: True, budget).arcs)
    except LimitError:
        raise LimitError(
            f"this context needs an automaton of more than {MAX_CONTEXT_STATES:,} states",
            hint="shorten it, or use fewer wide bundles such as `[]`",
        ) from None
    symbol_classes = np.array([*[-1] * FIRST, *matcher.segment_classes]) + 1
    classes = np.add.outer(CONDITION_SETS * symbol_classes, np.arange(CONDITION_SETS))
    acceptor = build_acceptor(classes.ravel().astype(np.int32), arcs[..., 1], arcs[..., 0])
    return SyllableContext(table, acceptor)


def match_syllable_contexts(left: SyllableContext, right: SyllableContext, symbols: Ints) -> Flags:
    """Return whether both hold around each symbol, and then around the gap before each."""
    is_token = symbols != BOUNDARY_SYMBOL
    indices = np.cumsum(is_token) - is_token
    ends = symbols[is_token] == END_SYMBOL
    conditions = np.where(ends | np.roll(ends, 1), WORD_EDGE_CONDITIONS, 0)
    conditions[indices[~is_token]] |= AT_BOUNDARY
    conditions[indices[_list_syllable_edges(left.table, symbols)]] |= AT_SYLLABLE_EDGE
    tokens = (CONDITION_SETS * symbols[is_token] + conditions).astype(np.int32)
    before = compute_path_labels(left.acceptor, tokens)
    after = compute_path_labels(right.acceptor, tokens[::-1].copy())[::-1]
    return (before & np.stack([np.roll(after, -1), after]))[:, indices] > 0


def _list_syllable_edges(table: Table, symbols: Ints) -> list[int]:
    """Return the index of each symbol that directly follows an edge between two syllables."""
    reader, syllables = SyllableReader(table), get_syllables(table)
    assert syllables is not None
    nuclei = re.escape("".join(map(segment_form, iterate_rows(table.matching(syllables.nucleus)))))
    if not nuclei:
        return []

    @cache
    def find_edge(stretch: Form) -> int:
        """`stretch` runs from one nucleus to the next, and so has exactly one edge."""
        guesses = [(0, 0)]
        for end, symbol in enumerate(stretch, 1):
            if symbol == BOUNDARY:
                moved = ((reader.read_boundary(state), index) for state, index in guesses)
                guesses = [(state, index) for state, index in moved if state is not None]
            else:
                guesses = [
                    (following, end if edge else index)
                    for state, index in guesses
                    for following, edge in reader.read_segment(state, segment_row(symbol))
                ]
        return next(index for state, index in guesses if reader.is_final(state))

    stretches = re.finditer(
        f"(?=([{nuclei}][^{nuclei}{END}]*+[{nuclei}]))", END.join(unpack_forms(symbols))
    )
    return [stretch.start() + find_edge(stretch[1]) for stretch in stretches]
