"""Guessing which listed morphemes are allomorphs of one morpheme.

Two morphemes of one slot are joined if they are similar and do not contrast, that is, hardly occur
in the same frame of other morphemes. Free variants do share frames, and are recognised by an edit
that recurs. The guesses need not be right, since every result is scored.
"""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import chain
from math import log2

from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extractOne

from mdlc.model.form import Form, segment_form
from mdlc.model.natural_classes import get_major_values
from mdlc.model.table import iterate_rows
from mdlc.search.guided.context import SearchContext
from mdlc.search.guided.edits import (
    Edit,
    count_changed_features,
    describe_edit,
)
from mdlc.search.guided.evidence import (
    Environment,
    build_environment,
    measure_shared_paradigm,
    measure_unpredictability,
    weigh_edits,
)
from mdlc.search.guided.gaps import fill_gaps
from mdlc.search.guided.grouping import Grouping, Unit, list_units
from mdlc.search.guided.hypothesis import Hypothesis
from mdlc.search.guided.portmanteaus import split_portmanteaus
from mdlc.search.guided.similarity import Pair, iterate_similar
from mdlc.search.guided.tuning import TUNING

_MAX_ENVIRONMENTS = 200
_MIN_DENSITY = 0.25
_MIN_PARADIGM_SHARE = 0.3
_MIN_KIND_PAIRS = 4
_MIN_VARIANT_PAIRS = 3
_MAX_VARIANT_FEATURES = 3


def group_allomorphs(context: SearchContext, base: Hypothesis, variant_kinds: int = 0) -> Grouping:
    """Group the units of `base`; also join the `variant_kinds` commonest kinds of free variant."""
    ungrouped = list_units(base)
    grouper = _Grouper(context, ungrouped)
    slots = sorted({unit.slot for unit in grouper.units}, key=lambda s: (s == grouper.stem_slot, s))
    variants: list[Pair] = []
    for slot in slots:
        states = base.slots[slot]
        if fixed := [form for name in states for form in context.fixed_morphemes.get(name, ())]:
            grouper.join_strays(slot, sorted(fixed))
        else:
            variants += grouper.join_complementary(slot)
    has_optional = any(rule.optional for rule in base.grammar.rules)
    known_edits = base.edits if has_optional else []
    has_variants = grouper.join_variants(variants, variant_kinds, known_edits)
    leaders = list(map(grouper.find_leader, range(len(grouper.units))))
    has_variants |= bool(context.fixed_morphemes)
    grouping = replace(ungrouped, leaders=leaders, has_variants=has_variants)
    if not grouper.is_dense or context.fixed_morphemes:
        return grouping
    return fill_gaps(split_portmanteaus(grouping, context.corpus.words), context.corpus.words)


class _Grouper:
    def __init__(self, context: SearchContext, ungrouped: Grouping) -> None:
        self.context, self.stem_slot = context, ungrouped.stem_slot
        self.units, self.sequences = ungrouped.units, ungrouped.sequences
        self.parents, self.is_dense = ungrouped.leaders, ungrouped.is_dense
        self.tolerance = context.random.random()
        """A wrong pair of affixes misleads in many words, so the strictness varies by call."""
        vowel_rows = iterate_rows(context.table.having[get_major_values(context.table)[0]])
        self.vowels = frozenset(map(segment_form, vowel_rows))
        self.environments: dict[int, list[Environment]] = {}
        self.words: list[list[int]] = [[] for _ in self.units]
        for word, sequence in enumerate(self.sequences):
            for unit in sequence:
                self.words[unit].append(word)

    def find_leader(self, unit: int) -> int:
        while self.parents[unit] != unit:
            unit = self.parents[unit]
        return unit

    def _join_groups(self, first: int, second: int) -> int:
        """Join two groups under the leader that has more words, and return it."""
        leaders = self.find_leader(first), self.find_leader(second)
        follower, leader = sorted(leaders, key=lambda unit: len(self.words[unit]))
        self.parents[follower] = leader
        return leader

    def join_strays(self, slot: int, fixed_forms: list[Form]) -> None:
        """Give each unit that is not among `fixed_forms` the nearest of them as its leader."""
        indices = {unit: index for index, unit in enumerate(self.units) if unit.slot == slot}
        for (_, form), index in list(indices.items()):
            nearest = extractOne(form, fixed_forms, scorer=Levenshtein.distance)
            leader = Unit(slot, nearest[0] if nearest else form)
            if indices.setdefault(leader, len(self.units)) == len(self.units):
                self.parents.append(len(self.units))
                self.units.append(leader)
                self.words.append([])
            self.parents[index] = indices[leader]

    def join_complementary(self, slot: int) -> list[Pair]:
        """Join the units of `slot` that do not contrast; return the other near pairs."""
        members = self._sample_members(slot)
        frames = self._list_frames(members)
        frame_sizes = Counter(frame for unit in members for frame in frames[unit])
        # The overlap of two units that take frames independently is this times their sizes.
        overlap_rate = sum(n * (n - 1) for n in frame_sizes.values()) / frame_sizes.total() ** 2

        def do_contrast(first: int, second: int) -> bool:
            expected = overlap_rate * len(frames[first]) * len(frames[second])
            limit = min(expected / 4, len(frames[first]) / 8, len(frames[second]) / 8)
            return len(frames[first] & frames[second]) > limit

        forms = {unit: self.units[unit].form for unit in members}
        pairs = list(iterate_similar(self.context, forms, self.is_dense))
        expected = [overlap_rate * len(frames[p.first]) * len(frames[p.second]) for p in pairs]
        observed = [len(frames[pair.first] & frames[pair.second]) for pair in pairs]
        weights = weigh_edits(
            (self._label_edits(pair), overlap, count)
            for pair, overlap, count in zip(pairs, expected, observed, strict=True)
            if len(pair.edits) <= 2
        )
        # The more morphemes a slot has, the more of them are similar by chance.
        min_weight = TUNING.edit_weight_factor * log2(len(members) / TUNING.dense_slot_size)
        contrasting, ranked = [], []
        unrelated = self._find_unrelated(pairs, frames) if slot == self.stem_slot else set()
        # Where paradigms are sparse, free variants share far more frames than chance predicts.
        density = frame_sizes.total() / (len(members) * len(frame_sizes))
        min_excess = 0 if density > _MIN_DENSITY else 3
        for pair, overlap, count in zip(pairs, expected, observed, strict=True):
            if do_contrast(pair.first, pair.second):
                if len(pair.edits) <= 2 and count >= min_excess * max(overlap, 0.5):
                    contrasting.append(pair)
                continue
            weight = min(weights.get(label, 0) for label in self._label_edits(pair))
            evidence = 0.2 * log2(overlap + 0.03) + 0.15 * log2(max(weight, 0) + 0.1)
            length = max(len(self.units[pair.first].form), len(self.units[pair.second].form))
            excess = pair.distance - 0.4 * length - min(evidence, 0.5)
            if slot == self.stem_slot:
                is_plausible = excess <= 1.1 and (min_weight <= 0 or weight >= min_weight)
                is_plausible &= (pair.first, pair.second) not in unrelated
            else:
                is_plausible = excess <= 1.1 * self.tolerance and self._is_conditioned(pair)
            if is_plausible:
                if not self.is_dense:
                    # Rare shapes of two affixes do not contrast either, so common ones go first.
                    excess -= 0.15 * log2(max(overlap, 1))
                ranked.append((excess + self.context.random.uniform(0, 0.3), pair))
        for _, pair in sorted(ranked):
            first, second = self.find_leader(pair.first), self.find_leader(pair.second)
            if first != second and not do_contrast(first, second):
                frames[self._join_groups(first, second)] = frames[first] | frames[second]
        return contrasting

    def _find_unrelated(
        self, pairs: list[Pair], frames: dict[int, set[tuple[int, ...]]]
    ) -> set[tuple[int, int]]:
        """Return the pairs of stems that seem to be of two inflection classes.

        No third stem has the frames of both, and no other such pair has their kind of edit.
        """
        if not self.is_dense:
            return set()
        rows = {unit: row for row, unit in enumerate(frames)}
        shares = measure_shared_paradigm(list(frames.values()))
        kinds = {
            (pair.first, pair.second): tuple(
                describe_edit(self.context.table, Edit(*sorted(edit))) for _, edit in pair.edits
            )
            for pair in pairs
            if shares[rows[pair.first], rows[pair.second]] < _MIN_PARADIGM_SHARE
        }
        counts = Counter(kinds.values())
        return {pair for pair, kind in kinds.items() if counts[kind] < _MIN_KIND_PAIRS}

    def _label_edits(self, pair: Pair) -> set[tuple[frozenset[Form], bool, bool]]:
        """Return the segments of each edit, and whether it is initial and final."""
        length = len(self.units[pair.first].form)
        return {
            (frozenset(edit), index == 0, index >= length - bool(edit.source))
            for index, edit in pair.edits
        }

    def _is_conditioned(self, pair: Pair) -> bool:
        """Return whether the sounds around two affixes may decide between them."""
        # An opaque rule has no surface condition, but full paradigms show the lack of contrast.
        if self.is_dense and pair.distance < 2 * self.tolerance + 0.9 * all(pair.edits[0][1]):
            return True
        first, second = map(self._list_environments, (pair.first, pair.second))
        if min(len(first), len(second)) < TUNING.min_tested_words:
            return self.is_dense
        self.context.add_work(5 * (len(first) + len(second)))
        return measure_unpredictability(first, second) <= 0.2 + 0.3 * self.tolerance

    def _list_environments(self, unit: int) -> list[Environment]:
        if unit not in self.environments:
            words, self.environments[unit] = self.words[unit], []
            for word in words[:: 1 + len(words) // _MAX_ENVIRONMENTS]:
                forms = [self.units[other].form for other in self.sequences[word]]
                index = self.sequences[word].index(unit)
                before, after = "".join(forms[:index]), "".join(forms[index + 1 :])
                self.environments[unit].append(build_environment(before, after, self.vowels))
        return self.environments[unit]

    def join_variants(self, pairs: list[Pair], kind_count: int, known: list[Edit]) -> bool:
        """Join the `pairs` of `kind_count` well supported kinds of edit; return whether any exist.

        Pairs that differ only by `known` edits need no support, and are joined besides those.
        """
        table, by_kind = self.context.table, defaultdict[tuple[str, bool], list[Pair]](list)
        for pair in pairs if kind_count or known else ():
            # A second edit, of one feature, may be another rule's response to the first.
            (index, edit), *others = sorted(pair.edits, key=lambda item: all(item[1]))
            if others and (all(edit) or count_changed_features(table, others[0][1]) != 1):
                continue
            is_final = index >= len(self.units[pair.first].form) - bool(edit.source)
            label = describe_edit(table, Edit(*sorted(edit)))
            if is_final and not all(edit):
                label = "vowel" if self.vowels.intersection(edit) else "consonant"
            if count_changed_features(table, edit) <= _MAX_VARIANT_FEATURES:
                by_kind[label, is_final and not all(edit)].append(pair)
        matchings = list(map(self._match_variants, by_kind.values()))
        supports = [self._weigh_matching(matching) for matching in matchings]
        best = sorted(range(len(supports)), key=supports.__getitem__, reverse=True)[:kind_count]
        joined = [p for i in best if supports[i] > 0.7 * max(supports) for p in matchings[i]]
        known_edits = set(map(frozenset, known))
        joined += [
            pair
            for pair in chain(*matchings)
            if all(frozenset(edit) in known_edits for _, edit in pair.edits)
        ]
        for pair in joined:
            self._join_groups(pair.first, pair.second)
        return bool(joined)

    def _match_variants(self, pairs: list[Pair]) -> list[Pair]:
        """Give each unit at most one partner, preferring single and common edits."""
        edit_counts = Counter(frozenset(pair.edits[0][1]) for pair in pairs)
        matching, matched = [], set[int]()
        for pair in sorted(
            pairs, key=lambda p: (len(p.edits), -edit_counts[frozenset(p.edits[0][1])])
        ):
            if matched.isdisjoint(units := (pair.first, pair.second)):
                matched.update(units)
                matching.append(pair)
        return matching

    def _weigh_matching(self, matching: list[Pair]) -> float:
        """Return a noisy measure of the evidence for free variation, or 0 if it is too little."""
        pairs = [pair for pair in matching if len(pair.edits) == 1]
        has_affix = any(self.units[pair.first].slot != self.stem_slot for pair in pairs)
        weight = self.context.random.uniform(0.3, 1) * sum(
            log2(3 + min(len(self.words[pair.first]), len(self.words[pair.second])))
            / len(pair.edits) ** 2
            for pair in matching
        )
        return weight if len(pairs) + has_affix >= _MIN_VARIANT_PAIRS else 0

    def _sample_members(self, slot: int) -> list[int]:
        """Ranges sorted by either end keep the allomorphs together that differ at the other."""
        members = [index for index, unit in enumerate(self.units) if unit.slot == slot]
        if len(members) <= TUNING.max_compared_morphemes:
            return members
        sample: list[int] = []
        for direction, share in ((1, 0.7), (-1, 0.3)):
            ordered = sorted(members, key=lambda index: self.units[index].form[::direction])
            start = int(self.context.random.integers(len(members)))
            sample += (ordered * 2)[start : start + int(share * TUNING.max_compared_morphemes)]
        return list(dict.fromkeys(sample))

    def _list_frames(self, members: list[int]) -> dict[int, set[tuple[int, ...]]]:
        """Return for each unit the sequences of groups around it, with -1 in its own position."""
        leaders = list(map(self.find_leader, range(len(self.units))))
        self.context.add_work(8 * sum(len(self.words[unit]) for unit in members))
        return {
            unit: {
                tuple([-1 if other == unit else leaders[other] for other in self.sequences[word]])
                for word in self.words[unit]
            }
            for unit in members
        }
