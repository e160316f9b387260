"""A rule reduced to what the search for its sites needs, over kinds of symbol.

Two symbols are of one kind if the rule cannot tell them apart. A `RuleShape` names no segment,
feature or tag, so rules of one shape share one construction.
"""

from collections.abc import Hashable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from mdlc.automata.dfa import WorkBudget
from mdlc.lowering.patterns import (
    BOUNDARY,
    END,
    GraphBuilder,
    PatternGraph,
    PatternSymbols,
    get_bracket_symbol,
)
from mdlc.lowering.syllables import Syllabifier, build_syllabifier
from mdlc.model.alphabet import Alphabet
from mdlc.model.bundle import Pattern, iterate_bundles
from mdlc.model.rewrites import Constant, Copy, Rewrite, bind_rewrite, iterate_rule_bindings
from mdlc.model.rule import Direction, Environment, Rule
from mdlc.model.table import Table, iterate_rows, split_segments
from mdlc.model.variables import Binding, iterate_bindings, match_segments

BLOCKED = -1
ABSENT_TAG = -1


class SlotShape(NamedTuple):
    """One position of the focus. Sets of kinds are bit masks."""

    kinds: int
    blocked_kinds: int
    """Those for which some result is not a row of the table."""
    origin: int
    needs_boundary: bool
    """Between this slot and the one that is read before it."""


class OutputShape(NamedTuple):
    origin: int | None
    """The slot that it is made from, or None for a new segment."""
    symbols: tuple[int, ...]
    """By the kind in that slot, the class of the output. A new segment has one entry."""
    same_kinds: tuple[int, ...]
    """Likewise the kind that makes it equal to the input at its position, else `BLOCKED`."""


class Action(NamedTuple):
    """A `Rewrite` over kinds. Slots and outputs are in the order of the word."""

    slots: tuple[SlotShape, ...]
    outputs: tuple[OutputShape, ...]


class Case(NamedTuple):
    """One binding. A context is the index of a pattern behind the focus and of one ahead."""

    action: int
    context: tuple[int, int]
    exclusions: tuple[tuple[int, int], ...]


class RuleShape(NamedTuple):
    symbols: tuple[int, ...]
    """For each kind, the symbol that patterns read. Each such symbol is also a kind, its own."""
    input_kinds: tuple[int, ...]
    behind: PatternGraph
    """The contexts that are read before the focus: the right ones under `right-to-left`."""
    ahead: PatternGraph
    actions: tuple[Action, ...]
    cases: tuple[Case, ...]
    focus_length: int
    required_tag: int
    """A tag's number, 0 for none, or `ABSENT_TAG` if no morpheme has it."""
    exception_tag: int
    syllabifier: Syllabifier | None
    syllable_symbols: tuple[int, ...]
    """For each class of segments, the symbol that the syllabifier reads."""
    optional: bool
    direction: Direction
    finds_blocked: bool
    """Whether the sites to mark are the blocked ones."""


class ReducedRule(NamedTuple):
    shape: RuleShape
    kinds: dict[int, int]
    """The kind of each symbol that the rule may read."""
    rewrites: list[Rewrite]
    """Parallel to `shape.actions`."""


@lru_cache(maxsize=4096)
def compute_results(table: Table, output: Copy, segments: int) -> dict[int, int]:
    """Return the row that `output` makes of each row in `segments`, or `BLOCKED`."""
    if not output.change.specs:
        return {row: row for row in iterate_rows(segments)}
    results = ((row, table.changed(row, output.change)) for row in iterate_rows(segments))
    return {row: BLOCKED if result is None else result for row, result in results}


def reduce_rule(
    table: Table,
    rule: Rule,
    alphabet: Alphabet,
    exception_tag: str | None,
    segments: int,
    finds_blocked: bool,
    budget: WorkBudget,
) -> ReducedRule:
    """`segments` is the set of those that the input may hold."""
    mirrored = rule.direction is Direction.RIGHT_TO_LEFT
    bound = list(_bind_rule(table, rule, segments, budget))
    rewrites = list(dict.fromkeys(rewrite for rewrite, _ in bound))
    syllabifier = build_syllabifier(table, mirrored) if rule.uses_syllables else None
    subsets = [
        match_segments(table, bundle, binding)
        for _, environments in bound
        for (left, right), binding in environments
        for bundle in iterate_bundles(left + right)
    ]
    classes = split_segments(table.everything, [*subsets, *(syllabifier or [()])[0]])
    tags = [tag for tag in alphabet.tags if tag in rule.mentioned_tags or tag == exception_tag]
    tag_numbers = {tag: number for number, tag in enumerate(tags, 1)}
    symbols = PatternSymbols(tag_numbers, classes, mirrored)

    behind, ahead = _PatternIndex(table, symbols), _PatternIndex(table, symbols)
    action_numbers = {rewrite: number for number, rewrite in enumerate(rewrites)}
    cases = []
    for rewrite, environments in bound:
        context, *exclusions = (
            (behind.add_pattern(sides[mirrored], b), ahead.add_pattern(sides[not mirrored], b))
            for sides, b in environments
        )
        cases.append(Case(action_numbers[rewrite], context, tuple(dict.fromkeys(exclusions))))

    budget.charge_arcs(len(rewrites) * segments.bit_count() // 4)
    partition = _KindPartition(table, symbols, rewrites, segments, rule.direction)
    kinds = {END: END, BOUNDARY: BOUNDARY}
    first_segment = alphabet.first_tag_symbol - len(table.segments)
    kinds |= {first_segment + row: kind for row, kind in partition.kinds.items()}
    for symbol in alphabet.tag_symbols:
        tag, bracket = alphabet.decode_bracket(symbol)
        kinds[symbol] = get_bracket_symbol(tag_numbers.get(tag, 0), bracket)
    shape = RuleShape(
        symbols=partition.list_symbols(),
        input_kinds=tuple(sorted(set(kinds.values()) - {END})),
        behind=behind.builder.build_graph(),
        ahead=ahead.builder.build_graph(),
        actions=tuple(partition.build_action(rewrite, mirrored) for rewrite in rewrites),
        cases=tuple(dict.fromkeys(cases)),
        focus_length=rule.focus_length,
        required_tag=0
        if rule.required_tag is None
        else tag_numbers.get(rule.required_tag, ABSENT_TAG),
        exception_tag=0 if exception_tag is None else tag_numbers[exception_tag],
        syllabifier=syllabifier,
        syllable_symbols=_map_classes(classes, syllabifier) if syllabifier else (),
        optional=rule.optional and not finds_blocked,
        direction=rule.direction,
        finds_blocked=finds_blocked,
    )
    return ReducedRule(shape, kinds, rewrites)


def _bind_rule(
    table: Table, rule: Rule, segments: int, budget: WorkBudget
) -> Iterator[tuple[Rewrite, list[tuple[Environment, Binding]]]]:
    """For each binding whose focus can match, yield its context and then those of `unless`."""
    for binding in iterate_rule_bindings(table, rule):
        slots, outputs = bind_rewrite(table, rule, binding)
        slots = tuple(slot._replace(segments=slot.segments & segments) for slot in slots)
        constants = [output for output in outputs if isinstance(output, Constant)]
        if all(s.segments for s in slots) and all(c.segments.bit_count() == 1 for c in constants):
            environments = [(Environment(rule.left, rule.right), binding)]
            for excluded in rule.unless:
                extended = iterate_bindings(table, iterate_bundles(sum(excluded, ())), binding)
                environments += ((excluded, each) for each in extended)
            budget.charge_arcs(8 * len(environments))
            yield Rewrite(slots, outputs), environments


def _map_classes(classes: list[int], syllabifier: Syllabifier) -> tuple[int, ...]:
    numbered = list(enumerate(syllabifier.classes, syllabifier.first_class))
    return tuple(next(symbol for symbol, wider in numbered if wider & each) for each in classes)


class _PatternIndex:
    """Adds a pattern once for all the bindings under which it means the same."""

    def __init__(self, table: Table, symbols: PatternSymbols) -> None:
        self._table = table
        self._indices: dict[Hashable, int] = {}
        self.builder = GraphBuilder(symbols)

    def add_pattern(self, pattern: Pattern, binding: Binding) -> int:
        match = partial(match_segments, self._table, binding=binding)
        key = pattern, *map(match, iterate_bundles(pattern))
        if key not in self._indices:
            self._indices[key] = self.builder.add_pattern(pattern, match)
        return self._indices[key]


class _KindPartition:
    """Groups the input segments into kinds, which are numbered after the symbols of patterns."""

    def __init__(
        self,
        table: Table,
        symbols: PatternSymbols,
        rewrites: list[Rewrite],
        segments: int,
        direction: Direction,
    ) -> None:
        self._table = table
        self._row_symbols = symbols.list_segment_symbols(len(table.segments))
        self._first_kind = symbols.first_class + len(symbols.classes)
        self._reads_output = direction is not Direction.SIMULTANEOUS
        self._equal_rows = {rewrite: self._find_equal_rows(rewrite) for rewrite in rewrites}
        signatures = {row: [self._row_symbols[row]] for row in iterate_rows(segments)}
        for rewrite in rewrites:
            for row, signature in signatures.items():
                signature += self._describe_row(rewrite, row)
        keys = sorted(set(map(tuple, signatures.values())))
        numbers = {key: number for number, key in enumerate(keys, self._first_kind)}
        self.kinds = {row: numbers[tuple(signature)] for row, signature in signatures.items()}
        self._examples = {kind: row for row, kind in self.kinds.items()}

    def list_symbols(self) -> tuple[int, ...]:
        rows = (self._examples[kind] for kind in sorted(self._examples))
        return (*range(self._first_kind), *(self._row_symbols[row] for row in rows))

    def build_action(self, rewrite: Rewrite, mirrored: bool) -> Action:
        slots = []
        for index, (segments, origin, _) in enumerate(rewrite.slots):
            neighbours = rewrite.slots[index + mirrored :]
            blocked = sum(
                1 << r for r in iterate_rows(segments) if self._is_blocked(rewrite, index, r)
            )
            needs_boundary = bool(neighbours) and neighbours[0].follows_boundary
            slots.append(
                SlotShape(
                    self._encode_kinds(segments),
                    self._encode_kinds(blocked),
                    origin,
                    needs_boundary,
                )
            )
        outputs = (self._build_output(rewrite, index) for index in range(len(rewrite.outputs)))
        return Action(tuple(slots), tuple(outputs))

    def _build_output(self, rewrite: Rewrite, index: int) -> OutputShape:
        output, equal = rewrite.outputs[index], self._equal_rows[rewrite]
        results = self._get_results(rewrite, output)
        if isinstance(output, Constant):
            origin, rows = None, list(results.values())
        else:
            kinds = range(self._first_kind + len(self._examples))
            origin = output.origin
            rows = [results.get(self._examples.get(kind, BLOCKED), BLOCKED) for kind in kinds]
        return OutputShape(
            origin,
            tuple(map(self._get_output_symbol, rows)),
            tuple(
                self.kinds[row] if equal and row != BLOCKED and equal[index] >> row & 1 else BLOCKED
                for row in rows
            ),
        )

    def _encode_kinds(self, segments: int) -> int:
        return sum(1 << kind for kind, row in self._examples.items() if segments >> row & 1)

    def _get_results(self, rewrite: Rewrite, output: Copy | Constant) -> dict[int, int]:
        if isinstance(output, Constant):
            return {BLOCKED: output.segments.bit_length() - 1}
        return compute_results(self._table, output, rewrite.slots[output.origin].segments)

    def _get_output_symbol(self, row: int) -> int:
        return self._row_symbols[row] if self._reads_output and row != BLOCKED else BLOCKED

    def _is_blocked(self, rewrite: Rewrite, index: int, row: int) -> bool:
        return any(
            self._get_results(rewrite, output).get(row) == BLOCKED
            for output in rewrite.outputs
            if isinstance(output, Copy) and output.origin == index
        )

    def _find_equal_rows(self, rewrite: Rewrite) -> list[int]:
        """Return, by position, the segments that the output may share with the input there.

        The list is empty if every match changes something.
        """
        if len(rewrite.slots) != len(rewrite.outputs):
            return []
        equal = []
        for slot, output in zip(rewrite.slots, rewrite.outputs, strict=True):
            pairs = self._get_results(rewrite, output).items()
            in_place = isinstance(output, Copy) and output.origin == slot.origin
            rows = {new for old, new in pairs if new != BLOCKED and (new == old or not in_place)}
            equal.append(sum(1 << row for row in rows) & slot.segments)
        return equal if all(equal) else []

    def _describe_row(self, rewrite: Rewrite, row: int) -> Iterator[int]:
        """Yield all that `rewrite` can tell of `row`; the row itself where it compares segments."""
        equal = self._equal_rows[rewrite]
        for index, slot in enumerate(rewrite.slots):
            is_member = slot.segments >> row & 1
            yield row + 2 if is_member and slot.origin != index else is_member
        for index, output in enumerate(rewrite.outputs):
            is_moved = isinstance(output, Copy) and bool(equal)
            if isinstance(output, Copy):
                result = self._get_results(rewrite, output).get(row, BLOCKED)
                is_moved = is_moved and output.origin != rewrite.slots[index].origin
                yield from (result == BLOCKED, self._get_output_symbol(result))
                is_compared = is_moved and result != BLOCKED and equal[index] >> result & 1
                yield result if is_compared else BLOCKED
            if equal:
                is_member = equal[index] >> row & 1
                yield row + 2 if is_member and is_moved else is_member
