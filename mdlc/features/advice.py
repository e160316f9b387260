"""What to tell the author of a symbol that is not in the table."""

from collections.abc import Sequence
from functools import lru_cache

from mdlc.features.prosody import ACUTE, find_required_modules, split_prosody
from mdlc.model.diagnostic import MdlError, Span
from mdlc.model.syllable_marks import NUCLEUS_PREFIXES
from mdlc.text.symbols import (
    BOUNDARY_MARKS,
    PUNCTUATION,
    STRESS_MARKS,
    SYLLABLE_MARKS,
    VOWEL_LETTERS,
    compute_skeleton,
    decompose,
    describe_symbol,
    is_invisible,
    is_mark,
    narrow_span,
    normalize,
)

SANDHI_MARK = "⁻"
"""WikiPron writes it between a citation tone and its sandhi tone."""

ADD_A_ROW = "add a row for it to the feature table, or correct it"


def build_unknown_symbol_error(symbol: str, segments: Sequence[str], span: Span | None) -> MdlError:
    if not symbol:
        return MdlError("a segment cannot be empty", span, "write its symbol")
    return MdlError(
        f"{describe_symbol(symbol)} is not in the feature table",
        span and narrow_span(span, symbol),
        describe_remedy(symbol, segments),
    )


def describe_remedy(symbol: str, segments: Sequence[str], otherwise: str = ADD_A_ROW) -> str:
    """The likely cause and the remedy, as one clause."""
    letters = decompose(symbol)
    segments = [segment for segment in segments if segment != normalize(symbol)]
    if any(map(is_invisible, symbol)):
        return "delete it, or type the word again"
    if near := find_look_alike(symbol, segments):
        return f"did you mean {describe_symbol(near)}?"
    if SANDHI_MARK in symbol:
        return "this marks tone sandhi: remove the tones with `mdlc convert --strip tone`"
    if split_prosody(letters)[1] and (remedy := _advise_on_prosody(letters, segments)):
        return remedy
    if letters[0] in STRESS_MARKS:
        return "stress is written with `ˈ` (U+02C8), and an ejective with `ʼ` (U+02BC)"
    if symbol in SYLLABLE_MARKS:
        return "this is a syllable mark, and syllables follow from the segments: remove it"
    if symbol in BOUNDARY_MARKS:
        return "words are written without morpheme boundaries: remove it"
    if symbol.isdigit():
        return "a count stands apart, after its word; remove numbers that mark tone or stress"
    if symbol == "#":
        return "a comment takes a line of its own"
    if is_mark(letters[0]):
        return "the mark has no base: write it straight after the segment that it belongs to"
    if near := find_look_alike(symbol.lower(), segments):
        return f"capitals are symbols of their own; did you mean {describe_symbol(near)}?"
    if symbol in PUNCTUATION:
        return "this is punctuation: remove it"
    keys = _index_by_skeleton(tuple(segments))
    longer = [segment for key, segment in keys.items() if compute_skeleton(symbol) in key]
    if longer and compute_skeleton(symbol):
        return f"did you mean {describe_symbol(min(longer, key=len))}? If not, {otherwise}"
    if len(letters) > 1 and is_mark(letters[1]) and normalize(letters[0]) in segments:
        return f"the table has `{letters[0]}`, but not with this mark: {otherwise}"
    return otherwise


def _advise_on_prosody(letters: str, segments: Sequence[str]) -> str | None:
    kinds = [module.removeprefix("features.") for module in find_required_modules(letters)]
    if ACUTE in letters:
        kinds = ["stress", "tone"]
    bare = split_prosody(letters)[0]
    strip = f"remove such marks with `mdlc convert --strip {','.join(kinds)}`"
    if bare and compute_skeleton(bare)[:1] not in VOWEL_LETTERS:
        if letters[0] not in NUCLEUS_PREFIXES:
            return None
        return f"no nucleus follows this mark: write a syllabic consonant as in `r̩`, or {strip}"
    if any(split_prosody(decompose(segment))[1] for segment in segments):
        return f"no nucleus of the table has this mark: add one to the table, or {strip}"
    imports = " or ".join(f"`import features.{kind}`" for kind in kinds)
    return (
        f"the table has no {' or '.join(kinds)}: {imports} and keep the marked segments, or {strip}"
    )


def find_look_alike(symbol: str, segments: Sequence[str]) -> str | None:
    """The segment that `symbol` is another way of typing."""
    return _index_by_skeleton(tuple(segments)).get(compute_skeleton(symbol))


@lru_cache(maxsize=4)
def _index_by_skeleton(segments: tuple[str, ...]) -> dict[str, str]:
    return {compute_skeleton(segment): segment for segment in reversed(segments)}
