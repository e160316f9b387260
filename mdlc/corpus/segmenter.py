"""Text to segments: the longest match that lets the rest of the word be split."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import cast

from mdlc.features import prosody
from mdlc.features.advice import build_unknown_symbol_error
from mdlc.model.diagnostic import LimitError, MdlError, Span
from mdlc.model.form import BOUNDARY, Form, join_morphemes, segment_form, segment_row
from mdlc.model.syllable_marks import NUCLEUS_PREFIXES
from mdlc.model.table import Table
from mdlc.text.symbols import (
    VOWEL_LETTERS,
    compile_letter_pattern,
    compute_skeleton,
    decompose,
    index_lengths_by_initial,
    narrow_span,
    normalize,
)
lazy from mdlc.corpus.longest_match import split_greedily

MAX_WORD_SEGMENTS = 1000
_MAX_SAMPLED_WORDS = 50_000

_MIN_BULK_TEXTS = 5000
"""From this many texts on, a first pass in NumPy repays importing it."""


class Segmenter:
    def __init__(self, table: Table) -> None:
        self.table = table
        self._aliases = [(decompose(alias), decompose(target)) for alias, target in table.aliases]
        self._movable_marks = prosody.get_movable_marks(table.features, table.segments)
        self._vowels = _list_vowel_letters(table) if self._movable_marks else ""
        spellings = [(decompose(segment), row) for row, segment in enumerate(table.segments)]
        self._forms = {
            self.respell(spelling): segment_form(row)
            for spelling, row in [*prosody.list_equivalent_spellings(table), *spellings]
        }
        self._lengths = index_lengths_by_initial(self._forms)
        self._longest = max(map(len, self._forms), default=1)
        self.characters = frozenset("".join(self._forms))
        """Every character of a decomposed segment."""

    def respell(self, text: str) -> str:
        """Return `text` decomposed, with aliases replaced and with marks on their nuclei."""
        text = decompose(text)
        for alias, target in self._aliases:
            text = text.replace(alias, target)
        return prosody.attach_marks(text, self._movable_marks, self._vowels)

    def get_segment(self, text: str) -> str | None:
        """Return the table's spelling of the one segment that `text` spells, if it is one."""
        form = self._forms.get(self.respell(text))
        return form and self.table.segments[segment_row(form)]

    def split(self, text: str, span: Span | None = None) -> Form:
        """The segments of a word or morpheme. No segment reaches across a space."""
        form = self._try_split(text)
        if form is not None:
            return form
        unknown = self.find_unknown_symbols(text)
        if not unknown:
            raise build_too_long_error(text, span)
        raise build_unknown_symbol_error(unknown[0], self.table.segments, span)

    def split_all(self, texts: Sequence[str]) -> list[Form | None]:
        """As `split`, with None in place of an error."""
        if len(texts) < _MIN_BULK_TEXTS:
            return list(map(self._try_split, texts))
        forms, stuck = split_greedily(self._forms, texts, self.respell, MAX_WORD_SEGMENTS)
        results = cast(list[Form | None], forms)
        for index in stuck:
            results[index] = self._try_split(texts[index])
        return results

    def underlying(self, text: str) -> Form:
        """A form with morpheme boundaries: `kat+z`.

        Where a segment is spelled with `+`, as Hayes's `k+` is, the segment wins, and `k +z` has
        the boundary.
        """
        morphemes = [""]
        for piece in self._plus.split(self.respell(text)):
            if piece == "+" and piece not in self._forms:
                morphemes.append("")
            else:
                morphemes[-1] += piece
        span = Span("<form>", 1, 1, len(text), text)
        for mark in "-=":
            if mark in text and mark not in self.characters:
                raise MdlError(
                    f"`{mark}` is not in the feature table",
                    narrow_span(span, mark),
                    f"a morpheme boundary is `+`: write `{text.replace(mark, '+')}`",
                )
        return join_morphemes([self.split(m, span) for m in morphemes if not self._is_null(m)])

    def spell_unambiguously(self, form: Form) -> str:
        """As `Table.spell`, with spaces in each morpheme that would be split in another way."""
        parts = form.split(BOUNDARY)
        texts = list(map(self.table.spell, parts))
        splits = self.split_all(texts)
        if splits == parts:
            return self.table.spell(form)
        return "+".join(
            text if split == part else " ".join(self.table.symbols(part))
            for text, split, part in zip(texts, splits, parts, strict=True)
        )

    def spell_words(self, words: Sequence[Form]) -> list[str]:
        """Spell `words` for a corpus file, all with spaces if one would be split in another way."""
        texts = list(map(self.table.spell, words))
        if self.split_all(texts) == list(words):
            return texts
        return [" ".join(self.table.symbols(word)) for word in words]

    def is_segment(self, text: str) -> bool:
        return self.respell(text) in self._forms

    def find_mark_onsets(self, words: Sequence[str]) -> tuple[tuple[str, ...], ...] | None:
        """Return the `Table.mark_onsets` under which `words` are printed as they are written."""
        if not self._movable_marks:
            return None
        text = decompose("\n".join(words[:: len(words) // _MAX_SAMPLED_WORDS + 1]))
        if (onsets := prosody.find_marked_onsets(text, self._movable_marks)) is None:
            return None
        forms = self.split_all(sorted(onsets))
        return tuple(tuple(self.table.symbols(form)) for form in forms if form and len(form) > 1)

    def find_unknown_symbols(self, text: str) -> list[str]:
        """The letters, each with its marks, at which every way of splitting `text` stops."""
        unknown = []
        colon = "" if "ː" in self._forms else ":"  # Typed for a length mark, it joins its letter.
        for word in self.respell(text).split():
            letters = {
                at: m
                for m in compile_letter_pattern(word, colon).finditer(word)
                for at in range(*m.span())
            }
            reached = [False] * (len(word) + self._longest + 1)
            start = furthest = 0
            while start < len(word):
                if start == furthest or reached[start]:
                    for length in self._lengths.get(word[start], ()):
                        if word[start : start + length] in self._forms:
                            reached[start + length] = True
                            furthest = max(furthest, start + length)
                if start == furthest:
                    letter = letters[start].group()
                    if letter[0] in NUCLEUS_PREFIXES and letter[0] not in self._movable_marks:
                        letter, furthest = word[start], start + 1
                    else:
                        furthest = letters[start].end()
                    unknown.append(normalize(letter))
                start += 1
        return unknown

    @cached_property
    def _plus(self) -> re.Pattern[str]:
        spelled_with_plus = sorted((s for s in self._forms if "+" in s), key=len, reverse=True)
        return re.compile("({})".format("|".join(map(re.escape, [*spelled_with_plus, "+"]))))

    def _is_null(self, morpheme: str) -> bool:
        return morpheme.strip() in ("0", "∅") and morpheme.strip() not in self._forms

    def _try_split(self, text: str) -> Form | None:
        text = self.respell(text)
        if not self.characters.issuperset("".join(text.split())):
            return None
        end = len(text)
        # steps[i] is the length of the longest segment at i after which the rest can be split.
        steps = [0] * end + [1]
        for start in reversed(range(end)):
            if text[start].isspace():
                steps[start] = steps[start + 1] and 1
            for length in self._lengths.get(text[start], ()):
                stop = start + length
                if stop <= end and steps[stop] and text[start:stop] in self._forms:
                    steps[start] = length
                    break
        if not steps[0]:
            return None
        form, start = "", 0
        while start < end:
            form += self._forms.get(text[start : start + steps[start]], "")
            start += steps[start]
        return form if len(form) <= MAX_WORD_SEGMENTS else None


def _list_vowel_letters(table: Table) -> str:
    """Return the letters that begin a nucleus of `table` and need no syllabic mark to do so."""
    letters = set()
    for symbol, values in zip(table.segments, table.rows, strict=True):
        bare = prosody.split_prosody(decompose(symbol))[0]
        if (
            bare
            and prosody.is_nucleus(table, bare, values)
            and "\u0329" not in compute_skeleton(bare)
        ):
            letters |= {bare[0], *filter(VOWEL_LETTERS.__contains__, bare)}
    return "".join(sorted(letters))


@lru_cache(maxsize=16)
def get_segmenter(table: Table) -> Segmenter:
    return Segmenter(table)


def build_too_long_error(text: str, span: Span | None) -> LimitError:
    return LimitError(
        f"the word `{text[:20]}…` is longer than the limit of {MAX_WORD_SEGMENTS:,} segments",
        span,
        "put spaces, commas or line ends between words",
    )
