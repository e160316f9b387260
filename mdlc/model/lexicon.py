"""The two kinds of lexicon."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from mdlc.model.diagnostic import Span
from mdlc.model.form import BOUNDARY, Form, join_morphemes

FINAL = -1
"""`end`, among a state's successors."""

Tags = tuple[str, ...]
"""A morpheme's tags in written order, none twice. `-name` exempts it from the rule `name`."""


class Morpheme(NamedTuple):
    form: Form
    tags: Tags = ()


Input = tuple[Morpheme, ...]
"""The morphemes of one word, as the phonology receives them."""


def split_input(underlying: Form | Input) -> Input:
    """Return the morphemes of `underlying`; a form is split at its boundaries, and has no tags."""
    if isinstance(underlying, tuple):
        return underlying
    return tuple(Morpheme(form) for form in underlying.split(BOUNDARY) if form)


def join_input(morphemes: Input) -> Form:
    """Return the segments of `morphemes`, with boundaries and without tags."""
    return join_morphemes([morpheme.form for morpheme in morphemes])


@dataclass(frozen=True)
class State:
    name: str
    morphemes: tuple[Form, ...]
    """At least one; empty ones come first. A form is listed twice only with different tags.

    A composite entry (`te+pɨ`) has `BOUNDARY` between its parts, none of which is empty.
    """
    successors: tuple[int, ...]
    """Indices into the HMM's states, or `FINAL`."""
    span: Span | None = field(default=None, compare=False, repr=False)
    tags: tuple[Tags, ...] = ()
    """Parallel to `morphemes`, or `()` if no morpheme has a tag."""

    def list_morphemes(self) -> list[Morpheme]:
        """Return each form with its tags."""
        return list(map(Morpheme, self.morphemes, self.tags or [()] * len(self.morphemes)))

    def replace_morphemes(self, morphemes: Iterable[Morpheme]) -> State:
        """Return this state with `morphemes` in their order, but the empty ones first."""
        ordered = sorted(morphemes, key=lambda morpheme: bool(morpheme.form))
        tags = tuple(morpheme.tags for morpheme in ordered)
        forms = tuple(morpheme.form for morpheme in ordered)
        return replace(self, morphemes=forms, tags=tags if any(tags) else ())


@dataclass(frozen=True)
class Hmm:
    """The lexicon of Rasin, Berger, Lan and Katzir. With no states it is a starting point."""

    initial: tuple[int, ...] = ()
    """The successors of `start`."""
    states: tuple[State, ...] = ()


class Entry(NamedTuple):
    underlying: Form
    suffixes: tuple[Form, ...] = ()
    """Its pointers, sorted."""


@dataclass(frozen=True)
class WordList:
    """The lexicon of Rasin (2014). With no entries it is a starting point."""

    spelling: Literal["features", "segments"]
    entries: tuple[Entry, ...] = ()

    @property
    def suffixes(self) -> tuple[Form, ...]:
        return tuple(sorted({suffix for entry in self.entries for suffix in entry.suffixes}))


Lexicon = Hmm | WordList


def list_lexicon_forms(lexicon: Lexicon) -> list[Form]:
    """Return the morphemes of every state, or the URs and then the suffixes."""
    if isinstance(lexicon, Hmm):
        return [form for state in lexicon.states for form in state.morphemes]
    return [*(entry.underlying for entry in lexicon.entries), *lexicon.suffixes]
