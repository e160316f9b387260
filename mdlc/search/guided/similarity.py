"""The pairs of forms that are a few edits apart."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from mdlc.model.form import Form
from mdlc.model.table import Table
from mdlc.search.guided.context import SearchContext
from mdlc.search.guided.edits import Edit, align_forms, count_changed_features, list_transpositions
from mdlc.search.guided.tuning import TUNING

_MAX_EDITS = 4
_TRANSPOSITION_DISTANCE = 0.8


class Pair(NamedTuple):
    distance: float
    """An insertion counts 1, and a substitution up to 2 by the features that it changes."""
    first: int
    second: int
    edits: list[tuple[int, Edit]]


def iterate_similar(
    context: SearchContext, forms_by_unit: Mapping[int, Form], allows_transposition: bool
) -> Iterator[Pair]:
    """Yield the pairs of units with the fewest edits for their length."""
    units, forms = list(forms_by_unit), list(forms_by_unit.values())
    distances = cdist(
        forms, forms, scorer=Levenshtein.distance, score_cutoff=_MAX_EDITS, dtype=np.uint8
    )
    lengths = np.array(list(map(len, forms)), np.float32)
    excess = distances - 0.4 * np.maximum.outer(lengths, lengths)
    rows, columns = np.nonzero(np.triu((distances <= _MAX_EDITS) & (excess <= 1.3), 1))
    nearest = np.argsort(excess[rows, columns], kind="stable")[: TUNING.max_allomorph_pairs]
    context.add_work(distances.size // 8 + 40 * len(nearest))
    for row, column in zip(rows[nearest].tolist(), columns[nearest].tolist(), strict=True):
        first, second = forms[row], forms[column]
        edits = list(align_forms(first, second))
        distance = _measure_distance(context.table, edits)
        for swapped in list_transpositions(first) if allows_transposition and edits[1:] else ():
            if Levenshtein.distance(swapped, second) < len(edits):
                remaining = _measure_distance(context.table, align_forms(swapped, second))
                distance = min(distance, _TRANSPOSITION_DISTANCE + remaining)
        yield Pair(distance, units[row], units[column], edits)


def _measure_distance(table: Table, edits: Iterable[tuple[int, Edit]]) -> float:
    counts = (count_changed_features(table, edit) for _, edit in edits)
    return sum(min(0.4 + 0.3 * count, 2) if count else 1 for count in counts)
