"""The words of a grammar's language, for wug tests and new corpora."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from mdlc.api.grammars import GrammarLike, as_grammar
from mdlc.api.outputs import PathLike, check_outputs, save
from mdlc.api.result import Results, build_note
from mdlc.corpus.loading import print_corpus
from mdlc.evaluate.generate import Language
from mdlc.evaluate.paradigm_words import find_table_labels, generate_table_words
from mdlc.evaluate.runners.protocol import Word
from mdlc.model.diagnostic import Diagnostic, LimitError, MdlError
from mdlc.model.form import BOUNDARY
from mdlc.model.grammar import Grammar
from mdlc.render.document import Document, Grid, Listing, serialize_bits
from mdlc.text.numbers import format_bits, format_count
lazy from mdlc.render.blocked import describe_blocked_words

MAX_GENERATED = 2_000_000


class Generated(NamedTuple):
    word: str
    bits: float
    morphemes: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Words(Results[Generated]):
    _grammar: Grammar
    _words: list[Word]
    _analyses: bool
    _notes: list[str]

    @cached_property
    def items(self) -> list[Generated]:  # type: ignore[override]
        spell = self._grammar.table.spell
        return [
            Generated(spell(surface), bits, tuple(map(spell, filter(None, form.split(BOUNDARY)))))
            for bits, surface, form in self._words
        ]

    @property
    def text(self) -> str:
        """As a corpus file."""
        return print_corpus((word.surface for word in self._words), self._grammar.table)

    def document(self) -> Document:
        if not self._analyses:
            return [Listing(self.text)] if self._words else []
        rows = [(word, format_bits(bits), "+".join(morphemes)) for word, bits, morphemes in self]
        return [Grid(("word", "bits", "underlying"), rows, numeric=(1,))]

    def json(self) -> Any:
        return [{"word": w, "bits": serialize_bits(bits), "morphemes": [*m]} for w, bits, m in self]

    def messages(self) -> Sequence[Diagnostic]:
        blocked = describe_blocked_words(self._grammar, [word.surface for word in self._words])
        return [*map(build_note, self._notes), *blocked]


def generate(
    grammar: GrammarLike,
    count: int | None = None,
    *,
    seed: int | None = None,
    analyses: bool = False,
    output: PathLike | None = None,
) -> Words:
    """The `count` cheapest words (1,000 unless given), or with a `seed` so many random tokens."""
    loaded = as_grammar(grammar)
    check_outputs([output], loaded.sources)
    requested_count = 1000 if count is None else count
    if requested_count < 1:
        raise MdlError(f"the number of words must be 1 or more, not {requested_count}")
    if requested_count > MAX_GENERATED:
        raise LimitError(f"at most {MAX_GENERATED:,} words are generated at once")
    if not loaded.has_lexicon:
        raise MdlError(
            "this grammar has no lexicon to generate from",
            hint="write one, or let `mdlc learn` build one from a corpus",
        )
    notes = []
    if (labels := find_table_labels(loaded.lexicon)) is not None:
        words = generate_table_words(loaded, labels, requested_count + (seed is None), seed)
        if words[requested_count:] and count is None:
            notes.append(
                f"the table has more than {requested_count:,} words; `--count` asks for more"
            )
        del words[requested_count:]
    elif seed is not None:
        words = Language(loaded).sample_words(requested_count, seed)
        if len(words) < requested_count:
            notes.append(
                f"only {format_count(len(words), 'word')}: most draws are empty or never end"
            )
    else:
        words, whole, certain = Language(loaded).list_cheapest_words(requested_count)
        if not certain:
            notes.append("the search reached its bound on work, so some words may be missing")
        elif not whole and count is None:
            notes.append(
                f"the language has more than {requested_count:,} words; `--count` asks for more"
            )
        elif not words:
            notes.append("the language has no words")
    result = Words(loaded, words, analyses, notes)
    if output is not None:
        save(output, result.text)
    return result
