"""The bits that each rule or constraint of a grammar saves, and example words."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from math import inf
from operator import call
from typing import NamedTuple, cast

import numpy as np

from mdlc.automata.rewrite import APPLIED, SKIPPED
from mdlc.automata.transducer import (
    BOUNDARY_SYMBOL,
    Floats,
    Longs,
    Packed,
    get_form,
    scatter_sequences,
    select_sequences,
    unpack_forms,
)
from mdlc.encoding.codes import get_code
from mdlc.encoding.length import count_phonology_bits
from mdlc.evaluate.ablation import Ablation, list_ablations
from mdlc.evaluate.analyse import Analyses, analyse
from mdlc.evaluate.listing import find_underivable, format_words
from mdlc.evaluate.parse import mark_boundaries
from mdlc.evaluate.rules import (
    apply_rule,
    build_underlying_forms,
    extract_decisions,
    find_forms_with_label,
    list_input_morphemes,
    remove_brackets,
    replay_with_tags,
)
from mdlc.evaluate.score import score_analyses
from mdlc.language.syntax.morphemes import print_input
from mdlc.model.constraint import Constraint, Ranking
from mdlc.model.corpus import Corpus
from mdlc.model.diagnostic import LimitError, MdlError
from mdlc.model.form import BOUNDARY, Form
from mdlc.model.grammar import Grammar, Phonology
from mdlc.model.rule import Rule, Rules
lazy from mdlc.evaluate.contest import Contest
lazy from mdlc.evaluate.input_set import InputSet
lazy from mdlc.evaluate.optimal import compute_tie

EXAMPLE_COUNT = 3
MAX_TIE_MEMBERS = 64
"""How many members of a tie are searched for an example."""
MIN_THREADED_WORDS = 20_000
"""From this corpus size on, most of the time goes to kernels, which release the GIL."""
MAX_THREADS = 4
"""Each holds a parse of the whole corpus in memory."""


class Example(NamedTuple):
    """Spelled, with `+` between the morphemes of the underlying form."""

    underlying: str
    surface: str
    without: str
    """What else would surface if the rule or constraint were gone; empty if nothing is certain."""


@dataclass(frozen=True)
class Explanation:
    """`bits` and `words` are None if a time limit ended their computation."""

    subject: Rule | Constraint
    bits: float | None = None
    """Saved in the weighted total; infinite if no lexicon was found that makes up for its loss."""
    words: int | None = None
    """How many words it changes, or whose winners it decides."""
    examples: tuple[Example, ...] = ()
    exceptions: tuple[str, ...] = ()
    """Under the adaptive code, the words in which an optional rule leaves a site alone."""


def explain_grammar(
    grammar: Grammar, corpus: Corpus, analyses: Analyses | None = None, pieces: Packed | None = None
) -> list[Explanation]:
    """Return one for each rule or constraint, in order.

    A caller that has the `analyses` of `corpus`, and their `mark_boundaries`, passes them.
    """
    *_, complete = explain_incrementally(grammar, corpus, analyses, pieces)
    return complete


def list_unexplained(phonology: Phonology) -> list[Explanation]:
    return [Explanation(subject) for subject, _ in list_ablations(phonology)]


def explain_incrementally(
    grammar: Grammar, corpus: Corpus, analyses: Analyses | None = None, pieces: Packed | None = None
) -> Iterator[list[Explanation]]:
    """Yield increasingly complete explanations: first the examples, then the costlier savings."""
    yield (explanations := list_unexplained(grammar.phonology))
    analyses = analyses or analyse(grammar, corpus)
    if analyses.data == inf:
        words = format_words(grammar, find_underivable(grammar, corpus.words))
        raise MdlError(f"there is no analysis to explain: the grammar cannot derive {words}")
    explainer, phonology = _Explainer(grammar, corpus, analyses, pieces), grammar.phonology
    if isinstance(phonology, Ranking):
        results = explainer.explain_constraints(phonology)
    else:
        results = explainer.explain_rules(phonology)
    saving_functions = []
    for index, (explanation, compute_saving) in enumerate(results):
        explanations[index] = explanation
        saving_functions.append(compute_saving)
        yield explanations
    for index, saving in enumerate(explainer.map_in_threads(call, saving_functions)):
        explanations[index] = replace(explanations[index], bits=saving)
        yield explanations


class _Explainer:
    """Each `explain_` method yields explanations without `bits`, with functions that compute it."""

    def __init__(
        self, grammar: Grammar, corpus: Corpus, analyses: Analyses, pieces: Packed | None
    ) -> None:
        self._grammar, self._corpus, self._analyses = grammar, corpus, analyses
        self._score = score_analyses(grammar, corpus, analyses)
        self._inputs = build_underlying_forms(analyses.choices, analyses.parses.options)
        self._pieces = pieces

    def map_in_threads[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        if len(self._corpus.words) < MIN_THREADED_WORDS:
            yield from map(function, items)
            return
        job_count = self._grammar.search.jobs or os.process_cpu_count() or 1
        with ThreadPoolExecutor(min(job_count, MAX_THREADS)) as executor:
            yield from executor.map(function, items)

    def explain_rules(self, rules: Rules) -> Iterator[tuple[Explanation, Callable[[], float]]]:
        table, words = self._grammar.table, self._corpus.words
        choices, options = self._analyses.choices, self._analyses.parses.options
        steps = list(replay_with_tags(table, rules, choices, options))
        for index, rule in enumerate(rules):
            before, after = steps[index].forms, steps[index + 1]
            changed = find_forms_with_label(APPLIED, before, after)
            skipped = find_forms_with_label(SKIPPED, before, after).tolist()
            outputs = self._replay_rules(range(index + 1, len(rules)), before, changed)
            surfaces = unpack_forms(outputs.items[outputs.items != BOUNDARY_SYMBOL])
            pairs = zip(changed.tolist(), surfaces, strict=True)
            lost = [word for word, surface in pairs if surface != words[word]]
            examples = tuple(
                self._build_example(word, get_form(outputs, word)) for word in sample_examples(lost)
            )
            exceptions = skipped if get_code(self._grammar.metric).is_adaptive else []
            spelled = tuple(table.spell(words[word]) for word in exceptions)
            rest = rules[:index] + rules[index + 1 :]
            compute_saving = partial(self._compute_unused_saving, rest)
            if len(changed) or skipped:
                alone = self._replay_rules([index], steps[0].forms, changed)
                respellings = [alone, remove_brackets(table, after.forms)]
                compute_saving = partial(self._compute_saving, rest, lost, respellings)
            yield Explanation(rule, None, len(changed), examples, spelled), compute_saving

    def _replay_rules(self, indices: Iterable[int], forms: Packed, words: Longs) -> Packed:
        """Return `forms` after the rules at `indices`; the sequences outside `words` are empty."""
        grammar, choices = self._grammar, self._analyses.choices
        options = select_sequences(self._analyses.parses.options, words)
        forms = select_sequences(forms, words)
        for index in indices:
            rule = grammar.rules[index]
            decisions = extract_decisions(rule, choices.rule_options[index], options)
            forms = apply_rule(grammar.table, rule, forms, decisions, choices.active_tags).forms
        outputs = remove_brackets(grammar.table, forms)
        return scatter_sequences(outputs, words, len(self._corpus.words))

    def explain_constraints(
        self, ranking: Ranking
    ) -> Iterator[tuple[Explanation, Callable[[], float]]]:
        inputs = self._input_set
        assert inputs is not None
        order = inputs.order

        def compute_tie_sizes(ranking: Ranking) -> Floats | None:
            """For each word, the size of the tie that it wins from its input, or 0 if it loses."""
            try:
                outcome = inputs.evaluate_ranking(ranking.constraints)
            except LimitError:
                return None
            sizes = np.zeros(len(order))
            winning = outcome.inputs[outcome.words == order[outcome.inputs]]
            sizes[order[winning]] = outcome.ties[winning]
            return sizes

        ablations = [cast(Ranking, rest) for _, rest in list_ablations(ranking)]
        all_sizes = self.map_in_threads(compute_tie_sizes, [ranking, *ablations])
        tie_sizes = next(all_sizes)
        for constraint, rest, ablated_sizes in zip(
            ranking.constraints, ablations, all_sizes, strict=True
        ):
            if ablated_sizes is None:
                yield Explanation(constraint, None, 0), lambda: inf
                continue
            decided = np.flatnonzero(ablated_sizes != tie_sizes).tolist()
            examples = (
                self._build_example(w, self._find_winner(rest, w)) for w in sample_examples(decided)
            )
            compute_saving = partial(self._compute_unused_saving, rest)
            if decided:
                lost = np.flatnonzero(ablated_sizes == 0).tolist()
                compute_saving = partial(self._compute_saving, rest, lost, [])
            yield Explanation(constraint, None, len(decided), tuple(examples)), compute_saving

    @cached_property
    def _input_set(self) -> InputSet | None:
        grammar = self._grammar
        if not isinstance(grammar.phonology, Ranking):
            return None
        contest = Contest(grammar.table, grammar.phonology.gen, self._corpus.words)
        return InputSet(contest, self._inputs)

    @cached_property
    def _ablation(self) -> Ablation:
        return Ablation(self._grammar, self._corpus, self._analyses, self._input_set)

    @cached_property
    def _surface_pieces(self) -> Packed:
        return self._pieces or mark_boundaries(self._grammar, self._corpus.words, self._analyses)

    def _compute_saving(self, rest: Phonology, lost: list[int], respellings: list[Packed]) -> float:
        try:
            total = self._ablation.compute_total(
                rest, np.array(lost, np.int64), [*respellings, self._surface_pieces]
            )
        except LimitError:
            return inf
        return total - self._score.total

    def _compute_unused_saving(self, rest: Phonology) -> float:
        """A part that affects no derivation only costs its own bits."""
        table, metric = self._grammar.table, self._grammar.metric
        return metric.phonology * (
            count_phonology_bits(rest, table, metric) - self._score.phonology
        )

    def _build_example(self, word: int, output: Form) -> Example:
        table, choices = self._grammar.table, self._analyses.choices
        underlying = table.spell(get_form(self._inputs, word))
        morphemes = list_input_morphemes(choices, self._analyses.parses.options, word)
        if any(tag in choices.active_tags for morpheme in morphemes for tag in morpheme.tags):
            underlying = print_input(morphemes, table)
        surface, without = self._corpus.words[word], output.replace(BOUNDARY, "")
        return Example(underlying, table.spell(surface), table.spell(without))

    def _find_winner(self, rest: Ranking, word: int) -> Form:
        """Return a candidate that wins only under `rest` and in a finite tie, or the empty form."""
        form, ablated = get_form(self._inputs, word), replace(self._grammar, phonology=rest)
        winners = set(islice(compute_tie(self._grammar, form).forms(), MAX_TIE_MEMBERS))
        try:
            candidates = islice(compute_tie(ablated, form).forms(), MAX_TIE_MEMBERS)
        except MdlError:
            return ""
        return max((other for other in candidates if other not in winners), key=len, default="")


def sample_examples[Item](words: list[Item]) -> list[Item]:
    """Return evenly spaced items, because neighbours in a corpus often share a stem."""
    return words[:: max(1, len(words) // EXAMPLE_COUNT)][:EXAMPLE_COUNT]
