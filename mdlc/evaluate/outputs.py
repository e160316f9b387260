"""The distinct outputs of ordered rules for one input, counted without listing them.

The input is composed with each rule in turn. Making the result deterministic each time leaves one
path for each distinct string.
"""

from collections import defaultdict
from collections.abc import Iterator
from graphlib import TopologicalSorter

from mdlc.automata.transducer import BOUNDARY_SYMBOL, END_SYMBOL, INPUT, NOTHING, Transducer
from mdlc.lowering.layers import lower_layers
from mdlc.model.alphabet import build_alphabet, select_active_tags
from mdlc.model.diagnostic import LimitError
from mdlc.model.form import END, Form, collect_segments
from mdlc.model.graph import find_reachable
from mdlc.model.lexicon import Input, Tags
from mdlc.model.rule import Rules
from mdlc.model.table import Table

MAX_OUTPUT_WORK = 2_000_000
"""The summed sizes of the sets of nodes that one step may form."""

_Graph = list[dict[int, int]]
"""Deterministic and acyclic: for each node, its successor by symbol. Reading the end accepts."""
_Edges = dict[tuple[int, ...], list[tuple[int, tuple[int, ...]]]]


class Outputs:
    def __init__(self, table: Table, rules: Rules, underlying: Form, tags: Tags = ()) -> None:
        """`underlying` holds the brackets of the active `tags` (see `mdlc.model.alphabet`)."""
        alphabet = build_alphabet(table, tags)
        graph: _Graph = [{ord(symbol): n + 1} for n, symbol in enumerate(underlying + END)] + [{}]
        for rule in rules:
            segments = collect_segments("".join(map(chr, set().union(*graph)))) & table.everything
            for layer in lower_layers(table, rule, alphabet, segments):
                graph = _determinize_edges(_remove_dead_ends(_compose_with_rule(graph, layer)))
        silent = {BOUNDARY_SYMBOL, *alphabet.tag_symbols}
        self.graph = _determinize_edges(
            {
                (node, 0): [(NOTHING if s in silent else s, (to, 0)) for s, to in arcs.items()]
                for node, arcs in enumerate(graph)
            }
        )
        self.endings: dict[int, int] = {}
        successors = {node: arcs.values() for node, arcs in enumerate(self.graph)}
        for node in TopologicalSorter(successors).static_order():
            arcs = self.graph[node].items()
            self.endings[node] = sum(s == END_SYMBOL or self.endings[to] for s, to in arcs)

    @property
    def count(self) -> int:
        return self.endings[0]

    def __iter__(self) -> Iterator[Form]:
        """In the order of the table."""
        pending = [("", 0)]
        while pending:
            form, node = pending.pop()
            if END_SYMBOL in self.graph[node]:
                yield form
            arcs = sorted(self.graph[node].items(), reverse=True)
            pending += [(form + chr(symbol), to) for symbol, to in arcs if self.endings[to]]


def compute_outputs(table: Table, rules: Rules, morphemes: Input) -> Outputs:
    tags = select_active_tags(rules, (morpheme.tags for morpheme in morphemes))
    return Outputs(table, rules, build_alphabet(table, tags).encode_input(morphemes), tags)


def _compose_with_rule(graph: _Graph, rule: Transducer) -> _Edges:
    edges: _Edges = {}
    pending = [(0, 0)]
    while pending:
        node, state = pair = pending.pop()
        if pair in edges:
            continue
        edges[pair] = []
        arcs = rule.arcs[rule.first[state] : rule.first[state + 1]]
        for symbol, successor in graph[node].items():
            for _, _, inserted, output, _, target in arcs[arcs[:, INPUT] == symbol].tolist():
                halfway = (successor, target, output)
                edges[pair].append((inserted, halfway))
                edges[halfway] = [(output, (successor, target))]
                pending.append((successor, target))
    return edges


def _remove_dead_ends(edges: _Edges) -> _Edges:
    """Drop the wrong guesses, which would otherwise multiply from one layer to the next."""
    sources = defaultdict(list)
    for source, arcs in edges.items():
        for _, target in arcs:
            sources[target].append(source)
    finals = (target for arcs in edges.values() for symbol, target in arcs if symbol == END_SYMBOL)
    live = find_reachable(finals, sources)
    return {node: [arc for arc in edges[node] if arc[1] in live] for node in live}


def _determinize_edges(edges: _Edges) -> _Graph:
    subsets = [frozenset[tuple[int, ...]]([(0, 0)])]
    numbers, graph, work = {subsets[0]: 0}, [], 0
    for subset in subsets:
        successors = defaultdict(set)
        pending, seen = list(subset), set(subset)
        while pending:
            for symbol, target in edges[pending.pop()]:
                if symbol != NOTHING:
                    successors[symbol].add(target)
                elif target not in seen:
                    seen.add(target)
                    pending.append(target)
        if (work := work + len(seen)) > MAX_OUTPUT_WORK:
            raise LimitError(
                "this form has too many outputs to count",
                hint="derive a shorter form, or give the optional rules narrower contexts",
            )
        arcs = {}
        for symbol, targets in successors.items():
            arcs[symbol] = numbers.setdefault(frozenset(targets), len(subsets))
            if arcs[symbol] == len(subsets):
                subsets.append(frozenset(targets))
        graph.append(arcs)
    return graph
