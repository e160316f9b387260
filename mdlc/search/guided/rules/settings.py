"""The tuned constants of the rule search."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    distance_share: float = 0.4
    """The share of a wrong word's price that falls as its output nears it, during the search."""
    max_distance: float = 3.0
    """The edit distance beyond which a wrong word's price stops growing."""
    search_excess_error_bits: float = 6
    """`excess_error_bits` during the search, where a rule may repair only some words of a stem."""
    excess_error_bits: float = 1.5
    """The price of each error of a stem that already pays for listing its allomorphs."""
    max_allomorphs: int = 6
    """The attested shapes of a morpheme that are candidates for its underlying form."""
    max_candidates: int = 20
    """All the candidates of a morpheme: attested, composed and found by editing."""
    max_intermediate_forms: int = 2
    """The candidates whose one alternating segment lies between its two surface values."""
    max_edited_stems: int = 24
    """The wrong stems whose single-segment edits are tried after a rule is added."""
    max_edited_affixes: int = 4
    """The same for the affixes of wrong words."""
    min_refit_errors: float = 2
    """The forms are refitted again if that has just saved the price of this many wrong words."""
    max_abstract_forms: int = 2
    """The forms with an edit undone that one step offers a morpheme."""
    optional_share: float = 0.6
    """The share of proposed rules that are optional, if free variants differ by their edit."""
    early_optional_share: float = 0.4
    """The share of descents that may add an optional rule before rules have their true price."""
    sequence_shares: tuple[float, ...] = (0.35, 0.35, 1)
    """For one descent, the share of proposals that are a metathesis or coalescence if they can."""
    early_edit_share: float = 0.3
    """The share of steps that align the words with their forms at a random level of the cascade."""
    edit_sample_size: int = 16
    """The wrong words that are aligned to propose changes."""
    inductions_per_step: int = 9
    """The random changes whose best rules compete for one addition to the cascade."""
    source_affix_share: float = 0.5
    """The share of inductions that first give the affixes the forms that suit the change."""
    last_level_share: float = 0.5
    """The share of inductions that add a rule after all others."""
    seed_site_share: float = 0.5
    """The share of inductions whose rules must cover one random useful site."""
    ignored_slot_share: float = 0.1
    """The share of the context slots that an induction ignores, so that its results vary."""
    beam_width: int = 18
    """The conjunctions of each size that an induction keeps, by the share of gain they retain."""
    max_literals: int = 7
    """The most literals that one induction conjoins."""
    verified_rules: int = 2
    """The best rules of one induction that are evaluated exactly."""
    polish_margin_bits: float = 10
    """A new rule is simplified if it comes within this of paying for itself."""
    reinduction_margin_bits: float = 50
    """A rule that is induced again is simplified if it comes within this of the old one."""
    max_reinduced_loss: float = 300
    """The rules of a descent are induced again if it ends within this many bits of the best."""
    acceptance_bits: float = 8
    """The mean loss that the iterated local search accepts."""
    extra_descents: int = 8
    """The further descents that may fail in a row while stems are wrong or affixes split."""
    revision_share: float = 0.3
    """The share of a search's work that remains when its best cascade is first revised."""
    affix_perturbation_share: float = 0.5
    """The share of perturbations that give affixes other candidate forms."""
    direction_share: float = 0.5
    """The share of constant changes that spread, if a neighbor has their values."""
    generalization_share: float = 0.25
    """The share of the other perturbations that make one rule more general."""
    tabu_share: float = 0.35
    """The share of removed rules whose edits are not proposed again, which may reverse them."""
    refit_share: float = 0.4
    """The share of the other perturbations after which forms are refitted before rules."""
    max_unpaid_rules: int = 2
    """After this many rules in a row that cost more than splitting affixes, a descent splits."""
    rejoin_share: float = 0.4
    """The share of perturbations that join again the splits of one affix, or of all."""
    max_rules: int = 14
    """No rule is added to a cascade of this many."""
    affix_move_weights: tuple[float, float, float] = (3, 1, 1)
    """The odds that one reverses an alternation, follows one stem, or changes one affix."""
    affix_removals: tuple[int, ...] = (0, 0, 0, 1, 99)
    """It removes the rules that it reverses, and one of these numbers of others."""
    affix_draws: int = 4
    """The alternatives among which such a perturbation takes the least tried."""
    rule_weights: tuple[float, ...] = (1.5, 3.0, 5.0)
    """A descent begins with rules at one of these multiples of their price."""
    coarse_weight: float = 3.0
    coarse_share: float = 0.6
    """For up to this share of its work, a search compares cascades with rules at that multiple."""
    repairable_share: float = 0.6
    """A descent goes on at a lower weight if repairing this share of its errors would pay."""
    race_errors: float = 2.5
    """An evaluation gives up when it is this many wrong words behind its reference."""
    python_work: int = 60
    """The work that is charged for the Python code around one evaluation."""


SETTINGS = Settings()
