"""The result of a parser, under either kind of phonology."""

from typing import NamedTuple, Protocol

from mdlc.automata.transducer import Floats, Packed


class Parses(NamedTuple):
    """The cheapest derivation of each word."""

    bits: Floats
    """The prices of its options and the bits that pick it from a tie; infinite if there is none."""
    options: Packed
    """Its options (see `mdlc.model.choices`): the lexicon's in order, each rule's from the left."""
    tie_bits: Floats
    """The part of `bits` that picks one of several optimal outputs."""


class Parser(Protocol):
    """A grammar and a list of words, ready to be parsed at any prices."""

    def parse(self, prices: Floats) -> Parses: ...
