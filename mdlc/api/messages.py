"""A grammar and its corpus as a real bit string, and back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from mdlc.api.grammars import Grammar, GrammarLike
from mdlc.api.inputs import CorpusLike, read_both
from mdlc.api.outputs import PathLike, check_outputs, check_replaceable, save
from mdlc.api.result import Result
from mdlc.api.scoring import Score
from mdlc.corpus.listing import ColumnChoice
from mdlc.corpus.loading import print_corpus
from mdlc.corpus.writers import write_table
from mdlc.evaluate import message
from mdlc.model import score as model
from mdlc.model.diagnostic import Diagnostic, MdlError
from mdlc.model.form import Form
from mdlc.render.document import Document, Grid, Heading, Items, Paragraph
from mdlc.render.paradigms import build_table_rows
from mdlc.render.score import build_score_grid, serialize_score
from mdlc.text.files import file_name, read_bytes
from mdlc.text.numbers import format_count
lazy from mdlc.render.blocked import describe_blocked_words


class UnderivableError(MdlError):
    """A word with no derivation has no code. `score` names the words."""

    score: Score


@dataclass(frozen=True, repr=False, kw_only=True)
class Encoded(Result, model.Score):
    """The parts are the lengths of the three strings that were written."""

    message: bytes
    """The whole file: an uncounted header, and the strings."""
    _grammar: Grammar = field(compare=False)
    _words: Sequence[Form] = field(compare=False)

    def document(self) -> Document:
        size = f"With its header, the file has {format_count(len(self.message), 'byte')}."
        return [build_score_grid(self, self._grammar.metric), Paragraph(size, "faint")]

    def json(self) -> Any:
        return serialize_score(self) | {"bytes": len(self.message)}

    def messages(self) -> Sequence[Diagnostic]:
        return describe_blocked_words(self._grammar, self._words)


def encode(
    grammar: GrammarLike,
    corpus: CorpusLike,
    *,
    output: PathLike | None = None,
    column: ColumnChoice = None,
    spaced: bool | None = None,
) -> Encoded:
    """The message whose length `score` gives."""
    loaded, words = read_both(grammar, corpus, column, spaced)
    check_outputs([output], [*loaded.sources, corpus])
    try:
        written = message.encode(loaded, words)
    except message.UnderivableError as cause:
        error = UnderivableError(cause.diagnostic.message, hint="nothing was written")
        error.score = Score.from_model(cause.score, loaded, words)
        raise error from None
    save(output, written.data)
    total = loaded.metric.total(*written.lengths)
    return Encoded(
        *written.lengths,
        total,
        message=written.data,
        _grammar=Grammar.from_model(loaded),
        _words=words.words,
    )


@dataclass(frozen=True, repr=False)
class Decoded(Result):
    grammar: Grammar
    _tokens: list[Form]
    rows: list[list[str]] | None = None
    """A paradigm table, with its header first; None for a word list."""

    @cached_property
    def words(self) -> list[str]:
        """The tokens of the corpus, in order."""
        return list(map(self.grammar.table.spell, self._tokens))

    def document(self) -> Document:
        size = format_count(len(self._tokens), "token")
        corpus = Grid(self.rows[0], self.rows[1:]) if self.rows else Items(self.words)
        return [*self.grammar.document(), Heading("Corpus", size), corpus]

    def json(self) -> Any:
        table = {"table": self.rows} if self.rows else {}
        return {"grammar": self.grammar.source(), "corpus": self.words, **table}

    def messages(self) -> Sequence[Diagnostic]:
        return describe_blocked_words(self.grammar, self._tokens)


def decode(
    source: PathLike | bytes,
    *,
    grammar: PathLike | None = None,
    corpus: PathLike | None = None,
    force: bool = False,
) -> Decoded:
    """What a file or a message holds. `grammar` and `corpus` name the files to write them to."""
    check_outputs([grammar, corpus], [source], force)
    check_replaceable(None if force else grammar)
    if isinstance(source, bytes):
        found, words = message.decode(source, "<message>")
    else:
        found, words = message.decode(read_bytes(Path(source)), file_name(Path(source)))
    runs = words.runs or enumerate(words.counts)
    decoded = Decoded(
        Grammar.as_output(found),
        [words.words[w] for w, count in runs for _ in range(count)],
        build_table_rows(found.table, words) if words.paradigms else None,
    )
    if corpus is not None and decoded.rows:
        write_table(Path(corpus), decoded.rows)
    elif corpus is not None:
        save(corpus, print_corpus(decoded._tokens, found.table))
    save(grammar, decoded.grammar.source())
    return decoded
