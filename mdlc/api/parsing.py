"""The cheapest analysis of each word of a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mdlc.api.grammars import GrammarLike
from mdlc.api.inputs import CorpusLike, as_listing, load_corpus_grammar, read_both
from mdlc.api.result import Results
from mdlc.corpus.listing import ColumnChoice
from mdlc.corpus.segmenter import get_segmenter
from mdlc.language.load import load_inventory
from mdlc.model.diagnostic import Diagnostic, MdlError
from mdlc.model.form import Form
from mdlc.model.grammar import Grammar
from mdlc.render.document import Document, serialize_bits
from mdlc.render.score import build_parses_grid
lazy from mdlc.api.paradigm_parsing import FormParses, parse_table
lazy from mdlc.corpus.new_segments import split_with_new_segments
lazy from mdlc.evaluate.open_parse import parse_open_words
lazy from mdlc.evaluate.parse import Columns, WordParse, parse_words
lazy from mdlc.language.semantics.warnings import warn_about_counts
lazy from mdlc.render.blocked import describe_blocked_words


@dataclass(frozen=True, repr=False)
class Parses(Results[WordParse]):
    _columns: Columns
    _grammar: Grammar
    _words: Sequence[Form]

    @cached_property
    def items(self) -> list[WordParse]:  # type: ignore[override]
        return self._columns.rows()

    def document(self) -> Document:
        return [build_parses_grid(self._columns)]

    def messages(self) -> Sequence[Diagnostic]:
        blocked = describe_blocked_words(self._grammar, self._words)
        return [*warn_about_counts(self._grammar), *blocked]

    def json(self) -> Any:
        return [
            {
                "word": word,
                "bits": serialize_bits(bits),
                "morphemes": list(morphemes),
                "pieces": list(pieces),
                "states": list(states),
                "underlying": underlying,
            }
            for word, bits, morphemes, pieces, states, underlying in self.items
        ]


def parse(
    grammar: GrammarLike,
    corpus: CorpusLike,
    *,
    column: ColumnChoice = None,
    spaced: bool | None = None,
    open: bool = False,
) -> Parses | FormParses:
    """The cheapest analysis of each distinct word, or of each form of a paradigm table.

    `open` also analyses words whose stem is not in the lexicon, at the price of spelling it.
    """
    if open:
        loaded = load_corpus_grammar(corpus, grammar)
        listing = as_listing(corpus, loaded.table, column, spaced)
        if listing.labels:
            raise MdlError(
                "`--open` takes a word list, and this corpus is a table of paradigms",
                hint="`mdlc fill` analyses new lexemes, and `mdlc convert --words` makes a list",
            )
        entries = split_with_new_segments(listing, loaded.table, load_inventory)
        forms = list(filter(None, get_segmenter(loaded.table).split_all(listing.entries)))
        return Parses(parse_open_words(loaded, entries), loaded, forms)
    loaded, words = read_both(grammar, corpus, column, spaced)
    if words.paradigms is not None:
        return parse_table(loaded, words)
    return Parses(parse_words(loaded, words.words), loaded, words.words)
