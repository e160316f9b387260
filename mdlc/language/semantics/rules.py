"""From the syntax of rules to rules."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from mdlc.language.semantics.changes import check_rule
from mdlc.language.semantics.scope import Scope, collect_variables, normalize_sign
from mdlc.language.semantics.sequences import resolve_change, resolve_focus
from mdlc.language.syntax.source import Node
from mdlc.language.syntax.tokens import get_name, unquote_word
from mdlc.model.diagnostic import LimitError
from mdlc.model.rule import Direction, Environment, Rule, build_sides
from mdlc.text.symbols import normalize

_KEYWORDS = ("unless", "in")


class _Clause(NamedTuple):
    """`unless …` or `in …`."""

    keyword: Node
    items: list[Node]


def resolve_rule(node: Node, scope: Scope) -> Rule:
    scope = replace(scope, in_rule=True)
    rewrite = node.all("rewrite")[0]
    if negation := rewrite.find("NOT"):
        raise negation.error(
            "`!` belongs in schemata, not rules", 'a click is written `"!"` or `ǃ`'
        )
    before, after = rewrite.all("pattern")
    context = rewrite.find("context")
    result, clauses = _split_clauses(after.children, scope)
    environment: list[Node] = []
    if context:
        if clauses:
            raise clauses[0].keyword.error(
                f"`{clauses[0].keyword.text}` follows the context",
                "write `t -> s / _ i unless s _`, with no `/` after `unless`",
            )
        environment, clauses = _split_clauses(context.children[0].children, scope)
    if not result:
        raise after.error("a side of this rule is missing", "write `0` for nothing")
    focus = resolve_focus(before.children, scope)
    change = resolve_change(result, focus.items, scope)
    left, right = scope.split_context(environment, context) if context else ((), ())
    _check_variables(rewrite, result, [before, *environment], scope)
    label = node.find("LABEL")
    rule = Rule(
        *build_sides(focus.items, change),
        left + focus.left,
        focus.right + right,
        optional=node.find("OPTIONAL") is not None,
        direction=_resolve_direction(node),
        name=normalize(unquote_word(label.text[:-1].rstrip())) if label else None,
        span=rewrite.span,
        unless=tuple(
            Environment(*scope.split_context(items, keyword))
            for keyword, items in clauses
            if keyword.text == "unless"
        ),
        required_tag=_resolve_required_tag(clauses, scope),
    )
    try:
        check_rule(scope.table, rule)
    except LimitError as error:
        raise LimitError(error.diagnostic.message, rule.span, error.diagnostic.hint) from None
    return rule


def _split_clauses(items: Sequence[Node], scope: Scope) -> tuple[list[Node], list[_Clause]]:
    """Return the items before the first `unless` or `in`, and the clauses that these begin."""
    head: list[Node] = []
    clauses: list[_Clause] = []
    for item in items:
        if item.kind == "NAME" and item.text in _KEYWORDS and not scope.is_defined(item.text):
            clauses.append(_Clause(item, []))
        else:
            (clauses[-1].items if clauses else head).append(item)
    return head, clauses


def _resolve_required_tag(clauses: list[_Clause], scope: Scope) -> str | None:
    found = [clause for clause in clauses if clause.keyword.text == "in"]
    if len(found) > 1:
        raise found[1].keyword.error(
            "a rule has one `in`", "give those morphemes a tag of their own"
        )
    for keyword, items in found:
        if [item.kind for item in items] != ["TAG"]:
            raise keyword.error(
                "`in` is followed by one tag",
                "write `in <voicing>` after the contexts; for two segments, write `i n`",
            )
        return scope.resolve_tag(items[0]).name
    return None


def _check_variables(
    rewrite: Node, change: Iterable[Node], binders: Iterable[Node], scope: Scope
) -> None:
    bound = {normalize_sign(sign.text)[-1] for part in binders for sign in collect_variables(part)}
    for sign in (sign for part in change for sign in collect_variables(part)):
        if (variable := normalize_sign(sign.text)[-1]) not in bound:
            raise sign.error(
                f"nothing gives the variable `{variable}` a value",
                "use it in the focus or the context too",
            )
    domains: dict[str, str | None] = {}
    for spec in (
        node for node in rewrite.walk() if node.kind == "spec" and collect_variables(node)
    ):
        variable, name = normalize_sign(spec.children[0].text)[-1], get_name(spec.children[1])
        domain = name if name in dict(scope.table.nodes) else None
        if (first := domains.setdefault(variable, domain)) != domain:
            raise spec.error(
                f"`{variable}` stands for the node `{first or domain}` and for other features",
                "use another variable for one of them",
            )


def _resolve_direction(node: Node) -> Direction:
    written = node.all("DIRECTION")
    if len(written) > 1:
        raise written[1].error("a rule has one direction", "for both ways, write the rule twice")
    return Direction(written[0].text) if written else Direction.SIMULTANEOUS
