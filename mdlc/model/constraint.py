"""OT constraints, the schemata that make them, and rankings."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from mdlc.model.bundle import Bundle, Pattern, Spec, map_bundles
from mdlc.model.diagnostic import Span


@dataclass(frozen=True)
class Faith:
    """One violation for each insertion, deletion or substitution."""

    span: Span | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Phonotactic:
    """One violation for each position of the output where a match ends."""

    pattern: Pattern
    span: Span | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Edit:
    """`source -> result / left _ right` in a schema: one violation for each such edit.

    No source is an insertion, and no result a deletion. Contexts look at the input.
    """

    source: Bundle | None
    result: Bundle | None
    outside: bool = False
    """`!result`: the output segment is not in the bundle."""
    left: Pattern = ()
    right: Pattern = ()

    @property
    def kind(self) -> Literal["insert", "delete", "substitute"]:
        """The field of `Gen` that allows it."""
        if self.source is None:
            return "insert"
        return "delete" if self.result is None else "substitute"


Clause = Phonotactic | Edit


class Parameter(NamedTuple):
    name: str
    kind: Literal["bundle", "feature"]


def build_placeholder(parameter: str) -> Bundle:
    """What stands in a schema's clauses where a bundle parameter is written."""
    return Bundle((Spec("=", parameter),), parameter)


@dataclass(frozen=True)
class Schema:
    """A family of constraints, whose violations are the sum over its clauses.

    In the clauses a bundle parameter is its `build_placeholder`, and a feature parameter is the
    feature of a `Spec`.
    """

    name: str
    parameters: tuple[Parameter, ...]
    clauses: tuple[Clause, ...]

    def __hash__(self) -> int:
        # Searches look constraints up all the time, and the name tells schemata apart.
        return hash(self.name)


@dataclass(frozen=True)
class Instance:
    """A schema with its arguments: a bundle or a feature's name for each parameter."""

    schema: Schema
    arguments: tuple[Bundle | str, ...]
    span: Span | None = field(default=None, compare=False, repr=False)
    is_bare: bool = field(default=False, compare=False, repr=False)
    """Whether the author wrote `Max` or `Dep` for `Max([])` or `Dep([])`."""

    def clauses(self) -> tuple[Clause, ...]:
        given = list(zip((p.name for p in self.schema.parameters), self.arguments, strict=True))
        bundles = {
            build_placeholder(name): value for name, value in given if isinstance(value, Bundle)
        }
        features = {name: value for name, value in given if isinstance(value, str)}

        def fill_bundle(bundle: Bundle) -> Bundle:
            if bundle in bundles:
                return bundles[bundle]
            return Bundle(tuple(Spec(sign, features.get(f, f)) for sign, f in bundle.specs))

        return tuple(
            Phonotactic(map_bundles(clause.pattern, fill_bundle))
            if isinstance(clause, Phonotactic)
            else Edit(
                clause.source and fill_bundle(clause.source),
                clause.result and fill_bundle(clause.result),
                clause.outside,
                map_bundles(clause.left, fill_bundle),
                map_bundles(clause.right, fill_bundle),
            )
            for clause in self.schema.clauses
        )


Constraint = Faith | Phonotactic | Instance

IDENT_FEATURES = Instance(Schema("Ident", (), (Edit(Bundle(), Bundle()),)), ())
"""`Ident` with no argument: a substitution violates it once for each feature that it changes."""


def get_clauses(constraint: Constraint) -> tuple[Clause, ...]:
    """`Faith` is primitive, and has none."""
    if isinstance(constraint, Instance):
        return constraint.clauses()
    return (constraint,) if isinstance(constraint, Phonotactic) else ()


def is_markedness(constraint: Constraint) -> bool:
    return any(isinstance(clause, Phonotactic) for clause in get_clauses(constraint))


@dataclass(frozen=True)
class Gen:
    insert: bool = True
    delete: bool = True
    substitute: bool = False

    def can_violate(self, constraint: Constraint) -> bool:
        """False for one that counts only edits which are never made."""
        clauses = get_clauses(constraint)
        return not clauses or any(not isinstance(c, Edit) or getattr(self, c.kind) for c in clauses)


def infer_gen(constraints: Iterable[Constraint]) -> Gen:
    """Return the default `Gen`: it substitutes if a constraint other than `Faith` counts that."""
    clauses = (clause for constraint in constraints for clause in get_clauses(constraint))
    return Gen(substitute=any(isinstance(c, Edit) and c.kind == "substitute" for c in clauses))


@dataclass(frozen=True)
class Ranking:
    constraints: tuple[Constraint, ...]
    """Highest first."""
    gen: Gen = Gen()
    schemata: tuple[Schema, ...] = ()
    """Every schema in scope, the prelude's first."""
