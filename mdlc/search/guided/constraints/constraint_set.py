"""The constraints that a ranking may be made of, and their violations by many candidates."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, product

import numpy as np

from mdlc.automata.acceptors import compute_path_labels
from mdlc.automata.transducer import Longs, pack_forms
from mdlc.evaluate.alignment import Alignment
from mdlc.lowering.faithfulness import Fidelity, match_contexts
from mdlc.lowering.markedness import lower_phonotactic
from mdlc.lowering.ranking import lower_constraint
from mdlc.model.bundle import Bundle
from mdlc.model.constraint import Constraint, Instance, Schema
from mdlc.model.form import END
from mdlc.model.table import Table

_MAX_INSTANCES = 600
"""The instances that are tried of one schema, those with the shortest arguments first."""


@lru_cache(maxsize=4)
def instantiate_schemata(table: Table, schemata: tuple[Schema, ...]) -> ConstraintSet:
    bundles = list(islice(_list_distinct_bundles(table), _MAX_INSTANCES))

    def instantiate_schema(schema: Schema) -> Iterator[Instance]:
        max_bundles = int(_MAX_INSTANCES ** (1 / max(1, len(schema.parameters))))
        ranges: list[Sequence[Bundle | str]] = [
            bundles[:max_bundles] if parameter.kind == "bundle" else table.features
            for parameter in schema.parameters
        ]
        return (
            Instance(schema, arguments) for arguments in islice(product(*ranges), _MAX_INSTANCES)
        )

    return ConstraintSet(
        table, [instance for schema in schemata for instance in instantiate_schema(schema)]
    )


def _list_distinct_bundles(table: Table) -> Iterator[Bundle]:
    """Yield one bundle for each natural class of up to three values, the shortest first."""
    specs = sorted((s for s in table.having if table.having[s]), key=lambda s: s.sign == "0")
    seen, queue = {0, table.everything}, [Bundle()]
    for bundle in queue:
        yield bundle
        for spec in specs if len(bundle.specs) < 3 and len(queue) < _MAX_INSTANCES else ():
            if (segments := table.matching(bundle) & table.having[spec]) not in seen:
                seen.add(segments)
                narrower = sorted((*bundle.specs, spec), key=lambda s: table.column[s.feature])
                queue.append(Bundle(tuple(narrower)))


class ConstraintSet:
    def __init__(self, table: Table, constraints: Sequence[Constraint]) -> None:
        self.constraints = list(constraints)
        lowered = list(enumerate(lower_constraint(table, c) for c in constraints))
        self._acceptors = [
            (column, lower_phonotactic(table, pattern))
            for column, clauses in lowered
            for pattern in clauses.patterns
        ]
        by_context: dict[tuple[int, ...], list[tuple[int, Fidelity]]] = {}
        for column, clauses in lowered:
            for clause in clauses.fidelities:
                by_context.setdefault(tuple(map(id, clause.contexts or ())), []).append(
                    (column, clause)
                )
        self._by_context = [
            (
                group[0][1].contexts,
                np.array([column for column, _ in group]),
                np.stack([clause.sources for _, clause in group], axis=1),
                np.stack([clause.results for _, clause in group], axis=1),
            )
            for group in by_context.values()
        ]

    def count_violations(self, candidates: Sequence[Alignment]) -> Longs:
        """Return a matrix with a row for each candidate and a column for each constraint."""
        marks = np.zeros((len(candidates), len(self.constraints)), np.int64)
        first, outputs = pack_forms([candidate.surface for candidate in candidates])
        for column, acceptor in self._acceptors:
            marks[:, column] += np.add.reduceat(compute_path_labels(acceptor, outputs), first[:-1])

        first, inputs = pack_forms([candidate.underlying for candidate in candidates])
        edits = [
            (row, first[row] + position, ord(source) if source else -1, ord(result or END))
            for row, candidate in enumerate(candidates)
            for position, source, result in candidate.changes
        ]
        rows, positions, sources, results = np.array(edits, np.int64).reshape(-1, 4).T
        for contexts, columns, source_flags, result_flags in self._by_context:
            violated = source_flags[sources] & result_flags[results]
            if contexts:
                violated &= match_contexts(*contexts, inputs)[(sources < 0).astype(int), positions][
                    :, None
                ]
            edit, clause = np.nonzero(violated)
            np.add.at(marks, (rows[edit], columns[clause]), 1)
        return marks
