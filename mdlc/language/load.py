"""From a `.mdl` file to a grammar."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from mdlc.features.inventory import Inventory
from mdlc.language.semantics.counts import resolve_counts
from mdlc.language.semantics.features import resolve_implies, resolve_inventory, resolve_scope
from mdlc.language.semantics.lexicons import resolve_hmm, resolve_wordlist
from mdlc.language.semantics.modules import Program, read_program
from mdlc.language.semantics.rules import resolve_rule
from mdlc.language.semantics.scope import Scope
from mdlc.language.semantics.settings import resolve_metric, resolve_search
from mdlc.language.semantics.syllables import add_syllables
from mdlc.model.grammar import Grammar, Phonology
from mdlc.model.lexicon import Hmm, Lexicon
from mdlc.model.table import Table
from mdlc.text.files import file_name, read_text
lazy from mdlc.language.semantics.constraints import resolve_ranking, resolve_schemata


def load_grammar(path: Path) -> Grammar:
    return _resolve_program(read_program(read_text(path), file_name(path), path.parent, path))


def parse_grammar(text: str, name: str = "<grammar>", directory: Path | None = None) -> Grammar:
    """The files that `text` names are looked for in `directory`, or else in the current one."""
    return _resolve_program(read_program(text, name, directory or Path()))


@lru_cache(maxsize=8)
def load_inventory(modules: tuple[str, ...] = (), table: Table | None = None) -> Inventory:
    """Return `table`, or else the IPA table, with what the stdlib `modules` add to it."""
    imports = [*["features.ipa"] * (table is None), *modules]
    program = read_program("\n".join(f"import {name}" for name in imports), "<grammar>", Path())
    inventory = resolve_inventory(program, table)
    implies = resolve_implies(program, Scope(inventory.table, inventory.table))
    implies += inventory.table.implies
    return replace(inventory, table=replace(inventory.table, implies=implies))


def _resolve_program(program: Program) -> Grammar:
    scope = resolve_scope(program)
    lexicon, phonology = (
        _resolve_program_lexicon(program, scope.table),
        _resolve_phonology(program, scope),
    )
    table = add_syllables(program, scope, phonology)
    return Grammar(
        table,
        lexicon,
        phonology,
        resolve_metric(program.all("metric")),
        resolve_search(program.all("search")),
        tuple(
            bundle
            for bundle in scope.classes.values()
            if all(spec.feature in table.column for spec in bundle.specs)
        ),
        tuple(program.paths),
        resolve_counts(program.find_single("`counts` block", "counts")),
        source_text=program.main.text,
    )


def _resolve_program_lexicon(program: Program, table: Table) -> Lexicon:
    node = program.find_single("lexicon", "lexicon", "wordlist")
    if node is None:
        return Hmm()
    return resolve_hmm(node, table) if node.kind == "lexicon" else resolve_wordlist(node, table)


def _resolve_phonology(program: Program, scope: Scope) -> Phonology:
    rules = program.find_single("`rules` block", "rules")
    ranking = program.find_single("`constraints` block", "constraints")
    gen = program.find_single("`gen`", "gen")
    schemata = resolve_schemata(program, scope) if ranking or program.all("schema") else ()
    if rules and ranking:
        raise max(rules, ranking, key=program.statements.index).error(
            "a grammar has rules or constraints, not both",
            "put each analysis in a file of its own, and set them side by side with `mdlc compare`",
        )
    if ranking:
        return resolve_ranking(ranking, gen, schemata, scope)
    if gen and gen.source is program.main:
        raise gen.error(
            "`gen` makes candidates for a ranking, but there is no `constraints` block",
            "add `constraints { Faith }`, or delete `gen`",
        )
    return tuple(resolve_rule(node, scope) for node in rules.children) if rules else ()
