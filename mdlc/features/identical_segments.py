"""New features for the segments of a corpus that the features of its table do not tell apart."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import count

from mdlc.features.tables import group_identical_rows
from mdlc.model.syllable_marks import LEVEL_MARKS
from mdlc.model.table import Table
from mdlc.text.symbols import compute_skeleton, decompose

_MARK_NAMES = {
    "\u0325": "devoiced",
    "\u032c": "voiced",
    "\u032f": "nonsyllabic",
    "\u0329": "nuclear",
    "\u0308": "centralized",
    "\u0306": "extra_short",
    "\u0303": "nasalized",
    "\u0318": "advanced_tongue_root",
    "\u0319": "retracted_tongue_root",
    "\u032a": "dental",
    "\u0320": "postalveolar",
    "\u0324": "breathy",
    "\u0330": "creaky",
    "ʱ": "murmured",
    "ʰ": "aspirated",
    "ʷ": "labialized",
    "ˀ": "glottalized",
    "ʼ": "ejective",
    "ˠ": "dark",
    "˞": "rhotacized",
    "ː": "overlong",
} | dict.fromkeys(LEVEL_MARKS, "long_tone")
"""The feature for a mark whose IPA values equal those of another segment, as in `b̥` and `p`."""


def distinguish_identical_segments(
    table: Table, unmarked: Mapping[str, str], is_ipa: bool
) -> Table:
    """Return `table` with a new feature for each difference that its features miss."""
    parts = dict(unmarked)
    for same in group_identical_rows(table).values() if is_ipa else ():
        plain, *others = sorted(same, key=lambda symbol: len(decompose(symbol)))
        for symbol in others:
            marks = Counter(compute_skeleton(symbol)) - Counter(compute_skeleton(plain))
            part = next((_MARK_NAMES[mark] for mark in marks if mark in _MARK_NAMES), symbol)
            shared = any(parts.get(other) == part for other in same)
            parts.setdefault(symbol, symbol if shared else part)
    free = (name for number in count(1) if (name := f"extra{number}") not in table.column)
    names = set(_MARK_NAMES.values())
    added = {part: part if part in names else next(free) for part in dict.fromkeys(parts.values())}
    rows = (
        values + "".join("+" if parts.get(symbol) == part else "-" for part in added)
        for symbol, values in zip(table.segments, table.rows, strict=True)
    )
    return replace(table, features=(*table.features, *added.values()), rows=tuple(rows))
