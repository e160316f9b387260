"""The tuned constants of the guided search. None of them changes the length of a grammar."""

from dataclasses import dataclass

WORK_PER_SECOND = 3_000_000
"""The units of work that take about one CPU second. A unit is about one parsed segment."""


@dataclass(frozen=True)
class Tuning:
    candidate_price: float = 22.0
    """The parsing price of a morpheme not yet in use, so that the current analysis ranks first."""
    derivation_margin: float = 57.0
    """The bits by which a listed derivation may exceed the cheapest: two new morphemes."""
    max_derivations: int = 32
    """The derivations listed for each word."""
    max_sweeps: int = 6
    """The passes of the selection over all options."""
    large_word_count: int = 5000
    """From this corpus size on, the selection makes half as many passes."""
    tag_bits: float = 8.0
    """The estimated price of one exception tag."""
    max_missed_share: float = 0.15
    """The share of words that new rules may fail to derive before exceptions are offered."""

    max_new_affixes: int = 150
    """The candidate affixes offered to a state at once."""
    max_affix_length: int = 8
    max_fitted_states: int = 12
    """The slots and transitions of an HMM with more states are left to the segmenter."""
    max_fitted_words: int = 1000
    """With more states and more words than these, rules are found family by family."""
    family_seconds: float = 11.0
    """The CPU time, as work, for their alternations; a third as much if there are rules."""
    max_refitted_words: int = 15_000
    """In a larger corpus only the segmenter moves boundaries, and it makes no crossover."""
    max_split_states: int = 4
    """The largest states for which a new slot or inflection classes are tried."""
    max_merge_pairs: int = 8
    """The most similar pairs of states for which a merge is tried."""
    max_signatures: int = 12
    """The commonest sets of neighbours that are tried, with their unions, as classes."""
    segmenter_seconds: float = 8.5
    """The most CPU time, as work, of a run of the segmenter from whole words."""
    sampled_segmenter_seconds: float = 22.0
    """The same for a corpus that it samples first."""
    crossover_seconds: float = 9.0
    """The same for a run from the boundaries of two lexicons."""
    resegmenting_seconds: float = 4.5
    """The most CPU time, as work, of a run from one lexicon."""
    paradigm_segmenter_seconds: float = 0.8
    """The same for a small corpus with many words a stem, where the other moves do more."""

    max_compared_morphemes: int = 3000
    """The morphemes of one slot that are compared with each other."""
    max_allomorph_pairs: int = 4000
    """The nearest pairs in one slot that are aligned."""
    dense_slot_size: int = 150
    """Up to this many stems, any two that are similar and do not contrast may be allomorphs."""
    edit_weight_factor: float = 1.5
    """The evidence that an edit between stems needs for each doubling of `dense_slot_size`."""
    min_tested_words: int = 8
    """The words that each of two affixes needs for a test of their phonological conditioning."""
    max_dense_words: int = 1500
    """Up to this corpus size, untested affixes may be allomorphs, and every opening is followed."""
    max_paradigm_words: int = 4500
    """The same for a corpus of at most `dense_slot_size` stems."""
    max_task_words: int = 450
    """The words that one rule search sees."""
    max_verified_words: int = 1500
    """The words on which its new rules are then simplified or dropped."""
    longest_form_share: float = 0.5
    """The share of rule searches that start new groups from their longest allomorph."""
    rule_search_seconds: float = 1.2
    """The CPU time, as work, of one rule search; half as much if it extends existing rules.

    A restart gets a fifth more for each rule that it discards.
    """
    max_rule_searches: int = 3
    """The searches in one move, while they lose only a little or, in a sparse corpus, save much."""

    max_inputs_per_word: int = 200
    """The inputs that a lexicon may have under a ranking, for each word of the corpus."""
    max_edit_kinds: int = 6
    """The commonest kinds of edit for which underlying forms are proposed to a ranking."""
    max_proposals: int = 6
    """The proposals of one move for which a ranking is searched."""
    min_proposal_gain: float = 0.02
    """Times the total over the root of the corpus size, the bits that a proposal must save."""
    budget_factor: float = 1.25
    """The share of a proposal's saving that its ranking may cost; refitting often saves more."""

    revision_seconds: float = 1.0
    """The CPU time, as work, for revisions of the rules under the exact code."""
    revision_effort: float = 4
    """The factor on the work of the rule search that follows them."""

    min_gain_share: float = 1e-4
    """A step that saves a smaller share of the total does not restart its stage."""
    min_round_gain: float = 1e-3
    """A round that saves a smaller share of the total counts as a failure."""
    max_opening_ratio: float = 1.3
    """An opening that ends longer than this times the shortest is not followed up."""
    min_words_per_stem: float = 4
    """A corpus with fewer has sparse paradigms, and counts as large above `max_tiny_words`."""
    min_paradigm_size: float = 5
    """With this many words a stem, a small corpus counts as full paradigms."""
    max_tiny_words: int = 600
    max_plain_states: int = 5
    """On a small corpus, the rules are searched in HMMs of at most this many states."""
    round_size: int = 2
    """The islands in a round of perturbations, unless `islands` is set."""
    min_seconds: float = 14.0
    """The duration below which failed perturbations are repeated; half more for each further rule.

    A duration is the work on the critical path of two cores, expressed in seconds.
    """
    min_seconds_per_word: float = 0.025
    """Lowers `min_seconds` for a small corpus."""
    base_seconds: float = 25.0
    """The longest duration of a search on a small corpus."""
    seconds_per_word: float = 0.0045
    """What each distinct word adds to `base_seconds`."""
    max_seconds: float = 34.0
    """The longest duration on a corpus of more than `max_dense_words` words."""
    overrun_seconds_per_word: float = 5e-5
    """What each word takes off that, up to a third, since the last move overruns the budget."""
    words_per_budget: int = 10_000
    """A larger corpus gets proportionally longer durations, up to `max_time_factor` times."""
    max_time_factor: float = 4.5
    max_opening_seconds: float = 20.0
    """What the openings count against that; the segmenter takes longer on a large corpus."""
    max_explanation_seconds: float = 7.0
    """The CPU time, as work, after which an explanation of a small corpus ends."""
    closing_share: float = 0.15
    """The share of the longest duration that is reserved for the closing plan."""
    max_stage_seconds: float = 5.0
    """The CPU time, as work, after which a stage ends."""


TUNING = Tuning()


def is_large_lexicon(word_count: int, state_count: int) -> bool:
    """Return whether listing many derivations of each word would take seconds."""
    return state_count > TUNING.max_fitted_states and word_count > TUNING.max_fitted_words


def is_dense_corpus(word_count: int, stem_count: int) -> bool:
    has_few_stems = stem_count <= TUNING.dense_slot_size
    return word_count <= (TUNING.max_paradigm_words if has_few_stems else TUNING.max_dense_words)


def get_time_factor(word_count: int, state_count: int) -> float:
    """Return the factor on the durations. Only a lexicon of many states improves with time."""
    factor = min(word_count / TUNING.words_per_budget, TUNING.max_time_factor)
    return max(factor, 1) if state_count > TUNING.max_fitted_states else 1
