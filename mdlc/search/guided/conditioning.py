"""Finding the affixes of a large lexicon whose shape a nearby segment predicts.

Among hundreds of short affixes most similar pairs are accidents, and one wrong pair misleads the
rule search in many words. So pairs are grouped into families by their edit, and ranked by the bits
that predicting their shapes would save.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import chain, permutations
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from mdlc.automata.transducer import Longs
from mdlc.encoding.adaptive.spelling import NUCLEUS, find_segment_kinds
from mdlc.encoding.entropy import count_entropy_bits
from mdlc.model.form import BOUNDARY, END, Form
from mdlc.model.table import Table
from mdlc.search.guided.context import SearchContext
from mdlc.search.guided.edits import Edit, align_forms, label_substitution
from mdlc.search.guided.hypothesis import Hypothesis
from mdlc.search.guided.lexicon.slots import Entry
from mdlc.search.guided.tuning import TUNING

_MIN_SITES = 4
ENTRY_BITS = 25.0
"""About what an affix costs in the lexicon, with its transitions."""
_SITE_BITS = 0.05
"""Prefers the direction that rewrites fewer sites, among which there may be homophones."""


class Trigger(IntEnum):
    PREVIOUS_SEGMENT = 0
    NEXT_SEGMENT = 1
    PREVIOUS_NUCLEUS = 2


class Site(NamedTuple):
    """The morphemes of `word` from `start` to `stop`, where each part of a composite counts."""

    word: int
    start: int
    stop: int
    state: str
    piece: Form
    """Their surface shape."""
    neighbour: Form
    """The affix on the side opposite the trigger, with `BOUNDARY` for each nucleus."""
    adjoins_stem: bool
    """On the side of the trigger."""


class Pair(NamedTuple):
    source: Form
    target: Form
    """An affix, or `source` joined to an adjacent affix of one nucleus."""
    sites: list[Site]
    """Those of `target` whose trigger `source` seldom has."""
    source_sites: list[Site]
    gain_bits: float


class Family(NamedTuple):
    """What the pairs that one rule may unify have in common."""

    is_suffix: bool
    edit: str
    trigger: Trigger


class _Affix(NamedTuple):
    is_suffix: bool
    form: Form
    is_joined: bool


type _Sites = dict[Form, list[Site]]
"""By the segment of one `Trigger`."""


def list_affix_families(context: SearchContext, base: Hypothesis) -> list[list[Pair]]:
    """Return the pairs of each family, sorted by descending gain."""
    sites = _list_sites(base, kinds := find_segment_kinds(context.corpus.words, context.table))
    context.add_work(8 * context.segment_count + len(sites) ** 2)
    found: list[tuple[Family, Pair]] = []
    for source, target in permutations(sites, 2):
        if source.is_joined or source.is_suffix != target.is_suffix:
            continue
        if target.is_joined and not _adds_nucleus(source.form, target.form, kinds):
            continue
        if labels := _label_edits(context.table, source.form, target.form):
            pairs = [
                _build_pair(source.form, target.form, *both)
                for both in zip(sites[source], sites[target], strict=True)
            ]
            trigger = max(Trigger, key=lambda trigger: pairs[trigger].gain_bits)
            found += [
                (Family(source.is_suffix, label, trigger), pairs[trigger]) for label in labels
            ]
    families: dict[Family, list[Pair]] = defaultdict(list)
    for family, pair in sorted(found, key=lambda item: (-item[1].gain_bits, item[0])):
        forms = {form for other in families.get(family, ()) for form in other[:2]}
        if pair.gain_bits > 0 and forms.isdisjoint((pair.source, pair.target)):
            families[family].append(pair)
    return list(families.values())


def sum_gains(pairs: Iterable[Pair]) -> float:
    return sum(pair.gain_bits for pair in pairs)


def _adds_nucleus(source: Form, target: Form, kinds: Longs) -> bool:
    cuts = (target[:-1], target[-1]), (target[1:], target[0])
    return any(rest == source and kinds[ord(added)] == NUCLEUS for rest, added in cuts)


def _label_edits(table: Table, source: Form, target: Form) -> frozenset[str]:
    """Return the labels of one insertion or deletion, or those that all substitutions share."""
    if len(source) == len(target):
        edits = (Edit(old, new) for old, new in zip(source, target, strict=True) if old != new)
        labels = [label_substitution(table, edit) for edit in edits]
        return frozenset.intersection(*labels) if labels else frozenset()
    if Levenshtein.distance(source, target) > 1:
        return frozenset()
    ((index, edit),) = align_forms(source, target)
    return frozenset([f"{edit.source}>{edit.result} {index == 0}"])


def iterate_parts(base: Hypothesis) -> Iterator[tuple[list[Entry], list[Form]]]:
    """Yield for each word its entries, with composite ones split, and their surface shapes."""
    for path, surface in zip(base.paths, base.surface_paths, strict=True):
        parts = [(name, part) for name, form in path for part in form.split(BOUNDARY)]
        yield parts, [piece for _, form in surface for piece in form.split(BOUNDARY)]


def _list_sites(base: Hypothesis, kinds: Longs) -> dict[_Affix, list[_Sites]]:
    """Return the sites of each affix, for each `Trigger`."""
    stem_states = set(base.stem_states)
    margins = {symbol: None for symbol, kind in enumerate(kinds) if kind != NUCLEUS}
    nuclei = {symbol: BOUNDARY for symbol, kind in enumerate(kinds) if kind == NUCLEUS}
    sites: dict[_Affix, list[_Sites]] = defaultdict(lambda: [defaultdict(list) for _ in Trigger])
    for word, (parts, pieces) in enumerate(iterate_parts(base)):
        # The last element stands for both edges of the word.
        is_stem = [*(name in stem_states for name, _ in parts), False]
        affixes = [*("" if name in stem_states else part for name, part in parts), END]
        for start, (name, form) in enumerate(parts):
            if not affixes[start]:
                continue
            before, is_suffix = "".join([END, *pieces[:start]]), any(is_stem[:start])
            pair = [
                affix.translate(nuclei) for affix in affixes[start : min(start + 2, len(parts))]
            ]
            is_joinable = len(pair) == 2 and all(pair) and BOUNDARY in pair
            for stop in range(start + 1, start + 2 + is_joinable):
                joined, piece = "".join(affixes[start:stop]), "".join(pieces[start:stop])
                left, right, nucleus = sites[_Affix(is_suffix, joined, joined != form)]
                previous, following = (affixes[i].translate(nuclei) for i in (start - 1, stop))
                site = Site(word, start, stop, name, piece, following, is_stem[start - 1])
                left[before[-1]].append(site)
                nucleus[before.translate(margins)[-1:]].append(site)
                after = "".join([*pieces[stop:], END])
                right[after[0]].append(
                    Site(word, start, stop, name, piece, previous, is_stem[stop])
                )
    return {a: each for a, each in sites.items() if sum(map(len, each[0].values())) >= _MIN_SITES}


def _build_pair(source: Form, target: Form, sources: _Sites, targets: _Sites) -> Pair:
    """Select the sites of `target` in which a rule would have few exceptions.

    The gain is the price of the choice between the shapes. Two morphemes gain less, since their
    other neighbours differ. So do shapes whose trigger is in an affix, which a transition predicts.
    """
    neighbours = _count_neighbours(chain(*targets.values()))
    frequent = {form for form, count in neighbours.items() if 20 * count > neighbours.total()}
    sites, gain_bits = list[Site](), 0.0
    for segment, listed in targets.items():
        members = [site for site in listed if site.piece != source]
        others = sources.get(segment, ())
        exception_count = sum(s.neighbour in frequent and s.piece != target for s in others)
        if (exception_bits := TUNING.tag_bits * exception_count) < 2 * len(members):
            gain_bits -= exception_bits + 2 + _SITE_BITS * len(members)
            sites += members
    source_sites = [site for site in chain(*sources.values()) if site.neighbour in frequent]
    if not (sites and source_sites):
        return Pair(source, target, sites, source_sites, 0)
    counts, source_counts = map(_count_neighbours, (sites, source_sites))
    gain_bits += 2 * sum(count_entropy_bits([counts[form], source_counts[form]]) for form in counts)
    gain_bits -= count_entropy_bits([len(sites), len(source_sites)])
    stem_share = min(
        sum(s.adjoins_stem for s in each) / len(each) for each in (sites, source_sites)
    )
    entry_bits = ENTRY_BITS * len(sites) / neighbours.total() * (gain_bits > 0)
    if sites[0].stop - sites[0].start > 1:
        # Between affixes, the nucleus of a joined target is seldom an inserted one.
        entry_bits *= stem_share
    return Pair(source, target, sites, source_sites, stem_share * gain_bits + entry_bits)


def _count_neighbours(sites: Iterable[Site]) -> Counter[Form]:
    return Counter(site.neighbour for site in sites)
