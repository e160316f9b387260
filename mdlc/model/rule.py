"""SPE rewrite rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from itertools import product
from typing import Literal, NamedTuple

from mdlc.model.bundle import Bundle, Mark, Pattern, Tag, iterate_atoms, iterate_bundles
from mdlc.model.diagnostic import Span


class Direction(Enum):
    SIMULTANEOUS = "simultaneous"
    LEFT_TO_RIGHT = "left-to-right"
    RIGHT_TO_LEFT = "right-to-left"


@dataclass(frozen=True)
class Position:
    """The segment at position `number` of the focus, counted from 1: `2`, or `2[+nasal]`.

    In a change, `bundle` is applied to that segment. In a focus it is empty, and the item matches
    the segment of an earlier position again.
    """

    number: int
    bundle: Bundle = field(default_factory=Bundle)


class Environment(NamedTuple):
    """`left _ right`."""

    left: Pattern = ()
    right: Pattern = ()


FocusItem = Bundle | Position | Literal[Mark.BOUNDARY]
"""A boundary stands only between two segments, and has no position."""
ChangeItem = Bundle | Position
"""In a sequence, a bundle is a new segment, and must match exactly one row."""
Side = Bundle | tuple[FocusItem, ...] | None
"""A focus or a change."""


@dataclass(frozen=True)
class Rule:
    """`focus -> change / left _ right`. No focus is an insertion, and no change a deletion.

    A rule over at most one segment on each side has a `Bundle` or None on each side. Any other has
    a tuple or None on each side. `build_sides` returns the canonical shape.
    """

    focus: Bundle | tuple[FocusItem, ...] | None
    change: Bundle | tuple[ChangeItem, ...] | None
    left: Pattern = ()
    right: Pattern = ()
    optional: bool = False
    direction: Direction = Direction.SIMULTANEOUS
    name: str | None = field(default=None, compare=False)
    span: Span | None = field(default=None, compare=False, repr=False)
    unless: tuple[Environment, ...] = ()
    """A site that any of these matches is excluded."""
    required_tag: str | None = None
    """`in <tag>`: the focus must lie in a morpheme with this tag."""

    @property
    def has_sequence(self) -> bool:
        return isinstance(self.focus, tuple) or isinstance(self.change, tuple)

    @property
    def focus_items(self) -> tuple[FocusItem, ...]:
        """The focus as a sequence, whatever the rule's shape."""
        return (self.focus,) if isinstance(self.focus, Bundle) else self.focus or ()

    @property
    def focus_length(self) -> int:
        """The number of segments in the focus."""
        return sum(item is not Mark.BOUNDARY for item in self.focus_items)

    @property
    def change_items(self) -> tuple[ChangeItem, ...]:
        """The change as a sequence: `A -> [+f]` gives `1[+f]`."""
        if isinstance(self.change, Bundle):
            return (self.change if self.focus is None else Position(1, self.change),)
        return self.change or ()

    @property
    def exception_tag(self) -> str | None:
        """The tag that exempts a morpheme from this rule. Like `name`, equality ignores it."""
        return None if self.name is None else f"-{self.name}"

    @property
    def contexts(self) -> Pattern:
        """The items of every context, those of `unless` included."""
        return sum((left + right for left, right in self.unless), self.left + self.right)

    @cached_property
    def mentioned_tags(self) -> tuple[str, ...]:
        """The tags in the contexts and in `in <tag>`, each once, in written order."""
        names = [atom.name for atom in iterate_atoms(self.contexts) if isinstance(atom, Tag)]
        required = [] if self.required_tag is None else [self.required_tag]
        return tuple(dict.fromkeys(names + required))

    @cached_property
    def uses_syllables(self) -> bool:
        return Mark.SYLLABLE in iterate_atoms(self.contexts)

    def iterate_sides(self) -> Iterator[Bundle]:
        """Yield the bundles of the focus and the change."""
        for side in (self.focus, self.change):
            for item in side if isinstance(side, tuple) else (side,):
                if isinstance(item, Bundle):
                    yield item
                elif isinstance(item, Position) and item.bundle.specs:
                    yield item.bundle

    def bundles(self) -> Iterator[Bundle]:
        yield from self.iterate_sides()
        yield from iterate_bundles(self.contexts)

    def bindings(self) -> list[dict[str, str]]:
        """Each way to set the variables, `+` first; the first that changes a site wins it."""
        names = sorted({s.variable for b in self.bundles() for s in b.specs if s.variable})
        return [dict(zip(names, signs, strict=True)) for signs in product("+-", repeat=len(names))]


Rules = tuple[Rule, ...]


MAX_SEQUENCE_LENGTH = 16
"""The segments of a focus, and of a change."""


def build_sides(
    focus: Sequence[FocusItem], change: Sequence[ChangeItem]
) -> tuple[Bundle | tuple[FocusItem, ...] | None, Bundle | tuple[ChangeItem, ...] | None]:
    """Return `Rule.focus` and `Rule.change` for two sequences, in the canonical shape."""
    match focus, change:
        case [], [Bundle() as inserted]:
            return None, inserted
        case [Bundle() as deleted], []:
            return deleted, None
        case [Bundle() as source], [Position(1, bundle)]:
            return source, bundle
    return tuple(focus) or None, tuple(change) or None


def list_rule_labels(rules: Rules) -> list[str]:
    """Return each rule's name, or else its number from 1."""
    return [rule.name or str(number) for number, rule in enumerate(rules, 1)]
