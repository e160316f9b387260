"""The forms that a morpheme might have underlyingly."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, combinations, islice, pairwise, product

from mdlc.features.prosody import is_prosodic_feature
from mdlc.model.bundle import Bundle, Spec
from mdlc.model.form import FIRST, Form, segment_form, segment_row
from mdlc.model.natural_classes import get_major_values
from mdlc.model.table import Table, iterate_rows
from mdlc.search.guided.edits import Edit
from mdlc.search.guided.rules.alignment import (
    align_forms,
    compute_results,
    compute_substitution_distances,
)
from mdlc.search.guided.rules.settings import SETTINGS
from mdlc.search.guided.rules.task import Morpheme, RuleTask


def list_initial_candidates(task: RuleTask, morpheme: Morpheme) -> list[Form]:
    """Return the initial form, the allomorphs, and forms composed of several allomorphs."""
    if morpheme.is_fixed:
        return [morpheme.underlying]
    attested = morpheme.allomorphs[: SETTINGS.max_allomorphs]
    forms = [morpheme.underlying, *attested]
    composed = list(compose_allomorphs(task.table, attested))
    if unmarked := find_unmarked_segments(task.table):
        forms += [form.translate(unmarked) for form in (*attested[1:], *composed[:1])]
        forms += chain(*(list_prosodic_sources(task.table, form) for form in attested[:2]))
    forms += list_intermediate_forms(task.table, *attested[:2]) if len(attested) > 1 else ()
    forms += composed
    return list(dict.fromkeys(forms))[: SETTINGS.max_candidates - 2]


def compose_allomorphs(table: Table, allomorphs: Sequence[Form]) -> Iterator[Form]:
    """Yield forms that take each segment from one of two allomorphs, longest first."""
    composed: list[Form] = []
    for first, second in islice(combinations(allomorphs, 2), SETTINGS.max_allomorphs):
        options = (dict.fromkeys(column) for column in align_forms(table, first, second))
        composed += map("".join, islice(product(*options), SETTINGS.max_candidates))
    new_forms = (form for form in dict.fromkeys(composed) if form not in allomorphs)
    yield from sorted(new_forms, key=len, reverse=True)


def list_intermediate_forms(table: Table, first: Form, second: Form) -> list[Form]:
    """If the forms differ in one segment, return those with a segment between: t and ð give d."""
    differences = [i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b]
    if len(first) != len(second) or len(differences) != 1:
        return []
    (index,) = differences
    rows = _list_intermediate_rows(table, segment_row(first[index]), segment_row(second[index]))
    return [first[:index] + segment_form(row) + first[index + 1 :] for row in rows]


@lru_cache(maxsize=1 << 12)
def _list_intermediate_rows(table: Table, first: int, second: int) -> list[int]:
    """Return the nearest rows that have every value that `first` and `second` share."""
    shared = set(map(Spec, table.rows[first], table.features))
    shared &= set(map(Spec, table.rows[second], table.features))
    rows = iterate_rows(table.matching(Bundle(tuple(shared))) & ~(1 << first | 1 << second))
    distances = compute_substitution_distances(table)[[FIRST + first, FIRST + second]].max(axis=0)
    return sorted(rows, key=lambda row: distances[FIRST + row])[: SETTINGS.max_intermediate_forms]


def list_neutralizations(task: RuleTask) -> list[Edit]:
    """Return the edits from each segment that no word has to the nearest ones that some word has.

    A table is cut to its corpus, so such a segment was probably kept for underlying forms.
    """
    attested, distances = set(chain(*task.words)), compute_substitution_distances(task.table)
    segments = set(map(segment_form, range(len(task.table.segments))))
    edits = []
    for source in sorted(segments - attested) if attested else ():
        by_result = {result: distances[ord(source), ord(result)] for result in sorted(attested)}
        min_distance = min(by_result.values())
        edits += [Edit(source, r) for r, distance in by_result.items() if distance == min_distance]
    return edits


def _find_vowels(table: Table, form: Form) -> list[int]:
    vowels = table.having[get_major_values(table)[0]]
    return [index for index, segment in enumerate(form) if vowels >> segment_row(segment) & 1]


def list_prosodic_sources(table: Table, form: Form) -> Iterator[Form]:
    """Yield `form` with a doubling, a spreading or a shift of its stress or tone undone."""
    indices = _find_vowels(table, form)
    for feature in filter(is_prosodic_feature, table.features):
        changes = [compute_results(table, Bundle((Spec(sign, feature),))) for sign in "-+"]
        for positions in (indices, indices[::-1]):
            rows = [segment_row(form[index]) for index in positions]
            marks = [bool(table.having[Spec("+", feature)] >> row & 1) for row in rows]
            undoubled = list(accumulate(marks, lambda kept, mark: mark and not kept))
            unspread = [mark and not last for last, mark in pairwise([False, *marks])]
            for source in (undoubled, unspread, [*marks[1:], False]) if any(marks) else ():
                segments = list(form)
                for index, row, mark in zip(positions, rows, source, strict=True):
                    result = changes[mark][row]
                    segments[index] = segment_form(row if result is None else result)
                yield "".join(segments)


def list_prosodic_swaps(table: Table, form: Form) -> Iterator[Form]:
    """Yield `form` with the stress or tone of two neighbouring vowels exchanged."""
    indices = _find_vowels(table, form)
    for feature, pair in product(filter(is_prosodic_feature, table.features), pairwise(indices)):
        rows = [segment_row(form[index]) for index in pair]
        changes = [Bundle((Spec(table.rows[r][table.column[feature]], feature),)) for r in rows]
        first, second = map(table.changed, rows, changes[::-1])
        if changes[0] != changes[1] and first is not None and second is not None:
            left, right = pair
            middle = segment_form(first) + form[left + 1 : right] + segment_form(second)
            yield form[:left] + middle + form[right + 1 :]


@lru_cache(maxsize=16)
def find_unmarked_segments(table: Table) -> dict[int, int]:
    """Return the `str.translate` table that removes stress and tone."""
    values = tuple(Spec("-", name) for name in table.features if is_prosodic_feature(name))
    results = enumerate(compute_results(table, Bundle(values)))
    return {FIRST + row: FIRST + bare for row, bare in results if bare is not None and bare != row}
