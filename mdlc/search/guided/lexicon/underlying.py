"""Refitting underlying forms to a phonology.

A deleted segment is restored only for a word that would otherwise have no derivation. Offered
freely, segments that never surface become diacritics that switch rules off.
"""

from collections.abc import Sequence
from itertools import chain

from mdlc.model.grammar import Phonology
from mdlc.search.guided.context import SearchContext
from mdlc.search.guided.edits import Edit, undo_edits
from mdlc.search.guided.hypothesis import Hypothesis
from mdlc.search.guided.lexicon.candidates import (
    END,
    NEW,
    START,
    CandidateLexicon,
    clean_form,
    list_exception_versions,
)
from mdlc.search.guided.lexicon.fitting import fit_grammar
from mdlc.search.guided.tuning import TUNING

_MAX_SHARED_STATES = 6
_MAX_EDITS = 24
_MAX_UNDONE_TWICE = 30


def refit_underlying_forms(
    context: SearchContext,
    base: Hypothesis,
    phonology: Phonology,
    lexicon: CandidateLexicon | None = None,
    new_edits: Sequence[Edit] = (),
) -> Hypothesis | None:
    """Fit `lexicon`, by default that of `base`, with its allomorphs and with edits undone.

    `new_edits` are those that `phonology` makes beyond the edits of `base`. Words that remain
    underivable are offered more abstract forms and exception tags, and at last their own entry.
    """
    lexicon = lexicon or base.copy_lexicon()
    edits = [*new_edits[:_MAX_EDITS], *context.phonology_search.list_edits(base)[:_MAX_EDITS]]
    edits = list(dict.fromkeys(edits))
    for state, form in dict.fromkeys(chain.from_iterable(base.surface_paths)):
        lexicon.morphemes[state].setdefault(clean_form(form), NEW)
    for states in base.slots:
        if states[0] not in base.stem_states and len(states) <= _MAX_SHARED_STATES:
            lexicon.share_morphemes(states)
    for state, forms in lexicon.morphemes.items():
        lexicon.add_morphemes(state, list(undo_edits(edits, forms)))
        lexicon.add_morphemes(state, sorted(context.fixed_morphemes.get(state, ())))
    fitted, missed = fit_grammar(context, lexicon, phonology, base)
    if not 0 < len(missed) <= 2 + TUNING.max_missed_share * len(base.paths):
        return fitted

    versions = list_exception_versions(phonology if isinstance(phonology, tuple) else ())
    deleted = [edit.source for edit in edits if not edit.result]
    paths = (paths[word] for word in missed for paths in (base.paths, base.surface_paths))
    for state, form in dict.fromkeys(chain.from_iterable(paths)):
        sources = [*undo_edits(edits, [form])]
        sources += [longer for segment in deleted for longer in (form + segment, segment + form)]
        lexicon.add_morphemes(state, [*sources, *undo_edits(edits, sources[:_MAX_UNDONE_TWICE])])
        if form and versions and state not in context.fixed_morphemes:
            lexicon.tags.setdefault(clean_form(form), set()).update(versions)
    fitted, missed = fit_grammar(context, lexicon, phonology, base)
    if not missed or not versions or context.fixed_morphemes:
        return fitted

    # A tag does not stop a rule across a boundary, and one such word must not rule out the rule.
    state, words = base.stem_states[0], [context.corpus.words[word] for word in missed]
    lexicon.add_morphemes(state, words)
    lexicon.add_transition(START, state)
    lexicon.add_transition(state, END)
    lexicon.tags |= {word: set(versions) for word in words}
    return fit_grammar(context, lexicon, phonology, base)[0]
