"""A whole grammar, and its settings."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from mdlc.model.bundle import Bundle
from mdlc.model.constraint import Ranking
from mdlc.model.counts import Counts
from mdlc.model.lexicon import Hmm, Lexicon
from mdlc.model.rule import Rules
from mdlc.model.table import Table

Bits = Literal["whole", "fractional", "adaptive"]
Part = Literal["lexicon", "rules", "constraints", "ranking", "suffixes"]
StrategyName = Literal["guided", "anneal", "genetic"]
Phonology = Rules | Ranking


@dataclass(frozen=True)
class Metric:
    lexicon: float = 1
    phonology: float = 1
    data: float = 1
    bits: Bits = "fractional"
    reserved: int = 0
    suffixes: Literal["charged", "free"] = "charged"

    def total(self, lexicon: float, phonology: float, data: float) -> float:
        return self.lexicon * lexicon + self.phonology * phonology + self.data * data


@dataclass(frozen=True)
class Search:
    """The options of `learn` that a grammar file may set."""

    strategy: StrategyName = "guided"
    seed: int = 0
    time: float | None = None
    """A ceiling on the wall clock, in seconds."""
    steps: int | None = None
    """A ceiling on work, in iterations of the strategy."""
    jobs: int | None = None
    fixed: frozenset[Part] = frozenset()
    states: int | None = None
    temperature: float = 100
    cooling: float = 0.999985
    threshold: float = 0.01
    cutoff: int | None = None
    """The steps of annealing after which only the island with the shortest grammar continues."""
    removal_weight: int = 1
    """How often the move that removes a segment is drawn, relative to each other move."""
    islands: int | None = None
    population: int = 200
    generations: int = 1000
    migration_interval: int = 50
    """The generations between migrations."""
    merge_rate: float = 0
    """The share of offspring that try to replace an allomorph with a random rule."""


@dataclass(frozen=True)
class Grammar:
    table: Table
    lexicon: Lexicon = field(default_factory=Hmm)
    phonology: Phonology = ()
    metric: Metric = Metric()
    search: Search = Search()
    classes: tuple[Bundle, ...] = field(default=(), compare=False)
    """The named bundles in scope."""
    sources: tuple[Path, ...] = field(default=(), compare=False, repr=False)
    """The files that it was read from: its own, its imports and its table."""
    counts: Counts = field(default_factory=Counts, compare=False, repr=False)
    """They price the choices in `parse`. No score depends on them."""
    source_text: str = field(default="", compare=False, repr=False)
    """The text of its own file, whose comments `learn` copies."""

    @property
    def has_lexicon(self) -> bool:
        """Without one it is a starting point."""
        return bool(self.lexicon.states if isinstance(self.lexicon, Hmm) else self.lexicon.entries)

    @property
    def rules(self) -> Rules:
        """There are none under a ranking."""
        return () if isinstance(self.phonology, Ranking) else self.phonology
