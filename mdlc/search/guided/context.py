"""The inputs that every move shares, and the count of its work."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf

import numpy as np

from mdlc.automata.derivations import limit_chart_edges
from mdlc.encoding.codes import get_code
from mdlc.model.form import Form
from mdlc.model.grammar import Grammar, Metric, Phonology
from mdlc.model.lexicon import WordList
from mdlc.search.guided.conversion import convert_to_hmm
from mdlc.search.guided.hypothesis import Hypothesis
from mdlc.search.guided.phonology import PhonologySearch
from mdlc.search.guided.tuning import WORK_PER_SECOND
from mdlc.search.problem import Problem, get_freedom

type Move = Callable[[SearchContext, Hypothesis], Hypothesis | None]
"""Returns the shortest hypothesis that it built, which may be longer than its argument."""

_CALL_WORK = 4000
_EDGES_PER_WORK = 7
_MIN_PARSE_LIMIT = 3 * WORK_PER_SECOND
_PARSE_LIMIT_PER_SEGMENT = 150


class DeadlineError(Exception):
    """Raised inside a move when the wall clock passes the deadline."""


class SearchContext:
    """`metric` steers the search, and need not be the grammar's own."""

    def __init__(
        self,
        problem: Problem,
        phonology_search: PhonologySearch,
        metric: Metric,
        deadline: float = inf,
    ) -> None:
        self.start, self.corpus = start, corpus = problem.start, problem.corpus
        self.table, self.freedom = start.table, get_freedom(start)
        self.phonology_search, self.deadline = phonology_search, deadline
        self.metric, self.code = metric, get_code(metric)
        self.random = np.random.default_rng(0)
        self.segment_count = sum(map(len, corpus.words)) + len(corpus.words)
        self.token_counts = np.array(corpus.counts, np.int64)
        self.word_weights = self.token_counts
        """The uses that each word adds to its options when derivations are selected."""
        if self.code.is_adaptive:
            self.word_weights = np.ones_like(self.token_counts)
        self.work = 0
        self.partner: Grammar | None = None
        """The result of another island, for a crossover."""

        is_word_list = isinstance(start.lexicon, WordList)
        self.allows_prefixes = not is_word_list
        self.max_states = 2 if is_word_list else start.search.states or inf
        self.fixed_morphemes: dict[str, frozenset[Form]] = {}
        """By name, the morphemes of the states that `fixed` keeps."""
        if not self.freedom.lexicon or (is_word_list and not self.freedom.suffixes):
            states = convert_to_hmm(start).states
            self.max_states = len(states)
            fixed_states = states[1:] if self.freedom.lexicon else states
            self.fixed_morphemes = {s.name: frozenset(s.morphemes) for s in fixed_states}

    @property
    def can_segment(self) -> bool:
        """Whether any HMM of the segmenter is allowed, with its many states and its loops."""
        return self.max_states == inf and isinstance(self.start.phonology, tuple)

    def add_work(self, work: int) -> None:
        """Count `work`, or raise `DeadlineError` if the deadline has passed."""
        if time.time() > self.deadline:
            raise DeadlineError
        self.work += _CALL_WORK + work

    @contextmanager
    def meter_parsing(self, estimate: int, phonology: Phonology) -> Iterator[None]:
        """Count `estimate` as the work of the parses in this block, or more if they take more.

        Deletion rules on a lexicon with loops can multiply that work a hundredfold. Unless
        `phonology` is empty, a block that takes too long for the corpus raises `LimitError`.
        """
        self.add_work(estimate)
        max_work = max(
            _MIN_PARSE_LIMIT, _PARSE_LIMIT_PER_SEGMENT * self.segment_count, 10 * estimate
        )
        max_edges = max_work * _EDGES_PER_WORK if phonology else 1 << 62
        with limit_chart_edges(max_edges) as remaining:
            try:
                yield
            finally:
                self.work += max(0, (max_edges - int(remaining[0])) // _EDGES_PER_WORK - estimate)

    def draw_seed(self) -> int:
        return int(self.random.integers(1 << 31))
