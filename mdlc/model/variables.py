"""Variables over features and over nodes."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import product
from math import prod

from mdlc.model.bundle import Bundle, Spec
from mdlc.model.diagnostic import LimitError
from mdlc.model.table import Table

MAX_BINDINGS = 4096

Binding = Mapping[str, str]
"""The value of each variable: one sign for a feature, and one sign a feature for a node."""


@lru_cache(maxsize=64)
def _group_by_node_value(table: Table, node: str) -> dict[str, int]:
    """Return the set of segments for each value of `node`, in the order of the table."""
    columns = [table.column[feature] for feature in dict(table.nodes)[node]]
    groups: dict[str, int] = {}
    for row, values in enumerate(table.rows):
        value = "".join(values[column] for column in columns)
        groups[value] = groups.get(value, 0) | 1 << row
    return groups


def iterate_bindings(
    table: Table, bundles: Iterable[Bundle], given: Binding | None = None
) -> Iterator[Binding]:
    """Yield each extension of `given` to the variables of `bundles`, in order of precedence."""
    fixed = dict(given or {})
    domains = {
        spec.variable: "+-"
        if spec.feature in table.column
        else list(_group_by_node_value(table, spec.feature))
        for bundle in bundles
        for spec in bundle.specs
        if spec.variable and spec.variable not in fixed
    }
    if (count := prod(map(len, domains.values()))) > MAX_BINDINGS:
        raise LimitError(
            f"the variables of this rule can be set in {count:,} ways, "
            f"and the limit is {MAX_BINDINGS:,}",
            hint="use fewer variables, or cut the table with `keep segments`",
        )
    names = sorted(domains)
    for values in product(*(domains[name] for name in names)):
        yield fixed | dict(zip(names, values, strict=True))


def match_segments(table: Table, bundle: Bundle, binding: Binding) -> int:
    """Return the segments in `bundle`. `-α` on a node matches every value but that of `α`."""
    segments = table.everything
    for spec in bundle.specs:
        if spec.feature in table.column:
            segments &= table.having[spec.bind_variables(binding)]
        else:
            same = _group_by_node_value(table, spec.feature)[binding[spec.sign[-1]]]
            segments &= ~same if spec.sign.startswith("-") else same
    return segments


def match_any_binding(table: Table, bundle: Bundle) -> int:
    """Return the segments that `bundle` matches under at least one binding."""
    segments = 0
    for binding in iterate_bindings(table, [bundle]):
        segments |= match_segments(table, bundle, binding)
    return segments


def bind_change(table: Table, change: Bundle, binding: Binding) -> Bundle:
    """Return `change` without variables or nodes. A feature that it names overrides a node."""
    signs: dict[str, str] = {}
    for spec in change.specs:
        if spec.feature in table.column:
            signs[spec.feature] = spec.bind_variables(binding).sign
        else:
            features = dict(table.nodes)[spec.feature]
            signs = dict(zip(features, binding[spec.sign], strict=True)) | signs
    return Bundle(tuple(Spec(sign, feature) for feature, sign in signs.items()))


def uses_nodes(table: Table, bundles: Iterable[Bundle]) -> bool:
    return any(spec.feature not in table.column for bundle in bundles for spec in bundle.specs)
