"""The symbols that rules read: segments, boundaries, and brackets around tagged morphemes.

Only the tags that rules refer to have symbols, which follow those of the table's segments. A
morpheme with the tags `a` and `b` is `BOUNDARY`, the opening brackets of `a` and `b`, its segments,
and the closing brackets of `b` and `a`. An empty morpheme has no boundary and brackets of its own
kind. The first boundary of a word is dropped.
"""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from mdlc.model.form import BOUNDARY, FIRST, Form
from mdlc.model.lexicon import Morpheme, Tags
from mdlc.model.rule import Rules
from mdlc.model.table import Table


class Bracket(IntEnum):
    """The offsets of the four symbols of one tag."""

    OPEN = 0
    CLOSE = 1
    OPEN_EMPTY = 2
    CLOSE_EMPTY = 3


class Alphabet(NamedTuple):
    first_tag_symbol: int
    tags: Tags = ()

    @property
    def size(self) -> int:
        return self.first_tag_symbol + len(Bracket) * len(self.tags)

    @property
    def tag_symbols(self) -> range:
        return range(self.first_tag_symbol, self.size)

    def decode_bracket(self, symbol: int) -> tuple[str, Bracket]:
        index, offset = divmod(symbol - self.first_tag_symbol, len(Bracket))
        return self.tags[index], Bracket(offset)

    def enclose_morpheme(self, morpheme: Morpheme) -> Form:
        """Return the form of `morpheme` between the brackets of its tags."""
        form, tags = morpheme
        offset = self.first_tag_symbol + (Bracket.OPEN if form else Bracket.OPEN_EMPTY)
        for index, tag in enumerate(self.tags):
            if tag in tags:
                opening = offset + len(Bracket) * index
                form = chr(opening) + form + chr(opening + 1)
        return form

    def encode_morpheme(self, morpheme: Morpheme) -> Form:
        """Return what the lexicon writes for `morpheme`, boundary included."""
        return BOUNDARY * bool(morpheme.form) + self.enclose_morpheme(morpheme)

    def encode_input(self, morphemes: Iterable[Morpheme]) -> Form:
        """Return the input to the first rule."""
        return drop_first_boundary("".join(map(self.encode_morpheme, morphemes)))

    def remove_tags(self, form: Form) -> Form:
        return form.translate(dict.fromkeys(self.tag_symbols)) if self.tags else form

    def extract_surface(self, form: Form) -> Form:
        """Return the segments of `form`."""
        return self.remove_tags(form).replace(BOUNDARY, "")


def drop_first_boundary(form: Form) -> Form:
    return form.replace(BOUNDARY, "", 1)


def select_active_tags(rules: Rules, tag_lists: Iterable[Tags]) -> Tags:
    """Return the tags in `tag_lists` that `rules` refer to. Every other tag is a gloss."""
    present = {tag for tags in tag_lists for tag in tags}
    if not present:
        return ()
    referenced = (tag for rule in rules for tag in (*rule.mentioned_tags, rule.exception_tag))
    return tuple(dict.fromkeys(tag for tag in referenced if tag is not None and tag in present))


def build_alphabet(table: Table, active_tags: Tags = ()) -> Alphabet:
    return Alphabet(FIRST + len(table.segments), active_tags)
