"""Minimal pairs, and pairs of similar segments in complementary distribution."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, combinations
from math import log2
from operator import ne
from typing import NamedTuple

from mdlc.automata.garbage_collection import pause_garbage_collection
from mdlc.encoding.numbers import log2_binomial
from mdlc.evaluate.environments import Environment, SiteIndex, find_vowel_value, join_words
from mdlc.model.bundle import Bundle, Spec
from mdlc.model.form import END, Form, segment_form, segment_row
from mdlc.model.table import Table, iterate_rows

MAX_FEATURE_DISTANCE = 5
"""Segments that differ in more features than this are not taken for allophones."""
MAX_GLIDE_DISTANCE = 2
"""The same for a vowel and a consonant, which are nearly always complementary."""
FEATURE_DISTANCE_BITS = 3.0
PAIR_BITS = 1.0
MAX_ENVIRONMENTS = 3
"""How many alternative environments may describe where one allophone occurs."""
ENVIRONMENT_BITS = 2.0
MAX_EXAMPLES = 5

type SegmentPair = tuple[Form, Form]
type NeighbourCounts = Counter[tuple[Form, Form]]
"""How often a segment stands between each left and right neighbour; END is the word edge."""


class MinimalPairs(NamedTuple):
    segments: SegmentPair
    pair_count: int
    examples: list[tuple[Form, Form]]


class Distribution(NamedTuple):
    """One or more pairs of segments in the same complementary distribution."""

    pairs: list[SegmentPair]
    """Each is the elsewhere segment and then the restricted one."""
    environments: list[Environment]
    """Every site of a restricted segment is in one of them, and no site of the others is."""
    choice_bits: float
    """The bits that say which site has which segment, if nothing predicts it."""
    support: float
    """`choice_bits`, less the approximate bits of the environments and of the change."""


@pause_garbage_collection()
def find_minimal_pairs(words: Iterable[Form]) -> list[MinimalPairs]:
    """Return the pairs of segments that distinguish two of `words`, the most frequent first."""
    counts = Counter[SegmentPair]()
    examples: dict[SegmentPair, list[tuple[Form, Form]]] = defaultdict(list)
    remaining, index = sorted(set(words)), 0
    while remaining := [word for word in remaining if len(word) > index]:
        frames: dict[Form, list[Form]] = defaultdict(list)
        for word in remaining:
            frames[word[:index] + word[index + 1 :]].append(word)
        for similar in frames.values():
            for first, second in combinations(similar, 2):
                pair = first[index], second[index]
                counts[pair] += 1
                if counts[pair] <= MAX_EXAMPLES:
                    examples[pair].append((first, second))
        index += 1
    ordered = sorted(counts, key=lambda pair: (-counts[pair], pair))
    return [MinimalPairs(pair, counts[pair], examples[pair]) for pair in ordered]


def count_neighbours(text: Form) -> dict[Form, NeighbourCounts]:
    """Return the environment chart of each segment of `text` (see `join_words`)."""
    charts: dict[Form, NeighbourCounts] = defaultdict(Counter)
    trigrams = Counter(zip(text, text[1:], text[2:], strict=False))
    for (left, segment, right), count in trigrams.items():
        if segment != END:
            charts[segment][left, right] = count
    return dict(charts)


def count_differences(table: Table, first: Form, second: Form) -> int:
    """Return the number of features in which two segments differ."""
    return sum(map(ne, table.rows[segment_row(first)], table.rows[segment_row(second)]))


def find_complementary_pairs(
    table: Table, words: Sequence[Form], candidates: Iterable[SegmentPair] | None = None
) -> list[Distribution]:
    """Return the `candidates` that short environments keep apart, the best supported first.

    By default the candidates are all pairs of similar segments. Pairs that share a change and its
    environments are returned together, and support each other.
    """
    index = SiteIndex(table, join_words(words))
    charts = count_neighbours(index.text)

    def describe_pairs(pairs: Sequence[SegmentPair]) -> Distribution | None:
        both = (_describe_direction(index, each) for each in (pairs, [(b, a) for a, b in pairs]))
        return max(
            filter(None, both),
            key=lambda d: d.support + sum(measure_spread(charts[first]) for first, _ in d.pairs),
            default=None,
        )

    candidates = candidates or _list_candidate_pairs(table, index.text, charts)
    singles = filter(None, (describe_pairs([pair]) for pair in candidates))
    pending = sorted(
        singles, key=lambda single: (len(_list_values(table, single.pairs[0])), -single.support)
    )
    found = []
    while pending:
        group = pending.pop(0)
        for other in list(pending):
            pair = align_pair(table, other.pairs[0], group.pairs)
            joined = pair and describe_pairs([*group.pairs, pair])
            apart = max(group.support, other.support, group.support + other.support)
            if joined and joined.support > apart:
                group = joined
                pending.remove(other)
        found.append(group)
    return sorted(found, key=lambda distribution: -distribution.support)


def _list_values(table: Table, pair: SegmentPair) -> tuple[Spec, ...]:
    """Return the values of the second segment that the first lacks."""
    return table.difference(1 << segment_row(pair[0]), segment_row(pair[1])).specs


def align_pair(table: Table, pair: SegmentPair, group: Sequence[SegmentPair]) -> SegmentPair | None:
    """Return `pair` in the direction in which it shares a changed value with all of `group`."""
    if any(segment in member for member in group for segment in pair):
        return None
    shared = set.intersection(*(set(_list_values(table, member)) for member in group))
    directions = (pair, (pair[1], pair[0]))
    return next(
        (each for each in directions if shared.intersection(_list_values(table, each))), None
    )


def measure_spread(chart: NeighbourCounts) -> float:
    """Return a bonus in bits for the variety of neighbours, which marks the elsewhere segment."""
    lefts, rights = map(set, zip(*chart, strict=True))
    return log2(len(lefts) * len(rights))


def _list_candidate_pairs(
    table: Table, text: Form, charts: Mapping[Form, NeighbourCounts]
) -> list[SegmentPair]:
    """Return the similar pairs that share no pair of neighbours, or no pair of nearest vowels.

    A segment is not paired with one that overlaps with a more similar partner: Spanish [d] is
    complementary with [ɾ] only because it is with [ð], which contrasts with [ɾ].
    """
    tiers = [charts]
    if (vowel_value := find_vowel_value(table)) is not None:
        consonants = map(segment_form, iterate_rows(table.everything & ~table.having[vowel_value]))
        tiers.append(count_neighbours(text.translate(dict.fromkeys(map(ord, consonants)))))

    def is_disjoint(first: Form, second: Form) -> bool:
        return any(
            first in tier and second in tier and tier[first].keys().isdisjoint(tier[second])
            for tier in tiers
        )

    distances: dict[SegmentPair, int] = {}
    partners: dict[Form, dict[Form, int]] = defaultdict(dict)
    for first, second in combinations(sorted(charts), 2):
        features = [spec.feature for spec in _list_values(table, (first, second))]
        is_mixed = vowel_value is not None and vowel_value.feature in features
        limit = MAX_GLIDE_DISTANCE if is_mixed else MAX_FEATURE_DISTANCE
        if len(features) <= limit and is_disjoint(first, second):
            partners[first][second] = partners[second][first] = len(features)
            distances[first, second] = len(features)
    return [
        pair
        for pair, distance in distances.items()
        if all(
            is_disjoint(partner, other)
            for segment, other in (pair, pair[::-1])
            for partner, partner_distance in partners[segment].items()
            if partner_distance < distance
        )
    ]


def _describe_direction(index: SiteIndex, pairs: Sequence[SegmentPair]) -> Distribution | None:
    """Return the environments of the second segment of each of `pairs`, if there are few."""
    sites = [[index.get_sites(1 << segment_row(segment)) for segment in pair] for pair in pairs]
    negative, positive = map(sum, zip(*sites, strict=True))
    choice_bits = sum(log2_binomial((a | b).bit_count(), b.bit_count()) for a, b in sites)
    changes = [_list_values(index.table, pair) for pair in pairs]
    change = Bundle(tuple(dict.fromkeys(chain(*changes))))
    support = choice_bits - FEATURE_DISTANCE_BITS * len(change.specs) - PAIR_BITS * (len(pairs) - 1)
    spell = index.table.spell
    if all(spell(max(pair, key=spell)).startswith(spell(min(pair, key=spell))) for pair in pairs):
        support += FEATURE_DISTANCE_BITS  # The transcriber wrote one as a variety of the other.
    environments: list[Environment] = []
    while positive:
        found = index.find_environments(positive, negative, change)
        if not found or len(environments) == MAX_ENVIRONMENTS:
            return None
        best = max(found, key=lambda e: e.sites.bit_count() / (e.bits + ENVIRONMENT_BITS))
        if found[0].sites == positive and found[0].bits <= 2 * best.bits + ENVIRONMENT_BITS:
            best = found[0]
        environments.append(best)
        support -= best.bits + ENVIRONMENT_BITS
        positive &= ~best.sites
    return Distribution(list(pairs), environments, choice_bits, support)
