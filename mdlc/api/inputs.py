"""A grammar and a corpus, from files or from Python values."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mdlc.api.grammars import GrammarLike, as_grammar
from mdlc.api.outputs import PathLike
from mdlc.corpus.listing import ColumnChoice, Listing, ReadOptions
from mdlc.corpus.loading import (
    build_corpus,
    list_given_words,
    list_words,
    looks_like_grammar,
    read_corpus,
    read_corpus_file,
)
from mdlc.corpus.segmenter import get_segmenter
from mdlc.language.syntax.morphemes import read_input
from mdlc.model.corpus import Corpus
from mdlc.model.diagnostic import MdlError
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import Input
from mdlc.model.rule import list_rule_labels
from mdlc.model.table import Table
from mdlc.text.files import STANDARD_INPUT, read_text

CorpusLike = PathLike | Iterable[str] | Mapping[str, int]
"""A file, a list of words, or words with their counts."""


def as_corpus(
    corpus: CorpusLike, table: Table, column: ColumnChoice, spaced: bool | None
) -> Corpus:
    if isinstance(corpus, str | os.PathLike):
        return read_corpus(Path(corpus), table, ReadOptions.from_arguments(column, spaced))
    if isinstance(corpus, Grammar):
        raise _build_wrong_order_error()
    return build_corpus(corpus, table)


def as_listing(
    corpus: CorpusLike, table: Table, column: ColumnChoice, spaced: bool | None
) -> Listing:
    """As `as_corpus`, but the words are not yet split into segments."""
    if not isinstance(corpus, str | os.PathLike):
        return list_given_words(corpus)
    options = ReadOptions.from_arguments(column, spaced)
    return list_words(read_corpus_file(Path(corpus), options), table.segments, options)


def load_corpus_grammar(corpus: CorpusLike, grammar: GrammarLike) -> Grammar:
    """As `as_grammar`, but raise a specific error if the two arguments are swapped."""
    if isinstance(corpus, Grammar):
        raise _build_wrong_order_error()
    if _get_path(grammar) == _get_path(corpus) == STANDARD_INPUT:
        raise MdlError("the grammar and the corpus cannot both be standard input")
    try:
        return as_grammar(grammar)
    except MdlError:
        if _holds_grammar(_get_path(corpus)) and _holds_grammar(_get_path(grammar)) is False:
            raise _build_wrong_order_error() from None
        raise


def read_both(
    grammar: GrammarLike, corpus: CorpusLike, column: ColumnChoice, spaced: bool | None
) -> tuple[Grammar, Corpus]:
    loaded = load_corpus_grammar(corpus, grammar)
    return loaded, as_corpus(corpus, loaded.table, column, spaced)


def name_exempted_rules(grammar: Grammar, inputs: Iterable[Input]) -> Grammar:
    """Name each unnamed rule by its number, if a tag of `inputs` such as `-2` refers to it."""
    if not grammar.rules:
        return grammar
    tags = {tag for morphemes in inputs for morpheme in morphemes for tag in morpheme.tags}
    labels = zip(grammar.rules, list_rule_labels(grammar.rules), strict=True)
    rules = (replace(rule, name=label) if f"-{label}" in tags else rule for rule, label in labels)
    return replace(grammar, phonology=tuple(rules))


def read_inputs(texts: Iterable[str], table: Table) -> list[Input]:
    """`kat+z<plural>`, with or without slashes round it."""
    segmenter = get_segmenter(table)

    def strip_slashes(text: str) -> str:
        slashed = len(text) > 1 and text[0] == text[-1] == "/" and "/" not in segmenter.characters
        return text[1:-1] if slashed else text

    return [read_input(strip_slashes(text), table) for text in texts]


def _get_path(given: object) -> Path | None:
    return Path(given) if isinstance(given, str | os.PathLike) else None


def _holds_grammar(path: Path | None) -> bool | None:
    """None where the file cannot be read a second time."""
    with suppress(MdlError, OSError):
        if path is not None and path.is_file():
            return looks_like_grammar(read_text(path))
    return None


def _build_wrong_order_error() -> MdlError:
    return MdlError(
        "the grammar and the corpus are in the wrong order",
        hint="the grammar comes first, then the corpus",
    )
