"""Warnings about a valid grammar that need no corpus."""

from collections.abc import Iterable, Iterator, Sequence

from mdlc.features.tables import group_identical_rows
from mdlc.language.semantics.changes import list_blocked_segments
from mdlc.language.syntax.notation import iterate_clause_bundles, print_bundle, print_constraint
from mdlc.model.bundle import Bundle, Mark, Pattern, iterate_bundles
from mdlc.model.constraint import Constraint, Edit, Ranking, get_clauses
from mdlc.model.diagnostic import Diagnostic, Span
from mdlc.model.grammar import Grammar
from mdlc.model.graph import find_coreachable, find_reachable
from mdlc.model.lexicon import FINAL, Hmm
from mdlc.model.rule import Rule, list_rule_labels
from mdlc.model.table import Table
from mdlc.model.variables import match_any_binding
from mdlc.text.hints import format_names
from mdlc.text.symbols import narrow_span

_MAX_IDENTICAL_GROUPS = 10
_MAX_BLOCKED = 5


def list_grammar_warnings(grammar: Grammar) -> list[Diagnostic]:
    table, phonology = grammar.table, grammar.phonology
    found = list(_warn_about_identical_segments(table))
    if isinstance(grammar.lexicon, Hmm):
        found += _warn_about_unused_states(grammar.lexicon)
        found += _warn_about_tags(grammar.lexicon, grammar.rules)
    if isinstance(phonology, Ranking):
        found += _warn_about_inactive_constraints(table, phonology)
    else:
        for rule in phonology:
            found += _warn_about_rule(table, rule)
    return [*found, *warn_about_counts(grammar)]


def warn_about_counts(grammar: Grammar) -> Iterator[Diagnostic]:
    """Warn of counts whose state or optional rule is not in `grammar`, as after a renaming."""
    counts, lexicon = grammar.counts, grammar.lexicon
    states = [s.name for s in lexicon.states] if isinstance(lexicon, Hmm) else ["word", "suffix"]
    labels = zip(grammar.rules, list_rule_labels(grammar.rules), strict=True)
    successors = [name for entries in counts.successors.values() for name in entries]
    unknown = {
        "state": {*counts.morphemes, *counts.successors, *successors} - {"start", "end", *states},
        "optional rule": set(counts.sites) - {label for rule, label in labels if rule.optional},
    }
    for kind, names in unknown.items():
        if names:
            yield _build_warning(
                f"the grammar has no {kind} {format_names(sorted(names), 'or')}, so `parse` "
                "ignores those counts",
                None,
                f"rename the {kind} in the `counts` block too, or delete its counts",
            )


def _build_warning(message: str, span: Span | None, hint: str) -> Diagnostic:
    return Diagnostic(message, span, hint, "warning")


def _warn_about_identical_segments(table: Table) -> Iterator[Diagnostic]:
    hint = "add a feature that separates them, or keep only one with `keep segments`"
    groups = list(group_identical_rows(table).values())
    for identical in groups[:_MAX_IDENTICAL_GROUPS]:
        yield _build_warning(f"{format_names(identical)} have the same values", None, hint)
    if rest := groups[_MAX_IDENTICAL_GROUPS:]:
        names = format_names((" = ".join(identical) for identical in rest), max_names=40)
        yield _build_warning(
            f"{len(rest)} more sets of segments have the same values: {names}", None, hint
        )


def _warn_about_unused_states(hmm: Hmm) -> Iterator[Diagnostic]:
    forward = {index: state.successors for index, state in enumerate(hmm.states)}
    reachable, ending = find_reachable(hmm.initial, forward), find_coreachable(FINAL, forward)
    for index, state in enumerate(hmm.states):
        if index not in reachable:
            yield _build_warning(
                f"state `{state.name}` cannot be reached from `start`",
                state.span,
                "list it among the successors of another state, or delete it",
            )
        if index not in ending:
            yield _build_warning(
                f"state `{state.name}` cannot reach `end`, so no word passes through it",
                state.span,
                "add `end` to its successors, or to those of a later state",
            )


def _warn_about_empty_bundles(
    table: Table, bundles: Iterable[Bundle], span: Span | None
) -> Iterator[Diagnostic]:
    for bundle in dict.fromkeys(bundles):
        if not match_any_binding(table, bundle):
            shown = print_bundle(bundle)
            yield _build_warning(
                f"`{shown}` matches no segment",
                span and narrow_span(span, shown),
                "check its values against the feature table",
            )


def _warn_about_rule(table: Table, rule: Rule) -> Iterator[Diagnostic]:
    yield from _warn_about_empty_bundles(table, iterate_bundles(rule.contexts), rule.span)
    if _reaches_past_edge(rule.left) or _reaches_past_edge(rule.right[::-1]):
        yield _build_warning(
            "this rule never applies: its context needs a segment beyond the edge of the word",
            rule.span,
            "`#` comes first or last in a context; a morpheme boundary is `+`",
        )
    if blocked := list_blocked_segments(table, rule):
        lines = [str(segment) for segment in blocked[:_MAX_BLOCKED]]
        lines += [f"`mdlc show` lists all {len(blocked)}"] * (len(blocked) > _MAX_BLOCKED)
        yield _build_warning(
            f"this rule leaves {format_names(dict.fromkeys(b.segment for b in blocked))} alone, "
            "because the result is not a row of the table",
            rule.span,
            "\n".join([*lines, "if that is not meant, change those values too, or use `implies`"]),
        )


def _reaches_past_edge(outside_in: Pattern) -> bool:
    first = next((i for i, item in enumerate(outside_in) if isinstance(item, Bundle)), None)
    return first is not None and Mark.EDGE in outside_in[first:]


def _warn_about_inactive_constraints(table: Table, ranking: Ranking) -> Iterator[Diagnostic]:
    seen: set[Constraint] = set()
    for constraint in ranking.constraints:
        shown, span = print_constraint(constraint), constraint.span
        if constraint in seen:
            yield _build_warning(
                f"`{shown}` is ranked twice", span, "delete the lower: it decides nothing"
            )
        seen.add(constraint)
        clauses = get_clauses(constraint)
        yield from _warn_about_empty_bundles(
            table, (b for clause in clauses for b in iterate_clause_bundles(clause)), span
        )
        if not ranking.gen.can_violate(constraint):
            edit = next(clause.kind for clause in clauses if isinstance(clause, Edit))
            yield _build_warning(
                f"`{shown}` is never violated, because no candidate may {edit}",
                span,
                f"add `{edit}` to `gen`",
            )


def _warn_about_tags(hmm: Hmm, rules: Sequence[Rule]) -> Iterator[Diagnostic]:
    """Warn of a rule's tag that no morpheme has, and of an exception tag that names no rule."""
    if not hmm.states or not rules:
        return
    spans = {tag: state.span for state in hmm.states for tags in state.tags for tag in tags}
    for rule in rules:
        for tag in rule.mentioned_tags:
            if tag not in spans:
                yield _build_warning(
                    f"no morpheme has the tag `{tag}`",
                    rule.span and narrow_span(rule.span, tag),
                    "correct the tag, or add it to a morpheme, as in `0<plural>`",
                )
    known = {tag for rule in rules for tag in (rule.exception_tag, *rule.mentioned_tags)}
    if unknown := [tag for tag in spans if tag.startswith("-") and tag not in known]:
        yield _build_warning(
            f"no rule has the name in {format_names(unknown)}, so the tag has no effect",
            spans[unknown[0]],
            f"unless the tag is a gloss, correct it, or write `{unknown[0][1:]}:` before the rule",
        )
