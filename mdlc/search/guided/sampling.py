"""Choosing the words that one rule search sees."""

from collections import Counter, defaultdict

from mdlc.model.form import Form
from mdlc.search.guided.context import SearchContext
from mdlc.search.guided.grouping import Grouping
from mdlc.search.guided.hypothesis import Hypothesis

_MIN_STEM_WORDS = 6
"""The words of one stem that a sample takes, if the stem has as many."""
_PLAIN_STEM_WORDS = 2
"""The same for a stem of one shape in a sparse corpus, where more stems give more contexts."""
_MIN_SHAPE_WORDS = 2
_MIN_ALLOMORPH_WORDS = 10
"""In a large corpus a rare allomorph can repay a rule, and must do so in the sample too."""


def sample_words(
    context: SearchContext, base: Hypothesis, grouping: Grouping, size: int
) -> list[int]:
    words = _sample_by_stem(context, grouping, size)
    if grouping.has_variants or any(rule.optional for rule in base.grammar.rules):
        return words
    # Words that share a sequence only by a wrong guess must not license an optional rule.
    return sorted({grouping.get_groups(word): word for word in words}.values())


def _sample_by_stem(context: SearchContext, grouping: Grouping, size: int) -> list[int]:
    """Return word indices, stem by stem; stems with several allomorphs get up to half of them."""
    word_count = len(grouping.sequences)
    if word_count <= size:
        return list(range(word_count))
    by_stem: dict[int, list[int]] = defaultdict(list)
    for word in context.random.permutation(word_count).tolist():
        stems = (
            u for u in grouping.sequences[word] if grouping.units[u].slot == grouping.stem_slot
        )
        by_stem[grouping.leaders[next(stems, 0)]].append(word)
    alternating = {leader for unit, leader in enumerate(grouping.leaders) if leader != unit}
    limit, plain_limit = (
        max(n, size // len(by_stem)) for n in (_MIN_STEM_WORDS, _PLAIN_STEM_WORDS)
    )
    is_dense = grouping.is_dense
    words: list[int] = []
    for eligible, share in ((alternating, 0.5), (by_stem.keys(), 1)):
        for stem in [stem for stem in by_stem if stem in eligible]:
            if len(words) < share * size:
                count = limit if is_dense or stem in alternating else plain_limit
                words += _put_new_shapes_first(grouping, by_stem.pop(stem))[:count]
    if is_dense:
        missing = _list_missing_shapes(grouping, words, set(grouping.leaders), _MIN_SHAPE_WORDS)
        return sorted(words + missing[: size // 10])
    missing = _list_missing_shapes(grouping, words, alternating, _MIN_ALLOMORPH_WORDS)
    return sorted(words + missing[: size // 3])


def _list_missing_shapes(
    grouping: Grouping, words: list[int], leaders: set[int], min_count: int
) -> list[int]:
    """Return other words, so that each shape of an affix in `leaders` has `min_count` if it can."""
    sampled, added, counts = set(words), [], Counter[tuple[int, Form]]()
    affixes = {leader for leader in leaders if grouping.units[leader].slot != grouping.stem_slot}
    for word in sorted(range(len(grouping.sequences)), key=lambda word: word not in sampled):
        pairs = zip(grouping.get_groups(word), grouping.list_pieces(word), strict=True)
        shapes = [pair for pair in pairs if pair[0] in affixes]
        if word in sampled or any(counts[shape] < min_count for shape in shapes):
            counts.update(shapes)
            added += [word] * (word not in sampled)
    return added


def _put_new_shapes_first(grouping: Grouping, words: list[int]) -> list[int]:
    """Reorder the words of one stem, since a rare allomorph may be all the evidence for a rule."""
    ranks, counts = {}, Counter[Form]()
    for word in words:
        pieces = grouping.list_pieces(word)
        units = map(grouping.units.__getitem__, grouping.sequences[word])
        shapes = (
            p for p, unit in zip(pieces, units, strict=True) if unit.slot == grouping.stem_slot
        )
        ranks[word] = counts[shape := "".join(shapes)]
        counts[shape] += 1
    return sorted(words, key=lambda word: min(ranks[word], 2))
