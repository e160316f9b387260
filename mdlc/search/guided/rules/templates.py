"""Rules under construction: a change, and restrictions on the slots around its site."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from mdlc.model.bundle import VARIABLES, Bundle, Item, Mark, OneOf, Pattern, Spec, Star
from mdlc.model.natural_classes import (
    build_segment_change,
    get_major_values,
    get_segment_bundle,
    match_constants,
    sort_values,
)
from mdlc.model.rule import ChangeItem, Direction, FocusItem, Position, Rule, build_sides
from mdlc.model.table import Table

LEFT, FOCUS, RIGHT = -1, 0, 1
DIRECTIONS = {LEFT: Direction.LEFT_TO_RIGHT, RIGHT: Direction.RIGHT_TO_LEFT}
"""By the side of a trigger, the direction in which its values spread."""


class Tier(Enum):
    """What a slot counts on its way from the site."""

    SEGMENTS = 0
    VOWELS = 1
    CONSONANTS = 2
    CROSSINGS = 3
    """Whether a boundary lies between the site and the nearest vowel: `V C* + C* _`."""
    DISTANT = 4
    """Any segment on that side: `X []* _`. Only a template can require it."""
    BOUNDARIES = Mark.BOUNDARY
    SYLLABLE_EDGES = Mark.SYLLABLE


class Slot(NamedTuple):
    """The segment, or the gap, that follows `depth` others of its tier on one side of the site."""

    side: int
    tier: Tier
    depth: int

    @property
    def is_gap(self) -> bool:
        return isinstance(self.tier.value, Mark)

    @property
    def frame(self) -> Tier | None:
        """The tier whose slots this one lies among, or None if it suits every tier."""
        if self.is_gap:
            return Tier.SEGMENTS if self.depth else None
        return Tier.VOWELS if self.tier is Tier.CROSSINGS else self.tier


_TIER_DEPTHS = {
    Tier.SEGMENTS: 3,
    Tier.VOWELS: 3,
    Tier.CONSONANTS: 1,
    Tier.CROSSINGS: 1,
    Tier.BOUNDARIES: 2,
    Tier.SYLLABLE_EDGES: 2,
}
_FOCUS_BOUNDARY = Slot(FOCUS, Tier.BOUNDARIES, 1)
SLOTS = (
    *(Slot(FOCUS, Tier.SEGMENTS, depth) for depth in range(3)),
    _FOCUS_BOUNDARY,
    *(
        Slot(side, tier, depth)
        for side in (LEFT, RIGHT)
        for tier, depth_count in _TIER_DEPTHS.items()
        for depth in range(depth_count)
    ),
)


class Restriction(NamedTuple):
    """A class of segments, with or without the edge. In a gap slot, the edge is the slot's mark."""

    values: tuple[Spec, ...] | None
    """None admits no segment."""
    has_edge: bool = False


@dataclass(frozen=True)
class Template:
    """A change, and the values that it requires of some slots."""

    focus_length: int
    change: tuple[ChangeItem, ...] = ()
    required: tuple[tuple[Slot, tuple[Spec, ...]], ...] = ()
    direction: Direction = Direction.SIMULTANEOUS
    target_row: int | None = None
    """The change is this segment, whatever the focus."""
    is_geminate: bool = False
    """The focus is `1 1`."""
    is_optional: bool = False


def build_assimilation(slot: Slot, features: Iterable[str]) -> Template:
    """Return the change that spreads `features` from the segment in `slot`."""
    specs = tuple(map(Spec, VARIABLES, features))
    return Template(1, (Position(1, Bundle(specs)),), ((slot, specs),), DIRECTIONS[slot.side])


def build_rule(
    table: Table, template: Template, literals: Iterable[tuple[Slot, Restriction]] = ()
) -> Rule:
    """Return the rule that makes the change of `template` wherever all `literals` hold."""
    restrictions = {slot: Restriction(values) for slot, values in template.required}
    for slot, literal in literals:
        if template.is_geminate and slot.side == FOCUS and not slot.is_gap:
            slot = slot._replace(depth=0)
        values, has_edge = restrictions.get(slot, Restriction((), True))
        merged = None if values is None or literal.values is None else values + literal.values
        restrictions[slot] = Restriction(merged, has_edge and literal.has_edge)
    focus: list[FocusItem] = []
    for slot in SLOTS[: template.focus_length]:
        bundle = build_class(table, restrictions.get(slot, Restriction(())).values or ())
        focus.append(Position(1) if focus and template.is_geminate else bundle)
    if _FOCUS_BOUNDARY in restrictions:
        focus.insert(1, Mark.BOUNDARY)
    change = template.change
    if template.target_row is not None and isinstance(focus[0], Bundle):
        change = (Position(1, build_segment_change(table, focus[0], template.target_row)),)
    left, right = (_build_context(table, restrictions, side) for side in (LEFT, RIGHT))
    return Rule(*build_sides(focus, change), left, right, template.is_optional, template.direction)


def build_class(table: Table, values: Iterable[Spec]) -> Bundle:
    """Return the bundle of `values`; if they select one segment, the bundle that names it."""
    bundle = sort_values(table, set(values))
    segments = match_constants(table, bundle)
    if segments.bit_count() == 1 and not any(spec.variable for spec in bundle.specs):
        return get_segment_bundle(table, segments.bit_length() - 1)
    return bundle


def _build_context(table: Table, restrictions: Mapping[Slot, Restriction], side: int) -> Pattern:
    slots = [slot for slot in restrictions if slot.side == side]
    tier = next((slot.frame for slot in slots if slot.frame), Tier.SEGMENTS)
    if tier is Tier.DISTANT:
        trigger = restrictions[Slot(side, tier, 0)].values or ()
        return (Star(Bundle()), build_class(table, trigger))[::side]
    length = max((slot.depth + (not slot.is_gap) for slot in slots), default=0)
    vowel, consonant = get_major_values(table)
    counted, skipped = (vowel, consonant) if tier is Tier.VOWELS else (consonant, vowel)
    items: list[Item] = []
    for depth in range(length + 1):
        items += [slot.tier.value for slot in slots if slot.is_gap and slot.depth == depth]
        if depth == length:
            break
        values, has_edge = restrictions.get(Slot(side, tier, depth), Restriction(()))
        if tier is not Tier.SEGMENTS:
            items.append(Star(Bundle((skipped,))))
            if Slot(side, Tier.CROSSINGS, depth) in restrictions:
                items += [Mark.BOUNDARY, items[-1]]
            values = None if values is None else (*values, counted)
        if values is None:
            items.append(Mark.EDGE)
            break
        bundle = build_class(table, values)
        items.append(
            OneOf(((bundle,), (Mark.EDGE,))) if has_edge and depth == length - 1 else bundle
        )
    return tuple(items[::side])
