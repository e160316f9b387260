"""The order in which brackets can occur (see `mdlc.model.alphabet`).

Leaving out the strings that no lexicon writes keeps the automata of rules with tags small.
"""

from typing import NamedTuple

from mdlc.lowering.patterns import FIRST_BRACKET
from mdlc.model.alphabet import Bracket


class Nesting(NamedTuple):
    open_tags: tuple[int, ...] = ()
    """From the outermost, and so in descending order."""
    is_empty: bool = False
    may_open: bool = True
    is_closing: bool = False


OUTSIDE = Nesting()


def advance_nesting(
    nesting: Nesting, symbol: int, first_class: int, mirrored: bool
) -> Nesting | None:
    """Return the state after `symbol`, or None if it cannot come next. Tag 0 is not tracked."""
    open_tags, is_empty, may_open, is_closing = nesting
    if not FIRST_BRACKET <= symbol < first_class:
        if is_empty or is_closing:
            return None
        return Nesting(open_tags, may_open=False) if open_tags else OUTSIDE
    tag, bracket = divmod(symbol - FIRST_BRACKET, len(Bracket))
    is_empty_bracket = bracket in (Bracket.OPEN_EMPTY, Bracket.CLOSE_EMPTY)
    if tag == 0:
        return nesting
    if open_tags and is_empty_bracket != is_empty:
        return None
    if (bracket in (Bracket.OPEN, Bracket.OPEN_EMPTY)) != mirrored:
        is_ordered = may_open and (not open_tags or tag < open_tags[-1])
        return Nesting((*open_tags, tag), is_empty_bracket) if is_ordered else None
    if open_tags[-1:] != (tag,):
        return None
    return Nesting(open_tags[:-1], is_empty, False, True) if open_tags[:-1] else OUTSIDE
