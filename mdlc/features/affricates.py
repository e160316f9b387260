"""The affricates that the IPA table reads as one segment with or without a tie bar."""

import re
from dataclasses import replace

from mdlc.model.table import Table
from mdlc.text.symbols import TIE, decompose

UNTIED_AFFRICATES = ("tʃ", "dʒ", "tɕ", "dʑ", "ʈʂ", "ɖʐ")
"""Nearly always meant as one segment. `ts` and `pf` are as often two."""

_LIGATURES = {"tʃ": "ʧ", "dʒ": "ʤ", "tɕ": "ʨ", "dʑ": "ʥ"}


def join_affricates(text: str) -> str:
    """Return `text` with a tie bar in each untied affricate."""
    for untied in UNTIED_AFFRICATES:
        text = text.replace(untied, TIE.join(untied))
    return text


def find_joined_spelling(untied: str, text: str) -> str | None:
    """Return the first spelling of `untied` in `text` that has a tie bar or is a ligature."""
    spellings = [TIE.join(untied), "\u035c".join(untied), _LIGATURES.get(untied)]
    found = re.search("|".join(filter(None, spellings)), text)
    return found and found[0]


def add_affricate_aliases(table: Table) -> Table:
    """Return `table` with an alias for each affricate that it never spells untied."""
    text = decompose(" ".join(table.segments))
    aliases = (
        (untied, joined)
        for untied in UNTIED_AFFRICATES
        if untied not in text and (joined := find_joined_spelling(untied, text))
    )
    return replace(table, aliases=tuple(dict.fromkeys([*table.aliases, *aliases])))


def adopt_spelling(table: Table, text: str) -> Table:
    """Return the uncut IPA `table` with untied affricates, if `text` has some and no tied one.

    Any other table is spelled as its author chose, and is returned unchanged.
    """
    if table.aliases != tuple((untied, TIE.join(untied)) for untied in UNTIED_AFFRICATES):
        return table
    if any(tied in text for _, tied in table.aliases) or join_affricates(text) == text:
        return table
    segments = " ".join(table.segments)
    for untied, tied in table.aliases:
        segments = segments.replace(tied, untied)
    aliases = tuple((tied, untied) for untied, tied in table.aliases)
    return replace(table, segments=tuple(segments.split(" ")), aliases=aliases)
