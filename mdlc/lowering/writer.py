"""The transducers that rewrite marked sites.

Position `i` of a focus writes output `i`, and the last position writes the rest, which leaves every
boundary and bracket where it belongs. A segment that is needed before it is read is guessed.
"""

from collections.abc import Iterable, Iterator
from math import prod

import numpy as np

from mdlc.automata.dfa import WorkBudget, explore_states
from mdlc.automata.transducer import END_SYMBOL, NOTHING, Transducer, build_transducer
from mdlc.lowering.marker import MAX_RULE_ARCS
from mdlc.lowering.shape import BLOCKED, compute_results
from mdlc.lowering.site_reader import split_output
from mdlc.model.alphabet import Alphabet, Bracket
from mdlc.model.form import FIRST
from mdlc.model.rewrites import Constant, Copy, Rewrite
from mdlc.model.table import Table, iterate_rows

_Label = tuple[int, tuple[int, ...]]
"""The symbol read, and those written."""
_Memory = tuple[tuple[int, int], ...]
"""Pairs of a slot and the row that it holds, or is guessed to hold."""
_FocusState = tuple[int, int, _Memory]
"""An action, the index of its next slot, and the memory."""


def build_writer_layers(
    table: Table, rewrites: list[Rewrite], alphabet: Alphabet, symbols: list[int]
) -> list[Transducer]:
    """The input holds `symbols`, and `alphabet.size + i` before each site of `rewrites[i]`."""
    budget = WorkBudget(MAX_RULE_ARCS)
    if rewrites and rewrites[0].slots:
        writer = _FocusWriter(table, rewrites, alphabet, symbols)
        budget.charge_arcs(sum(map(writer.estimate_arc_count, rewrites)))
        arcs = explore_states(None, writer.list_arcs, bool, WorkBudget(2 * MAX_RULE_ARCS)).arcs
    else:
        arcs = explore_states(
            ("copy", 0), _InsertionWriter(rewrites, alphabet, symbols).list_arcs, bool, budget
        ).arcs
    return _split_long_outputs(arcs, alphabet.size)


class _FocusWriter:
    def __init__(
        self, table: Table, rewrites: list[Rewrite], alphabet: Alphabet, symbols: list[int]
    ) -> None:
        self._table, self._rewrites, self._symbols = table, rewrites, symbols
        self._first_mark = alphabet.size
        segments = range(FIRST, alphabet.first_tag_symbol)
        self._gap_symbols = [s for s in symbols if s != END_SYMBOL and s not in segments]
        self._chunks = [split_output(r.outputs, len(r.slots)) for r in rewrites]

    def estimate_arc_count(self, rewrite: Rewrite) -> int:
        """Count the combinations of segments that are in memory at each position."""
        slots, chunks = rewrite.slots, split_output(rewrite.outputs, len(rewrite.slots))
        uses = [
            {slot.origin, *(output.origin for output in chunk if isinstance(output, Copy))}
            for slot, chunk in zip(slots, chunks, strict=True)
        ]
        return sum(
            prod(
                slots[origin].segments.bit_count()
                for origin in set().union(*uses[: index + 1]) & set().union(*uses[index:])
            )
            for index in range(len(slots))
        )

    def list_arcs(self, state: _FocusState | None) -> Iterator[tuple[_Label, _FocusState | None]]:
        if state is None:
            yield from (((symbol, (symbol,)), None) for symbol in self._symbols)
            for action in range(len(self._rewrites)):
                yield (self._first_mark + action, ()), (action, 0, ())
            return
        action, index, memory = state
        slots, chunks = self._rewrites[action].slots, self._chunks[action]
        if index:
            yield from (((symbol, (symbol,)), state) for symbol in self._gap_symbols)
        later = (output for chunk in chunks[index + 1 :] for output in chunk)
        needed = {output.origin for output in later if isinstance(output, Copy)}
        needed |= {slot.origin for slot in slots[index + 1 :]}
        origins = [slots[index].origin, *(o.origin for o in chunks[index] if isinstance(o, Copy))]
        assignments = [dict(memory)]
        for origin in dict.fromkeys(origins):
            if origin not in assignments[0]:
                rows = list(iterate_rows(slots[origin].segments))
                assignments = [known | {origin: row} for known in assignments for row in rows]
        for known in assignments:
            written = tuple(self._compute_row(action, output, known) for output in chunks[index])
            if BLOCKED not in written:
                kept = tuple(sorted(pair for pair in known.items() if pair[0] in needed))
                label = FIRST + known[slots[index].origin], tuple(FIRST + row for row in written)
                yield label, (action, index + 1, kept) if index + 1 < len(slots) else None

    def _compute_row(self, action: int, output: Copy | Constant, known: dict[int, int]) -> int:
        if isinstance(output, Constant):
            return output.segments.bit_length() - 1
        if not output.change.specs:
            return known[output.origin]
        segments = self._rewrites[action].slots[output.origin].segments
        return compute_results(self._table, output, segments)[known[output.origin]]


class _InsertionWriter:
    """A word-final insertion is marked at the end, but precedes the brackets that trail there.

    At the first trailing bracket the writer guesses whether such a mark follows. In state `early`
    it has written the insertion; in `held` and `marked` it has guessed that there is none.
    """

    def __init__(self, rewrites: list[Rewrite], alphabet: Alphabet, symbols: list[int]) -> None:
        self._symbols, self._first_mark = symbols, alphabet.size
        self._insertions = [
            tuple(FIRST + o.segments.bit_length() - 1 for o in outputs if isinstance(o, Constant))
            for _, outputs in rewrites
        ]
        self._trailing = [
            symbol
            for symbol in alphabet.tag_symbols
            if alphabet.decode_bracket(symbol)[1] is not Bracket.OPEN
        ]

    def list_arcs(self, state: tuple[str, int]) -> Iterator[tuple[_Label, tuple[str, int]]]:
        copy, held = ("copy", 0), ("held", 0)
        match state:
            case "early", action:
                yield from _copy_symbols(self._trailing, state)
                yield (self._first_mark + action, ()), ("end", 0)
            case "end", _:
                yield from _copy_symbols([END_SYMBOL], copy)
            case "marked", _:
                yield from _copy_symbols((s for s in self._symbols if s != END_SYMBOL), copy)
            case _:
                yield from _copy_symbols(self._trailing, held)
                yield from _copy_symbols(
                    (s for s in self._symbols if s not in self._trailing), copy
                )
                for action, inserted in enumerate(self._insertions):
                    after_mark = copy if state == copy else ("marked", 0)
                    yield (self._first_mark + action, inserted), after_mark
                    for symbol in self._trailing if state == copy else ():
                        yield (symbol, (*inserted, symbol)), ("early", action)


def _copy_symbols[State](symbols: Iterable[int], target: State) -> Iterator[tuple[_Label, State]]:
    return (((symbol, (symbol,)), target) for symbol in symbols)


def _split_long_outputs(arcs: list[list[tuple[_Label, int]]], first_free: int) -> list[Transducer]:
    """An arc writes two symbols, so a longer output has names that further layers expand."""
    layers = []
    while True:
        names: dict[tuple[int, ...], int] = {}
        rows = []
        for source, row in enumerate(arcs):
            for (symbol, written), target in row:
                middle = len(written) // 2
                first, second = (
                    names.setdefault(half, first_free + len(names))
                    if len(half) > 1
                    else (*half, NOTHING)[0]
                    for half in (written[:middle], written[middle:])
                )
                rows.append((source, symbol, first, second, NOTHING, target))
        layers.append(build_transducer(np.array(rows, np.int32), len(arcs)))
        if not names:
            return layers
        copied = {s for row in rows for s in row[2:4] if NOTHING < s < first_free}
        expansions = [((name, half), 0) for half, name in names.items()]
        arcs = [[*_copy_symbols(sorted(copied), 0), *expansions]]
