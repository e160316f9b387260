"""How segments and forms differ: feature changes, distances and edit scripts."""

from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from mdlc.automata.transducer import Longs
from mdlc.model.bundle import Bundle, Spec
from mdlc.model.form import FIRST, Form
from mdlc.model.natural_classes import get_major_values
from mdlc.model.table import Table
from mdlc.search.guided.rules.losses import INDEL_DISTANCE

_MAX_CHANGE_SIZE = 3
"""The most values in a minimal change; a larger change has all the values that differ."""


class Column(NamedTuple):
    """One column of an alignment. Either side may be empty."""

    source: Form
    target: Form


@lru_cache(maxsize=1 << 14)
def compute_results(table: Table, change: Bundle) -> tuple[int | None, ...]:
    """Return the row that `change` makes of each row, or None where it is blocked."""
    return tuple(table.changed(row, change) for row in range(len(table.rows)))


@lru_cache(maxsize=1 << 12)
def list_minimal_changes(table: Table, source: int, target: int) -> tuple[Bundle, ...]:
    """Return the smallest changes that turn row `source` into row `target`, then the largest."""
    difference = table.difference(1 << source, target)
    found: list[tuple[Spec, ...]] = []
    for size in range(1, min(len(difference.specs), _MAX_CHANGE_SIZE + 1)):
        subsets = combinations(difference.specs, size)
        if found := [specs for specs in subsets if table.changed(source, Bundle(specs)) == target]:
            break
    return (*map(Bundle, found), difference)


@lru_cache(maxsize=16)
def compute_substitution_distances(table: Table) -> Longs:
    """Return the distance between each two symbols: half an indel or more, by unlike features."""
    values = np.array([list(row) for row in table.rows])
    differences = np.zeros((len(values), len(values)), np.int64)
    for column in values.T:
        differences += column[:, None] != column
    major = values[:, table.column[get_major_values(table)[0].feature]]
    distances = np.full((FIRST + len(values),) * 2, INDEL_DISTANCE, np.int64)
    distances[FIRST:, FIRST:] = np.minimum(INDEL_DISTANCE // 2 - 1 + differences, INDEL_DISTANCE)
    distances[FIRST:, FIRST:] += INDEL_DISTANCE // 2 * (major[:, None] != major)
    np.fill_diagonal(distances, 0)
    return distances


@lru_cache(maxsize=16)
def _list_distances(table: Table) -> list[list[int]]:
    distances: list[list[int]] = compute_substitution_distances(table).tolist()
    return distances


@lru_cache(maxsize=1 << 14)
def align_forms(table: Table, source: Form, target: Form) -> tuple[Column, ...]:
    """Return a cheapest alignment, under the distances that the kernels use."""
    distances, symbols = _list_distances(table), list(map(ord, target))
    rows = [[INDEL_DISTANCE * index for index in range(len(target) + 1)]]
    for segment in source:
        above, substitutions = rows[-1], distances[ord(segment)]
        row = [above[0] + INDEL_DISTANCE]
        for index, symbol in enumerate(symbols):
            indel = min(above[index + 1], row[index]) + INDEL_DISTANCE
            row.append(min(indel, above[index] + substitutions[symbol]))
        rows.append(row)
    columns = []
    row_index, index = len(source), len(target)
    while row_index or index:
        distance = rows[row_index][index]
        is_deleted = row_index > 0 and distance == rows[row_index - 1][index] + INDEL_DISTANCE
        is_inserted = index > 0 and distance == rows[row_index][index - 1] + INDEL_DISTANCE
        has_source, has_target = is_deleted or not is_inserted, not is_deleted
        row_index, index = row_index - has_source, index - has_target
        columns.append(
            Column(source[row_index : row_index + has_source], target[index : index + has_target])
        )
    return tuple(reversed(columns))
