"""Warnings about the blocked sites that a command meets."""

from collections.abc import Iterable, Sequence

from mdlc.evaluate.blocked import BlockedSite, collect_blocked_sites, find_blocked_sites
from mdlc.model.diagnostic import Diagnostic
from mdlc.model.form import Form
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import Input
from mdlc.model.table import Table
from mdlc.render.grammar import format_textbook
lazy from mdlc.evaluate.derive import derive

_MAX_EXAMINED_OUTPUTS = 8


def describe_blocked_words(grammar: Grammar, words: Sequence[Form]) -> list[Diagnostic]:
    """Return a warning for each rule that is blocked in the derivation of one of `words`."""
    return [_describe_site(grammar.table, site) for site in find_blocked_sites(grammar, words)]


def describe_blocked_inputs(grammar: Grammar, inputs: Iterable[Input]) -> list[Diagnostic]:
    """Return a warning for each rule that is blocked in a derivation from one of `inputs`."""
    derivations = (derive(grammar, each, _MAX_EXAMINED_OUTPUTS) for each in inputs if grammar.rules)
    return [_describe_site(grammar.table, site) for site in collect_blocked_sites(derivations)]


def _describe_site(table: Table, site: BlockedSite) -> Diagnostic:
    symbols = table.symbols(site.form)
    symbols[site.position] = f"⟨{symbols[site.position]}⟩"
    return Diagnostic(
        f"the rule `{format_textbook(site.rule)}` is blocked at sites such as {''.join(symbols)}, "
        "because the result is not a row of the table",
        site.rule.span,
        "if that is not meant, `mdlc show` gives the nearest row for each blocked segment",
        "warning",
    )
