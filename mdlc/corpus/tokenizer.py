"""Whether spaces separate words or segments, and the punctuation between words.

The tests depend on the shape of a token and not only on the feature table, so a file has the same
words under every grammar.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from mdlc.corpus.counts import NUMBER
from mdlc.corpus.listing import Listing
from mdlc.model.diagnostic import MdlError, Span
from mdlc.model.syllable_marks import LEVEL_MARKS
from mdlc.text.symbols import VOWEL_LETTERS, decompose, normalize

QUOTED_SPACE = "\x00"
"""Replaces a space inside quotes. `read_text` rejects files that contain this character."""

_MARKS = (
    r":0-9¹²³\u02b0-\u036f\u1ab0-\u1aff\u1d2c-\u1d6a\u1d78\u1d9b-\u1dff\u2070-\u209f\ua700-\ua721."
)
_LETTER = rf"[{_MARKS}]*+[^\s{_MARKS}](?:[\u0361\u035c][^\s{_MARKS}]|[{_MARKS}])*+"
_DIPHTHONG = rf"[{_MARKS}]*+(?:[{VOWEL_LETTERS}][{_MARKS}]*+){{2,3}}"
_DIGRAPH = rf"[{_MARKS}]*+(?:(?![{VOWEL_LETTERS}])[a-zðħŋβθχ\u0250-\u02af][{_MARKS}]*+){{2}}"
_SINGLE = re.compile(rf"{_LETTER}|{_DIPHTHONG}|{_DIGRAPH}|[{_MARKS}]+")
_ENCLOSURES = ('""', "//", "[]")
_IGNORED_MARKS = {
    ".": (" ", "syllable dots"),
    "‿": (" ", "`‿`"),
    "⁽": ("", "parentheses around diacritics"),
    "⁾": ("", "parentheses around diacritics"),
}
"""For each mark, its replacement and its name."""
_CITATION_TONE = re.compile(f"(?<![{LEVEL_MARKS}])[{LEVEL_MARKS}]++ ?⁻ ?(?=[{LEVEL_MARKS}])")
"""In `²¹⁴⁻³⁵`, the tone before the minus is the one that sandhi replaces."""
_MAX_EXAMINED_LENGTH = 100_000


class Tokenizer:
    """A character that occurs in one of `symbols` is never punctuation."""

    def __init__(self, symbols: Iterable[str]) -> None:
        self.symbols = frozenset(map(decompose, symbols))
        self.characters = frozenset("".join(self.symbols))
        self.punctuation = "".join(mark for mark in ",;" if mark not in self.characters)

    def is_single(self, token: str) -> bool:
        """Whether `token` is a symbol, or has the shape of one segment or diphthong."""
        token = decompose(token)
        return token in self.symbols or _SINGLE.fullmatch(token) is not None

    def has_only_singles(self, text: str) -> bool:
        """Whether every token of `text` satisfies `is_single`, apart from wholly quoted lines.

        Only the start of a long text is examined. A later token of several segments is not
        misread: splitting a strictly spaced listing reports it.
        """
        if len(text) > _MAX_EXAMINED_LENGTH:
            text = "".join(text[:_MAX_EXAMINED_LENGTH].rsplit(None, 1)[:1])
        if QUOTED_SPACE in text:
            text = re.sub(r"(?m)^ *\0\S*[ \r]*$", "", text)
        return all(map(self.is_single, set(text.split())))

    def has_spelling_column(self, text: str) -> bool:
        """Whether each line is one token and then spaced segments, as in a Kaldi lexicon."""
        lines = [line.split(None, 1) for line in text[:_MAX_EXAMINED_LENGTH].split("\n")]
        rests = [line[1] for line in lines if len(line) > 1]
        has_rests = len(rests) >= sum(map(bool, lines)) - (len(text) > _MAX_EXAMINED_LENGTH)
        return has_rests and self.has_only_singles("\n".join(rests))

    def find_adjacent_singles(self, text: str) -> int | None:
        """Return the index of the first line in which two segments have only spaces between."""
        text = " " + text.replace("\n", "\n ").replace("\r", "\r ")
        match = self._adjacent_singles.search(text)
        return match and text.count("\n", 0, match.start())

    def remove_enclosures(self, text: str) -> str:
        """`"kat"`, `/kat/` and `[kat]` become `kat`. `"t ʃ a"` becomes one token."""

        def remove_quotes(match: re.Match[str]) -> str:
            tokens = match[1].split()
            is_count = NUMBER.fullmatch(match[1]) and match[1] not in self.symbols
            if tokens and not is_count and all(map(self.is_single, tokens)):
                return QUOTED_SPACE + QUOTED_SPACE.join(tokens)
            return match[1] if tokens or match[0] == '""' else match[0]

        delimiters = r"\s" + re.escape(self.punctuation)
        for pair in _ENCLOSURES:
            if pair[0] in text and self.characters.isdisjoint(pair):
                left, right = map(re.escape, pair)
                content = rf"([^{left}{right}\n]*+)"
                pattern = rf"{left}(?<![^{delimiters}].){content}{right}(?![^{delimiters}])"
                text = re.sub(pattern, remove_quotes, text)
        return text

    def replace_punctuation(self, text: str, replacement: str) -> str:
        for mark in self.punctuation:
            text = text.replace(mark, replacement)
        return text

    def remove_citation_tones(self, listing: Listing, source_text: str) -> Listing:
        if "⁻" not in source_text or "⁻" in self.characters:
            return listing
        text, match_count = _CITATION_TONE.subn("", "\n".join(listing.entries))
        if not match_count:
            return listing
        return replace(listing, entries=text.split("\n")).add_ignored("citation tones before `⁻`")

    def remove_ignored_marks(self, listing: Listing, source_text: str) -> Listing:
        """Replace syllable dots and `‿` by spaces, so that `t.ʃ` stays two segments."""
        has_marks = any(mark in source_text for mark in _IGNORED_MARKS)
        text = "\n".join(listing.entries) if has_marks else ""
        marks = [mark for mark in _IGNORED_MARKS if mark in text and mark not in self.characters]
        if not marks:
            return listing
        for mark in marks:
            text = text.replace(mark, _IGNORED_MARKS[mark][0])
        # An entry that consists only of these marks is kept, and reported as an unknown symbol.
        pairs = zip(text.split("\n"), listing.entries, strict=True)
        entries = [" ".join(new.split()) or old for new, old in pairs]
        return replace(listing, entries=entries).add_ignored(
            *dict.fromkeys(_IGNORED_MARKS[mark][1] for mark in marks)
        )

    @cached_property
    def _adjacent_singles(self) -> re.Pattern[str]:
        multigraphs = [symbol for symbol in self.symbols if not re.fullmatch(_LETTER, symbol)]
        spellings = map(re.escape, {*multigraphs, *map(normalize, multigraphs)})
        single = "(?![0-9])(?:{})".format("|".join([_LETTER, _DIPHTHONG, _DIGRAPH, *spellings]))
        # The lookahead rejects most words at once, which matters in long running texts.
        length = max([3, *map(len, multigraphs)]) + 1
        word = rf"[a-z\u0250-\u02af]{{{length}}}"
        return re.compile(rf" (?!{word}){single} +{single}(?!\S)")


def build_mixed_spacing_error(span: Span, has_spelling_column: bool = False) -> MdlError:
    spelling = (
        "if each line starts with a spelling, pass `--column 2`; otherwise " * has_spelling_column
    )
    return MdlError(
        "the spaces in this line may separate segments or words",
        span,
        f"some tokens of the file are single segments and some are longer: {spelling}pass "
        "`--spaced` if spaces separate segments, or `--no-spaced` if they separate words",
    )
