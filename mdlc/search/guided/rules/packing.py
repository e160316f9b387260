"""From rules to the programs that `rewriting` runs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice

import numpy as np

from mdlc.model.bundle import Bundle, Mark, Maybe, OneOf, Pattern, Spec, Star
from mdlc.model.diagnostic import LimitError
from mdlc.model.form import FIRST
from mdlc.model.natural_classes import get_major_values
from mdlc.model.rule import Direction, Environment, Position, Rule
from mdlc.model.syllables import build_default_syllables, get_syllables
from mdlc.model.table import Table, iterate_rows
from mdlc.model.variables import Binding, bind_change, iterate_bindings, match_segments
from mdlc.search.guided.rules import rewriting
from mdlc.search.guided.rules.alignment import compute_results
from mdlc.search.guided.rules.rewriting import MAX_PROGRAM, MAX_SEQUENCE, NO_SYMBOL

_MAX_INSTANCES = 62
_MARK_OPCODES = {
    Mark.EDGE: rewriting.EDGE,
    Mark.BOUNDARY: rewriting.BOUNDARY,
    Mark.SYLLABLE: rewriting.SYLLABLE,
}

type _Variables = tuple[Spec, ...]
"""Each variable of a rule, with a feature or node that it ranges over."""


@lru_cache(maxsize=1 << 10)
def _list_bindings(table: Table, variables: _Variables) -> list[Binding]:
    """Return the binding of each instance, or one more than the kernel can run."""
    try:
        return list(islice(iterate_bindings(table, [Bundle(variables)]), _MAX_INSTANCES + 1))
    except LimitError:
        return [{}] * (_MAX_INSTANCES + 1)


def _has_existential_variable(rule: Rule) -> bool:
    """Whether a variable stands only after `unless`, where it may take any value."""
    bound, used = (
        {spec.variable for bundle in variant.bundles() for spec in bundle.specs} - {None}
        for variant in (replace(rule, unless=()), rule)
    )
    return bound != used


def has_default_syllables(table: Table) -> bool:
    """Whether packed rules can match `.`: the kernel knows only onsets of one consonant."""
    syllables = get_syllables(table)
    return syllables is not None and syllables == build_default_syllables(table)


class RulePacker:
    """Appends rules to `code`, sharing the rows of equal classes and equal changes."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.code = np.zeros(1 << 14, np.int64)
        self.symbol_count = FIRST + len(table.segments)
        self._size = 1
        self._class_rows: dict[tuple[Bundle, _Variables], int] = {}
        self._result_rows: dict[tuple[Bundle, bool, _Variables], int] = {}
        self._first_rows: dict[tuple[int, int, int], int] = {}
        self._gap_row = self._append_values([1] * self.symbol_count)

    def pack_rule(self, rule: Rule) -> int | None:
        """Return the offset of `rule` in `code`, or None if the kernel cannot run it."""
        features = {s.variable: s.feature for b in rule.bundles() for s in b.specs if s.variable}
        variables = tuple(map(Spec._make, sorted(features.items())))
        instance_count = len(_list_bindings(self.table, variables))
        focus = [item for item in rule.focus_items if item is not Mark.BOUNDARY]
        if (
            instance_count > _MAX_INSTANCES
            or max(len(focus), len(rule.change_items)) > MAX_SEQUENCE
            or rule.mentioned_tags
            or (rule.unless and _has_existential_variable(rule))
            or (rule.uses_syllables and not has_default_syllables(self.table))
        ):
            return None
        programs = [
            [*self._compile_pattern(pattern, step, variables), rewriting.ACCEPT, 0]
            for environment in (Environment(rule.left, rule.right), *rule.unless)
            for pattern, step in zip(environment, (-1, 1), strict=True)
        ]
        if max(map(len, programs)) > 2 * MAX_PROGRAM:
            return None
        header = [0] * rewriting.HEADER_SIZE
        header[rewriting.FOCUS_LENGTH] = len(focus)
        header[rewriting.OUTPUT_LENGTH] = len(rule.change_items)
        header[rewriting.DIRECTION] = list(Direction).index(rule.direction)
        header[rewriting.IS_OPTIONAL] = rule.optional
        header[rewriting.SYMBOL_COUNT] = self.symbol_count
        header[rewriting.ENVIRONMENTS] = self._append_values(
            list(map(self._append_values, programs))
        )
        header[rewriting.ENVIRONMENT_COUNT] = len(programs) // 2
        self._pack_sides(rule, variables, instance_count, header)
        return self._append_values(header)

    def pack_class(self, bundle: Bundle, variables: _Variables = ()) -> int:
        """Return the offset of the row that maps each symbol to the instances that accept it."""
        if (offset := self._class_rows.get((bundle, variables))) is None:
            masks = [0] * self.symbol_count
            for instance, binding in enumerate(_list_bindings(self.table, variables)):
                for row in iterate_rows(match_segments(self.table, bundle, binding)):
                    masks[FIRST + row] |= 1 << instance
            offset = self._class_rows[bundle, variables] = self._append_values(masks)
        return offset

    def _pack_sides(
        self, rule: Rule, variables: _Variables, instance_count: int, header: list[int]
    ) -> None:
        index = 0
        for item in rule.focus_items:
            if item is Mark.BOUNDARY:
                header[rewriting.FOCUS_BOUNDARIES] |= 1 << index
                continue
            row = -item.number if isinstance(item, Position) else self.pack_class(item, variables)
            header[rewriting.FOCUS_ROWS + index] = row
            index += 1
        for index, output in enumerate(rule.change_items):
            column = rewriting.OUTPUTS + 2 * index
            if isinstance(output, Position):
                header[column] = output.number - 1
                header[column + 1] = self._pack_results(output.bundle, False, variables)
            else:
                header[column + 1] = self._pack_results(output, True, variables)
        class_row = header[rewriting.FOCUS_ROWS] or self._gap_row
        is_substitution = isinstance(rule.focus, Bundle) and isinstance(rule.change, Bundle)
        if is_substitution or not rule.focus:
            results = header[rewriting.OUTPUTS + 1] * is_substitution
            class_row = self._pack_first_row(class_row, results, instance_count)
        header[rewriting.FOCUS_ROWS] = class_row

    def _pack_first_row(self, class_row: int, results: int, instance_count: int) -> int:
        """Return the row that filters sites: all gaps, or the segments that `results` changes."""
        if (offset := self._first_rows.get(key := (class_row, results, instance_count))) is None:
            masks = np.full(self.symbol_count, (1 << instance_count) - 1)
            if results:
                rows = self.code[results : results + instance_count * self.symbol_count]
                rows = rows.reshape(instance_count, -1)
                is_changed = (rows != NO_SYMBOL) & (rows != np.arange(self.symbol_count))
                masks = (1 << np.arange(instance_count)) @ is_changed
                masks &= self.code[class_row : class_row + self.symbol_count]
            offset = self._first_rows[key] = self._append_values(masks.tolist())
        return offset

    def _pack_results(self, change: Bundle, is_new: bool, variables: _Variables) -> int:
        """Return the offset of one row for each instance, from source symbols to results."""
        if (offset := self._result_rows.get((change, is_new, variables))) is None:
            results: list[int] = []
            for binding in _list_bindings(self.table, variables):
                if is_new:
                    rows = list(iterate_rows(match_segments(self.table, change, binding)))
                    symbol = FIRST + rows[0] if len(rows) == 1 else NO_SYMBOL
                    results += [symbol] * self.symbol_count
                else:
                    changed = compute_results(self.table, bind_change(self.table, change, binding))
                    results += [NO_SYMBOL] * FIRST
                    results += [NO_SYMBOL if row is None else FIRST + row for row in changed]
            offset = self._result_rows[change, is_new, variables] = self._append_values(results)
        return offset

    def _compile_pattern(self, pattern: Pattern, step: int, variables: _Variables) -> list[int]:
        program: list[int] = []
        for item in pattern[::step]:
            match item:
                case Bundle():
                    program += [rewriting.SEGMENT, self.pack_class(item, variables)]
                case Mark():
                    nuclei = self.pack_class(Bundle(get_major_values(self.table)[:1]))
                    program += [_MARK_OPCODES[item], nuclei]
                case Star(bundle):
                    row = self.pack_class(bundle, variables)
                    program += [rewriting.SPLIT, 4, rewriting.SEGMENT, row, rewriting.JUMP, -6]
                case Maybe(items):
                    body = self._compile_pattern(items, step, variables)
                    program += [rewriting.SPLIT, len(body), *body]
                case OneOf(alternatives):
                    rest = self._compile_pattern(alternatives[-1], step, variables)
                    for items in alternatives[:-1]:
                        body = self._compile_pattern(items, step, variables)
                        body += [rewriting.JUMP, len(rest)]
                        rest = [rewriting.SPLIT, len(body), *body, *rest]
                    program += rest
        return program

    def _append_values(self, values: Sequence[int]) -> int:
        offset, self._size = self._size, self._size + len(values)
        if self._size > len(self.code):
            self.code = np.concatenate([self.code, np.zeros(self._size, np.int64)])
        self.code[offset : self._size] = values
        return offset
