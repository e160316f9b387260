"""An analysis as a student would hand it in. The terminal, the report and LaTeX share its parts."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from mdlc.evaluate.affixes import AffixUse
from mdlc.evaluate.derive import derive
from mdlc.evaluate.explain import Explanation
from mdlc.evaluate.orderings import DerivedWord, Ordering
from mdlc.evaluate.paradigm_parse import FormParse
from mdlc.evaluate.paradigms import TableAnalysis
from mdlc.evaluate.solution import Solution
from mdlc.evaluate.tableau import build_tableau
from mdlc.language.syntax.morphemes import print_input
from mdlc.model.constraint import Ranking
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import Hmm, join_input
from mdlc.model.rule import Rule
from mdlc.render.derivation import build_derivations_document, build_tableau_document
from mdlc.render.document import (
    EMPTY,
    Cell,
    Document,
    Grid,
    Heading,
    Paragraph,
    Styled,
    format_truncated,
)
from mdlc.render.grammar import format_textbook, list_phonology_lines, spell_form
from mdlc.render.learning import MAX_NAMED_EXCEPTIONS, describe_saving, format_example_cells
from mdlc.text.numbers import format_bits, format_count

MAX_ALLOMORPHS = 6
MAX_BRIEF_ROWS = 60
MAX_AFFIXES_PER_SLOT = 12
MAX_SOUGHT_OUTPUTS = 256
"""Outputs of a form among which the attested one is sought."""


class Writeup(NamedTuple):
    morphemes_title: str
    morphemes: Document
    solution: Solution
    word_count: int
    """The words of a list, or the forms of a table."""
    exceptions: Document | None
    """None for a word list, whose exceptions stand with their rules."""


def build_table_writeup(
    grammar: Grammar, analysis: TableAnalysis, parses: Sequence[FormParse], solution: Solution
) -> Writeup:
    table, lexicon = grammar.table, analysis.lexicon
    shapes: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for parse in parses:
        by_slot: dict[str, str] = defaultdict(str)
        for slot, piece in zip(parse.states, parse.pieces, strict=False):
            by_slot[slot] += piece
        for slot, piece in by_slot.items():
            shapes[slot, parse.lexeme if slot == "stem" else parse.cell][piece] += 1

    def list_shapes(slot: str, label: str, template: str = "{}") -> str:
        ordered = shapes[slot, label].most_common()
        return format_truncated(
            [template.format(shape or EMPTY) for shape, _ in ordered], MAX_ALLOMORPHS
        )

    stem_rows = [
        (lexeme, f"/{spell_form(table, stem)}/", list_shapes("stem", lexeme))
        for lexeme in dict.fromkeys(parse.lexeme for parse in parses)
        if (stem := lexicon.stems.get(lexeme)) is not None
    ]
    affix_rows = []
    attested_cells = {parse.cell for parse in parses}
    for cell in filter(attested_cells.__contains__, lexicon.prefixes):
        prefix, suffix = table.spell(lexicon.prefixes[cell]), table.spell(lexicon.suffixes[cell])
        affixes = [f"/{prefix}-/"] * bool(prefix) + [f"/-{suffix}/"] * bool(suffix)
        surface = [list_shapes("prefix", cell, "{}-"), list_shapes("suffix", cell, "-{}")]
        affix_rows.append((cell, " ".join(affixes) or EMPTY, "; ".join(filter(None, surface))))
    morphemes: Document = [
        Grid(("cell", "affixes", "on the surface"), affix_rows),
        Grid(("lexeme", "stem", "on the surface"), stem_rows),
    ]
    exception_rows = [
        (form.lexeme, form.cell, table.spell(form.word), f"*{table.spell(form.outputs.form(0))}")
        for form in analysis.forms
        if form.is_exception and form.outputs
    ]
    exceptions: Document = [Paragraph("None: every form is derived.")]
    if analysis.score.underivable and not exception_rows:
        exceptions = [Paragraph("None among the lexemes that have a stem.")]
    if exception_rows:
        exceptions = [Grid(("lexeme", "cell", "form", "expected"), exception_rows)]
    return Writeup("Underlying forms", morphemes, solution, len(parses), exceptions)


def build_word_list_writeup(
    slots: Mapping[str, Sequence[AffixUse]], word_count: int, solution: Solution
) -> Writeup:
    def count_words(uses: Sequence[AffixUse]) -> int:
        return len(set[int]().union(*(use.words for use in uses)))

    every = [use for uses in slots.values() for use in uses]
    share = format_share(count_words(every), word_count)
    summary = (
        f"{format_count(len(every), 'affix', 'affixes')}; {share} of the words have at least one."
    )
    document: Document = [Paragraph(summary if every else "No word is split into morphemes.")]
    for name, uses in slots.items():
        size = format_count(len(uses), "affix", "affixes")
        rows = [_build_affix_row(use, word_count) for use in uses[:MAX_AFFIXES_PER_SLOT]]
        document += [
            Heading(name, f"{size}, in {format_share(count_words(uses), word_count)} of the words"),
            Grid(("affix", "allomorphs", "words", "share", "examples"), rows, numeric=(2, 3)),
        ]
        if rest := [_format_affix(use, use.underlying) for use in uses[MAX_AFFIXES_PER_SLOT:]]:
            document.append(
                Paragraph(f"Rarer: {format_truncated(rest, 5 * MAX_AFFIXES_PER_SLOT)}", "faint")
            )
    return Writeup("Affixes", document, solution, word_count, None)


def format_share(count: int, total: int) -> str:
    return f"{count / total:.0%}" if 100 * count >= total or not count else "<1%"


def _format_affix(use: AffixUse, text: str) -> str:
    return EMPTY if not text else f"-{text}" if next(iter(use.offsets)) > 0 else f"{text}-"


def _build_affix_row(use: AffixUse, word_count: int) -> list[Cell]:
    shapes = use.allomorphs.most_common()
    allomorphs = [
        _format_affix(use, shape) + (f" ({count:,})" if len(shapes) > 1 else "")
        for shape, count in shapes
    ]
    return [
        Styled(f"/{_format_affix(use, use.underlying)}/", "strong"),
        format_truncated(allomorphs, MAX_ALLOMORPHS),
        format_bits(len(use.words)),
        format_share(len(use.words), word_count),
        ", ".join("-".join(filter(None, use.examples[shape].pieces)) for shape, _ in shapes[:2]),
    ]


def list_rule_exceptions(grammar: Grammar, explanation: Explanation) -> list[str]:
    """Return the morphemes that are exempt from a rule, and the words in which it is skipped."""
    tag = explanation.subject.exception_tag if isinstance(explanation.subject, Rule) else None
    states = grammar.lexicon.states if isinstance(grammar.lexicon, Hmm) else ()
    entries = (entry for state in states if state.tags for entry in state.list_morphemes())
    exempt = (form for form, tags in entries if tag in tags)
    slashed = dict.fromkeys(f"/{spell_form(grammar.table, form)}/" for form in exempt)
    return [*slashed, *explanation.exceptions]


def describe_rule_effect(explanation: Explanation, word_count: int) -> str:
    share = f" ({format_share(explanation.words, word_count)})" if explanation.words else ""
    return describe_saving(explanation) + share


def build_orderings_document(grammar: Grammar, orderings: Sequence[Ordering]) -> Document:
    if not orderings:
        return [Paragraph("No form shows that two of these rules must apply in this order.")]
    table = grammar.table

    def name_rule(index: int) -> str:
        return f"({index + 1}) {grammar.rules[index].name or ''}".rstrip()

    rows = [
        (
            f"{name_rule(earlier)} before {name_rule(later)}",
            kind,
            f"/{spell_form(table, join_input(proof.morphemes))}/",
            f"[{table.spell(proof.word)}]",
            f"*[{table.spell(reversed_output)}]",
        )
        for earlier, later, kind, proof, reversed_output in orderings
    ]
    return [Grid(("order", "kind", "underlying", "surface", "if reversed"), rows)]


def build_illustrations_document(grammar: Grammar, words: Sequence[DerivedWord]) -> Document:
    table = grammar.table
    if isinstance(grammar.phonology, Ranking):
        tableaux = (build_tableau(grammar, join_input(morphemes)) for morphemes, _ in words)
        return [block for each in tableaux for block in build_tableau_document(table, each)]
    derivations = []
    for morphemes, word in words:
        whole = derive(grammar, morphemes, MAX_SOUGHT_OUTPUTS)
        if attested := tuple(column for column in whole.columns if column.surface == word):
            derivations.append(replace(whole, columns=attested, count=1))
    return build_derivations_document(table, derivations) if derivations else []


def build_writeup_document(grammar: Grammar, writeup: Writeup) -> Document:
    solution, is_ranking = writeup.solution, isinstance(grammar.phonology, Ranking)
    document: Document = [Heading(writeup.morphemes_title), *writeup.morphemes]
    document.append(
        Heading(*(("Ranking", "highest first") if is_ranking else ("Rules", "in order")))
    )
    if not solution.explanations:
        document += map(Paragraph, list_phonology_lines(grammar.phonology) or ["None."])
    for index, each in enumerate(solution.explanations, 1):
        title = f"({index}) {format_textbook(each.subject)}"
        document.append(Heading(title, describe_rule_effect(each, writeup.word_count)))
        document.append(
            Grid((), [("", *format_example_cells(example)) for example in each.examples])
        )
        if exceptions := list_rule_exceptions(grammar, each):
            document.append(
                Paragraph(f"Exceptions: {format_truncated(exceptions, MAX_NAMED_EXCEPTIONS)}")
            )
    if len(grammar.rules) > 1:
        document += [
            Heading("Crucial orderings"),
            *build_orderings_document(grammar, solution.orderings),
        ]
    if illustrations := build_illustrations_document(grammar, solution.illustrations):
        document += [Heading("Tableaux" if is_ranking else "Derivations"), *illustrations]
    if writeup.exceptions is not None:
        document += [Heading("Exceptions"), *writeup.exceptions]
    return document


def build_brief_writeup(grammar: Grammar, writeup: Writeup | None) -> Document:
    """Return the write-up that `learn` prints, with long tables cut short."""
    if writeup is None:
        return [Paragraph("`mdlc report` writes the analysis up.", "faint")]
    shortened: Document = []
    for block in build_writeup_document(grammar, writeup):
        if isinstance(block, Grid) and not block.footed and len(block.rows) > MAX_BRIEF_ROWS:
            rest = f"and {len(block.rows) - MAX_BRIEF_ROWS:,} more, which `mdlc report` lists."
            shortened += [
                replace(block, rows=block.rows[:MAX_BRIEF_ROWS]),
                Paragraph(rest, "faint"),
            ]
        else:
            shortened.append(block)
    return shortened


def build_orderings_json(grammar: Grammar, orderings: Sequence[Ordering]) -> list[dict[str, Any]]:
    spell = grammar.table.spell
    return [
        {
            "earlier": format_textbook(grammar.rules[earlier]),
            "later": format_textbook(grammar.rules[later]),
            "kind": kind,
            "underlying": print_input(proof.morphemes, grammar.table),
            "surface": spell(proof.word),
            "reversed": spell(reversed_output),
        }
        for earlier, later, kind, proof, reversed_output in orderings
    ]
