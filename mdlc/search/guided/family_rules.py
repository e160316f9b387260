"""Finding rules for one family of allomorphs, and applying them to a large lexicon.

The rule search sees a sample of the words. Its rules are then run on all of them, and the words
that they break join the sample.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, count
from math import sqrt
from operator import attrgetter
from statistics import mode
from typing import NamedTuple

from mdlc.encoding.entropy import count_entropy_bits
from mdlc.evaluate.surfaces import derive_outputs
from mdlc.model.form import BOUNDARY, Form
from mdlc.model.lexicon import Morpheme
from mdlc.model.rule import Rules
from mdlc.search.guided.alternations import run_rule_search
from mdlc.search.guided.conditioning import Pair, Site
from mdlc.search.guided.context import SearchContext
from mdlc.search.guided.hypothesis import Hypothesis
from mdlc.search.guided.lexicon.candidates import (
    build_path_hmm,
    clean_form,
    list_exception_versions,
)
from mdlc.search.guided.lexicon.fitting import find_missed_words, prune_lexicon
from mdlc.search.guided.lexicon.slots import Entry, Path
from mdlc.search.guided.rule_fitting import name_rules
from mdlc.search.guided.rules import task

_MIN_NET_BITS = 30.0
"""An analysis whose estimated gain is less is not scored."""
_RULE_DISCOUNT = 0.96
"""The factor on the priority for each rule, so that one general rule wins a near tie."""
_MAX_LOSS_RATIO = 1.6
"""Until the states are merged, new rules may lose this many times their estimated gain."""
_MAX_REMNANT_RATIO = 0.5
_MERGING_BITS, _CHANCE_BITS = 0.3, 10.0
"""What two entries of one morpheme may lose by sharing a state: for each token, and by chance."""
_SEARCH_COUNT = 3
_SEARCH_SECONDS = 0.4
_SAMPLE_SIZE = 150
"""A sample has about this many words with a target, as many with a source, and as many others."""
_ERROR_BITS = 6.0
"""The price of a word of the sample that the rules do not derive."""
_EXCEPTION_BITS = 4.0
"""The estimated price of a broken word; many may share one tagged morpheme."""

type _Link = tuple[Entry, bool, str]
"""An entry, whether the adjacent state follows it, and the name of that state."""


class FamilyAnalysis(NamedTuple):
    rules: Rules
    paths: dict[int, Path]
    """By word, the path that replaces its old one."""
    broken: list[int]
    """The words that `rules` derive from neither their new path nor their old one."""
    gain_bits: float
    """An estimate that leaves `broken` out."""

    @property
    def net_bits(self) -> float:
        return self.gain_bits - _EXCEPTION_BITS * len(self.broken)

    @property
    def priority(self) -> float:
        return self.net_bits * _RULE_DISCOUNT ** len(self.rules)


def analyse_family(
    context: SearchContext, base: Hypothesis, pairs: list[Pair]
) -> FamilyAnalysis | None:
    """Return rules that derive targets of `pairs` from their sources, if they may save bits."""
    old_paths, new_paths = dict(enumerate(base.paths)), _replace_targets(base, pairs)
    regular = _select_derived(context, base.grammar.rules, old_paths)

    def evaluate_rules(new_rules: Rules) -> FamilyAnalysis:
        rules = (*new_rules, *base.grammar.rules)
        paths = _select_derived(context, rules, new_paths)
        others = {word: path for word, path in regular.items() if word not in paths}
        broken = sorted(others.keys() - _select_derived(context, rules, others))
        gain_bits = sum(
            pair.gain_bits * (sum(site.word in paths for site in pair.sites) / len(pair.sites)) ** 2
            for pair in pairs
        )
        gain_bits -= sum(context.code.count_rule_bits(rule, context.table) for rule in new_rules)
        return FamilyAnalysis(rules, paths, broken, gain_bits)

    def sample_words(words: Iterable[int], size: float) -> list[int]:
        sample: list[int] = context.random.permutation(list(words))[: int(size)].tolist()
        return sample

    changed = (word for word in regular if base.surface_paths[word] != old_paths[word])
    sample = sample_words(regular, 2 * _SAMPLE_SIZE / 3) + sample_words(changed, _SAMPLE_SIZE / 3)
    for pair in pairs:
        share = sqrt(pair.gain_bits) / sum(sqrt(other.gain_bits) for other in pairs)
        for sites in (pair.sites, pair.source_sites):
            sample += sample_words((site.word for site in sites), 2 + share * _SAMPLE_SIZE)
    analyses = [evaluate_rules(())]
    for _ in range(_SEARCH_COUNT):
        paths = {word: new_paths.get(word, regular[word]) for word in sample if word in regular}
        rules = _search_rules(context, base, paths)
        # The other rules may only patch exceptions, which are cheaper as tags.
        subsets = dict.fromkeys([rules, *((rule,) for rule in rules[:3])])
        analyses.append(last := max(map(evaluate_rules, subsets), key=attrgetter("priority")))
        if last.gain_bits <= _MIN_NET_BITS or last.net_bits > 0.9 * last.gain_bits:
            break
        sample += sample_words(last.broken, _SAMPLE_SIZE / 4)
    best = max(analyses, key=attrgetter("priority"))
    return best if best.net_bits > _MIN_NET_BITS else None


def _replace_targets(base: Hypothesis, pairs: list[Pair]) -> dict[int, Path]:
    """Return by word the path that has the source at each site of `pairs`."""
    changes: dict[int, dict[int, Entry]] = defaultdict(dict)
    for pair in pairs:
        states = _match_states(pair)
        for site in pair.sites:
            state = states[site.state]
            changes[site.word][site.stop - 1] = state, ""
            changes[site.word][site.start] = state, pair.source

    def replace_entries(path: Path, changed: dict[int, Entry]) -> Iterator[Entry]:
        indices = count()
        for state, form in path:
            parts = [changed.get(next(indices), (state, part)) for part in form.split(BOUNDARY)]
            if joined := clean_form(BOUNDARY.join([part for _, part in parts])):
                yield state if parts[1:] else parts[0][0], joined

    return {word: tuple(replace_entries(base.paths[word], changes[word])) for word in changes}


def _match_states(pair: Pair) -> dict[str, str]:
    """Return for each state of the target the state of the source with the most alike neighbours.

    If none is alike, the target is a homophone of the source's allomorph, and keeps its state.
    """
    sources, targets = map(_count_neighbours_by_state, (pair.source_sites, pair.sites))

    def measure_excess(own: Counter[Form], other: Counter[Form]) -> float:
        merged, *apart = (count_entropy_bits([*c.values()]) for c in (own + other, own, other))
        return merged - sum(apart) - _MERGING_BITS * min(own.total(), other.total())

    states = {}
    for state, own in targets.items():
        excess = {name: measure_excess(own, other) for name, other in sources.items()}
        best = min(excess, key=excess.__getitem__)
        states[state] = best if excess[best] < _CHANCE_BITS else state
    return states


def _count_neighbours_by_state(sites: list[Site]) -> dict[str, Counter[Form]]:
    counts = defaultdict[str, Counter[Form]](Counter)
    for site in sites:
        counts[site.state][site.neighbour] += 1
    return counts


def _select_derived(
    context: SearchContext, rules: Rules, paths: dict[int, Path]
) -> dict[int, Path]:
    """Return the items of `paths` from which `rules` derive the word with no exception tag."""
    context.add_work(len(paths) * (30 + 3 * len(rules)))
    inputs = [tuple([Morpheme(form) for _, form in path]) for path in paths.values()]
    outputs = derive_outputs(replace(context.start, phonology=rules), inputs)
    rows = zip(paths.items(), outputs, strict=True)
    return {w: path for (w, path), output in rows if context.corpus.words[w] in output.forms()}


def _search_rules(context: SearchContext, base: Hypothesis, paths: dict[int, Path]) -> Rules:
    """Return rules that derive the underlying forms of `base` from `paths`.

    They precede the rules of `base`, so a small sample cannot undo what the whole corpus supports.
    """
    indices: dict[tuple[Form, bool], int] = {}
    # Two words with one sequence would be taken for free variants.
    outputs = {
        tuple(
            indices.setdefault((part, state in base.stem_states), len(indices))
            for state, form in path
            for part in form.split(BOUNDARY)
        ): base.inputs[word].replace(BOUNDARY, "")
        for word, path in paths.items()
    }
    rule_task = task.RuleTask(
        context.table,
        context.metric,
        tuple(task.Morpheme(form, (form,), is_stem, is_fixed=True) for form, is_stem in indices),
        tuple(outputs.values()),
        tuple(outputs),
        classes=context.start.classes,
        exception_bits=_ERROR_BITS,
        allomorph_bits=3 * _ERROR_BITS,
        min_support=2,
    )
    return run_rule_search(context, rule_task, _SEARCH_SECONDS).rules


def _list_links(path: Path) -> list[tuple[_Link, _Link]]:
    """Return for each entry of `path` its links to the previous state and to the next one."""
    states = ["", *(state for state, _ in path), ""]
    return [
        ((entry, False, states[index]), (entry, True, states[index + 2]))
        for index, entry in enumerate(path)
    ]


def _move_remnants(base: Hypothesis, paths: list[Path]) -> list[Path]:
    """Where a link has lost most of its words, move the others to the state that has gained them.

    The first parse of `score` has uniform prices, and would give such a link its words back.
    """
    gainers: dict[_Link, list[str]] = defaultdict(list)
    for old, new in zip(base.paths, paths, strict=True):
        if gained := [entry[0] for entry in new if entry not in old]:
            for link in chain.from_iterable(_list_links(old)):
                gainers[link] += gained[:1] * (link[0] not in new)
    links = list(map(_list_links, paths))
    counts = Counter(link for each in links for both in each for link in both)
    states = {
        link: mode(gained)
        for link, gained in gainers.items()
        if counts[link] < _MAX_REMNANT_RATIO * len(gained)
    }
    return [
        tuple([(states.get(a) or states.get(b) or a[0][0], a[0][1]) for a, b in each])
        for each in links
    ]


def apply_analysis(
    context: SearchContext, base: Hypothesis, analysis: FamilyAnalysis | None
) -> Hypothesis | None:
    """Return `base` with the rules of `analysis`, if merging its states may then make it shorter.

    A word with no derivation is offered exception tags on its stem, and then on its affixes.
    """
    if analysis is None:
        return None
    rules = name_rules(analysis.rules, (*context.start.rules, *base.grammar.rules))
    paths = [analysis.paths.get(word, path) for word, path in enumerate(base.paths)]
    paths = _move_remnants(base, paths)
    base_tags, tags = base.copy_lexicon().tags, base.copy_lexicon().tags
    versions = list_exception_versions(rule for rule in rules if rule not in base.grammar.rules)
    for tags_affixes in (False, True):
        if not (missed := find_missed_words(context, build_path_hmm(paths, tags), rules)):
            break
        for state, form in chain.from_iterable(paths[word] for word in missed):
            if tags_affixes or state in base.stem_states:
                older = [*base_tags.get(form, ()), ()]
                tags.setdefault(form, set()).update(new + old for new in versions for old in older)
    rival = prune_lexicon(context, build_path_hmm(paths, tags), rules)
    max_cost = base.cost + _MAX_LOSS_RATIO * analysis.net_bits
    return rival if rival and rival.cost < max_cost else None
