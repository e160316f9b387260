"""Scoring a grammar only until its total is known to exceed a limit.

A candidate starts with a lower bound: its own bits, and the least that any code could spend on the
corpus. Scoring it against a limit either raises the bound past the limit or makes it exact, so a
search decides just as it would with every grammar scored in full.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any, Protocol

from mdlc.encoding.codes import get_code
from mdlc.encoding.length import count_lexicon_bits, count_phonology_bits
from mdlc.encoding.tags import count_tag_bits
from mdlc.evaluate.analyse import analyse
from mdlc.evaluate.score import score
from mdlc.model.diagnostic import MdlError
from mdlc.model.grammar import Grammar, Metric, Phonology
from mdlc.model.lexicon import Hmm, Lexicon
from mdlc.model.table import Table
from mdlc.search.baselines.hmm_bounds import Shape, get_shape
from mdlc.search.problem import Problem, Scored

UNDERIVABLE_PENALTY = 2.0**40
"""What a search charges for each underivable word, so that fewer of them is always better."""

TOTAL_DIGITS = 6
"""Totals are rounded, so that two ways of adding up the same bits give a tie."""

TOLERANCE = 1e-5
"""Keeps a bound below the true value in spite of rounding."""

MAX_CACHED_MORPHEMES = 500_000
"""Bounds the caches, whose entries grow with the corpus."""


class Part[Value]:
    """A lexicon or a phonology, with its weighted bits and whatever it has been lowered to."""

    __slots__ = ("bits", "lowered", "value")

    def __init__(self, value: Value, bits: float) -> None:
        self.value = value
        self.bits = bits
        self.lowered: Any = None


class Candidate:
    __slots__ = ("bits", "is_exact", "lexicon", "phonology", "state", "total")

    def __init__(
        self,
        lexicon: Part[Lexicon],
        phonology: Part[Phonology],
        tag_bits: float,
        min_data_bits: float,
    ) -> None:
        self.lexicon = lexicon
        self.phonology = phonology
        self.bits = lexicon.bits + phonology.bits + tag_bits
        """The weighted bits of the grammar."""
        self.total = self.bits + min_data_bits
        """A lower bound, until it is `is_exact`."""
        self.is_exact = False
        self.state: Any = None
        """The evaluator's intermediate results, which its neighbours reuse."""

    def is_equal(self, other: Candidate) -> bool:
        parts = self.phonology.value, self.lexicon.value
        return parts == (other.phonology.value, other.lexicon.value)


Evaluation = tuple[int, float, bool]
"""The number of underivable words, the data's bits at uniform prices, and whether exact."""


class DataEvaluator(Protocol):
    def evaluate(
        self, candidate: Candidate, parent: Candidate | None, max_underivable: int, max_bits: float
    ) -> Evaluation:
        """Evaluate `candidate`, which is a mutation of `parent`.

        It may return lower bounds once more than `max_underivable` words are underivable or, if
        that is 0, once the data must take more than `max_bits`.
        """


class BoundedScorer:
    def __init__(self, problem: Problem, evaluator: DataEvaluator) -> None:
        self._start, self._corpus, self._evaluator = problem.start, problem.corpus, evaluator
        table, metric = self._start.table, self._start.metric
        self._is_adaptive = get_code(metric).is_adaptive
        self._data_weight = metric.data
        min_data_bits = get_code(metric).count_min_data_bits(self._corpus.counts)
        min_data_bits = metric.data * min_data_bits * (1 - 1e-12) - TOLERANCE
        cached = lru_cache(max(16, min(2048, MAX_CACHED_MORPHEMES // len(self._corpus.words))))
        price_lexicon = _build_lexicon_pricer(table, metric)
        self._lexicon = cached(lambda it: Part(it, metric.lexicon * price_lexicon(it)))
        self._phonology = cached(
            lambda it: Part(it, metric.phonology * count_phonology_bits(it, table, metric))
        )

        # No mutation adds a tag, so only a start that has tags pays for counting them.
        has_tags = count_tag_bits(self._start.lexicon, self._start.rules) > 0

        def build_candidate(lexicon: Part[Lexicon], phonology: Part[Phonology]) -> Candidate:
            rules = phonology.value
            tag_bits = (
                count_tag_bits(lexicon.value, rules) if has_tags and isinstance(rules, tuple) else 0
            )
            return Candidate(lexicon, phonology, metric.lexicon * tag_bits, min_data_bits)

        self._candidate = cached(build_candidate)

    def get_candidate(
        self, lexicon: Lexicon, phonology: Phonology, parent: Candidate | None = None
    ) -> Candidate:
        is_same = parent is not None and lexicon is parent.lexicon.value
        lexicon_part = parent.lexicon if parent and is_same else self._lexicon(lexicon)
        is_same = parent is not None and phonology is parent.phonology.value
        return self._candidate(
            lexicon_part, parent.phonology if parent and is_same else self._phonology(phonology)
        )

    def score_within(self, candidate: Candidate, parent: Candidate | None, limit: float) -> bool:
        """Return whether the total is at most `limit`; if so, it is exact."""
        if candidate.total > limit or candidate.is_exact:
            return candidate.total <= limit
        bits = candidate.bits
        max_underivable = int(min(limit / UNDERIVABLE_PENALTY, len(self._corpus.words)))
        is_bounded = self._data_weight > 0 and not self._is_adaptive and not max_underivable
        max_bits = (limit - bits + TOLERANCE) / self._data_weight if is_bounded else math.inf
        try:
            underivable_count, data, is_exact = self._evaluator.evaluate(
                candidate, parent, max_underivable, max_bits
            )
            if self._is_adaptive:
                is_complete = is_exact and not underivable_count
                data = (
                    analyse(self.build_grammar(candidate), self._corpus).data if is_complete else 0
                )
            total = bits + self._data_weight * data + underivable_count * UNDERIVABLE_PENALTY
            total = round(total, TOTAL_DIGITS) if is_exact else total - TOLERANCE / 2
        except MdlError:
            # Too large to run, or a loop under a ranking.
            total, is_exact = math.inf, True
        candidate.total, candidate.is_exact = total, is_exact
        return is_exact and total <= limit

    def score_grammar(self, grammar: Grammar) -> Candidate:
        candidate = self.get_candidate(grammar.lexicon, grammar.phonology)
        self.score_within(candidate, None, math.inf)
        return candidate

    def build_grammar(self, candidate: Candidate) -> Grammar:
        lexicon, phonology = candidate.lexicon.value, candidate.phonology.value
        return replace(self._start, lexicon=lexicon, phonology=phonology)

    def choose_shorter(self, best: Scored | None, candidate: Candidate) -> Scored | None:
        """Return the shorter of the two, scored in full."""
        if candidate.total >= (best.score.total - TOLERANCE if best else UNDERIVABLE_PENALTY):
            return best
        grammar = self.build_grammar(candidate)
        return Scored(grammar, score(grammar, self._corpus))


def _build_lexicon_pricer(table: Table, metric: Metric) -> Callable[[Lexicon], float]:
    """Under the uniform codes, HMMs of one shape and as many segments are equally long."""
    cache: dict[tuple[Shape, int], float] = {}

    def price_lexicon(lexicon: Lexicon) -> float:
        if get_code(metric).is_adaptive or not isinstance(lexicon, Hmm):
            return count_lexicon_bits(lexicon, table, metric)
        key = get_shape(lexicon), sum([len("".join(state.morphemes)) for state in lexicon.states])
        if (bits := cache.get(key)) is None:
            bits = cache[key] = count_lexicon_bits(lexicon, table, metric)
        return bits

    return price_lexicon
