"""A pattern as a deterministic automaton that labels the ends of its matches.

Thompson's construction, then subsets, over classes of segments that the pattern treats alike.
Sets of nodes are integers, which keeps this cheap enough for a search's inner loop.
"""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from mdlc.model.bundle import Bundle, Mark, Maybe, OneOf, Pattern, Star
from mdlc.model.diagnostic import LimitError
from mdlc.model.form import FIRST
from mdlc.model.table import Table, iterate_rows, split_segments

MAX_CONTEXT_STATES = 4096

Steps = tuple[tuple[int, ...], ...]


class Context(NamedTuple):
    """State 0 stands at the edge of the word."""

    classes: tuple[int, ...]
    """The class of each symbol (a code point). `END` and `BOUNDARY` are classes 0 and 1."""
    steps: Steps
    """By state and class. Reading `END` or `BOUNDARY` consumes no segment, and loses no match."""
    accepts: tuple[int, ...]
    """For each state, bit `i` is set if a match of pattern `i` ends here."""

    def get_next_state(self, state: int, symbol: int) -> int:
        return self.steps[state][self.classes[symbol]]


def mirror_pattern(pattern: Pattern) -> Pattern:
    return tuple(
        Maybe(mirror_pattern(item.items))
        if isinstance(item, Maybe)
        else OneOf(tuple(map(mirror_pattern, item.alternatives)))
        if isinstance(item, OneOf)
        else item
        for item in reversed(pattern)
    )


class _Nodes:
    """The nondeterministic automaton. Every pattern may begin at node 0."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.count = 1
        self.reads: list[tuple[int, int, int]] = []
        self.passes: dict[int, list[tuple[Mark | None, int]]] = defaultdict(list)

    def add_pattern(self, pattern: Pattern, node: int) -> int:
        for item in pattern:
            source, node = node, self.count
            self.count += 1
            match item:
                case Bundle():
                    self.reads.append((source, self.table.matching(item), node))
                case Star(bundle):
                    self.passes[source].append((None, node))
                    self.reads.append((node, self.table.matching(bundle), node))
                case Mark():
                    self.passes[source].append((item, node))
                case Maybe() | OneOf():
                    ways = item.alternatives if isinstance(item, OneOf) else ((), item.items)
                    for way in ways:
                        self.passes[self.add_pattern(way, source)].append((None, node))
        return node

    def compute_closure(self, nodes: int, *marks: Mark) -> int:
        pending = list(iterate_rows(nodes))
        while pending:
            for mark, node in self.passes.get(pending.pop(), ()):
                if (mark is None or mark in marks) and not nodes >> node & 1:
                    nodes |= 1 << node
                    pending.append(node)
        return nodes


@lru_cache(maxsize=8192)
def build_context_automaton(table: Table, *patterns: Pattern) -> Context:
    """One automaton for several patterns without variables."""
    nodes = _Nodes(table)
    finals = [nodes.add_pattern(pattern, 0) for pattern in patterns]
    parts = split_segments(table.everything, {segments for _, segments, _ in nodes.reads})
    reads = [[(s, 1 << t) for s, segments, t in nodes.reads if segments & part] for part in parts]
    marks = {mark for passes in nodes.passes.values() for mark, _ in passes}

    # A state also records whether it is still at the edge, if a boundary could come before `#`.
    states = [(nodes.compute_closure(1, Mark.EDGE), marks >= {Mark.EDGE, Mark.BOUNDARY})]
    numbers = {states[0]: 0}
    steps = []
    for active, at_edge in states:
        reached = [
            (nodes.compute_closure(active, Mark.EDGE), at_edge),
            (nodes.compute_closure(active, Mark.BOUNDARY, *[Mark.EDGE] * at_edge), at_edge),
            *(
                (nodes.compute_closure(1 + sum(t for s, t in r if active >> s & 1)), False)
                for r in reads
            ),
        ]
        for state in reached:
            if numbers.setdefault(state, len(states)) == len(states):
                states.append(state)
        if len(states) > MAX_CONTEXT_STATES:
            raise LimitError(
                f"this pattern needs an automaton of more than {MAX_CONTEXT_STATES:,} states",
                hint="shorten it, or use fewer variables and wide bundles such as `[]`",
            )
        steps.append(tuple(numbers[state] for state in reached))

    classes = [*range(FIRST), *[0] * len(table.segments)]
    for number, part in enumerate(parts, FIRST):
        for row in iterate_rows(part):
            classes[FIRST + row] = number
    accepts = (sum((active >> f & 1) << i for i, f in enumerate(finals)) for active, _ in states)
    return Context(tuple(classes), tuple(steps), tuple(accepts))
