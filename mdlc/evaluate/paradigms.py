"""A grammar held against a paradigm table. Each form is derived forwards from its labels."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf, log2
from typing import NamedTuple

from mdlc.encoding.length import count_phonology_bits
from mdlc.encoding.paradigms import (
    count_closing_bits,
    count_exception_bits,
    count_lexicon_bits,
)
from mdlc.evaluate.surfaces import derive_outputs
from mdlc.evaluate.tie import Tie
from mdlc.model.corpus import Corpus, Paradigms
from mdlc.model.form import Form
from mdlc.model.grammar import Grammar, Phonology
from mdlc.model.inflection import ParadigmLexicon, build_hmm, read_paradigm_lexicon
from mdlc.model.lexicon import Input
from mdlc.model.rule import Rules
from mdlc.model.score import Score


class FormAnalysis(NamedTuple):
    lexeme: str
    cell: str
    word: Form
    morphemes: Input
    """Empty if the grammar has no stem for `lexeme`."""
    outputs: Tie | None
    """What the phonology makes of `morphemes`."""
    bits: float
    is_exception: bool


class TableAnalysis(NamedTuple):
    lexicon: ParadigmLexicon
    forms: list[FormAnalysis]
    """In the order of the file."""
    score: Score


def get_paradigms(corpus: Corpus) -> Paradigms:
    assert corpus.paradigms is not None
    return corpus.paradigms


def collect_mentioned_tags(rules: Rules) -> set[str]:
    return {tag for rule in rules for tag in rule.mentioned_tags}


def complete_affixes(lexicon: ParadigmLexicon, cells: Sequence[str]) -> ParadigmLexicon:
    """Return `lexicon` with a prefix and a suffix, empty where it has none, for each of `cells`."""
    prefixes = {cell: lexicon.prefixes.get(cell, "") for cell in cells}
    suffixes = {cell: lexicon.suffixes.get(cell, "") for cell in cells}
    return replace(lexicon, prefixes=prefixes, suffixes=suffixes)


def build_inputs(
    lexicon: ParadigmLexicon, rules: Rules, labels: Sequence[tuple[str, str]]
) -> list[Input]:
    """Return the morphemes of each (lexeme, cell) in `labels`; none where the stem is unknown."""
    slots = lexicon.list_slots(collect_mentioned_tags(rules))
    morphemes = {
        slot: {label: lexicon.get_morpheme(slot, label) for label in lexicon.get_forms(slot)}
        for slot in slots
    }
    return [
        tuple([morphemes[slot][lexeme if slot == "stem" else cell] for slot in slots])
        if lexeme in lexicon.stems
        else ()
        for lexeme, cell in labels
    ]


def analyse_table(
    grammar: Grammar, corpus: Corpus, lexicon: ParadigmLexicon | None = None
) -> TableAnalysis:
    """Derive each form from `lexicon`, which by default is read from the tags of `grammar`."""
    table, metric, paradigms = grammar.table, grammar.metric, get_paradigms(corpus)
    lexemes, cells, entries = paradigms.lexemes, paradigms.cells, paradigms.forms
    lexicon = complete_affixes(
        lexicon or read_paradigm_lexicon(grammar.lexicon, lexemes, cells), cells
    )
    labels = [(lexemes[entry.lexeme], cells[entry.cell]) for entry in entries]
    inputs = build_inputs(lexicon, grammar.rules, labels)
    derived = iter(derive_outputs(grammar, list(filter(None, inputs))))
    forms = []
    for (lexeme, cell), entry, morphemes in zip(labels, entries, inputs, strict=True):
        word, outputs = corpus.words[entry.word], next(derived) if morphemes else None
        is_exception = outputs is not None and outputs.rank(word) is None
        if outputs is None:
            bits = inf
        elif is_exception:
            bits = count_exception_bits(len(word), len(entries), table)
        else:
            bits = log2(outputs.size)
        forms.append(FormAnalysis(lexeme, cell, word, morphemes, outputs, bits, is_exception))
    parts = (
        count_lexicon_bits(lexicon, paradigms, grammar.rules, table),
        count_phonology_bits(grammar.phonology, table, metric),
        sum(form.bits for form in forms) + count_closing_bits(len(entries)),
    )
    underivable = dict.fromkeys(table.spell(form.word) for form in forms if not form.morphemes)
    total = inf if underivable else metric.total(*parts)
    return TableAnalysis(lexicon, forms, Score(*parts, total, tuple(underivable)))


def build_paradigm_grammar(
    start: Grammar, corpus: Corpus, lexicon: ParadigmLexicon, phonology: Phonology
) -> Grammar:
    """Return `start` with `lexicon` and `phonology`, listing the forms that they do not derive."""
    grammar = replace(start, phonology=phonology)
    analysis = analyse_table(grammar, corpus, lexicon)
    exceptions: dict[tuple[str, str], tuple[Form, ...]] = {}
    for form in analysis.forms:
        listed = exceptions.get((form.lexeme, form.cell), ())
        if form.is_exception and form.word not in listed:
            exceptions[form.lexeme, form.cell] = (*listed, form.word)
    # A label with no forms and no segments is left out, so that `fill` predicts nothing from it.
    cells = {form.cell for form in analysis.forms}
    cells |= {cell for slot in (lexicon.prefixes, lexicon.suffixes) for cell in slot if slot[cell]}
    lexemes = {form.lexeme for form in analysis.forms}
    completed = replace(
        complete_affixes(lexicon, [cell for cell in analysis.lexicon.prefixes if cell in cells]),
        stems={label: stem for label, stem in lexicon.stems.items() if stem or label in lexemes},
        exceptions=exceptions,
    )
    return replace(grammar, lexicon=build_hmm(completed, collect_mentioned_tags(grammar.rules)))


def complete_paradigm_grammar(grammar: Grammar, corpus: Corpus) -> tuple[Grammar, list[str]]:
    """Return `grammar` with each lexeme's first form for a missing stem, and notes on its start."""
    paradigms = get_paradigms(corpus)
    given = read_paradigm_lexicon(grammar.lexicon, paradigms.lexemes, paradigms.cells)
    first_forms: dict[str, Form] = {}
    for lexeme, _, word in paradigms.forms:
        first_forms.setdefault(paradigms.lexemes[lexeme], corpus.words[word])
    stems = {
        label: given.stems.get(label, first_forms.get(label, "")) for label in paradigms.lexemes
    }
    notes = []
    if grammar.has_lexicon and not (given.stems or given.prefixes or given.suffixes):
        notes.append("No morpheme has a lexeme or a cell as its tag, so the lexicon was ignored.")
    lexicon = replace(given, stems=stems)
    return build_paradigm_grammar(grammar, corpus, lexicon, grammar.phonology), notes
