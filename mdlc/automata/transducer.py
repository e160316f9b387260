"""The one automaton: a transducer in flat integer arrays.

Symbols are the code points of forms (see `mdlc.model.form`), with `NOTHING` for ε. State 0 is
initial, and a path accepts by reading `END_SYMBOL`. An arc's `label` is what weighs it: an option
of the grammar's choices, which is priced later, or a number of violations.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlc.automata.kernel import lean_kernel
from mdlc.model.form import BOUNDARY, END, Form

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Floats = NDArray[np.float64]

NOTHING = -1
END_SYMBOL = ord(END)
BOUNDARY_SYMBOL = ord(BOUNDARY)

# The columns of an arc.
SOURCE, INPUT, INSERTED, OUTPUT, LABEL, TARGET = range(6)
"""An arc writes `INSERTED` and then `OUTPUT`; either may be `NOTHING`."""


class Transducer(NamedTuple):
    first: Ints
    """The arcs of state `q` are rows `first[q]` to `first[q + 1]`, sorted by input."""
    arcs: Ints


class Packed(NamedTuple):
    """Sequences end to end: number `i` is `items[first[i]:first[i + 1]]`."""

    first: Longs
    items: Ints


def symbols_of(forms: Sequence[Form]) -> Ints:
    """The forms' symbols, each form closed by `END_SYMBOL`."""
    text = END.join([*forms, ""]).encode("utf-32-le", "surrogatepass")
    return np.frombuffer(bytearray(text), np.int32)


def pack_forms(forms: Sequence[Form]) -> Packed:
    return split_symbols(symbols_of(forms))


def split_symbols(symbols: Ints) -> Packed:
    """The forms that the end symbols close."""
    ends = np.flatnonzero(symbols == END_SYMBOL)
    first = np.zeros(len(ends) + 1, np.int64)
    first[1:] = ends + 1
    return Packed(first, symbols)


def unpack_forms(symbols: Ints) -> list[Form]:
    return symbols.tobytes().decode("utf-32-le", "surrogatepass").split(END)[:-1]


def get_form(forms: Packed, index: int) -> Form:
    return unpack_forms(forms.items[forms.first[index] : forms.first[index + 1]])[0]


def build_transducer(arcs: Ints, states: int) -> Transducer:
    """Sort and index arcs. Those that share a source and an input keep their order."""
    arcs = arcs[np.lexsort((arcs[:, INPUT], arcs[:, SOURCE]))].astype(np.int32, copy=False)
    return Transducer(
        np.searchsorted(arcs[:, SOURCE], np.arange(states + 1)).astype(np.int32), arcs
    )


def compute_offsets(lengths: NDArray[np.integer | np.bool_]) -> Longs:
    """The `first` of sequences of these lengths."""
    first = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=first[1:])
    return first


def compute_owners(sequences: Packed) -> Longs:
    """For each item, the number of its sequence."""
    return np.repeat(np.arange(len(sequences.first) - 1), np.diff(sequences.first))


def concatenate_sequences(parts: Sequence[Packed]) -> Packed:
    lengths = np.concatenate([np.empty(0, np.int64), *(np.diff(part.first) for part in parts)])
    items = np.concatenate([np.empty(0, np.int32), *(part.items for part in parts)])
    return Packed(compute_offsets(lengths), items)


def select_sequences(sequences: Packed, numbers: NDArray[np.integer]) -> Packed:
    starts = sequences.first[numbers]
    first = compute_offsets(sequences.first[numbers + 1] - starts)
    chosen = Packed(first, np.empty(first[-1], sequences.items.dtype))
    _gather_items(sequences.items, starts, chosen)
    return chosen


@lean_kernel
def _gather_items(items: Ints, starts: Longs, chosen: Packed) -> None:
    for number in range(len(starts)):
        shift = starts[number] - chosen.first[number]
        for at in range(chosen.first[number], chosen.first[number + 1]):
            chosen.items[at] = items[at + shift]


def scatter_sequences(
    sequences: Packed, indices: NDArray[np.integer | np.bool_], count: int
) -> Packed:
    """Return `count` sequences: these at the ascending `indices`, and empty ones elsewhere."""
    lengths = np.zeros(count, np.int64)
    lengths[indices] = np.diff(sequences.first)
    return Packed(compute_offsets(lengths), sequences.items)


def filter_items(sequences: Packed, keep: NDArray[np.bool_]) -> Packed:
    """The same sequences with only the items that `keep` marks."""
    return Packed(compute_offsets(keep)[sequences.first], sequences.items[keep])
