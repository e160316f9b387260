"""From a grammar to a `.mdl` file that needs no other and loads as an equal grammar."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace

from mdlc.features.tables import group_identical_rows
from mdlc.language.printing.formatter import format_source
from mdlc.language.semantics.constraints import load_prelude
from mdlc.language.semantics.counts import print_counts
from mdlc.language.semantics.sequences import segment_as_change
from mdlc.language.syntax.morphemes import print_morphemes
from mdlc.language.syntax.notation import (
    print_bundle,
    print_constraint,
    print_pattern,
    print_rule,
    print_schema,
)
from mdlc.language.syntax.tokens import quote_if_needed
from mdlc.model.bundle import CONSTANTS, Bundle, map_bundles
from mdlc.model.constraint import (
    IDENT_FEATURES,
    Clause,
    Constraint,
    Gen,
    Instance,
    Phonotactic,
    Ranking,
    Schema,
    build_placeholder,
    infer_gen,
)
from mdlc.model.form import Form, segment_form
from mdlc.model.grammar import Grammar, Metric, Search
from mdlc.model.lexicon import FINAL, Hmm, Morpheme, WordList
from mdlc.model.rule import Environment, Rule
from mdlc.model.syllables import get_syllables, list_syllable_spans
from mdlc.model.table import Table
from mdlc.model.variables import match_any_binding


def print_grammar(grammar: Grammar) -> str:
    table, lexicon, phonology = grammar.table, grammar.lexicon, grammar.phonology
    names = _Names(table)
    syllables = list(_print_syllables(grammar, names))
    if isinstance(phonology, Ranking):
        processes = list(_print_ranking(phonology, names))
    else:
        rules = list(map(names.name_rule, phonology))
        processes = _print_block("rules", [print_rule(rule, names) for rule in rules])
    lines = [
        *_print_table(table),
        *(f"class {quote_if_needed(n)} = {print_bundle(b)}" for n, b in names.classes.items()),
        *syllables,
        *(
            _print_hmm(lexicon, table)
            if isinstance(lexicon, Hmm)
            else _print_wordlist(lexicon, table)
        ),
        *processes,
        *_print_block("metric", _print_settings(grammar.metric)),
        *_print_block("search", _print_settings(grammar.search)),
        *_print_block("counts", list(print_counts(grammar.counts))),
    ]
    return format_source("\n".join(lines), "<grammar>")


def _print_block(head: str, lines: list[str]) -> list[str]:
    return [head + " {", *lines, "}"] if lines else []


def _print_table(table: Table) -> Iterator[str]:
    rows = (
        " ".join([quote_if_needed(s), *row])
        for s, row in zip(table.segments, table.rows, strict=True)
    )
    yield from _print_block("features", [" ".join(map(quote_if_needed, table.features)), *rows])
    for name, members in table.nodes:
        yield f"node {quote_if_needed(name)} = {{ {' '.join(map(quote_if_needed, members))} }}"
    yield from (
        f"alias {quote_if_needed(alias)} = {quote_if_needed(target)}"
        for alias, target in table.aliases
    )
    if table.mark_onsets is not None:
        onsets = ["".join(segment_form(table.row[s]) for s in o) for o in table.mark_onsets]
        yield f"syllable_marks {{ {' '.join(_print_words(onsets, table))} }}"
    sides = ((Bundle(i.condition.specs), Bundle(i.consequence.specs)) for i in table.implies)
    yield from _print_block("implies", [" => ".join(map(print_bundle, pair)) for pair in sides])


def _print_syllables(grammar: Grammar, names: _Names) -> Iterator[str]:
    """State even the default where it is used, since the classes `V` and `C` may be printed."""
    table = grammar.table
    syllables = get_syllables(table) if list_syllable_spans(grammar.phonology) else table.syllables
    if syllables is not None:
        nucleus = print_bundle(names.name_bundle(syllables.nucleus))
        onset = print_pattern(map_bundles(syllables.onset, names.name_bundle)) or "0"
        yield f"syllables {{ nucleus = {nucleus}, onset = {onset} }}"


def _print_words(forms: Sequence[Form], table: Table) -> list[str]:
    return print_morphemes(list(map(Morpheme, forms)), table)


def _print_hmm(hmm: Hmm, table: Table) -> list[str]:
    def format_successors(successors: tuple[int, ...]) -> str:
        names = ("end" if s == FINAL else quote_if_needed(hmm.states[s].name) for s in successors)
        return " -> " + ", ".join(names) if successors else ""

    lines = ["start" + format_successors(hmm.initial)] if hmm.initial else []
    for state in hmm.states:
        morphemes = " ".join(print_morphemes(state.list_morphemes(), table))
        lines.append(
            f"{quote_if_needed(state.name)} {{ {morphemes} }}{format_successors(state.successors)}"
        )
    return _print_block("lexicon", lines)


def _print_wordlist(words: WordList, table: Table) -> Iterator[str]:
    suffixes = dict(zip(words.suffixes, _print_words(words.suffixes, table), strict=True))
    stems = _print_words([entry.underlying for entry in words.entries], table)
    yield f"wordlist by {words.spelling} {{"
    for stem, entry in zip(stems, words.entries, strict=True):
        pointers = " ".join("-" + suffixes[suffix] for suffix in entry.suffixes)
        yield f"{stem}{{{pointers}}}" if pointers else stem
    yield "}"


def _print_ranking(ranking: Ranking, names: _Names) -> Iterator[str]:
    used = (c.schema for c in ranking.constraints if isinstance(c, Instance))
    for schema in dict.fromkeys([*ranking.schemata, *used]):
        if schema not in (*load_prelude(), IDENT_FEATURES.schema):
            yield print_schema(names.name_schema(schema))
    constraints = (print_constraint(names.name_constraint(c)) for c in ranking.constraints)
    yield f"constraints {{ {' >> '.join(constraints)} }}"
    if ranking.gen != infer_gen(ranking.constraints):
        yield f"gen {{ {', '.join(f.name for f in fields(Gen) if getattr(ranking.gen, f.name))} }}"


def _print_settings(settings: Metric | Search) -> list[str]:
    lines = []
    for setting in fields(settings):
        value = getattr(settings, setting.name)
        if value != setting.default:
            text = " ".join(sorted(value)) if isinstance(value, frozenset) else str(value)
            lines.append(f"{setting.name} = {text.removesuffix('.0')}")
    return lines


class _Names:
    """Keeps a bundle's name only where it reads back as that bundle, and collects the classes.

    A search may have edited a bundle, or the focus that a named change depends on, since the author
    named it.
    """

    def __init__(self, table: Table) -> None:
        self.table = table
        self.classes: dict[str, Bundle] = {}

    def __contains__(self, name: object) -> bool:
        return name in self.table.row or name in self.classes

    def name_bundle(self, bundle: Bundle) -> Bundle:
        name, plain = bundle.name, Bundle(bundle.specs)
        if name is None or bundle == build_placeholder(name):
            return bundle
        if name in self.table.row:
            true = self._is_distinct(name) and self.table.smallest_bundle(1 << self.table.row[name])
        elif name in ("in", "unless"):
            return plain
        elif all(s.sign in CONSTANTS and s.feature in self.table.column for s in bundle.specs):
            true = self.classes.setdefault(name, plain)
        else:
            return plain
        return bundle if true == bundle else plain

    def _is_distinct(self, segment: str) -> bool:
        return self.table.rows[self.table.row[segment]] not in group_identical_rows(self.table)

    def name_rule(self, rule: Rule) -> Rule:
        focus, change = rule.focus, rule.change
        if isinstance(focus, tuple):
            focus = tuple(self.name_bundle(i) if isinstance(i, Bundle) else i for i in focus)
        elif focus:
            focus = self.name_bundle(focus)
        if isinstance(change, tuple):
            change = tuple(self._name_segment(i) if isinstance(i, Bundle) else i for i in change)
        elif isinstance(focus, Bundle) and change and (name := change.name or "") in self.table.row:
            is_true = segment_as_change(self.table, focus, name) == change and self._is_distinct(
                name
            )
            change = change if is_true else Bundle(change.specs)
        elif change:
            change = self.name_bundle(change)
        context, *unless = (
            Environment(map_bundles(left, self.name_bundle), map_bundles(right, self.name_bundle))
            for left, right in ((rule.left, rule.right), *rule.unless)
        )
        return replace(rule, focus=focus, change=change, **context._asdict(), unless=tuple(unless))

    def _name_segment(self, bundle: Bundle) -> Bundle:
        """Return a new segment of a sequence under the segment's own name, or under none."""
        row = match_any_binding(self.table, bundle).bit_length() - 1
        return self.name_bundle(replace(bundle, name=self.table.segments[row]))

    def name_constraint(self, constraint: Constraint) -> Constraint:
        if isinstance(constraint, Phonotactic):
            return Phonotactic(map_bundles(constraint.pattern, self.name_bundle))
        if isinstance(constraint, Instance):
            arguments = (
                a if isinstance(a, str) else self.name_bundle(a) for a in constraint.arguments
            )
            return replace(constraint, arguments=tuple(arguments))
        return constraint

    def name_schema(self, schema: Schema) -> Schema:
        parameters = {parameter.name for parameter in schema.parameters}

        def name_argument(bundle: Bundle) -> Bundle:
            hidden = bundle.name in parameters and bundle != build_placeholder(bundle.name or "")
            return Bundle(bundle.specs) if hidden else self.name_bundle(bundle)

        def name_clause(old: Clause) -> Clause:
            if isinstance(old, Phonotactic):
                return Phonotactic(map_bundles(old.pattern, name_argument))
            return replace(
                old,
                source=old.source and name_argument(old.source),
                result=old.result and name_argument(old.result),
                left=map_bundles(old.left, name_argument),
                right=map_bundles(old.right, name_argument),
            )

        return replace(schema, clauses=tuple(map(name_clause, schema.clauses)))
