"""Rival grammars held against one corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from mdlc.api.grammars import GrammarLike
from mdlc.api.inputs import CorpusLike, as_corpus, load_corpus_grammar
from mdlc.api.result import Result
from mdlc.corpus.listing import ColumnChoice
from mdlc.evaluate import compare as comparing
from mdlc.evaluate.union import build_union, translate_grammar
from mdlc.model.diagnostic import Diagnostic, MdlError
from mdlc.model.form import Form
from mdlc.model.grammar import Grammar
from mdlc.render.comparison import build_comparison_document, serialize_comparison
from mdlc.render.document import Document
lazy from mdlc.render.blocked import describe_blocked_words


@dataclass(frozen=True, repr=False)
class Comparison(Result, comparing.Rivalry):
    _grammars: Sequence[Grammar] = field(compare=False)
    _forms: Sequence[Form] = field(compare=False)

    @property
    def winner(self) -> str | None:
        """The name of the shortest grammar, the first of a tie; None if none derives the corpus."""
        return next((rival.name for rival in self.criteria["mdl"]), None)

    def document(self) -> Document:
        return build_comparison_document(self)

    def json(self) -> Any:
        return {"winner": self.winner} | serialize_comparison(self)

    def messages(self) -> Sequence[Diagnostic]:
        grammars = (translate_grammar(grammar, self.table) for grammar in self._grammars)
        return [found for each in grammars for found in describe_blocked_words(each, self._forms)]


def compare(
    grammars: Sequence[GrammarLike],
    corpus: CorpusLike,
    *,
    names: Sequence[str] | None = None,
    column: ColumnChoice = None,
    spaced: bool | None = None,
) -> Comparison:
    """Rival analyses, on the union of their tables and under the first one's metric."""
    if isinstance(grammars, str) or not isinstance(grammars, Sequence) or not grammars:
        raise MdlError("there is nothing to compare", hint="give a list of grammars, then a corpus")
    if names is None:
        numbered = enumerate(grammars, 1)
        names = [f"grammar {n}" if isinstance(g, Grammar) else str(g) for n, g in numbered]
    if len(names) != len(grammars):
        raise MdlError("`names` must have one name for each grammar")
    loaded = [load_corpus_grammar(corpus, grammar) for grammar in grammars]
    table = build_union([grammar.table for grammar in loaded], names)
    words = as_corpus(corpus, table, column, spaced)
    rivalry = comparing.compare(loaded, names, table, words)
    return Comparison(**vars(rivalry), _grammars=loaded, _forms=words.words)
