"""The feature table. A set of segments is an `int` with bit `i` set for row `i`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache

from mdlc.model.bundle import CONSTANTS, Bundle, Spec, Syllables
from mdlc.model.form import BOUNDARY, FIRST, Form, segment_form
from mdlc.model.syllable_marks import MarkSpeller

_SIGN_BITS = {
    sign: {ord(other): str(int(other == sign)) for other in CONSTANTS} for sign in CONSTANTS
}


def iterate_rows(segments: int) -> Iterator[int]:
    while segments:
        lowest = segments & -segments
        yield lowest.bit_length() - 1
        segments ^= lowest


def split_segments(segments: int, subsets: Iterable[int]) -> list[int]:
    """Return the coarsest partition of `segments` that no set of `subsets` cuts."""
    parts = [segments]
    for subset in dict.fromkeys(subsets):
        parts = [half for part in parts for half in (part & subset, part & ~subset) if half]
    return parts


@dataclass(frozen=True)
class Implication:
    """A redundancy of the table: whatever has `condition` has `consequence`."""

    condition: Bundle
    consequence: Bundle


@dataclass(frozen=True)
class Table:
    features: tuple[str, ...]
    segments: tuple[str, ...]
    rows: tuple[str, ...]
    """For each segment, one of `+-0` for each feature."""
    implies: tuple[Implication, ...] = ()
    nodes: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Each node's name and its features, which are never empty and are in column order."""
    aliases: tuple[tuple[str, str], ...] = ()
    """Pairs of a spelling and the spelling of the table that it is read as."""
    syllables: Syllables | None = None
    """The `syllables` statement; `mdlc.model.syllables.get_syllables` supplies the default."""
    mark_onsets: tuple[tuple[str, ...], ...] | None = None
    """The clusters of `syllable_marks`, as segments; None spells stress and tone on the nucleus."""

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[type[Table], tuple[object, ...]]:
        # A string's hash differs between processes, so workers get no cached values.
        return Table, tuple(getattr(self, field.name) for field in fields(self))

    @cached_property
    def _hash(self) -> int:
        return hash((self.features, self.segments, self.rows, self.implies))

    @cached_property
    def column(self) -> dict[str, int]:
        return {feature: index for index, feature in enumerate(self.features)}

    @cached_property
    def row(self) -> dict[str, int]:
        return {segment: index for index, segment in enumerate(self.segments)}

    @cached_property
    def having(self) -> dict[Spec, int]:
        """The segments that have each value."""
        values, width = "".join(reversed(self.rows)), len(self.features)
        return {
            Spec(sign, feature): int(values[column::width].translate(_SIGN_BITS[sign]) or "0", 2)
            for column, feature in enumerate(self.features)
            for sign in CONSTANTS
        }

    @cached_property
    def _by_values(self) -> dict[str, int]:
        return {values: index for index, values in reversed(list(enumerate(self.rows)))}

    @cached_property
    def _spelling(self) -> dict[int, str]:
        return {ord(BOUNDARY): "+"} | dict(enumerate(self.segments, FIRST))

    @cached_property
    def mark_speller(self) -> MarkSpeller | None:
        if self.mark_onsets is None:
            return None
        forms = {symbol: segment_form(row) for symbol, row in self.row.items()}
        syllabic = (Spec("+", name) for name in self.features if name.lower().startswith("syl"))
        nuclei = next((self.having[spec] for spec in syllabic), 0)
        return MarkSpeller(
            {form: symbol for symbol, form in forms.items()},
            "".join(map(segment_form, iterate_rows(nuclei))),
            ["".join(map(forms.__getitem__, onset)) for onset in self.mark_onsets],
        )

    @property
    def everything(self) -> int:
        return (1 << len(self.segments)) - 1

    def spell(self, form: Form) -> str:
        """The segments joined without spaces, with `+` for a morpheme boundary."""
        if self.mark_speller:
            return self.mark_speller.spell(form, "+")
        return form.translate(self._spelling)

    def symbols(self, form: Form) -> list[str]:
        return [self._spelling[ord(segment)] for segment in form]

    def matching(self, bundle: Bundle) -> int:
        """The segments in a bundle that has no variables."""
        segments = self.everything
        for spec in bundle.specs:
            segments &= self.having[spec]
        return segments

    def changed_values(self, row: int, change: Bundle) -> str:
        """The values of a segment after `change`, repaired by `implies` if they are not a row.

        Repair goes through the implications in order, until it reaches a row or nothing moves.
        It never undoes a value that the change itself sets.
        """
        values = list(self.rows[row])
        for sign, feature in change.specs:
            values[self.column[feature]] = sign
        settled = {spec.feature for spec in change.specs}
        while "".join(values) not in self._by_values:
            repair = next(
                filter(None, (self._list_implied_specs(i, values, settled) for i in self.implies)),
                None,
            )
            if repair is None:
                break
            for sign, feature in repair:
                values[self.column[feature]] = sign
                settled.add(feature)
        return "".join(values)

    def _list_implied_specs(
        self, implication: Implication, values: list[str], settled: set[str]
    ) -> list[Spec]:
        if any(values[self.column[f]] != sign for sign, f in implication.condition.specs):
            return []
        return [
            spec
            for spec in implication.consequence.specs
            if spec.feature not in settled and values[self.column[spec.feature]] != spec.sign
        ]

    def changed(self, row: int, change: Bundle) -> int | None:
        """The segment that `change` makes of `row`, or None where that is not in the table."""
        values = self.changed_values(row, change)
        return row if values == self.rows[row] else self._by_values.get(values)

    def difference(self, sources: int, target: int) -> Bundle:
        """The values of `target` that some segment of `sources` lacks."""
        specs = map(Spec, self.rows[target], self.features)
        return Bundle(tuple(spec for spec in specs if sources & ~self.having[spec]))

    def smallest_bundle(self, segments: int) -> Bundle:
        """The fewest values that pick out the narrowest natural class around `segments`."""
        return _smallest_bundle(self, segments)


@lru_cache(maxsize=4096)
def _smallest_bundle(table: Table, segments: int) -> Bundle:
    shared = [spec for spec, having in table.having.items() if not segments & ~having]
    others = table.everything & ~table.matching(Bundle(tuple(shared)))
    excluders = {
        row: [spec for spec in shared if not table.having[spec] >> row & 1]
        for row in iterate_rows(others)
    }
    hardest_first = sorted(excluders, key=lambda row: len(excluders[row]))

    def generate_covers(
        left: int, max_specs: int, barred: frozenset[Spec]
    ) -> Iterator[tuple[Spec, ...]]:
        if not left:
            yield ()
        elif max_specs:
            for spec in excluders[next(row for row in hardest_first if left >> row & 1)]:
                if spec not in barred:
                    barred |= {spec}
                    for rest in generate_covers(left & table.having[spec], max_specs - 1, barred):
                        yield (spec, *rest)

    size = 0
    while not (found := list(generate_covers(others, size, frozenset()))):
        size += 1
    best = min(found, key=lambda specs: sum(spec.sign == "0" for spec in specs))
    return Bundle(tuple(spec for spec in shared if spec in best))
