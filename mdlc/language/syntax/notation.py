"""Bundles, rules and constraints as a grammar writes them."""

from collections.abc import Container, Iterator

from mdlc.language.syntax.tokens import VARIABLE_NAMES, print_tags, quote_if_needed
from mdlc.model.bundle import (
    VARIABLES,
    Bundle,
    Item,
    Mark,
    Maybe,
    OneOf,
    Pattern,
    Spec,
    Star,
    Tag,
    iterate_bundles,
)
from mdlc.model.constraint import Clause, Constraint, Edit, Faith, Phonotactic, Schema
from mdlc.model.rule import Direction, Position, Rule, Side


def join_spec(sign: str, feature: str) -> str:
    """With a space only where sign and feature would be misread together."""
    like_variable = feature[0] in VARIABLES or feature in VARIABLE_NAMES
    apart = sign.lstrip("-") in VARIABLE_NAMES or (sign == "-" and like_variable)
    return sign + " " * apart + feature


def _format_spec(spec: Spec) -> str:
    return join_spec(spec.sign, quote_if_needed(spec.feature))


def print_bundle(bundle: Bundle | None) -> str:
    """The class or segment that was written for it, else its values; `0` for none."""
    if bundle is None:
        return "0"
    if bundle.name is not None:
        return quote_if_needed(bundle.name)
    return f"[{' '.join(map(_format_spec, bundle.specs))}]"


def _format_item(item: Item, reserved: Container[str] = ()) -> str:
    match item:
        case Mark():
            return item.value * (1 + (item is Mark.SYLLABLE and item.value in reserved))
        case Tag(name):
            return print_tags([name])
        case Star(bundle):
            return print_bundle(bundle) + "*"
        case Maybe(items):
            return f"({print_pattern(items, reserved) or '0'})"
        case OneOf(alternatives):
            return (
                "{"
                + ", ".join(print_pattern(items, reserved) or "0" for items in alternatives)
                + "}"
            )
    return print_bundle(item)


def print_pattern(pattern: Pattern, reserved: Container[str] = ()) -> str:
    """`reserved` holds the names of segments and classes, which notation must not look like."""
    return " ".join(_format_item(item, reserved) for item in pattern)


def _print_environment(left: Pattern, right: Pattern, reserved: Container[str] = ()) -> str:
    sides = print_pattern(left, reserved), "_", print_pattern(right, reserved)
    return " ".join(filter(None, sides))


def _format_context(left: Pattern, right: Pattern) -> str:
    return f" / {_print_environment(left, right)}" if left or right else ""


def print_side(side: Side, reserved: Container[str] = ()) -> str:
    """Return a focus or a change; `0` for none."""
    if not isinstance(side, tuple):
        return print_bundle(side)
    words = []
    for item in side:
        if isinstance(item, Position):
            number = str(item.number)
            while number in reserved:
                number = "0" + number
            specs = item.bundle.specs
            words.append(number + (print_bundle(Bundle(specs)) if specs else ""))
        else:
            words.append(_format_item(item))
    return " ".join(words)


def print_conditions(rule: Rule, reserved: Container[str] = ()) -> list[str]:
    """Return the context of `rule`, each `unless` and its `in`."""
    has_context = bool(rule.left or rule.right)
    return [
        *[f"/ {_print_environment(rule.left, rule.right, reserved)}"] * has_context,
        *(f"unless {_print_environment(*sides, reserved)}" for sides in rule.unless),
        *([] if rule.required_tag is None else [f"in {print_tags([rule.required_tag])}"]),
    ]


def print_rule(rule: Rule, reserved: Container[str] = ()) -> str:
    words = [] if rule.name is None else [quote_if_needed(rule.name) + ":"]
    words += [print_side(rule.focus, reserved), "->", print_side(rule.change, reserved)]
    if isinstance(rule.change, tuple) and len(rule.change) == rule.focus_length:
        # Opposite a position of the focus, a new segment's bundle would read as a change to it.
        new = [item for item in rule.change if isinstance(item, Bundle)]
        words += ["0"] * any(item.name is None or len(rule.change) == 1 for item in new)
    words += print_conditions(rule, reserved)
    words += ["optional"] * rule.optional
    words += [rule.direction.value] * (rule.direction is not Direction.SIMULTANEOUS)
    return " ".join(words)


def join_phonotactic(items: list[str]) -> str:
    """Bundles stand close together in a phonotactic, as in `*[+cons][+cons] #`."""
    text = "*" + items[0]
    for item in items[1:]:
        text += item if text.endswith("]") and item.startswith("[") else " " + item
    return text


def print_constraint(constraint: Constraint | Edit) -> str:
    match constraint:
        case Faith():
            return "Faith"
        case Phonotactic(pattern):
            return join_phonotactic([_format_item(item) for item in pattern] or ["0"])
        case Edit(source, result, outside, left, right):
            change = f"{print_bundle(source)} -> {'!' * outside}{print_bundle(result)}"
            return change + _format_context(left, right)
    if constraint.is_bare and constraint.arguments == (Bundle(),):
        return constraint.schema.name
    arguments = (
        quote_if_needed(a) if isinstance(a, str) else print_bundle(a) for a in constraint.arguments
    )
    return format_call(quote_if_needed(constraint.schema.name), list(arguments))


def format_call(name: str, arguments: list[str]) -> str:
    return f"{name}({', '.join(arguments)})" if arguments else name


def print_schema(schema: Schema) -> str:
    head = format_call(
        quote_if_needed(schema.name), [quote_if_needed(p.name) for p in schema.parameters]
    )
    return f"schema {head} = {' | '.join(map(print_constraint, schema.clauses))}"


def iterate_clause_bundles(clause: Clause) -> Iterator[Bundle]:
    if isinstance(clause, Phonotactic):
        return iterate_bundles(clause.pattern)
    return Rule(clause.source, clause.result, clause.left, clause.right).bundles()
