"""From the syntax of schemata and constraints to a ranking."""

import re
from dataclasses import replace
from functools import cache

from mdlc.language.resources import STDLIB
from mdlc.language.semantics.modules import Program
from mdlc.language.semantics.scope import Scope, collect_variables
from mdlc.language.semantics.settings import resolve_gen
from mdlc.language.syntax.notation import iterate_clause_bundles
from mdlc.language.syntax.parser import parse_source
from mdlc.language.syntax.source import Node
from mdlc.language.syntax.tokens import get_name
from mdlc.model.bundle import Bundle, Mark
from mdlc.model.constraint import (
    IDENT_FEATURES,
    Clause,
    Constraint,
    Edit,
    Faith,
    Instance,
    Parameter,
    Phonotactic,
    Ranking,
    Schema,
    build_placeholder,
    infer_gen,
)
from mdlc.model.table import Table
from mdlc.text.files import read_text
from mdlc.text.hints import suggest_name


@cache
def load_prelude() -> tuple[Schema, ...]:
    """The schemata that every grammar has in scope."""
    path, nothing = STDLIB / "prelude.mdl", Table((), (), ())
    statements = parse_source(read_text(path), str(path)).children
    return tuple(_resolve_schema(node, Scope(nothing, nothing)) for node in statements)


def resolve_schemata(program: Program, scope: Scope) -> tuple[Schema, ...]:
    nodes = {node.children[0].children[0]: node for node in program.all("schema")}
    schemata = {schema.name: schema for schema in load_prelude()}
    for name, definition in program.locate_definitions("schema", list(nodes)).items():
        schema = _resolve_schema(nodes[definition], scope)
        if name == "Faith" or _normalize_clauses(
            schemata.setdefault(name, schema)
        ) != _normalize_clauses(schema):
            raise definition.error(f"`{name}` is built in", "give your schema another name")
    return tuple(schemata.values())


def _normalize_clauses(schema: Schema) -> tuple[Clause, ...]:
    """The clauses, whatever the parameters are called."""
    numbered = enumerate(schema.parameters)
    arguments = (build_placeholder(str(i)) if p.kind == "bundle" else str(i) for i, p in numbered)
    return Instance(schema, tuple(arguments)).clauses()


def _resolve_schema(node: Node, scope: Scope) -> Schema:
    head, *body = node.children
    definitions: dict[str, Node] = {}
    for pattern in head.all("pattern"):
        if len(pattern.children) > 1 or pattern.children[0].kind != "NAME":
            raise pattern.error("a parameter is a name", "write `schema NoFinal(F) = *F #`")
        if definitions.setdefault(get_name(pattern), pattern) is not pattern:
            raise pattern.error(f"two parameters are called `{pattern.text}`", "rename one")
    inner = replace(scope, parameters=frozenset(definitions))
    clauses = tuple(_resolve_clause(clause, inner) for clause in body)
    parameters = tuple(
        _infer_parameter(name, definition, clauses) for name, definition in definitions.items()
    )
    return Schema(get_name(head.children[0]), parameters, clauses)


def _infer_parameter(name: str, definition: Node, clauses: tuple[Clause, ...]) -> Parameter:
    """A parameter is a bundle or a feature according to where it stands."""
    uses = {
        bundle == build_placeholder(name)
        for clause in clauses
        for bundle in iterate_clause_bundles(clause)
        if any(spec.feature == name for spec in bundle.specs)
    }
    if not uses:
        raise definition.error(f"parameter `{name}` is never used", "use it, or delete it")
    if len(uses) > 1:
        raise definition.error(
            f"parameter `{name}` is used both as a bundle and as a feature", "use two parameters"
        )
    return Parameter(name, "bundle" if uses.pop() else "feature")


def _resolve_clause(node: Node, scope: Scope) -> Clause:
    _reject_variables(node)
    if node.kind == "phonotactic":
        return _resolve_phonotactic(node, scope)
    before, after = node.all("pattern")
    source, result = (
        scope.resolve_single(before, "an input"),
        scope.resolve_single(after, "an output"),
    )
    negation = node.find("NOT")
    if source is None and result is None:
        raise node.error("`0 -> 0` changes nothing", "put a bundle on one side")
    if negation and result is None:
        raise negation.error("`!` needs a bundle after it", "for any segment, write `[]`")
    return Edit(
        scope.resolve_bundle(source) if source else None,
        scope.resolve_bundle(result) if result else None,
        negation is not None,
        *scope.resolve_context(node.find("context")),
    )


def _resolve_phonotactic(node: Node, scope: Scope) -> Phonotactic:
    for mark in node.walk():
        if mark.kind == "MARK" and mark.text == Mark.BOUNDARY.value:
            raise mark.error(
                "a phonotactic sees the output, which has no morpheme boundaries", "delete `+`"
            )
    phonotactic = Phonotactic(scope.resolve_pattern(node.children[0]), node.span)
    if not any(iterate_clause_bundles(phonotactic)):
        raise node.error("this phonotactic names no segment", "add a bundle, a class or a segment")
    return phonotactic


def _reject_variables(node: Node) -> None:
    for sign in collect_variables(node):
        raise sign.error(
            "a constraint cannot hold a variable",
            "list both values in a schema: `schema Agree(f) = *[+f][-f] | *[-f][+f]`",
        )


def resolve_ranking(
    node: Node, gen: Node | None, schemata: tuple[Schema, ...], scope: Scope
) -> Ranking:
    _reject_variables(node)
    named = {schema.name: schema for schema in schemata}
    constraints = tuple(
        _resolve_phonotactic(child, scope)
        if child.kind == "phonotactic"
        else _resolve_named_constraint(child, named, scope)
        for child in node.children
    )
    return Ranking(constraints, resolve_gen(gen) if gen else infer_gen(constraints), schemata)


def _resolve_named_constraint(node: Node, schemata: dict[str, Schema], scope: Scope) -> Constraint:
    head, *given = node.children
    name = get_name(head)
    if name == "Faith":
        if given:
            raise given[0].error("`Faith` takes no argument", "use `Max`, `Dep` or `Ident`")
        return Faith(node.span)
    if name not in schemata:
        raise head.error(f"unknown constraint `{name}`", _suggest_schema(name, schemata))
    if name == "Ident" and not given:
        return replace(IDENT_FEATURES, span=node.span)
    if name in ("Max", "Dep") and not given:
        return Instance(schemata[name], (Bundle(),), node.span, is_bare=True)
    parameters = schemata[name].parameters
    if len(given) != len(parameters):
        feature = scope.table.features[0]
        example = ", ".join(feature if p.kind == "feature" else f"[+{feature}]" for p in parameters)
        raise node.error(
            f"`{name}` takes {len(parameters)} argument{'s' * (len(parameters) != 1)}, "
            f"not {len(given)}",
            f"write `{name}({example})`, for example" if parameters else f"write `{name}` alone",
        )
    arguments = (_resolve_argument(a, p, scope) for a, p in zip(given, parameters, strict=True))
    return Instance(schemata[name], tuple(arguments), node.span)


def _suggest_schema(name: str, schemata: dict[str, Schema]) -> str:
    for module in ("schemata", "prosody"):
        if name in re.findall(r"^schema (\w+)", read_text(STDLIB / f"{module}.mdl"), re.MULTILINE):
            return f"add `import {module}`"
    return suggest_name(name, ["Faith", *schemata])


def _resolve_argument(node: Node, parameter: Parameter, scope: Scope) -> Bundle | str:
    first = node.children[0]
    if parameter.kind == "feature":
        if len(node.children) > 1 or first.kind != "NAME":
            raise node.error(
                "this argument should be the name of a feature",
                f"write it with no value or brackets, as in `{scope.table.features[0]}`",
            )
        return scope.resolve_feature(first)
    if re.fullmatch(r"[-+]\w+", node.text):
        raise node.error("a bundle goes in square brackets", f"write `[{node.text}]`")
    if (argument := scope.resolve_single(node, "an argument")) is None:
        raise node.error("`0` cannot be an argument", "for any segment, write `[]`")
    return scope.resolve_bundle(argument)
