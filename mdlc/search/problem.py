"""What a strategy is: islands, and plain functions that advance them.

Nothing here depends on how many workers there are or on which finishes first, so one seed and one
work budget give one grammar anywhere.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from mdlc.model.constraint import Ranking
from mdlc.model.corpus import Corpus
from mdlc.model.grammar import Grammar
from mdlc.model.score import Score


@dataclass(frozen=True)
class Problem:
    start: Grammar
    """Derives the whole corpus, unless what is fixed forbids it; `search` holds the options."""
    corpus: Corpus


@dataclass(frozen=True)
class Scored:
    grammar: Grammar
    score: Score


@dataclass(frozen=True)
class Island:
    """The state from which a search resumes, in another process or after a restart."""

    grammars: tuple[Grammar, ...]
    """What it is working on."""
    notes: Mapping[str, Any] = field(default_factory=dict)
    """The rest of its state, as JSON values."""
    best: Scored | None = None
    """The shortest that it has met, under the real metric."""
    steps: int = 0
    done: bool = False


class Strategy(Protocol):
    def start(self, problem: Problem) -> list[Island]: ...

    def advance(self, problem: Problem, island: Island, steps: int | None, until: float) -> Island:
        """Do a second or so of work, measured in steps and never by the clock.

        It takes at most `steps` steps, and returns early once `time.time()` passes `until`.
        """

    def regroup(self, problem: Problem, islands: Sequence[Island]) -> list[Island]:
        """The next round's islands, with no steps taken yet, once all are done; none to stop."""


class Freedom(NamedTuple):
    """What the learner may change."""

    lexicon: bool
    suffixes: bool
    members: bool
    """Which rules or constraints there are."""
    order: bool


def get_freedom(grammar: Grammar) -> Freedom:
    fixed = grammar.search.fixed
    lexicon = "lexicon" not in fixed
    ranked = isinstance(grammar.phonology, Ranking)
    order = ("ranking" if ranked else "rules") not in fixed
    members = order and not (ranked and "constraints" in fixed)
    return Freedom(lexicon, lexicon and "suffixes" not in fixed, members, order)


def describe_unused_fixed(grammar: Grammar) -> list[str]:
    """A sentence for each fixed part of the kind of phonology that the grammar does not have."""
    if isinstance(grammar.phonology, Ranking):
        own, foreign = "ranking", {"rules"}
    else:
        own, foreign = "rules", {"constraints", "ranking"}
    return [
        f"`fixed = {part}` keeps nothing in this grammar; `fixed = {own}` would keep its phonology."
        for part in sorted(grammar.search.fixed & foreign)
        if own not in grammar.search.fixed
    ]
