"""Rules for segments that their neighbours predict although nothing alternates."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from operator import add

from mdlc.model.form import BOUNDARY, END, Form
from mdlc.model.lexicon import Morpheme
from mdlc.search.allophone_rules import substitute_segments
from mdlc.search.guided.allophony import propose_allophony
from mdlc.search.guided.alternations import analyse_alternations
from mdlc.search.guided.context import SearchContext
from mdlc.search.guided.grouping import list_units
from mdlc.search.guided.hypothesis import Hypothesis, keep_shorter
from mdlc.search.guided.lexicon.fitting import parse_corpus
from mdlc.search.guided.phonology import Initialization
from mdlc.search.guided.rule_fitting import fit_analysis

_MIN_SITES_PER_CONTEXT = 5
_MAX_ALLOPHONY_WORDS = 1500
_MIN_ALLOPHONY_SEGMENTS = 400
"""In a smaller lexicon, a smaller inventory saves less than a rule costs."""


def explain_allophones(context: SearchContext, base: Hypothesis) -> Hypothesis:
    """Return `base`, or a shorter hypothesis that predicts segments from their distribution."""
    segment_count = sum(len(form) for _, form in base.words_by_entry)
    if not context.code.is_adaptive or segment_count < _MIN_ALLOPHONY_SEGMENTS:
        return base
    stride = 1 + len(base.inputs) // _MAX_ALLOPHONY_WORDS
    context.add_work(100 * context.segment_count // stride)
    proposals = propose_allophony(
        context.table, base.inputs[::stride], base.grammar.rules, context.metric
    )
    # No selection runs, since spelling prices learned from `base` would restore the allophones.
    best = base
    for rules, substitution in proposals:
        states = (
            state.replace_morphemes(
                dict.fromkeys(
                    Morpheme(substitute_segments(form, substitution), tags)
                    for form, tags in state.list_morphemes()
                )
            )
            for state in base.hmm.states
        )
        hmm = replace(base.hmm, states=tuple(states))
        best = keep_shorter(best, parse_corpus(context, hmm, rules))
    return best


def explain_insertions(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    """Remove the segment that most regularly separates two segments which are never adjacent."""
    attested = set(map("".join, pairwise(END.join(["", *context.corpus.words, ""]))))
    grouping = list_units(base)

    def list_sites(form: Form) -> dict[int, Form]:
        """Return by index the neighbours that would be unattested without that segment."""
        padded = END + form + END if len(base.hmm.states) == 1 else f"{BOUNDARY}{form}{BOUNDARY}"
        neighbours = enumerate(map(add, padded, padded[2:]))
        return {i: pair for i, pair in neighbours if BOUNDARY not in pair and pair not in attested}

    contexts: dict[Form, list[Form]] = defaultdict(list)
    for _, form in grouping.units:
        for index, pair in list_sites(form).items():
            contexts[form[index]].append(pair)
    regularity = {segment: len(pairs) / len(set(pairs)) for segment, pairs in contexts.items()}
    segment = max(regularity, key=regularity.__getitem__, default="")
    if regularity.get(segment, 0) < _MIN_SITES_PER_CONTEXT:
        return None
    forms = {
        unit: "".join(s for i, s in enumerate(form) if s != segment or i not in list_sites(form))
        for unit, (_, form) in enumerate(grouping.units)
    }
    analysis = analyse_alternations(context, base, grouping, Initialization.CURRENT, forms)
    return fit_analysis(context, base, analysis)
