"""The bundles that the adaptive code prices as units: vowels, consonants and single segments."""

from collections.abc import Iterable
from functools import lru_cache

from mdlc.model.bundle import Bundle, Spec
from mdlc.model.table import Table, iterate_rows
from mdlc.model.variables import bind_change, iterate_bindings

_VOWEL_VALUES = (
    *(Spec("+", feature) for feature in ("syllabic", "syll", "syl", "vocalic", "voc")),
    *(Spec("-", feature) for feature in ("consonantal", "cons")),
)


@lru_cache(maxsize=64)
def get_major_values(table: Table) -> tuple[Spec, Spec]:
    """Return the values that mark vowels and consonants; by default those of the first feature."""
    default = Spec("+", table.features[0])
    vowel = next((value for value in _VOWEL_VALUES if value.feature in table.column), default)
    return vowel, Spec("-" if vowel.sign == "+" else "+", vowel.feature)


def sort_values(table: Table, values: Iterable[Spec]) -> Bundle:
    """Return the bundle of `values` in column order, with nodes last."""
    last = len(table.features)
    return Bundle(
        tuple(sorted(values, key=lambda spec: (table.column.get(spec.feature, last), spec)))
    )


def match_constants(table: Table, bundle: Bundle) -> int:
    """Return the segments that have the values of `bundle`, ignoring its variables."""
    segments = table.everything
    for spec in bundle.specs:
        segments &= table.having.get(spec, segments)
    return segments


def get_segment_bundle(table: Table, row: int) -> Bundle:
    """Return the bundle that the name of a segment stands for."""
    return table.smallest_bundle(1 << row)


def name_segment(table: Table, row: int) -> Bundle:
    """As `get_segment_bundle`, but printed as the segment."""
    return Bundle(get_segment_bundle(table, row).specs, table.segments[row])


@lru_cache(maxsize=1 << 14)
def build_segment_change(table: Table, focus: Bundle, row: int) -> Bundle:
    """Return the change that the name of a segment stands for after `focus ->`."""
    return table.difference(match_constants(table, focus), row)


@lru_cache(maxsize=1 << 14)
def find_implied_focus(table: Table, major: Spec, change: Bundle) -> Bundle | None:
    """Return the one-value class to which the inventory confines `change` within `major`.

    In a table without voiceless sonorants, `C -> [-voice]` implies `[-sonorant]`. Return None if no
    segment of `major` is blocked, or if no value covers the alternating segments more narrowly.
    """
    if any(spec.sign.startswith("-") and spec.feature not in table.column for spec in change.specs):
        return None  # `-α` on a node names no single value.
    segments, alternating, blocked = table.having[major], 0, 0
    for binding in iterate_bindings(table, [change]):
        bound = bind_change(table, change, binding)
        for row in iterate_rows(segments):
            if (result := table.changed(row, bound)) is None:
                blocked |= 1 << row
            elif result != row:
                alternating |= 1 << row | 1 << result
    counts = {
        value: (members & blocked).bit_count()
        for value, members in table.having.items()
        if not alternating & ~members and not members & ~segments
    }
    best = min(counts, key=counts.__getitem__, default=major)
    return Bundle((best,)) if alternating and counts.get(best, 0) < counts.get(major, 0) else None
