"""The focus and the change of a rule, from syntax to model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from mdlc.language.semantics.changes import reject_identical_segments
from mdlc.language.semantics.scope import Scope
from mdlc.language.syntax.source import Node
from mdlc.language.syntax.tokens import NOTHING, is_changed_position, is_number
from mdlc.model.bundle import Bundle, Mark, Pattern
from mdlc.model.diagnostic import LimitError
from mdlc.model.rule import MAX_SEQUENCE_LENGTH, ChangeItem, FocusItem, Position
from mdlc.model.table import Table
from mdlc.model.variables import match_any_binding


class Focus(NamedTuple):
    """A `+` at either end of the written focus belongs to the context on that side."""

    left: Pattern
    items: list[FocusItem]
    right: Pattern


class _Written(NamedTuple):
    node: Node
    number: int | None = None
    bundle: Node | None = None


def resolve_focus(nodes: Sequence[Node], scope: Scope) -> Focus:
    written = list(_group_items(nodes, scope, "a focus"))
    items: list[FocusItem] = []
    length = 0
    for node, number, bundle in written:
        if node.text == Mark.BOUNDARY.value:
            items += [Mark.BOUNDARY] * (items[-1:] != [Mark.BOUNDARY])
        elif node.text in NOTHING:
            if len(written) > 1:
                raise node.error("`0` cannot be part of a longer focus", "delete it")
        elif number is None:
            items.append(scope.resolve_bundle(node))
            length += 1
        elif bundle:
            raise bundle.error(
                "a position in a focus takes no values", "give them to the segment that it repeats"
            )
        elif 0 < number <= length:
            items.append(Position(number))
            length += 1
        else:
            raise node.error(
                f"no segment before this one has position {number}",
                "in a focus, a number repeats an earlier segment, as in `C 1`",
            )
    if items and not length:
        raise nodes[0].error("`+` cannot be a focus", "write a bundle, a class, a segment or `0`")
    left = (Mark.BOUNDARY,) * (items[:1] == [Mark.BOUNDARY])
    right = (Mark.BOUNDARY,) * (items[-1:] == [Mark.BOUNDARY])
    return Focus(left, items[len(left) : len(items) - len(right)], right)


def resolve_change(nodes: Sequence[Node], focus: list[FocusItem], scope: Scope) -> list[ChangeItem]:
    """If both sides have equally many items, a bundle or a class changes the segment opposite."""
    written = list(_group_items(nodes, scope, "a change"))
    length = sum(item is not Mark.BOUNDARY for item in focus)
    items: list[ChangeItem] = []
    for index, (node, number, bundle) in enumerate(written, 1):
        if node.text == Mark.BOUNDARY.value:
            following = written[index].node.text if index < len(written) else ""
            is_value = following in scope.table.column
            hint = f"write `[+{following}]`" if is_value else "delete it; every boundary is kept"
            raise node.error("`+` cannot stand in a change", hint)
        if node.text in NOTHING:
            continue
        if number is not None:
            if not 0 < number <= length:
                positions = f"its positions are 1 to {length}" if length > 1 else ""
                hint = (
                    "for a sequence, put spaces between the numbers" if number > 10 else positions
                )
                raise node.error(
                    f"the focus has no position {number}",
                    hint or ("its only position is 1" if length else "an insertion has no focus"),
                )
            items.append(Position(number, _resolve_values(bundle, scope) if bundle else Bundle()))
        elif (segment := scope.get_segment(node)) is None:
            values = _resolve_values(node, scope)
            items.append(Position(index, values) if len(written) == length else values)
        elif len(written) == length == 1 and isinstance(focus[0], Bundle):
            reject_identical_segments(scope.table, scope.table.row[segment], node.span, "this rule")
            items.append(Position(1, segment_as_change(scope.table, focus[0], segment)))
        else:
            items.append(scope.resolve_bundle(node))
    return items


def segment_as_change(table: Table, focus: Bundle, segment: str) -> Bundle:
    """The values in which the segments of the focus differ from `segment`."""
    sources = match_any_binding(table, focus)
    return replace(table.difference(sources, table.row[segment]), name=segment)


def _group_items(nodes: Sequence[Node], scope: Scope, role: str) -> Iterator[_Written]:
    """Yield the items of a side, each position together with the bundle that is attached to it."""
    remaining, count = list(reversed(nodes)), 0
    while remaining:
        node = remaining.pop()
        if (count := count + (node.kind != "MARK")) > MAX_SEQUENCE_LENGTH:
            raise LimitError(
                f"{role} has at most {MAX_SEQUENCE_LENGTH} segments",
                node.span,
                "split this rule into several",
            )
        if is_number(node) and node.text not in NOTHING and not scope.is_defined(node.text):
            is_changed = remaining and is_changed_position(node, remaining[-1])
            number = int(node.text.lstrip("0")[:9] or "0")
            yield _Written(node, number, remaining.pop() if is_changed else None)
        else:
            if node.text != Mark.BOUNDARY.value:
                scope.check_side_item(node, role)
            yield _Written(node)


def _resolve_values(node: Node, scope: Scope) -> Bundle:
    change = scope.resolve_bundle(node)
    signs: dict[str, str] = {}
    for sign, feature in change.specs:
        if signs.setdefault(feature, sign) != sign:
            raise node.error(f"this change gives `{feature}` two values", "delete one")
        if feature not in scope.table.column and sign.startswith("-"):
            raise node.error(
                f"`{sign}{feature}` does not say which values the node takes",
                f"a change can copy a node, as in `[{sign[-1]}{feature}]`",
            )
    return change
