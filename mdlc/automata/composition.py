"""The whole composition of a few transducers, for export. The parser composes lazily instead."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from mdlc.automata.dfa import WorkBudget, explore_states, find_live_states
from mdlc.automata.transducer import NOTHING, Transducer

MAX_COMPOSED_ARCS = 4_000_000

Label = tuple[int, tuple[int, ...], int]
"""The symbol read, those written, and the label of the first layer's arc."""
_Vector = tuple[int, ...]


def compose_layers(
    layers: Sequence[Transducer], symbol_count: int
) -> list[list[tuple[Label, int]]]:
    """Return each state's arcs, none for a dead state. Reading the end leads to state 0."""
    arcs: list[dict[tuple[int, int], list[Label]]] = [defaultdict(list) for _ in layers]
    for index, layer in enumerate(layers):
        for source, symbol, inserted, output, label, target in layer.arcs.tolist():
            written = tuple(each for each in (inserted, output) if each != NOTHING)
            arcs[index][source, symbol].append((target, written, label))

    def list_arcs(vector: _Vector) -> Iterator[tuple[Label, _Vector]]:
        for symbol in range(symbol_count):
            for target, written, label in arcs[0].get((vector[0], symbol), ()):
                paths: list[tuple[_Vector, tuple[int, ...]]] = [((target,), written)]
                for layer, state in zip(arcs[1:], vector[1:], strict=True):
                    paths = [
                        ((*targets, end), output)
                        for targets, symbols in paths
                        for end, output in _read_symbols(layer, state, symbols)
                    ]
                yield from (((symbol, output, label), targets) for targets, output in paths)

    initial = (0,) * len(layers)
    automaton = explore_states(initial, list_arcs, initial.__eq__, WorkBudget(MAX_COMPOSED_ARCS))
    live = find_live_states(automaton)
    return [[arc for arc in row if arc[1] in live] for row in automaton.arcs]


def _read_symbols(
    layer: dict[tuple[int, int], list[Label]], state: int, symbols: tuple[int, ...]
) -> list[tuple[int, tuple[int, ...]]]:
    """Return the last state and the output of each path that reads `symbols` from `state`."""
    paths: list[tuple[int, tuple[int, ...]]] = [(state, ())]
    for symbol in symbols:
        paths = [
            (target, output + written)
            for source, output in paths
            for target, written, _ in layer.get((source, symbol), ())
        ]
    return paths
