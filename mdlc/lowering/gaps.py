"""Reading a word as segments and the gaps between them, for constraints with syllable edges.

The conditions of a gap are a set of `AT_WORD_EDGE`, `AT_BOUNDARY` and `AT_SYLLABLE_EDGE`.
"""

from collections.abc import Iterator, Sequence

from mdlc.lowering.patterns import (
    AT_SYLLABLE_EDGE,
    BOUNDARY,
    SYLLABLE_EDGE,
    GraphBuilder,
    MatchState,
    PatternMatcher,
    PatternSymbols,
)
from mdlc.lowering.syllables import build_syllabifier
from mdlc.model.bundle import Mark, Pattern, iterate_atoms, iterate_bundles
from mdlc.model.table import Table, iterate_rows, split_segments


def has_syllable_edge(pattern: Pattern) -> bool:
    return Mark.SYLLABLE in iterate_atoms(pattern)


class SyllableReader:
    """Runs the syllabifier from state 0, and guesses whether an edge follows each segment."""

    def __init__(self, table: Table) -> None:
        syllabifier = build_syllabifier(table)
        self.classes = syllabifier.classes
        self._arcs = list(map(dict, syllabifier.arcs))
        self._final = syllabifier.final
        self._symbols = PatternSymbols({}, self.classes).list_segment_symbols(len(table.segments))

    def read_segment(self, state: int, row: int) -> Iterator[tuple[int, int]]:
        """Yield each next state, with 0 or `AT_SYLLABLE_EDGE` for the gap after the segment."""
        if (following := self._arcs[state].get(self._symbols[row])) is not None:
            yield following, 0
            if (after_edge := self._arcs[following].get(SYLLABLE_EDGE)) is not None:
                yield after_edge, AT_SYLLABLE_EDGE

    def read_boundary(self, state: int) -> int | None:
        return self._arcs[state].get(BOUNDARY)

    def is_final(self, state: int) -> bool:
        return state in self._final


class GapMatcher:
    """Finds the gaps where a match of one pattern ends. It reads a gap, a segment, a gap…"""

    def __init__(
        self, table: Table, pattern: Pattern, subsets: Sequence[int] = (), mirrored: bool = False
    ) -> None:
        """Its classes of segments cut no set of `subsets`."""
        matched = map(table.matching, iterate_bundles(pattern))
        classes = split_segments(table.everything, [*subsets, *matched])
        symbols = PatternSymbols({}, classes, mirrored)
        builder = GraphBuilder(symbols)
        builder.add_pattern(pattern, table.matching)
        self._matcher = PatternMatcher(builder.build_graph())
        self._first_class = symbols.first_class
        self.initial = self._matcher.start_matches()
        self.rows = [next(iterate_rows(members)) for members in classes]
        """One row of each class."""
        self.segment_classes = [
            symbol - self._first_class
            for symbol in symbols.list_segment_symbols(len(table.segments))
        ]

    def read_gap(self, state: MatchState, conditions: int) -> MatchState:
        for symbol in iterate_rows(conditions):
            state = self._matcher.read_symbol(state, symbol)
        return state

    def read_segment(self, state: MatchState, segment_class: int) -> MatchState:
        following = self._matcher.read_symbol(state, self._first_class + segment_class)
        return MatchState(following.threads | self.initial.threads, 0)

    def is_match(self, state: MatchState) -> bool:
        return bool(self._matcher.get_matches(state))
