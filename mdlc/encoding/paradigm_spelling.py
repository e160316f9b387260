"""How the code of a paradigm table spells its morphemes.

The inventory of underlying segments comes first. Each step then says whether the end, a vowel or a
consonant follows, and which segment of the inventory it is. The kind is predicted from the two
kinds before it, for stems and affixes apart, by the estimator of Krichevsky and Trofimov (1981),
and the segment by Laplace's. A stem of an unusual shape therefore costs more than its length alone.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from math import log2

from mdlc.encoding.coder import BitCounter, Coder, Weights
from mdlc.features.prosody import is_prosodic_feature
from mdlc.model.bundle import Spec
from mdlc.model.form import BOUNDARY, Form, segment_form
from mdlc.model.natural_classes import get_major_values
from mdlc.model.table import Table

_END, _VOWEL, _CONSONANT, _BOUNDARY = range(4)


def count_spelling_bits(table: Table, are_stems: Sequence[bool], forms: Sequence[Form]) -> float:
    code_morphemes(counter := BitCounter(), table, are_stems, forms)
    return counter.bits


def estimate_segment_bits(table: Table) -> tuple[float, ...]:
    """Return about what each segment adds to a morpheme, whatever the other morphemes are."""
    weights = [weight for _, weight in _classify_segments(table).values()]
    return tuple(log2((sum(weights) + max(weights)) / weight) for weight in weights)


@lru_cache(maxsize=16)
def _classify_segments(table: Table) -> dict[Form, tuple[int, int]]:
    """Return each segment's kind and weight. A mark of stress or tone costs like a segment."""
    vowels, marked = table.having[get_major_values(table)[0]], 0
    for feature in filter(is_prosodic_feature, table.features):
        marked |= table.having[Spec("+", feature)]
    plain_weight = 1 + len(table.segments) - marked.bit_count()
    return {
        segment_form(row): (
            _VOWEL if vowels >> row & 1 else _CONSONANT,
            1 if marked >> row & 1 else plain_weight,
        )
        for row in range(len(table.segments))
    }


def code_morphemes(
    coder: Coder, table: Table, are_stems: Sequence[bool], forms: Sequence[Form]
) -> list[Form]:
    """The layout function of `forms`. A decoder passes empty ones."""
    used = set().union(*forms)
    classes = {BOUNDARY: (_BOUNDARY, 1)} | _classify_segments(table)
    members: dict[int, list[Form]] = defaultdict(list)
    for segment, (kind, _) in classes.items():
        if coder.code_flag(segment in used):
            members[kind].append(segment)
    weights = {kind: [classes[s][1] for s in segments] for kind, segments in members.items()}
    indices = {s: index for segments in members.values() for index, s in enumerate(segments)}
    kinds = [_END, *sorted(members)]
    counts: dict[tuple[int, int, int], list[int]] = defaultdict(lambda: [1] * len(kinds))
    coded = []
    for is_stem, form in zip(are_stems, forms, strict=True):
        segments, context = "", (int(is_stem), _END, _END)
        while True:
            known, odds = form[len(segments) : len(segments) + 1], counts[context]
            option = kinds.index(classes[known][0]) if known else 0
            option = coder.code_weighted(Weights(odds), option)
            odds[option] += 2
            if (kind := kinds[option]) == _END:
                break
            index = coder.code_weighted(Weights(weights[kind]), indices.get(known, 0))
            segments += members[kind][index]
            weights[kind][index] += classes[segments[-1]][1]
            context = (context[0], context[2], kind)
        coded.append(segments)
    return coded
