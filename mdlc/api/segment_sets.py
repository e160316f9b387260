"""Sets of segments as an option gives them: `l r, b β`."""

from collections.abc import Sequence

from mdlc.corpus.segmenter import get_segmenter
from mdlc.model.corpus import Corpus
from mdlc.model.diagnostic import MdlError, Span
from mdlc.model.form import Form
from mdlc.model.table import Table

type SegmentSets = str | Sequence[str | Sequence[str]]
"""`"l r, b β"`, `["l r", "b β"]` or `[["l", "r"], ["b", "β"]]`."""


def read_segment_sets(
    given: SegmentSets, table: Table, corpus: Corpus, option: str, allow_overlap: bool = False
) -> list[Form]:
    """Return each set as a string of its segments. Errors name the command-line `option`."""
    usage = f'separate segments with spaces and sets with commas: `{option} "l r, b β"`'
    sets: list[Sequence[str]] = []
    for item in [given] if isinstance(given, str) else given:
        sets += [text.split() for text in item.split(",")] if isinstance(item, str) else [item]
    attested, segmenter = set().union(*corpus.words), get_segmenter(table)
    forms: list[Form] = []
    for symbols in filter(None, sets):
        if len(symbols) < 2:
            raise MdlError(f"the set `{symbols[0]}` has only one segment", Span(option), usage)
        members = ""
        for symbol, segment in zip(symbols, segmenter.split_all(list(symbols)), strict=True):
            if segment not in attested:
                listed = " ".join(map(table.spell, sorted(attested)))
                hint = f"its segments are {listed}; `mdlc init --keep` makes one of a sequence"
                raise MdlError(f"the corpus has no segment `{symbol}`", Span(option), hint)
            if segment in members or (not allow_overlap and segment in "".join(forms)):
                hint = "a segment belongs to one set; join the sets that share it"
                raise MdlError(f"`{symbol}` is listed twice", Span(option), hint)
            members += segment
        forms.append(members)
    if not forms:
        raise MdlError("no set of segments is given", Span(option), usage)
    return forms
