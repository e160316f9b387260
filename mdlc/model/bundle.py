"""Feature bundles, and the patterns made of them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple, cast

CONSTANTS = ("+", "-", "0")
VARIABLES = "αβγδεζηθ"


class Spec(NamedTuple):
    """One value of one feature. The sign is a constant, a variable (`α`) or its opposite (`-α`).

    With a variable, `feature` may name a node of the table: `Spec("α", "place")`.
    """

    sign: str
    feature: str

    @property
    def variable(self) -> str | None:
        return None if self.sign in CONSTANTS else self.sign[-1]

    def bind_variables(self, values: Mapping[str, str]) -> Spec:
        """This value with its variable set to `+` or `-`."""
        if self.variable is None:
            return self
        plus = (values[self.variable] == "+") != self.sign.startswith("-")
        return Spec("+" if plus else "-", self.feature)


@dataclass(frozen=True)
class Bundle:
    specs: tuple[Spec, ...] = ()
    name: str | None = field(default=None, compare=False)
    """The class or segment that the author wrote for it; in a schema, perhaps a parameter."""

    def bind_variables(self, values: Mapping[str, str]) -> Bundle:
        return Bundle(tuple(spec.bind_variables(values) for spec in self.specs), self.name)


class Mark(Enum):
    """A condition on the gap between two segments; it consumes nothing."""

    EDGE = "#"
    BOUNDARY = "+"
    SYLLABLE = "."


@dataclass(frozen=True)
class Tag:
    """`<name>`: a whole morpheme that carries the tag, empty or not."""

    name: str


@dataclass(frozen=True)
class Star:
    bundle: Bundle


@dataclass(frozen=True)
class Maybe:
    """`(…)`: present or not."""

    items: Pattern


@dataclass(frozen=True)
class OneOf:
    """`{…, …}`."""

    alternatives: tuple[Pattern, ...]


Atom = Bundle | Mark | Tag
Item = Atom | Star | Maybe | OneOf
Pattern = tuple[Item, ...]


@dataclass(frozen=True)
class Syllables:
    """The `syllables` statement: each nucleus takes the longest onset that `onset` matches."""

    nucleus: Bundle
    onset: Pattern


def iterate_atoms(pattern: Pattern) -> Iterator[Atom]:
    """Yield the bundles, marks and tags of `pattern` at every depth, from left to right."""
    for item in pattern:
        match item:
            case Star(bundle):
                yield bundle
            case Maybe(items):
                yield from iterate_atoms(items)
            case OneOf(alternatives):
                for items in alternatives:
                    yield from iterate_atoms(items)
            case _:
                yield item


def iterate_bundles(pattern: Pattern) -> Iterator[Bundle]:
    return (atom for atom in iterate_atoms(pattern) if isinstance(atom, Bundle))


def map_atoms(pattern: Pattern, change: Callable[[Atom], Atom]) -> Pattern:
    """Return `pattern` with `change` applied to each atom. It must map a bundle to a bundle."""

    def map_item(item: Item) -> Item:
        match item:
            case Star(bundle):
                return Star(cast(Bundle, change(bundle)))
            case Maybe(items):
                return Maybe(map_atoms(items, change))
            case OneOf(alternatives):
                return OneOf(tuple(map_atoms(items, change) for items in alternatives))
        return change(item)

    return tuple(map(map_item, pattern))


def map_bundles(pattern: Pattern, change: Callable[[Bundle], Bundle]) -> Pattern:
    return map_atoms(pattern, lambda atom: change(atom) if isinstance(atom, Bundle) else atom)
