"""One error for all the words of a corpus that cannot be split."""

from collections import Counter
from collections.abc import Callable, Sequence

from mdlc.corpus.counts import NUMBER, read_count
from mdlc.corpus.formats.plain import build_stray_number_error
from mdlc.corpus.listing import Listing
from mdlc.corpus.segmenter import Segmenter, build_too_long_error
from mdlc.features.advice import describe_remedy, find_look_alike
from mdlc.model.diagnostic import MdlError, Span
from mdlc.model.form import Form
from mdlc.model.syllable_marks import LEVEL_MARKS, NUCLEUS_PREFIXES
from mdlc.text.symbols import describe_symbol, narrow_span, normalize

MAX_LISTED = 100
_MAX_EXAMINED = 200_000
"""Characters of failing words that are searched for unknown symbols."""

Advise = Callable[[str, Sequence[str]], str]
"""From a symbol and the table's segments to a remedy."""


def build_unsplit_error(
    listing: Listing,
    forms: Sequence[Form | None],
    segmenter: Segmenter,
    advise: Advise = describe_remedy,
) -> MdlError | None:
    """The error for entries with no form, or with a token of several segments in a spaced list."""
    strict = listing.spaced and listing.strict
    words: Counter[str] = Counter()
    first: dict[str, int] = {}
    examined = 0
    for index, (entry, form) in enumerate(zip(listing.entries, forms, strict=True)):
        if form is not None and (not strict or matches_token_count(entry, len(form))):
            continue
        symbols = _find_unknown_symbols(entry, strict, segmenter)
        if not words and symbols and NUMBER.fullmatch(number := entry.split()[0]):
            span = narrow_span(listing.locate(index), number)
            read_count(number, span)
            return build_stray_number_error(number, span)
        if form is None and not symbols:
            return build_too_long_error(entry, listing.locate(index))
        for symbol in dict.fromkeys(symbols):
            words[symbol] += 1
            first.setdefault(symbol, index)
        if symbols and (examined := examined + len(entry)) > _MAX_EXAMINED:
            break
    if not words:
        return None

    def locate_symbol(symbol: str) -> Span:
        return narrow_span(
            narrow_span(listing.locate(first[symbol]), listing.entries[first[symbol]]), symbol
        )

    def describe_count(symbol: str) -> str:
        number = f"{'at least ' * (examined > _MAX_EXAMINED)}{words[symbol]:,}"
        line = locate_symbol(symbol).line
        where = f"on line {line}" if line else f"in `{listing.entries[first[symbol]]}`"
        return f"in {number} words, first {where}" if number != "1" else f"in 1 word, {where}"

    def describe_remedy(symbol: str) -> str:
        pieces = segmenter.split_all([symbol])[0]
        if pieces is None or find_look_alike(symbol, segmenter.table.segments):
            return advise(symbol, segmenter.table.segments)
        spelled = " ".join(segmenter.table.symbols(pieces))
        return (
            f"the other words have a space between segments: write `{spelled}`, or pass `--spaced` "
            f"to split every such token; if it is one segment, {advise(symbol, ())}"
        )

    leading, *others = words
    if not others:
        message = (
            f"{describe_symbol(leading)} is not in the feature table ({describe_count(leading)})"
        )
        return MdlError(message, locate_symbol(leading), describe_remedy(leading))
    lines = [
        f"{describe_symbol(s)} {describe_count(s)}: {describe_remedy(s)}"
        for s in list(words)[:MAX_LISTED]
    ]
    if len(words) > MAX_LISTED:
        lines.append(f"and {len(words) - MAX_LISTED:,} more")
    message = f"{len(words):,} symbols of the corpus are not in the feature table"
    return MdlError(message, locate_symbol(leading), "\n".join(lines))


def matches_token_count(text: str, segment_count: int) -> bool:
    """Whether the lengths alone show that each token of the spaced `text` is one segment."""
    # A mark of stress or tone may be a token, and is then no segment.
    has_marks = any(mark in text for mark in NUCLEUS_PREFIXES + LEVEL_MARKS)
    return not has_marks and segment_count == text.count(" ") + text.count("\n") + 1


def _find_unknown_symbols(entry: str, spaced: bool, segmenter: Segmenter) -> list[str]:
    if not spaced:
        return segmenter.find_unknown_symbols(entry)
    odd = [token for token in segmenter.respell(entry).split() if not segmenter.is_segment(token)]
    return [s for token in odd for s in segmenter.find_unknown_symbols(token) or [normalize(token)]]
