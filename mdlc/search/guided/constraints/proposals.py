"""Guesses at underlying forms, grouped by the one edit that a ranking would then have to make."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, permutations

from rapidfuzz.distance import Levenshtein, Prefix

from mdlc.model.form import END, Form
from mdlc.search.guided.constraints.phonotactics import compile_pattern
from mdlc.search.guided.constraints.ranking_search import RankingSearch
from mdlc.search.guided.edits import describe_edits
from mdlc.search.guided.grouping import Grouping
from mdlc.search.guided.hypothesis import Hypothesis
from mdlc.search.guided.lexicon.slots import Entry, Path, join_path
from mdlc.search.guided.tuning import TUNING

_MAX_NEIGHBOURS = 40
"""More morphemes than this that differ in one position are no evidence of an alternation."""

_ALLOMORPH_BITS = 20
"""The estimated saving of one allomorph that is no longer listed."""

type Proposal = dict[int, Path]
"""By word index, the paths that change."""


def replace_entries(base: Hypothesis, forms: Mapping[Entry, Form]) -> Proposal:
    """Return the paths of the words that contain a key of `forms`, with its value substituted."""
    return {
        word: tuple([(entry[0], forms.get(entry, entry[1])) for entry in base.paths[word]])
        for replaced in forms
        for word in base.words_by_entry[replaced]
    }


def propose_allomorphs(
    search: RankingSearch, base: Hypothesis, grouping: Grouping
) -> Iterator[Proposal]:
    """Derive an allomorph from another of its group that is one edit away."""
    groups: dict[int, list[int]] = defaultdict(list)
    for unit, leader in enumerate(grouping.leaders):
        groups[leader].append(unit)
    by_edit: dict[str, list[Proposal]] = defaultdict(list)
    for kept, removed in (pair for units in groups.values() for pair in permutations(units, 2)):
        underlying, (slot, surface) = grouping.units[kept].form, grouping.units[removed]
        entries = [(state, surface) for state in base.slots[slot]]
        forms = {entry: underlying for entry in entries if entry in base.words_by_entry}
        if forms and Levenshtein.distance(underlying, surface) == 1:
            label = describe_edits(search.table, underlying, surface)
            by_edit[label].append(replace_entries(base, forms))
    return _combine_proposals(search, by_edit)


def propose_variants(search: RankingSearch, base: Hypothesis) -> Iterator[Proposal]:
    """Derive two morphemes that occur in the same frames as two tied repairs of a third form."""
    by_edit: dict[str, list[Proposal]] = defaultdict(list)
    for state in base.hmm.states:
        for underlying, variants in _list_common_sources(state.morphemes):
            first, second = (replace_entries(base, {(state.name, v): underlying}) for v in variants)
            if underlying and not set(first.values()).isdisjoint(second.values()):
                labels = sorted(describe_edits(search.table, underlying, v) for v in variants)
                by_edit[" or ".join(labels)].append(first | second)
    return _combine_proposals(search, by_edit)


def _list_deletions(form: Form) -> list[Form]:
    return list(dict.fromkeys(form[:index] + form[index + 1 :] for index in range(len(form))))


def _list_common_sources(forms: Sequence[Form]) -> Iterator[tuple[Form, tuple[Form, Form]]]:
    """Yield unlisted forms, each with two of `forms` that are one insertion or deletion from it."""
    listed, extensions = set(forms), defaultdict[Form, list[Form]](list)
    for form in forms:
        for shorter in _list_deletions(form):
            extensions[shorter].append(form)
    for source, longer in extensions.items():
        if len(longer) > _MAX_NEIGHBOURS:
            continue
        for first, second in combinations(longer, 2):
            if source not in listed:
                yield source, (first, second)
            if Levenshtein.distance(first, second) == 1:
                index = Prefix.similarity(first, second)
                yield first[: index + 1] + second[index:], (first, second)
                yield second[: index + 1] + first[index:], (first, second)
        for shorter in _list_deletions(source) if source not in listed else ():
            yield from ((source, (form, shorter)) for form in longer if shorter in listed)


def _combine_proposals(
    search: RankingSearch, by_edit: Mapping[str, list[Proposal]]
) -> Iterator[Proposal]:
    """For each common edit, yield all its guesses, and those that one phonotactic would explain."""
    for guesses in sorted(by_edit.values(), key=len, reverse=True)[: TUNING.max_edit_kinds]:
        selections = [guesses]
        inputs = [join_path(next(iter(guess.values()))) for guess in guesses]
        for pattern in search.find_phonotactics(inputs, _ALLOMORPH_BITS) if guesses[1:] else ():
            expression = compile_pattern(search.table, pattern.constraint)
            selections.append(
                [
                    guess
                    for guess in guesses
                    if all(expression.search(END + join_path(p) + END) for p in guess.values())
                ]
            )
        for selection in selections:
            yield {word: path for guess in selection[::-1] for word, path in guess.items()}
