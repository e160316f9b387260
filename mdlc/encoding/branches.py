"""The interface between a code of the data and the traversal of a grammar's tree of derivations.

The traversal starts at a root and asks, at each choice, which branches the corpus takes. Each node
carries a `Load` that only the code interprets, such as its number of derivations.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

from mdlc.encoding.coder import Coder
from mdlc.model.choices import Choices
from mdlc.model.form import Form

MAX_DERIVATION = 10_000
"""The most choices in the lexicon for one word, and the most symbols in any form of it."""


class BranchCoder[Load](Protocol):
    """`taken` maps each branch that an encoder takes to its number of derivations.

    A decoder passes an empty mapping. Each method returns the branches taken, with their loads.
    """

    def code_options(
        self, load: Load, point: int, taken: Mapping[int, int]
    ) -> Sequence[tuple[int, Load]]:
        """The branches are the options of `point`, numbered from 0."""

    def code_winners(
        self, load: Load, winner_count: int, taken: Mapping[int, int]
    ) -> Sequence[tuple[int, Load]]:
        """The branches are the ranks of the winners of a tie."""


class Root[Load](NamedTuple):
    load: Load
    draws: Sequence[tuple[int, int]]
    """An encoder's (word index, number of derivations) below this root; empty for a decoder."""


class DerivationTree(Protocol):
    @property
    def choices(self) -> Choices: ...

    def traverse_derivations[Load](
        self, branches: BranchCoder[Load], roots: Sequence[Root[Load]], max_leaves: int
    ) -> list[tuple[Form, Load]]:
        """Return the surface form and the load of each leaf, in the order of `roots`."""


class SequenceCoder:
    """The `BranchCoder` for one derivation under each root. Winners are equally probable."""

    def __init__(self, coder: Coder, code_option: Callable[[int, int], int]) -> None:
        """`code_option` codes one option, given a point and the encoder's option."""
        self._coder, self._code_option = coder, code_option

    def code_options(
        self, load: None, point: int, taken: Mapping[int, int]
    ) -> Sequence[tuple[int, None]]:
        return [(self._code_option(point, next(iter(taken), 0)), None)]

    def code_winners(
        self, load: None, winner_count: int, taken: Mapping[int, int]
    ) -> Sequence[tuple[int, None]]:
        return [(self._coder.code_uniform(winner_count, next(iter(taken), 0)), None)]
