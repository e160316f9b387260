"""The analysis of each form of a paradigm table, spelled for display."""

from math import isinf
from typing import NamedTuple

from mdlc.evaluate.paradigms import TableAnalysis, collect_mentioned_tags
from mdlc.evaluate.surfaces import split_outputs
from mdlc.language.syntax.morphemes import print_input
from mdlc.model.form import BOUNDARY, Form
from mdlc.model.grammar import Grammar
from mdlc.model.inflection import EXCEPTION_STATE


class FormParse(NamedTuple):
    """Starts like `WordParse`. An exception is one morpheme; a form with no stem has none."""

    word: str
    bits: float | None
    morphemes: tuple[str, ...]
    pieces: tuple[str, ...]
    states: tuple[str, ...]
    underlying: str | None
    """The stem and the affixes with their tags, as an argument for `derive`."""
    lexeme: str
    cell: str
    stem: str | None
    exception: bool


def spell_form_parses(grammar: Grammar, analysis: TableAnalysis) -> list[FormParse]:
    table, stems = grammar.table, analysis.lexicon.stems
    slots = analysis.lexicon.list_slots(collect_mentioned_tags(grammar.rules))
    regular = [form for form in analysis.forms if form.morphemes and not form.is_exception]
    outputs = iter(
        split_outputs(grammar, [f.morphemes for f in regular], [f.word for f in regular])
    )

    def spell_parts(form: Form) -> tuple[str, ...]:
        return tuple(map(table.spell, form.split(BOUNDARY)))

    parses = []
    parts: tuple[str, ...]
    states: tuple[str, ...]
    pieces: tuple[str, ...]
    for lexeme, cell, word, morphemes, _, bits, is_exception in analysis.forms:
        spelled = table.spell(word)
        if isinf(bits):
            parses.append(FormParse(spelled, None, (), (), (), None, lexeme, cell, None, False))
            continue
        if is_exception:
            parts, states, pieces = (spelled,), (EXCEPTION_STATE,), (spelled,)
        else:
            listed = [
                (part, slot)
                for slot, morpheme in zip(slots, morphemes, strict=True)
                for part in filter(None, spell_parts(morpheme.form))
            ]
            parts, states = tuple(p for p, _ in listed), tuple(s for _, s in listed)
            pieces = spell_parts(next(outputs))
        underlying, stem = print_input(morphemes, table), table.spell(stems[lexeme])
        parses.append(
            FormParse(
                spelled, bits, parts, pieces, states, underlying, lexeme, cell, stem, is_exception
            )
        )
    return parses
