"""Reading and showing grammars. Nothing here loads the compiled kernels."""

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from mdlc.api.outputs import PathLike, check_outputs, save
from mdlc.api.result import Result, Text
from mdlc.language.load import load_grammar, parse_grammar
from mdlc.model import grammar as model
from mdlc.model.diagnostic import MdlError
from mdlc.render.document import Document, Listing
from mdlc.text.files import STANDARD_INPUT, file_name, read_text
lazy from mdlc.language.printing.comments import add_checksum, copy_comments
lazy from mdlc.language.printing.formatter import format_source
lazy from mdlc.language.printing.printer import print_grammar
lazy from mdlc.render.grammar import (
    build_codes_document,
    build_grammar_document,
    serialize_codes,
    serialize_summary,
)


class Grammar(Result, model.Grammar):
    """A frozen grammar that prints in textbook notation. `dataclasses.replace` makes variants."""

    _is_output = False

    @staticmethod
    def from_model(grammar: model.Grammar) -> Grammar:
        return Grammar(*(getattr(grammar, field.name) for field in fields(grammar)))

    @staticmethod
    def as_output(grammar: model.Grammar) -> Grammar:
        """Return `grammar` with a source that has a checksum and the comments of `source_text`."""
        output = Grammar.from_model(grammar)
        object.__setattr__(output, "_is_output", True)
        return output

    @cached_property
    def _source(self) -> str:
        if not self._is_output:
            return print_grammar(self)
        return add_checksum(copy_comments(self.source_text, print_grammar(self)))

    def source(self) -> str:
        """As a self-contained `.mdl` file."""
        return self._source

    def save(self, path: PathLike) -> None:
        save(path, self.source())

    def document(self) -> Document:
        return show(self).document()

    def json(self) -> Any:
        return show(self).json()


GrammarLike = model.Grammar | PathLike


def load(path: PathLike) -> Grammar:
    """The grammar in a `.mdl` file."""
    return Grammar.from_model(load_grammar(Path(path)))


def loads(text: str, directory: PathLike = ".") -> Grammar:
    """The grammar in a string. The files that it names are looked for in `directory`."""
    return Grammar.from_model(parse_grammar(text, directory=Path(directory)))


def as_grammar(grammar: GrammarLike) -> model.Grammar:
    if isinstance(grammar, model.Grammar):
        return model.Grammar(*(getattr(grammar, field.name) for field in fields(grammar)))
    if isinstance(grammar, str) and "\n" in grammar:
        raise MdlError(
            "a string is taken for the name of a file, and this one has several lines",
            hint="read the text of a grammar with `mdlc.loads`",
        )
    return load_grammar(Path(grammar))


@dataclass(frozen=True, repr=False)
class Shown(Result):
    grammar: model.Grammar
    bits: bool

    def document(self) -> Document:
        return build_grammar_document(self.grammar) + (
            build_codes_document(self.grammar) if self.bits else []
        )

    def json(self) -> Any:
        codes = {"strings": serialize_codes(self.grammar)} if self.bits else {}
        return serialize_summary(self.grammar) | codes


def show(grammar: GrammarLike, *, bits: bool = False) -> Shown:
    """Textbook notation with the length of each part; `bits` adds the symbols and their codes."""
    return Shown(as_grammar(grammar), bits)


@dataclass(frozen=True, repr=False)
class Formatted(Text):
    name: str
    changed: bool
    """The file was not in this layout."""

    def document(self) -> Document:
        return [Listing(self.text)] if self.text else []

    def json(self) -> Any:
        return {"file": self.name, "changed": self.changed, "text": self.text}


def fmt(path: PathLike, *, write: bool = False) -> Formatted:
    """A `.mdl` file in the canonical layout, comments kept. `write` puts it back in the file."""
    path = Path(path)
    if write and path == STANDARD_INPUT:
        raise MdlError("standard input cannot be rewritten", hint="leave out `--write`")
    before = read_text(path)
    after = format_source(before, file_name(path))
    if write and after != before:
        check_outputs([path], (), force=True)
        save(path, after)
    return Formatted(after, file_name(path), after != before)
