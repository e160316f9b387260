"""The total of a grammar that lacks one rule or constraint, and lists what that part derived."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mdlc.automata.transducer import Longs, Packed, concatenate_sequences, pack_forms
from mdlc.encoding.codes import get_code
from mdlc.encoding.length import count_lexicon_bits
from mdlc.encoding.prices import list_option_points
from mdlc.evaluate.analyse import Analyses, analyse
from mdlc.evaluate.listing import find_sources, find_underivable, list_forms, relax_rules
from mdlc.evaluate.respelling import Respelling
from mdlc.evaluate.score import score_analyses
from mdlc.model.choices import get_entry_point
from mdlc.model.constraint import Constraint, Ranking
from mdlc.model.corpus import Corpus
from mdlc.model.form import Form
from mdlc.model.grammar import Grammar, Phonology, Search
from mdlc.model.lexicon import Entry, Hmm, Lexicon, Morpheme
from mdlc.model.rule import Rule
lazy from mdlc.evaluate.input_set import InputSet


class Ablation:
    def __init__(
        self, grammar: Grammar, corpus: Corpus, analyses: Analyses, inputs: InputSet | None
    ) -> None:
        """`inputs` are those of `analyses` under a ranking, and None under rules."""
        self._grammar, self._corpus = replace(grammar, search=Search()), corpus
        self._analyses, self._inputs = analyses, inputs

    def compute_total(
        self, phonology: Phonology, lost_words: Longs, respellings: Sequence[Packed]
    ) -> float:
        """Return the shorter total of two lexicons: with allomorphs, or with whole words.

        `lost_words` index the words whose derivations fail under `phonology`. A respelling gives
        each word a form with the boundaries of its underlying form. A lost word takes its
        allomorphs from the first respelling with which it is derivable, or else from the last.
        """
        ablated, words = replace(self._grammar, phonology=phonology), self._corpus.words
        if not len(lost_words):
            return self._score_completed(ablated, self._inputs)
        respelling, all_words = Respelling(self._analyses), np.arange(len(words))
        remaining = lost_words
        for count, forms in enumerate(respellings, 1):
            respelling.respell_words(remaining, forms)
            with_allomorphs = replace(ablated, lexicon=self._build_lexicon(respelling, all_words))
            if count < len(respellings):
                tried = [words[index] for index in remaining.tolist()]
                missing = set(find_underivable(with_allomorphs, tried))
                remaining = remaining[np.fromiter(map(missing.__contains__, tried), np.bool_)]
        total = self._score_completed(with_allomorphs, self._collect_inputs(respelling, all_words))
        kept_words = np.delete(all_words, lost_words)
        pruned = replace(ablated, lexicon=self._build_lexicon(respelling, kept_words))
        whole_words = [words[index] for index in lost_words.tolist()]
        with_whole_words = _list_words(pruned, whole_words)
        if self._compute_lower_bound(with_whole_words) > total:
            return total
        inputs = _add_inputs(self._collect_inputs(respelling, kept_words), whole_words)
        return min(total, self._score_completed(with_whole_words, inputs))

    def _compute_lower_bound(self, grammar: Grammar) -> float:
        """Return the bits of the lexicon, and the least that any grammar spends on the data."""
        metric = grammar.metric
        data_bits = get_code(metric).count_min_data_bits(self._corpus.counts)
        return metric.total(
            count_lexicon_bits(grammar.lexicon, grammar.table, metric), 0, data_bits
        )

    def _build_lexicon(self, respelling: Respelling, words: Longs) -> Lexicon:
        """Return the grammar's lexicon with exactly the morphemes that `words` take."""
        lexicon, choices = self._grammar.lexicon, self._analyses.choices
        if not isinstance(lexicon, Hmm):
            pointers: dict[Form, set[Form]] = defaultdict(set)
            for forms in filter(None, respelling.iterate_morphemes(words)):
                pointers[forms[0]].update(forms[1:])
            entries = (Entry(form, tuple(sorted(suffixes))) for form, suffixes in pointers.items())
            return replace(lexicon, entries=tuple(entries))
        points = list_option_points(choices).tolist()
        used: dict[int, list[tuple[int, Form]]] = defaultdict(list)
        for option, form in respelling.list_allomorphs(words):
            used[points[option]].append((option - choices.first[points[option]], form))
        states = []
        for index, state in enumerate(lexicon.states):
            allomorphs = used[get_entry_point(index)] or [(0, state.morphemes[0])]
            if state.tags:
                tagged = (Morpheme(form, state.tags[number]) for number, form in allomorphs)
                states.append(state.replace_morphemes(dict.fromkeys(tagged)))
            else:
                forms = list(dict.fromkeys(form for _, form in allomorphs))
                states.append(replace(state, morphemes=tuple(sorted(forms, key=bool))))
        return replace(lexicon, states=tuple(states))

    def _score_completed(self, grammar: Grammar, inputs: InputSet | None) -> float:
        """Return the total, with any underivable words listed. A ranking runs only on `inputs`."""
        corpus = self._corpus
        analyses = analyse(grammar, corpus, inputs)
        if missing := [corpus.words[i] for i in np.flatnonzero(np.isinf(analyses.parses.bits))]:
            completed = _list_words(grammar, missing)
            if completed != grammar:
                grammar, analyses = (
                    completed,
                    analyse(completed, corpus, _add_inputs(inputs, missing)),
                )
        return score_analyses(grammar, corpus, analyses).total

    def _collect_inputs(self, respelling: Respelling, words: Longs) -> InputSet | None:
        return self._inputs and InputSet(self._inputs.contest, respelling.build_inputs(words))


def _add_inputs(inputs: InputSet | None, forms: Sequence[Form]) -> InputSet | None:
    if inputs is None:
        return None
    return InputSet(inputs.contest, concatenate_sequences([inputs.forms, pack_forms(forms)]))


def list_ablations(phonology: Phonology) -> Iterator[tuple[Rule | Constraint, Phonology]]:
    """Yield each rule or constraint with the phonology that lacks it."""
    if isinstance(phonology, Ranking):
        constraints = phonology.constraints
        for index, constraint in enumerate(constraints):
            rest = constraints[:index] + constraints[index + 1 :]
            yield constraint, replace(phonology, constraints=rest)
    else:
        for index, rule in enumerate(phonology):
            yield rule, phonology[:index] + phonology[index + 1 :]


def _list_words(grammar: Grammar, words: Sequence[Form]) -> Grammar:
    """List `words` whole. Rules may become optional for this, but constraints keep their ranks."""
    if isinstance(grammar.phonology, Ranking):
        return list_forms(grammar, words)
    sources = find_sources(grammar, words, guess_edits=False)
    blocked = [word for word in words if word not in sources]
    if blocked:
        grammar = replace(grammar, phonology=relax_rules(grammar, blocked))
    return list_forms(grammar, [sources.get(word, word) for word in words])
