"""An analysis as one HTML page."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any, Literal

from mdlc.api.grammars import GrammarLike
from mdlc.api.inputs import CorpusLike, read_both
from mdlc.api.outputs import PathLike, check_outputs, save
from mdlc.api.result import Text
from mdlc.api.scoring import Score
from mdlc.corpus.listing import ColumnChoice
from mdlc.model.diagnostic import Diagnostic, MdlError
from mdlc.model.grammar import Grammar
from mdlc.render.analysis import analyse_corpus
from mdlc.render.document import Document
from mdlc.render.export.latex_writeup import format_latex_writeup
from mdlc.render.report import render_report_page
from mdlc.render.terminal import render_text
from mdlc.render.writeup import Writeup, build_orderings_json, build_writeup_document
from mdlc.search.runtime.history import read_history
from mdlc.text.numbers import format_count

type ReportFormat = Literal["html", "latex", "text"]

_FORMATS_BY_SUFFIX: dict[str, ReportFormat] = {".tex": "latex", ".txt": "text"}


@dataclass(frozen=True, repr=False)
class Report(Text):
    score: Score
    _format: ReportFormat
    _grammar: Grammar
    _writeup: Writeup

    def document(self) -> Document:
        if self._format == "text":
            return build_writeup_document(self._grammar, self._writeup)
        return super().document()

    def json(self) -> Any:
        orderings = build_orderings_json(self._grammar, self._writeup.solution.orderings)
        return self.score.json() | {"orderings": orderings}

    def messages(self) -> Sequence[Diagnostic]:
        if self._format == "html" or not self.score.underivable:
            return self.score.messages()
        words = format_count(len(self.score.underivable), "word")
        warning = f"the write-up leaves out {words} that the grammar cannot derive"
        hint = "`mdlc score` lists them"
        return [Diagnostic(warning, hint=hint, severity="warning"), *self.score.messages()]

    def __repr__(self) -> str:
        if self._format != "html":
            return self.text
        return f"<report: {len(self.text):,} characters of HTML>"

    def _repr_html_(self) -> str:
        if self._format != "html":
            return super()._repr_html_()
        frame = 'sandbox="allow-scripts" style="width: 100%; height: 44em; border: 1px solid #8886"'
        return f'<iframe title="mdlc report" {frame} srcdoc="{escape(self.text)}"></iframe>'


def report(
    grammar: GrammarLike,
    corpus: CorpusLike,
    *,
    output: PathLike | None = None,
    to: ReportFormat | None = None,
    history: PathLike | None = None,
    title: str | None = None,
    column: ColumnChoice = None,
    spaced: bool | None = None,
) -> Report:
    """The morphemes, the rules, their crucial orderings, derivations and exceptions.

    `to` is `html`, a self-contained page that adds the bits and every analysis, `latex` or `text`.
    By default it is `latex` for an `output` in .tex, `text` for .txt, and otherwise `html`.
    """
    to = to or _FORMATS_BY_SUFFIX.get(Path(output or "").suffix.lower(), "html")
    if to not in ("html", "latex", "text"):
        raise MdlError(f"a report has no format `{to}`", hint="choose html, latex or text")
    loaded, words = read_both(grammar, corpus, column, spaced)
    check_outputs([output], [*loaded.sources, corpus, history])
    curve = [] if history is None else read_history(Path(history))
    if title is None:
        title = Path(grammar).name if isinstance(grammar, str | Path) else "An analysis"
    analysed = analyse_corpus(loaded, words)
    score = Score.from_model(analysed.score, loaded, words)
    if to == "html":
        text = render_report_page(title, loaded, words, analysed, score.nearest, curve)
    elif to == "latex":
        text = format_latex_writeup(title, loaded, analysed.writeup)
    else:
        text = render_text(build_writeup_document(loaded, analysed.writeup)) + "\n"
    save(output, text)
    return Report(text, score, to, loaded, analysed.writeup)
