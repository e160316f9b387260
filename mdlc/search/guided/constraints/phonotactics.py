"""Inducing phonotactics that match ungrammatical (`bad`) forms and no grammatical (`good`) one.

A shape cuts forms into windows. For each shape a beam search adds feature values, one at a time,
until the pattern matches many windows of bad forms and no window of a good one.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mdlc.automata.transducer import symbols_of
from mdlc.lowering.faithfulness import segment_flags
from mdlc.model.bundle import Bundle, Item, Mark, Spec, Star
from mdlc.model.constraint import Phonotactic
from mdlc.model.form import BOUNDARY, END, Form, segment_form
from mdlc.model.table import Table, iterate_rows

_BEAM_WIDTH = 12
_MAX_VALUES = 7
_MAX_TIERS = 2
"""The natural classes that are tried as the starred item between two distant segments."""


class Shape(NamedTuple):
    width: int
    is_initial: bool = False
    is_final: bool = False
    skipped: Spec | None = None


class InducedPattern(NamedTuple):
    constraint: Phonotactic
    support: int
    """The windows of bad forms that it matches."""
    value_count: int


_LOCAL_SHAPES = [
    Shape(n, *edges) for n in (1, 2, 3) for edges in ((), (True, False), (False, True))
]
_LONG_SHAPES = [Shape(4)]


class PhonotacticInducer:
    def __init__(self, table: Table, words: Sequence[Form]) -> None:
        self._table, self._words = table, words
        distinct = {segments: spec for spec, segments in reversed(table.having.items()) if segments}
        distinct.pop(table.everything, None)
        self._specs = list(distinct.values())[::-1]
        self._flags = np.array([segment_flags(table, table.having[s]) for s in self._specs])
        self._attested: dict[Shape, frozenset[Form]] = {}

    @cached_property
    def _deletion_tables(self) -> dict[Spec | None, dict[int, None]]:
        hidden = {s: _join_segments(self._table.having[s]) for s in self._specs} | {None: ""}
        return {spec: dict.fromkeys(map(ord, forms + BOUNDARY)) for spec, forms in hidden.items()}

    def list_windows(self, form: Form, shape: Shape) -> list[Form]:
        form, size = form.translate(self._deletion_tables[shape.skipped]), shape.width
        if len(form) < size:
            return []
        if shape.is_initial or shape.is_final:
            return [form[:size] if shape.is_initial else form[-size:]]
        return [form[start : start + size] for start in range(len(form) - size + 1)]

    def get_attested(self, shape: Shape) -> frozenset[Form]:
        if shape not in self._attested:
            found = frozenset(w for word in self._words for w in self.list_windows(word, shape))
            self._attested[shape] = found
        return self._attested[shape]

    def list_unattested(self, form: Form, shape: Shape) -> list[Form]:
        attested = self.get_attested(shape)
        return [window for window in self.list_windows(form, shape) if window not in attested]

    def induce_surface_true(self, bad: Sequence[Form]) -> list[InducedPattern]:
        """Return patterns of `bad` that no word of the corpus has."""

        def search_shapes(shapes: Iterable[Shape]) -> Iterator[InducedPattern]:
            for shape in shapes:
                unattested = Counter(
                    window for form in bad for window in self.list_unattested(form, shape)
                )
                yield from self._search_shape(shape, unattested, self.get_attested(shape))

        tiers = [Shape(2, skipped=spec) for spec in self._specs]
        tiers.sort(
            key=lambda shape: -sum(bool(self.list_unattested(form, shape)) for form in bad[:50])
        )
        found = list(search_shapes(_LOCAL_SHAPES + tiers[:_MAX_TIERS]))
        weak = all(2 * pattern.support < len(bad) for pattern in found)
        return found + list(search_shapes(_LONG_SHAPES * weak))

    def induce_preferring(self, pairs: Sequence[tuple[Form, Form]]) -> list[InducedPattern]:
        """Return patterns that prefer the first form of some pairs, and never the second."""
        found: list[InducedPattern] = []
        for shape in _LOCAL_SHAPES:
            penalised, protected = Counter[Form](), set[Form]()
            for good, bad in pairs:
                excess = Counter(self.list_windows(bad, shape))
                excess.subtract(self.list_windows(good, shape))
                penalised += +excess
                protected.update(-excess)
            unshared = Counter({w: count for w, count in penalised.items() if w not in protected})
            found += self._search_shape(shape, unshared, protected)
        return found

    def _search_shape(
        self, shape: Shape, bad: Counter[Form], good: Iterable[Form]
    ) -> Iterator[InducedPattern]:
        """Yield the best patterns for each number of values, if they beat those with fewer."""
        if not bad or not self._specs:
            return
        symbols = symbols_of([*bad, *good]).reshape(-1, shape.width + 1)[:, :-1]
        # A literal is one value at one position of the window.
        literals = self._flags[:, symbols.T].reshape(-1, len(symbols))
        weights = np.array(list(bad.values()), np.float32)
        in_bad = literals[:, : len(bad)].T * weights[:, None]
        in_good = literals[:, len(bad) :].T.astype(np.float32)
        if not len(in_good):
            yield InducedPattern(self._build_phonotactic(shape, ()), bad.total(), 0)
            return
        log_prior = np.log(bad.total() / (bad.total() + len(in_good)))
        beam: list[tuple[int, ...]] = [()]
        matched, best = np.ones((1, len(symbols)), np.bool_), 0
        for value_count in range(1, _MAX_VALUES + 1):
            hits, misses = matched[:, : len(bad)] @ in_bad, matched[:, len(bad) :] @ in_good
            exact_hits = np.where(misses == 0, hits, 0)
            if exact_hits.max() > best:
                best = int(exact_hits.max())
                for chosen in _extend_beam(
                    beam, np.flatnonzero(exact_hits == best), len(literals), 3
                ):
                    yield InducedPattern(self._build_phonotactic(shape, chosen), best, value_count)
            gain = hits * (np.log((hits + 1e-6) / (hits + misses + 1)) - log_prior + 0.1)
            narrower = misses < matched[:, len(bad) :].sum(axis=1, keepdims=True)
            gain = np.where((hits > best) & narrower, gain, -np.inf).ravel()
            order = np.argsort(-gain, kind="stable")[: 4 * _BEAM_WIDTH]
            beam = _extend_beam(beam, order[np.isfinite(gain[order])], len(literals), _BEAM_WIDTH)
            if not beam:
                return
            matched = literals[np.array(beam)].all(axis=1)

    def _build_phonotactic(self, shape: Shape, literals: Sequence[int]) -> Phonotactic:
        table, items = self._table, list[Item]()
        for position in range(shape.width):
            own = [self._specs[n // shape.width] for n in literals if n % shape.width == position]
            bundle = Bundle(tuple(own))
            if shape.skipped:
                items += [Star(Bundle((shape.skipped,)))] * position
                bundle = table.smallest_bundle(
                    table.matching(bundle) & ~table.having[shape.skipped]
                )
            items.append(bundle)
        return Phonotactic((*[Mark.EDGE] * shape.is_initial, *items, *[Mark.EDGE] * shape.is_final))


def _extend_beam(
    beam: Sequence[tuple[int, ...]], cells: Iterable[int], literals: int, max_count: int
) -> list[tuple[int, ...]]:
    extended = (tuple(sorted((*beam[c // literals], int(c % literals)))) for c in cells)
    return list(dict.fromkeys(extended))[:max_count]


def _join_segments(segments: int) -> Form:
    return "".join(map(segment_form, iterate_rows(segments)))


def compile_pattern(table: Table, phonotactic: Phonotactic) -> re.Pattern[str]:
    """Return a lookahead for `phonotactic`, for forms that have `END` at each edge."""

    def translate_item(item: Item) -> str:
        if isinstance(item, Star):
            return translate_item(item.bundle) + "*"
        return (
            f"[{re.escape(_join_segments(table.matching(item)))}]"
            if isinstance(item, Bundle)
            else END
        )

    return re.compile("(?=" + "".join(map(translate_item, phonotactic.pattern)) + ")")
