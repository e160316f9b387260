"""Moves between the segmenter's many states and a lexicon in which alternations are visible.

Stem classes that select allomorphs absorb what a rule would explain. A rule is therefore searched
in a lexicon without classes, and pays once the remaining classes have been induced again.
"""

from collections import Counter
from math import inf

from mdlc.model.form import BOUNDARY, Form
from mdlc.model.roles import ROLE_NAMES
from mdlc.search.guided import segmentation
from mdlc.search.guided.context import SearchContext
from mdlc.search.guided.conversion import convert_to_hmm
from mdlc.search.guided.hypothesis import Hypothesis
from mdlc.search.guided.lexicon.candidates import build_path_hmm
from mdlc.search.guided.lexicon.fitting import find_missed_words, parse_corpus, prune_lexicon
from mdlc.search.guided.lexicon.slots import (
    Entry,
    Path,
    fuse_roles,
    get_role_names,
    has_full_paradigms,
    join_path,
)
from mdlc.search.guided.segmentation.schedule import are_sequences_likely
from mdlc.search.guided.segmentation.segmenter import SAMPLE_SIZE
from mdlc.search.guided.tuning import TUNING, WORK_PER_SECOND, get_time_factor

_PREFIX, _STEM, _SUFFIX = ROLE_NAMES.values()
_MAX_SIMPLE_STRINGS = 40
_MAX_MERGED_STRINGS = 200
_RARE_SHARE = 0.05
"""Of the count of the most frequent string of affixes."""


def remove_classes(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    """Use one state a role. Few distinct strings of affixes are also each listed as one affix."""
    roles, paths = get_role_names(base.hmm), fuse_roles(base.hmm, base.paths)
    counts = Counter(entry for path in paths for entry in path if entry[0] != _STEM)
    if not are_sequences_likely(len(counts), len(paths)):
        paths = _shorten_rare_affixes(paths, counts)
    elif base.grammar.phonology:
        # One state fuses sequences of affixes, which is worth the risk only for the first rules.
        return None
    elif len(paths) < TUNING.large_word_count and len(counts) < _MAX_MERGED_STRINGS:
        paths = [tuple((roles[name], form) for name, form in path) for path in base.paths]
    else:
        # So many slots in one state would lose more than inducing the states again could regain.
        return None
    hmm = build_path_hmm(paths, base.copy_lexicon().tags)
    return parse_corpus(context, hmm, base.grammar.phonology)


def _shorten_rare_affixes(paths: list[Path], counts: Counter[Entry]) -> list[Path]:
    """Where a rare string of affixes has a frequent one at the word's edge, give the stem the rest.

    That rest selected a class or an allomorph, and would hide an alternation of the stem.
    """
    min_count = _RARE_SHARE * max(counts.values(), default=0)
    affixes = {entry: entry[1] for entry in counts}
    for role, form in (entry for entry, count in counts.items() if count < min_count):
        edges = (form[cut:] if role == _SUFFIX else form[:-cut] for cut in range(1, len(form)))
        affixes[role, form] = next((e for e in edges if counts[role, e] >= min_count), form)

    def shorten_affixes(path: Path) -> Path:
        word = join_path(path)
        forms = {role: affixes[role, form] for role, form in path if role != _STEM}
        stem = word[len(forms.get(_PREFIX, "")) : len(word) - len(forms.get(_SUFFIX, ""))]
        return tuple((role, forms.get(role, stem)) for role, _ in path)

    shortened = {entry for entry, form in affixes.items() if form != entry[1]}
    return [path if shortened.isdisjoint(path) else shorten_affixes(path) for path in paths]


def cluster_states(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    """Induce the states again. No boundary moves, so the rules still derive every word."""
    return _run_segmenter(context, base, keep_boundaries=True) if base.hmm.states[1:] else None


def segment_words(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    """Run the segmenter on the underlying forms, from the segmentation of `base` if it has one.

    Where a large corpus has few strings of affixes, only the states change. The code is nearly
    indifferent to cutting such strings at shared segments, and the cuts hide their alternations.
    """
    is_large = len(base.paths) >= TUNING.large_word_count
    is_simple = is_large and 1 < _count_affix_strings(base) < _MAX_SIMPLE_STRINGS
    return _run_segmenter(context, base, keep_boundaries=is_simple)


def _count_affix_strings(base: Hypothesis) -> int:
    stem_states = set(base.stem_states)
    return len({tuple([form for name, form in p if name not in stem_states]) for p in base.paths})


def cross_segmentations(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    """Run the segmenter from the boundaries of `base` and of `context.partner` together."""
    if context.partner is None or base.grammar.phonology:
        return None
    if not are_sequences_likely(_count_affix_strings(base), len(base.paths)):
        return None
    partner = parse_corpus(context, convert_to_hmm(context.partner), base.grammar.phonology)
    return partner and _run_segmenter(context, base, keep_boundaries=False, partner=partner)


def _remove_boundaries(form: Form) -> Form:
    return form.replace(BOUNDARY, "")


def _run_segmenter(
    context: SearchContext,
    base: Hypothesis,
    keep_boundaries: bool,
    partner: Hypothesis | None = None,
) -> Hypothesis | None:
    if context.max_states < inf:
        return None
    initial = (
        segmentation.Segmentation(base.hmm, tuple(base.paths)) if base.hmm.states[1:] else None
    )
    if initial:
        seconds = TUNING.crossover_seconds if partner else TUNING.resegmenting_seconds
        seconds *= get_time_factor(len(base.paths), len(base.hmm.states))
        if has_full_paradigms(base.hmm, len(base.paths)):
            seconds = TUNING.paradigm_segmenter_seconds
    else:
        is_sampled = len(base.paths) > SAMPLE_SIZE
        seconds = TUNING.sampled_segmenter_seconds if is_sampled else TUNING.segmenter_seconds
    found = segmentation.segment_words(
        list(map(_remove_boundaries, base.inputs)),
        context.table,
        context.draw_seed(),
        seconds * segmentation.WORK_PER_SECOND,
        context.deadline,
        initial,
        keep_boundaries,
        segmentation.Segmentation(partner.hmm, tuple(partner.paths)) if partner else None,
    )
    context.add_work(found.work * WORK_PER_SECOND // segmentation.WORK_PER_SECOND)
    paths, tags, phonology = list(found.paths), base.copy_lexicon().tags, base.grammar.phonology
    hmm = build_path_hmm(paths, tags)
    if hypothesis := prune_lexicon(context, hmm, phonology):
        return hypothesis
    # A moved boundary has changed what a rule does to some words, which keep their old paths.
    if not (missed := find_missed_words(context, hmm, phonology)):
        return None
    for word in missed:
        paths[word] = tuple((f"{name}_old", form) for name, form in base.paths[word])
    repaired = prune_lexicon(context, build_path_hmm(paths, tags), phonology)
    return cluster_states(context, repaired) if repaired and not keep_boundaries else repaired
