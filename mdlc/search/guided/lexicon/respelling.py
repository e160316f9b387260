"""Choosing among underlying forms that the rules neutralise, by the exact length of the lexicon.

The selection prices a spelling by a model of the current lexicon, which favours the current form.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain

from mdlc.evaluate.surfaces import derive_outputs
from mdlc.model.form import BOUNDARY, Form
from mdlc.model.lexicon import Hmm, Morpheme
from mdlc.search.guided.context import SearchContext
from mdlc.search.guided.edits import (
    Edit,
    describe_edits,
    list_substitutions,
    list_transpositions,
    undo_edits,
)
from mdlc.search.guided.hypothesis import EPSILON, Hypothesis
from mdlc.search.guided.lexicon.candidates import clean_form
from mdlc.search.guided.lexicon.fitting import parse_corpus
from mdlc.search.guided.lexicon.slots import Entry
from mdlc.search.guided.rules.candidates import list_prosodic_sources
from mdlc.search.guided.tuning import TUNING

_MAX_TRIALS = 200
_MAX_OUTPUTS = 40
_CHECKED_WORD_COUNTS = 1, 4, 40
"""Most variants fail on their first word, and a word with optional sites is slow to derive."""


def respell_morphemes(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    """Only a code that spells some segments more cheaply than others can gain by this."""
    is_small = len(base.paths) <= TUNING.max_dense_words
    if not (context.code.is_adaptive and base.grammar.rules and is_small):
        return None
    hmm, bits = base.hmm, context.code.count_lexicon_bits(base.hmm, context.table)
    equivalents = _list_equivalents(context, base)
    # The model of spelling may gain from one kind of edit only if all morphemes make it.
    by_kind: dict[frozenset[str], dict[Entry, Form]] = defaultdict(dict)
    for entry, form in equivalents:
        kind = frozenset(describe_edits(context.table, entry[1], form).split(","))
        by_kind[kind][entry] = form
    for forms in [*by_kind.values(), *({e: form} for e, form in equivalents)][:_MAX_TRIALS]:
        context.add_work(10 * len(base.words_by_entry))
        trial = _replace_forms(hmm, forms)
        if (trial_bits := context.code.count_lexicon_bits(trial, context.table)) < bits - EPSILON:
            hmm, bits = trial, trial_bits
    return None if hmm is base.hmm else parse_corpus(context, hmm, base.grammar.phonology)


def _list_equivalents(context: SearchContext, base: Hypothesis) -> list[tuple[Entry, Form]]:
    """Return each entry with the forms, one edit away, that give its words as well."""
    segments = set("".join(form for _, form in base.words_by_entry))
    substitutions = (e for r in base.grammar.rules for e in list_substitutions(context.table, r))
    both_ways = (each for edit in substitutions for each in (edit, Edit(*edit[::-1])))
    edits = [edit for edit in dict.fromkeys(both_ways) if edit.source in segments]
    has_sequence = any(rule.has_sequence for rule in base.grammar.rules)

    def iterate_variants(form: Form) -> Iterator[Form]:
        yield from undo_edits(edits, [form])
        if has_sequence and BOUNDARY not in form:
            yield from list_prosodic_sources(context.table, form)
            yield from list_transpositions(form)

    variants = [(e, f) for e in base.words_by_entry for f in dict.fromkeys(iterate_variants(e[1]))]
    # A form may also have a segment that a rule would insert.
    shapes = zip(chain(*base.paths), chain(*base.surface_paths), strict=True)
    variants += [(e, clean_form(f)) for e, (_, f) in dict.fromkeys(shapes) if len(f) > len(e[1])]
    for word_count in _CHECKED_WORD_COUNTS:
        variants = _select_equivalents(context, base, variants, word_count)
    return variants


def _select_equivalents(
    context: SearchContext, base: Hypothesis, variants: list[tuple[Entry, Form]], word_count: int
) -> list[tuple[Entry, Form]]:
    """Return the `variants` whose form gives up to `word_count` words of their entry."""
    trials = [
        (entry, form, word)
        for entry, form in variants
        for words in [base.words_by_entry[entry]]
        for word in words[:: 1 + len(words) // word_count]
    ]
    context.add_work(20 * len(trials) * len(base.grammar.rules))
    inputs = [
        tuple([Morpheme(form if each == entry else each[1]) for each in base.paths[word]])
        for entry, form, word in trials
    ]
    outputs = derive_outputs(base.grammar, inputs)
    failed = {
        (entry, form)
        for (entry, form, word), output in zip(trials, outputs, strict=True)
        if output.size > _MAX_OUTPUTS or base.corpus.words[word] not in output.forms()
    }
    return [variant for variant in variants if variant not in failed]


def _replace_forms(hmm: Hmm, forms: Mapping[Entry, Form]) -> Hmm:
    """Give each entry its value in `forms`, unless its state already has that form."""
    states = []
    for state in hmm.states:
        morphemes = list(state.morphemes)
        for index, old in enumerate(state.morphemes):
            if (new := forms.get((state.name, old), old)) not in morphemes:
                morphemes[index] = new
        states.append(replace(state, morphemes=tuple(morphemes)))
    return replace(hmm, states=tuple(states))
