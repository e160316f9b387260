"""Morphemes as they are written: `te+pɨ`, `0<plural>`, `lif<"to live", voicing>`."""

import re
from collections.abc import Sequence

from mdlc.corpus.segmenter import Segmenter, get_segmenter
from mdlc.language.syntax.tokens import (
    NOTHING,
    QUOTES,
    STRING,
    TAGS,
    print_tags,
    quote_list_entry,
    quote_text,
    read_tags,
    unquote_word,
)
from mdlc.model.diagnostic import MdlError, Span
from mdlc.model.form import BOUNDARY, Form
from mdlc.model.lexicon import Input, Morpheme, Tags, split_input
from mdlc.model.table import Table

_TAGGED = re.compile(rf"({STRING}|[^{QUOTES}]*?)({TAGS})")
_TAGGED_IN_INPUT = re.compile(rf"({STRING})?\s*({TAGS})\s*")
TAG_HINT = 'tags follow their morpheme, as in `0<plural>` or `lif<"to live", voicing>`'


def read_morphemes(words: Sequence[str], table: Table) -> tuple[list[Form | None], list[Tags]]:
    """Return the forms and the tags of a list's words. A form is None if `table` cannot spell it.

    A word that the table's own segments spell has no tags and no boundaries.
    """
    segmenter = get_segmenter(table)
    bare, tags = list(words), list[Tags]([()] * len(words))
    for index, word in enumerate(words):
        if word[-1] == ">" and not ("<" in segmenter.characters and _is_plain(word, segmenter)):
            bare[index], written = split_tags(word)
            tags[index] = read_tags(written) if written else ()
    texts = ["" if word in NOTHING else unquote_word(word) for word in bare]
    forms = segmenter.split_all(texts)
    for index, form in enumerate(forms):
        if form is None and "+" in texts[index]:
            forms[index] = _split_composite(texts[index], segmenter)
    return forms, tags


def split_tags(word: str) -> tuple[str, str]:
    """Return the written form of `word`, and its tags with their brackets or the empty string."""
    match = _TAGGED.fullmatch(word)
    return (match[1], match[2]) if match and match[1] else (word, "")


def _is_plain(word: str, segmenter: Segmenter) -> bool:
    return word[0] not in QUOTES and segmenter.split_all([word])[0] is not None


def _split_composite(text: str, segmenter: Segmenter) -> Form | None:
    """Return None unless every `+` is a boundary between two parts, or spells a segment."""
    try:
        form = segmenter.underlying(text)
    except MdlError:
        return None
    spelled_pluses = sum(s.count("+") for s in segmenter.table.symbols(form))
    return form if spelled_pluses == text.count("+") else None


def print_morphemes(morphemes: Sequence[Morpheme], table: Table) -> list[str]:
    """Return each as a word of a list, with spaces where it would be split in another way."""

    def print_morpheme(text: str, morpheme: Morpheme) -> str:
        return quote_list_entry(text) + print_tags(morpheme.tags)

    words = [print_morpheme(table.spell(morpheme.form), morpheme) for morpheme in morphemes]
    for index, found in enumerate(zip(*read_morphemes(words, table), strict=True)):
        if found != (morpheme := morphemes[index]):
            spaced = " ".join(table.symbols(morpheme.form))
            words[index] = quote_text(spaced) + print_tags(morpheme.tags)
    return words


def read_input(text: str, table: Table) -> Input:
    """Read an argument of `derive`. Tags belong to the morpheme or quoted entry before them."""
    segmenter = get_segmenter(table)
    if "<" not in text or _is_plain(text.replace("+", " "), segmenter):
        return split_input(segmenter.underlying(text))
    span = Span("<form>", 1, 1, len(text), text)
    morphemes: list[Morpheme] = []
    start = 0
    for match in _TAGGED_IN_INPUT.finditer(text):
        before = text[start : match.start()]
        if start and not before.startswith("+"):
            raise MdlError("a `+` is missing after the tags", span, TAG_HINT)
        if "<" in before:
            raise MdlError("these tags are malformed", span, TAG_HINT)
        morphemes += split_input(segmenter.underlying(before))
        last = before.rpartition("+")[2].strip()
        if match[1]:
            form = segmenter.underlying(unquote_word(match[1]))
        elif last in NOTHING and not segmenter.is_segment(last):
            form = ""
        elif last or (before and table.spell(segmenter.underlying(before)).endswith("+")):
            form = morphemes.pop().form
        else:
            raise MdlError("these tags follow no morpheme", span, TAG_HINT)
        morphemes.append(Morpheme(form, read_tags(match[2])))
        start = match.end()
    rest = text[start:]
    if "<" in rest:
        raise MdlError("these tags are malformed", span, TAG_HINT)
    if rest and not rest.startswith("+"):
        raise MdlError("a `+` is missing after the tags", span, TAG_HINT)
    return (*morphemes, *split_input(segmenter.underlying(rest)))


def print_input(morphemes: Input, table: Table) -> str:
    """Return an argument for `derive`. Empty morphemes without tags are left out."""
    return "+".join(spell_morpheme(m, table, quote=True) for m in morphemes if m.form or m.tags)


def spell_morpheme(morpheme: Morpheme, table: Table, empty: str = "0", quote: bool = False) -> str:
    """With `quote`, `read_input` reads the same segments, and tags on a whole composite entry."""
    form, tags = morpheme
    text = (get_segmenter(table).spell_unambiguously if quote else table.spell)(form) or empty
    return (quote_text(text) if quote and tags and BOUNDARY in form else text) + print_tags(tags)
