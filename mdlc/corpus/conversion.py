"""The steps of `convert` that change or drop words. Each maps a listing to a listing."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from mdlc.corpus.listing import Listing
from mdlc.corpus.profiles import Profile, build_grapheme_error
from mdlc.corpus.segmenter import get_segmenter
from mdlc.corpus.survey import InventoryLoader, build_corpus_table, choose_inventory
from mdlc.features.prosody import PROSODIC_MARKS, strip_marks
from mdlc.model.diagnostic import MdlError, Span
from mdlc.text.hints import format_names, suggest_name
from mdlc.text.numbers import format_count
from mdlc.text.symbols import decompose, is_mark, narrow_span, normalize

MARK_KINDS = ("stress", "tone", "length", "diacritics")

_LENGTH_MARKS = "ːˑ:\u0306"
_TIE_BARS = "\u0361\u035c"
_CONSONANT_ACCENT = re.compile("([csz]\u0301|[cdjlrstz]\u030c)")
"""In `č` or `ś` the accent is part of the letter, and no tone."""
_DETACHED_MARK = re.compile(" (?=[ːˑ\u0300-\u036f]|[ʰʱʷʲˠˤʼ](?!\\S))")


def lowercase_entries(listing: Listing) -> Listing:
    text = normalize("\n".join(listing.entries))
    if "İ" in text or "ı" in text:
        # Turkic alphabets pair I with ı and İ with i.
        text = text.replace("I", "ı").replace("İ", "i")
    return replace(listing, entries=text.lower().split("\n"))


def apply_profile(listing: Listing, profile: Profile, skip_unknown: bool) -> Listing:
    transcriptions: dict[str, str | None] = {}
    first_spans: dict[str, Span] = {}
    word_counts: Counter[str] = Counter()
    for index, entry in enumerate(listing.entries):
        if entry in transcriptions:
            continue
        graphemes = list(profile.tokenize(entry))
        values = [profile.values[each] for each in graphemes if each in profile.values]
        is_known = len(values) == len(graphemes)
        transcription = _DETACHED_MARK.sub("", " ".join(filter(None, values)))
        transcriptions[entry] = transcription if is_known else None
        if not is_known and not skip_unknown:
            for letter in dict.fromkeys(g for g in graphemes if g not in profile.values):
                word_counts[letter] += 1
                if letter not in first_spans:
                    first_spans[letter] = narrow_span(listing.locate(index), letter)
    if first_spans:
        raise build_grapheme_error(first_spans, word_counts)
    is_known_mask = [transcriptions[entry] is not None for entry in listing.entries]
    listing = _drop_entries(listing, is_known_mask, "with letters that the profile lacks")
    entries = [transcriptions[entry] or "" for entry in listing.entries]
    return _replace_entries(replace(listing, spaced=True, strict=False), entries, skip_unknown)


def parse_mark_kinds(arguments: Sequence[str]) -> set[str]:
    kinds = {kind for argument in arguments for kind in argument.replace(",", " ").split()}
    for kind in kinds.difference(MARK_KINDS):
        raise MdlError(f"`--strip` has no kind `{kind}`", hint=suggest_name(kind, MARK_KINDS))
    return kinds


def strip_entries(listing: Listing, kinds: Collection[str], skip_unknown: bool) -> Listing:
    """Remove the marks of `kinds`, a subset of `MARK_KINDS`."""
    text = decompose("\n".join(listing.entries))
    if "stress" in kinds:
        # A stress mark is also a syllable boundary, so `tˈʃ` stays two segments.
        text = text.replace("ˈ", " ˈ").replace("ˌ", " ˌ")
    parts = _CONSONANT_ACCENT.split(text)
    parts[::2] = decompose(strip_marks("\0".join(parts[::2]), kinds)).split("\0")
    text = "".join(parts)
    marks = _LENGTH_MARKS * ("length" in kinds) + "0123456789⁻↗↘" * ("tone" in kinds)
    if "diacritics" in kinds:
        # The cedilla of `ç` is part of an IPA letter.
        text = text.replace("c\u0327", "ç")
        other_marks = PROSODIC_MARKS + _LENGTH_MARKS + _TIE_BARS
        marks += "".join(m for m in set(text) if is_mark(m) and m not in other_marks)
    text = normalize(text.translate(dict.fromkeys(map(ord, marks))))
    entries = [" ".join(line.split()) for line in text.split("\n")]
    stripped = f"marks of {format_names(sorted(kinds))}".replace("`", "")
    return _replace_entries(listing, entries, skip_unknown).add_ignored(stripped)


def drop_unknown_entries(
    listing: Listing, load_inventory: InventoryLoader, keep: Sequence[str]
) -> Listing:
    """Drop the entries that `segment_listing` would reject for one of their symbols."""
    inventory = choose_inventory(" ".join(listing.entries), load_inventory, keep)
    segmenter = get_segmenter(build_corpus_table(listing.entries, listing.spaced, inventory, keep))
    mask = list(map(bool, segmenter.split_all(listing.entries)))
    if listing.spaced and listing.strict:
        lines = segmenter.respell("\n".join(listing.entries)).split("\n")
        segments = set(filter(segmenter.is_segment, set(" ".join(lines).split())))
        mask = [
            ok and segments.issuperset(line.split()) for ok, line in zip(mask, lines, strict=True)
        ]
    return _drop_entries(listing, mask, "with unknown symbols")


def _replace_entries(listing: Listing, entries: list[str], skip_empty: bool) -> Listing:
    if "" in entries and not skip_empty:
        index = entries.index("")
        raise MdlError(
            f"nothing is left of the word `{listing.entries[index]}`",
            listing.locate(index),
            "remove it, or pass `--skip-unknown`",
        )
    return _drop_entries(replace(listing, entries=entries), entries, "with no segments")


def _drop_entries(listing: Listing, mask: Sequence[object], reason: str) -> Listing:
    """Keep the entries at which `mask` is true, and report the others as ignored."""
    if all(mask):
        return listing
    kept = [index for index, keep in enumerate(mask) if keep]
    first = listing.locate(next(index for index, keep in enumerate(mask) if not keep))
    if not kept:
        message = f"`--skip-unknown` leaves no word: all are words {reason}"
        raise MdlError(message, first, "run the command without it to list the symbols")
    phrase = f"{format_count(len(mask) - len(kept), 'word')} {reason} (first on line {first.line})"
    return listing.select_entries(kept).add_ignored(phrase)
