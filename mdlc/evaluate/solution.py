"""The content of a write-up: each rule's effect, crucial orderings and example derivations."""

from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from mdlc.automata.transducer import Packed, unpack_forms
from mdlc.evaluate.analyse import Analyses
from mdlc.evaluate.explain import Explanation, explain_grammar
from mdlc.evaluate.orderings import DerivedWord, Ordering, find_crucial_orderings, select_candidates
from mdlc.evaluate.paradigm_explain import explain_table
from mdlc.evaluate.paradigms import TableAnalysis
from mdlc.evaluate.rules import build_underlying_forms, list_input_morphemes
from mdlc.evaluate.surfaces import count_sites
from mdlc.model.alphabet import select_active_tags
from mdlc.model.constraint import Ranking
from mdlc.model.corpus import Corpus
from mdlc.model.form import BOUNDARY
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import Morpheme, join_input

MAX_DERIVATIONS = 8
MAX_TABLEAUX = 2
PREFERRED_LENGTH = 5
"""Of a word that illustrates a rule, in segments."""


class Solution(NamedTuple):
    explanations: list[Explanation]
    changed: list[list[int]]
    """For each rule, the indices of the words, or of a table's forms, that it applies to."""
    orderings: list[Ordering]
    illustrations: list[DerivedWord]
    """Words whose derivations or tableaux show the phonology, without their glosses."""


def solve_table(grammar: Grammar, corpus: Corpus, analysis: TableAnalysis) -> Solution:
    forms = analysis.forms
    regular = [i for i, form in enumerate(forms) if form.morphemes and not form.is_exception]
    site_counts = count_sites(grammar, [forms[index].morphemes for index in regular])
    changed = [[regular[i] for i in np.flatnonzero(counts).tolist()] for counts in site_counts]
    indices = select_candidates(changed or [regular], [form.word for form in forms])
    candidates = {i: DerivedWord(forms[i].morphemes, forms[i].word) for i in indices}
    explanations = list(explain_table(grammar, corpus, analysis, changed))
    return _complete_solution(grammar, explanations, changed, candidates)


def solve_word_list(
    grammar: Grammar, corpus: Corpus, analyses: Analyses, pieces: Packed, changed: list[list[int]]
) -> Solution:
    """`pieces` is the result of `mark_boundaries`, and `changed` is that of `compute_usage`."""
    derived = np.flatnonzero(np.isfinite(analyses.parses.bits)).tolist()
    if isinstance(grammar.phonology, Ranking):
        indices = _select_tableau_words(corpus, analyses, derived)
    else:
        indices = select_candidates(changed, corpus.words)
    candidates = {
        index: DerivedWord(
            list_input_morphemes(analyses.choices, analyses.parses.options, index),
            corpus.words[index],
        )
        for index in indices
    }
    explanations = (
        explain_grammar(grammar, corpus, analyses, pieces)
        if len(derived) == len(corpus.words)
        else []
    )
    return _complete_solution(grammar, explanations, changed, candidates)


def _select_tableau_words(corpus: Corpus, analyses: Analyses, derived: list[int]) -> list[int]:
    """Return those of `derived` that have the `MAX_TABLEAUX` most illustrative inputs."""
    words = corpus.words
    inputs = unpack_forms(build_underlying_forms(analyses.choices, analyses.parses.options).items)
    indices = [i for i in derived if inputs[i].replace(BOUNDARY, "") != words[i]] or derived
    ordered = sorted(indices, key=lambda index: abs(len(words[index]) - PREFERRED_LENGTH))
    shown = set(islice(dict.fromkeys(map(inputs.__getitem__, ordered)), MAX_TABLEAUX))
    return [index for index in indices if inputs[index] in shown]


def _complete_solution(
    grammar: Grammar,
    explanations: list[Explanation],
    changed: list[list[int]],
    candidates: dict[int, DerivedWord],
) -> Solution:
    ordered = sorted(candidates, key=lambda i: abs(len(candidates[i].word) - PREFERRED_LENGTH))
    words = [candidates[index] for index in ordered]
    orderings = find_crucial_orderings(grammar, words)
    if isinstance(grammar.phonology, Ranking):
        unfaithful = [w for w in words if join_input(w.morphemes).replace(BOUNDARY, "") != w.word]
        shown = list({w.morphemes: w for w in unfaithful or words}.values())[:MAX_TABLEAUX]
    else:
        # One word for each rule that no proof shows, and then the proofs.
        proofs = [ordering.proof for ordering in orderings]
        proved = {rule for ordering in orderings for rule in (ordering.earlier, ordering.later)}
        examples = (
            next(candidates[index] for index in ordered if index in indices)
            for rule, indices in enumerate(map(set, changed))
            if indices and rule not in proved
        )
        shown = list(dict.fromkeys(chain(examples, proofs)))[:MAX_DERIVATIONS]
    return Solution(explanations, changed, orderings, [_remove_glosses(grammar, w) for w in shown])


def _remove_glosses(grammar: Grammar, derived: DerivedWord) -> DerivedWord:
    active = select_active_tags(grammar.rules, (tags for _, tags in derived.morphemes))
    bare = (
        Morpheme(form, tuple(t for t in tags if t in active)) for form, tags in derived.morphemes
    )
    return derived._replace(morphemes=tuple(m for m in bare if m.form or m.tags))
