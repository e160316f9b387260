"""What a rule's change makes of each segment of its focus, whatever the context."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from mdlc.features.tables import group_identical_rows
from mdlc.language.syntax.notation import print_bundle
from mdlc.model.bundle import Bundle, Spec
from mdlc.model.diagnostic import MdlError, Span
from mdlc.model.rewrites import Constant, Copy, Rewrite, bind_rewrite, iterate_rule_bindings
from mdlc.model.rule import Rule
from mdlc.model.table import Table, iterate_rows
from mdlc.model.variables import (
    Binding,
    bind_change,
    iterate_bindings,
    match_any_binding,
    match_segments,
    uses_nodes,
)
from mdlc.text.hints import format_names


class Blocked(NamedTuple):
    """A segment that a rule leaves alone, because the result would not be a row of the table."""

    segment: str
    nearest: str
    lacking: Bundle
    """The values of the result that the nearest row lacks."""
    instead: Bundle
    """What the nearest row has in their place: added to the change, they would lead to it."""

    def __str__(self) -> str:
        return (
            f"`{self.segment}`: the nearest row, `{self.nearest}`, "
            f"lacks {print_bundle(self.lacking)} and has {print_bundle(self.instead)}"
        )


def reject_identical_segments(table: Table, row: int, span: Span | None, who: str = "") -> None:
    if identical := group_identical_rows(table).get(table.rows[row]):
        raise MdlError(
            f"{format_names(identical)} have the same values, so {who or 'no bundle'} "
            f"{'cannot' if who else 'can'} tell them apart",
            span,
            "add a feature that separates them, or keep only one with `keep segments`",
        )


def _list_rewrites(table: Table, rule: Rule, bindings: Iterable[Binding]) -> list[Rewrite]:
    """Return what `rule` does under each of `bindings` whose focus can match."""
    rewrites = dict.fromkeys(bind_rewrite(table, rule, binding) for binding in bindings)
    return [rewrite for rewrite in rewrites if all(slot.segments for slot in rewrite.slots)]


def _list_attempted_changes(rewrites: Iterable[Rewrite]) -> Iterable[tuple[Bundle, int]]:
    """Each change that is made to a segment, with the segments that it is tried on."""
    return dict.fromkeys(
        (output.change, slots[output.origin].segments)
        for slots, outputs in rewrites
        for output in outputs
        if isinstance(output, Copy) and output.change.specs
    )


def _generate_bindings(table: Table, rule: Rule) -> Iterator[Binding]:
    """Without those that no segment of the context could give."""
    required = [item for item in rule.left + rule.right if isinstance(item, Bundle)]
    for binding in iterate_rule_bindings(table, rule):
        if all(match_segments(table, bundle, binding) for bundle in required):
            yield binding


def _encode_as_bits(values: str) -> int:
    """Two rows differ in two bits for each feature in which they differ."""
    return int(values.translate(str.maketrans("+-0", "124")), 8)


def _find_blocked(table: Table, rewrites: Iterable[Rewrite]) -> Iterator[Blocked]:
    bits = list(map(_encode_as_bits, table.rows))
    for change, segments in _list_attempted_changes(rewrites):
        # A row that has the change itself says more than the segment that was left alone.
        rows = list(iterate_rows(table.matching(change) or table.everything))
        candidates = [bits[row] for row in rows]
        for row in iterate_rows(segments):
            if table.changed(row, change) is None:
                expected = table.changed_values(row, change)
                distances = list(
                    map(int.bit_count, map(_encode_as_bits(expected).__xor__, candidates))
                )
                nearest = rows[distances.index(min(distances))]
                specs = map(Spec, expected, table.features)
                lacking = tuple(spec for spec in specs if not table.having[spec] >> nearest & 1)
                instead = (Spec(table.rows[nearest][table.column[f]], f) for _, f in lacking)
                yield Blocked(
                    table.segments[row],
                    table.segments[nearest],
                    Bundle(lacking),
                    Bundle(tuple(instead)),
                )


def list_blocked_segments(table: Table, rule: Rule) -> list[Blocked]:
    rewrites = _list_rewrites(table, rule, _generate_bindings(table, rule))
    return list(dict.fromkeys(_find_blocked(table, rewrites)))


def check_rule(table: Table, rule: Rule) -> None:
    """Raise unless the rule can change some segment, and leaves no doubt about the result."""
    if rule.focus is None and rule.change is None:
        raise MdlError("`0 -> 0` changes nothing", rule.span, "name a segment on one side")
    for item in rule.focus_items:
        if isinstance(item, Bundle) and not match_any_binding(table, item):
            raise MdlError(
                f"this rule can change no segment: nothing is {print_bundle(item)}",
                rule.span,
                "check the values of its focus against the feature table",
            )
    for item in rule.change_items:
        if isinstance(item, Bundle):
            _check_new_segment(table, rule, item)
    rewrites = _list_rewrites(table, rule, iterate_bindings(table, rule.iterate_sides()))
    for change, segments in (
        _list_attempted_changes(rewrites) if group_identical_rows(table) else ()
    ):
        results = {
            new for row in iterate_rows(segments) if (new := table.changed(row, change)) != row
        }
        for target in sorted(result for result in results if result is not None):
            reject_identical_segments(table, target, rule.span, "this rule")
    if not any(_can_change(table, rewrite) for rewrite in rewrites):
        raise _build_no_effect_error(table, rule, rewrites)


def _can_change(table: Table, rewrite: Rewrite) -> bool:
    slots, outputs = rewrite
    differs = len(slots) != len(outputs)
    for index, output in enumerate(outputs):
        if isinstance(output, Constant):
            differs = differs or slots[index].segments != output.segments
            continue
        rows = iterate_rows(slots[output.origin].segments)
        pairs = (
            (row, new) for row in rows if (new := table.changed(row, output.change)) is not None
        )
        if (first := next(pairs, None)) is None:
            return False
        differs = differs or output.origin != slots[index].origin
        differs = differs or any(old != new for old, new in chain([first], pairs))
    return differs


def _build_no_effect_error(table: Table, rule: Rule, rewrites: list[Rewrite]) -> MdlError:
    if blocked := next(_find_blocked(table, rewrites), None):
        return MdlError(
            "this rule can change no segment: no result is a row of the table",
            rule.span,
            f"for {blocked}; change those values too, or state them with `implies`",
        )
    if not isinstance(rule.focus, Bundle):
        return MdlError(
            "this rule can change no segment: every match of its focus is left as it is",
            rule.span,
            "change a position, as in `2[+nasal]`, or reorder them, as in `2 1`",
        )
    segments = format_names(
        table.segments[row] for row in iterate_rows(match_any_binding(table, rule.focus))
    )
    return MdlError(
        "this rule can change no segment: its focus already has the values of its change",
        rule.span,
        f"the focus is {segments}",
    )


def _check_new_segment(table: Table, rule: Rule, bundle: Bundle) -> None:
    """Under a node's value for which the table has no such segment, the site is blocked."""
    may_be_missing = uses_nodes(table, [bundle]) and match_any_binding(table, bundle)
    for binding in iterate_bindings(table, [bundle]):
        rows = list(iterate_rows(match_segments(table, bundle, binding)))
        if len(rows) == 1 or (may_be_missing and not rows):
            continue
        if len({table.rows[row] for row in rows}) == 1:
            reject_identical_segments(table, rows[0], rule.span, "this rule")
        found = format_names(table.segments[row] for row in rows) or "nothing"
        shown = print_bundle(bind_change(table, bundle, binding))
        hint = "add values, or write the segment itself" if rows else "write the segment itself"
        if rule.focus is not None:
            hint += f"; to change a segment of the focus, give its position: `1{shown}`"
        raise MdlError(
            f"an insertion is exactly one segment, but {shown} is {found}", rule.span, hint
        )
