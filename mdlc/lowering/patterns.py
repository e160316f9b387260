"""Patterns with tags and syllable edges, matched by a lazily determinised automaton.

`#`, `+` and `.` are conditions on a whole gap between two segments, and the empty morphemes of that
gap may be read before the symbol that meets a condition. So a thread may pass a condition on
credit: it dies if the condition is still pending when the next segment is read.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from mdlc.model.alphabet import Bracket
from mdlc.model.bundle import Bundle, Mark, Maybe, OneOf, Pattern, Star, Tag
from mdlc.model.table import iterate_rows

END, BOUNDARY, SYLLABLE_EDGE, FIRST_BRACKET = range(4)
"""The symbols that patterns read. Classes of segments follow the brackets of the tags."""

AT_WORD_EDGE, AT_BOUNDARY, AT_SYLLABLE_EDGE = 1 << END, 1 << BOUNDARY, 1 << SYLLABLE_EDGE
"""Each condition is met by reading the symbol of its bit."""
_CONDITIONS = {Mark.EDGE: AT_WORD_EDGE, Mark.BOUNDARY: AT_BOUNDARY, Mark.SYLLABLE: AT_SYLLABLE_EDGE}


class PatternSymbols(NamedTuple):
    """How tags and segments are numbered, and in which direction they are read."""

    tag_numbers: Mapping[str, int]
    """From 1; number 0 stands for every tag that the patterns ignore."""
    classes: Sequence[int]
    mirrored: bool = False

    @property
    def first_class(self) -> int:
        return get_bracket_symbol(len(self.tag_numbers) + 1, Bracket.OPEN)

    def encode_segments(self, segments: int) -> int:
        """Return the set of symbols of the classes inside `segments`."""
        numbered = enumerate(self.classes, self.first_class)
        return sum(1 << symbol for symbol, members in numbered if members & segments)

    def list_segment_symbols(self, segment_count: int) -> list[int]:
        """Return the symbol of each row's class."""
        symbols = [0] * segment_count
        for symbol, members in enumerate(self.classes, self.first_class):
            for row in iterate_rows(members):
                symbols[row] = symbol
        return symbols


def get_bracket_symbol(tag_number: int, bracket: Bracket) -> int:
    return FIRST_BRACKET + len(Bracket) * tag_number + bracket


class PatternGraph(NamedTuple):
    """Thompson's construction for several patterns. Sets of symbols are bit masks."""

    reads: tuple[tuple[int, int, int], ...]
    """Source, symbols and target."""
    jumps: tuple[tuple[int, int, int], ...]
    """Source, conditions and target."""
    exits: tuple[tuple[int, int], ...]
    """A node inside a tagged morpheme, and the brackets that a thread cannot pass over there."""
    bounds: tuple[tuple[int, int], ...]
    """The first and the last node of each pattern; its other nodes lie between them."""
    first_class: int


class GraphBuilder:
    def __init__(self, symbols: PatternSymbols) -> None:
        self._symbols = symbols
        self._node_count = 0
        self._reads: list[tuple[int, int, int]] = []
        self._jumps: list[tuple[int, int, int]] = []
        self._exits: list[tuple[int, int]] = []
        self._bounds: list[tuple[int, int]] = []

    def add_pattern(self, pattern: Pattern, match: Callable[[Bundle], int]) -> int:
        """Add `pattern`, whose bundles `match` turns into sets of segments; return its index."""
        first = self._add_node()
        end = self._add_items(pattern, first, match)
        self._jumps.append((end, 0, last := self._add_node()))
        self._bounds.append((first, last))
        return len(self._bounds) - 1

    def build_graph(self) -> PatternGraph:
        return PatternGraph(
            tuple(self._reads),
            tuple(self._jumps),
            tuple(self._exits),
            tuple(self._bounds),
            self._symbols.first_class,
        )

    def _add_node(self) -> int:
        self._node_count += 1
        return self._node_count - 1

    def _add_items(self, pattern: Pattern, node: int, match: Callable[[Bundle], int]) -> int:
        for item in pattern[:: -1 if self._symbols.mirrored else 1]:
            source, node = node, self._add_node()
            match item:
                case Bundle():
                    self._reads.append((source, self._symbols.encode_segments(match(item)), node))
                case Star(bundle):
                    self._jumps.append((source, 0, node))
                    self._reads.append((node, self._symbols.encode_segments(match(bundle)), node))
                case Mark():
                    self._jumps.append((source, _CONDITIONS[item], node))
                case Tag(name) if name in self._symbols.tag_numbers:
                    self._add_morpheme(self._symbols.tag_numbers[name], source, node)
                case Maybe() | OneOf():
                    for items in item.alternatives if isinstance(item, OneOf) else ((), item.items):
                        self._jumps.append((self._add_items(items, source, match), 0, node))
        return node

    def _add_morpheme(self, tag_number: int, source: int, target: int) -> None:
        opening, closing = (
            sum(1 << get_bracket_symbol(tag_number, bracket) for bracket in brackets)
            for brackets in (
                (Bracket.OPEN, Bracket.OPEN_EMPTY),
                (Bracket.CLOSE, Bracket.CLOSE_EMPTY),
            )[:: -1 if self._symbols.mirrored else 1]
        )
        inside = self._add_node()
        self._reads.append((source, opening, inside))
        self._reads.append((inside, self._symbols.encode_segments(-1), inside))
        self._reads.append((inside, closing, target))
        self._exits.append((inside, closing))


Threads = frozenset[tuple[int, int]]
"""Pairs of a node and its pending conditions."""


class MatchState(NamedTuple):
    threads: Threads
    conditions: int
    """Those that the current gap is known to meet."""


class PatternMatcher:
    """Matches begin only at `start_matches`. The subclasses differ in where they begin and end."""

    def __init__(self, graph: PatternGraph) -> None:
        self.graph = graph
        self._reads = defaultdict(list)
        self._jumps = defaultdict(list)
        for source, symbols, target in graph.reads:
            self._reads[source].append((symbols, target))
        self._relevant = 0
        for source, conditions, target in graph.jumps:
            self._jumps[source].append((conditions, target))
            self._relevant |= conditions
        self._exits = dict(graph.exits)
        self._last_nodes = {last: index for index, (_, last) in enumerate(graph.bounds)}
        self._steps: dict[tuple[MatchState, int], MatchState] = {}

    def start_matches(self, patterns: int = -1, conditions: int = 0) -> MatchState:
        """Begin the patterns whose bits are set in `patterns`, in a gap that meets `conditions`."""
        numbered = enumerate(self.graph.bounds)
        threads = [(first, 0) for index, (first, _) in numbered if patterns >> index & 1]
        return self._follow_jumps(threads, conditions & self._relevant)

    def read_symbol(self, state: MatchState, symbol: int) -> MatchState:
        if (following := self._steps.get((state, symbol))) is None:
            following = self._steps[state, symbol] = self._compute_step(state, symbol)
        return following

    def get_matches(self, state: MatchState) -> int:
        """Return the set of patterns that have a match ending here."""
        last_nodes = self._last_nodes
        return sum(
            1 << last_nodes[node]
            for node, pending in state.threads
            if not pending and node in last_nodes
        )

    def _compute_step(self, state: MatchState, symbol: int) -> MatchState:
        if symbol < FIRST_BRACKET:
            met = 1 << symbol & self._relevant
            threads = frozenset((node, pending & ~met) for node, pending in state.threads)
            return MatchState(threads, state.conditions | met)
        is_segment = symbol >= self.graph.first_class
        following = [
            (target, pending)
            for node, pending in state.threads
            if not (is_segment and pending)
            for symbols, target in self._reads.get(node, ())
            if symbols >> symbol & 1
        ]
        if is_segment:
            return self._follow_jumps(following, 0)
        following += (t for t in state.threads if not self._exits.get(t[0], 0) >> symbol & 1)
        return self._follow_jumps(following, state.conditions)

    def _follow_jumps(self, threads: list[tuple[int, int]], conditions: int) -> MatchState:
        """Follow the jumps, and keep only the threads that can read or accept."""
        seen = set(threads)
        for node, pending in threads:
            for required, target in self._jumps.get(node, ()):
                if (thread := (target, pending | required & ~conditions)) not in seen:
                    seen.add(thread)
                    threads.append(thread)
        kept = (t for t in seen if t[0] in self._reads or t[0] in self._last_nodes)
        return MatchState(frozenset(kept), conditions)


class SuffixMatcher(PatternMatcher):
    """Matches may begin in any gap: the context that is read before the focus."""

    def __init__(self, graph: PatternGraph) -> None:
        super().__init__(graph)
        self._restart = self.start_matches().threads

    def _compute_step(self, state: MatchState, symbol: int) -> MatchState:
        threads, conditions = super()._compute_step(state, symbol)
        if symbol >= self.graph.first_class:
            threads |= self._restart
        # `#` before the focus is the edge at which reading began, so it is never met later.
        return MatchState(frozenset(t for t in threads if not t[1] & AT_WORD_EDGE), conditions)


class PrefixMatcher(PatternMatcher):
    """A match, once found, is kept to the end of the word: the context after the focus."""

    def restrict_patterns(self, state: MatchState, patterns: int) -> MatchState:
        """Drop the threads of the patterns whose bits are clear in `patterns`."""
        bounds = [self.graph.bounds[index] for index in iterate_rows(patterns)]
        kept = (t for t in state.threads if any(first <= t[0] <= last for first, last in bounds))
        return MatchState(frozenset(kept), state.conditions)

    def _compute_step(self, state: MatchState, symbol: int) -> MatchState:
        following = super()._compute_step(state, symbol)
        matches = self.get_matches(state) | self.get_matches(following)
        if matches:
            others = (1 << len(self.graph.bounds)) - 1 & ~matches
            threads, conditions = self.restrict_patterns(following, others)
            finished = ((self.graph.bounds[index][1], 0) for index in iterate_rows(matches))
            return MatchState(threads.union(finished), conditions)
        return following
