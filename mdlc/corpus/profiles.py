"""Orthography profiles (Moran and Cysouw 2018): tables from graphemes to IPA.

A word is tokenized from left to right by longest match. As in the `segments` library, `NULL`
deletes a grapheme; as in Lexibank, `^` and `$` in a grapheme match the edges of the word.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mdlc.corpus.delimited import find_header, read_grid
from mdlc.features.inventory import Inventory
from mdlc.features.orthography import USUAL_VALUES
from mdlc.model.diagnostic import LimitError, MdlError, Span
from mdlc.text.files import TextFile
from mdlc.text.numbers import format_count
from mdlc.text.sheet import list_readings, unescape_cell
from mdlc.text.symbols import compile_letter_pattern, decompose, index_lengths_by_initial, normalize

MAX_GRAPHEMES = 100_000
MAX_GRAPHEME_LENGTH = 100
NULL = "NULL"

_COMBINING = "\u0300-\u036f"
_LETTER = re.compile(f".[{_COMBINING}]*")
_AMBIGUOUS_LETTERS = "cgjqrxy"
"""IPA symbols whose value in most orthographies is not their IPA value."""


@dataclass(frozen=True)
class Profile:
    values: Mapping[str, str]
    """Maps a decomposed grapheme to its IPA, which is "" for `NULL`."""

    @cached_property
    def _lengths(self) -> dict[str, list[int]]:
        return index_lengths_by_initial(self.values)

    def tokenize(self, word: str) -> Iterator[str]:
        """Yield the graphemes of `word`. A letter that matches none is yielded with its marks."""
        text = f"^{decompose(word)}$"
        start = 0
        while start < len(text):
            grapheme = self._match_grapheme(text, start)
            if grapheme is None:
                grapheme = _LETTER.findall(text[start : start + MAX_GRAPHEME_LENGTH])[0]
                if 0 < start < len(text) - 1 and grapheme != " ":
                    yield grapheme
            else:
                yield grapheme
            start += len(grapheme)

    def _match_grapheme(self, text: str, start: int) -> str | None:
        for length in self._lengths.get(text[start], ()):
            if (grapheme := text[start : start + length]) in self.values:
                following = text[start + length : start + length + 1]
                # `a` does not match the base of `ä`, unless the diaeresis is itself a grapheme.
                if not "\u0300" <= following <= "\u036f" or following in self._lengths:
                    return grapheme
        return None


def read_profile(path: Path) -> Profile:
    source = TextFile.read(path)
    header = find_header(list_readings(source), ["Grapheme"])
    if header is None:
        raise MdlError(
            "the profile has no column `Grapheme`",
            source.span(1),
            "write the header `Grapheme`, a tab and `IPA`; `mdlc convert FILE --draft-profile` "
            "writes a profile to edit",
        )
    grid = read_grid(header.sheet, header)
    graphemes, transcriptions = (grid.columns[grid.resolve_column(n)] for n in ("Grapheme", "IPA"))
    if len(graphemes) > MAX_GRAPHEMES or max(map(len, graphemes), default=0) > MAX_GRAPHEME_LENGTH:
        limits = f"{MAX_GRAPHEMES:,} graphemes of {MAX_GRAPHEME_LENGTH} characters"
        raise LimitError(f"the profile passes the limit of {limits}", Span(source.name))
    values: dict[str, str] = {}
    for row, (grapheme, transcription) in enumerate(zip(graphemes, transcriptions, strict=True)):
        # An empty IPA cell leaves the grapheme undefined, so no letter is deleted by accident.
        if grapheme and transcription:
            value = "" if transcription == NULL else _parse_transcription(transcription)
            if values.setdefault(decompose(unescape_cell(grapheme)), value) != value:
                raise MdlError(
                    f"the grapheme `{grapheme}` has two values",
                    grid.locate_row(row),
                    "remove one row; a longer grapheme, such as `ce`, can give a value in context",
                )
    return Profile(values)


def _parse_transcription(text: str) -> str:
    """Resolve Lexibank's `source/segment` tokens, and drop its boundary tokens."""
    tokens = (token.strip("/").rpartition("/")[2] for token in text.split())
    return " ".join(token for token in tokens if token not in ("+", "_"))


def draft_profile(words: Sequence[str], inventory: Inventory) -> list[list[str | int]]:
    """Return the header and one row for each letter of `words`, most frequent first."""
    distinct = [decompose(word) for word in dict.fromkeys(words)]
    pattern = compile_letter_pattern("".join(distinct))
    frequencies: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for word in distinct:
        for letter in pattern.findall(word):
            frequencies[letter] += 1
            examples.setdefault(letter, word)
    rows: list[list[str | int]] = [["Grapheme", "IPA", "Frequency", "Example", "Note"]]
    for letter, frequency in frequencies.most_common():
        value, note = _guess_value(normalize(letter), inventory)
        rows.append([normalize(letter), value, frequency, normalize(examples[letter]), note])
    return rows


def _guess_value(letter: str, inventory: Inventory) -> tuple[str, str]:
    lowercase = letter.lower()
    if lowercase in USUAL_VALUES:
        return USUAL_VALUES[lowercase], "a guess: the value differs between languages"
    if not lowercase[0].isalpha() or inventory.compose(lowercase) is None:
        return "", f"not IPA: fill in a value, or {NULL} to delete it"
    return lowercase, "check the value" if lowercase in _AMBIGUOUS_LETTERS else ""


def build_grapheme_error(first_spans: Mapping[str, Span], word_counts: Counter[str]) -> MdlError:
    """One error for all the letters that a profile does not define."""
    lines = [
        f"`{normalize(letter)}` in {format_count(word_counts[letter], 'word')}, first on line "
        f"{span.line}"
        for letter, span in list(first_spans.items())[:100]
    ]
    remedy = (
        f"give each a row with its IPA, or {NULL} to delete it; `--skip-unknown` drops the words"
    )
    if any(letter != letter.lower() for letter in first_spans):
        remedy = f"pass `--lowercase` for the capitals, or {remedy}"
    message = f"the profile has no value for {format_count(len(first_spans), 'letter')}"
    return MdlError(message, next(iter(first_spans.values())), "\n".join([*lines, remedy]))
