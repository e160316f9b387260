"""Syllabification as a deterministic acceptor of words whose syllable edges are written in.

Each word has exactly one accepted syllabification. A caller guesses `SYLLABLE_EDGE` before each
symbol, and the rest of the word confirms one guess.
"""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from mdlc.automata.dfa import WorkBudget, build_minimal_dfa, explore_states, reverse_automaton
from mdlc.lowering.patterns import (
    BOUNDARY,
    SYLLABLE_EDGE,
    GraphBuilder,
    MatchState,
    PatternMatcher,
    PatternSymbols,
)
from mdlc.model.bundle import iterate_bundles
from mdlc.model.diagnostic import LimitError, MdlError
from mdlc.model.syllables import get_syllables
from mdlc.model.table import Table, split_segments
from mdlc.model.variables import iterate_bindings, match_segments

MAX_SYLLABIFIER_ARCS = 100_000


class Syllabifier(NamedTuple):
    """State 0 is initial. Only edges between two syllables are written, not those of the word.

    An edge directly follows the segment before it in the word, and so precedes a boundary.
    """

    classes: tuple[int, ...]
    """A partition of the segments; class `i` is read as symbol `first_class + i`."""
    first_class: int
    arcs: tuple[tuple[tuple[int, int], ...], ...]
    """For each state, pairs of a symbol (a class, `BOUNDARY` or `SYLLABLE_EDGE`) and a target."""
    final: frozenset[int]


class _State(NamedTuple):
    after_nucleus: bool
    longer_onsets: MatchState
    """Those that began before the edge, none of which may match at the next nucleus."""
    onset: MatchState | None = None
    """The one that began at the edge; None before the edge."""
    onset_is_empty: bool = False
    at_gap_start: bool = False


@lru_cache(maxsize=32)
def build_syllabifier(table: Table, mirrored: bool = False) -> Syllabifier:
    """If `mirrored`, it reads each word from its end."""
    if (syllables := get_syllables(table)) is None:
        raise MdlError(
            "`.` needs syllables, and this table has no feature that marks a nucleus",
            hint="add `syllables { nucleus = V, onset = C }`, with classes of your own",
        )
    bundles = list(iterate_bundles(syllables.onset))
    matches = [partial(match_segments, table, binding=b) for b in iterate_bindings(table, bundles)]
    nuclei = table.matching(syllables.nucleus)
    subsets = [nuclei, *(match(bundle) & ~nuclei for match in matches for bundle in bundles)]
    symbols = PatternSymbols({}, split_segments(table.everything, subsets))
    builder = GraphBuilder(symbols)
    for match in matches:
        builder.add_pattern(syllables.onset, match)
    matcher = PatternMatcher(builder.build_graph())
    no_matches = matcher.start_matches(0)
    list_arcs = partial(_list_arcs, matcher, symbols, symbols.encode_segments(nuclei))
    budget = WorkBudget(MAX_SYLLABIFIER_ARCS)
    try:
        automaton = explore_states(
            _State(False, no_matches), list_arcs, lambda state: state.onset is None, budget
        )
        dfa = build_minimal_dfa(reverse_automaton(automaton) if mirrored else automaton, budget)
    except LimitError:
        raise LimitError(
            f"the onset of `syllables` needs more than {MAX_SYLLABIFIER_ARCS:,} arcs",
            hint="shorten the pattern of the onset",
        ) from None
    arcs = tuple(tuple(row) for row in dfa.arcs)
    return Syllabifier(tuple(symbols.classes), symbols.first_class, arcs, dfa.final)


def _list_arcs(
    matcher: PatternMatcher, symbols: PatternSymbols, nuclei: int, state: _State
) -> Iterator[tuple[int, _State]]:
    longer, onset, fresh = state.longer_onsets, state.onset, matcher.start_matches()
    if state.at_gap_start:
        yield SYLLABLE_EDGE, _State(True, longer, fresh, onset_is_empty=True)
        longer = MatchState(longer.threads | fresh.threads, 0)
    for symbol in (
        BOUNDARY,
        *range(symbols.first_class, symbols.first_class + len(symbols.classes)),
    ):
        if not nuclei >> symbol & 1:
            yield (
                symbol,
                _State(
                    state.after_nucleus,
                    matcher.read_symbol(longer, symbol),
                    onset and matcher.read_symbol(onset, symbol),
                    state.onset_is_empty and symbol == BOUNDARY,
                    state.after_nucleus and onset is None and symbol != BOUNDARY,
                ),
            )
        elif not state.after_nucleus or (
            onset is not None
            and (state.onset_is_empty or matcher.get_matches(onset))
            and not matcher.get_matches(longer)
        ):
            yield symbol, _State(True, matcher.start_matches(0), at_gap_start=True)
