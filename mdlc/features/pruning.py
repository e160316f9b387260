"""Dropping the features and implications that do no work in one language's table.

Every feature adds bits to each symbol of a rule, and one that merely follows another turns a
one-feature alternation into a two-feature one.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from mdlc.features.inventory import keep_features
from mdlc.features.prosody import SYLLABIC_NAME, is_prosodic_feature
from mdlc.model.bundle import Bundle, Spec
from mdlc.model.table import Table, iterate_rows

# Tables name their features in full, or cut short.
_MAJOR = re.compile(
    r"syl.*|cons(on.*)?|son.*|cont.*|voi.*|nas.*|lat.*|strid.*|lab(ial)?|cor.*|dor.*"
    r"|hi(gh)?|low?|back|round|long",
    re.IGNORECASE,
)
_VOWEL_DETAIL = re.compile(r"low?|tense|atr|front|central|reduced", re.IGNORECASE)
_BACK = re.compile(r"back", re.IGNORECASE)
_MIN_PALATALIZED_SERIES = 3
"""From this many palatalized consonants on, rules refer to them as a class."""


def prune_features(table: Table) -> Table:
    """The same segments, as distinct as they were."""
    features = _list_varying_features(table)
    features = _prune_for_harmony(table, features)
    for feature in reversed(features):
        rest = [other for other in features if other != feature]
        if not _is_major(feature) and _is_redundant(table, feature, rest):
            features = rest
    if table.having.get(Spec("+", "palatalized"), 0).bit_count() >= _MIN_PALATALIZED_SERIES:
        features.append("palatalized")
    return keep_features(table, features or table.features[:1])


def _is_major(feature: str) -> bool:
    return is_prosodic_feature(feature) or _MAJOR.fullmatch(feature) is not None


def _list_varying_features(table: Table) -> list[str]:
    """One feature for each way of dividing the segments: no constants, copies or opposites."""
    divisions: dict[frozenset[int], str] = {}
    blank = table.matching(Bundle(tuple(Spec("0", feature) for feature in table.features)))
    for feature in sorted(table.features, key=lambda name: not _is_major(name)):
        parts = frozenset(table.having[Spec(sign, feature)] & ~blank for sign in "+-0") - {0}
        if len(parts) > 1:
            divisions.setdefault(parts, feature)
    return sorted(divisions.values(), key=table.column.__getitem__)


def _project_values(table: Table, features: Sequence[str]) -> list[str]:
    columns = [table.column[feature] for feature in features]
    return ["".join(row[column] for column in columns) for row in table.rows]


def _distinguishes_segments(table: Table, features: Sequence[str]) -> bool:
    return len(set(_project_values(table, features))) == len(set(table.rows))


def _is_redundant(table: Table, feature: str, rest: Sequence[str]) -> bool:
    """The others tell the segments apart, and pick out the class that this feature marks."""
    sides = (table.having[Spec(sign, feature)] for sign in "+-")
    marked = min(filter(None, sides), key=int.bit_count)
    shared = (Spec(sign, other) for other in rest for sign in "+-0")
    bundle = Bundle(tuple(spec for spec in shared if not marked & ~table.having[spec]))
    return table.matching(bundle) == marked and _distinguishes_segments(table, rest)


def _prune_for_harmony(table: Table, features: list[str]) -> list[str]:
    """In a system like Turkish, `e` and `ɑ` are a front and back pair, and `low` only hides it."""
    syllabic, back = (next(filter(p.fullmatch, features), None) for p in (SYLLABIC_NAME, _BACK))
    if syllabic is None or back is None:
        return features
    vowels = list(iterate_rows(table.having[Spec("+", syllabic)]))

    def count_pairs(kept: list[str]) -> int:
        values = _project_values(table, [feature for feature in kept if feature != back])
        others = [values[row] for row in vowels]
        return sum(others.count(row) > 1 for row in others)

    fewer = features
    for detail in filter(_VOWEL_DETAIL.fullmatch, reversed(features)):
        rest = [feature for feature in fewer if feature != detail]
        if _distinguishes_segments(table, rest):
            fewer = rest
    return (
        fewer
        if count_pairs(fewer) > count_pairs(features) and 4 * count_pairs(fewer) >= 3 * len(vowels)
        else features
    )


def prune_implications(table: Table) -> Table:
    """Those that are true of the table, and without which a change of one feature or node fails."""
    true = (
        implication
        for implication in table.implies
        if not table.matching(implication.condition) & ~table.matching(implication.consequence)
    )
    table, bare = replace(table, implies=tuple(true)), replace(table, implies=())
    changes = [Bundle((Spec(sign, feature),)) for feature in table.features for sign in "+-"]
    for _, features in table.nodes:
        values = dict.fromkeys(_project_values(table, features))
        changes += (Bundle(tuple(map(Spec, signs, features))) for signs in values)
    repairs = [
        (row, change, result)
        for row in range(len(table.rows) if table.implies else 0)
        for change in changes
        if bare.changed(row, change) is None and (result := table.changed(row, change)) is not None
    ]
    for implication in reversed(table.implies):
        fewer = replace(table, implies=tuple(i for i in table.implies if i != implication))
        if all(fewer.changed(row, change) == result for row, change, result in repairs):
            table = fewer
    return table
