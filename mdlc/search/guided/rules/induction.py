"""The best rules for one change at one level of the cascade."""

from dataclasses import replace
from functools import lru_cache
from math import inf
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlc.automata.transducer import Floats, Longs
from mdlc.model.bundle import Bundle, Item, Mark, OneOf, Spec, Star
from mdlc.model.form import FIRST
from mdlc.model.grammar import Metric
from mdlc.model.natural_classes import get_major_values, get_segment_bundle
from mdlc.model.rule import Rule
from mdlc.model.table import Table, iterate_rows
from mdlc.search.guided.rules import rewriting, sites
from mdlc.search.guided.rules.evaluation import (
    Evaluator,
    Hypothesis,
    PackedRule,
    count_weighted_rule_bits,
)
from mdlc.search.guided.rules.losses import FORM_PRICE, INDEL_DISTANCE, Prices
from mdlc.search.guided.rules.packing import has_default_syllables
from mdlc.search.guided.rules.settings import SETTINGS
from mdlc.search.guided.rules.sites import Beam, SiteTable, collect_sites, search_conjunctions
from mdlc.search.guided.rules.templates import (
    FOCUS,
    SLOTS,
    Restriction,
    Slot,
    Template,
    Tier,
    build_rule,
)

_MAX_SITES = 1 << 16
_BEAM_STEPS_PER_WORK = 12
_MIN_CANDIDATE_GAIN = 0.1
"""In bits; above any difference of tie-breakers."""
_SKIPPING_SLOTS = sum(1 << i for i, s in enumerate(SLOTS) if s.frame not in (None, Tier.SEGMENTS))
_GAP_SLOTS = sum(1 << i for i, s in enumerate(SLOTS) if s.is_gap)


class _LiteralTable(NamedTuple):
    restrictions: list[Restriction]
    members: NDArray[np.float32]
    literal_bits: Floats
    slot_bits: Floats


@lru_cache(maxsize=8)
def _build_literals(table: Table, metric: Metric) -> _LiteralTable:
    """List the classes that a slot can be restricted to, and ask the code for their prices."""
    anything = Bundle()
    vowel, consonant = (Bundle((value,)) for value in get_major_values(table))

    def count_bits(*items: Item) -> float:
        probe, empty = Rule(anything, None, items), Rule(anything, None)
        bits = count_weighted_rule_bits(table, metric, probe)
        return bits - count_weighted_rule_bits(table, metric, empty)

    values: dict[int, Bundle] = {}
    for spec in (*vowel.specs, *consonant.specs, *table.having):
        if 0 < table.having[spec] < table.everything:
            values.setdefault(table.having[spec], Bundle((spec,)))
    segments = [get_segment_bundle(table, row) for row in range(len(table.rows))]
    items: list[tuple[Restriction, Item]] = [(Restriction(None, True), Mark.EDGE)]
    items += [(Restriction(bundle.specs), bundle) for bundle in (*values.values(), *segments)]
    items += [(Restriction(b.specs, True), OneOf(((b,), (Mark.EDGE,)))) for b in values.values()]
    members = np.zeros((FIRST + len(table.rows), len(items)), np.float32)
    for column, ((specs, has_edge), _) in enumerate(items):
        members[rewriting.EDGE_SYMBOL, column] = has_edge
        rows = () if specs is None else iterate_rows(table.matching(Bundle(specs)))
        members[[FIRST + row for row in rows], column] = 1
    item_bits = np.array([count_bits(item) - count_bits(vowel) for _, item in items])
    has_edge = members[rewriting.EDGE_SYMBOL] > 0
    literal_bits, slot_bits = np.tile(item_bits, (len(SLOTS), 1)), np.zeros(len(SLOTS))
    for index, slot in enumerate(SLOTS):
        if isinstance(mark := slot.tier.value, Mark):
            is_allowed = mark is Mark.BOUNDARY or has_default_syllables(table)
            literal_bits[index] = inf
            literal_bits[index, 0] = count_bits(mark) if is_allowed else inf
        elif slot.tier is Tier.CROSSINGS:
            literal_bits[index] = inf
            literal_bits[index, 0] = count_bits(Mark.BOUNDARY, Star(consonant))
        elif slot.side == FOCUS:
            literal_bits[index, has_edge] = inf
        elif slot.tier is Tier.SEGMENTS:
            slot_bits[index] = count_bits(vowel)
        else:
            slot_bits[index] = count_bits(vowel, Star(consonant))
            literal_bits[index, 1:][has_edge[1:]] = inf
    return _LiteralTable(
        [restriction for restriction, _ in items], members, literal_bits, slot_bits
    )


def _get_required_slots(slot: Slot) -> int:
    """Return the mask of `slot` and of the slots that must be spelled to reach it."""
    count = slot.depth + (slot.tier is Tier.CROSSINGS)
    between = [Slot(slot.side, slot.frame or slot.tier, depth) for depth in range(count)]
    return sum(1 << SLOTS.index(other) for other in (slot, *between))


def _get_conflicting_slots(slot: Slot) -> int:
    """Return the mask of the slots that count another tier on the same side."""
    return sum(
        1 << index
        for index, other in enumerate(SLOTS)
        if other.side == slot.side and slot.frame and other.frame not in (None, slot.frame)
    )


class RuleInducer:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        task = evaluator.task
        self._literals = _build_literals(task.table, task.metric)
        self._slots = np.array(list(map(self._pack_slot, SLOTS)), np.int64)
        self._sites = np.empty((_MAX_SITES, sites.FIRST_SLOT + len(SLOTS)), np.int32)
        capacity = (1 + SETTINGS.max_candidates) * len(evaluator.candidates)
        self._candidates = np.empty((capacity, sites.NEW_ERRORS + 1))
        self._matched_sites = np.empty((2, SETTINGS.beam_width, _MAX_SITES), np.int32)

    def _pack_slot(self, slot: Slot) -> list[int]:
        vowel, consonant = get_major_values(self._evaluator.task.table)
        counted: dict[Tier, tuple[Spec, ...]] = {Tier.SEGMENTS: (), Tier.CONSONANTS: (consonant,)}
        opcodes = {
            Tier.BOUNDARIES: rewriting.BOUNDARY,
            Tier.SYLLABLE_EDGES: rewriting.SYLLABLE,
            Tier.CROSSINGS: sites.CROSSING,
        }
        return [
            slot.side,
            opcodes.get(slot.tier, rewriting.SEGMENT),
            self._evaluator.packer.pack_class(Bundle(counted.get(slot.tier, (vowel,)))),
            slot.depth,
            _get_required_slots(slot),
            _get_conflicting_slots(slot),
        ]

    def select_source_affixes(
        self, hypothesis: Hypothesis, template: Template, level: int
    ) -> Longs:
        """Return forms in which each affix suits the change of `template`, made at its best sites.

        With other affixes, a general rule would seem to do harm.
        """
        evaluator, forms = self._evaluator, hypothesis.forms.copy()
        if (general := self._pack_template(template)) is None:
            return forms
        affixes, prices = np.array(evaluator.alternating_affixes), evaluator.uncapped_prices
        table = self._collect_sites(hypothesis, general, level, affixes, prices, self._slots[:0])
        (rows, first), best_gain = evaluator.candidate_table, 0.0
        indices = table.candidates[:, [sites.STEM, sites.ROW]].astype(np.int64).tolist()
        for (affix, row), gain in zip(indices, table.candidates[:, sites.GAIN], strict=True):
            if row < first[affix]:
                best_gain = gain
            elif gain > best_gain + _MIN_CANDIDATE_GAIN:
                best_gain, forms[affix, FORM_PRICE:] = gain, rows[row, FORM_PRICE:]
        return forms

    def induce_rules(
        self, hypothesis: Hypothesis, template: Template, level: int, bound: float, random: Random
    ) -> list[Rule]:
        """Return the best rules to insert at `level`, if their estimates are near `bound`.

        The bits of `hypothesis` may be those of other forms, which the rule then has to beat.
        """
        evaluator = self._evaluator
        table, prices = evaluator.task.table, evaluator.prices
        if (general := self._pack_template(template)) is None:
            return []
        stems, slots = evaluator.stems, self._slots
        site_table = self._collect_sites(hypothesis, general, level, stems, prices, slots)
        weights, current_bits = _compute_site_weights(
            site_table, prices, evaluator.words.site_bits if template.is_optional else None
        )
        total_gain = float(weights[:, 0].sum())
        if total_gain <= 0:
            return []
        beam = self._build_beam(
            site_table, weights, template, evaluator.count_cascade_bits((general,)), random
        )
        work = search_conjunctions(site_table, beam, prices, total_gain)
        evaluator.add_work(8 * SETTINGS.python_work + work // _BEAM_STEPS_PER_WORK)
        current_bits = min(current_bits, float(hypothesis.stem_bits.sum()))
        totals = beam.scores[:, :, sites.TOTAL_BITS]
        rules: dict[Rule, None] = {}
        # The beam underestimates what a rule gains in words with several errors.
        bound = current_bits + max(bound - hypothesis.bits, (bound - hypothesis.bits) / 2)
        for node in np.argsort(totals, axis=None, kind="stable")[: 2 * SETTINGS.verified_rules]:
            depth, bucket = divmod(int(node), totals.shape[1])
            if totals[depth, bucket] < bound and len(rules) < SETTINGS.verified_rules:
                rules[build_rule(table, template, self._trace_literals(beam, depth, bucket))] = None
        return list(rules)

    def _pack_template(self, template: Template) -> PackedRule | None:
        rule = build_rule(self._evaluator.task.table, replace(template, is_optional=False))
        return self._evaluator.pack_rule(rule)

    def _collect_sites(
        self,
        hypothesis: Hypothesis,
        rule: PackedRule,
        level: int,
        morphemes: Longs,
        prices: Prices,
        slots: Longs,
    ) -> SiteTable:
        evaluator = self._evaluator
        evaluator.add_work(2 * SETTINGS.python_work)
        derivations = evaluator.build_derivations(hypothesis.cascade, hypothesis.forms, prices)
        table = SiteTable(slots, self._sites, self._candidates)
        site_count, candidate_count = collect_sites(
            derivations, morphemes, *evaluator.candidate_table, table, rule.offset, level
        )
        return SiteTable(slots, self._sites[:site_count], self._candidates[:candidate_count])

    def _build_beam(
        self,
        table: SiteTable,
        weights: NDArray[np.float32],
        template: Template,
        rule_bits: float,
        random: Random,
    ) -> Beam:
        literals, evaluator = self._literals, self._evaluator
        literal_bits = literals.literal_bits * evaluator.rule_weight
        if random.random() < SETTINGS.seed_site_share:
            gains = weights[:, 0].cumsum()
            seed = min(int(gains.searchsorted(random.random() * gains[-1])), len(gains) - 1)
            literal_bits[literals.members[table.sites[seed, sites.FIRST_SLOT :]] == 0] = inf
        share = SETTINGS.ignored_slot_share
        literal_bits[[slot.side != FOCUS and random.random() < share for slot in SLOTS]] = inf
        shape = (SETTINGS.max_literals + 1, SETTINGS.beam_width)
        nodes = np.zeros((*shape, sites.SITE_COUNT + 1), np.int64)
        scores = np.zeros((*shape, sites.TOTAL_BITS + 1))
        scores[:, :, sites.TOTAL_BITS] = inf
        scores[0, 0, sites.RULE_BITS], scores[0, 0, sites.RANK] = rule_bits, 1
        nodes[0, 0, sites.SITE_COUNT] = len(table.sites)
        for slot, _ in template.required:
            if slot.tier is Tier.DISTANT:
                literal_bits[[other.side == slot.side for other in SLOTS]] = inf
            else:
                nodes[0, 0, sites.OPEN_SLOTS] |= _get_required_slots(slot)
        self._matched_sites[0, 0, : len(table.sites)] = np.arange(len(table.sites))
        symbol_count, class_count = literals.members.shape
        return Beam(
            weights,
            literals.members,
            literal_bits,
            literals.slot_bits * evaluator.rule_weight,
            nodes,
            scores,
            self._matched_sites,
            np.zeros((len(SLOTS), symbol_count, 2), np.float32),
            np.zeros((2, class_count), np.float32),
            _SKIPPING_SLOTS,
            _GAP_SLOTS,
            template.is_optional,
        )

    def _trace_literals(
        self, beam: Beam, depth: int, bucket: int
    ) -> list[tuple[Slot, Restriction]]:
        literals = []
        for nodes in beam.nodes[depth:0:-1]:
            node = nodes[bucket].tolist()
            literals.append(
                (SLOTS[node[sites.SLOT]], self._literals.restrictions[node[sites.CLASS]])
            )
            bucket = node[sites.PARENT]
        return literals


def _compute_site_weights(
    table: SiteTable, prices: Prices, site_bits: Floats | None
) -> tuple[NDArray[np.float32], float]:
    """Share each stem's gain among its useful sites, and price the harmful ones.

    Return those weights, which guide the beam, and the bits of the stems as they are. Under an
    optional rule each site costs `site_bits`, and a harmful one stays unchanged.
    """
    stems, _, form_bits, errors, gains, _ = table.candidates.T
    is_current = np.diff(stems, prepend=-1) != 0
    losses = np.minimum(prices.exception * errors, prices.allomorph + prices.excess_error * errors)
    groups = is_current.cumsum() - 1
    shares = 1 / np.bincount(groups)[groups]
    is_gain = gains > _MIN_CANDIDATE_GAIN
    gain_shares = gains * is_gain / np.maximum(np.bincount(groups, is_gain), 1)[groups]
    candidates, deltas = table.sites[:, sites.CANDIDATE], table.sites[:, sites.DELTA]
    savings = np.maximum(-deltas, 0)
    total_savings = np.maximum(np.bincount(candidates, savings, len(stems)), 1)
    weights = np.empty((len(deltas), 2), np.float32)
    weights[:, 0] = savings * (gain_shares / total_savings)[candidates]
    error_bits = min(prices.exception, prices.allomorph)
    weights[:, 1] = np.clip(deltas / INDEL_DISTANCE, 0, 1) * error_bits * shares[candidates]
    if site_bits is not None:
        weights[:, 1] = site_bits[table.sites[:, sites.WORD]] * shares[candidates]
        deltas[deltas > 0] = 0
    return weights, float((form_bits + losses)[is_current].sum())
