"""The frequencies that a learned grammar keeps from its corpus."""

from collections.abc import Mapping
from dataclasses import dataclass, field

type CountTable = Mapping[str, Mapping[str, int]]

APPLIED, SKIPPED = "applied", "skipped"


@dataclass(frozen=True)
class Counts:
    """Keyed by names and spellings, so that a count outlives edits to the rest of its grammar.

    A missing key counts 0, and a key that the grammar lacks is ignored.
    """

    morphemes: CountTable = field(default_factory=dict)
    """By state and then by spelled morpheme. A word list has the states `word` and `suffix`."""
    successors: CountTable = field(default_factory=dict)
    """By state or `start`, and then by successor or `end`."""
    sites: CountTable = field(default_factory=dict)
    """By an optional rule's name, or else its number from 1, and then `APPLIED` or `SKIPPED`."""
