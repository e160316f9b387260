"""The focus and the change of a rule under one binding, as sets of segments."""

from collections.abc import Iterator
from typing import NamedTuple

from mdlc.model.bundle import Bundle, Mark, iterate_bundles
from mdlc.model.rule import Position, Rule
from mdlc.model.table import Table
from mdlc.model.variables import Binding, bind_change, iterate_bindings, match_segments


class Slot(NamedTuple):
    """One position of a focus."""

    segments: int
    origin: int
    """The index of the first slot that must hold the same segment; usually its own."""
    follows_boundary: bool


class Copy(NamedTuple):
    """An output segment: that of slot `origin`, after `change`."""

    origin: int
    change: Bundle


class Constant(NamedTuple):
    """A new output segment. The site is blocked unless `segments` holds exactly one."""

    segments: int


class Rewrite(NamedTuple):
    slots: tuple[Slot, ...]
    outputs: tuple[Copy | Constant, ...]


def iterate_rule_bindings(table: Table, rule: Rule) -> Iterator[Binding]:
    """Yield the bindings of all variables but those that occur only after `unless`."""
    return iterate_bindings(
        table, [*rule.iterate_sides(), *iterate_bundles(rule.left + rule.right)]
    )


def bind_rewrite(table: Table, rule: Rule, binding: Binding) -> Rewrite:
    slots: list[Slot] = []
    follows_boundary = False
    for item in rule.focus_items:
        if isinstance(item, Position):
            slots.append(slots[item.number - 1]._replace(follows_boundary=follows_boundary))
        elif isinstance(item, Bundle):
            slots.append(Slot(match_segments(table, item, binding), len(slots), follows_boundary))
        follows_boundary = item is Mark.BOUNDARY
    outputs = (
        Copy(slots[item.number - 1].origin, bind_change(table, item.bundle, binding))
        if isinstance(item, Position)
        else Constant(match_segments(table, item, binding))
        for item in rule.change_items
    )
    return Rewrite(tuple(slots), tuple(outputs))
