"""What the guided search needs from a kind of phonology: ordered rules or a ranking."""

from enum import Enum, auto
from typing import TYPE_CHECKING, Protocol

from mdlc.automata.derivations import Derivations
from mdlc.automata.transducer import Floats
from mdlc.model.choices import Choices
from mdlc.model.grammar import Phonology
from mdlc.model.lexicon import Hmm
from mdlc.search.guided.edits import Edit
from mdlc.search.guided.hypothesis import Hypothesis

if TYPE_CHECKING:
    from mdlc.search.guided.context import SearchContext


class Initialization(Enum):
    """Where a search for the phonology starts.

    The choice of the shortest or the longest allomorph decides between an insertion and the
    deletion that mirrors it.
    """

    CURRENT = auto()
    SHORTEST_ALLOMORPH = auto()
    LONGEST_ALLOMORPH = auto()
    PARTNER = auto()
    """The longest allomorphs, and the rules of `SearchContext.partner`."""


class PhonologySearch(Protocol):
    """The last four methods are moves: each returns its shortest result, or None."""

    @property
    def identity(self) -> Phonology:
        """The phonology under which every input surfaces unchanged."""

    def accepts_lexicon(self, hmm: Hmm) -> bool:
        """Return whether this kind of phonology can be evaluated over `hmm`."""

    def list_edits(self, base: Hypothesis) -> list[Edit]:
        """Return edits that the phonology of `base` is known to make, in some context."""

    def list_derivations(
        self, phonology: Phonology, choices: Choices, prices: Floats, base: Hypothesis | None
    ) -> tuple[Derivations, Floats]:
        """Return the cheapest derivations of each word, and for each the bits of its tie."""

    def explain_alternations(
        self,
        context: SearchContext,
        base: Hypothesis,
        initialization: Initialization,
        variant_kinds: int,
    ) -> Hypothesis | None:
        """Find a phonology under which allomorphs share an underlying form.

        `variant_kinds` is the number of recurring edits that are taken for free variation.
        """

    def explain_distribution(self, context: SearchContext, base: Hypothesis) -> Hypothesis | None:
        """Find a phonology that predicts segments which do not alternate."""

    def simplify_phonology(self, context: SearchContext, base: Hypothesis) -> Hypothesis | None:
        """Remove or generalise the rules or constraints that do not pay for themselves."""

    def revise_phonology(self, context: SearchContext, base: Hypothesis) -> Hypothesis | None:
        """Try small changes to each rule or constraint, which costs more than removing one."""
