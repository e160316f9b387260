"""Finding the environment that separates some sites of a word list from others.

A site is one segment of one word, and a set of sites is an `int` with a bit for each. An
environment is a conjunction of conditions on the neighbours of a site, found by beam search on the
information gain of Quinlan's FOIL (1990).
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from heapq import nlargest
from math import log2
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlc.model.bundle import Bundle, Item, Mark, Pattern, Spec, Star
from mdlc.model.form import END, FIRST, Form
from mdlc.model.natural_classes import name_segment
from mdlc.model.table import Table

LEFT, RIGHT = -1, 1
NEAREST_VOWEL = 0
"""The distance of a condition on the nearest vowel, across any consonants."""

DEFAULT_WINDOW = 2
BEAM_WIDTH = 10

# Approximate prices in bits. They rank environments; no score depends on them.
VALUE_BITS = 5.0
SEGMENT_BITS = 9.0
EDGE_BITS = 4.0
DISTANCE_BITS = 4.5
ASSIMILATION_DISCOUNT = 2.0
TIE_BREAK_BITS = 0.01
BROAD_CLASS_SHARE = 0.8
BROAD_CLASS_BITS = 3.0
"""Added for a value that nearly all segments have: it describes the complement of a context."""

type Indices = NDArray[np.intp]


class Condition(NamedTuple):
    side: int
    distance: int
    item: Bundle | Mark
    sites: int
    bits: float


class Environment(NamedTuple):
    left: Pattern
    right: Pattern
    sites: int
    """The sites that it matches, among those that the search was given."""
    bits: float


class _Conjunction(NamedTuple):
    conditions: tuple[Condition, ...]
    sites: int
    bits: float


def find_vowel_value(table: Table) -> Spec | None:
    """Return `+syllabic`, or else `-consonantal`, under any abbreviation that `table` uses."""
    for sign, prefix in (("+", "syl"), ("-", "cons")):
        for feature in table.features:
            if feature.lower().startswith(prefix) and "glot" not in feature.lower():
                return Spec(sign, feature)
    return None


def join_words(words: Iterable[Form]) -> Form:
    """Return `words` as one text with END around each. A site is an index into this text."""
    return END.join(["", *words, ""])


def _pack_bits(bits: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(bits, bitorder="little"), "little")


def _unpack_bits(sites: int, min_length: int = 0) -> NDArray[np.bool_]:
    packed = sites.to_bytes(max(sites.bit_length(), min_length) // 8 + 1, "little")
    return np.unpackbits(np.frombuffer(packed, np.uint8), bitorder="little").view(np.bool_)


def list_sites(sites: int) -> Indices:
    return np.flatnonzero(_unpack_bits(sites))


class SiteIndex:
    """The sites of `text` (see `join_words`) by segment and by condition."""

    def __init__(self, table: Table, text: Form, window: int = DEFAULT_WINDOW) -> None:
        self.table, self.text, self._window = table, text, window
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<i4")
        self._sites_by_row = {
            code - FIRST: _pack_bits(codes == code) for code in np.unique(codes).tolist()
        }
        self._edges = self._sites_by_row.pop(ord(END) - FIRST)
        self._vowel_value = find_vowel_value(table)
        self._vowels = table.having[self._vowel_value] if self._vowel_value else 0

    def get_sites(self, segments: int) -> int:
        """Return the sites that hold one of the set `segments`."""
        return sum(sites for row, sites in self._sites_by_row.items() if segments >> row & 1)

    @cached_property
    def _conditions(self) -> list[Condition]:
        table = self.table
        items: list[tuple[Bundle | Mark, int, float]] = [(Mark.EDGE, self._edges, EDGE_BITS)]
        for spec, segments in table.having.items():
            # Of equivalent values, prefer a marked one, and then one of the first features.
            rank = table.column[spec.feature] + len(table.features) * (spec.sign != "+")
            bits = VALUE_BITS + TIE_BREAK_BITS * rank
            if segments.bit_count() > BROAD_CLASS_SHARE * len(table.segments):
                bits += BROAD_CLASS_BITS
            items.append((Bundle((spec,)), self.get_sites(segments), bits))
        for row, sites in self._sites_by_row.items():
            items.append((Bundle(name=table.segments[row]), sites, SEGMENT_BITS))
        return [
            Condition(side, distance, item, neighbours, bits + _count_distance_bits(distance))
            for item, sites, bits in items
            for side in (LEFT, RIGHT)
            for distance, neighbours in self._list_neighbours(sites, side)
            if neighbours
        ]

    @cached_property
    def _consonant_sites(self) -> int:
        return self.get_sites(self.table.everything & ~self._vowels)

    def _list_neighbours(self, sites: int, side: int) -> Iterator[tuple[int, int]]:
        """Yield each distance with the sites that have one of `sites` so far away on `side`."""

        def shift_sites(bits: int) -> int:
            return bits << 1 if side == LEFT else bits >> 1

        reached = sites
        for distance in range(1, self._window + 1):
            reached = shift_sites(reached) & ~self._edges
            yield distance, reached
        reached, frontier = 0, sites & ~self._consonant_sites & ~self._edges
        while frontier:
            reached |= (frontier := shift_sites(frontier))
            frontier &= self._consonant_sites
        yield NEAREST_VOWEL, reached & ~self._edges

    def find_environments(
        self, positive: int, negative: int, change: Bundle | None = None
    ) -> list[Environment]:
        """Return environments that match some `positive` sites and no `negative` one.

        Each matches fewer sites than the one before it, and is cheaper. A condition that repeats a
        value of `change` is discounted, so that an assimilation wins a tie.
        """
        # The beam runs on sets with one bit for each relevant site, which are far shorter.
        indices = list_sites(positive | negative)
        positive, negative = (
            self._compact_sites(positive, indices),
            self._compact_sites(negative, indices),
        )
        relevant = positive | negative
        conditions = self._restrict_conditions(positive, indices, change or Bundle())
        baseline = log2(positive.bit_count() / relevant.bit_count())

        def measure_gain(conjunction: _Conjunction) -> float:
            hits = (conjunction.sites & positive).bit_count()
            precision = log2(hits / conjunction.sites.bit_count())
            return hits * (precision - baseline) - conjunction.bits * TIE_BREAK_BITS

        beam = [_Conjunction((), relevant, 0.0)]
        pure = [] if negative else beam
        while beam and negative:
            cheapest: dict[int, _Conjunction] = {}
            for parent in beam:
                for child in _extend_conjunction(parent, conditions, positive, negative):
                    if child.bits < cheapest.setdefault(child.sites, child).bits:
                        cheapest[child.sites] = child
            pure = _keep_pareto_front(
                [*pure, *(child for child in cheapest.values() if not child.sites & negative)]
            )
            promising = (
                child
                for child in cheapest.values()
                if child.sites & negative and not _is_dominated(child, positive, pure)
            )
            beam = nlargest(BEAM_WIDTH, promising, key=measure_gain)
        return [
            self._build_environment(each._replace(sites=self._expand_sites(each.sites, indices)))
            for each in pure
        ]

    def _compact_sites(self, sites: int, indices: Indices) -> int:
        """Return the set whose bit `n` says whether `sites` has `indices[n]`."""
        return _pack_bits(_unpack_bits(sites, len(self.text)).take(indices))

    def _expand_sites(self, compacted: int, indices: Indices) -> int:
        bits = np.zeros(len(self.text), np.bool_)
        bits[indices[list_sites(compacted)]] = True
        return _pack_bits(bits)

    def _restrict_conditions(
        self, positive: int, indices: Indices, change: Bundle
    ) -> list[Condition]:
        """Return the cheapest condition of each slot for each distinct subset of `indices`."""
        relevant = (1 << len(indices)) - 1
        cheapest: dict[tuple[int, int, int], Condition] = {}
        for side, distance, item, sites, bits in self._conditions:
            if (sites := self._compact_sites(sites, indices)) & positive and sites != relevant:
                if isinstance(item, Bundle) and item.specs and item.specs[0] in change.specs:
                    bits -= ASSIMILATION_DISCOUNT
                condition, key = (
                    Condition(side, distance, item, sites, bits),
                    (side, distance, sites),
                )
                if bits < cheapest.setdefault(key, condition).bits:
                    cheapest[key] = condition
        return list(cheapest.values())

    def _build_environment(self, conjunction: _Conjunction) -> Environment:
        left, right = (self._build_pattern(conjunction, side) for side in (LEFT, RIGHT))
        return Environment(left[::-1], right, conjunction.sites, conjunction.bits)

    def _build_pattern(self, conjunction: _Conjunction, side: int) -> Pattern:
        """Return the items on `side`, from the site outwards."""
        items: dict[int, list[Bundle | Mark]] = defaultdict(list)
        for condition in conjunction.conditions:
            if condition.side == side:
                items[condition.distance].append(condition.item)
        if NEAREST_VOWEL in items:
            assert self._vowel_value is not None
            sign, feature = self._vowel_value
            consonant = Bundle((Spec("-" if sign == "+" else "+", feature),))
            return Star(consonant), self._merge_items(items[NEAREST_VOWEL], is_vowel=True)
        pattern: list[Item] = []
        neighbours = conjunction.sites
        for distance in range(1, max(items, default=0) + 1):
            neighbours = neighbours >> 1 if side == LEFT else neighbours << 1
            is_vowel = not neighbours & (self._consonant_sites | self._edges)
            pattern.append(self._merge_items(items[distance], is_vowel))
        return tuple(pattern)

    def _merge_items(self, items: Sequence[Bundle | Mark], is_vowel: bool) -> Item:
        """Return one item for all conditions on a slot. With `is_vowel` it matches only vowels."""
        specs: set[Spec] = set()
        for item in items:
            if isinstance(item, Mark):
                return item
            if item.name is not None:
                return name_segment(self.table, self.table.row[item.name])
            specs.update(item.specs)
        if is_vowel and self.table.matching(Bundle(tuple(specs))) & ~self._vowels:
            assert self._vowel_value is not None
            specs = {spec for spec in specs if self._vowels & ~self.table.having[spec]}
            specs.add(self._vowel_value)
        bundle = Bundle(tuple(sorted(specs, key=lambda spec: self.table.column[spec.feature])))
        segments = self.table.matching(bundle)
        if segments.bit_count() == 1 and len(specs) > 1:
            return name_segment(self.table, segments.bit_length() - 1)
        return bundle


def _count_distance_bits(distance: int) -> float:
    return DISTANCE_BITS * (1 if distance == NEAREST_VOWEL else distance - 1)


def _extend_conjunction(
    parent: _Conjunction, conditions: Iterable[Condition], positive: int, negative: int
) -> Iterator[_Conjunction]:
    # One side of a rule cannot hold both a fixed offset and the nearest vowel.
    excluded = {(used.side, used.distance != NEAREST_VOWEL) for used in parent.conditions}
    remaining = parent.sites & negative
    for condition in conditions:
        sites = parent.sites & condition.sites
        if (
            sites & positive
            and sites & negative != remaining
            and (condition.side, condition.distance == NEAREST_VOWEL) not in excluded
        ):
            yield _Conjunction((*parent.conditions, condition), sites, parent.bits + condition.bits)


def _keep_pareto_front(conjunctions: Iterable[_Conjunction]) -> list[_Conjunction]:
    front: list[_Conjunction] = []
    for each in sorted(conjunctions, key=lambda each: (-each.sites.bit_count(), each.bits)):
        if not front or each.bits < front[-1].bits:
            front.append(each)
    return front


def _is_dominated(conjunction: _Conjunction, positive: int, pure: Sequence[_Conjunction]) -> bool:
    hits = (conjunction.sites & positive).bit_count()
    return any(each.bits <= conjunction.bits and each.sites.bit_count() >= hits for each in pure)
