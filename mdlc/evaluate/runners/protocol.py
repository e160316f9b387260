"""What parsing and generating need from a phonology."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple, Protocol

from mdlc.automata.parses import Parser
from mdlc.automata.transducer import Floats, Packed
from mdlc.model.form import Form
lazy from mdlc.evaluate.input_set import InputSet

type PricedInput = tuple[float, Form]
"""The bits of a path through the lexicon, and its form with the brackets of active tags."""


class Word(NamedTuple):
    bits: float
    surface: Form
    underlying: Form


class PhonologyRunner(Protocol):
    """One grammar's phonology, over that grammar's `Choices`."""

    def build_parser(self, words: Sequence[Form], inputs: InputSet | None = None) -> Parser:
        """Given `inputs`, the parser may ignore the lexicon's other forms."""

    def mark_boundaries(self, options: Packed, words: Sequence[Form]) -> Packed:
        """Return `words` with the morpheme boundaries of their derivations, `options`."""

    def list_outputs(self, forms: Sequence[Form]) -> Iterable[Iterable[Form]]:
        """Return the outputs of each of `forms`, lazily."""

    def price_outputs(
        self, inputs: Sequence[PricedInput], outputs: Sequence[Sequence[Form]], prices: Floats
    ) -> Iterable[Word]:
        """Return a `Word` for each of the `outputs` of each of `inputs`."""

    def sample_outputs(self, inputs: Sequence[PricedInput], random: Random) -> Iterable[Word]:
        """Return one output of each of `inputs`, with every choice made uniformly."""
