"""The data's bits under ordered rules, for a search that tries many lexicons with each set."""

from functools import cache, lru_cache, partial
from itertools import accumulate

import numpy as np

from mdlc.automata.preimages import PreimageBuilder, Preimages
from mdlc.automata.pricing import POINT, Options, price_words
from mdlc.automata.transducer import NOTHING, pack_forms, symbols_of
from mdlc.encoding.prices import compute_uniform_prices, count_choice_bits, list_option_points
from mdlc.evaluate.rules import RuleParser
from mdlc.lowering.cascade import lower_cascade
from mdlc.model.choices import Choices, build_choices, get_entry_point
from mdlc.model.form import FIRST, Form
from mdlc.model.grammar import Phonology
from mdlc.model.lexicon import Hmm
from mdlc.model.rule import Rules
from mdlc.search.baselines.hmm_bounds import Shape, compute_data_bound, get_shape
from mdlc.search.baselines.scorer import Candidate, Evaluation, Part
from mdlc.search.problem import Problem

MAX_CACHED_PREIMAGES = 20_000
"""About how many preimages are kept, over all sets of rules."""


class RuleEvaluator:
    def __init__(self, problem: Problem) -> None:
        self._table, self._metric = table, metric = problem.start.table, problem.start.metric
        self._words, counts = pack_forms(problem.corpus.words), problem.corpus.counts
        self._token_counts = np.array(counts, np.float64)
        cumulative_counts = list(accumulate(sorted(counts, reverse=True), initial=0))
        self._compute_bound = cache(
            partial(compute_data_bound, metric=metric, tokens=cumulative_counts)
        )
        self._options_by_shape: dict[Shape, Options] = {}
        self._has_tags = bool(build_choices(problem.start.lexicon, problem.start.rules).active_tags)
        builder = PreimageBuilder(self._words)

        def compute_preimages(phonology: Part[Phonology]) -> Preimages | None:
            rules = _get_rules(phonology)
            return builder.compute_preimages(
                lower_cascade(table, rules, build_choices(Hmm(), rules))
            )

        self._get_preimages = lru_cache(max(4, MAX_CACHED_PREIMAGES // len(counts)))(
            compute_preimages
        )

    def evaluate(
        self, candidate: Candidate, parent: Candidate | None, max_underivable: int, max_bits: float
    ) -> Evaluation:
        lexicon, rules = candidate.lexicon.value, _get_rules(candidate.phonology)
        if self._has_tags:
            # Preimages have no brackets for tags.
            return self._parse_with_chart(build_choices(lexicon, rules), rules)
        if isinstance(lexicon, Hmm):
            shape = get_shape(lexicon)
            underivable_count, data = self._compute_bound(
                shape, any(rule.optional for rule in rules)
            )
            if underivable_count > max_underivable or data > max_bits:
                return underivable_count, 0 if underivable_count else data, False
            options, morphemes = self._get_hmm_options(lexicon, shape)
        else:
            choices = build_choices(lexicon)
            options, morphemes = self._build_options(choices), choices.morphemes
        if words := self._get_preimages(candidate.phonology):
            evaluation = price_words(
                words, self._token_counts, options, symbols_of(morphemes), max_underivable, max_bits
            )
            if evaluation[0] != NOTHING:
                return evaluation
        return self._parse_with_chart(build_choices(lexicon, rules), rules)

    def _build_options(self, choices: Choices) -> Options:
        sizes = [*choices.sizes, 0]
        targets = np.array(choices.targets, np.int64) % len(sizes)
        links = np.column_stack((list_option_points(choices), targets)).astype(np.uint32)
        prices = np.array([count_choice_bits(size, self._metric) for size in sizes], np.float64)
        return Options(links, prices, FIRST + len(self._table.segments))

    def _get_hmm_options(self, hmm: Hmm, shape: Shape) -> tuple[Options, list[Form]]:
        """Order the transitions last, so that the options depend only on `shape`."""
        if shape not in self._options_by_shape:
            options = self._build_options(build_choices(hmm))
            is_morpheme_point = np.zeros(len(options.prices), np.bool_)
            is_morpheme_point[list(map(get_entry_point, range(len(hmm.states))))] = True
            order = np.argsort(~is_morpheme_point[options.links[:, POINT]], kind="stable")
            self._options_by_shape[shape] = options._replace(links=options.links[order])
        morphemes: list[Form] = []
        for state in hmm.states:
            morphemes += state.morphemes
        return self._options_by_shape[shape], morphemes

    def _parse_with_chart(self, choices: Choices, rules: Rules) -> Evaluation:
        """For rules that allow too many underlying forms: the chart holds only the lexicon's."""
        parser = RuleParser(self._table, rules, choices, self._words)
        bits = parser.parse(compute_uniform_prices(choices, self._metric)).bits
        derived = np.isfinite(bits)
        return int((~derived).sum()), float(bits[derived] @ self._token_counts[derived]), True


def _get_rules(phonology: Part[Phonology]) -> Rules:
    assert isinstance(phonology.value, tuple)
    return phonology.value
