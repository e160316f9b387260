"""A list of words, split into the segments of one table."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mdlc.model.form import Form


class ParadigmForm(NamedTuple):
    """Indices into `Paradigms.lexemes`, `Paradigms.cells` and `Corpus.words`."""

    lexeme: int
    cell: int
    word: int


@dataclass(frozen=True)
class Paradigms:
    """The lexeme and the cell of each form. Labels are distinct, in order of first appearance."""

    lexemes: tuple[str, ...]
    cells: tuple[str, ...]
    forms: tuple[ParadigmForm, ...]
    """In file order. A (lexeme, cell) pair is absent for a gap, and repeated for variants."""


@dataclass(frozen=True)
class Corpus:
    words: tuple[Form, ...]
    """The distinct words, in order of first appearance."""
    counts: tuple[int, ...]
    runs: Sequence[tuple[int, int]] | None = field(default=None, compare=False, repr=False)
    """The tokens in the order of the file, as (index of the word, repeats).

    None where the tokens of each word are adjacent, so that `words` and `counts` give that order.
    """
    paradigms: Paradigms | None = None
    """None for a plain word list."""
