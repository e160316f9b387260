"""A grammar's errors and warnings. The compiled kernels are needed only with a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mdlc.api.grammars import GrammarLike, as_grammar
from mdlc.api.result import Result
from mdlc.corpus.listing import ColumnChoice
from mdlc.language.semantics.warnings import list_grammar_warnings
from mdlc.model.diagnostic import Diagnostic, MdlError
from mdlc.render.diagnostic import serialize_diagnostic
from mdlc.render.document import Document, Paragraph
from mdlc.text.numbers import format_count
lazy from mdlc.api.inputs import CorpusLike, read_both
lazy from mdlc.render.findings import list_corpus_warnings


@dataclass(frozen=True, repr=False)
class Checked(Result):
    errors: Sequence[Diagnostic]
    warnings: Sequence[Diagnostic]

    def document(self) -> Document:
        if self.errors:
            return []
        if self.warnings:
            return [
                Paragraph(f"No errors, {format_count(len(self.warnings), 'warning')}.", "warning")
            ]
        return [Paragraph("No problems found.", "good")]

    def json(self) -> Any:
        return {
            "errors": list(map(serialize_diagnostic, self.errors)),
            "warnings": list(map(serialize_diagnostic, self.warnings)),
        }

    def messages(self) -> Sequence[Diagnostic]:
        return [*self.warnings, *self.errors]


def check(
    grammar: GrammarLike,
    corpus: CorpusLike | None = None,
    *,
    column: ColumnChoice = None,
    spaced: bool | None = None,
) -> Checked:
    """Errors and warnings. Unlike the other functions, it raises no error but returns it."""
    warnings: list[Diagnostic] = []
    try:
        if corpus is None:
            warnings += list_grammar_warnings(as_grammar(grammar))
        else:
            loaded, words = read_both(grammar, corpus, column, spaced)
            warnings += list_grammar_warnings(loaded)
            warnings += list_corpus_warnings(loaded, words)
    except MdlError as error:
        return Checked([error.diagnostic], warnings)
    return Checked([], warnings)
