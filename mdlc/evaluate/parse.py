"""Each word's cheapest analysis, spelled for display."""

from collections.abc import Sequence
from functools import partial
from math import isinf
from typing import NamedTuple

import numpy as np

from mdlc.automata.transducer import (
    Packed,
    filter_items,
    pack_forms,
    symbols_of,
    unpack_forms,
)
from mdlc.corpus.segmenter import get_segmenter
from mdlc.encoding.prices import list_option_points
from mdlc.evaluate.analyse import Analyses, analyse, build_grammar_choices, create_parser
from mdlc.evaluate.rules import select_nonempty_options
from mdlc.evaluate.runners import create_runner
from mdlc.evaluate.spelling import spell_all
from mdlc.language.syntax.tokens import print_tags, quote_text
from mdlc.model.choices import Choices
from mdlc.model.corpus import Corpus
from mdlc.model.form import BOUNDARY, Form
from mdlc.model.grammar import Grammar
from mdlc.model.table import Table
lazy from mdlc.automata.texts import DeferredTexts, TextColumn
lazy from mdlc.evaluate.frequencies import compute_fixed_prices, list_point_names


class WordParse(NamedTuple):
    """Empty morphemes are left out. A word with no derivation has no bits and no morphemes."""

    word: str
    bits: float | None
    morphemes: tuple[str, ...]
    pieces: tuple[str, ...]
    """What each morpheme became."""
    states: tuple[str, ...]
    """Where in the lexicon each morpheme is listed."""
    underlying: str | None
    """The morphemes with their tags, as an argument for `derive`."""


class Columns(NamedTuple):
    """Every word's parse, more compactly: a boundary stands between two morphemes' entries."""

    words: Sequence[str]
    bits: Sequence[float]
    morphemes: Sequence[str]
    pieces: Sequence[str]
    states: Sequence[str]
    underlying: Sequence[str | None]

    def rows(self) -> list[WordParse]:
        return [
            WordParse(
                word,
                bits,
                tuple(morphemes.split(BOUNDARY)),
                tuple(pieces.split(BOUNDARY)),
                tuple(states.split(BOUNDARY)),
                underlying,
            )
            if morphemes
            else WordParse(word, None, (), (), (), None)
            if isinf(bits)
            else WordParse(word, bits, (), (), (), underlying)
            for word, bits, morphemes, pieces, states, underlying in zip(*self, strict=True)
        ]


def parse(grammar: Grammar, corpus: Corpus) -> list[WordParse]:
    """Return the analyses that `score` charges; under the adaptive code they depend on `corpus`."""
    return spell_analyses(grammar, corpus.words, analyse(grammar, corpus)).rows()


def parse_words(grammar: Grammar, words: Sequence[Form]) -> Columns:
    """Return each word's cheapest analysis, which does not depend on the other `words`."""
    choices = build_grammar_choices(grammar)
    parses = create_parser(grammar, choices, words).parse(compute_fixed_prices(grammar, choices))
    return spell_analyses(grammar, words, Analyses(choices, parses, float(parses.bits.sum())))


def spell_analyses(
    grammar: Grammar, words: Sequence[Form], analyses: Analyses, pieces: Packed | None = None
) -> Columns:
    """`pieces` is the result of `mark_boundaries`, if the caller has it."""
    table, (choices, parses, _) = grammar.table, analyses
    nonempty_options = select_nonempty_options(choices, parses.options)
    morphemes = spell_all(table, symbols_of(choices.morphemes), BOUNDARY)
    pieces = pieces or mark_boundaries(grammar, words, analyses)
    return Columns(
        _spell_column(table, pack_forms(words)),
        parses.bits.tolist(),
        TextColumn(morphemes, nonempty_options, BOUNDARY),
        _spell_column(table, pieces),
        TextColumn(_list_option_states(grammar, choices), nonempty_options, BOUNDARY),
        DeferredTexts(partial(_spell_inputs, table, choices, parses.options)),
    )


def _spell_column(table: Table, forms: Packed) -> Sequence[str]:
    """Marks on syllables depend on the context of a segment, which a `TextColumn` ignores."""
    if table.mark_speller:
        return spell_all(table, forms.items, BOUNDARY)
    return TextColumn(["", BOUNDARY, *table.segments], forms)


def _spell_inputs(table: Table, choices: Choices, options: Packed) -> TextColumn:
    """Spell each input so that `derive` reads the same segments and tags."""
    texts = spell_all(table, symbols_of(choices.morphemes), BOUNDARY)
    segmenter = get_segmenter(table)
    splits = segmenter.split_all(texts)
    for option, (form, split) in enumerate(zip(choices.morphemes, splits, strict=True)):
        if form and split != form:
            texts[option] = BOUNDARY.join(map(segmenter.spell_unambiguously, form.split(BOUNDARY)))
    for option, tags in enumerate(choices.tags):
        if tags:
            text = texts[option] or "0"
            texts[option] = (quote_text(text) if BOUNDARY in text else text) + print_tags(tags)
    is_written = np.zeros(choices.first[-1], np.bool_)
    is_written[: len(texts)] = np.fromiter(map(bool, texts), np.bool_)
    rows = filter_items(options, is_written[options.items])
    boundary = " +" if any("+" in segment for segment in table.segments) else "+"
    return (
        TextColumn(texts, rows, BOUNDARY)
        .replace_text(BOUNDARY, boundary)
        .fill_rows(np.diff(rows.first) == 0, "0")
    )


def mark_boundaries(grammar: Grammar, words: Sequence[Form], analyses: Analyses) -> Packed:
    """Return `words` with boundaries where their derivations put them."""
    return create_runner(grammar, analyses.choices).mark_boundaries(analyses.parses.options, words)


def split_surfaces(grammar: Grammar, corpus: Corpus, analyses: Analyses) -> list[Form]:
    return unpack_forms(mark_boundaries(grammar, corpus.words, analyses).items)


def _list_option_states(grammar: Grammar, choices: Choices) -> list[str]:
    """Return, for each option of the lexicon, its state's name once for each of its parts."""
    names, points = list_point_names(grammar, choices), list_option_points(choices).tolist()
    return [
        (names[point] + BOUNDARY) * morpheme.count(BOUNDARY) + names[point]
        for point, morpheme in zip(points, choices.morphemes, strict=False)
    ]
