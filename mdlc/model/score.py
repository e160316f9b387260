"""A description length."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Score:
    """The parts are unweighted and the total is weighted. An underivable word costs infinity."""

    lexicon: float
    phonology: float
    data: float
    total: float
    underivable: tuple[str, ...] = ()
    """Spelled, in corpus order."""
