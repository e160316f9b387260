"""The missing forms of a paradigm table."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from mdlc.api.grammars import GrammarLike
from mdlc.api.inputs import CorpusLike, read_both
from mdlc.api.outputs import PathLike, check_outputs
from mdlc.api.result import Results
from mdlc.corpus.listing import ColumnChoice
from mdlc.corpus.writers import check_table_path, write_table
from mdlc.evaluate.fill import predict_gaps
from mdlc.model.diagnostic import Diagnostic, MdlError
from mdlc.model.inflection import read_paradigm_lexicon
from mdlc.render.blocked import describe_blocked_words
from mdlc.render.document import Cell, Document, Grid, Paragraph, Styled, format_truncated
from mdlc.render.paradigms import MAX_NAMED_LABELS, build_table_rows
from mdlc.text.numbers import format_count

MAX_SHOWN_FORMS = 6


class Gap(NamedTuple):
    lexeme: str
    cell: str
    forms: list[str]
    """The likeliest first."""


@dataclass(frozen=True, repr=False)
class Filled(Results[Gap]):
    items: list[Gap]
    rows: list[list[str]]
    """The table with the likeliest form in each gap; the first row is its header."""
    _warnings: list[Diagnostic]

    def document(self) -> Document:
        if not self.items:
            return [Paragraph("The table has no gaps.")]
        rows: list[Sequence[Cell]] = [
            (lexeme, cell, Styled(forms[0], "strong"), format_truncated(forms[1:], MAX_SHOWN_FORMS))
            if forms
            else (lexeme, cell, Styled("unknown", "warning"), "")
            for lexeme, cell, forms in self.items
        ]
        return [Grid(("lexeme", "cell", "form", "or else"), rows)]

    def json(self) -> Any:
        return [gap._asdict() for gap in self.items]

    def messages(self) -> Sequence[Diagnostic]:
        unfilled = [f"`{gap.lexeme}` `{gap.cell}`" for gap in self.items if not gap.forms]
        if not unfilled:
            return self._warnings
        return [
            *self._warnings,
            Diagnostic(
                f"no prediction for {format_count(len(unfilled), 'gap')}: "
                + format_truncated(unfilled, MAX_NAMED_LABELS),
                hint="the grammar needs an affix tagged with the cell, and the lexeme needs a "
                "stem or a form in such a cell",
                severity="warning",
            ),
        ]


def fill(
    grammar: GrammarLike,
    corpus: CorpusLike,
    *,
    output: PathLike | None = None,
    column: ColumnChoice = None,
    spaced: bool | None = None,
) -> Filled:
    """The forms of each gap, likeliest first. `output` gets the completed table."""
    loaded, words = read_both(grammar, corpus, column, spaced)
    check_outputs([output], [*loaded.sources, corpus])
    if output is not None:
        check_table_path(Path(output))
    if (paradigms := words.paradigms) is None:
        raise MdlError(
            "`fill` needs a paradigm table, and this corpus is a word list",
            hint="head the first column `lexeme`, and give each cell a column of its own",
        )
    lexicon = read_paradigm_lexicon(loaded.lexicon, paradigms.lexemes, paradigms.cells)
    if not (lexicon.prefixes or lexicon.suffixes):
        raise MdlError(
            "no affix of the grammar has a cell of this table as its tag",
            hint=f"tag each affix, as in `i<{paradigms.cells[0]}>`, or let `mdlc learn` find them",
        )
    spell = loaded.table.spell
    predictions = list(predict_gaps(loaded, words))
    gaps = [Gap(lexeme, cell, list(map(spell, forms))) for lexeme, cell, forms in predictions]
    predicted = [form for *_, forms in predictions for form in forms]
    warnings = describe_blocked_words(loaded, [*predicted, *words.words])
    likeliest = {(lexeme, cell): list(forms[:1]) for lexeme, cell, forms in predictions}
    filled = Filled(gaps, build_table_rows(loaded.table, words, likeliest), warnings)
    if output is not None:
        write_table(Path(output), filled.rows)
    return filled
