"""The tuned constants of the paradigm search."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    segmentation_rows: int = 32
    """The most lexemes from which affixes are estimated."""
    mismatch_prices: tuple[float, ...] = (4.0, 6.0)
    """What one edit costs in a rule-free segmentation, in segments; restarts take them in turn."""
    min_remainder_share: float = 0.12
    """The share of a cell's words that must have a longer affix for it to be a candidate."""
    sample_rows: int = 100
    sample_forms: int = 600
    """The most lexemes and forms in one rule search."""
    rows_per_support: int = 100
    """In a table of at least this many lexemes, a rule for a single lexeme is not learned."""
    extra_exception_bits: float = 48
    """Added to an exception's price in the rule search, so that it keeps looking for rules."""
    max_bits_per_repair: float = 20
    """A rule that takes more adaptive bits than this for each form that it repairs is dropped."""
    min_forms_for_exceptions: int = 20
    """In a smaller table, a single form may be all the evidence for a rule, so none is dropped."""
    island_count: int = 4
    island_work: int = 1_500_000
    """The work of one rule search; an island runs one in each round."""
    persistence: float = 3.0
    """How much longer than by default a rule search goes on without a gain."""
    work_per_form: int = 100
    """The work of fitting and scoring one form of a table that is larger than the sample."""
    shift_share: float = 0.25
    restart_shift_share: float = 0.6
    """The shares of revisions and of restarts that first move a boundary in some cells."""
    max_shift_cost: float = 1.25
    """A shift is tried only if its rule-free bits are within this factor of those before it."""
    mean_shift_rank: float = 1.5
    """Shifts are ranked by their rule-free bits, and drawn with about this mean rank."""
    max_work: int = 72_000_000
    """No round starts after this much work."""
    min_stalled_work: int = 40_000_000
    """The search ends when the work since its last gain exceeds both this and the work before."""
    agreeing_restarts: int = 3
    agreed_stalled_rounds: int = 2
    """If that many restarts reach the best, it ends after this many rounds without a gain."""
    min_gain_bits: float = 0.3
    """Totals that differ by less are equal."""


SETTINGS = Settings()
