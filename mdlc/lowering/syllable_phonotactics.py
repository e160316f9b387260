"""A phonotactic with syllable edges, as a deterministic acceptor that counts violations.

Whether a gap is a syllable edge depends on what follows it. So the edges are guessed, and the
weighted subset construction (Mohri 1997) delays each violation until all surviving guesses have it.
"""

from collections.abc import Iterator

from mdlc.automata.dfa import WorkBudget, explore_states
from mdlc.lowering.context import MAX_CONTEXT_STATES
from mdlc.lowering.gaps import GapMatcher, SyllableReader
from mdlc.lowering.patterns import AT_BOUNDARY, AT_SYLLABLE_EDGE, AT_WORD_EDGE, MatchState
from mdlc.model.bundle import Pattern
from mdlc.model.diagnostic import LimitError
from mdlc.model.form import FIRST
from mdlc.model.table import Table

type CountingArcs = list[list[tuple[int, int]]]
"""By state: a target and a violation count for the end, a boundary, silence and each class."""

type _Guess = tuple[int, MatchState, int]
"""The state of the syllabifier, that of the matcher, and the conditions of the current gap."""
type _Subset = frozenset[tuple[_Guess, int]]
"""Each guess with its violations that are not yet counted."""

_MAX_DELAYED_VIOLATIONS = 32


def build_syllable_phonotactic(table: Table, pattern: Pattern) -> tuple[list[int], CountingArcs]:
    """Return the class of each symbol, and arcs that count the gaps where `pattern` ends."""
    reader = SyllableReader(table)
    matcher = GapMatcher(table, pattern, reader.classes)
    start = (0, matcher.initial, AT_WORD_EDGE | AT_SYLLABLE_EDGE)
    initial: _Subset = frozenset([(start, 0)])

    def read_boundary(subset: _Subset) -> Iterator[tuple[_Guess, int]]:
        for (syllables, state, conditions), count in subset:
            if (following := reader.read_boundary(syllables)) is not None:
                yield (following, state, conditions | AT_BOUNDARY), count

    def read_segment(subset: _Subset, segment_class: int) -> Iterator[tuple[_Guess, int]]:
        for (syllables, state, conditions), count in subset:
            state = matcher.read_gap(state, conditions)
            count += matcher.is_match(state)
            state = matcher.read_segment(state, segment_class)
            for following, edge in reader.read_segment(syllables, matcher.rows[segment_class]):
                yield (following, state, edge), count

    def list_arcs(subset: _Subset) -> Iterator[tuple[int, _Subset]]:
        closings = (
            count + matcher.is_match(matcher.read_gap(state, conditions | start[2]))
            for (syllables, state, conditions), count in subset
            if reader.is_final(syllables)
        )
        yield min(closings), initial
        yield _count_certain_violations(list(read_boundary(subset)))
        yield 0, subset
        for segment_class in range(len(matcher.rows)):
            yield _count_certain_violations(list(read_segment(subset, segment_class)))

    budget = WorkBudget(MAX_CONTEXT_STATES * (len(matcher.rows) + 3))
    try:
        automaton = explore_states(initial, list_arcs, lambda _: True, budget)
    except LimitError:
        raise LimitError(
            f"with its syllable edges, this pattern needs more than {MAX_CONTEXT_STATES:,} states",
            hint="shorten it, or remove a star from it or from the onset of `syllables`",
        ) from None
    classes = [*range(FIRST), *(FIRST + number for number in matcher.segment_classes)]
    return classes, [[(target, count) for count, target in row] for row in automaton.arcs]


def _count_certain_violations(guesses: list[tuple[_Guess, int]]) -> tuple[int, _Subset]:
    counts = [count for _, count in guesses]
    certain = min(counts)
    if max(counts) - certain > _MAX_DELAYED_VIOLATIONS:
        raise LimitError(f"more than {_MAX_DELAYED_VIOLATIONS} violations are delayed")
    return certain, frozenset((guess, count - certain) for guess, count in guesses)
