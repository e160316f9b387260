"""The morphemes that the words of a corpus take, while some words are given new allomorphs."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from mdlc.automata.transducer import (
    BOUNDARY_SYMBOL,
    END_SYMBOL,
    Longs,
    Packed,
    compute_offsets,
    compute_owners,
    filter_items,
    select_sequences,
    unpack_forms,
)
from mdlc.evaluate.analyse import Analyses
from mdlc.evaluate.rules import join_texts
from mdlc.model.form import BOUNDARY, Form

type Allomorph = tuple[int, Form]
"""An option of the lexicon, and a form for it."""


class Respelling:
    """Each word's derivation as indices of allomorphs. At first, an option is its own index."""

    def __init__(self, analyses: Analyses) -> None:
        morphemes, options = analyses.choices.morphemes, analyses.parses.options
        self._options = filter_items(options, options.items < len(morphemes))
        self._derivations = self._options._replace(items=self._options.items.copy())
        self._indices = {allomorph: allomorph[0] for allomorph in enumerate(morphemes)}
        self._part_counts = np.array([bool(m) + m.count(BOUNDARY) for m in morphemes], np.int64)

    def respell_words(self, words: Longs, forms: Packed) -> None:
        """Give the morphemes of word `i` the pieces of `forms[i]`, for each `i` in `words`."""
        symbols = select_sequences(forms, words)
        is_separator = (symbols.items == BOUNDARY_SYMBOL) | (symbols.items == END_SYMBOL)
        pieces = unpack_forms(np.where(is_separator, END_SYMBOL, symbols.items).astype(np.int32))
        first_piece = compute_offsets(is_separator)[symbols.first]

        positions = self._options._replace(
            items=np.arange(len(self._options.items), dtype=np.int32)
        )
        positions = select_sequences(positions, words)
        positions = filter_items(
            positions, self._part_counts[self._options.items[positions.items]] > 0
        )
        options, owners = self._options.items[positions.items], compute_owners(positions)
        parts_before = compute_offsets(self._part_counts[options])
        shifts = (first_piece - parts_before[positions.first])[owners]
        # A rule may have removed boundaries, which leaves the last morphemes without pieces.
        starts, stops = (
            parts_before[:-1] + shifts,
            np.minimum(parts_before[1:] + shifts, first_piece[owners + 1]),
        )
        new_forms = [
            pieces[start] if stop == start + 1 else BOUNDARY.join(filter(None, pieces[start:stop]))
            for start, stop in zip(starts.tolist(), stops.tolist(), strict=True)
        ]
        indices = self._indices
        self._derivations.items[positions.items] = [
            indices.setdefault(allomorph, len(indices))
            for allomorph in zip(options.tolist(), new_forms, strict=True)
        ]

    def list_allomorphs(self, words: Longs) -> list[Allomorph]:
        """Return those that `words` take, sorted."""
        allomorphs = list(self._indices)
        used = np.flatnonzero(np.bincount(select_sequences(self._derivations, words).items))
        return sorted(map(allomorphs.__getitem__, used.tolist()))

    def iterate_morphemes(self, words: Longs) -> Iterator[list[Form]]:
        """Yield the nonempty morphemes of each of `words`."""
        forms, (first, indices) = self._select_nonempty(words)
        morphemes = list(map(forms.__getitem__, indices.tolist()))
        return (morphemes[start:stop] for start, stop in pairwise(first.tolist()))

    def build_inputs(self, words: Longs) -> Packed:
        """Return the underlying form of each of `words`."""
        return join_texts(*self._select_nonempty(words))

    def _select_nonempty(self, words: Longs) -> tuple[list[Form], Packed]:
        forms = [form for _, form in self._indices]
        derivations = select_sequences(self._derivations, words)
        is_nonempty = np.fromiter(map(bool, forms), np.bool_)
        return forms, filter_items(derivations, is_nonempty[derivations.items])
