"""The intermediate and final results of a search."""

from dataclasses import dataclass

from mdlc.model.grammar import Grammar
from mdlc.model.score import Score
from mdlc.search.problem import Scored


@dataclass(frozen=True)
class Progress:
    """The shortest grammar so far. Seconds and steps include those of a resumed run."""

    seconds: float
    steps: int
    grammar: Grammar
    score: Score


@dataclass(frozen=True)
class Learned:
    grammar: Grammar
    score: Score
    start: Scored
    """Where the search began: the starting grammar, completed so that it derives the corpus."""
    steps: int
    interrupted: bool
    finished: bool
    """The strategy ended by itself, so there is nothing to resume."""
    seconds: float
    notes: tuple[str, ...] = ()
    """What completing the start took, in sentences."""
