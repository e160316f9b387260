"""Fitting the lexicon to the result of a rule search, and keeping exception tags consistent."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, chain, count, repeat

from mdlc.model.form import join_morphemes
from mdlc.model.rule import Rules
from mdlc.search.guided.alternations import Analysis
from mdlc.search.guided.context import SearchContext
from mdlc.search.guided.edits import list_edits
from mdlc.search.guided.hypothesis import Hypothesis, get_shortest
from mdlc.search.guided.lexicon.candidates import (
    NEW,
    CandidateLexicon,
    build_path_hmm,
    list_exception_versions,
)
from mdlc.search.guided.lexicon.fitting import parse_corpus
from mdlc.search.guided.lexicon.slots import Entry
from mdlc.search.guided.lexicon.underlying import refit_underlying_forms
from mdlc.search.guided.tuning import WORK_PER_SECOND

_MAX_FALLBACK_SECONDS = 0.5
_MIN_VARIANT_SHARE = 0.2
"""Of the sites where an optional rule makes its rarer choice, those that need a variant."""


def fit_analysis(context: SearchContext, base: Hypothesis, analysis: Analysis) -> Hypothesis | None:
    """Fit the lexicon to the rules of `analysis`. If that fails, try without one of them."""
    rules = name_rules(analysis.rules, context.start.rules)
    paths, words = analysis.paths, context.corpus.words
    derived = [word for word in range(len(words)) if word not in analysis.underived]
    inputs = (join_morphemes([form for _, form in paths[word]]) for word in derived)
    edits = list_edits(inputs, (words[word] for word in derived))
    exceptions = {f: [rules[i] for i in indices] for f, indices in analysis.exceptions.items()}
    extended_stems = dict.fromkeys(_iterate_extended_stems(base, analysis))

    def fit_rules(rules: Rules) -> Hypothesis | None:
        lexicon = copy_lexicon_for_rules(base, rules)
        for form, skipped in exceptions.items():
            versions = list_exception_versions(rule for rule in skipped if rule in rules)
            lexicon.tags.setdefault(form, set()).update(versions)
        lexicon.morphemes = {n: dict.fromkeys(forms, NEW) for n, forms in lexicon.morphemes.items()}
        for state, form in chain.from_iterable(paths):
            lexicon.morphemes[state][form] = NEW / 4
        # A word that only seemed to contain an allomorph must not keep that allomorph listed.
        for state, form in extended_stems:
            lexicon.morphemes[state].setdefault(form, NEW)
        return refit_underlying_forms(context, base, rules, lexicon, edits)

    new_indices = [index for index, rule in enumerate(rules) if rule not in base.grammar.rules]
    max_work = context.work + _MAX_FALLBACK_SECONDS * WORK_PER_SECOND
    fitted = fit_rules(rules)
    if context.freedom.suffixes and not analysis.underived and not exceptions:
        # The selection only estimates the code, and may leave the analysis for a longer one.
        hmm = build_path_hmm(paths)
        fitted = get_shortest([fitted, parse_corpus(context, hmm, rules)])
    fitted = fitted or get_shortest(
        fit_rules(rules[:index] + rules[index + 1 :])
        for index in new_indices
        if new_indices[1:] and context.work < max_work
    )
    return fitted if fitted and _has_free_variants(fitted, context.start.rules) else None


def _iterate_extended_stems(base: Hypothesis, analysis: Analysis) -> Iterator[Entry]:
    """Yield the stem of each word that `analysis` changes, joined to the morphemes after it."""
    for word, path in enumerate(base.paths):
        if path != analysis.paths[word] or word in analysis.underived:
            for index, (state, _) in enumerate(path):
                if state in base.stem_states:
                    yield from zip(repeat(state), accumulate(form for _, form in path[index:]))


def _has_free_variants(hypothesis: Hypothesis, authored: Rules) -> bool:
    """Return whether words that share a path account for the learned optional rules.

    Without such words, an optional rule only hides the context of an obligatory one.
    """
    rules = zip(hypothesis.grammar.rules, hypothesis.choices.rule_options, strict=True)
    rarer_choices = [
        hypothesis.option_counts[option : option + 2].min()
        for rule, option in rules
        if option is not None and rule not in authored
    ]
    if not rarer_choices:
        return True
    path_counts = Counter(hypothesis.paths)
    variant_share = 1 - len(path_counts) / path_counts.total()
    word_weight = hypothesis.option_counts[: hypothesis.choices.first[1]].sum()
    return bool(variant_share * word_weight >= _MIN_VARIANT_SHARE * sum(rarer_choices))


def name_rules(rules: Rules, authored: Rules) -> Rules:
    """Give an authored rule its name back and number the others, so that tags can exempt them."""
    names = {rule: rule.name for rule in authored if rule.name}
    taken = set(names.values())
    numbered = (name for number in count(1) if (name := f"rule{number}") not in taken)
    return tuple(replace(rule, name=names.pop(rule, None) or next(numbered)) for rule in rules)


def copy_lexicon_for_rules(base: Hypothesis, rules: Rules) -> CandidateLexicon:
    """Give each exception tag the name of the equal rule in `rules`, or drop it if none is."""
    new_tags, lexicon = {rule: rule.exception_tag for rule in rules}, base.copy_lexicon()
    lexicon.rename_tags(
        {tag: new_tags.get(rule) for rule in base.grammar.rules if (tag := rule.exception_tag)}
    )
    return lexicon
